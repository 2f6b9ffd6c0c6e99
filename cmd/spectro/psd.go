package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/device"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

type psdCommand struct {
	*archive.Archive
	analysis.Averaging
	units     analysis.Units
	scale     string
	pooling   spectral.Pooling
	peaks     int
	integrate int
	envelope  [2]float64
	logAxis   bool // was asked for; I/Q and amplitudes otherwise get a linear one
	drawn     bool

	plans     archive.Cache[spectral.WelchConfig, *spectral.Welch]
	envelopes archive.Cache[float64, *spectral.FIR]
}

func newPSDCommand(a *app) *cobra.Command {
	c := &psdCommand{scale: "density", pooling: spectral.PoolMean}
	cmd := &cobra.Command{
		Use:   "psd IN...",
		Short: "Plot or write the mean power spectrum of a recording",
		Long: `Psd estimates the power spectral density by Welch's method, as scipy's welch
does without detrending. Its integral is the mean square of the samples. For the
gain of an impulse response, use "spectro response".

As .npy or .csv the result has a row for each bin: the frequency in Hz, then for
each channel the density in 1/Hz, where full scale is 1.`,
		Example: `  spectro psd room.wav
  spectro psd hum.wav --nfft 65536 --fmax 500 --axis linear -o hum.svg
  spectro psd before.wav after.wav --overlay --smooth 1/6 -o both.png
  spectro psd fan.wav --full-scale 16g --scale amplitude --integrate 1 --peaks 5
  spectro psd bearing.csv --envelope 2k-4k --scale amplitude --peaks 5`,
		Args: flags.Args("IN..."),
		RunE: c.execute,
	}
	c.Archive = archive.New(a.Env, cmd, output.AnalysisFormats...)
	c.AddAveragingFlags(cmd, 120)
	c.AddOverlayFlag(cmd)
	c.units.AddFlags(cmd)
	flags.Choice(cmd, &c.scale, "scale", []string{"density", "spectrum", "amplitude"}, "power per Hz, the mean square of a tone, or its peak")
	flags.Enum(cmd, &c.pooling, "pool", []spectral.Pooling{spectral.PoolMean, spectral.PoolMax}, "how segments are combined, where max is max hold")
	flags.Count(cmd, &c.peaks, "peaks", 1, 1000, "print and mark this many of the strongest peaks, refined between bins")
	flags.Count(cmd, &c.integrate, "integrate", 1, 2, "turn acceleration into velocity (1) or displacement (2)")
	flags.Value(cmd, &c.envelope, "envelope", "LOW-HIGH", flags.ParseBand, "analyse the envelope of this band, which shows the rate of impacts")
	c.Selection.AddIQFlags(cmd)
	return cmd
}

func (c *psdCommand) enveloped() bool { return c.envelope[0] > 0 }

func (c *psdCommand) execute(cmd *cobra.Command, args []string) error {
	c.logAxis = cmd.Flags().Changed("axis") && c.Axis == spectral.AxisLog
	err := cmp.Or(c.Check(&c.Destination, !c.logAxis), c.Selection.Check())
	if c.scale == "amplitude" {
		err = cmp.Or(err, flags.Refuse(cmd, "is in dB, and --scale amplitude is linear; --max takes an amplitude", "range"))
		if _, top, _ := c.Levels.Limits(); c.Picture.Given("max") && top <= 0 {
			err = cmp.Or(err, console.Usagef("--max is %g; with --scale amplitude, want an amplitude above 0", top))
		}
	}
	if c.enveloped() {
		err = cmp.Or(err, flags.Refuse(cmd, "cannot go with --envelope, whose frequencies are rates of impacts", "integrate"))
	}
	if err != nil {
		return err
	}
	if (c.enveloped() || c.integrate > 0) && !cmd.Flags().Changed("detrend") {
		c.Detrend = spectral.DetrendConstant
	}
	c.drawn, _ = c.Picture.Drawn(&c.Destination) // Check has seen its error
	estimate := func(in *input.Input) device.Work { return c.Framing.Work(in, 0) }
	return c.Plot.Run(cmd, c.Archive, args, estimate, c.measure)
}

