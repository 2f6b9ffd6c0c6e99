package main

import (
	"cmp"
	"context"
	"sync"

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
	"github.com/spectro/spectro/spectral"
)

const (
	maxMels    = 4096
	librosaTop = 80 // the range in dB that librosa's mfcc keeps
)

type melCommand struct {
	*archive.Archive
	framing             analysis.Framing
	band                analysis.Band
	picture             picture.PanelFlags
	bands, mfcc, deltas int
	rate                int     // 0 for the recording's own
	topDB               float64 // 0 for none
	melScale            spectral.MelScale
	scale, norm, preset string
	cmvn, drawn         bool

	plans  archive.Cache[melKey, *features.Pipeline]
	warned sync.Map // the rates whose empty bands have been reported

	firstFile, mixedRates sync.Once
	firstRate             float64
}

func newMelCommand(a *app) *cobra.Command {
	c := &melCommand{scale: "db", norm: "slaney"}
	cmd := &cobra.Command{
		Use:   "mel IN...",
		Short: "Draw or write mel bands, cepstral coefficients or a model's features",
		Long: `Mel gives the power in each mel band of each frame. Its numbers are those of
librosa's melspectrogram, mfcc, pcen and delta. With --preset whisper they are the
input of OpenAI's Whisper models: mono at 16 kHz, and 3000 frames for each 30 s or
part of it. With --preset kaldi they are Kaldi's filter banks or MFCCs, without dither.

As .npy the result is frames × bands, or frames × channels × bands. As .csv it
is a line for each frame, under a line of the bands' frequencies in Hz.`,
		Example: `  spectro mel speech.wav
  spectro mel speech.wav --nfft 512 --hop 160 --mels 40 --mfcc 13 --deltas 2 -o mfcc.csv
  spectro mel talks/ --preset whisper --mels 128 --format npy --out-dir features
  spectro mel clips/ --preset kaldi --rate 16k --channel mix --cmvn --format npy --out-dir features`,
		Args: flags.Args("IN..."),
		RunE: c.execute,
	}
	c.Archive = archive.New(a.Env, cmd, output.AnalysisFormats...)
	c.framing.AddFlags(cmd, analysis.MaxFrameLen, "to suit a picture; 2048 for numbers; more if a band would be empty", "to suit a picture; a quarter of the window for numbers")
	c.framing.AddPadFlag(cmd)
	flags.Value(cmd, &c.rate, "rate", "frequency", flags.ParseSampleRate, "resample to this rate first, as 16k, so that all files give features that match")
	flags.Count(cmd, &c.bands, "mels", 1, maxMels, "number of mel bands (default 128; 80 under a preset, but 23 for Kaldi's --mfcc)")
	flags.Count(cmd, &c.mfcc, "mfcc", 1, maxMels, "give this many cepstral coefficients in place of the bands")
	flags.Choice(cmd, &c.scale, "scale", []string{"db", "power", "pcen"}, "what the numbers are")
	flags.Choice(cmd, &c.preset, "preset", []string{"whisper", "kaldi"}, "a model's input features")
	flags.Enum(cmd, &c.melScale, "mel-scale", []spectral.MelScale{spectral.MelSlaney, spectral.MelHTK}, "formula for mels")
	flags.Choice(cmd, &c.norm, "mel-norm", []string{"slaney", "none"}, "give the bands equal area, or equal height")
	flags.Level(cmd, &c.topDB, "top-db", 0, flags.MaxLevel, "raise levels to within this of the loudest, or 0 for no limit (default 80 with --mfcc, else 0)")
	flags.Count(cmd, &c.deltas, "deltas", 0, 4, "append the derivatives in time up to this order")
	cmd.Flags().BoolVar(&c.cmvn, "cmvn", false, "bring each column to a mean of 0 and a variance of 1 over the recording")
	c.band.AddFlags(cmd)
	c.picture.AddFlags(cmd)
	return cmd
}

func (c *melCommand) execute(cmd *cobra.Command, args []string) (err error) {
	c.drawn, err = c.picture.Drawn(&c.Destination)
	if err = cmp.Or(err, c.framing.Check(), c.band.Check(false), c.settle(cmd)); err != nil {
		return err
	}
	return c.Run(cmd.Context(), args, c.estimate, c.process)
}

