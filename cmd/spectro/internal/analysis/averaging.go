package analysis

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/spectral"
)

// defaultSegment is the FFT size of an averaged spectrum, unless the recording is short.
const defaultSegment = 4096

// leastSegments is how many times over a recording should hold its default segment.
const leastSegments = 4

// An Averaging holds the flags that commands with a mean spectrum share.
type Averaging struct {
	Plot
	Framing Framing
	Detrend spectral.Detrend
}

// AddAveragingFlags adds the flags, with the default of --range.
func (v *Averaging) AddAveragingFlags(cmd *cobra.Command, defaultRange float64) {
	v.Framing.AddFlags(cmd, maxSegmentLen, "--win-length, else 4096, or less for a short recording", "half the window")
	DetrendFlag(cmd, &v.Detrend, "what to remove from each segment")
	v.AddPlotFlags(cmd, defaultRange)
	v.AddSmoothFlag(cmd)
}

// DetrendFlag adds --detrend.
func DetrendFlag(cmd *cobra.Command, dst *spectral.Detrend, usage string) {
	flags.Enum(cmd, dst, "detrend", []spectral.Detrend{spectral.DetrendNone, spectral.DetrendConstant, spectral.DetrendLinear}, usage)
}

// Check refuses flags that conflict with each other or with the destination.
func (v *Averaging) Check(d *output.Destination, twoSided bool) error {
	return cmp.Or(v.CheckPlot(d, twoSided), v.Framing.Check())
}

// BlockLen returns a length of block whose first tells whether the recording is short, also from a pipe.
func BlockLen(channels int) int {
	return max(input.DefaultBlock/channels, leastSegments*defaultSegment)
}

// Config returns the settings for a recording that has at least the given samples.
// A segment other than 0 is the default FFT size. Framing.At says whether the rate suits them.
func (v *Averaging) Config(rate float64, samples, segment int) spectral.WelchConfig {
	f, _ := v.Framing.At(rate)
	if f.N == 0 && f.WindowLen == 0 {
		const leastN = 16 // which leaves bins to draw; zeros follow a recording that is shorter still
		f.N = min(cmp.Or(segment, defaultSegment), max(leastN, PowerOfTwo(float64(samples)/leastSegments)))
		f.WindowLen = min(f.N, samples)
	}
	return spectral.WelchConfig{Rate: rate, N: f.N, WindowLen: f.WindowLen, Hop: f.Hop, Window: f.Window, Detrend: v.Detrend}
}

// DescribeWelch words the settings of a plan for a caption.
func DescribeWelch(cfg spectral.WelchConfig, segments int) string {
	s := Framing{N: cfg.N, WindowLen: cfg.WindowLen, Hop: cfg.Hop, Window: cfg.Window}.String()
	if cfg.Detrend != spectral.DetrendNone {
		s += fmt.Sprintf(" · %v detrending", cfg.Detrend)
	}
	if segments == 1 {
		return s + " · one segment"
	}
	if cfg.Max {
		return fmt.Sprintf("%s · max of %d segments", s, segments)
	}
	return fmt.Sprintf("%s · mean of %d segments", s, segments)
}
