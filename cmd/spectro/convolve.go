package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/device"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

func newConvolveCommand(a *app) *cobra.Command {
	r := &convolveRun{}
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
		Args: flags.Args("IN", "IR"),
		RunE: func(cmd *cobra.Command, args []string) error { return r.runOn(cmd.Context(), args[0], args[1]) },
	}
	r.Archive = archive.New(a.Env, cmd, output.AudioFormats...)
	r.samples.AddFlags(cmd, &r.Destination)
	flags.Enum(cmd, &r.mode, "mode", []spectral.Mode{spectral.ModeFull, spectral.ModeSame, spectral.ModeValid},
		"part of the result, as in scipy.signal")
	return cmd
}

// A convolveRun makes a filter from every channel of its second argument, and applies those to its first.
type convolveRun struct {
	*archive.Archive
	samples output.SampleFormat
	mode    spectral.Mode

	name     string
	rate     float64
	response [][]float32
	plans    archive.Cache[float64, []*spectral.Convolver]
}

func (r *convolveRun) runOn(ctx context.Context, signal, response string) error {
	r.AlsoRead = []string{response}
	in, err := input.Open(r.Console, response, r.Selection.Whole())
	if err != nil {
		return err
	}
	defer in.Close()
	r.name, r.rate = in.Name, in.Rate
	if r.response, err = in.ReadAll(ctx, kernels.MaxTaps); err != nil {
		return err
	}
	estimate := func(in *input.Input) device.Work {
		return device.OfConvolving(in, len(r.response[0]), max(in.Channels, len(r.response)))
	}
	return r.Run(ctx, []string{signal}, estimate, r.process)
}

func (r *convolveRun) process(ctx context.Context, j archive.Job) error {
	routes, err := r.routes(j)
	if err != nil {
		return err
	}
	sound := output.Like(j.In)
	sound.Channels = len(routes)
	return j.Out.Audio(sound, r.samples, func(write loop.Sink) error {
		return loop.Run(ctx, j.In.Blocks(ctx, convolutionBlock(len(r.response[0]), len(routes))), routes, write)
	})
}

// routes pairs the channels of the signal with those of the response.
func (r *convolveRun) routes(j archive.Job) ([]loop.Route, error) {
	count, err := pairedChannels(j.In, len(r.response), r.name)
	if err != nil {
		return nil, err
	}
	rate := j.In.Rate
	from, to := input.Ratio(r.rate, rate)
	plans, err := r.plans.Get(rate, func() (plans []*spectral.Convolver, err error) {
		plans = make([]*spectral.Convolver, len(r.response))
		for c, x := range r.response {
			if plans[c], err = spectral.NewConvolver(j.Dev, x, spectral.ConvolverConfig{Mode: r.mode, Resample: spectral.ResamplerConfig{From: from, To: to}}); err != nil {
				return nil, console.About(r.name, err)
			}
		}
		if r.rate != rate {
			r.Notef("%s: resampled from %.10g Hz to the %.10g Hz of %s", r.name, r.rate, rate, j.In.Name)
		}
		return plans, nil
	})
	if err != nil {
		return nil, err
	}
	routes := make([]loop.Route, count)
	for c := range routes {
		routes[c] = loop.Through(plans[c%len(plans)].NewStream()).From(c % j.In.Channels)
	}
	return routes, nil
}

// pairedChannels returns how many results a recording gives with the channels of another file.
func pairedChannels(in *input.Input, channels int, name string) (int, error) {
	if in.Channels != channels && in.Channels != 1 && channels != 1 {
		return 0, fmt.Errorf("its %d channels do not pair with the %d of %s; the counts must be equal, or one of them 1 (see --channel)", in.Channels, channels, name)
	}
	return max(in.Channels, channels), nil
}

// convolutionBlock returns the frames to convolve at a time. Each block reads a
// filter's length of input again, so a long filter wants long blocks.
func convolutionBlock(taps, channels int) int {
	const mostSamples = 1 << 21 // over all channels; five such blocks are in use
	return max(1, min(max(input.DefaultBlock, 12*taps), mostSamples/channels))
}
