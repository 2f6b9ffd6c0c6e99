package spectral

import (
	"cmp"
	"fmt"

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
// No samples give no pieces, and a stream gives its frames a piece at a time.
type Whisper struct {
	forms
	cfg       WhisperConfig
	mel       Mel
	resampler *Resampler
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
	p.forms = frameJob{ // its frames are the pieces
		dev: dev, framing: framing{n: before + hop + after, hop: hop, lead: before, tail: hop + after - 1},
		group: 1, width: WhisperFrames * cfg.Bands, op: p.blockOp, limits: notHuge,
	}.forms()
	p.batchOp = p.clipsOp
	p.footprint = func(n int) int { return resampler.footprint(n) + 3*p.outputLen(n) }
	return p, nil
}

func (p *Whisper) blockOp(dst kernels.Buffer, b frameBlock) kernels.Op {
	first := b.start + int(p.resampler.lookBack())
	n := min(b.frames*whisperPiece, p.resampler.OutputLen(b.a.Len()-first))
	if p.cfg.Rate == WhisperRate {
		return p.piecesOp(dst, b.a.Slice(first, first+n), []int{n})
	}
	resampled := kernels.Temp(n)
	return kernels.Sequence{p.resampler.part(resampled, b.a, int64(-first), 0), p.piecesOp(dst, resampled, []int{n})}
}

func (p *Whisper) clipsOp(dst, src kernels.Buffer, lengths []int) kernels.Op {
	if p.cfg.Rate == WhisperRate {
		return p.piecesOp(dst, src, lengths)
	}
	at16k := mapInts(lengths, p.resampler.OutputLen)
	resampled := kernels.Temp(sum(at16k))
	return kernels.Sequence{p.resampler.clipsOp(resampled, src, lengths), p.piecesOp(dst, resampled, at16k)}
}

// piecesOp returns the op for clips at 16 kHz, each padded to whole pieces.
func (p *Whisper) piecesOp(dst, src kernels.Buffer, lengths []int) kernels.Op {
	whole := mapInts(lengths, func(n int) int { return ceilDiv(n, whisperPiece) * whisperPiece })
	if sum(whole) == src.Len() {
		return p.wholePiecesOp(dst, src)
	}
	padded := kernels.Temp(sum(whole))
	return kernels.Sequence{kernels.Gather{Dst: padded, Src: src, Cuts: cutsOf(lengths, 0, whole)}, p.wholePiecesOp(dst, padded)}
}

func (p *Whisper) wholePiecesOp(dst, src kernels.Buffer) kernels.Op {
	o := p.mel.stft.kernel(dst, frameBlock{a: src, start: p.mel.stft.start(0), frames: WhisperFrames})
	o.Signals, o.Log = src.Len()/whisperPiece, kernels.Log{Factor: 1, Floor: 1e-10}
	return kernels.Sequence{o, kernels.LimitRange{Dst: dst, Src: dst, Rows: o.Signals, Range: 8, Offset: 4, Scale: 0.25}}
}

// Config returns the plan's settings, with the defaults filled in.
func (p *Whisper) Config() WhisperConfig { return p.cfg }

// Width returns the number of bands in a frame.
func (p *Whisper) Width() int { return p.cfg.Bands }

// Frames returns the number of frames in a signal of the given length: [WhisperFrames] for each piece.
func (p *Whisper) Frames(samples int) int { return p.OutputLen(samples) / max(p.Width(), 1) }

// Frequencies returns the frequency of each band's peak in Hz.
func (p *Whisper) Frequencies() []float64 { return p.mel.Frequencies() }

// Time returns the time of a frame's centre in seconds from the first sample.
func (p *Whisper) Time(frame int) float64 { return p.mel.Time(frame) }
