package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

func init() { register(newDeconvolveCommand) }

func newDeconvolveCommand(a *app) *cobra.Command {
	trusted := 60.0
	r := &convolveRun{mostFrames: spectral.MaxSweepLen}
	r.design = func(dev *kernels.Device, sweep []float32, rates spectral.ResamplerConfig) (*spectral.Convolver, error) {
		resampler, err := spectral.NewResampler(nil, rates)
		if err != nil {
			return nil, err
		}
		n := resampler.OutputLen(len(sweep))
		if n > spectral.MaxSweepLen {
			return nil, fmt.Errorf("at %d Hz it has %d frames, past the limit of %d", rates.To, n, spectral.MaxSweepLen)
		}
		played := make([]float32, n)
		if err := resampler.Apply(played, sweep); err != nil {
			return nil, err
		}
		return spectral.NewDeconvolver(dev, played, spectral.DeconvolverConfig{Range: trusted})
	}
	cmd := &cobra.Command{
		Use:   "deconvolve RECORDED SWEEP",
		Short: "Recover an impulse response from a recording of a sweep",
		Long: `Deconvolve gives the impulse response of whatever turned SWEEP into RECORDED. It
starts at the recording's first sample, so any latency shows as silence, and is
as long as the recording unless --length is given.

SWEEP usually comes from "spectro sweep", but may be any signal of up to
5 minutes at 48 kHz. Channels and rates are matched as in "spectro convolve".`,
		Example: `  spectro sweep -o sweep.wav
  spectro deconvolve recorded.wav sweep.wav --length 2s -o room.wav`,
		Args: flags.Args("RECORDED", "SWEEP"),
		RunE: func(cmd *cobra.Command, args []string) error { return r.runOn(cmd.Context(), args[0], args[1]) },
	}
	r.addFlags(a, cmd)
	flags.Value(cmd, &r.length, "length", "time", flags.ParseDuration, "how much of the response to keep (default all)")
	flags.Level(cmd, &trusted, "range", 1, 120, "how far below its strongest frequency the sweep is trusted")
	return cmd
}
