package analysis

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/cmd/spectro/internal/picture"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

// defaultSegment is the FFT size of an averaged spectrum, unless the recording is short.
const defaultSegment = 4096

// leastSegments is how many times over a recording should hold its default segment.
const leastSegments = 4

// An Averaging holds the flags that commands with a mean spectrum share.
type Averaging struct {
	Framing Framing
	Detrend spectral.Detrend
	Band    Band
	Look    picture.Look
	Levels  picture.LevelRange
	Axis    spectral.Axis
}

// AddAveragingFlags adds the flags, with the default of --range.
func (v *Averaging) AddAveragingFlags(cmd *cobra.Command, defaultRange float64) {
	v.Framing.AddFlags(cmd, maxSegmentLen, "--win-length, else 4096, or less for a short recording", "half the window")
	flags.Enum(cmd, &v.Detrend, "detrend", []spectral.Detrend{spectral.DetrendNone, spectral.DetrendConstant, spectral.DetrendLinear},
		"what to remove from each segment")
	v.Band.AddFlags(cmd)
	v.Look.AddFlags(cmd)
	v.Levels.AddFlags(cmd, defaultRange)
	v.Axis = spectral.AxisLog
	flags.Enum(cmd, &v.Axis, "axis", []spectral.Axis{spectral.AxisLinear, spectral.AxisLog}, "spacing of frequencies")
	flags.Group(cmd, flags.Picture, "axis")
}

// Check refuses flags that conflict with each other or with the destination.
func (v *Averaging) Check(d *output.Destination, twoSided bool) error {
	_, err := v.Look.Drawn(d)
	return cmp.Or(err, v.Framing.Check(), v.Band.Check(twoSided))
}

// BlockLen returns a length of block whose first tells whether the recording is short, also from a pipe.
func BlockLen(channels int) int {
	return max(input.DefaultBlock/channels, leastSegments*defaultSegment)
}

// Config returns the settings for a recording that has at least the given samples.
// Framing.At says whether the rate suits them.
func (v *Averaging) Config(rate float64, samples int) spectral.WelchConfig {
	f, _ := v.Framing.At(rate)
	if f.N == 0 && f.WindowLen == 0 {
		const leastN = 16 // which leaves bins to draw; zeros follow a recording that is shorter still
		f.N = min(defaultSegment, max(leastN, PowerOfTwo(float64(samples)/leastSegments)))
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
	return fmt.Sprintf("%s · mean of %d segments", s, segments)
}

// Chart returns a chart of frequencies that shows those from low to high.
func (v *Averaging) Chart(style specplot.Style, frequencies []float64, low, high float64) *specplot.Chart {
	log := v.Axis == spectral.AxisLog && len(frequencies) > 2 // it takes two above 0 Hz
	return &specplot.Chart{Style: style, Frequencies: frequencies, MinFreq: low, MaxFreq: high, LogFrequency: log}
}

// LevelGraph returns an empty graph of decibels.
func (v *Averaging) LevelGraph(title string) specplot.Graph {
	g := specplot.Graph{Title: title}
	g.Min, g.Max, g.Range = v.Levels.Limits()
	return g
}

// Mapped returns f of each value.
func Mapped[T any](x []T, f func(T) float64) []float32 {
	y := make([]float32, len(x))
	for i, v := range x {
		y[i] = float32(f(v))
	}
	return y
}

// Decibels returns the level of a power, with a floor for silence.
func Decibels(power float64) float64 { return max(10*math.Log10(power), spectral.FloorDBFS) }
