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
)

// ResamplerConfig describes a [Resampler]. Each rate is from 1 to 2³⁰ Hz, and
// at most 65,536 times the other.
type ResamplerConfig struct {
	From, To int // the sample rates of the input and of the output
}

// A Resampler is a plan that changes a signal's sample rate, through a
// linear-phase polyphase filter. It is flat within 0.01 dB up to 90% of the
// lower rate's Nyquist frequency, and whatever lies past that Nyquist frequency
// is at least 100 dB down. There is no delay: output j is the signal at time
// j/To, taking it to be zero beyond its ends. Equal rates give a copy.
type Resampler struct {
	dev      *kernels.Device
	up, down int // To/From in lowest terms
	table    kernels.Buffer
	taps     int
}

const (
	maxResampleRate  = 1 << 30
	maxResampleRatio = 1 << 16

	resamplePassband    = 0.9 // of the lower Nyquist frequency
	resampleAttenuation = 110 // dB as designed, of which 100 are promised

	// A table with a row for each phase may take 1 MiB. Past that, rows are
	// interpolated: with 512 to a sample of the lower rate, the images that
	// this leaves are (0.45/512)², or 122 dB, down.
	exactTableLen   = 1 << 18
	phasesPerSample = 512
)

// NewResampler returns a plan that runs on dev, or on the CPU if dev is nil.
func NewResampler(dev *kernels.Device, cfg ResamplerConfig) (*Resampler, error) {
	lower, higher := min(cfg.From, cfg.To), max(cfg.From, cfg.To)
	if lower < 1 || higher > maxResampleRate {
		return nil, fmt.Errorf("spectral: cannot resample from %d Hz to %d Hz; want each rate from 1 to %d", cfg.From, cfg.To, maxResampleRate)
	}
	if int64(higher) > int64(lower)*maxResampleRatio {
		return nil, fmt.Errorf("spectral: cannot resample from %d Hz to %d Hz; one rate may be at most %d times the other", cfg.From, cfg.To, maxResampleRatio)
	}
	return newResampler(dev, cfg, resamplePassband, 1)
}

// newResampler takes the edges of the filter's transition as shares of the lower Nyquist frequency.
func newResampler(dev *kernels.Device, cfg ResamplerConfig, passband, stopband float64) (*Resampler, error) {
	lower, higher := min(cfg.From, cfg.To), max(cfg.From, cfg.To)
	common := lower
	for rest := higher % lower; rest != 0; {
		common, rest = rest, common%rest
	}
	p := &Resampler{dev: dev, up: cfg.To / common, down: cfg.From / common}
	if cfg.From == cfg.To {
		p.taps = 1
		return p, nil
	}

	nyquist := float64(lower) / float64(cfg.From) / 2 // in cycles an input sample
	span, beta := kaiserDesign(resampleAttenuation, (stopband-passband)*nyquist)
	p.taps = 8 * int(math.Ceil(span/8)) // whole vectors
	phases := p.up
	if phases > exactTableLen/p.taps {
		phases = min(phases, int(math.Ceil(phasesPerSample*2*nyquist)))
	}
	prototype, err := kaiserBand(p.taps*phases/2, beta, 0, (stopband+passband)/2*nyquist/float64(phases))
	if err != nil {
		return nil, err
	}
	table := make([]float32, 0, (phases+1)*p.taps)
	for phase := range phases + 1 {
		for k := range p.taps {
			table = append(table, float32(float64(phases)*prototype[(k+1)*phases-phase]))
		}
	}
	p.table = kernels.Constant(table)
	return p, nil
}

// OutputLen returns the samples that inputLen samples become:
// inputLen·To/From, rounded up.
func (p *Resampler) OutputLen(inputLen int) int {
	if p.check() != nil {
		return 0
	}
	_, n := p.outputs(int64(inputLen))
	return int(min(n, math.MaxInt))
}

// Apply resamples src into dst, which must hold OutputLen(len(src)) samples and
// must not overlap src.
func (p *Resampler) Apply(dst, src []float32) error {
	return p.ApplyContext(context.Background(), dst, src)
}

// ApplyContext is Apply with a context that can cancel it.
func (p *Resampler) ApplyContext(ctx context.Context, dst, src []float32) error {
	if err := cmp.Or(p.check(), checkSlices(dst, src, p.OutputLen(len(src)))); err != nil {
		return err
	}
	return filterJob(p.dev, p, 1).whole(ctx, dst, tracks{src})
}

// ApplyOp returns Apply as an op on buffers.
func (p *Resampler) ApplyOp(dst, src kernels.Buffer) kernels.Op {
	if err := cmp.Or(p.check(), checkLen("dst", dst.Len(), p.OutputLen(src.Len()))); err != nil {
		return kernels.Fail(err)
	}
	return p.part(dst, src, 0, 0)
}

// ApplyBatch writes to each dst[i] what Apply gives for src[i] alone, as [Mel.ApplyBatch] does.
func (p *Resampler) ApplyBatch(ctx context.Context, dst, src [][]float32) error {
	return p.batchForms().ApplyBatch(ctx, dst, src)
}

// ApplyBatchOp returns ApplyBatch as an op on buffers. The clips lie end to end
// in src, with the given numbers of samples, and their results likewise in dst.
func (p *Resampler) ApplyBatchOp(dst, src kernels.Buffer, lengths []int) kernels.Op {
	return p.batchForms().ApplyBatchOp(dst, src, lengths)
}

func (p *Resampler) batchForms() *forms {
	if p.check() != nil {
		return &forms{}
	}
	return &forms{
		dev: p.dev, outputLen: p.OutputLen, footprint: p.footprint, batchOp: p.clipsOp,
		apply: func(ctx context.Context, dev *kernels.Device, dst, src []float32) error {
			return filterJob(dev, p, 1).whole(ctx, dst, tracks{src})
		},
	}
}

