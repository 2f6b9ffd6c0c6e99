package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/spectral"
)

func init() { register(newFilterCommand) }

// A filterRun holds the flags of the filter command, and its plans by sample rate.
type filterRun struct {
	design  spectral.FIRConfig
	stop    [2]float64
	samples sampleFormat
	plans   planCache[int, *spectral.Convolver]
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
		Args: inputs("IN..."),
	}
	ar := a.newArchive(cmd, audioFormats...)
	f.samples.addFlags(cmd, &ar.destination)
	valueFlag(cmd, &f.design.Lowpass, "lowpass", "frequency", parsePositiveFrequency, "keep what lies below this")
	valueFlag(cmd, &f.design.Highpass, "highpass", "frequency", parsePositiveFrequency, "keep what lies above this")
	valueFlag(cmd, &f.stop, "bandstop", "LOW-HIGH", parseBand, "remove what lies between two frequencies")
	valueFlag(cmd, &f.design.Transition, "transition", "frequency", parsePositiveFrequency,
		"width of the slope at each cut-off (default a fifth of the narrowest band)")
	levelFlag(cmd, &f.design.Attenuation, "attenuation", 20, 140, "how far the stop band is down")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.settle(); err != nil {
			return err
		}
		const usualTaps = 4096 // the cost grows only with their logarithm
		return ar.run(cmd.Context(), args, func(in *input) work { return in.convolutionWork(usualTaps, in.channels) }, f.process)
	}
	return cmd
}

// settle completes the design from the flags, but for the sample rate.
func (f *filterRun) settle() error {
	d := &f.design
	d.BandStop = f.stop[0] > 0
	switch passes := d.Lowpass > 0 || d.Highpass > 0; {
	case d.BandStop && passes:
		return usagef("--bandstop cannot go with --lowpass or --highpass; filter twice")
	case d.BandStop:
		d.Highpass, d.Lowpass = f.stop[0], f.stop[1]
	case !passes:
		return usagef("name a cut-off with --lowpass, --highpass or --bandstop")
	case d.Lowpass > 0 && d.Highpass >= d.Lowpass:
		return usagef("--highpass %g is not below --lowpass %g, so nothing would pass; to remove a band, use --bandstop", d.Highpass, d.Lowpass)
	}
	return nil
}

func (f *filterRun) process(ctx context.Context, j job) error {
	plan, err := f.plans.get(j.in.rate, func() (*spectral.Convolver, error) {
		design := f.design
		design.Rate = float64(j.in.rate)
		taps, err := spectral.DesignFIR(design)
		if err != nil {
			return nil, err
		}
		j.in.app.verbosef("the filter has %d taps at %d Hz", len(taps), j.in.rate)
		return spectral.NewConvolver(j.dev, taps, spectral.ConvolverConfig{Mode: spectral.ModeSame})
	})
	if err != nil {
		return err
	}
	return j.out.audio(j.in.rate, j.in.channels, f.samples, func(write audioWriter) error {
		return j.in.filter(ctx, j.in.eachChannel(plan.NewStream), 0, write)
	})
}

func parsePositiveFrequency(s string) (float64, error) {
	hz, err := parseFrequency(s)
	if err == nil && hz <= 0 {
		return 0, errors.New("want a frequency above 0")
	}
	return hz, err
}

// parseBand reads two frequencies from 45-55, 45:55 or 1k-2k.
func parseBand(s string) (band [2]float64, err error) {
	edges := strings.Split(strings.ReplaceAll(s, ":", "-"), "-")
	if len(edges) != len(band) {
		return band, errors.New("want two frequencies, as in 45-55 or 1k-2k")
	}
	for i, edge := range edges {
		if band[i], err = parsePositiveFrequency(strings.TrimSpace(edge)); err != nil {
			return band, err
		}
	}
	switch {
	case band[0] >= band[1]:
		return band, errors.New("want the lower frequency first")
	case strings.ContainsAny(edges[1], "km") && !strings.ContainsAny(edges[0], "kmh") && band[0] < band[1]/1000:
		return band, errors.New("the first frequency's unit is ambiguous; write 1k-2k, or 1Hz-2k")
	}
	return band, nil
}
