package main

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/device"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/iir"
)

type filterCommand struct {
	*archive.Archive
	samples output.SampleFormat

	highpass, lowpass float64 // NaN unless given
	stop              [2]float64
	design            string
	transition        float64
	attenuation       float64
	order             int
	ripple            float64
	zeroPhase         bool
	notches           []float64
	q                 float64

	plans archive.Cache[spectral.FIRConfig, *spectral.FIR]
}

var filterDesigns = []string{"fir", "butter", "cheby1", "cheby2", "ellip", "bessel"} // after the first, in the order of iir.Family

func newFilterCommand(a *app) *cobra.Command {
	c := &filterCommand{design: "fir", attenuation: 100, order: 4, ripple: 1, q: 30}
	cmd := &cobra.Command{
		Use:   "filter IN...",
		Short: "Apply a low-pass, high-pass, band-pass, band-stop or notch filter",
		Long: `Filter applies a linear-phase FIR filter. The result is as long as the recording,
and is not delayed. The gain at a cut-off is -6 dB. Together, --highpass and
--lowpass pass the band between them. An offset does not ring at the ends.

The other designs are scipy's recursive filters. They are causal, and start in
their steady state, unless --zero-phase runs them both ways as sosfiltfilt does.

For I/Q, a band runs from one offset from the centre to another, of either sign,
or between true frequencies. A lone cut-off above 0 applies to both sides.`,
		Example: `  spectro filter speech.wav --highpass 300 --lowpass 3.4k -o phone.wav
  spectro filter speech.wav --notch 50 --notch 150 -o no-hum.wav
  spectro filter sensor.csv --highpass 0.5 --design butter --order 4 --zero-phase -o motion.csv
  spectro filter radio.wav --iq --highpass -30k --lowpass -10k -o channel.wav`,
		Args: flags.Args("IN..."),
		RunE: c.execute,
	}
	c.Archive = archive.New(a.Env, cmd, output.AudioFormats...)
	c.samples.AddFlags(cmd, &c.Destination)
	c.Selection.AddIQFlags(cmd)
	flags.Frequency(cmd, &c.lowpass, "lowpass", "keep what lies below this")
	flags.Frequency(cmd, &c.highpass, "highpass", "keep what lies above this")
	c.lowpass, c.highpass = math.NaN(), math.NaN()
	flags.Value(cmd, &c.stop, "bandstop", "LOW-HIGH", flags.ParseSignedBand, "remove what lies between two frequencies")
	flags.Value(cmd, &c.notches, "notch", "frequency", func(s string) ([]float64, error) {
		hz, err := flags.ParsePositiveFrequency(s)
		return append(c.notches, hz), err
	}, "remove this frequency with a recursive notch; may be given again")
	flags.Value(cmd, &c.q, "notch-q", "number", func(s string) (float64, error) {
		if q, ok := flags.ParseDecimal(s); ok && q > 0 {
			return q, nil
		}
		return 0, errors.New("want a number above 0")
	}, "a notch's frequency over its width")
	flags.Choice(cmd, &c.design, "design", filterDesigns, "kind of filter")
	flags.Count(cmd, &c.order, "order", 1, iir.MaxOrder, "poles at each cut-off of a recursive filter, as scipy counts them")
	cmd.Flags().BoolVar(&c.zeroPhase, "zero-phase", false, "run a recursive filter forwards and backwards, which squares its gain")
	flags.Level(cmd, &c.ripple, "ripple", 0.0001, 10, "of the pass band, for cheby1 and ellip")
	flags.Value(cmd, &c.transition, "transition", "frequency", flags.ParsePositiveFrequency,
		"width of a FIR's slope at each cut-off (default a fifth of the narrowest band)")
	flags.Level(cmd, &c.attenuation, "attenuation", 20, 140, "how far the stop band is down; 60 for cheby2 and ellip unless given")
	return cmd
}

func (c *filterCommand) stops() bool  { return c.stop != [2]float64{} }
func (c *filterCommand) passes() bool { return !math.IsNaN(c.lowpass) || !math.IsNaN(c.highpass) }

func (c *filterCommand) execute(cmd *cobra.Command, args []string) error {
	banded, notched := c.stops() || c.passes(), len(c.notches) > 0
	switch {
	case c.stops() && c.passes():
		return console.Usagef("--bandstop cannot go with --lowpass or --highpass; filter twice")
	case !banded && !notched:
		return console.Usagef("name a cut-off with --lowpass, --highpass or --bandstop, or a frequency with --notch")
	case c.highpass >= c.lowpass:
		return console.Usagef("--highpass %g is not below --lowpass %g, so nothing would pass; to remove a band, use --bandstop", c.highpass, c.lowpass)
	case banded && notched && c.design == "fir":
		return console.Usagef("--notch is recursive, and so must a band be that goes with it; add --design butter, or filter twice")
	}
	unused := func(applies bool, why string, names ...string) error {
		if applies {
			return nil
		}
		return flags.Refuse(cmd, why, names...)
	}
	is := func(designs ...string) bool { return banded && slices.Contains(designs, c.design) }
	if err := cmp.Or(c.Selection.Check(),
		unused(is(filterDesigns[1:]...), "is for the cut-offs of a recursive --design, such as butter", "order"),
		unused(is("fir"), "is for the cut-offs of --design fir", "transition"),
		unused(is("cheby1", "ellip"), "is for --design cheby1 and ellip", "ripple"),
		unused(is("fir", "cheby2", "ellip"), "is for --design fir, cheby2 and ellip", "attenuation"),
		unused(notched, "is for --notch", "notch-q"),
	); err != nil {
		return err
	}
	if is("fir") {
		const usualTaps = 4096 // the cost grows only with their logarithm
		return c.Run(cmd.Context(), args, func(in *input.Input) device.Work { return device.OfConvolving(in, usualTaps, in.Channels) }, c.applyFIR)
	}
	if !cmd.Flags().Changed("attenuation") {
		c.attenuation = 0
	}
	return c.Run(cmd.Context(), args, nil, c.applyIIR)
}

