package main

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/device"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/cmd/spectro/internal/picture"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

func init() { register(newMelCommand) }

const (
	maxMels     = 4096
	mostGrownN  = 1 << 16 // the default FFT size grows to this before a band is left empty
	librosaTop  = 80      // the range in dB that librosa's mfcc keeps
	whisperHop  = 160
	whisperSize = 400
)

type melCommand struct {
	*archive.Archive
	framing             analysis.Framing
	band                analysis.Band
	look                picture.PanelLook
	bands, mfcc         int
	topDB               float64 // 0 for none
	melScale            spectral.MelScale
	scale, norm, preset string
	drawn               bool

	plans  archive.Cache[melKey, features]
	warned sync.Map // the rates whose empty bands have been reported
}

// A melKey is what a plan depends on besides the flags.
type melKey struct {
	rate float64
	hop  int
}

// features is a plan for mel bands, with what it takes to present them.
type features struct {
	loop.FrameSource
	frequencies []float64
	time        func(frame int) float64
	settings    string
}

func newMelCommand(a *app) *cobra.Command {
	c := &melCommand{scale: "db", norm: "slaney"}
	cmd := &cobra.Command{
		Use:   "mel IN...",
		Short: "Draw or write mel bands, cepstral coefficients or Whisper's features",
		Long: `Mel gives the power in each mel band of each frame. Its numbers are those of
librosa's melspectrogram and mfcc, or with --preset whisper the input of OpenAI's
Whisper models: mono at 16 kHz, and 3000 frames for each 30 s or part of it.

As .npy the result is frames × bands, or frames × channels × bands. As .csv it
is a line for each frame, under a line of the bands' frequencies in Hz.`,
		Example: `  spectro mel speech.wav
  spectro mel speech.wav --nfft 512 --hop 160 --mels 40 --mfcc 13 -o mfcc.csv
  spectro mel talks/ --preset whisper --mels 128 --format npy --out-dir features`,
		Args: flags.Args("IN..."),
		RunE: c.execute,
	}
	c.Archive = archive.New(a.Env, cmd, output.AnalysisFormats...)
	c.framing.AddFlags(cmd, analysis.MaxFrameLen, "to suit a picture; 2048 for numbers; more if a band would be empty", "to suit a picture; a quarter of the window for numbers")
	c.framing.AddPadFlag(cmd)
	flags.Count(cmd, &c.bands, "mels", 1, maxMels, "number of mel bands (default 128, or 80 for whisper)")
	flags.Count(cmd, &c.mfcc, "mfcc", 1, maxMels, "give this many cepstral coefficients in place of the bands")
	flags.Choice(cmd, &c.scale, "scale", []string{"db", "power"}, "what the numbers are")
	flags.Choice(cmd, &c.preset, "preset", []string{"whisper"}, "a model's input features")
	flags.Enum(cmd, &c.melScale, "mel-scale", []spectral.MelScale{spectral.MelSlaney, spectral.MelHTK}, "formula for mels")
	flags.Choice(cmd, &c.norm, "mel-norm", []string{"slaney", "none"}, "give the bands equal area, or equal height")
	flags.Level(cmd, &c.topDB, "top-db", 0, flags.MaxLevel, "raise levels to within this of the loudest, or 0 for no limit (default 80 with --mfcc, else 0)")
	c.band.AddFlags(cmd)
	c.look.AddFlags(cmd)
	return cmd
}

func (c *melCommand) execute(cmd *cobra.Command, args []string) (err error) {
	c.drawn, err = c.look.Drawn(&c.Destination)
	if err = cmp.Or(err, c.framing.Check(), c.band.Check(false), c.settle(cmd)); err != nil {
		return err
	}
	estimate := func(in *input.Input) device.Work { return c.framing.Work(in, 0.125) }
	return c.Run(cmd.Context(), args, estimate, c.process)
}

// settle fills in the defaults that depend on other flags, and refuses flags that conflict.
func (c *melCommand) settle(cmd *cobra.Command) error {
	if c.mfcc > 0 && !cmd.Flags().Changed("top-db") {
		c.topDB = librosaTop
	}
	if c.preset != "" {
		if c.bands = cmp.Or(c.bands, 80); c.bands != 80 && c.bands != 128 {
			return console.Usagef("--mels is %d; Whisper takes 80 or 128", c.bands)
		}
		if !cmd.Flags().Changed("channel") {
			c.Selection.Channels.Mix = true
		}
		return flags.Refuse(cmd, "cannot be changed under --preset whisper",
			"nfft", "win-length", "hop", "window", "pad", "fmin", "fmax", "scale", "mfcc", "top-db", "mel-scale", "mel-norm", "max", "range")
	}
	switch c.bands = cmp.Or(c.bands, 128); {
	case c.mfcc > c.bands:
		return console.Usagef("--mfcc is %d; want at most the number of bands, --mels %d", c.mfcc, c.bands)
	case c.scale == "power" && c.drawn:
		return console.Usagef("--scale power is for .npy and .csv; a picture shows dB")
	case c.scale == "power":
		return flags.Refuse(cmd, "works on decibels; leave out --scale power", "mfcc", "top-db")
	}
	return nil
}

