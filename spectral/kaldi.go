package spectral

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral/window"
)

// KaldiConfig describes a [Kaldi]. The zero value has the defaults of
// torchaudio.compliance.kaldi, for samples that were read as 16-bit integers.
type KaldiConfig struct {
	Rate float64 // in Hz; 0 means 16000

	// WindowLen and Hop are in samples; 0 means 25 ms and 10 ms, rounded down.
	// The FFT size is the power of two that holds the window.
	WindowLen, Hop int
	// Window is made symmetric. Unless set it is Kaldi's "povey", Hann to the power 0.85.
	Window window.Window
	// Reflect is Kaldi's snip_edges=false: frame f is centred on sample
	// f·Hop + Hop/2, and the signal is mirrored at its ends, whose samples repeat.
	// Otherwise frame f starts at f·Hop, and lies wholly within the signal.
	Reflect bool
	// Emphasis is the pre-emphasis coefficient, at most 1. 0 means 0.97, and a negative value none.
	Emphasis float64
	// FullScale is what a sample of 1 stands for. 0 means 32768, as Kaldi reads a
	// file. Models that were trained on samples within ±1 want 1.
	FullScale float64

	Bands int // at most 4096; 0 means 23. Most neural models take 80
	// MinFreq and MaxFreq are the outer edges of the bands in Hz. A MinFreq of 0
	// means 20, and a negative one 0. A MaxFreq of 0 or less is counted from Rate/2.
	MinFreq, MaxFreq float64
	// MFCC, if above 0, replaces each frame by that many cepstral coefficients,
	// with a lifter of 22. The first is C0, not the frame's energy.
	MFCC int
}

// A Kaldi is a plan for the log filter banks and cepstral coefficients of the
// Kaldi toolkit, which most speech models other than Whisper take.
//
// Each frame loses its mean, and is then pre-emphasised and windowed. Its power
// goes through triangles of height 1 on the HTK mel scale, and a band's value is
// the natural logarithm of that, but of no less than 2⁻²³. There is no dither.
type Kaldi struct {
	forms
	cfg      KaldiConfig
	template kernels.STFT
	cosines  *kernels.Bank // nil without MFCC
	lead     int
	centres  []float64
	empty    []int
}

// NewKaldi returns a plan that runs on dev, or on the CPU if dev is nil.
func NewKaldi(dev *kernels.Device, cfg KaldiConfig) (*Kaldi, error) {
	cfg.Rate, cfg.Bands, cfg.FullScale = cmp.Or(cfg.Rate, 16000), cmp.Or(cfg.Bands, 23), cmp.Or(cfg.FullScale, 32768)
	cfg.Emphasis, cfg.MinFreq = cmp.Or(cfg.Emphasis, 0.97), cmp.Or(cfg.MinFreq, 20)
	if cfg.MaxFreq <= 0 {
		cfg.MaxFreq += cfg.Rate / 2
	}
	bank := MelConfig{Rate: cfg.Rate, Bands: cfg.Bands, MinFreq: max(cfg.MinFreq, 0), MaxFreq: cfg.MaxFreq, MelScale: MelHTK, NoNorm: true, MFCC: cfg.MFCC}
	if err := bank.check(); err != nil {
		return nil, err
	}
	milliseconds := func(n float64) int { return int(min(cfg.Rate*n/1000, 2*kernels.MaxFFT)) }
	cfg.WindowLen, cfg.Hop = cmp.Or(cfg.WindowLen, cfg.Window.Len(), milliseconds(25)), cmp.Or(cfg.Hop, milliseconds(10))
	if err := cfg.check(); err != nil {
		return nil, err
	}
	bank.N = 1 << bits.Len(uint(cfg.WindowLen-1))
	taper, err := cfg.taper(bank.N)
	if err != nil {
		return nil, err
	}
	p := &Kaldi{cfg: cfg, template: kernels.STFT{
		Window: taper.frame, N: bank.N, Hop: cfg.Hop, Detrend: 1, DetrendLen: cfg.WindowLen, Emphasis: float32(max(cfg.Emphasis, 0)),
		Output: kernels.OutputPower, Log: kernels.Log{Factor: math.Ln10, Floor: 0x1p-23},
	}}
	edges := melEdges(bank)
	bands := melBands(bank, edges, MelHTK.FromHz)
	p.centres, p.empty = edges[1:cfg.Bands+1], emptyBands(bands)
	if p.template.Bank, err = kernels.NewBank(bank.N/2+1, bands); err != nil {
		return nil, fmt.Errorf("spectral: %d mel bands of an FFT of size %d: %w", cfg.Bands, bank.N, err)
	}
	if cfg.MFCC > 0 {
		const lifter = 22
		if p.cosines, err = cosineBank(cfg.MFCC, cfg.Bands, func(k float64) float64 { return 1 + lifter/2*math.Sin(math.Pi*k/lifter) }); err != nil {
			return nil, err
		}
	}

	j := frameJob{
		dev: dev, framing: framing{n: cfg.WindowLen, hop: cfg.Hop}, group: 1, width: p.Width(), op: p.blockOp,
		overrun: bank.N - cfg.WindowLen, edge: kernels.EdgeSymmetric, takesRows: !cfg.Reflect, limits: notHuge,
	}
	if cfg.Reflect { // there are (samples + Hop/2)/Hop frames
		j.lead = j.n/2 - j.hop/2
		j.tail = j.n - j.lead + j.hop/2 - j.hop
	}
	p.forms, p.lead = j.forms(), j.lead
	return p, nil
}

