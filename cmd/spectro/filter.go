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

func init() { register(newFilterCommand) }

// A filterRun holds the flags of the filter command, and its plans by sample rate.
type filterRun struct {
	*archive.Archive
	design  spectral.FIRConfig
	stop    [2]float64
	samples output.SampleFormat
	plans   archive.Cache[float64, *spectral.Convolver]
}

func newFilterCommand(a *app) *cobra.Command {
	f := &filterRun{design: spectral.FIRConfig{Attenuation: 100}}
	cmd := &cobra.Command{
		Use:   "filter IN...",
		Short: "Apply a low-pass, high-pass, band-pass or band-stop filter",
		Long: `Filter applies a linear-phase FIR filter. The result is as long as the recording,
and is not delayed. The gain at a cut-off is -6 dB. Together, --highpass and
--lowpass pass the band between them.`,
		Example: `  spectro filter speech.wav --highpass 80 -o clean.wav
  spectro filter speech.wav --highpass 300 --lowpass 3.4k -o phone.wav
  spectro filter speech.wav --bandstop 45-55 -o no-hum.wav`,
		Args: flags.Args("IN..."),
	}
	f.Archive = archive.New(a.Env, cmd, output.AudioFormats...)
	f.samples.AddFlags(cmd, &f.Destination)
	flags.Value(cmd, &f.design.Lowpass, "lowpass", "frequency", flags.ParsePositiveFrequency, "keep what lies below this")
	flags.Value(cmd, &f.design.Highpass, "highpass", "frequency", flags.ParsePositiveFrequency, "keep what lies above this")
	flags.Value(cmd, &f.stop, "bandstop", "LOW-HIGH", flags.ParseBand, "remove what lies between two frequencies")
	flags.Value(cmd, &f.design.Transition, "transition", "frequency", flags.ParsePositiveFrequency,
		"width of the slope at each cut-off (default a fifth of the narrowest band)")
	flags.Level(cmd, &f.design.Attenuation, "attenuation", 20, 140, "how far the stop band is down")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.settle(); err != nil {
			return err
		}
		const usualTaps = 4096 // the cost grows only with their logarithm
		return f.Run(cmd.Context(), args, func(in *input.Input) device.Work { return device.OfConvolving(in, usualTaps, in.Channels) }, f.process)
	}
	return cmd
}

// settle completes the design from the flags, but for the sample rate.
func (f *filterRun) settle() error {
	d := &f.design
	d.BandStop = f.stop[0] > 0
	switch passes := d.Lowpass > 0 || d.Highpass > 0; {
	case d.BandStop && passes:
		return console.Usagef("--bandstop cannot go with --lowpass or --highpass; filter twice")
	case d.BandStop:
		d.Highpass, d.Lowpass = f.stop[0], f.stop[1]
	case !passes:
		return console.Usagef("name a cut-off with --lowpass, --highpass or --bandstop")
	case d.Lowpass > 0 && d.Highpass >= d.Lowpass:
		return console.Usagef("--highpass %g is not below --lowpass %g, so nothing would pass; to remove a band, use --bandstop", d.Highpass, d.Lowpass)
	}
	return nil
}

func (f *filterRun) process(ctx context.Context, j archive.Job) error {
	plan, err := f.plans.Get(j.In.Rate, func() (*spectral.Convolver, error) {
		design := f.design
		design.Rate = j.In.Rate
		taps, err := spectral.DesignFIR(design)
		if err != nil {
			return nil, err
		}
		f.Verbosef("the filter has %d taps at %.10g Hz", len(taps), j.In.Rate)
		return spectral.NewConvolver(j.Dev, taps, spectral.ConvolverConfig{Mode: spectral.ModeSame})
	})
	if err != nil {
		return err
	}
	return j.Out.Audio(output.Like(j.In), f.samples, func(write loop.Sink) error {
		return loop.Run(ctx, j.In.Blocks(ctx, 0), loop.Streams(j.In.Signals(), plan.NewStream), write)
	})
}
