package main

import (
	"cmp"
	"context"
	"sync"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/clock"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/device"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/cmd/spectro/internal/picture"
	"github.com/spectro/spectro/spectral"
)

type spectrogramCommand struct {
	*archive.Archive
	framing  analysis.Framing
	band     analysis.Band
	picture  picture.PanelFlags
	scale    spectral.Scale
	axis     spectral.Axis
	waveform bool
	detrend  spectral.Detrend
	units    analysis.Units
	relative bool
	onClock  bool
	zone     clock.Zone

	plans archive.Cache[stftKey, *spectral.STFT]
}

type stftKey struct {
	rate float64
	iq   bool
}

func newSpectrogramCommand(a *app) *cobra.Command {
	c := &spectrogramCommand{scale: spectral.ScaleDBFS}
	cmd := &cobra.Command{
		Use:   "spectrogram IN...",
		Short: "Draw level over time and frequency, or write it as numbers",
		Long: `Spectrogram draws a recording of any length, with a panel for each channel.
Every sample counts towards a column, and a full-scale sine reads 0 dBFS.

As .npy the result is frames × bins, or frames × channels × bins. As .csv it is
a line for each frame, under a line of frequencies in Hz.`,
		Example: `  spectro spectrogram speech.wav --waveform --theme dark
  spectro spectrogram song.wav --axis log --fmin 50 --nfft 8192 -o song.pdf
  spectro spectrogram night.wav --max -20 --range 70 --pool mean
  spectro spectrogram speech.wav --nfft 512 --hop 128 --scale power -o power.npy`,
		Args: flags.Args("IN..."),
		RunE: c.execute,
	}
	c.Archive = archive.New(a.Env, cmd, output.AnalysisFormats...)
	c.framing.AddFlags(cmd, analysis.MaxFrameLen, "to suit a picture; 2048 for numbers", "to suit a picture; a quarter of the window for numbers")
	c.framing.AddPadFlag(cmd)
	analysis.DetrendFlag(cmd, &c.detrend, "what to remove from each frame, which makes --pad reflect the default")
	c.units.AddFlags(cmd)
	flags.Enum(cmd, &c.scale, "scale", []spectral.Scale{spectral.ScaleDBFS, spectral.ScalePower, spectral.ScaleMagnitude, spectral.ScaleComplex},
		"what the numbers are, unscaled but for dbfs")
	c.Selection.AddIQFlags(cmd)
	c.band.AddFlags(cmd)
	c.picture.AddFlags(cmd)
	flags.Enum(cmd, &c.axis, "axis", []spectral.Axis{spectral.AxisLinear, spectral.AxisLog, spectral.AxisMel}, "spacing of frequencies")
	cmd.Flags().BoolVar(&c.waveform, "waveform", false, "draw the waveform above each panel")
	picture.RelativeFlag(cmd, &c.relative)
	cmd.Flags().BoolVar(&c.onClock, "clock", false, "label the time axis with the time of day")
	c.zone.AddFlag(cmd)
	flags.Group(cmd, flags.Picture, "axis", "waveform", "relative", "clock", "timezone")
	return cmd
}

func (c *spectrogramCommand) execute(cmd *cobra.Command, args []string) error {
	drawn, err := c.picture.Drawn(&c.Destination)
	if err = cmp.Or(err, c.framing.Check(), c.band.Check(c.axis == spectral.AxisLinear), c.Selection.Check()); err != nil {
		return err
	}
	if c.detrend != spectral.DetrendNone && !cmd.Flags().Changed("pad") {
		c.framing.Pad = spectral.PadReflect // zeros would turn an offset into a step
	}
	c.Selection.Faintest = map[spectral.Scale]float32{spectral.ScaleDBFS: input.FaintestInDB, spectral.ScalePower: input.FaintestInPower}[c.scale]
	process, kept, likely := c.tabulate, 1.0, c.framing
	if drawn {
		process, kept = c.draw, 0
		if likely.N == 0 && likely.WindowLen == 0 && likely.Hop == 0 && c.axis == spectral.AxisLinear {
			likely.N, likely.Hop = 512, 170 // as a long recording is drawn, and no other is worth a GPU
		}
		if !cmd.Flags().Changed("pad") {
			const largestDefaultN = 1 << 16
			c.Selection.Margin = cmp.Or(c.framing.N, max(c.framing.WindowLen, largestDefaultN))/2 + 1
		}
		if c.scale != spectral.ScaleDBFS {
			return console.Usagef("--scale %v is for .npy and .csv; a picture shows dBFS", c.scale)
		}
	}
	return c.Run(cmd.Context(), args, func(in *input.Input) device.Work { return likely.Work(in, kept) }, func(ctx context.Context, j archive.Job) error {
		sig, err := j.In.IQSignals()
		f, unsuited := c.framing.At(j.In.Rate)
		if err := cmp.Or(err, unsuited); err != nil {
			return err
		}
		return process(ctx, j, sig, f)
	})
}