// band returns the cut-offs for a recording. They are a band of I/Q only if its two sides differ.
func (c *filterCommand) band(in *input.Input) (spectral.FIRConfig, error) {
	edges := [2]float64{c.highpass, c.lowpass}
	if c.stops() {
		edges = c.stop
	}
	absolute := false
	for i, hz := range edges {
		if in.IQ && in.Center != 0 && math.Abs(hz) > in.Rate/2 && math.Abs(hz-in.Center) <= in.Rate/2 {
			edges[i], absolute = hz-in.Center, true
		}
	}
	lone, signed := math.IsNaN(edges[0]+edges[1]), edges[0] <= 0 || edges[1] <= 0
	if signed && !in.IQ {
		return spectral.FIRConfig{}, console.Usagef("want cut-offs above 0, except with --iq")
	}
	cfg := spectral.FIRConfig{Rate: in.Rate, BandStop: c.stops(), IQ: in.IQ && (!lone || signed || absolute)}
	if cfg.IQ {
		cfg.Highpass, cfg.Lowpass = -in.Rate/2, in.Rate/2
	}
	for i, edge := range []*float64{&cfg.Highpass, &cfg.Lowpass} {
		if !math.IsNaN(edges[i]) {
			*edge = edges[i]
		}
	}
	return cfg, nil
}

func (c *filterCommand) applyFIR(ctx context.Context, j archive.Job) error {
	cfg, err := c.band(j.In)
	sig, unpaired := j.In.IQSignals()
	if err := cmp.Or(err, unpaired); err != nil {
		return err
	}
	cfg.Transition, cfg.Attenuation = c.transition, c.attenuation
	plan, err := c.plans.Get(cfg, func() (*spectral.FIR, error) { return spectral.NewFIR(j.Dev, cfg) })
	if err != nil {
		return err
	}
	c.Verbosef("%s: the filter has %d taps", j.In.Name, plan.Taps())
	return j.Out.Audio(output.AsLongAs(j.In), c.samples, func(write loop.Sink) error {
		if !cfg.IQ {
			return loop.Run(ctx, j.In.Blocks(ctx, 0), loop.Streams(j.In.Signals(), plan.NewStream), write)
		}
		return loop.Run(ctx, j.In.Blocks(ctx, 0), loop.Streams(sig, plan.NewStream), func(rows [][]float32) error {
			var channels [][]float32
			for _, row := range rows {
				channels = append(channels, row[:len(row)/2], row[len(row)/2:])
			}
			return write(channels)
		})
	})
}

func (c *filterCommand) applyIIR(ctx context.Context, j archive.Job) error {
	var sections []iir.Section
	if c.stops() || c.passes() {
		band, err := c.band(j.In)
		if err != nil {
			return err
		}
		if band.IQ {
			return errors.New("a recursive filter treats both sides of I/Q alike, and takes one cut-off above 0; for a band, use --design fir")
		}
		f, err := iir.Design(iir.Config{
			Rate: j.In.Rate, Highpass: band.Highpass, Lowpass: band.Lowpass, BandStop: band.BandStop,
			Family: iir.Family(slices.Index(filterDesigns, c.design) - 1), Order: c.order, Ripple: c.ripple, Attenuation: c.attenuation,
		})
		if err != nil {
			return err
		}
		sections = f.Sections()
	}
	for _, hz := range c.notches {
		f, err := iir.Notch(j.In.Rate, hz, c.q)
		if err != nil {
			return err
		}
		sections = append(sections, f.Sections()...)
	}
	f, err := iir.New(sections...)
	if err != nil {
		return err
	}
	c.Verbosef("%s: the filter has %d sections, and runs on the CPU", j.In.Name, len(sections))
	mode := iir.Steady
	if c.zeroPhase {
		mode = iir.ZeroPhase
	}
	return j.Out.Audio(output.AsLongAs(j.In), c.samples, func(write loop.Sink) error {
		return loop.Run(ctx, j.In.Blocks(ctx, 0), loop.Streams(j.In.Signals(), func() *iir.Stream { return f.NewStream(mode) }), write)
	})
}
