// Package analysis has the flags that say how a recording becomes spectra: frames, averaging and the band.
package analysis

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/device"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/window"
)

// Limits on --nfft, --win-length and --hop. A spectrum takes one transform for
// each segment, whereas a picture takes at least one for each column.
const (
	MaxFrameLen   = 1 << 20
	maxSegmentLen = 1 << 24
)

// LibrosaN is the default FFT size of frames that are written as numbers.
const LibrosaN = 2048

// A Framing holds the flags that cut a recording into frames. Zero lengths are the defaults.
type Framing struct {
	N, WindowLen, Hop int
	Window            window.Window
	Pad               spectral.Padding
	RoundDown         bool // times become samples as in Kaldi, not the nearest number

	windowTime, hopTime float64 // in seconds, where a length was given as a time
	most                int
}

// AddFlags adds --nfft, --win-length, --hop and --window, with words for two of their defaults.
func (f *Framing) AddFlags(cmd *cobra.Command, most int, defaultN, defaultHop string) {
	flags.Count(cmd, &f.N, "nfft", 2, most, "FFT size, any number of samples (default "+defaultN+")")
	flags.CountOrTime(cmd, &f.WindowLen, &f.windowTime, "win-length", 2, most, "window length in samples, or a time as 25ms (default the FFT size)")
	flags.CountOrTime(cmd, &f.Hop, &f.hopTime, "hop", 1, maxSegmentLen, "samples, or a time as 10ms, from one frame to the next (default "+defaultHop+")")
	f.most = most
	flags.Value(cmd, &f.Window, "window", "name", window.Parse,
		"hann, hamming, blackman, blackman-harris, flat-top, rectangular, kaiser[:BETA], tukey[:ALPHA] or gaussian[:SIGMA] (default hann)")
	flags.Complete(cmd, "window", "hann", "hamming", "blackman", "blackman-harris", "flat-top", "rectangular", "kaiser", "tukey", "gaussian")
}

// AddPadFlag adds --pad.
func (f *Framing) AddPadFlag(cmd *cobra.Command) {
	flags.Enum(cmd, &f.Pad, "pad", []spectral.Padding{spectral.PadZero, spectral.PadReflect, spectral.PadNone}, "what frames see past the ends")
}

// At returns the framing for a sample rate, in which times have become samples.
func (f Framing) At(rate float64) (Framing, error) {
	f.WindowLen, f.Hop = flags.Samples(f.WindowLen, f.windowTime, rate), flags.Samples(f.Hop, f.hopTime, rate)
	if f.RoundDown {
		down := func(samples int, seconds float64) int {
			if samples > 1 && seconds > 0 && float64(samples) > seconds*rate+1e-6 {
				return samples - 1
			}
			return samples
		}
		f.WindowLen, f.Hop = down(f.WindowLen, f.windowTime), down(f.Hop, f.hopTime)
	}
	switch most := cmp.Or(f.N, f.most); {
	case f.windowTime > 0 && (f.WindowLen < 2 || f.WindowLen > most):
		return f, fmt.Errorf("--win-length %g s is %d samples at %.10g Hz; want 2 to %d, and no more than --nfft", f.windowTime, f.WindowLen, rate, most)
	case f.Hop > maxSegmentLen:
		return f, fmt.Errorf("--hop %g s is %d samples at %.10g Hz; want at most %d", f.hopTime, f.Hop, rate, maxSegmentLen)
	}
	return f, nil
}

// Check refuses lengths that conflict.
func (f Framing) Check() error {
	if f.N > 0 && f.WindowLen > f.N {
		return console.Usagef("--win-length %d is more than --nfft %d; a window must fit in its FFT", f.WindowLen, f.N)
	}
	return nil
}

// Work returns the work of transforming an input, when the given share of each
// frame's bins comes back from the device. It need only be rough.
func (f Framing) Work(in *input.Input, kept float64) device.Work {
	f, _ = f.At(in.Rate) // the job reports that
	n := cmp.Or(f.N, f.WindowLen, 1024)
	hop := cmp.Or(float64(f.Hop), float64(cmp.Or(f.WindowLen, n))/4)
	return device.Of(in, spectral.STFTConfig{N: n, WindowLen: f.WindowLen, Hop: f.Hop}.Flops(), kept*float64(n)/2/hop)
}

// String describes a framing whose defaults have been filled in.
func (f Framing) String() string {
	s := fmt.Sprintf("FFT %d · hop %d · %s window", f.N, f.Hop, capitalized(f.Window))
	if f.WindowLen != f.N {
		s += fmt.Sprintf(" of %d", f.WindowLen)
	}
	return s
}

// capitalized returns an ASCII name with a capital first letter.
func capitalized(name fmt.Stringer) string {
	s := name.String()
	return strings.ToUpper(s[:1]) + s[1:]
}

// PowerOfTwo returns the greatest power of two that is at most x, and at least 2.
func PowerOfTwo(x float64) int { return 1 << math.Ilogb(max(x, 2)) }
