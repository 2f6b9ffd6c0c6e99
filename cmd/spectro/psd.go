package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

func init() { register(newPSDCommand) }

type psdCommand struct {
	*archive
	averaging
	scale string
	iq    bool

	plans planCache[spectral.WelchConfig, *spectral.Welch]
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
		Args: inputs("IN..."),
		RunE: c.execute,
	}
	c.archive = a.newArchive(cmd, analysisFormats...)
	c.addAveragingFlags(cmd, 120)
	choiceFlag(cmd, &c.scale, "scale", []string{"density", "spectrum"}, "power per Hz, or the mean square of a tone")
	iqFlag(cmd, &c.iq)
	return cmd
}

func (c *psdCommand) twoSided() bool { return c.iq && c.axis == spectral.AxisLinear }

func (c *psdCommand) execute(cmd *cobra.Command, args []string) error {
	if c.iq && !cmd.Flags().Changed("axis") {
		c.axis = spectral.AxisLinear
	}
	if err := cmp.Or(c.check(&c.destination, c.twoSided()), checkIQ(c.iq, c.selection)); err != nil {
		return err
	}
	estimate := func(in *input) work { return c.framing.work(in, 0) }
	return c.run(cmd.Context(), args, estimate, c.process)
}

func (c *psdCommand) process(ctx context.Context, j job) error {
	sig, err := newSignals(j.in, c.iq)
	if err != nil {
		return err
	}
	low, high, err := c.band.within(j.in.rate, c.twoSided())
	if err != nil {
		return err
	}
	plan, columns, err := c.estimate(ctx, j, sig)
	if err != nil {
		return err
	}
	view, settings := newBinView(plan.Frequencies()), describeWelch(plan.Config(), plan.Segments(int(sig.length)))
	c.app.verbosef("%s: %s", j.in.name, settings)
	if _, drawn := pictureFormats[j.out.format]; !drawn {
		return j.out.spectrum(view, low, high, columns)
	}
	graph := c.levelGraph("Power density (dB re 1 FS²/Hz)")
	if c.scale == "spectrum" {
		graph.Title = "Power (dB re 1 FS²)"
	}
	for i, col := range columns {
		levels := mapped(view.pick(nil, col.values), func(p float32) float64 { return decibels(float64(p)) })
		graph.Curves = append(graph.Curves, specplot.Curve{Name: sig.label(i), Values: levels})
	}
	chart := c.chart(c.look.heading(j.in.title(), j.in.source(), sig.kind(), settings), view.frequencies, low, high)
	chart.Graphs = []specplot.Graph{graph}
	return j.out.draw(chart)
}

// estimate returns the spectrum of each signal, and the plan that made them.
func (c *psdCommand) estimate(ctx context.Context, j job, sig *signals) (plan *spectral.Welch, columns []column, err error) {
	streams := make([]*spectral.WelchStream, sig.count)
	for block, err := range j.in.blocks(ctx, blockLen(j.in.channels)) {
		if err == nil && plan == nil {
			cfg := c.config(j.in.rate, len(block[0]))
			cfg.Spectrum, cfg.IQ = c.scale == "spectrum", c.iq
			plan, err = c.plans.get(cfg, func() (*spectral.Welch, error) { return spectral.NewWelch(j.dev, cfg) })
		}
		for i := 0; i < len(streams) && err == nil; i++ {
			if streams[i] == nil {
				streams[i] = plan.NewStream()
			}
			err = streams[i].Push(ctx, sig.samples(block, i))
		}
		if err != nil {
			return nil, nil, err
		}
		sig.length += int64(len(block[0]))
	}
	columns = make([]column, len(streams))
	for i := 0; i < len(streams) && err == nil; i++ {
		columns[i].name = sig.columnName(c.scale, i)
		columns[i].values, err = streams[i].Flush(ctx, nil)
	}
	return plan, columns, err
}
