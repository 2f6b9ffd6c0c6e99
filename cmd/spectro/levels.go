package main

import (
	"cmp"
	"context"
	"runtime"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/cmd/spectro/internal/report"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral/meter"
)

type levelsCommand struct {
	report.Command
	units analysis.Units
	cfg   meter.LevelConfig
}

func newLevelsCommand(a *app) *cobra.Command {
	c := &levelsCommand{}
	cmd := &cobra.Command{
		Use:   "levels IN...",
		Short: "Measure sound levels, band levels and loudness",
		Long: `Levels prints each channel's Leq with Z, A and C weighting, its greatest A-weighted
level with the time weighting F, and the levels that this exceeds for 10, 50 and
90% of the time. A full-scale sine reads 0, or what --calibration says. For all
channels together it prints the loudness, its range and the true peak (EBU R 128).

With --interval the result is a plot of the levels over time or, as .npy or .csv,
a row for each interval: its start, then for each channel leq, laeq, lceq, lafmax,
la90 and any bands. With --bands and -o alone it is a plot or rows of the bands.`,
		Example: `  spectro levels mix.wav
  spectro levels street.wav --calibration 120 --bands third
  spectro levels night.wav --calibration 120 --interval 1m -o night.png
  spectro levels --json episodes/ | jq '{file, lufs, true_peak}'`,
		Args: flags.Args("IN..."),
	}
	c.AddFlags(a.Env, cmd)
	c.units.AddFlags(cmd)
	flags.Enum(cmd, &c.cfg.Bands, "bands", []meter.Bandwidth{meter.Octave, meter.ThirdOctave}, "add the Leq in bands")
	flags.Value(cmd, &c.cfg.Interval, "interval", "time", flags.ParseDuration, "give the levels over time, in spans of this length")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if report.ToFiles(cmd) && c.cfg.Interval == 0 && c.cfg.Bands == 0 {
			return console.Usagef("a plot or rows need --interval or --bands; to keep the table or --json, redirect standard output")
		}
		return c.Run(cmd, args, report.ToFiles(cmd) || c.cfg.Interval > 0 && !c.AsJSON, c.measure)
	}
	return cmd
}

func (c *levelsCommand) measure(ctx context.Context, in *input.Input, _ *kernels.Device) (report.Report, error) {
	cfg := c.cfg
	cfg.Rate, cfg.Unit = in.Rate, c.units.Unit
	loudness, err := meter.NewLoudnessMeter(meter.LoudnessConfig{Rate: in.Rate, Channels: in.Channels, Speakers: in.Metadata().Speakers})
	meters := make([]*meter.LevelMeter, in.Channels)
	for i := 0; i < len(meters) && err == nil; i++ {
		meters[i], err = meter.NewLevelMeter(cfg)
	}
	if err != nil {
		return nil, err
	}
	measure := loop.Gather(func(_ context.Context, block [][]float32) error {
		var g errgroup.Group
		g.SetLimit(runtime.GOMAXPROCS(0))
		g.Go(func() error { return loudness.Push(block) })
		for i, m := range meters {
			g.Go(func() error { return m.Push(block[i]) })
		}
		return g.Wait()
	}, nil)
	if err := loop.Run(ctx, in.Blocks(ctx, 0), []loop.Route{measure}, nil); err != nil {
		return nil, err
	}
	r := &levelsReport{in: in, units: c.units, interval: cfg.Interval, bands: meters[0].Bands()}
	r.loudness, err = loudness.Flush()
	for _, m := range meters {
		total, intervals, failure := m.Flush()
		r.totals, r.intervals, err = append(r.totals, total), append(r.intervals, intervals), cmp.Or(err, failure)
	}
	return r, err
}
