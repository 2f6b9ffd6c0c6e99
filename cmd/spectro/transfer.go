package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"strings"

	"github.com/spf13/cobra"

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

func init() { register(newTransferCommand) }

type transferCommand struct {
	*app
	analysis.Averaging
	part       input.Selection
	to         output.Destination
	refChannel input.Channels
	delay      float64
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

As .npy or .csv the result has a row for each bin: the frequency in Hz, then for
each channel the gain as a ratio, the phase in radians and the coherence.`,
		Example: `  spectro transfer noise.wav room.wav --nfft 32768 --delay 12ms -o room.png
  spectro transfer both.wav both.wav --ref-channel 1 --channel 2 -o amp.csv`,
		Args: flags.Args("REF", "MEASURED"),
		RunE: c.execute,
	}
	c.part.AddFlags(cmd)
	c.to.AddFlags(cmd, output.AnalysisFormats...)
	a.Device.AddFlags(cmd)
	c.AddAveragingFlags(cmd, 80)
	flags.Value(cmd, &c.refChannel, "ref-channel", "channel", input.ParseChannels, "the channel of REF (default as --channel, unless REF is mono)")
	flags.Time(cmd, &c.delay, "delay", "how late MEASURED is, to be taken off before the analysis")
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
	part.Channels = c.refChannel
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
	part.Channels, part.Delay = c.part.Channels, c.delay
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
	if err != nil {
		return err
	}
	plan, spectra, err := c.estimate(ctx, dev, ref, measured)
	if err != nil {
		return err
	}
	settings := strings.ToUpper(c.estimator) + " · " + analysis.DescribeWelch(plan.Config(), spectra[0].Segments)
	c.Verbosef("%s: %s", measured.Name, settings)
	sig, view := measured.Signals(), analysis.NewBinView(plan.Frequencies())
	graphs := []specplot.Graph{c.LevelGraph("Gain (dB)"), {Title: "Phase (°)", Degrees: true}, {Title: "Coherence", Max: 1.04}}
	var columns []output.Column
	for i := range spectra {
		h, coherence := c.response(&spectra[i], i == 0)
		columns = append(columns,
			output.Column{Name: sig.ColumnName("gain", i), Values: analysis.Mapped(h, cmplx.Abs)},
			output.Column{Name: sig.ColumnName("phase", i), Values: analysis.Mapped(h, cmplx.Phase)},
			output.Column{Name: sig.ColumnName("coherence", i), Values: coherence})
		gain := analysis.Mapped(h, func(h complex128) float64 { return analysis.Decibels(real(h * cmplx.Conj(h))) })
		phase := analysis.Mapped(h, func(h complex128) float64 { return cmplx.Phase(h) * 180 / math.Pi })
		for g, values := range [][]float32{gain, phase, coherence} {
			graphs[g].Curves = append(graphs[g].Curves, specplot.Curve{Name: sig.Label(i), Values: values})
		}
	}
	if !out.Drawn() {
		return view.Write(out, low, high, columns)
	}
	if c.delay > 0 {
		settings += fmt.Sprintf(" · %.6g ms of delay removed", 1000*(measured.Start-ref.Start))
	}
	chart := c.Chart(c.Look.Heading(ref.Title()+" → "+measured.Title(), measured.Source(), settings), view.Frequencies, low, high)
	chart.Graphs = graphs
	return out.Draw(chart)
}

// response returns the transfer function and the coherence, of whose weakness it may warn.
func (c *transferCommand) response(s *spectral.CrossSpectrum, warn bool) (h []complex128, coherence []float32) {
	if h = s.H1(); c.estimator == "h2" {
		h = s.H2()
	}
	values, err := s.Coherence()
	if warn && errors.Is(err, spectral.ErrOneSegment) {
		c.Warnf("%v; use longer recordings or a smaller --nfft", spectral.ErrOneSegment)
	}
	return h, analysis.Mapped(values, func(v float64) float64 { return v })
}

// estimate returns the spectra of each measured channel with its reference, and the plan that made them.
func (c *transferCommand) estimate(ctx context.Context, dev *kernels.Device, ref, measured *input.Input) (plan *spectral.Cross, spectra []spectral.CrossSpectrum, err error) {
	size := analysis.BlockLen(measured.Channels)
	spectra = make([]spectral.CrossSpectrum, measured.Channels)
	err = loop.RunPlanned(ctx, input.Paired(ref.Blocks(ctx, size), measured.Blocks(ctx, size)), func(frames int) (routes []loop.Route, err error) {
		if plan, err = spectral.NewCross(dev, c.Config(ref.Rate, frames)); err != nil {
			return nil, err
		}
		for i := range spectra {
			stream := plan.NewStream()
			routes = append(routes, loop.Gather(
				func(ctx context.Context, pair [][]float32) error { return stream.Push(ctx, pair[0], pair[1]) },
				func(ctx context.Context) error { return stream.Flush(ctx, &spectra[i]) },
			).From(i%ref.Channels, ref.Channels+i))
		}
		return routes, nil
	}, nil)
	return plan, spectra, err
}
