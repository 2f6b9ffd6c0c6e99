package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

type transferCommand struct {
	*app
	analysis.Averaging
	part       input.Selection
	to         output.Destination
	refChannel input.Channels
	delay      analysis.Delay
	estimator  string
}

func newTransferCommand(a *app) *cobra.Command {
	c := &transferCommand{app: a, estimator: "h1"}
	cmd := &cobra.Command{
		Use:   "transfer REF MEASURED",
		Short: "Plot or write a system's gain, phase and coherence",
		Long: `Transfer estimates the transfer function of the system that turned REF into
MEASURED, over the time that both cover. A mono REF serves every channel of
MEASURED; otherwise their channels are paired in order.

The delay between them is measured, whichever leads, and the segments are lined
up by it. It stays in the phase unless --delay auto takes it out.

As .npy or .csv the result has a row for each bin: the frequency in Hz, then for
each channel the gain as a ratio, the phase in radians and the coherence.`,
		Example: `  spectro transfer noise.wav room.wav --nfft 32768 --delay auto -o room.png
  spectro transfer both.wav both.wav --ref-channel 1 --channel 2 -o amp.csv`,
		Args: flags.Args("REF", "MEASURED"),
		RunE: c.execute,
	}
	c.part.AddFlags(cmd)
	c.to.AddFlags(cmd, output.AnalysisFormats...)
	a.Device.AddFlags(cmd)
	c.AddAveragingFlags(cmd, 80)
	flags.Value(cmd, &c.refChannel, "ref-channel", "channel", input.ParseChannels, "the channel of REF (default as --channel, unless REF is mono)")
	c.delay.AddFlag(cmd, "how late MEASURED is, or if negative how early, to take off before the analysis; or auto")
	flags.Choice(cmd, &c.estimator, "estimator", []string{"h1", "h2"}, "h1 suits noise in MEASURED, and h2 noise in REF")
	return cmd
}

func (c *transferCommand) execute(cmd *cobra.Command, args []string) error {
	if err := c.Check(&c.to, false); err != nil {
		return err
	}
	t, err := c.Outputs.Target(&c.to, args...)
	if err != nil {
		return err
	}
	part := c.part
	part.Channels, part.Delay = c.refChannel, max(-c.delay.Seconds, 0)
	ref, err := input.Open(c.Console, args[0], part)
	if err != nil {
		return err
	}
	defer ref.Close()
	if !cmd.Flags().Changed("ref-channel") && ref.Channels > 1 {
		if err := ref.Choose(c.part.Channels); err != nil {
			return console.About(ref.Name, fmt.Errorf("%w; choose one with --ref-channel", err))
		}
	}
	part.Channels, part.Delay = c.part.Channels, max(c.delay.Seconds, 0)
	measured, err := input.Open(c.Console, args[1], part)
	if err != nil {
		return err
	}
	defer measured.Close()
	switch {
	case ref.Rate != measured.Rate:
		return fmt.Errorf("%s is at %.10g Hz and %s at %.10g Hz; bring them to one rate with spectro resample", ref.Name, ref.Rate, measured.Name, measured.Rate)
	case ref.Channels != 1 && ref.Channels != measured.Channels:
		return fmt.Errorf("%s has %d channels and %s has %d; choose the reference with --ref-channel", ref.Name, ref.Channels, measured.Name, measured.Channels)
	}
	dev, err := c.Device.Open(c.Framing.Work(measured, 0).Times(2))
	if err != nil {
		return err
	}
	return c.Outputs.Write(t, func(out *output.Output) error {
		return console.Plainly(c.process(cmd.Context(), dev, ref, measured, out))
	})
}

