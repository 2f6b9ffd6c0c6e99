package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/device"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

func init() { register(newPSDCommand) }

type psdCommand struct {
	*archive.Archive
	analysis.Averaging
	scale   string
	logAxis bool // was asked for; I/Q otherwise gets a linear one

	plans archive.Cache[spectral.WelchConfig, *spectral.Welch]
}

func newPSDCommand(a *app) *cobra.Command {
	c := &psdCommand{scale: "density"}
	cmd := &cobra.Command{
		Use:   "psd IN...",
		Short: "Plot or write the mean power spectrum of a recording",
		Long: `Psd estimates the power spectral density by Welch's method, as scipy's welch
does without detrending. Its integral is the mean square of the samples.

As .npy or .csv the result has a row for each bin: the frequency in Hz, then for
each channel the density in 1/Hz, where full scale is 1.`,
		Example: `  spectro psd room.wav
  spectro psd hum.wav --nfft 65536 --fmax 500 --axis linear -o hum.svg
  spectro psd tone.wav --scale spectrum --window flat-top -o tone.csv`,
		Args: flags.Args("IN..."),
		RunE: c.execute,
	}
	c.Archive = archive.New(a.Env, cmd, output.AnalysisFormats...)
	c.AddAveragingFlags(cmd, 120)
	flags.Choice(cmd, &c.scale, "scale", []string{"density", "spectrum"}, "power per Hz, or the mean square of a tone")
	c.Selection.AddIQFlags(cmd)
	return cmd
}

func (c *psdCommand) execute(cmd *cobra.Command, args []string) error {
	c.logAxis = cmd.Flags().Changed("axis") && c.Axis == spectral.AxisLog
	if err := cmp.Or(c.Check(&c.Destination, !c.logAxis), c.Selection.Check()); err != nil {
		return err
	}
	estimate := func(in *input.Input) device.Work { return c.Framing.Work(in, 0) }
	return c.Run(cmd.Context(), args, estimate, c.process)
}

func (c *psdCommand) process(ctx context.Context, j archive.Job) error {
	sig, err := j.In.IQSignals()
	_, unsuited := c.Framing.At(j.In.Rate)
	if err := cmp.Or(err, unsuited); err != nil {
		return err
	}
	low, high, err := c.Band.For(sig, j.In.Rate, !c.logAxis)
	if err != nil {
		return err
	}
	plan, columns, err := c.estimate(ctx, j, sig)
	if err != nil {
		return err
	}
	view, settings := analysis.NewBinView(plan.Frequencies()), analysis.DescribeWelch(plan.Config(), plan.Segments(int(j.In.Delivered())))
	c.Verbosef("%s: %s", j.In.Name, settings)
	if !c.logAxis {
		view, low, high = view.Around(sig.Center), low+sig.Center, high+sig.Center
	}
	if !j.Out.Drawn() {
		return view.Write(j.Out, low, high, columns)
	}
	graph := c.LevelGraph("Power density (dB re 1 FS²/Hz)")
	if c.scale == "spectrum" {
		graph.Title = "Power (dB re 1 FS²)"
	}
	for i, col := range columns {
		levels := analysis.Mapped(view.Pick(nil, col.Values), func(p float32) float64 { return analysis.Decibels(float64(p)) })
		graph.Curves = append(graph.Curves, specplot.Curve{Name: sig.Label(i), Values: levels})
	}
	chart := c.Chart(c.Look.Heading(j.In.Title(), j.In.Source(), sig.Kind(), settings), view.Frequencies, low, high)
	chart.LogFrequency = chart.LogFrequency && (!sig.IQ || c.logAxis)
	chart.Graphs = []specplot.Graph{graph}
	return j.Out.Draw(chart)
}

// estimate returns the spectrum of each signal, and the plan that made them.
func (c *psdCommand) estimate(ctx context.Context, j archive.Job, sig input.Signals) (plan *spectral.Welch, columns []output.Column, err error) {
	columns = make([]output.Column, sig.Count)
	err = loop.RunPlanned(ctx, j.In.Blocks(ctx, analysis.BlockLen(j.In.Channels)), func(frames int) ([]loop.Route, error) {
		cfg := c.Config(j.In.Rate, frames)
		cfg.Spectrum, cfg.IQ = c.scale == "spectrum", sig.IQ
		if plan, err = c.plans.Get(cfg, func() (*spectral.Welch, error) { return spectral.NewWelch(j.Dev, cfg) }); err != nil {
			return nil, err
		}
		return loop.Each(sig, func(i int) loop.Route {
			stream := plan.NewStream()
			columns[i].Name = sig.ColumnName(c.scale, i)
			return loop.Into(stream.Push, func(ctx context.Context) (err error) {
				columns[i].Values, err = stream.Flush(ctx, nil)
				return err
			})
		}), nil
	}, nil)
	return plan, columns, err
}
