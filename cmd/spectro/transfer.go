package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/cmplx"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

func init() { register(newTransferCommand) }

type transferCommand struct {
	app *app
	averaging
	part       selection
	to         destination
	refChannel channelChoice
	delay      float64
	estimator  string
}

func newTransferCommand(a *app) *cobra.Command {
	c := &transferCommand{app: a, estimator: "h1"}
	cmd := &cobra.Command{
		Use:   "transfer REF MEASURED",
		Short: "Plot or write a system's gain, phase and coherence",
		Long: `Transfer estimates the transfer function of the system that turned REF into
MEASURED, over the time that both cover. A mono REF serves every channel of
MEASURED; otherwise their channels are paired in order.

As .npy or .csv the result has a row for each bin: the frequency in Hz, then for
each channel the gain as a ratio, the phase in radians and the coherence.`,
		Example: `  spectro transfer noise.wav room.wav --nfft 32768 --delay 12ms -o room.png
  spectro transfer both.wav both.wav --ref-channel 1 --channel 2 -o amp.csv`,
		Args: inputs("REF", "MEASURED"),
		RunE: c.execute,
	}
	c.part.addFlags(cmd)
	c.to.addFlags(cmd, analysisFormats...)
	a.deviceFlag(cmd)
	c.addAveragingFlags(cmd, 80)
	valueFlag(cmd, &c.refChannel, "ref-channel", "channel", parseChannel, "the channel of REF (default as --channel, unless REF is mono)")
	timeFlag(cmd, &c.delay, "delay", "how late MEASURED is, to be taken off before the analysis")
	choiceFlag(cmd, &c.estimator, "estimator", []string{"h1", "h2"}, "h1 suits noise in MEASURED, and h2 noise in REF")
	return cmd
}

func (c *transferCommand) execute(cmd *cobra.Command, args []string) error {
	if err := c.check(&c.to, false); err != nil {
		return err
	}
	t, err := c.app.target(&c.to, args...)
	if err != nil {
		return err
	}
	part := c.part
	part.channel = c.refChannel
	ref, err := c.app.open(args[0], part)
	if err != nil {
		return err
	}
	defer ref.close()
	if !cmd.Flags().Changed("ref-channel") && ref.channels > 1 && c.part.channel != allChannels {
		if int(c.part.channel) > ref.channels {
			return about(ref.name, fmt.Errorf("there is no channel %d: it has %d; choose one with --ref-channel", c.part.channel, ref.channels))
		}
		ref.selected.channel, ref.channels = c.part.channel, 1
	}
	part.channel, part.delay = c.part.channel, c.delay
	measured, err := c.app.open(args[1], part)
	if err != nil {
		return err
	}
	defer measured.close()
	switch {
	case ref.rate != measured.rate:
		return fmt.Errorf("%s is at %d Hz and %s at %d Hz; bring them to one rate with spectro resample", ref.name, ref.rate, measured.name, measured.rate)
	case ref.channels != 1 && ref.channels != measured.channels:
		return fmt.Errorf("%s has %d channels and %s has %d; choose the reference with --ref-channel", ref.name, ref.channels, measured.name, measured.channels)
	}
	dev, err := c.app.device(c.framing.work(measured, 0).times(2))
	if err != nil {
		return err
	}
	return c.app.write(t, func(out *output) error { return plainly(c.process(cmd.Context(), dev, ref, measured, out)) })
}

func (c *transferCommand) process(ctx context.Context, dev *kernels.Device, ref, measured *input, out *output) error {
	low, high, err := c.band.within(ref.rate, false)
	if err != nil {
		return err
	}
	plan, spectra, err := c.estimate(ctx, dev, ref, measured)
	if err != nil {
		return err
	}
	settings := strings.ToUpper(c.estimator) + " · " + describeWelch(plan.Config(), spectra[0].Segments)
	c.app.verbosef("%s: %s", measured.name, settings)
	sig, view := &signals{count: len(spectra)}, newBinView(plan.Frequencies())
	graphs := []specplot.Graph{c.levelGraph("Gain (dB)"), {Title: "Phase (°)", Degrees: true}, {Title: "Coherence", Max: 1.04}}
	var columns []column
	for i := range spectra {
		h, coherence := c.response(&spectra[i], i == 0)
		columns = append(columns,
			column{sig.columnName("gain", i), mapped(h, cmplx.Abs)},
			column{sig.columnName("phase", i), mapped(h, cmplx.Phase)},
			column{sig.columnName("coherence", i), coherence})
		gain := mapped(h, func(h complex128) float64 { return decibels(real(h * cmplx.Conj(h))) })
		phase := mapped(h, func(h complex128) float64 { return cmplx.Phase(h) * 180 / math.Pi })
		for g, values := range [][]float32{gain, phase, coherence} {
			graphs[g].Curves = append(graphs[g].Curves, specplot.Curve{Name: sig.label(i), Values: values})
		}
	}
	if _, drawn := pictureFormats[out.format]; !drawn {
		return out.spectrum(view, low, high, columns)
	}
	if c.delay > 0 {
		settings += fmt.Sprintf(" · %.6g ms of delay removed", 1000*(measured.start-ref.start))
	}
	chart := c.chart(c.look.heading(ref.title()+" → "+measured.title(), measured.source(), settings), view.frequencies, low, high)
	chart.Graphs = graphs
	return out.draw(chart)
}

// response returns the transfer function and the coherence, of whose weakness it may warn.
func (c *transferCommand) response(s *spectral.CrossSpectrum, warn bool) (h []complex128, coherence []float32) {
	if h = s.H1(); c.estimator == "h2" {
		h = s.H2()
	}
	values, err := s.Coherence()
	if warn && errors.Is(err, spectral.ErrOneSegment) {
		c.app.warnf("%v; use longer recordings or a smaller --nfft", spectral.ErrOneSegment)
	}
	return h, mapped(values, func(v float64) float64 { return v })
}

// estimate returns the spectra of each measured channel with its reference, and the plan that made them.
func (c *transferCommand) estimate(ctx context.Context, dev *kernels.Device, ref, measured *input) (plan *spectral.Cross, spectra []spectral.CrossSpectrum, err error) {
	size := blockLen(measured.channels)
	nextRef, stop := iter.Pull2(ref.blocks(ctx, size))
	defer stop()
	streams := make([]*spectral.CrossStream, measured.channels)
	for y, err := range measured.blocks(ctx, size) {
		if err != nil {
			return nil, nil, err
		}
		x, err, more := nextRef()
		if !more {
			break
		} else if err != nil {
			return nil, nil, err
		}
		n := min(len(x[0]), len(y[0]))
		if plan == nil {
			plan, err = spectral.NewCross(dev, c.config(ref.rate, n))
		}
		for i := 0; i < len(streams) && err == nil; i++ {
			if streams[i] == nil {
				streams[i] = plan.NewStream()
			}
			err = streams[i].Push(ctx, x[i%len(x)][:n], y[i][:n])
		}
		if err != nil {
			return nil, nil, err
		}
	}
	spectra = make([]spectral.CrossSpectrum, len(streams))
	for i := 0; i < len(streams) && err == nil; i++ {
		err = streams[i].Flush(ctx, &spectra[i])
	}
	return plan, spectra, err
}
