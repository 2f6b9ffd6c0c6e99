package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/device"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/spectral"
)

func init() { register(newResampleCommand) }

func newResampleCommand(a *app) *cobra.Command {
	var rate int
	var samples output.SampleFormat
	var plans archive.Cache[int, *spectral.Resampler]
	cmd := &cobra.Command{
		Use:   "resample IN...",
		Short: "Change the sample rate",
		Long: `Resample converts recordings to the rate that --rate gives, without delay. It is
flat within 0.01 dB up to 90% of the lower Nyquist frequency, and aliases are at
least 100 dB down. A recording's own rate changes nothing.`,
		Example: `  spectro resample speech.wav --rate 16k -o speech16.wav
  spectro resample corpus/ --rate 16k --channel mix --bits 16 --out-dir corpus16`,
		Args: flags.Args("IN..."),
	}
	ar := archive.New(a.Env, cmd, output.AudioFormats...)
	samples.AddFlags(cmd, &ar.Destination)
	flags.Value(cmd, &rate, "rate", "frequency", flags.ParseSampleRate, "the new sample rate, as 16000 or 44.1k")

	estimate := func(in *input.Input) device.Work {
		return device.Of(in, spectral.ResamplerConfig{From: int(in.Rate), To: rate}.Flops(), float64(rate)/in.Rate)
	}
	process := func(ctx context.Context, j archive.Job) error {
		from, err := j.In.WholeRate()
		if err != nil {
			return err
		}
		plan, err := plans.Get(from, func() (*spectral.Resampler, error) {
			return spectral.NewResampler(j.Dev, spectral.ResamplerConfig{From: from, To: rate})
		})
		if err != nil {
			return err
		}
		frames := max(1, input.DefaultBlock/j.In.Channels/plan.OutputLen(1)) // a block's result must stay small too
		sound := output.Like(j.In)
		sound.Rate = float64(rate)
		return j.Out.Audio(sound, samples, func(write loop.Sink) error {
			return loop.Run(ctx, j.In.Blocks(ctx, frames), loop.Streams(j.In.Signals(), plan.NewStream), write)
		})
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if rate == 0 {
			return console.Usagef("name the new sample rate, as in --rate 16k")
		}
		return ar.Run(cmd.Context(), args, estimate, process)
	}
	return cmd
}
