package spectral

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/spectro/spectro/kernels"
)

// The sizes of Whisper's input.
const (
	WhisperRate   = 16000 // in Hz
	WhisperFrames = 3000  // in a piece of 30 s
)

const (
	whisperHop   = 160
	whisperPiece = WhisperFrames * whisperHop

	maxWhisperRate = 1 << 21 // a piece of input is then 240 MiB
)

// WhisperConfig describes a [Whisper].
type WhisperConfig struct {
	Rate  int // of the input in Hz, at most 2²¹; 0 means 16000
	Bands int // 80 or, for large-v3, 128; 0 means 80
}

// A Whisper is a plan for the input features of OpenAI's Whisper models.
//
// It brings a mono signal to 16 kHz as a [Resampler] does, and cuts it into
// pieces of 30 s, the last padded with zeros. Each piece gives [WhisperFrames]
// frames of Slaney mel bands, from reflected Hann frames of 400 samples at a
// hop of 160. A band's value is (x+4)/4, where x is log₁₀ of its power, but no
// less than −10, nor than the piece's largest x less 8.
//
// The result is pieces × frames × bands; the models take each piece transposed.
type Whisper struct {
	cfg       WhisperConfig
	mel       Mel
	resampler *Resampler
	job       frameJob // its frames are the pieces
}

// NewWhisper returns a plan that runs on dev, or on the CPU if dev is nil.
func NewWhisper(dev *kernels.Device, cfg WhisperConfig) (*Whisper, error) {
	cfg.Rate, cfg.Bands = cmp.Or(cfg.Rate, WhisperRate), cmp.Or(cfg.Bands, 80)
	if cfg.Bands != 80 && cfg.Bands != 128 {
		return nil, fmt.Errorf("spectral: there are %d mel bands; Whisper takes 80 or 128", cfg.Bands)
	}
	if cfg.Rate < 1 || cfg.Rate > maxWhisperRate {
		return nil, fmt.Errorf("spectral: Rate is %d; want the sample rate in Hz, 1 to %d", cfg.Rate, maxWhisperRate)
	}
	resampler, err := NewResampler(dev, ResamplerConfig{From: cfg.Rate, To: WhisperRate})
	if err != nil {
		return nil, err
	}
	mel, err := NewMel(dev, MelConfig{Rate: WhisperRate, N: 400, Hop: whisperHop, Pad: PadReflect, Bands: cfg.Bands})
	if err != nil {
		return nil, err
	}
	// A piece's samples at 16 kHz depend on its 30 s of input and on the resampler's reach round them.
	hop, before, after := whisperPiece/WhisperRate*cfg.Rate, int(resampler.lookBack()), resampler.taps/2
	p := &Whisper{cfg: cfg, mel: *mel, resampler: resampler}
	p.job = frameJob{
		dev: dev, framing: framing{n: before + hop + after, hop: hop, lead: before, tail: hop + after - 1},
		group: 1, width: WhisperFrames * cfg.Bands, op: p.blockOp,
	}
	return p, nil
}

func (p *Whisper) blockOp(dst kernels.Buffer, b frameBlock) kernels.Op {
	if b.frames == 0 {
		return kernels.Sequence{}
	}
	first := b.start + p.job.lead
	n := min(b.frames*whisperPiece, p.resampler.OutputLen(b.a.Len()-first))
	if p.cfg.Rate == WhisperRate {
		return p.piecesOp(dst, b.a.Slice(first, first+n))
	}
	resampled := kernels.Temp(n)
	return kernels.Sequence{p.resampler.part(resampled, b.a, int64(-first), 0), p.piecesOp(dst, resampled)}
}

// piecesOp returns the op for pieces at 16 kHz, of which the last may be short.
func (p *Whisper) piecesOp(dst, src kernels.Buffer) kernels.Op {
	whole, rest := src.Len()/whisperPiece, src.Len()%whisperPiece
	var ops kernels.Sequence
	if whole > 0 {
		ops = append(ops, p.wholePiecesOp(dst.Slice(0, whole*p.job.width), src.Slice(0, whole*whisperPiece)))
	}
	if rest > 0 {
		padded := kernels.Temp(whisperPiece)
		ops = append(ops,
			kernels.Copy{Dst: padded.Slice(0, rest), Src: src.Slice(src.Len()-rest, src.Len())},
			kernels.Copy{Dst: padded.Slice(rest, whisperPiece), Src: silentPiece().Slice(rest, whisperPiece)},
			p.wholePiecesOp(dst.Slice(whole*p.job.width, dst.Len()), padded))
	}
	return ops
}

var silentPiece = sync.OnceValue(func() kernels.Buffer { return kernels.Constant(make([]float32, whisperPiece)) })

func (p *Whisper) wholePiecesOp(dst, src kernels.Buffer) kernels.Op {
	o := p.mel.stft.kernel(dst, frameBlock{a: src, start: p.mel.stft.start(0), frames: WhisperFrames})
	o.Signals, o.Log = src.Len()/whisperPiece, kernels.Log{Factor: 1, Floor: 1e-10}
	return kernels.Sequence{o, kernels.LimitRange{Dst: dst, Src: dst, Rows: o.Signals, Range: 8, Offset: 4, Scale: 0.25}}
}

// Config returns the plan's settings, with the defaults filled in.
func (p *Whisper) Config() WhisperConfig { return p.cfg }

// Width returns the number of bands in a frame.
func (p *Whisper) Width() int { return p.cfg.Bands }

// Frequencies returns the frequency of each band's peak in Hz.
func (p *Whisper) Frequencies() []float64 { return p.mel.Frequencies() }

// Time returns the time of a frame's centre in seconds from the first sample.
func (p *Whisper) Time(frame int) float64 { return p.mel.Time(frame) }

// OutputLen returns the float32s in the result for inputLen samples. No samples give no pieces.
func (p *Whisper) OutputLen(inputLen int) int { return p.job.outputFor(inputLen) }

// Apply writes the features of src to dst, which must hold OutputLen(len(src))
// values and must not overlap src.
func (p *Whisper) Apply(dst, src []float32) error {
	return p.ApplyContext(context.Background(), dst, src)
}

// ApplyContext is Apply with a context that can cancel it.
func (p *Whisper) ApplyContext(ctx context.Context, dst, src []float32) error {
	return p.job.forward(ctx, dst, src)
}

// ApplyOp returns Apply as an op on buffers.
func (p *Whisper) ApplyOp(dst, src kernels.Buffer) kernels.Op { return p.job.forwardOp(dst, src) }

// NewStream returns Apply as a stream, which gives the frames a piece at a time.
func (p *Whisper) NewStream() *FrameStream { return p.job.newStream() }
