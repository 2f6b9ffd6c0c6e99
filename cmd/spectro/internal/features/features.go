// Package features takes recordings through a row of plans, to a table or a picture of frames.
package features

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/cmd/spectro/internal/picture"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

// A Step is a plan of package spectral.
type Step interface {
	OutputLen(inputLen int) int
	ApplyBatch(ctx context.Context, dst, src [][]float32) error
	NewStream() *spectral.FrameStream
}

// A Pipeline makes frames from signals of one sample rate. Files may share it.
type Pipeline struct {
	Steps       []Step
	Columns     []string                // the names of a frame's values
	Frequencies []float64               // of the columns, if they are frequencies
	Time        func(frame int) float64 // in seconds
	Settings    string                  // for a caption
	Growth      int                     // the samples that a first step resamples each to, if that is above 1
	TooShort    error                   // if not nil, what to say of a recording that gives too few frames
	Convert     func(frames []float32)  // changes their unit, unless nil

	queue queue
}

func (p *Pipeline) newStream() *spectral.FrameStream {
	streams := make([]*spectral.FrameStream, len(p.Steps))
	for i, step := range p.Steps {
		streams[i] = step.NewStream()
	}
	return spectral.Chain(streams...)
}

// run sends the frames of a job's signals to sink.
func (p *Pipeline) run(ctx context.Context, j archive.Job, sig input.Signals, sink loop.FrameSink) error {
	j.Verbosef("%s: %s", j.In.Name, p.Settings)
	source := loop.FrameSource{Width: len(p.Columns), Hop: int(min(max(1, (p.Time(1)-p.Time(0))*j.In.Rate), input.DefaultBlock))}
	source.NewStream, source.Growth = func() loop.Stream { return p.newStream() }, p.Growth
	if j.Dev.Info().Backend == kernels.GPU { // the CPU already has a file for each core
		source.NewStream = func() loop.Stream { return &clipStream{pipeline: p, job: j, most: maxClip / sig.Count} }
	}
	err := source.Run(ctx, j.In, sig, func(frames []float32) error {
		if p.Convert != nil {
			p.Convert(frames)
		}
		return sink(frames)
	})
	if errors.Is(err, loop.ErrNoFrame) || errors.Is(err, spectral.ErrTooShort) {
		return cmp.Or(p.TooShort, err)
	}
	return err
}

// Write writes the frames of a job as a table.
func (p *Pipeline) Write(ctx context.Context, j archive.Job) error {
	sig := j.In.Signals()
	sink, err := j.Out.Frames(j.In, output.FrameTable{Signals: sig, Columns: p.Columns, Time: p.Time})
	if err != nil {
		return err
	}
	return p.run(ctx, j, sig, sink)
}

// A Drawing says how to draw a pipeline's frames.
type Drawing struct {
	Picture *picture.PanelFlags
	Pooling spectral.Pooling
	// Pipeline is given a hop in seconds that leaves no column without a frame, or 0 if the length is not known.
	Pipeline func(hop float64) (*Pipeline, error)
	// Colour sets the unit, limits and colours of a picture whose grids are filled.
	Colour func(*specplot.Spectrogram)
}

// Draw draws the frames of a job.
func (d Drawing) Draw(ctx context.Context, j archive.Job) error {
	sig := j.In.Signals()
	s := d.Picture.Spectrogram(j.In, sig)
	defer picture.Recycle(s)
	columns, _, err := s.GridSize()
	if err != nil {
		return err
	}
	p, err := d.Pipeline(float64(max(j.In.LikelyFrames(), 0)) / j.In.Rate / float64(columns))
	if err != nil {
		return err
	}
	cfg := spectral.TimePoolConfig{Columns: columns, Rows: len(p.Columns), Pooling: d.Pooling, First: p.Time(0), Step: p.Time(1) - p.Time(0)}
	if len(p.Frequencies) > 1 {
		cfg.Frequencies = p.Frequencies
	}
	duration, err := p.pool(ctx, j, sig, cfg, s.Panels)
	if err != nil {
		return err
	}
	d.Colour(s)
	s.Style = d.Picture.Heading(j.In.Title(), j.In.Source(), p.Settings, picture.Pooled(cfg.Pooling, duration/cfg.Step, columns))
	return j.Out.Draw(s)
}

// pool fills the panels with the frames of a job, and returns its duration.
func (p *Pipeline) pool(ctx context.Context, j archive.Job, sig input.Signals, cfg spectral.TimePoolConfig, panels []specplot.Panel) (float64, error) {
	pools := make([]*spectral.TimePool, sig.Count)
	for i := range pools {
		var err error
		if pools[i], err = spectral.NewTimePool(cfg); err != nil {
			return 0, err
		}
	}
	row := 0
	duration := func() float64 { return float64(j.In.Delivered()) / j.In.Rate }
	err := p.run(ctx, j, sig, func(frames []float32) error {
		for frame := range slices.Chunk(frames, cfg.Rows) {
			if p.Time(row/sig.Count) > duration() {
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
