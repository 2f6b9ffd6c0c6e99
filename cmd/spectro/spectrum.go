package main

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

// defaultSegment is the FFT size of an averaged spectrum, unless the recording is short.
const defaultSegment = 4096

// leastSegments is how many times over a recording should hold its default segment.
const leastSegments = 4

// An averaging holds the flags that psd and transfer share.
type averaging struct {
	framing framing
	detrend spectral.Detrend
	band    passband
	look    look
	levels  levelRange
	axis    spectral.Axis
}

func (v *averaging) addAveragingFlags(cmd *cobra.Command, defaultRange float64) {
	v.framing.addFlags(cmd, maxSegmentLen, "--win-length, else 4096, or less for a short recording", "half the window")
	enumFlag(cmd, &v.detrend, "detrend", []spectral.Detrend{spectral.DetrendNone, spectral.DetrendConstant, spectral.DetrendLinear},
		"what to remove from each segment")
	v.band.addFlags(cmd)
	v.look.addFlags(cmd)
	v.levels.addFlags(&v.look, defaultRange)
	v.axis = spectral.AxisLog
	enumFlag(cmd, &v.axis, "axis", []spectral.Axis{spectral.AxisLinear, spectral.AxisLog}, "spacing of frequencies")
	v.look.names = append(v.look.names, "axis")
}

func (v *averaging) check(d *destination, twoSided bool) error {
	_, err := v.look.drawn(d)
	return cmp.Or(err, v.framing.check(), v.band.check(twoSided))
}

// blockLen returns a length of block whose first tells whether the recording is short, also from a pipe.
func blockLen(channels int) int { return max(defaultBlock/channels, leastSegments*defaultSegment) }

// config returns the settings for a recording that has at least the given samples.
func (v *averaging) config(rate, samples int) spectral.WelchConfig {
	f := v.framing
	if f.n == 0 && f.windowLen == 0 {
		const leastN = 16 // which leaves bins to draw; zeros follow a recording that is shorter still
		f.n = min(defaultSegment, max(leastN, powerOfTwo(float64(samples)/leastSegments)))
		f.windowLen = min(f.n, samples)
	}
	return spectral.WelchConfig{Rate: float64(rate), N: f.n, WindowLen: f.windowLen, Hop: f.hop, Window: f.window, Detrend: v.detrend}
}

// describeWelch words the settings of a plan for a caption.
func describeWelch(cfg spectral.WelchConfig, segments int) string {
	s := framing{n: cfg.N, windowLen: cfg.WindowLen, hop: cfg.Hop, window: cfg.Window}.String()
	if cfg.Detrend != spectral.DetrendNone {
		s += fmt.Sprintf(" · %v detrending", cfg.Detrend)
	}
	if segments == 1 {
		return s + " · one segment"
	}
	return fmt.Sprintf("%s · mean of %d segments", s, segments)
}

// chart returns a chart of frequencies that shows those from low to high.
func (v *averaging) chart(style specplot.Style, frequencies []float64, low, high float64) *specplot.Chart {
	log := v.axis == spectral.AxisLog && len(frequencies) > 2 // it takes two above 0 Hz
	return &specplot.Chart{Style: style, Frequencies: frequencies, MinFreq: low, MaxFreq: high, LogFrequency: log}
}

// levelGraph returns an empty graph of decibels.
func (v *averaging) levelGraph(title string) specplot.Graph {
	g := specplot.Graph{Title: title}
	g.Min, g.Max, g.Range = v.levels.limits()
	return g
}

// mapped returns f of each value.
func mapped[T any](x []T, f func(T) float64) []float32 {
	y := make([]float32, len(x))
	for i, v := range x {
		y[i] = float32(f(v))
	}
	return y
}

// decibels returns the level of a power, with a floor for silence.
func decibels(power float64) float64 { return max(10*math.Log10(power), spectral.FloorDBFS) }

// A column is a named value for each bin of a transform.
type column struct {
	name   string
	values []float32
}

// spectrum writes a row for each bin from low to high: its frequency, then the columns.
func (o *output) spectrum(view binView, low, high float64, columns []column) error {
	view, err := view.crop(low, high)
	if err != nil {
		return err
	}
	header := []string{"frequency"}
	table := [][]float32{mapped(view.frequencies, func(f float64) float64 { return f })}
	for _, c := range columns {
		header, table = append(header, c.name), append(table, view.pick(nil, c.values))
	}
	if o.format == "npy" {
		w, err := o.npy(npyFloat32, len(table))
		if err != nil {
			return err
		}
		return w.interleave(table...)
	}
	w, err := o.csv(header...)
	row := make([]float32, len(columns))
	for k := 0; k < len(view.frequencies) && err == nil; k++ {
		for i := range row {
			row[i] = table[i+1][k]
		}
		err = w.row(view.frequencies[k:k+1], row)
	}
	return err
}