func (cfg KaldiConfig) check() error {
	switch {
	case cfg.WindowLen < 3 || cfg.WindowLen > kernels.MaxFFT:
		return fmt.Errorf("spectral: at %g Hz the window length is %d; want 3 to %d", cfg.Rate, cfg.WindowLen, kernels.MaxFFT)
	case cfg.Hop < 1 || cfg.Hop > kernels.MaxFFT:
		return fmt.Errorf("spectral: at %g Hz the hop is %d; want 1 to %d samples", cfg.Rate, cfg.Hop, kernels.MaxFFT)
	case !(cfg.Emphasis <= 1):
		return fmt.Errorf("spectral: Emphasis is %g; want at most 1", cfg.Emphasis)
	case !(cfg.FullScale >= 0x1p-32 && cfg.FullScale <= 0x1p32):
		return fmt.Errorf("spectral: FullScale is %g; want 2⁻³² to 2³²", cfg.FullScale)
	}
	return nil
}

// taper returns the window, times FullScale, at the start of a frame of n samples.
func (cfg KaldiConfig) taper(n int) (taper, error) {
	values, err := cfg.Window.Symmetric().Values(cfg.WindowLen)
	if err != nil {
		return taper{}, fmt.Errorf("spectral: %w", err)
	}
	for i, v := range values {
		if cfg.Window == (window.Window{}) {
			v = math.Pow(max(v, 0), 0.85)
		}
		values[i] = v * cfg.FullScale
	}
	t, _, err := newTaper(window.Custom(values), cfg.WindowLen, 0, n)
	return t, err
}

func (p *Kaldi) blockOp(dst kernels.Buffer, b frameBlock) kernels.Op {
	var ops kernels.Sequence
	if span := (b.frames-1)*p.cfg.Hop + p.cfg.WindowLen; p.cfg.Reflect && (b.start < 0 || b.start+span > b.a.Len()) {
		mirrored := kernels.Temp(span)
		cuts := []kernels.Cut{{N: b.a.Len(), Start: b.start, Len: span}}
		ops = append(ops, kernels.Gather{Dst: mirrored, Src: b.a, Cuts: cuts, Edge: kernels.EdgeSymmetric})
		b.a, b.start = mirrored, 0
	}
	if p.cosines == nil {
		return append(ops, b.transform(p.template, dst))
	}
	levels := kernels.Temp(sum(b.signalFrames()) * p.cfg.Bands)
	return append(ops, b.transform(p.template, levels), kernels.Bands{Dst: dst, Src: levels, Bank: p.cosines})
}

// Config returns the plan's settings, with the defaults filled in.
func (p *Kaldi) Config() KaldiConfig { return p.cfg }

// Width returns the number of values in a frame: MFCC if that is set, else Bands.
func (p *Kaldi) Width() int { return cmp.Or(p.cfg.MFCC, p.cfg.Bands) }

// Frames returns the number of frames in a signal of the given length.
func (p *Kaldi) Frames(samples int) int { return p.OutputLen(samples) / max(p.Width(), 1) }

// Frequencies returns the frequency of each band's peak in Hz.
func (p *Kaldi) Frequencies() []float64 { return slices.Clone(p.centres) }

// Time returns the time of a frame's centre in seconds from the first sample.
func (p *Kaldi) Time(frame int) float64 {
	return (float64(frame)*float64(p.cfg.Hop) + float64(p.cfg.WindowLen/2-p.lead)) / cmp.Or(p.cfg.Rate, 1)
}

// EmptyBands returns the indices of the bands that hold no bin, and so always
// read as silence, as they do in torchaudio. The remedy is fewer bands.
func (p *Kaldi) EmptyBands() []int { return slices.Clone(p.empty) }