// rowPeriods returns the periods, of down samples and up outputs, in a row of a
// batch. A row is long enough that the overlap of its filter costs little.
func (p *Resampler) rowPeriods() int { return ceilDiv(max(16*p.taps, 2048), p.down) }

func (p *Resampler) footprint(n int) int {
	n += p.rowPeriods() * p.down
	return n + min(p.OutputLen(n), math.MaxInt/4)
}

// clipsOp cuts the clips into overlapping rows of one length. A row belongs to one
// clip, and rows share no rounding error, even where they go by FFT.
func (p *Resampler) clipsOp(dst, src kernels.Buffer, lengths []int) kernels.Op {
	if p.up == p.down {
		return kernels.Copy{Dst: dst, Src: src}
	}
	o := p.op(dst, src, 0)
	if allEqual(lengths) {
		o.N, o.Len = lengths[0], p.OutputLen(lengths[0])
		return o
	}
	step := min(p.rowPeriods()*p.down, slices.Max(lengths))
	o.N, o.Len, o.Offset = step+p.taps, p.OutputLen(step), 0
	var cuts []kernels.Cut
	at := 0
	for _, n := range lengths {
		for start := 0; start < n; start += step {
			cuts = append(cuts, kernels.Cut{From: at, N: n, Start: start - int(p.lookBack()), Len: o.N})
		}
		at += n
	}
	o.Dst, o.Src = kernels.Temp(len(cuts)*o.Len), kernels.Temp(len(cuts)*o.N)
	computed := mapInts(lengths, func(n int) int { return ceilDiv(n, step) * o.Len })
	return kernels.Sequence{
		kernels.Gather{Dst: o.Src, Src: src, Cuts: cuts}, o,
		kernels.Gather{Dst: dst, Src: o.Dst, Cuts: cutsOf(computed, 0, mapInts(lengths, p.OutputLen))},
	}
}

// NewStream returns a stream that resamples a signal in chunks. It holds back
// about 72 samples of the lower rate, which is half its filter.
func (p *Resampler) NewStream() *FrameStream {
	if p.check() != nil {
		return &FrameStream{}
	}
	return filterJob(p.dev, p, 1).newStream()
}

func (p *Resampler) check() error {
	if p.taps == 0 {
		return errZero
	}
	return nil
}

// lookBack is how many samples before an output's own its window starts.
func (p *Resampler) lookBack() int64 { return int64(p.taps-1) / 2 }

func (p *Resampler) outputs(n int64) (from, to int64) {
	to, rest := mulDiv(max(n, 0), p.up, p.down)
	return 0, to + min(rest, 1)
}

func (p *Resampler) settled(n int64) (from, to int64) { return p.outputs(n - int64(p.taps/2)) }

func (p *Resampler) window(output int64) (from, to int64) {
	at, _ := mulDiv(output, p.down, p.up)
	return at - p.lookBack(), at - p.lookBack() + int64(p.taps)
}

func (p *Resampler) part(dst, src kernels.Buffer, at, from int64) kernels.Op {
	if p.up == p.down {
		return kernels.Copy{Dst: dst, Src: src}
	}
	whole, fraction := mulDiv(from, p.down, p.up)
	return p.op(dst, src, (whole-at)*int64(p.up)+fraction)
}

// op returns the op whose first output lies at position/up in src.
func (p *Resampler) op(dst, src kernels.Buffer, position int64) kernels.Resample {
	return kernels.Resample{
		Dst: dst, Src: src, N: max(src.Len(), 1), Len: dst.Len(),
		Table: p.table, Taps: p.taps, Up: p.up, Down: p.down,
		Offset: position - p.lookBack()*int64(p.up),
	}
}

func (p *Resampler) pieceLen() int {
	return int(max(1, int64(p.dev.BlockLen())*int64(p.up)/(int64(p.up)+int64(p.down))))
}

// resampleTaps brings filters of m taps to another rate with their gain kept.
// Each comes back with a margin at both ends for the resampler's ringing:
// without it, an impulse at tap 0 would lose up to half its weight.
func resampleTaps(taps []float32, m int, cfg ResamplerConfig) (resampled []float32, margin int, err error) {
	p, err := NewResampler(nil, cfg)
	if err != nil {
		return nil, 0, err
	}
	margin = p.OutputLen(p.taps / 2)
	if float64(p.OutputLen(m))+2*float64(margin) > kernels.MaxTaps {
		return nil, 0, fmt.Errorf("spectral: at %d Hz the filter has %d taps, past the limit of %d", cfg.To, p.OutputLen(m), kernels.MaxTaps-2*margin)
	}
	n := p.OutputLen(m) + 2*margin
	resampled = make([]float32, len(taps)/m*n)
	for i := range len(taps) / m {
		op := p.op(kernels.Wrap(resampled[i*n:][:n]), kernels.Wrap(taps[i*m:][:m]), -int64(margin)*int64(p.down))
		if err := p.dev.Run(context.Background(), op); err != nil {
			return nil, 0, err
		}
	}
	vec.Scale(resampled, resampled, float32(float64(cfg.From)/float64(cfg.To)))
	return resampled, margin, nil
}

// mulDiv returns the quotient and remainder of n·a/b for n ≥ 0, or the largest
// quotient if that would overflow.
func mulDiv(n int64, a, b int) (quotient, remainder int64) {
	hi, lo := bits.Mul64(uint64(n), uint64(a))
	if hi<<1|lo>>63 >= uint64(b) {
		return math.MaxInt64, 0
	}
	q, r := bits.Div64(hi, lo, uint64(b))
	return int64(q), int64(r)
}