func (c *melCommand) process(ctx context.Context, j archive.Job) error {
	sig := j.In.Signals()
	if c.drawn {
		return c.draw(ctx, j, sig)
	}
	plan, err := c.plan(j, 0)
	if err != nil {
		return err
	}
	table := output.FrameTable{Signals: sig, Columns: output.FrequencyNames(plan.frequencies), Time: plan.time}
	if c.mfcc > 0 {
		table.Columns = table.Columns[:c.mfcc]
		for i := range table.Columns {
			table.Columns[i] = fmt.Sprint("mfcc_", i)
		}
	}
	sink, err := j.Out.Frames(j.In, table)
	if err == nil {
		err = c.stream(ctx, j.In, sig, plan, sink)
	}
	return err
}

// plan returns the plan for a job. A picture may ask for a hop shorter than the default.
func (c *melCommand) plan(j archive.Job, shorterHop int) (features, error) {
	plan, err := c.plans.Get(melKey{j.In.Rate, shorterHop}, func() (features, error) {
		if c.preset != "" {
			return c.whisper(j.Dev, j.In)
		}
		return c.mel(j.Dev, j.In.Rate, shorterHop)
	})
	if err == nil {
		c.Verbosef("%s: %s", j.In.Name, plan.settings)
	}
	return plan, err
}

func (c *melCommand) whisper(dev *kernels.Device, in *input.Input) (features, error) {
	rate, err := in.WholeRate()
	if err != nil {
		return features{}, err
	}
	plan, err := spectral.NewWhisper(dev, spectral.WhisperConfig{Rate: rate, Bands: c.bands})
	if err != nil {
		return features{}, err
	}
	source := loop.FrameSource{NewStream: func() loop.Stream { return plan.NewStream() }, Width: c.bands, Hop: max(1, whisperHop*rate/spectral.WhisperRate)}
	f := analysis.Framing{N: whisperSize, WindowLen: whisperSize, Hop: whisperHop}
	return features{source, plan.Frequencies(), plan.Time, fmt.Sprintf("Whisper's %d bands at 16 kHz · %v", c.bands, f)}, nil
}

func (c *melCommand) mel(dev *kernels.Device, rate float64, shorterHop int) (features, error) {
	low, high, err := c.band.Within(rate, false)
	if err != nil {
		return features{}, err
	}
	f, err := c.framing.At(rate)
	if err != nil {
		return features{}, err
	}
	cfg := spectral.MelConfig{
		Rate: rate, N: cmp.Or(f.N, max(f.WindowLen, analysis.LibrosaN)), WindowLen: f.WindowLen, Window: f.Window, Pad: f.Pad,
		Bands: c.bands, MinFreq: low, MaxFreq: high, MelScale: c.melScale, NoNorm: c.norm == "none", DB: c.scale == "db",
	}
	if c.drawn && f.N == 0 && f.WindowLen == 0 {
		cfg.N = min(analysis.PowerOfTwo(0.048*rate), analysis.LibrosaN)
	}
	for ; ; cfg.N *= 2 {
		if cfg.Hop = f.Hop; f.Hop == 0 && shorterHop > 0 {
			cfg.Hop = min(shorterHop, max(1, cmp.Or(f.WindowLen, cfg.N)/4))
		}
		plan, err := spectral.NewMel(dev, cfg)
		if err != nil {
			return features{}, err
		}
		if empty := len(plan.EmptyBands()); empty > 0 && f.N == 0 && cfg.N < mostGrownN {
			continue
		} else if empty > 0 {
			if _, said := c.warned.LoadOrStore(rate, true); !said {
				c.Warnf("at %.10g Hz, %d of the %d mel bands are empty, being narrower than a bin of --nfft %d; use fewer --mels or a larger --nfft",
					rate, empty, c.bands, cfg.N)
			}
		}
		if grown := cfg.N > max(f.WindowLen, analysis.LibrosaN); grown && f.N == 0 && !c.drawn {
			c.Notef("at %.10g Hz the FFT size is %d, since a smaller one leaves mel bands empty; --nfft sets it", rate, cfg.N)
		}
		used := plan.Config()
		f.N, f.WindowLen, f.Hop = used.N, used.WindowLen, used.Hop
		source := loop.FrameSource{NewStream: func() loop.Stream { return plan.NewStream() }, Width: c.bands, Hop: f.Hop}
		scale := map[spectral.MelScale]string{spectral.MelSlaney: "Slaney", spectral.MelHTK: "HTK"}[c.melScale]
		return features{source, plan.Frequencies(), plan.Time, fmt.Sprintf("%d %s mel bands · %v", c.bands, scale, f)}, nil
	}
}
