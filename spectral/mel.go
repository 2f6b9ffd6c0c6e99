package spectral

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral/window"
)

// MelConfig describes a [Mel]. Its zero fields have the defaults of
// librosa.feature.melspectrogram, except that Rate must be given and that the
// hop follows the window's length.
type MelConfig struct {
	Rate float64 // in Hz

	// The frames, as in [STFTConfig]. But if N is 0 and its default would leave a
	// band without a bin, as at 192 kHz, it is the next power of two that leaves
	// none, up to 65,536.
	N, WindowLen, Hop int
	Window            window.Window
	Pad               Padding

	Bands            int     // at most 4096; 0 means 128
	MinFreq, MaxFreq float64 // the outer edges of the bands in Hz; a MaxFreq of 0 means Rate/2
	MelScale         MelScale
	NoNorm           bool // the triangles have height 1, in place of area 1
	Magnitude        bool // the bands sum |X|, in place of |X|²

	// DB gives 10·log₁₀ of a power, or 20·log₁₀ of a magnitude, and no less than −100.
	DB bool
	// TopDB, if above 0, implies DB and raises every value to within that many
	// decibels of the largest in the whole signal. librosa's power_to_db and
	// mfcc use 80. A stream then gives its frames at the end.
	TopDB float64
	// MFCC, if above 0, implies DB and replaces each frame by that many
	// cepstral coefficients, the first of its orthonormal DCT-II.
	MFCC int
}

const (
	maxMelBands = 4096
	maxGrownN   = 1 << 16
)

// A Mel is a plan for mel spectrograms and cepstral coefficients. Its frames
// follow each other in time order.
type Mel struct {
	forms
	cfg     MelConfig
	stft    STFT
	bands   frameJob      // samples to bands
	cosines *kernels.Bank // nil without MFCC
	centres []float64
	empty   []int
}

// NewMel returns a plan that runs on dev, or on the CPU if dev is nil.
func NewMel(dev *kernels.Device, cfg MelConfig) (*Mel, error) {
	cfg.Bands, cfg.MaxFreq = cmp.Or(cfg.Bands, 128), cmp.Or(cfg.MaxFreq, cfg.Rate/2)
	cfg.DB = cfg.DB || cfg.TopDB > 0 || cfg.MFCC > 0
	if err := cfg.check(); err != nil {
		return nil, err
	}
	for grown := cfg; ; {
		p, err := newMel(dev, grown)
		if err != nil || cfg.N != 0 || len(p.empty) == 0 || p.cfg.N >= maxGrownN {
			return p, err
		}
		grown.N = 1 << bits.Len(uint(p.cfg.N))
	}
}

func newMel(dev *kernels.Device, cfg MelConfig) (*Mel, error) {
	scale, log := ScalePower, kernels.Log{Factor: 10, Floor: 1e-10}
	if cfg.Magnitude {
		scale, log = ScaleMagnitude, kernels.Log{Factor: 20, Floor: 1e-5}
	}
	stft, err := NewSTFT(dev, STFTConfig{
		Rate: cfg.Rate, N: cfg.N, WindowLen: cfg.WindowLen, Hop: cfg.Hop, Window: cfg.Window, Pad: cfg.Pad, Scale: scale,
	})
	if err != nil {
		return nil, err
	}
	cfg.N, cfg.WindowLen, cfg.Hop = stft.cfg.N, stft.cfg.WindowLen, stft.cfg.Hop

	edges := melEdges(cfg)
	bands := melBands(cfg, edges, func(hz float64) float64 { return hz })
	p := &Mel{cfg: cfg, centres: edges[1 : cfg.Bands+1], empty: emptyBands(bands)}
	if stft.template.Bank, err = kernels.NewBank(stft.Bins(), bands); err != nil {
		return nil, fmt.Errorf("spectral: %d mel bands of an FFT of size %d: %w", cfg.Bands, cfg.N, err)
	}
	if cfg.DB {
		stft.template.Log = log
	}
	if cfg.MFCC > 0 {
		if p.cosines, err = cosineBank(cfg.MFCC, cfg.Bands, func(float64) float64 { return 1 }); err != nil {
			return nil, err
		}
	}
	p.stft, p.bands = *stft, stft.frameJob
	p.bands.width, p.bands.limits = cfg.Bands, max(stft.limits, notHuge)
	all := p.bands
	all.width, all.op = p.Width(), func(dst kernels.Buffer, b frameBlock) kernels.Op {
		return p.finishOp(dst, b.signalFrames(), func(levels kernels.Buffer) kernels.Op { return p.bands.op(levels, b) })
	}
	if p.forms = all.forms(); cfg.TopDB > 0 { // all holds only for blocks that are whole signals
		p.apply, p.batchOp, p.stream = p.applyLimited, p.batchLimited, p.streamLimited
	}
	return p, nil
}

