package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

type distortionCommand struct {
	sweepRun
	analysis.Plot
	harmonics int
}

func newDistortionCommand(a *app) *cobra.Command {
	c := &distortionCommand{harmonics: 5}
	cmd := &cobra.Command{
		Use:   "distortion RECORDED SWEEP",
		Short: "Plot or write harmonic distortion against frequency",
		Long: `Distortion measures each harmonic that a system added to an exponential sweep,
such as one from "spectro sweep". The inputs are those of "spectro deconvolve".

As .npy or .csv the result has 24 rows an octave: the fundamental's frequency in
Hz, then for each channel the THD and harmonics 2, 3 and so on, as amplitudes over
the fundamental's. A harmonic above the sweep's last frequency is not measured,
and is NaN. No reading is lower than the recording's noise lets it be.`,
		Example: `  spectro distortion recorded.wav sweep.wav
  spectro distortion recorded.wav sweep.wav --harmonics 9 -o thd.csv`,
		Args: flags.Args("RECORDED", "SWEEP"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := c.CheckPlot(&c.Destination, false); err != nil {
				return err
			}
			return c.run(cmd.Context(), args[0], args[1], c.process)
		},
	}
	c.Archive = archive.New(a.Env, cmd, output.AnalysisFormats...)
	c.AddPlotFlags(cmd, 80)
	flags.Count(cmd, &c.harmonics, "harmonics", 2, spectral.MaxHarmonic, "the highest harmonic")
	return cmd
}

func (c *distortionCommand) process(ctx context.Context, j archive.Job, stimuli []*spectral.Stimulus) error {
	low, high, err := c.Band.Within(j.In.Rate, false)
	if err != nil {
		return err
	}
	recorded, err := j.In.ReadAll(ctx, 2*maxImpulseLen)
	if err != nil {
		return err
	}
	curves, sig := &analysis.Curves{Name: j.In.Name, Caption: []string{j.In.Source(), "by the frequency of the fundamental"}}, j.In.Signals()
	if sig.Count != len(stimuli) { // the channels are the sweep's
		sig = input.Signals{Count: len(stimuli)}
	}
	results := make([]*spectral.Distortion, len(stimuli))
	for i, stimulus := range stimuli {
		d, err := stimulus.Distortion(ctx, recorded[i%len(recorded)], spectral.DistortionConfig{Rate: j.In.Rate, Harmonics: c.harmonics})
		if err != nil && len(stimuli) > 1 {
			return fmt.Errorf("channel %d: %w", sig.Number(i), console.Plainly(err))
		} else if err != nil {
			return err
		}
		results[i], curves.Frequencies = d, slices.Compact(slices.Sorted(slices.Values(append(curves.Frequencies, d.Frequencies...))))
	}
	gain := specplot.Graph{Title: "Fundamental's gain (dB)", Range: 60}
	for i, d := range results {
		// The channels may cover different parts of the same series of frequencies.
		placed := func(values []float64) []float64 {
			all := slices.Repeat([]float64{math.NaN()}, len(curves.Frequencies))
			copy(all[slices.Index(curves.Frequencies, d.Frequencies[0]):], values)
			return all
		}
		levels := func(ratios []float64) []float32 {
			return analysis.Mapped[float32](placed(ratios), func(r float64) float64 { return 20 * math.Log10(r) })
		}
		curves.Graphs = append(curves.Graphs, c.LevelGraph(cmp.Or(sig.Label(i), "Distortion")+" (dB re fundamental)"))
		for k, ratios := range slices.Concat([][]float64{d.THD}, d.Harmonics) {
			name := "THD"
			if k > 0 {
				name = fmt.Sprint("H", k+1)
			}
			curves.Columns = append(curves.Columns, analysis.Column{Name: sig.ColumnName(strings.ToLower(name), i), Values: placed(ratios)})
			curves.Add(i, name, levels(ratios))
		}
		drawn := &curves.Graphs[i].Curves
		*drawn = append((*drawn)[1:], (*drawn)[0]) // the THD lies over its greatest part
		gain.Curves = append(gain.Curves, specplot.Curve{Values: levels(d.Gain)})
	}
	if len(stimuli) == 1 {
		curves.Graphs = append(curves.Graphs, gain)
	}
	if curves.Low, curves.High = low, high; !c.Picture.Given("fmax") && low < slices.Max(curves.Frequencies) {
		curves.High = slices.Max(curves.Frequencies)
	}
	return c.Write(j.Out, curves)
}
