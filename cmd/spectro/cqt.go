package main

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/device"
	"github.com/spectro/spectro/cmd/spectro/internal/features"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/cmd/spectro/internal/picture"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

type cqtCommand struct {
	*archive.Archive
	picture picture.PanelFlags
	cfg     spectral.CQTConfig // all but the rate
	hopTime float64            // in seconds, if the hop was given as a time
	scale   string
	units   analysis.Units
	drawn   bool
	plans   archive.Cache[cqtKey, *features.Pipeline]
}

// A cqtKey is what a pipeline depends on besides the flags.
type cqtKey struct {
	rate float64
	hop  int
}

func newCQTCommand(a *app) *cobra.Command {
	c := &cqtCommand{scale: "dbfs"}
	cmd := &cobra.Command{
		Use:   "cqt IN...",
		Short: "Draw or write the constant-Q transform, a bin for each note, or chroma",
		Long: `Cqt gives the level of each note in each frame: its bins are evenly spaced in pitch,
and low ones have long windows. With --scale magnitude its numbers are those of
librosa's cqt. With --chroma the octaves are folded into the 12 pitch classes from C,
over the strongest of each frame, as in librosa's chroma_cqt with a tuning of 0.

As .npy the result is frames × bins, or frames × channels × bins. As .csv it
is a line for each frame, under a line of the bins' frequencies in Hz.`,
		Example: `  spectro cqt song.flac
  spectro cqt song.flac --fmin E2 --bins-per-octave 36 --bins 180 --range 50
  spectro cqt songs/ --chroma --channel mix --format npy --out-dir chroma`,
		Args: flags.Args("IN..."),
		RunE: c.execute,
	}
	c.Archive = archive.New(a.Env, cmd, output.AnalysisFormats...)
	flags.Value(cmd, &c.cfg.MinFreq, "fmin", "frequency", flags.ParsePitch, "frequency of the lowest bin, as 55, 1k or a note such as A1 or F#2 (default C1)")
	flags.Count(cmd, &c.cfg.Bins, "bins", 1, 4096, "number of bins (default seven octaves, or as many as the sample rate allows)")
	flags.Count(cmd, &c.cfg.BinsPerOctave, "bins-per-octave", 1, 1200, "bins in an octave (default 12, or 36 with --chroma)")
	flags.CountOrTime(cmd, &c.cfg.Hop, &c.hopTime, "hop", 1, 1<<20, "samples, or a time as 10ms, from one frame to the next (default to suit a picture; 512 for numbers)")
	flags.Choice(cmd, &c.scale, "scale", []string{"dbfs", "magnitude"}, "what the numbers are")
	cmd.Flags().BoolVar(&c.cfg.Chroma, "chroma", false, "give the 12 pitch classes in place of the bins")
	c.picture.AddFlags(cmd)
	c.units.AddFlags(cmd)
	return cmd
}

func (c *cqtCommand) execute(cmd *cobra.Command, args []string) (err error) {
	c.drawn, err = c.picture.Drawn(&c.Destination)
	c.cfg.Scale = map[string]spectral.Scale{"dbfs": spectral.ScaleDBFS, "magnitude": spectral.ScaleMagnitude}[c.scale]
	switch {
	case err != nil:
		return err
	case c.cfg.Chroma && c.cfg.BinsPerOctave%12 != 0:
		return console.Usagef("--bins-per-octave is %d; --chroma takes a multiple of 12", c.cfg.BinsPerOctave)
	case c.cfg.Chroma && c.scale == "dbfs" && cmd.Flags().Changed("scale"):
		return console.Usagef("--scale dbfs does not apply to --chroma, whose values are from 0 to 1")
	case c.scale == "magnitude" && c.drawn && !c.cfg.Chroma:
		return console.Usagef("--scale magnitude is for .npy and .csv; a picture shows dBFS")
	}
	if c.cfg.Chroma && c.units.Physical() {
		return console.Usagef("--chroma is from 0 to 1, and has no physical unit")
	} else if !c.cfg.Chroma && c.scale == "dbfs" {
		c.Selection.Faintest = input.FaintestInDB
	}
	estimate := func(in *input.Input) device.Work {
		return device.Of(in, c.cfg.Flops(), float64(cmp.Or(c.cfg.Bins, 84))/float64(cmp.Or(c.cfg.Hop, 512)))
	}
	return c.Run(cmd.Context(), args, estimate, c.process)
}

func (c *cqtCommand) process(ctx context.Context, j archive.Job) error {
	pipeline := func(hop float64) (*features.Pipeline, error) {
		key := cqtKey{j.In.Rate, flags.Samples(c.cfg.Hop, c.hopTime, j.In.Rate)}
		if key.hop == 0 && hop > 0 { // a frame for every column, from one of a few plans
			key.hop = 1 << math.Ilogb(min(max(hop*j.In.Rate, 32), 512))
		}
		return c.plans.Get(key, func() (*features.Pipeline, error) { return c.pipeline(j.Dev, key) })
	}
	if c.drawn {
		return features.Drawing{Picture: &c.picture, Pooling: c.pooling(), Pipeline: pipeline, Colour: c.colour}.Draw(ctx, j)
	}
	p, err := pipeline(0)
	if err != nil {
		return err
	}
	return p.Write(ctx, j)
}

func (c *cqtCommand) pipeline(dev *kernels.Device, key cqtKey) (*features.Pipeline, error) {
	cfg := c.cfg
	cfg.Rate, cfg.Hop = key.rate, key.hop
	plan, err := spectral.NewCQT(dev, cfg)
	if err != nil {
		return nil, err
	}
	cfg = plan.Config()
	p := &features.Pipeline{
		Steps: []features.Step{plan}, Frequencies: plan.Frequencies(), Columns: output.FrequencyNames(plan.Frequencies()), Time: plan.Time,
		Settings: fmt.Sprintf("%d constant-Q bins from %.4g Hz · %d an octave · hop %d", cfg.Bins, cfg.MinFreq, cfg.BinsPerOctave, cfg.Hop),
	}
	p.Convert = func(frames []float32) { c.units.Convert(frames, cfg.Scale, input.Signals{}) }
	if c.cfg.Bins == 0 && cfg.Bins < 7*cfg.BinsPerOctave && !c.drawn {
		c.Notef("at %.10g Hz there are %d bins, short of seven octaves; --bins sets their number", cfg.Rate, cfg.Bins)
	}
	if cfg.Chroma {
		p.Frequencies, p.Columns, p.Settings = nil, specplot.PitchClasses(), "chroma of "+p.Settings
	}
	return p, nil
}

// pooling takes the mean of chroma, in which every frame has a 1.
func (c *cqtCommand) pooling() spectral.Pooling {
	if c.cfg.Chroma && !c.picture.Given("pool") {
		return spectral.PoolMean
	}
	return c.picture.Pooling
}

func (c *cqtCommand) colour(p *specplot.Spectrogram) {
	p.Unit = c.units.LevelName()
	if p.Notes, p.RowTitle = true, "Bin"; c.cfg.Chroma {
		p.Unit = "Share"
		c.picture.Limit(p, 1, func(float64) float64 { return 0 })
	}
}
