package spectral

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/kernels"
)

// CQTConfig describes a [CQT]. Its zero fields have the defaults of librosa.cqt
// or, with Chroma, of librosa.feature.chroma_cqt with a tuning of 0. Rate must be given.
type CQTConfig struct {
	Rate float64 // in Hz
	Hop  int     // in samples, any from 1 to 2²⁰; 0 means 512

	MinFreq       float64 // of the first bin in Hz; 0 means C1, 32.70 Hz
	BinsPerOctave int     // at most 1200; 0 means 12, or 36 with Chroma
	// Bins is at most 4096. 0 means seven octaves, or as many bins as lie under the Nyquist frequency.
	Bins int

	// Scale is as for an STFT. X is librosa's, for which a sine of amplitude 1
	// has the magnitude √L/2 in a bin whose window has L samples.
	Scale Scale
	// Chroma replaces each frame by the summed magnitudes of the 12 pitch classes,
	// from C to B, over the largest of them. Silence gives zeros. BinsPerOctave must
	// be a multiple of 12, and Scale is ignored.
	Chroma bool
}

// A CQT is a plan for the constant-Q transform, whose bins are evenly spaced in
// pitch, and for chroma. Its frames follow each other in time order.
//
// Frame f is centred on sample f·Hop, with zeros outside the signal. With t the
// samples from there, and a window of L = Q·Rate/hz samples, the bin at hz is
//
//	X = 2/√L · Σ x[t]·cos²(πt/L)·exp(−2πi·Q·t/L)    for |t| < L/2
//
// Q is (r²+1)/(r²−1), where r is the ratio of neighbouring bins. The lower bins are
// taken from the signal at lower rates, which leaves an error 80 dB under its level.
type CQT struct {
	forms
	cfg     CQTConfig
	centres []float64
	levels  []cqtLevel
	fold    kernels.Buffer // for chroma, 12 rows of Bins weights
}

const (
	maxCQTBins      = 4096
	maxCQTHop       = 1 << 20
	maxCQTPerOctave = 1200
	pitchClasses    = 12
)

// pitchC1 is the frequency of the note C1 in Hz, 45 semitones under 440 Hz.
var pitchC1 = 440 * math.Exp2(-45.0/pitchClasses)

// NewCQT returns a plan that runs on dev, or on the CPU if dev is nil.
func NewCQT(dev *kernels.Device, cfg CQTConfig) (*CQT, error) {
	if cfg.Chroma {
		cfg.BinsPerOctave, cfg.Scale = cmp.Or(cfg.BinsPerOctave, 3*pitchClasses), ScaleMagnitude
	}
	cfg.Hop, cfg.MinFreq, cfg.BinsPerOctave = cmp.Or(cfg.Hop, 512), cmp.Or(cfg.MinFreq, pitchC1), cmp.Or(cfg.BinsPerOctave, pitchClasses)
	if err := cfg.check(); err != nil {
		return nil, err
	}
	// A bin fits if its noise bandwidth, 1.5/Q of its frequency, lies under the Nyquist frequency.
	fitting := max(0, 1+int(math.Floor(float64(cfg.BinsPerOctave)*math.Log2(cfg.Rate/2/(1+0.75/cfg.q())/cfg.MinFreq))))
	if cfg.Bins = cmp.Or(cfg.Bins, max(1, min(7*cfg.BinsPerOctave, fitting, maxCQTBins))); cfg.Bins > fitting {
		return nil, fmt.Errorf("spectral: %d bins from %.5g Hz reach %.5g Hz; only %d fit under the Nyquist frequency, %g Hz",
			cfg.Bins, cfg.MinFreq, cfg.frequency(cfg.Bins-1), fitting, cfg.Rate/2)
	}
	p := &CQT{cfg: cfg, centres: make([]float64, cfg.Bins)}
	for i := range p.centres {
		p.centres[i] = cfg.frequency(i)
	}
	var err error
	if p.levels, err = cfg.levels(); err != nil {
		return nil, err
	}
	if cfg.Chroma {
		p.fold = cfg.fold()
	}
	reach, scratch := p.levels[0].reach, 0
	for _, l := range p.levels {
		for _, g := range l.groups {
			scratch = max(scratch, g.n)
		}
	}
	p.forms = frameJob{
		dev: dev, framing: framing{n: 2 * reach, hop: cfg.Hop, lead: reach, tail: reach},
		group: 1, width: p.Width(), scratch: cfg.Hop + scratch + 3*cfg.Bins, op: p.blockOp,
	}.forms()
	return p, nil
}

