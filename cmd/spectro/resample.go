package main

import (
	"cmp"
	"context"
	"fmt"
	"math"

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

func newResampleCommand(a *app) *cobra.Command {
	var rate, shift float64
	var samples output.SampleFormat
	var plans archive.Cache[spectral.ResamplerConfig, *spectral.Resampler]
	cmd := &cobra.Command{
		Use:   "resample IN...",
		Short: "Change the sample rate",
		Long: `Resample converts recordings to the rate that --rate gives, without delay. It is
flat within 0.01 dB up to 90% of the lower Nyquist frequency, and aliases are at
least 100 dB down. A recording's own rate changes nothing.

With --shift it extracts a channel from I/Q: that offset from the centre, or that
true frequency, becomes 0 Hz, and the result keeps a band as wide as --rate.`,
		Example: `  spectro resample speech.wav --rate 16k -o speech16.wav
  spectro resample corpus/ --rate 16k --channel mix --bits 16 --out-dir corpus16
  spectro resample band.cu8 --input-rate 2.4M --shift -250k --rate 48k -o channel.wav`,
		Args: flags.Args("IN..."),
	}
	ar := archive.New(a.Env, cmd, output.AudioFormats...)
	samples.AddFlags(cmd, &ar.Destination)
	flags.Value(cmd, &rate, "rate", "frequency", flags.ParseRate, "the new sample rate, as 16000 or 44.1k")
	flags.Frequency(cmd, &shift, "shift", "for I/Q, the offset from the centre to move to 0 Hz first")
	ar.Selection.AddIQFlags(cmd)

	rates := func(in *input.Input) (cfg spectral.ResamplerConfig) {
		cfg.From, cfg.To = input.Ratio(in.Rate, cmp.Or(rate, in.Rate))
		return cfg
	}
	estimate := func(in *input.Input) device.Work { return device.Of(in, rates(in).Flops(), rate/in.Rate) }
	process := func(ctx context.Context, j archive.Job) error {
		plan, err := plans.Get(rates(j.In), func() (*spectral.Resampler, error) { return spectral.NewResampler(j.Dev, rates(j.In)) })
		if err != nil {
			return err
		}
		blocks := j.In.Blocks(ctx, max(1, input.DefaultBlock/j.In.Channels/plan.OutputLen(1))) // a block's result must stay small too
		if shift != 0 {
			if blocks, err = retune(j.In, blocks, shift); err != nil {
				return err
			}
		}
		sound := output.Like(j.In)
		sound.Rate = cmp.Or(rate, j.In.Rate)
		return j.Out.Audio(sound, samples, func(write loop.Sink) error {
			return loop.Run(ctx, blocks, loop.Streams(j.In.Signals(), plan.NewMirroredStream), write)
		})
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if rate == 0 && shift == 0 {
			return console.Usagef("name the new sample rate, as in --rate 16k")
		}
		return ar.Run(cmd.Context(), args, estimate, process)
	}
	return cmd
}

// retune moves an offset from the centre, or a true frequency, to 0 Hz, and the input's centre with it.
// The phase counts from the recording's start, so that parts of it line up.
func retune(in *input.Input, blocks input.Blocks, shift float64) (input.Blocks, error) {
	sig, err := in.IQSignals()
	if math.Abs(shift) > in.Rate/2 && math.Abs(shift-in.Center) <= in.Rate/2 {
		shift -= in.Center
	}
	switch {
	case err != nil:
		return nil, err
	case !sig.IQ:
		return nil, console.Usagef("--shift is for I/Q; add --iq if each two channels are I and Q")
	case math.Abs(shift) > in.Rate/2:
		return nil, fmt.Errorf("--shift is %.10g Hz, but the recording reaches only %.10g Hz from its centre", shift, in.Rate/2)
	case in.Center != 0:
		in.Center += shift
	}
	return func(yield func([][]float32, error) bool) {
		first := int64(math.Round(in.Start * in.Rate))
		for block, err := range blocks {
			for c := 0; c < len(block) && err == nil; c += 2 {
				err = spectral.ShiftFrequency(block[c], block[c+1], first, -shift, in.Rate)
			}
			if !yield(block, err) || err != nil {
				return
			}
			first += int64(len(block[0]))
		}
	}, nil
}
