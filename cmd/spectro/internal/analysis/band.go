package analysis

import (
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
)

// A Band holds --fmin and --fmax, which are infinite unless given.
type Band struct{ low, high float64 }

// AddFlags adds --fmin and --fmax.
func (b *Band) AddFlags(cmd *cobra.Command) {
	flags.Frequency(cmd, &b.low, "fmin", "lowest frequency, as 8000, 8k or 8kHz")
	flags.Frequency(cmd, &b.high, "fmax", "highest frequency (default half the sample rate)")
	b.low, b.high = math.Inf(-1), math.Inf(1)
}

// Check refuses frequencies that no recording could have.
func (b Band) Check(twoSided bool) error {
	switch {
	case b.low >= b.high:
		return console.Usagef("--fmin %g Hz is not below --fmax %g Hz", b.low, b.high)
	case twoSided:
		return nil
	case b.low < 0 && !math.IsInf(b.low, 0):
		return console.Usagef("--fmin is %g Hz; want 0 or more, except with --iq on a linear axis", b.low)
	case b.high <= 0:
		return console.Usagef("--fmax is %g Hz; want more than 0, except with --iq on a linear axis", b.high)
	}
	return nil
}

// Within returns the band at a sample rate, with the spectrum's ends for those not given.
func (b Band) Within(rate float64, twoSided bool) (low, high float64, err error) {
	nyquist := rate / 2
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
		err = fmt.Errorf("--fmax is %g Hz, but at a rate of %.10g Hz the spectrum ends at the Nyquist frequency, %g Hz", high, rate, nyquist)
	case low >= nyquist || low < -nyquist:
		err = fmt.Errorf("--fmin is %g Hz, but at a rate of %.10g Hz the spectrum ends at the Nyquist frequency, %g Hz", low, rate, nyquist)
	}
	return low, high, err
}

// For is Within for signals that may be I/Q, on an axis that may have two sides. The band is
// returned as offsets from their centre, and may be given so or in true frequencies.
func (b Band) For(sig input.Signals, rate float64, linear bool) (low, high float64, err error) {
	given := b
	for _, f := range []*float64{&b.low, &b.high} {
		switch {
		case sig.Center == 0 || math.IsInf(*f, 0):
		case math.Abs(*f-sig.Center) <= rate/2:
			*f -= sig.Center
		case math.Abs(*f) > rate/2:
			return 0, 0, fmt.Errorf("%.10g Hz is outside the recording, which covers %.10g to %.10g Hz", *f, sig.Center-rate/2, sig.Center+rate/2)
		}
	}
	if err := b.Check(sig.IQ && linear); err != nil && b != given {
		return 0, 0, fmt.Errorf("as offsets from the centre, %v", err.Error())
	} else if err != nil {
		return 0, 0, err
	}
	return b.Within(rate, sig.IQ && linear)
}

// A BinView is the bins of a spectrum in the order of their frequencies, which
// for I/Q is not the transform's.
type BinView struct {
	Frequencies []float64
	first, all  int // the transform's index of the first bin, and its number of bins
}

// NewBinView returns the view of all the bins, which have the given frequencies in the transform's order.
func NewBinView(frequencies []float64) BinView {
	first := max(0, slices.IndexFunc(frequencies, func(f float64) bool { return f < 0 }))
	return BinView{slices.Concat(frequencies[first:], frequencies[:first]), first, len(frequencies)}
}

// Around returns the view with true frequencies, for I/Q with the given centre.
func (v BinView) Around(center float64) BinView {
	v.Frequencies = Around(center, v.Frequencies)
	return v
}

// Around returns the true frequencies at some offsets from a centre.
func Around(center float64, offsets []float64) []float64 {
	frequencies := slices.Clone(offsets)
	for i := range frequencies {
		frequencies[i] += center
	}
	return frequencies
}

// Crop keeps the bins from low to high.
func (v BinView) Crop(low, high float64) (BinView, error) {
	from, _ := slices.BinarySearch(v.Frequencies, low)
	to, exact := slices.BinarySearch(v.Frequencies, high)
	if exact {
		to++
	}
	if from >= to {
		return v, fmt.Errorf("no bin lies from %g to %g Hz; widen the range, or raise --nfft", low, high)
	}
	return BinView{v.Frequencies[from:to], (v.first + from) % v.all, v.all}, nil
}

// Pick appends to dst the view's bins of each spectrum in spectra.
func (v BinView) Pick(dst, spectra []float32) []float32 {
	head := min(len(v.Frequencies), v.all-v.first)
	for bins := range slices.Chunk(spectra, v.all) {
		dst = append(append(dst, bins[v.first:][:head]...), bins[:len(v.Frequencies)-head]...)
	}
	return dst
}

// Rising returns a value for each of the transform's bins in the order of their frequencies.
func (v BinView) Rising(bins []float64) []float64 {
	return slices.Concat(bins[v.first:], bins[:v.first])
}