func (c *transferCommand) process(ctx context.Context, dev *kernels.Device, ref, measured *input.Input, out *output.Output) error {
	low, high, err := c.Band.Within(ref.Rate, false)
	_, unsuited := c.Framing.At(ref.Rate)
	if err := cmp.Or(err, unsuited); err != nil {
		return err
	}
	plan, spectra, err := c.estimate(ctx, dev, ref, measured)
	if err != nil {
		return err
	}
	settings := strings.ToUpper(c.estimator) + " · " + analysis.DescribeWelch(plan.Config(), spectra[0].Segments)
	c.Verbosef("%s: %s", measured.Name, settings)
	curves := &analysis.Curves{
		Title: ref.Title() + " → " + measured.Title(), Caption: []string{measured.Source(), settings, c.Smoothing()},
		Frequencies: plan.Frequencies(), Low: low, High: high,
		Graphs: []specplot.Graph{c.LevelGraph("Gain (dB)"), {Title: "Phase (°)", Degrees: true}, {Title: "Coherence", Max: 1.04}},
	}
	sig, delays, moved := measured.Signals(), make([]float64, len(spectra)), false
	for i, s := range spectra {
		h := s.H1()
		if c.estimator == "h2" {
			h = s.H2()
		}
		r := s.Response(h, plan.Config())
		if delays[i], moved = r.Delay, moved || s.Shift != 0; c.delay.Auto {
			r.Advance(r.Delay)
		}
		if err := r.Smooth(c.Smooth); err != nil {
			return err
		}
		if slices.Max(s.XX) == 0 {
			c.Warnf("%s: it is silent, so the gain of 0 for channel %d is no measurement", ref.Name, sig.Number(i))
		} else if explained := floats.Dot(r.Coherence, s.XX) / floats.Sum(s.XX); s.Delay == 0 && !c.delay.Given && explained < 0.02+2/float64(s.Segments) && s.Segments > 8 {
			c.Warnf("%s: channel %d shows no trace of %s; if it is more than %.3g s early or late, give --delay",
				measured.Name, sig.Number(i), ref.Name, float64(searchLen(measured))/ref.Rate)
		}
		curves.AddResponse(sig, i, r)
		curves.Columns = append(curves.Columns, analysis.Column{Name: sig.ColumnName("coherence", i), Values: r.Coherence})
		curves.Add(2, sig.Label(i), analysis.Narrowed(r.Coherence))
	}
	if spectra[0].Segments == 1 {
		c.Warnf("%v; use longer recordings or a smaller --nfft", spectral.ErrOneSegment)
	}
	switch late := analysis.Milliseconds(delays...); {
	case c.delay.Auto:
		c.Notef("%s: took out its delay of %s", measured.Name, late)
		curves.Caption = append(curves.Caption, late+" of delay removed")
	case c.delay.Seconds != 0:
		curves.Caption = append(curves.Caption, analysis.Milliseconds(measured.Start-ref.Start)+" of delay removed")
	case moved:
		c.Notef("%s: lined up by its delay of %s, which stays in the phase; --delay auto takes it out", measured.Name, late)
		curves.Caption = append(curves.Caption, late+" of delay")
	}
	return c.Write(out, curves)
}

// searchLen returns the frames in which to look for the delay: 11 s at 48 kHz, or less of many channels.
func searchLen(measured *input.Input) int { return max(min(1<<19, (1<<24)/measured.Channels), 1<<14) }

// estimate returns the spectra of each measured channel with its reference, and the plan that made them.
func (c *transferCommand) estimate(ctx context.Context, dev *kernels.Device, ref, measured *input.Input) (plan *spectral.Cross, spectra []spectral.CrossSpectrum, err error) {
	size := analysis.BlockLen(measured.Channels)
	// A delay that is given has moved where the recordings start.
	align := spectral.AlignConfig{Known: c.delay.Given && !c.delay.Auto, Search: searchLen(measured)}
	spectra = make([]spectral.CrossSpectrum, measured.Channels)
	err = loop.RunPlanned(ctx, input.Paired(ref.Blocks(ctx, size), measured.Blocks(ctx, size), align.Search), func(first [][]float32) (routes []loop.Route, err error) {
		if plan, err = spectral.NewCross(dev, c.Config(ref.Rate, min(len(first[0]), len(first[ref.Channels])), 0)); err != nil {
			return nil, err
		}
		for i := range spectra {
			stream := plan.NewAlignedStream(align)
			routes = append(routes, loop.Gather(
				func(ctx context.Context, pair [][]float32) error { return stream.Push(ctx, pair[0], pair[1]) },
				func(ctx context.Context) error { return stream.Flush(ctx, &spectra[i]) },
			).From(i%ref.Channels, ref.Channels+i))
		}
		return routes, nil
	}, nil)
	return plan, spectra, err
}
