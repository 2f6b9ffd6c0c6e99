package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/picture"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

func (c *melCommand) draw(ctx context.Context, j archive.Job, sig input.Signals) error {
	p := c.look.Spectrogram(j.In, sig)
	defer picture.Recycle(p)
	columns, _, err := p.GridSize()
	if err != nil {
		return err
	}
	shorterHop := 0
	if share := j.In.LikelyFrames() / int64(columns); j.In.LikelyFrames() > 0 && share < analysis.LibrosaN {
		shorterHop = analysis.PowerOfTwo(float64(share)) // a frame for every column, from one of a few plans
	}
	plan, err := c.plan(j, shorterHop)
	if err != nil {
		return err
	}
	cfg := spectral.TimePoolConfig{
		Columns: columns, Rows: cmp.Or(c.mfcc, c.bands), Pooling: c.look.Pooling, First: plan.time(0), Step: plan.time(1) - plan.time(0),
	}
	if c.mfcc == 0 && c.bands > 1 {
		cfg.Frequencies = plan.frequencies
	}
	if c.mfcc > 0 && !c.look.Given("pool") {
		cfg.Pooling = spectral.PoolMean // the coefficients have either sign
	}
	duration, err := c.pool(ctx, j.In, sig, plan, cfg, p.Panels)
	if err != nil {
		return err
	}
	c.colour(p)
	what := plan.settings
	if c.mfcc > 0 {
		what = fmt.Sprintf("%d MFCCs of %s", c.mfcc, what)
	}
	p.Style = c.look.Heading(j.In.Title(), j.In.Source(), what, picture.Pooled(cfg.Pooling, duration/cfg.Step, columns))
	return j.Out.Draw(p)
}

// pool fills the panels with the features of an input, and returns its duration.
func (c *melCommand) pool(ctx context.Context, in *input.Input, sig input.Signals, plan features, cfg spectral.TimePoolConfig, panels []specplot.Panel) (float64, error) {
	pools := make([]*spectral.TimePool, sig.Count)
	for i := range pools {
		var err error
		if pools[i], err = spectral.NewTimePool(cfg); err != nil {
			return 0, err
		}
	}
	row := 0
	duration := func() float64 { return float64(in.Delivered()) / in.Rate }
	err := c.stream(ctx, in, sig, plan, func(frames []float32) error {
		for frame := range slices.Chunk(frames, cfg.Rows) {
			if plan.time(row/sig.Count) > duration() {
				break // the silence that fills Whisper's last piece
			}
			if err := pools[row%sig.Count].Push(frame); err != nil {
				return err
			}
			row++
		}
		return nil
	})
	for i := 0; i < len(pools) && err == nil; i++ {
		err = pools[i].Flush(panels[i].Grid, duration())
	}
	return duration(), err
}

// colour sets the unit, limits and colours that suit the kind of feature.
func (c *melCommand) colour(p *specplot.Spectrogram) {
	given := c.look.Given
	p.Unit, p.RowTitle = "dB", "Mel band"
	switch {
	case c.preset != "":
		top := float32(-1.5) // silence
		for _, panel := range p.Panels {
			top = max(top, slices.Max(panel.Grid.Cells))
		}
		p.Unit, p.Max = "Value", max(float64(top), 0.5)
		p.Min = p.Max - 2
	case c.mfcc > 0:
		p.RowTitle = "Coefficient"
		if !given("colormap") {
			p.Colormap = specplot.Diverging
		}
		if !given("max") {
			p.Max = c.swing(p.Panels)
		}
		if p.Min = p.Max - p.Range; !given("range") && p.Max > 0 {
			p.Min = -p.Max
		}
	}
}

// swing returns the size that all but a hundredth of the coefficients stay
// within. Coefficient 0, the overall level, is left out, as it dwarfs the rest.
func (c *melCommand) swing(panels []specplot.Panel) float64 {
	var sizes []float64
	for _, panel := range panels {
		for column := range slices.Chunk(panel.Grid.Cells, c.mfcc) {
			for _, v := range column[min(1, c.mfcc-1):] {
				sizes = append(sizes, math.Abs(float64(v)))
			}
		}
	}
	slices.Sort(sizes)
	return 10 * max(1, math.Ceil(sizes[len(sizes)*99/100]/10))
}