func (c *melCommand) estimate(in *input.Input) device.Work {
	if c.rate == 0 || float64(c.rate) == in.Rate {
		return c.framing.Work(in, 0.125)
	}
	flops := spectral.ResamplerConfig{From: int(in.Rate), To: c.rate}.Flops()
	share := float64(c.rate) / in.Rate
	return device.Of(in, flops+share*spectral.STFTConfig{}.Flops(), 2*share)
}

// settle fills in the defaults that depend on other flags, and refuses flags that conflict.
func (c *melCommand) settle(cmd *cobra.Command) (err error) {
	c.Selection.Faintest = map[string]float32{"db": input.FaintestInDB, "power": input.FaintestInPower}[c.scale]
	switch c.preset {
	case "whisper":
		err = c.settleWhisper(cmd)
	case "kaldi":
		err = c.settleKaldi(cmd)
	default:
		if c.bands = cmp.Or(c.bands, 128); c.mfcc > 0 && !cmd.Flags().Changed("top-db") {
			c.topDB = librosaTop
		}
	}
	switch {
	case err != nil:
		return err
	case c.mfcc > c.bands:
		return console.Usagef("--mfcc is %d; want at most the number of bands, --mels %d", c.mfcc, c.bands)
	case c.deltas > 0 && c.drawn:
		return console.Usagef("--deltas is for .npy and .csv")
	case c.scale == "power" && c.drawn:
		return console.Usagef("--scale power is for .npy and .csv; a picture shows dB")
	case c.scale != "db":
		return flags.Refuse(cmd, "works on decibels; leave out --scale "+c.scale, "mfcc", "top-db")
	}
	return nil
}

func (c *melCommand) settleWhisper(cmd *cobra.Command) error {
	if c.bands = cmp.Or(c.bands, 80); c.bands != 80 && c.bands != 128 {
		return console.Usagef("--mels is %d; Whisper takes 80 or 128", c.bands)
	}
	if c.rate != 0 && c.rate != spectral.WhisperRate {
		return console.Usagef("--rate is %d; --preset whisper always resamples to %d Hz", c.rate, spectral.WhisperRate)
	}
	if c.rate = 0; !cmd.Flags().Changed("channel") {
		c.Selection.Channels.Mix = true
	}
	return flags.Refuse(cmd, "cannot be changed under --preset whisper", "nfft", "win-length", "hop", "window", "pad",
		"fmin", "fmax", "scale", "mfcc", "top-db", "mel-scale", "mel-norm", "deltas", "cmvn", "max", "range")
}

func (c *melCommand) settleKaldi(cmd *cobra.Command) error {
	if c.framing.RoundDown = true; c.mfcc > 0 {
		c.bands = cmp.Or(c.bands, 23)
	}
	if c.bands = cmp.Or(c.bands, 80); cmd.Flags().Changed("pad") && c.framing.Pad == spectral.PadZero {
		return console.Usagef("--pad is zero; --preset kaldi takes none, its default, or reflect for snip-edges=false")
	}
	return flags.Refuse(cmd, "cannot be changed under --preset kaldi", "nfft", "scale", "top-db", "mel-scale", "mel-norm")
}

func (c *melCommand) process(ctx context.Context, j archive.Job) error {
	pipeline := func(hop float64) (*features.Pipeline, error) { return c.pipeline(j, hop) }
	if c.drawn {
		return features.Drawing{Picture: &c.picture, Pooling: c.pooling(), Pipeline: pipeline, Colour: c.colour}.Draw(ctx, j)
	}
	p, err := pipeline(0)
	if err != nil {
		return err
	}
	c.firstFile.Do(func() { c.firstRate = j.In.Rate })
	if j.In.Rate != c.firstRate && c.rate == 0 && c.preset != "whisper" {
		c.mixedRates.Do(func() {
			c.Warnf("the files have different sample rates, such as %.10g and %.10g Hz, so their features do not match; give --rate to resample them",
				min(c.firstRate, j.In.Rate), max(c.firstRate, j.In.Rate))
		})
	}
	return p.Write(ctx, j)
}