func (cfg CQTConfig) check() error {
	switch err := checkRate(cfg.Rate); {
	case err != nil:
		return err
	case cfg.Hop < 1 || cfg.Hop > maxCQTHop:
		return fmt.Errorf("spectral: the hop is %d; want 1 to %d samples", cfg.Hop, maxCQTHop)
	case cfg.BinsPerOctave < 1 || cfg.BinsPerOctave > maxCQTPerOctave:
		return fmt.Errorf("spectral: there are %d bins an octave; want 1 to %d", cfg.BinsPerOctave, maxCQTPerOctave)
	case cfg.Chroma && cfg.BinsPerOctave%pitchClasses != 0:
		return fmt.Errorf("spectral: there are %d bins an octave; chroma takes a multiple of 12", cfg.BinsPerOctave)
	case cfg.Bins < 0 || cfg.Bins > maxCQTBins:
		return fmt.Errorf("spectral: there are %d bins; want 1 to %d", cfg.Bins, maxCQTBins)
	case !(cfg.MinFreq > 0 && cfg.MinFreq < cfg.Rate/2):
		return fmt.Errorf("spectral: the lowest frequency is %g Hz; want it between 0 and the Nyquist frequency, %g Hz", cfg.MinFreq, cfg.Rate/2)
	case cfg.q()*cfg.Rate/cfg.MinFreq > maxCQTWindow:
		return fmt.Errorf("spectral: the lowest frequency is %g Hz; at this rate want %.3g Hz or more, whose window has the limit of %d samples",
			cfg.MinFreq, cfg.q()*cfg.Rate/maxCQTWindow, maxCQTWindow)
	case cfg.Scale < ScaleComplex || cfg.Scale > ScaleDBFS:
		return fmt.Errorf("spectral: Scale is %d; want ScaleComplex, ScaleMagnitude, ScalePower or ScaleDBFS", int(cfg.Scale))
	}
	return nil
}

// q returns the cycles in a bin's window.
func (cfg CQTConfig) q() float64 { return 1 / math.Tanh(math.Ln2/float64(cfg.BinsPerOctave)) }

func (cfg CQTConfig) frequency(bin int) float64 {
	return cfg.MinFreq * math.Exp2(float64(bin)/float64(cfg.BinsPerOctave))
}

// fold gives each bin to the nearest semitone, counted from the note nearest to MinFreq.
func (cfg CQTConfig) fold() kernels.Buffer {
	first := int(math.Round(pitchClasses*math.Log2(cfg.MinFreq/pitchC1)))%pitchClasses + pitchClasses
	fold, perNote := make([]float32, pitchClasses*cfg.Bins), cfg.BinsPerOctave/pitchClasses
	for bin := range cfg.Bins {
		fold[(first+(bin+perNote/2)/perNote)%pitchClasses*cfg.Bins+bin] = 1
	}
	return kernels.Constant(fold)
}

func (p *CQT) blockOp(dst kernels.Buffer, b frameBlock) kernels.Op {
	frames, bins := b.frames, p.cfg.Bins
	tracks := kernels.Temp(bins * 2 * frames) // for each bin, a split row of all frames
	ops := cqtOps(tracks, b.a, p.levels, b.start+p.levels[0].reach, frames)
	if p.cfg.Scale == ScaleComplex {
		return append(ops, kernels.Permute{Dst: dst, Src: tracks, Shape: []int{bins, 2, frames}})
	}
	const power = "real(x)*real(x) + imag(x)*imag(x)"
	expr := [...]string{ScaleMagnitude: "abs(x)", ScalePower: power, ScaleDBFS: "20 * log10(max(abs(x), 1e-10))"}[p.cfg.Scale]
	levels, spectra := kernels.Temp(bins*frames), dst
	if p.cfg.Chroma {
		spectra = kernels.Temp(frames * bins)
	}
	ops = append(ops,
		kernels.Map{Dst: levels, Expr: expr, Width: frames, Args: []kernels.Arg{kernels.ComplexArg("x", tracks)}},
		kernels.Permute{Dst: spectra, Src: levels, Shape: []int{bins, frames}})
	if !p.cfg.Chroma {
		return ops
	}
	tops := kernels.Temp(frames)
	return append(ops,
		kernels.Linear{Dst: dst, Src: spectra, Weight: p.fold, Rows: frames, In: bins, Out: pitchClasses},
		kernels.Reduce{Dst: tops, Src: dst, Width: pitchClasses, Kind: kernels.ReduceMax},
		kernels.Map{Dst: dst, Expr: "x / max(top, 1e-30)", Width: pitchClasses, Args: []kernels.Arg{kernels.RealArg("x", dst), kernels.RowArg("top", tops)}})
}

// Config returns the plan's settings, with the defaults filled in.
func (p *CQT) Config() CQTConfig { return p.cfg }

// Width returns the number of values in a frame: Bins, twice that for
// [ScaleComplex], or 12 for chroma.
func (p *CQT) Width() int {
	switch {
	case p.cfg.Chroma:
		return pitchClasses
	case p.cfg.Scale == ScaleComplex:
		return 2 * p.cfg.Bins
	}
	return p.cfg.Bins
}

// Frames returns the number of frames in a signal of the given length.
func (p *CQT) Frames(samples int) int { return p.OutputLen(samples) / max(p.Width(), 1) }

// Frequencies returns the frequency of each bin in Hz.
func (p *CQT) Frequencies() []float64 { return slices.Clone(p.centres) }

// Time returns the time of a frame's centre in seconds from the first sample.
func (p *CQT) Time(frame int) float64 {
	return float64(frame) * float64(p.cfg.Hop) / cmp.Or(p.cfg.Rate, 1)
}
