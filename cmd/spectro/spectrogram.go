package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/spectral"
)

func init() { register(newSpectrogramCommand) }

type spectrogramCommand struct {
	*archive
	framing  framing
	band     passband
	look     panelLook
	scale    spectral.Scale
	axis     spectral.Axis
	iq       bool
	waveform bool

	plans planCache[int, *spectral.STFT] // by rate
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
		Args: inputs("IN..."),
		RunE: c.execute,
	}
	c.archive = a.newArchive(cmd, analysisFormats...)
	c.framing.addFlags(cmd, maxFrameLen, "to suit a picture; 2048 for numbers", "to suit a picture; a quarter of the window for numbers")
	c.framing.addPadFlag(cmd)
	enumFlag(cmd, &c.scale, "scale", []spectral.Scale{spectral.ScaleDBFS, spectral.ScalePower, spectral.ScaleMagnitude, spectral.ScaleComplex},
		"what the numbers are, unscaled but for dbfs")
	iqFlag(cmd, &c.iq)
	c.band.addFlags(cmd)
	c.look.addFlags(cmd)
	enumFlag(cmd, &c.axis, "axis", []spectral.Axis{spectral.AxisLinear, spectral.AxisLog, spectral.AxisMel}, "spacing of frequencies")
	cmd.Flags().BoolVar(&c.waveform, "waveform", false, "draw the waveform above each panel")
	c.look.names = append(c.look.names, "axis", "waveform")
	return cmd
}

func (c *spectrogramCommand) twoSided() bool { return c.iq && c.axis == spectral.AxisLinear }

func (c *spectrogramCommand) execute(cmd *cobra.Command, args []string) error {
	drawn, err := c.look.drawn(&c.destination)
	if err = cmp.Or(err, c.framing.check(), c.band.check(c.twoSided()), checkIQ(c.iq, c.selection)); err != nil {
		return err
	}
	process, kept, likely := c.tabulate, 1.0, c.framing
	if drawn {
		process, kept = c.draw, 0
		if likely.n == 0 && likely.windowLen == 0 && likely.hop == 0 && c.axis == spectral.AxisLinear {
			likely.n, likely.hop = 512, 170 // as a long recording is drawn, and no other is worth a GPU
		}
		if c.scale != spectral.ScaleDBFS {
			return usagef("--scale %v is for .npy and .csv; a picture shows dBFS", c.scale)
		}
	}
	return c.run(cmd.Context(), args, func(in *input) work { return likely.work(in, kept) }, func(ctx context.Context, j job) error {
		sig, err := newSignals(j.in, c.iq)
		if err != nil {
			return err
		}
		return process(ctx, j, sig)
	})
}

func (c *spectrogramCommand) draw(ctx context.Context, j job, sig *signals) error {
	low, high, err := c.band.within(j.in.rate, c.twoSided())
	if err != nil {
		return err
	}
	p := c.look.spectrogram(j.in, sig)
	defer recycle(p)
	p.Waveform = c.waveform
	columns, rows, err := p.GridSize()
	if err != nil {
		return err
	}
	f := c.framing
	plan, err := spectral.NewOverview(j.dev, spectral.OverviewConfig{
		Rate: float64(j.in.rate), Length: j.in.likelyFrames(), Columns: columns, Rows: rows,
		N: f.n, WindowLen: f.windowLen, Hop: f.hop, Window: f.window, Pad: f.pad, IQ: c.iq,
		Axis: c.axis, MinFreq: low, MaxFreq: high, Pooling: c.look.pooling, Waveform: c.waveform,
	})
	if err != nil {
		return err
	}
	streams := make([]*spectral.OverviewStream, sig.count)
	for i := range streams {
		streams[i] = plan.NewStream()
	}
	for block, err := range j.in.blocks(ctx, pictureBlock/j.in.channels) {
		for i := 0; i < len(streams) && err == nil; i++ {
			err = streams[i].Push(ctx, sig.samples(block, i))
		}
		if err != nil {
			return err
		}
	}
	for i, s := range streams {
		if err := s.Flush(ctx, p.Panels[i].Grid); err != nil {
			return err
		}
	}
	used := streams[0].Config()
	f.n, f.windowLen, f.hop = used.N, used.WindowLen, used.Hop
	if f.hop > f.windowLen {
		c.app.warnf("%s: --hop %d is longer than the window of %d, so the samples between frames are not drawn", j.in.name, f.hop, f.windowLen)
	}
	frames := p.Panels[0].Grid.Duration * used.Rate / float64(used.Hop)
	c.app.verbosef("%s: %v, into %d × %d cells", j.in.name, f, columns, rows)
	p.Style = c.look.heading(j.in.title(), j.in.source(), sig.kind(), f.String(), pooled(used.Pooling, frames, columns))
	return j.out.draw(p)
}

// likelyFrames returns the length that a picture is planned for, or 0 if it is
// unknown. The header of a pipe may say anything, but that of a FLAC file is true.
func (in *input) likelyFrames() int64 {
	if stat := statOf(in.file); stat != nil && stat.Mode().IsRegular() {
		return max(0, in.promised)
	}
	return max(0, in.frames)
}

func (c *spectrogramCommand) tabulate(ctx context.Context, j job, sig *signals) error {
	low, high, err := c.band.within(j.in.rate, c.iq)
	if err != nil {
		return err
	}
	f := c.framing
	plan, err := c.plans.get(j.in.rate, func() (*spectral.STFT, error) {
		return spectral.NewSTFT(j.dev, spectral.STFTConfig{
			Rate: float64(j.in.rate), N: cmp.Or(f.n, max(f.windowLen, librosaN)), WindowLen: f.windowLen, Hop: f.hop,
			Window: f.window, Pad: f.pad, Scale: c.scale, IQ: c.iq,
		})
	})
	if err != nil {
		return err
	}
	view, err := newBinView(plan.Frequencies()).crop(low, high)
	if err != nil {
		return err
	}
	table := frameTable{signals: sig.count, columns: frequencyNames(view.frequencies), complex: c.scale == spectral.ScaleComplex, time: plan.Time}
	sink, err := j.out.frames(j.in, table)
	if err != nil {
		return err
	}
	used := plan.Config()
	f.n, f.windowLen, f.hop = used.N, used.WindowLen, used.Hop
	c.app.verbosef("%s: %v", j.in.name, f)
	source := frameSource{func() frameStream { return plan.NewStream() }, plan.Bins(), used.Hop}
	if table.complex {
		source.width *= 2
	}
	var picked []float32
	return source.run(ctx, j.in, sig, func(frames []float32) error {
		picked = view.pick(picked[:0], frames)
		return sink(picked)
	})
}
