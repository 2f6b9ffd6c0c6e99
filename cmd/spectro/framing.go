package main

import (
	"cmp"
	"fmt"
	"math"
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
