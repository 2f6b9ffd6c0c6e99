package spectral

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral/window"
)

// Padding says how frames meet the ends of a signal.
type Padding int

// The paddings.
const (
	// PadZero centres frame f on sample f·hop, with zeros outside the signal.
	PadZero Padding = iota
	// PadReflect centres frames likewise, and mirrors the signal about its first and last sample.
	PadReflect
	// PadNone starts frame f at sample f·hop, and has only frames that lie wholly within the signal.
	PadNone
)

// String returns "zero", "reflect" or "none".
func (p Padding) String() string { return enumName("Padding", int(p), "zero", "reflect", "none") }

// Scale says what an [STFT] gives for each bin X of a windowed frame.
type Scale int

// The scales. The first three are not normalised, as in librosa.
const (
	ScaleComplex   Scale = iota // X; a frame is a split row
	ScaleMagnitude              // |X|
	ScalePower                  // |X|²
	// ScaleDBFS is the level in decibels at which a sine of amplitude 1 on a
	// bin reads 0, whatever the window and size. So do a constant 1 in the DC
	// bin and an I/Q tone of magnitude 1. Silence reads [FloorDBFS].
	ScaleDBFS
)

// FloorDBFS is the lowest level that [ScaleDBFS] gives, to within rounding.
const FloorDBFS = -200

// String returns "complex", "magnitude", "power" or "dbfs".
func (s Scale) String() string {
	return enumName("Scale", int(s), "complex", "magnitude", "power", "dbfs")
}

// STFTConfig describes an [STFT]. The zero value has librosa's defaults.
type STFTConfig struct {
	// Rate is the sample rate in Hz. It affects only Frequencies and Time; 0 means 1.
	Rate float64
	// N is the FFT size, any from 1 to 2²⁶. 0 means the window's length if that is given, else 2048.
	N int
	// WindowLen is at most N; 0 means N, or the length of a custom window.
	// A shorter window is centred in the frame, with zeros round it.
	WindowLen int
	// Hop is the samples from one frame to the next. 0 means WindowLen/4.
	Hop    int
	Window window.Window // periodic Hann unless set
	Pad    Padding
	Scale  Scale
	// Detrend is removed from all N samples of each frame. PadZero makes a step of
	// an offset at the signal's ends, and the other paddings do not. Such frames have no inverse.
	Detrend Detrend
	// IQ makes the signal complex, one split row, and the spectrum two-sided:
	// N bins, from DC up through the positive frequencies and then the negative.
	IQ bool
}

// An STFT is a plan for the short-time Fourier transform and its inverse.
// Its frames follow each other in time order.
type STFT struct {
	frameJob
	cfg        STFTConfig
	template   kernels.STFT // all but the signal and its frames
	notInverse error        // why the plan has no inverse, if it has none
}

// NewSTFT returns a plan that runs on dev, or on the CPU if dev is nil.
func NewSTFT(dev *kernels.Device, cfg STFTConfig) (*STFT, error) {
	cfg.Rate = cmp.Or(cfg.Rate, 1)
	if err := checkRate(cfg.Rate); err != nil {
		return nil, err
	}
	if cfg.Pad < PadZero || cfg.Pad > PadNone {
		return nil, fmt.Errorf("spectral: Pad is %d; want PadZero, PadReflect or PadNone", int(cfg.Pad))
	}
	if err := cfg.Detrend.check(); err != nil {
		return nil, err
	}
	s, err := frameSizes{cfg.N, cfg.WindowLen, cfg.Hop}.resolve(cfg.Window, 2048, func(n int) int { return max(1, n/4) })
	if err != nil {
		return nil, err
	}
	cfg.N, cfg.WindowLen, cfg.Hop = s.n, s.windowLen, s.hop
	t, values, err := newTaper(cfg.Window, s.windowLen, (s.n-s.windowLen)/2, s.n)
	if err != nil {
		return nil, err
	}

	p := &STFT{cfg: cfg, template: kernels.STFT{Window: t.frame, N: s.n, Hop: s.hop, Reflect: cfg.Pad == PadReflect, Detrend: int(cfg.Detrend)}}
	p.frameJob = frameJob{
		dev: dev, framing: framing{n: s.n, hop: s.hop, paired: cfg.IQ}, group: 1, width: p.Bins(), takesRows: true,
		op: func(dst kernels.Buffer, b frameBlock) kernels.Op { return b.transform(p.template, dst) },
	}
	if cfg.Pad == PadReflect {
		p.edge = kernels.EdgeReflect
	}
	if cfg.Pad != PadNone {
		p.lead, p.tail = s.n/2, s.n/2
	}
	if err := p.setScale(t); err != nil {
		return nil, err
	}
	p.notInverse = checkInverse(cfg, values)
	return p, nil
}

