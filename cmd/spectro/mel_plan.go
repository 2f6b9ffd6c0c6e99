package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/features"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

// A melKey is what a pipeline depends on besides the flags.
type melKey struct {
	rate float64
	hop  int // a picture's, if it may be shorter than the default
}

// A bandPlan turns samples into frames of bands, or of their cepstral coefficients.
type bandPlan interface {
	features.Step
	Frequencies() []float64
	Time(frame int) float64
}

// pipeline returns the plans for a job. A picture may ask for a hop, in seconds, that is shorter than the default.
func (c *melCommand) pipeline(j archive.Job, hop float64) (*features.Pipeline, error) {
	key, rate := melKey{rate: j.In.Rate}, cmp.Or(float64(c.rate), j.In.Rate)
	if samples := hop * rate; samples > 0 && samples < analysis.LibrosaN && c.preset == "" {
		key.hop = analysis.PowerOfTwo(samples) // one of a few plans
	}
	return c.plans.Get(key, func() (*features.Pipeline, error) {
		p := new(features.Pipeline)
		if rate != j.In.Rate {
			from, to := input.Ratio(j.In.Rate, rate)
			resampler, err := spectral.NewResampler(j.Dev, spectral.ResamplerConfig{From: from, To: to})
			if err != nil {
				return nil, err
			}
			p.Steps, p.Growth = append(p.Steps, resampler), resampler.OutputLen(1)
			p.Settings = "resampled to " + input.Hertz(rate) + " · "
		}
		plan, settings, err := c.bandPlan(j, rate, key.hop)
		if err != nil {
			return nil, err
		}
		p.Steps, p.Time = append(p.Steps, plan), plan.Time
		p.Frequencies, p.Columns = plan.Frequencies(), output.FrequencyNames(plan.Frequencies())
		if c.mfcc > 0 {
			p.Frequencies, p.Columns, settings = nil, p.Columns[:c.mfcc], fmt.Sprintf("%d MFCCs of %s", c.mfcc, settings)
			for i := range p.Columns {
				p.Columns[i] = fmt.Sprint("mfcc_", i)
			}
		}
		if p.Settings += settings; c.preset == "kaldi" {
			p.TooShort = errors.New("it is shorter than one frame; use a smaller --win-length, or --pad reflect")
		}
		return p, c.addFrameSteps(j.Dev, p)
	})
}

// addFrameSteps adds the steps that work on frames.
func (c *melCommand) addFrameSteps(dev *kernels.Device, p *features.Pipeline) error {
	var errs []error
	add := func(step features.Step, err error) { p.Steps, errs = append(p.Steps, step), append(errs, err) }
	width := len(p.Columns)
	if c.scale == "pcen" {
		add(spectral.NewPCEN(dev, spectral.PCENConfig{Width: width, FrameRate: 1 / (p.Time(1) - p.Time(0)), FullScale: 1 << 31}))
		p.Settings += " · PCEN"
	}
	if c.deltas > 0 {
		add(spectral.NewDeltas(dev, spectral.DeltasConfig{Width: width, Order: c.deltas}))
		p.TooShort = errors.New("it is shorter than the 9 frames that deltas take; use a smaller --hop")
		for i := range c.deltas * width {
			p.Columns = append(p.Columns, fmt.Sprintf("delta%d_%s", 1+i/width, p.Columns[i%width]))
		}
	}
	if c.cmvn {
		add(spectral.NewCMVN(dev, spectral.CMVNConfig{Width: len(p.Columns)}))
		p.Settings += " · CMVN"
	}
	return cmp.Or(errs...)
}

