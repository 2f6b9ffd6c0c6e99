package main

import (
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/spectral"
)

func init() { register(newSweepCommand) }

func newSweepCommand(a *app) *cobra.Command {
	var dest destination
	var samples sampleFormat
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
		Args: inputs(),
		RunE: func(*cobra.Command, []string) error {
			t, err := a.target(&dest)
			if err != nil {
				return err
			}
			cfg.Rate, cfg.Amplitude = float64(rate), math.Pow(10, level/20)
			cfg.Duration = max(1, time.Duration(math.Round(seconds*float64(time.Second))))
			sweep, err := spectral.Sweep(cfg)
			if err != nil {
				return usageError{plainly(err)}
			}
			return a.write(t, func(out *output) error {
				return out.audio(rate, 1, samples, func(write audioWriter) error { return write([][]float32{sweep}) })
			})
		},
	}
	dest.addFlags(cmd, audioFormats...)
	samples.addBitsFlag(cmd, &dest)
	valueFlag(cmd, &rate, "rate", "frequency", parseSampleRate, "sample rate")
	valueFlag(cmd, &seconds, "duration", "time", parseDuration, "length, as 90, 1:30 or 1m30s")
	valueFlag(cmd, &cfg.MinFreq, "fmin", "frequency", parsePositiveFrequency, "first frequency")
	valueFlag(cmd, &cfg.MaxFreq, "fmax", "frequency", parsePositiveFrequency, "last frequency (default half the rate)")
	levelFlag(cmd, &level, "level", -120, 0, "peak level, in dBFS")
	return cmd
}
