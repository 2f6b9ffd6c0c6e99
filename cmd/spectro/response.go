package main

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

// maxImpulseLen is the most frames in an impulse response that is analysed: 11 minutes at 48 kHz.
const maxImpulseLen = kernels.MaxTaps

type responseCommand struct {
	*archive.Archive
	analysis.Plot
	cfg   spectral.ResponseConfig
	delay analysis.Delay
	drawn bool
}

func newResponseCommand(a *app) *cobra.Command {
	c := &responseCommand{}
	cmd := &cobra.Command{
		Use:   "response IR...",
		Short: "Plot or write the gain, phase and group delay of an impulse response",
		Long: `Response gives the frequency response of an impulse response, such as one from
"spectro deconvolve". A single sample of 1 reads 0 dB.

As .npy or .csv the result has a row for each bin: the frequency in Hz, then for
each channel the gain as a ratio, the phase in radians and the group delay in
seconds. With --gate the rows start at 1/gate Hz, under which nothing is measured.`,
		Example: `  spectro response speaker.wav --gate 5ms
  spectro response left.wav right.wav --overlay --smooth 1/6 -o both.png
  spectro response filter.wav --nfft 1024 -o filter.csv`,
		Args: flags.Args("IR..."),
	}
	c.Archive = archive.NewOnCPU(a.Env, cmd, output.AnalysisFormats...)
	c.AddPlotFlags(cmd, 80)
	c.AddSmoothFlag(cmd)
	c.AddOverlayFlag(cmd)
	flags.Value(cmd, &c.cfg.Gate, "gate", "time", flags.ParseDuration, "keep only this long after the direct sound, with the last quarter tapered")
	flags.Count(cmd, &c.cfg.N, "nfft", 2, 1<<24, "FFT size, which sets the bins and cuts nothing off (default to hold the response)")
	c.delay.AddFlag(cmd, "delay to take out, or auto for the direct sound's (default auto for a picture, 0 for numbers)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := c.CheckPlot(&c.Destination, false); err != nil {
			return err
		}
		c.drawn, _ = c.Picture.Drawn(&c.Destination) // CheckPlot has seen its error
		c.delay.Auto = c.delay.Auto || c.drawn && !c.delay.Given
		return c.Plot.Run(cmd, c.Archive, args, nil, c.measure)
	}
	return cmd
}

func (c *responseCommand) measure(ctx context.Context, in *input.Input, _ *kernels.Device) (*analysis.Curves, error) {
	low, high, err := c.Band.Within(in.Rate, false)
	if err != nil {
		return nil, err
	}
	impulses, err := in.ReadAll(ctx, maxImpulseLen)
	if err != nil {
		return nil, err
	}
	responses, err := c.responses(in, impulses)
	if err != nil {
		return nil, err
	}
	curves := &analysis.Curves{Name: in.Name, Low: low, High: high, Graphs: []specplot.Graph{
		c.LevelGraph("Gain (dB)"), {Title: "Phase (°)", Degrees: true}, {Title: "Group delay (ms)", Typical: true},
	}}
	var removed []float64
	for i, r := range responses {
		delay := c.delay.Seconds
		if c.delay.Auto {
			delay = r.Delay
		}
		if r.Advance(delay); delay != 0 {
			removed = append(removed, delay)
		}
		if err := r.Smooth(c.Smooth); err != nil {
			return nil, err
		}
		curves.Frequencies, curves.Low = r.Frequencies(), max(curves.Low, r.Lowest)
		curves.AddResponse(in.Signals(), i, r)
		curves.Columns = append(curves.Columns, analysis.Column{Name: in.Signals().ColumnName("group_delay", i), Values: r.GroupDelay})
		curves.Add(2, in.Signals().Label(i), analysis.Mapped[float32](r.GroupDelay, func(s float64) float64 { return 1000 * s }))
	}
	if c.drawn && !c.Picture.Given("fmin") && c.Axis == spectral.AxisLog {
		curves.Low = max(curves.Low, high/2400) // 10 Hz at 48 kHz
	}
	if curves.Low >= high {
		return nil, errors.New("the gate is too short for any frequency under --fmax")
	}
	curves.Caption = []string{in.Source(), c.Smoothing()}
	if c.cfg.Gate > 0 {
		curves.Caption = append(curves.Caption, "gate of "+analysis.Milliseconds(c.cfg.Gate))
	}
	if len(removed) > 0 {
		curves.Caption = append(curves.Caption, "delay removed", analysis.Milliseconds(removed...))
	}
	return curves, nil
}

// responses returns that of each channel, all on the same bins. A silent channel's is NaN.
func (c *responseCommand) responses(in *input.Input, impulses [][]float32) ([]*spectral.Response, error) {
	responses, cfg := make([]*spectral.Response, len(impulses)), c.cfg
	cfg.Rate = in.Rate
	var first *spectral.Response
	for i, h := range impulses {
		if !slices.ContainsFunc(h, func(v float32) bool { return v != 0 }) {
			continue
		}
		r, err := spectral.NewResponse(h, cfg)
		if err != nil {
			return nil, err
		}
		if responses[i] = r; first == nil {
			first, cfg.N = r, int(math.Round(in.Rate/r.Step))
		}
	}
	if first == nil {
		return nil, errors.New("it is silent, so it has no response")
	}
	for i, r := range responses {
		if nan := math.NaN(); r == nil {
			c.Notef("%s: not measured: channel %d is silent", in.Name, in.Signals().Number(i))
			responses[i] = &spectral.Response{
				Step: first.Step, H: slices.Repeat([]complex128{complex(nan, nan)}, len(first.H)), GroupDelay: slices.Repeat([]float64{nan}, len(first.H)),
			}
		}
	}
	return responses, nil
}
