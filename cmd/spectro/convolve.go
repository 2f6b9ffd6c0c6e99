package main

import (
	"github.com/spf13/cobra"

	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

func init() { register(newConvolveCommand) }

func newConvolveCommand(a *app) *cobra.Command {
	var mode spectral.Mode
	r := &responseRun{mostFrames: kernels.MaxTaps}
	r.design = func(dev *kernels.Device, taps []float32, rates spectral.ResamplerConfig) (*spectral.Convolver, error) {
		return spectral.NewConvolver(dev, taps, spectral.ConvolverConfig{Mode: mode, Resample: rates})
	}
	cmd := &cobra.Command{
		Use:   "convolve IN IR",
		Short: "Convolve a recording with an impulse response",
		Long: `Convolve applies the impulse response IR, of up to 11 minutes at 48 kHz, to a
recording of any length, or to each one in a folder.

A mono response applies to every channel, a mono recording to every channel of
the response, and equal counts pair up. A response at another rate is resampled
and keeps its gain. The level is otherwise untouched, unless --normalize is given.`,
		Example: `  spectro convolve speech.wav hall.wav -o wet.wav
  spectro convolve speech.wav hall.wav --normalize --bits 16 -o wet.wav
  spectro convolve clips/ room.wav --out-dir reverberant`,
		Args: inputs("IN", "IR"),
		RunE: func(cmd *cobra.Command, args []string) error { return r.runOn(cmd.Context(), args[0], args[1]) },
	}
	r.addFlags(a, cmd)
	enumFlag(cmd, &mode, "mode", []spectral.Mode{spectral.ModeFull, spectral.ModeSame, spectral.ModeValid},
		"part of the result, as in scipy.signal")
	return cmd
}