func (c *spectrogramCommand) draw(ctx context.Context, j archive.Job, sig input.Signals, f analysis.Framing) error {
	low, high, err := c.band.For(sig, j.In.Rate, c.axis == spectral.AxisLinear)
	if err != nil {
		return err
	}
	p := c.picture.Spectrogram(j.In, sig)
	defer picture.Recycle(p)
	p.Waveform = c.waveform
	kind := sig.Kind()
	if c.axis == spectral.AxisLinear {
		p.Center = sig.Center
	} else if sig.Center != 0 {
		kind = "offsets from " + input.Hertz(sig.Center)
	}
	if c.onClock || c.zone.Given() {
		if p.Clock, err = c.zone.Start(j.In); err != nil {
			return err
		}
	}
	columns, rows, err := p.GridSize()
	if err != nil {
		return err
	}
	plan, err := spectral.NewOverview(j.Dev, spectral.OverviewConfig{
		Rate: j.In.Rate, Length: j.In.LikelyFrames(), Columns: columns, Rows: rows,
		N: f.N, WindowLen: f.WindowLen, Hop: f.Hop, Window: f.Window, Pad: f.Pad, Detrend: c.detrend, IQ: sig.IQ,
		Axis: c.axis, MinFreq: low, MaxFreq: high, Pooling: c.picture.Pooling, Waveform: c.waveform,
	})
	if err != nil {
		return err
	}
	streams := make([]*spectral.OverviewStream, sig.Count)
	after := sync.OnceValues(func() ([][]float32, error) { return j.In.After(plan.Config().N) })
	routes := loop.Each(sig, func(i int) loop.Route {
		streams[i] = plan.NewStream()
		err = cmp.Or(err, streams[i].Surround(sig.Row(i, j.In.Before()), nil))
		return loop.Into(streams[i].Push, func(ctx context.Context) error {
			following, err := after()
			return cmp.Or(err, streams[i].Surround(nil, sig.Row(i, following)), streams[i].Flush(ctx, p.Panels[i].Grid))
		})
	})
	if err := cmp.Or(err, loop.Run(ctx, j.In.Blocks(ctx, picture.Block/j.In.Channels), routes, nil)); err != nil {
		return err
	}
	c.units.ConvertPicture(p, sig)
	used := streams[0].Config()
	f.N, f.WindowLen, f.Hop = used.N, used.WindowLen, used.Hop
	if f.Hop > f.WindowLen {
		c.Warnf("%s: --hop %d is longer than the window of %d, so the samples between frames are not drawn", j.In.Name, f.Hop, f.WindowLen)
	}
	frames := p.Panels[0].Grid.Duration * used.Rate / float64(used.Hop)
	c.Verbosef("%s: %v, into %d × %d cells", j.In.Name, f, columns, rows)
	if c.relative {
		c.picture.Relative(p)
	}
	p.Style = c.picture.Heading(j.In.Title(), j.In.Source(), kind, f.String(), picture.Pooled(used.Pooling, frames, columns), picture.RelativeCaption(c.relative))
	return j.Out.Draw(p)
}

func (c *spectrogramCommand) tabulate(ctx context.Context, j archive.Job, sig input.Signals, f analysis.Framing) error {
	low, high, err := c.band.For(sig, j.In.Rate, true)
	if err != nil {
		return err
	}
	plan, err := c.plans.Get(stftKey{j.In.Rate, sig.IQ}, func() (*spectral.STFT, error) {
		return spectral.NewSTFT(j.Dev, spectral.STFTConfig{
			Rate: j.In.Rate, N: cmp.Or(f.N, max(f.WindowLen, analysis.LibrosaN)), WindowLen: f.WindowLen, Hop: f.Hop,
			Window: f.Window, Pad: f.Pad, Detrend: c.detrend, Scale: c.scale, IQ: sig.IQ,
		})
	})
	if err != nil {
		return err
	}
	view, err := analysis.NewBinView(plan.Frequencies()).Crop(low, high)
	if err != nil {
		return err
	}
	table := output.FrameTable{Signals: sig, Columns: output.FrequencyNames(view.Around(sig.Center).Frequencies), Complex: c.scale == spectral.ScaleComplex, Time: plan.Time}
	sink, err := j.Out.Frames(j.In, table)
	if err != nil {
		return err
	}
	used := plan.Config()
	f.N, f.WindowLen, f.Hop = used.N, used.WindowLen, used.Hop
	c.Verbosef("%s: %v", j.In.Name, f)
	source := loop.FrameSource{NewStream: func() loop.Stream { return plan.NewStream() }, Width: plan.Bins(), Hop: used.Hop}
	if table.Complex {
		source.Width *= 2
	}
	var picked []float32
	return source.Run(ctx, j.In, sig, func(frames []float32) error {
		picked = view.Pick(picked[:0], frames)
		c.units.Convert(picked, c.scale, sig)
		return sink(picked)
	})
}
