package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"
)

// A passband holds --fmin and --fmax, which are infinite unless given.
type passband struct{ low, high float64 }

func (b *passband) addFlags(cmd *cobra.Command) {
	frequencyFlag(cmd, &b.low, "fmin", "lowest frequency, as 8000, 8k or 8kHz")
	frequencyFlag(cmd, &b.high, "fmax", "highest frequency (default half the sample rate)")
	b.low, b.high = math.Inf(-1), math.Inf(1)
}

// check refuses frequencies that no recording could have.
func (b passband) check(twoSided bool) error {
	switch {
	case b.low >= b.high:
		return usagef("--fmin %g Hz is not below --fmax %g Hz", b.low, b.high)
	case twoSided:
		return nil
	case b.low < 0 && !math.IsInf(b.low, 0):
		return usagef("--fmin is %g Hz; want 0 or more, except with --iq on a linear axis", b.low)
	case b.high <= 0:
		return usagef("--fmax is %g Hz; want more than 0, except with --iq on a linear axis", b.high)
	}
	return nil
}

// within returns the band at a sample rate, with the spectrum's ends for those not given.
func (b passband) within(rate int, twoSided bool) (low, high float64, err error) {
	nyquist := float64(rate) / 2
	low, high = b.low, b.high
	if math.IsInf(low, 0) {
		if low = 0; twoSided {
			low = -nyquist
		}
	}
	if math.IsInf(high, 0) {
		high = nyquist
	}
	switch {
	case high > nyquist || high <= -nyquist:
		err = fmt.Errorf("--fmax is %g Hz, but at a rate of %d Hz the spectrum ends at the Nyquist frequency, %g Hz", high, rate, nyquist)
	case low >= nyquist || low < -nyquist:
		err = fmt.Errorf("--fmin is %g Hz, but at a rate of %d Hz the spectrum ends at the Nyquist frequency, %g Hz", low, rate, nyquist)
	}
	return low, high, err
}

// A binView is the bins of a spectrum in the order of their frequencies, which
// for I/Q is not the transform's.
type binView struct {
	frequencies []float64
	first, all  int // the transform's index of the first bin, and its number of bins
}

func newBinView(frequencies []float64) binView {
	first := max(0, slices.IndexFunc(frequencies, func(f float64) bool { return f < 0 }))
	return binView{slices.Concat(frequencies[first:], frequencies[:first]), first, len(frequencies)}
}

// crop keeps the bins from low to high.
func (v binView) crop(low, high float64) (binView, error) {
	from, _ := slices.BinarySearch(v.frequencies, low)
	to, exact := slices.BinarySearch(v.frequencies, high)
	if exact {
		to++
	}
	if from >= to {
		return v, fmt.Errorf("no bin lies from %g to %g Hz; widen the range, or raise --nfft", low, high)
	}
	return binView{v.frequencies[from:to], (v.first + from) % v.all, v.all}, nil
}

// pick appends to dst the view's bins of each spectrum in spectra.
func (v binView) pick(dst, spectra []float32) []float32 {
	head := min(len(v.frequencies), v.all-v.first)
	for bins := range slices.Chunk(spectra, v.all) {
		dst = append(append(dst, bins[v.first:][:head]...), bins[:len(v.frequencies)-head]...)
	}
	return dst
}
