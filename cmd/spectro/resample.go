package main

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/wavio"
)

func init() { register(newResampleCommand) }

func newResampleCommand(a *app) *cobra.Command {
	var rate int
	var samples sampleFormat
	var plans planCache[int, *spectral.Resampler]
	cmd := &cobra.Command{
		Use:   "resample IN...",
		Short: "Change the sample rate",
		Long: `Resample converts recordings to the rate that --rate gives, without delay. It is
flat within 0.01 dB up to 90% of the lower Nyquist frequency, and aliases are at
least 100 dB down. A recording's own rate changes nothing.`,
		Example: `  spectro resample speech.wav --rate 16k -o speech16.wav
  spectro resample corpus/ --rate 16k --channel mix --bits 16 --out-dir corpus16`,
		Args: inputs("IN..."),
	}
	ar := a.newArchive(cmd, audioFormats...)
	samples.addFlags(cmd, &ar.destination)
	valueFlag(cmd, &rate, "rate", "frequency", parseSampleRate, "the new sample rate, as 16000 or 44.1k")

	estimate := func(in *input) work {
		const flops = 290 // for each sample of the higher rate
		ratio := float64(rate) / float64(in.rate)
		return in.work(flops*max(ratio, 1), ratio)
	}
	process := func(ctx context.Context, j job) error {
		plan, err := plans.get(j.in.rate, func() (*spectral.Resampler, error) {
			return spectral.NewResampler(j.dev, spectral.ResamplerConfig{From: j.in.rate, To: rate})
		})
		if err != nil {
			return err
		}
		frames := max(1, defaultBlock/j.in.channels/plan.OutputLen(1)) // a block's result must stay small too
		return j.out.audio(rate, j.in.channels, samples, func(write audioWriter) error {
			return j.in.filter(ctx, j.in.eachChannel(plan.NewStream), frames, write)
		})
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if rate == 0 {
			return usagef("name the new sample rate, as in --rate 16k")
		}
		return ar.run(cmd.Context(), args, estimate, process)
	}
	return cmd
}

// parseSampleRate reads a frequency that a WAV file can have as its rate.
func parseSampleRate(s string) (int, error) {
	hz, err := parseFrequency(s)
	if err == nil && (hz < 1 || hz > wavio.MaxRate || hz != math.Trunc(hz)) {
		return 0, fmt.Errorf("want a whole number of Hz from 1 to %d, such as 16000 or 44.1k", wavio.MaxRate)
	}
	return int(hz), err
}