// bandPlan returns the plan for samples at the given rate, and its settings in words.
func (c *melCommand) bandPlan(j archive.Job, rate float64, shorterHop int) (bandPlan, string, error) {
	if c.preset == "whisper" {
		from, err := j.In.WholeRate()
		if err != nil {
			return nil, "", err
		}
		plan, err := spectral.NewWhisper(j.Dev, spectral.WhisperConfig{Rate: from, Bands: c.bands})
		return plan, fmt.Sprintf("Whisper's %d bands at 16 kHz · %v", c.bands, analysis.Framing{N: 400, WindowLen: 400, Hop: 160}), err
	}
	f, err := c.framing.At(rate)
	low, high, outside := c.band.Within(rate, false)
	switch err = cmp.Or(err, outside); {
	case err != nil:
		return nil, "", err
	case c.preset == "kaldi":
		return c.kaldi(j.Dev, f, rate, low, high)
	}
	return c.mel(j.Dev, f, rate, low, high, shorterHop)
}

func (c *melCommand) kaldi(dev *kernels.Device, f analysis.Framing, rate, low, high float64) (bandPlan, string, error) {
	if low == 0 && c.picture.Given("fmin") {
		low = -1 // 0 would be the default
	}
	plan, err := spectral.NewKaldi(dev, spectral.KaldiConfig{
		Rate: rate, WindowLen: f.WindowLen, Hop: f.Hop, Window: f.Window, Reflect: f.Pad == spectral.PadReflect,
		Bands: c.bands, MinFreq: low, MaxFreq: high, MFCC: c.mfcc,
	})
	if err != nil {
		return nil, "", err
	}
	c.warnOfEmptyBands(rate, len(plan.EmptyBands()), "; use fewer --mels or a larger --win-length")
	used := plan.Config()
	return plan, fmt.Sprintf("Kaldi's %d bands · window %d · hop %d", c.bands, used.WindowLen, used.Hop), nil
}

func (c *melCommand) mel(dev *kernels.Device, f analysis.Framing, rate, low, high float64, shorterHop int) (bandPlan, string, error) {
	usual := max(f.WindowLen, analysis.LibrosaN)
	cfg := spectral.MelConfig{
		Rate: rate, N: cmp.Or(f.N, usual), WindowLen: f.WindowLen, Hop: f.Hop, Window: f.Window, Pad: f.Pad,
		Bands: c.bands, MinFreq: low, MaxFreq: high, MelScale: c.melScale, NoNorm: c.norm == "none",
		Magnitude: c.scale == "pcen", DB: c.scale == "db", TopDB: c.topDB, MFCC: c.mfcc,
	}
	if c.drawn && f.N == 0 && f.WindowLen == 0 {
		cfg.N = min(analysis.PowerOfTwo(0.048*rate), usual)
	}
	plan, err := spectral.NewMel(dev, cfg)
	for err == nil && f.N == 0 && cfg.N != 0 && len(plan.EmptyBands()) > 0 {
		if cfg.N *= 2; cfg.N > usual {
			cfg.N = 0 // the library's choice
		}
		plan, err = spectral.NewMel(dev, cfg)
	}
	if err == nil && f.Hop == 0 && shorterHop > 0 && shorterHop < plan.Config().Hop {
		cfg.N, cfg.Hop = plan.Config().N, shorterHop
		plan, err = spectral.NewMel(dev, cfg)
	}
	if err != nil {
		return nil, "", err
	}
	used := plan.Config()
	c.warnOfEmptyBands(rate, len(plan.EmptyBands()), fmt.Sprintf(" of --nfft %d; use fewer --mels or a larger --nfft", used.N))
	if used.N > usual && f.N == 0 && !c.drawn {
		c.Notef("at %.10g Hz the FFT size is %d, since a smaller one leaves mel bands empty; --nfft sets it", rate, used.N)
	}
	f.N, f.WindowLen, f.Hop = used.N, used.WindowLen, used.Hop
	scale := map[spectral.MelScale]string{spectral.MelSlaney: "Slaney", spectral.MelHTK: "HTK"}[c.melScale]
	return plan, fmt.Sprintf("%d %s mel bands · %v", c.bands, scale, f), nil
}

func (c *melCommand) warnOfEmptyBands(rate float64, empty int, rest string) {
	if empty == 0 {
		return
	}
	if _, said := c.warned.LoadOrStore(rate, true); !said {
		c.Warnf("at %.10g Hz, %d of the %d mel bands are empty, being narrower than a bin%s", rate, empty, c.bands, rest)
	}
}