func (p *STFT) setScale(t taper) error {
	o := &p.template
	switch p.cfg.Scale {
	case ScaleComplex:
		p.width *= 2
	case ScaleMagnitude:
		o.Output, p.limits = kernels.OutputMagnitude, notHugeOrFaint
	case ScalePower:
		o.Output = kernels.OutputPower
	case ScaleDBFS:
		gain, err := t.toneGain()
		if err != nil {
			return err
		}
		o.Output, o.Log = kernels.OutputPower, kernels.Log{Factor: 10, Floor: 1e-20}
		o.Gain, o.EdgeGain, p.limits = float32(gain), float32(gain), notHuge
		if !p.cfg.IQ {
			o.Gain *= 4 // half of a sine's amplitude lies in its mirror bin
		}
	default:
		return fmt.Errorf("spectral: Scale is %d; want ScaleComplex, ScaleMagnitude, ScalePower or ScaleDBFS", int(p.cfg.Scale))
	}
	return nil
}

// kernel returns the op that writes the frames of b to dst.
func (p *STFT) kernel(dst kernels.Buffer, b frameBlock) kernels.STFT {
	return b.fill(p.template, dst)
}

// Config returns the plan's settings, with the defaults filled in.
func (p *STFT) Config() STFTConfig { return p.cfg }

// Bins returns the number of bins in a frame: N/2+1, or N for I/Q.
func (p *STFT) Bins() int { return countBins(p.cfg.N, p.cfg.IQ) }

// Frames returns the number of frames in a signal of the given length. As in
// librosa it is 1 + (samples + padding − N)/Hop, where the padding is N/2,
// rounded down, at each end. It is 0 if the padded signal is shorter than N.
func (p *STFT) Frames(samples int) int { return p.frames(samples) }

// OutputLen returns the float32s that the transform of inputLen float32s has.
func (p *STFT) OutputLen(inputLen int) int { return p.outputFor(inputLen) }

// Frequencies returns the frequency of each bin in Hz.
func (p *STFT) Frequencies() []float64 { return binFrequencies(p.cfg.N, p.cfg.Rate, p.cfg.IQ) }

// Time returns the time of a frame's centre in seconds from the first sample.
func (p *STFT) Time(frame int) float64 {
	return (float64(frame)*float64(p.hop) + float64(p.n/2-p.lead)) / cmp.Or(p.cfg.Rate, 1)
}

// Forward writes the frames of src to dst, which must hold OutputLen(len(src))
// values and must not overlap src.
func (p *STFT) Forward(dst, src []float32) error {
	return p.ForwardContext(context.Background(), dst, src)
}

// ForwardContext is Forward with a context that can cancel it.
func (p *STFT) ForwardContext(ctx context.Context, dst, src []float32) error {
	return p.forward(ctx, dst, src)
}

// ForwardOp returns Forward as an op on buffers.
func (p *STFT) ForwardOp(dst, src kernels.Buffer) kernels.Op { return p.forwardOp(dst, src) }

// ForwardBatch writes to each dst[i] what Forward gives for src[i] alone, as [Mel.ApplyBatch] does.
func (p *STFT) ForwardBatch(ctx context.Context, dst, src [][]float32) error {
	f := p.forms()
	return f.ApplyBatch(ctx, dst, src)
}

// ForwardBatchOp returns ForwardBatch as an op on buffers. The clips lie end to
// end in src, with the given numbers of float32s, and their frames likewise in dst.
func (p *STFT) ForwardBatchOp(dst, src kernels.Buffer, lengths []int) kernels.Op {
	f := p.forms()
	return f.ApplyBatchOp(dst, src, lengths)
}

// NewStream returns Forward as a stream.
func (p *STFT) NewStream() *FrameStream { return p.newStream() }
