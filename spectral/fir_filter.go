package spectral

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/spectro/spectro/kernels"
)

// A FIR is a plan that applies the filter of [DesignFIR] without delay, and
// gives as many samples as it takes. The signal's ends do not act as steps, so an
// offset does not ring: a real signal is mirrored about its first and last
// sample, and an I/Q signal, whose frequencies a mirror would negate, goes on at
// the mean of its nearest samples.
type FIR struct {
	cfg   FIRConfig
	dev   *kernels.Device
	valid *Convolver // takes the signal with half of the filter's length more at each end
	half  int
	parts int
}

// NewFIR returns a plan that runs on dev, or on the CPU if dev is nil.
func NewFIR(dev *kernels.Device, cfg FIRConfig) (*FIR, error) {
	taps, err := DesignFIR(cfg)
	if err != nil {
		return nil, err
	}
	valid, err := NewConvolver(dev, taps, ConvolverConfig{Mode: ModeValid, Complex: cfg.IQ, Filters: partsOf(cfg.Envelope)})
	if err != nil {
		return nil, err
	}
	return &FIR{cfg, dev, valid, valid.taps / 2, partsOf(cfg.IQ)}, nil
}

func (p *FIR) check(name string, floats int) error {
	if p.valid == nil {
		return errZero
	}
	return checkSplit(name, floats, p.cfg.IQ)
}

// Taps returns the length of the filter.
func (p *FIR) Taps() int { return 2*p.half + 1 }

// OutputLen returns the float32s in the result for inputLen float32s, which is as many.
func (p *FIR) OutputLen(inputLen int) int { return max(inputLen, 0) }

// Apply filters src into dst, which must be as long and must not overlap it.
func (p *FIR) Apply(dst, src []float32) error { return p.ApplyContext(context.Background(), dst, src) }

// ApplyContext is Apply with a context that can cancel it.
func (p *FIR) ApplyContext(ctx context.Context, dst, src []float32) error {
	if err := cmp.Or(p.check("src", len(src)), checkSlices(dst, src, len(src))); err != nil {
		return err
	}
	_, err := (&firStage{plan: p}).take(ctx, dst[:0], src, true)
	return err
}

// ApplyOp returns Apply as an op on buffers.
func (p *FIR) ApplyOp(dst, src kernels.Buffer) kernels.Op {
	if err := cmp.Or(p.check("src", src.Len()), checkLen("dst", dst.Len(), src.Len())); err != nil {
		return kernels.Fail(err)
	}
	n := src.Len() / p.parts
	if n == 0 {
		return kernels.Copy{Dst: dst, Src: src}
	}
	long := n + 2*p.half
	padded := kernels.Temp(p.parts * long)
	var ops kernels.Sequence
	for part := range p.parts {
		x, y := src.Slice(part*n, (part+1)*n), padded.Slice(part*long, (part+1)*long)
		near := min(n, p.half+1)
		ops = append(ops,
			p.marginOp(y.Slice(0, p.half), x.Slice(0, near), -p.half),
			kernels.Copy{Dst: y.Slice(p.half, p.half+n), Src: x},
			p.marginOp(y.Slice(p.half+n, long), x.Slice(n-near, n), near))
	}
	if !p.cfg.Envelope {
		return append(ops, p.valid.ApplyOp(dst, padded))
	}
	// A transform of one complex point is that point.
	analytic := kernels.Temp(2 * n)
	return append(ops, p.valid.ApplyOp(analytic, padded), kernels.STFT{
		Dst: dst, Src: analytic.Slice(0, n), Imag: analytic.Slice(n, 2*n), Window: onePoint, N: 1, Hop: 1, Frames: n, Output: kernels.OutputMagnitude,
	})
}

var onePoint = kernels.Constant([]float32{1})

