package main

import (
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/spectral"
)

func newSweepCommand(a *app) *cobra.Command {
	var dest output.Destination
	var samples output.SampleFormat
	cfg, rate, seconds, level := spectral.SweepConfig{MinFreq: 20}, 48000, 10.0, -6.0
	cmd := &cobra.Command{
		Use:   "sweep",
		Short: "Make an exponential sweep, for measuring a room or a device",
		Long: `Sweep writes a sine whose frequency rises exponentially. Play it, and go on
recording until the sound has died away; "spectro deconvolve" then turns the
recording into an impulse response. Each doubling of the duration lowers the
noise in that response by 3 dB.`,
		Example: `  spectro sweep -o sweep.wav
  spectro sweep --duration 30s --fmin 50 --fmax 16k --level -12 --bits 24 -o sweep.wav`,
		Args: flags.Args(),
		RunE: func(*cobra.Command, []string) error {
			t, err := a.Outputs.Target(&dest)
			if err != nil {
				return err
			}
			cfg.Rate, cfg.Amplitude = float64(rate), math.Pow(10, level/20)
			cfg.Duration = max(1, time.Duration(math.Round(seconds*float64(time.Second))))
			sweep, err := spectral.Sweep(cfg)
			if err != nil {
				return console.Usage(console.Plainly(err))
			}
			return a.Outputs.Write(t, func(out *output.Output) error {
				return out.Audio(output.Sound{Rate: cfg.Rate, Channels: 1}, samples, func(write loop.Sink) error { return write([][]float32{sweep}) })
			})
		},
	}
	dest.AddFlags(cmd, output.AudioFormats...)
	samples.AddBitsFlag(cmd, &dest)
	flags.Value(cmd, &rate, "rate", "frequency", flags.ParseSampleRate, "sample rate")
	flags.Value(cmd, &seconds, "duration", "time", flags.ParseDuration, "length, as 90, 1:30 or 1m30s")
	flags.Value(cmd, &cfg.MinFreq, "fmin", "frequency", flags.ParsePositiveFrequency, "first frequency")
	flags.Value(cmd, &cfg.MaxFreq, "fmax", "frequency", flags.ParsePositiveFrequency, "last frequency (default half the rate)")
	flags.Level(cmd, &level, "level", -120, 0, "peak level, in dBFS")
	return cmd
}