func (c *psdCommand) measure(ctx context.Context, in *input.Input, dev *kernels.Device) (*analysis.Curves, error) {
	sig, err := in.IQSignals()
	_, unsuited := c.Framing.At(in.Rate)
	if err := cmp.Or(err, unsuited); err != nil {
		return nil, err
	}
	if sig.IQ && (c.enveloped() || c.integrate > 0 || c.Smooth > 0) {
		return nil, errors.New("--envelope, --integrate and --smooth are for real signals, and this is I/Q")
	}
	low, high, err := c.Band.For(sig, in.Rate, !c.logAxis)
	if err != nil {
		return nil, err
	}
	if width := c.envelope[1] - c.envelope[0]; c.enveloped() && !c.Picture.Given("fmax") && low < width {
		if high = width; c.drawn && low < 1000 { // the envelope has nothing higher, and faults lie lower still
			high = min(width, 1000)
		}
	}
	spectra, err := c.estimate(ctx, in, dev, sig)
	if err != nil {
		return nil, err
	}
	settings := analysis.DescribeWelch(spectra[0].Config, spectra[0].Segments)
	c.Verbosef("%s: %s", in.Name, settings)
	view, centre := analysis.NewBinView(spectra[0].Frequencies()), sig.Center
	if c.logAxis {
		centre = 0
	}
	q := c.quantity()
	curves := &analysis.Curves{
		Name: in.Name, Caption: []string{in.Source(), sig.Kind(), q.kind, settings, c.Smoothing()},
		Frequencies: view.Around(centre).Frequencies, Graphs: []specplot.Graph{q.graph},
		Linear: !c.logAxis && (sig.IQ || c.enveloped() || c.scale == "amplitude"),
	}
	var table strings.Builder
	for i, s := range spectra {
		if c.integrate > 0 {
			lowest, err := s.Integrate(c.integrate)
			if low = max(low, lowest*(1-1e-9)); err != nil || low >= high {
				return nil, cmp.Or(err, fmt.Errorf("an integral has no values under %.4g Hz; raise --nfft", lowest))
			}
		}
		if c.peaks > 0 {
			peaks, err := s.Peaks(c.peaks, low, high)
			if err != nil {
				return nil, err
			}
			curves.Graphs[0].Marks = append(curves.Graphs[0].Marks, q.marks(peaks, centre)...)
			q.tabulate(&table, strings.TrimSuffix(in.Name+", "+sig.Label(i), ", "), peaks, centre, sig)
		}
		if err := s.Smooth(c.Smooth); err != nil {
			return nil, err
		}
		numbers, drawn := q.values(s)
		curves.Columns = append(curves.Columns, analysis.Column{Name: c.units.Column(sig.ColumnName(c.scale, i), q.columnUnit), Values: view.Rising(numbers)})
		curves.Add(0, sig.Label(i), view.Pick(nil, drawn))
	}
	curves.Low, curves.High, curves.Text = low+centre, high+centre, table.String()
	return curves, nil
}

// estimate returns the spectrum of each signal.
func (c *psdCommand) estimate(ctx context.Context, in *input.Input, dev *kernels.Device, sig input.Signals) ([]*spectral.PowerSpectrum, error) {
	spectra, watch := make([]*spectral.PowerSpectrum, sig.Count), make([]spectral.Transient, sig.Count)
	err := loop.RunPlanned(ctx, in.Blocks(ctx, analysis.BlockLen(in.Channels)), func(first [][]float32) ([]loop.Route, error) {
		frames := len(first[0])
		cfg := c.Config(in.Rate, frames, 0)
		var envelope *spectral.FIR
		var err error
		if c.enveloped() {
			cfg = c.Config(in.Rate, max(frames, int(min(in.LikelyFrames(), math.MaxInt32))), analysis.PowerOfTwo(min(1.5*in.Rate, 1<<20))) // bins of about 1 Hz
			if envelope, err = c.envelopes.Get(in.Rate, func() (*spectral.FIR, error) {
				return spectral.NewFIR(dev, spectral.FIRConfig{Rate: in.Rate, Highpass: c.envelope[0], Lowpass: c.envelope[1], Envelope: true})
			}); err != nil {
				return nil, err
			}
		}
		cfg.Spectrum, cfg.IQ, cfg.Max = c.scale != "density", sig.IQ, c.pooling == spectral.PoolMax
		plan, err := c.plans.Get(cfg, func() (*spectral.Welch, error) { return spectral.NewWelch(dev, cfg) })
		if err != nil {
			return nil, err
		}
		return loop.Each(sig, func(i int) loop.Route {
			stream := plan.NewStream()
			flush := func(ctx context.Context) (err error) {
				spectra[i], err = stream.FlushSpectrum(ctx)
				return err
			}
			if envelope != nil {
				return loop.ThroughInto(envelope.NewStream(), stream.Push, flush)
			}
			return loop.Into(func(ctx context.Context, chunk []float32) error {
				watch[i].Push(chunk)
				return stream.Push(ctx, chunk)
			}, flush)
		}), nil
	}, nil)
	for i := 0; i < len(spectra) && err == nil && !sig.IQ; i++ {
		const remedy = `for the gain of an impulse response, use "spectro response"`
		if missed := watch[i].Shortfall(spectra[i]); missed > 6 {
			c.Warnf("%s: its sound lies at an end, where the segments' windows take %.0f dB off it; %s", in.Name, missed, remedy)
			break
		} else if watch[i].IsImpulse() {
			c.Notef("%s: it looks like an impulse, whose mean spectrum depends on the silence round it; %s", in.Name, remedy)
			break
		}
	}
	return spectra, err
}
