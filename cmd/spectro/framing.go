package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/window"
)

// Limits on --nfft, --win-length and --hop. A spectrum takes one transform for
// each segment, whereas a picture takes at least one for each column.
const (
	maxFrameLen   = 1 << 20
	maxSegmentLen = 1 << 24
)

// librosaN is the default FFT size of frames that are written as numbers.
const librosaN = 2048

// A framing holds the flags that cut a recording into frames. Zero lengths are the defaults.
type framing struct {
	n, windowLen, hop int
	window            window.Window
	pad               spectral.Padding
}

// addFlags adds --nfft, --win-length, --hop and --window, with words for two of their defaults.
func (f *framing) addFlags(cmd *cobra.Command, most int, defaultN, defaultHop string) {
	countFlag(cmd, &f.n, "nfft", 2, most, "FFT size, any number of samples (default "+defaultN+")")
	countFlag(cmd, &f.windowLen, "win-length", 2, most, "window length in samples (default the FFT size)")
	countFlag(cmd, &f.hop, "hop", 1, maxSegmentLen, "samples from one frame to the next (default "+defaultHop+")")
	valueFlag(cmd, &f.window, "window", "name", window.Parse,
		"hann, hamming, blackman, blackman-harris, flat-top, rectangular, kaiser[:BETA], tukey[:ALPHA] or gaussian[:SIGMA] (default hann)")
	complete(cmd, "window", "hann", "hamming", "blackman", "blackman-harris", "flat-top", "rectangular", "kaiser", "tukey", "gaussian")
}

// addPadFlag adds --pad.
func (f *framing) addPadFlag(cmd *cobra.Command) {
	enumFlag(cmd, &f.pad, "pad", []spectral.Padding{spectral.PadZero, spectral.PadReflect, spectral.PadNone}, "what frames see past the ends")
}

func (f framing) check() error {
	if f.n > 0 && f.windowLen > f.n {
		return usagef("--win-length %d is more than --nfft %d; a window must fit in its FFT", f.windowLen, f.n)
	}
	return nil
}

// work returns the work of transforming an input, when the given share of each
// frame's bins comes back from the device. It need only be rough.
func (f framing) work(in *input, kept float64) work {
	n := cmp.Or(f.n, f.windowLen, 1024)
	hop := cmp.Or(float64(f.hop), float64(cmp.Or(f.windowLen, n))/4)
	return in.work(fftFlops(n)/hop, kept*float64(n)/2/hop)
}

// String describes a framing whose defaults have been filled in.
func (f framing) String() string {
	s := fmt.Sprintf("FFT %d · hop %d · %s window", f.n, f.hop, capitalized(f.window))
	if f.windowLen != f.n {
		s += fmt.Sprintf(" of %d", f.windowLen)
	}
	return s
}

// capitalized returns an ASCII name with a capital first letter.
func capitalized(name fmt.Stringer) string {
	s := name.String()
	return strings.ToUpper(s[:1]) + s[1:]
}

// powerOfTwo returns the greatest power of two that is at most x, and at least 2.
func powerOfTwo(x float64) int { return 1 << math.Ilogb(max(x, 2)) }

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

// signals are what an input's channels are analysed as: each on its own or, with --iq, in pairs.
type signals struct {
	count  int
	iq     bool
	row    []float32
	length int64 // samples of each that have been analysed so far
}

func newSignals(in *input, iq bool) (*signals, error) {
	if !iq {
		return &signals{count: in.channels}, nil
	}
	if in.channels%2 != 0 {
		return nil, fmt.Errorf("--iq takes channels in pairs, I and then Q, but there are %d", in.channels)
	}
	return &signals{count: in.channels / 2, iq: true}, nil
}

// iqFlag adds --iq.
func iqFlag(cmd *cobra.Command, dst *bool) {
	cmd.Flags().BoolVar(dst, "iq", false, "take each two channels as I and Q, for a two-sided spectrum")
}

func checkIQ(iq bool, part selection) error {
	if iq && part.channel != allChannels {
		return usagef("--iq needs both of its channels; leave out --channel")
	}
	return nil
}

// samples returns signal i of a block, for I/Q as a split row that lasts until the next call.
func (s *signals) samples(block [][]float32, i int) []float32 {
	if !s.iq {
		return block[i]
	}
	s.row = append(append(s.row[:0], block[2*i]...), block[2*i+1]...)
	return s.row
}

// kind says for a caption that the signals are I/Q, if they are.
func (s *signals) kind() string {
	if s.iq {
		return "I/Q"
	}
	return ""
}

// label names signal i in a picture, unless it is the only one.
func (s *signals) label(i int) string {
	switch {
	case s.count == 1:
		return ""
	case s.iq:
		return fmt.Sprintf("Channels %d and %d", 2*i+1, 2*i+2)
	}
	return fmt.Sprint("Channel ", i+1)
}

// refuse returns a usage error for the first of the named flags that was given.
func refuse(cmd *cobra.Command, why string, names ...string) error {
	for _, name := range names {
		if cmd.Flags().Changed(name) {
			return usagef("--%s %s", name, why)
		}
	}
	return nil
}