func (cfg MelConfig) check() error {
	if err := checkRate(cfg.Rate); err != nil {
		return err
	}
	switch {
	case cfg.Bands < 1 || cfg.Bands > maxMelBands:
		return fmt.Errorf("spectral: there are %d mel bands; want 1 to %d", cfg.Bands, maxMelBands)
	case !(cfg.MaxFreq > 0 && cfg.MaxFreq <= cfg.Rate/2):
		return fmt.Errorf("spectral: the highest frequency is %g Hz; want above 0 and at most the Nyquist frequency, %g Hz", cfg.MaxFreq, cfg.Rate/2)
	case !(cfg.MinFreq >= 0 && cfg.MaxFreq-cfg.MinFreq > 1e-9*cfg.Rate):
		return fmt.Errorf("spectral: the lowest frequency is %g Hz; want 0 or more, and below the highest, %g Hz", cfg.MinFreq, cfg.MaxFreq)
	case cfg.MelScale != MelSlaney && cfg.MelScale != MelHTK:
		return fmt.Errorf("spectral: MelScale is %d; want MelSlaney or MelHTK", int(cfg.MelScale))
	case !(cfg.TopDB >= 0 && cfg.TopDB <= math.MaxFloat32):
		return fmt.Errorf("spectral: TopDB is %g; want a positive range in dB, or 0 for none", cfg.TopDB)
	case cfg.MFCC < 0 || cfg.MFCC > cfg.Bands:
		return fmt.Errorf("spectral: there are %d cepstral coefficients; want at most the number of bands, %d, or 0 for none", cfg.MFCC, cfg.Bands)
	}
	return nil
}

// finishOp returns the op for clips of the given frames, whose bands come from the op that bands returns.
func (p *Mel) finishOp(dst kernels.Buffer, frames []int, bands func(levels kernels.Buffer) kernels.Op) kernels.Op {
	levels := dst
	if p.cosines != nil {
		levels = kernels.Temp(sum(frames) * p.cfg.Bands)
	}
	ops := kernels.Sequence{bands(levels)}
	if p.cfg.TopDB > 0 {
		ops = append(ops, limitClips(levels, frames, float32(p.cfg.TopDB)))
	}
	if p.cosines != nil {
		ops = append(ops, kernels.Bands{Dst: dst, Src: levels, Bank: p.cosines})
	}
	return ops
}

func (p *Mel) batchLimited(dst, src kernels.Buffer, lengths []int) kernels.Op {
	return p.finishOp(dst, mapInts(lengths, p.Frames), func(levels kernels.Buffer) kernels.Op { return p.bands.batchOp(levels, src, lengths) })
}

func (p *Mel) applyLimited(ctx context.Context, dev *kernels.Device, dst, src []float32) error {
	levels, bands := dst, p.bands
	if p.cosines != nil {
		levels = make([]float32, bands.outputFor(len(src)))
	}
	bands.dev = dev
	if err := bands.forward(ctx, levels, src); err != nil {
		return err
	}
	peak := p.newPeak(dev)
	peak.observe(levels)
	_, err := peak.finish(ctx, dst[:0], levels)
	return err
}

func (p *Mel) streamLimited() *FrameStream {
	return Chain(p.bands.newStream(), &FrameStream{stage: &secondPass{summary: p.newPeak(p.dev), width: p.cfg.Bands}})
}

// A melPeak is the summary that TopDB needs: the greatest level of a signal.
type melPeak struct {
	plan *Mel
	cpu  *kernels.Device
	top  float32
}

func (p *Mel) newPeak(dev *kernels.Device) *melPeak {
	return &melPeak{p, hostOf(dev), -math.MaxFloat32}
}

func (m *melPeak) reset() { m.top = -math.MaxFloat32 }

func (m *melPeak) observe(levels []float32) {
	if len(levels) > 0 {
		m.top = max(m.top, vec.MaxOf(levels))
	}
}

// finish works on the CPU. The levels are in Go's memory, and it has little to do.
func (m *melPeak) finish(ctx context.Context, dst, levels []float32) ([]float32, error) {
	p, least := m.plan, m.top-float32(m.plan.cfg.TopDB)
	for i, v := range levels {
		levels[i] = max(v, least)
	}
	if p.cosines == nil {
		return append(dst, levels...), nil
	}
	out := grow(dst, len(levels)/p.cfg.Bands*p.cfg.MFCC)
	return out, m.cpu.Run(ctx, kernels.Bands{Dst: kernels.Wrap(out[len(dst):]), Src: kernels.Wrap(levels), Bank: p.cosines})
}

// Config returns the plan's settings, with the defaults filled in.
func (p *Mel) Config() MelConfig { return p.cfg }

// Width returns the number of values in a frame: MFCC if that is set, else Bands.
func (p *Mel) Width() int { return cmp.Or(p.cfg.MFCC, p.cfg.Bands) }

// Frames returns the number of frames in a signal of the given length, as [STFT.Frames] does.
func (p *Mel) Frames(samples int) int { return p.stft.Frames(samples) }

// Frequencies returns the frequency of each band's peak in Hz.
func (p *Mel) Frequencies() []float64 { return slices.Clone(p.centres) }

// Time returns the time of a frame's centre in seconds from the first sample.
func (p *Mel) Time(frame int) float64 { return p.stft.Time(frame) }

// EmptyBands returns the indices of the bands that are so narrow that they hold
// no bin, and so always read as silence. The remedy is fewer bands or a larger N.
func (p *Mel) EmptyBands() []int { return slices.Clone(p.empty) }
