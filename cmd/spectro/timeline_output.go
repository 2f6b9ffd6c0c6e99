package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/clock"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/cmd/spectro/internal/picture"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/survey"
)

func (c *timelineCommand) write(t output.Target, line *survey.Timeline, info survey.TimelineInfo) error {
	cfg := line.Config()
	c.Verbosef("%d recordings in %d columns of %g s", info.Recordings, line.Columns(), cfg.Resolution)
	sig := input.Signals{Count: cfg.Channels, IQ: cfg.IQ, Center: cfg.Center}.Numbered(info.ChannelNumbers)
	return console.Plainly(c.Outputs.Write(t, func(out *output.Output) error {
		switch {
		case out.Format == savedFormat:
			return line.Save(out, info)
		case out.Drawn():
			return c.draw(out, line, info, sig)
		case out.Format == "npy" && c.resolution == 0:
			c.Notef("a column is %g s; --resolution sets that", cfg.Resolution)
		}
		return c.tabulate(out, line, sig)
	}))
}

// span returns the frequencies to show.
func (c *timelineCommand) span(cfg survey.TimelineConfig) (low, high float64, err error) {
	if cfg.IQ && c.axis != spectral.AxisLinear {
		return 0, 0, errors.New("I/Q is drawn on a linear axis; leave out --axis")
	}
	low, high, err = c.band.For(input.Signals{IQ: cfg.IQ, Center: cfg.Center}, cfg.Rate, true)
	return cfg.Center + low, cfg.Center + high, err
}

func (c *timelineCommand) draw(out *output.Output, line *survey.Timeline, info survey.TimelineInfo, sig input.Signals) error {
	cfg := line.Config()
	low, high, err := c.span(cfg)
	if err != nil {
		return err
	}
	if c.axis == spectral.AxisLog && low == 0 {
		low = min(cfg.Rate/float64(cfg.N), high/2)
	}
	count, pooling := fmt.Sprint(info.Recordings, " recordings"), "mean"
	if info.Recordings == 1 {
		count = ""
	}
	if cfg.Max {
		pooling = "max"
	}
	p := c.picture.Panels(sig)
	defer picture.Recycle(p)
	p.Clock, p.Center, p.Gaps = c.zone.Show(cfg.Start), cfg.Center, true
	if cfg.Start.IsZero() {
		p.Start = c.Selection.Start
	}
	p.Style = c.picture.Heading(info.Title, "to be filled in")
	columns, rows, err := p.GridSize()
	if err != nil {
		return err
	}
	for i, panel := range p.Panels {
		if err := line.Grid(panel.Grid, i, columns, c.axis.Edges(low, high, rows)); err != nil {
			return err
		}
		panel.Grid.Edges = c.axis.Edges(low-cfg.Center, high-cfg.Center, rows)
	}
	if c.units.ConvertPicture(p, sig); c.relative {
		c.picture.Relative(p)
	} else {
		c.picture.FitRange(p)
	}
	pixel := clock.Seconds(max(cfg.Resolution, cfg.Duration/float64(columns)))
	p.Style = c.picture.Heading(info.Title, count, input.Hertz(cfg.Rate), sig.Kind(), fmt.Sprint("FFT ", cfg.N),
		fmt.Sprintf("%s of %s a column", pooling, roughly(pixel)), picture.RelativeCaption(c.relative))
	return out.Draw(p)
}

// roughly words a time to two or three digits.
func roughly(d time.Duration) string {
	switch {
	case d >= 2*time.Hour:
		return fmt.Sprintf("%.3g h", d.Hours())
	case d >= 2*time.Minute:
		return fmt.Sprintf("%.3g min", d.Minutes())
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}

func (c *timelineCommand) tabulate(out *output.Output, line *survey.Timeline, sig input.Signals) error {
	cfg, frequencies := line.Config(), line.Frequencies()
	low, high, err := c.span(cfg)
	if err != nil {
		return err
	}
	view, err := analysis.NewBinView(frequencies).Crop(low, high)
	if err != nil {
		return err
	}
	var levels, picked []float32
	column := func(i int) (_ []float32, err error) {
		levels = levels[:0]
		for channel := 0; channel < sig.Count && err == nil; channel++ {
			levels, err = line.Levels(levels, channel, i, i+1)
		}
		picked = view.Pick(picked[:0], levels)
		c.units.Convert(picked, spectral.ScaleDBFS, sig)
		return picked, err
	}
	var backgrounds []float32
	if c.relative {
		if backgrounds, err = sampleBackgrounds(line.Columns(), sig.Count*len(view.Frequencies), column); err != nil {
			return err
		}
	}
	sink, err := out.Frames(nil, output.FrameTable{
		Signals: sig, Columns: output.FrequencyNames(view.Frequencies), Gaps: true,
		Time: func(i int) float64 { return float64(i) * cfg.Resolution },
	})
	for i := 0; i < line.Columns() && err == nil; i++ {
		var row []float32
		if row, err = column(i); err == nil {
			for k, background := range backgrounds {
				row[k] -= background
			}
			err = sink(row)
		}
	}
	return err
}

// sampleBackgrounds returns the median of each value of a column, over as many
// evenly spread columns as fit in 16 MiB. Gaps do not count as samples.
func sampleBackgrounds(columns, width int, column func(int) ([]float32, error)) ([]float32, error) {
	stride := 1 + columns/max(16, 1<<22/width)
	sample := spectral.Grid{Rows: width}
	for i := 0; i < columns; i++ {
		row, err := column(i)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(row, func(v float32) bool { return v == v }) {
			sample.Cells, i = append(sample.Cells, row...), i+stride-1
		}
	}
	return survey.Relative(&sample), nil
}