// marginOp writes what continues the samples near an end, from index start on.
// Frames of one point do the mirroring.
func (p *FIR) marginOp(dst, near kernels.Buffer, start int) kernels.Op {
	var ops kernels.Sequence
	if p.cfg.IQ {
		mean := kernels.Temp(1)
		ops, near = append(ops, kernels.Pool{Dst: mean, Src: near, Width: 1, Group: near.Len(), Scale: 1 / float32(near.Len())}), mean
	}
	points, parts := kernels.Temp(2*p.half), kernels.Temp(2*p.half)
	return append(ops,
		kernels.STFT{Dst: points, Src: near, Window: onePoint, N: 1, Hop: 1, Frames: p.half, Start: start, Reflect: true},
		kernels.Permute{Dst: parts, Src: points, Shape: []int{p.half, 2}, Axes: []int{1, 0}},
		kernels.Copy{Dst: dst, Src: parts.Slice(0, p.half)})
}

// margin is marginOp on the host.
func (p *FIR) margin(near []float32, start int) []float32 {
	if p.cfg.IQ {
		return slices.Repeat([]float32{float32(meanOf(near))}, p.half)
	}
	return mirrored(near, start, p.half)
}

// mirrored returns n samples, from index start on, of near mirrored about its end samples as often as it takes.
func mirrored(near []float32, start, n int) []float32 {
	y, period := make([]float32, n), max(2*(len(near)-1), 1)
	for i := range y {
		at := max(start+i, -start-i) % period
		y[i] = near[min(at, period-at)]
	}
	return y
}

// NewStream returns Apply as a stream. It holds output back until there is a
// filter's length of it, and is fastest with chunks several times that long. For
// I/Q, what each call appends is a split row.
func (p *FIR) NewStream() *FrameStream {
	if p.valid == nil {
		return &FrameStream{}
	}
	return &FrameStream{stage: &firStage{plan: p}, paired: p.cfg.IQ}
}

type firStage struct {
	plan        *FIR
	pending     tracks // once started, from half of the filter's length before the next output
	started     bool
	joined, out []float32
}

func (s *firStage) push(ctx context.Context, dst, chunk []float32) ([]float32, error) {
	return s.take(ctx, dst, chunk, false)
}

func (s *firStage) drain(ctx context.Context, dst []float32) ([]float32, bool, error) {
	dst, err := s.take(ctx, dst, nil, true)
	return dst, false, err
}

func (s *firStage) reset() { *s = firStage{plan: s.plan} }

func (s *firStage) take(ctx context.Context, dst, chunk []float32, last bool) ([]float32, error) {
	p := s.plan
	n := len(chunk) / p.parts
	have := len(s.pending[0]) + n
	ready := have > 0 && (last || have >= 2*p.Taps())
	for i := range p.parts {
		s.pending[i] = append(s.pending[i], chunk[i*n:][:n]...)
		x := s.pending[i]
		near := min(have, p.half+1)
		if ready && last {
			x = append(x, p.margin(x[have-near:], near)...)
		}
		if ready && !s.started {
			x = slices.Insert(x, 0, p.margin(x[:near], -p.half)...)
		}
		s.pending[i] = x
	}
	if !ready {
		return dst, nil
	}
	s.started = true
	out := grow(dst, p.parts*(len(s.pending[0])-2*p.half))
	return out, s.deliver(ctx, out[len(dst):])
}

// deliver fills dst, and drops the input that later outputs do not need.
func (s *firStage) deliver(ctx context.Context, dst []float32) error {
	p, src, out := s.plan, s.pending[0], dst
	if p.cfg.IQ {
		s.joined = append(append(s.joined[:0], src...), s.pending[1]...)
		src = s.joined
	}
	if p.cfg.Envelope {
		s.out = grow(s.out[:0], 2*len(dst))
		out = s.out
	}
	if err := p.valid.ApplyContext(ctx, out, src); err != nil {
		return err
	}
	if p.cfg.Envelope {
		for i := range dst {
			dst[i] = float32(math.Sqrt(squaredAbs(complex(out[i], out[len(dst)+i]))))
		}
	}
	for i, x := range s.pending[:p.parts] {
		s.pending[i] = x[:copy(x, x[len(x)-2*p.half:])]
	}
	return nil
}
