package spectral

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/spectro/spectro/kernels"
)

// DeltasConfig describes a [Deltas].
type DeltasConfig struct {
	Width int // the values in a frame of the input
	Order int // the highest derivative, at most 4 and less than Span; 0 means 1
	Span  int // the frames that a derivative is fitted to: odd, from 3 to 101; 0 means 9
}

// A Deltas is a plan that appends to each frame of features its derivatives in
// time, per frame: Width values of the first order, then of the second, and so on.
//
// They are those of librosa.feature.delta. The derivative of order d is that of
// the least-squares polynomial of degree d over the Span frames round a frame or,
// near an end, over the Span frames at that end. A signal that has frames, but
// fewer than Span, gives [ErrTooShort].
type Deltas struct {
	forms
	cfg     DeltasConfig
	weights [][]float64 // for each order, one for each frame of the span
}

// NewDeltas returns a plan that runs on dev, or on the CPU if dev is nil.
func NewDeltas(dev *kernels.Device, cfg DeltasConfig) (*Deltas, error) {
	const maxOrder, maxSpan = 4, 101
	cfg.Order, cfg.Span = cmp.Or(cfg.Order, 1), cmp.Or(cfg.Span, 9)
	switch err := checkWidth(cfg.Width); {
	case err != nil:
		return nil, err
	case cfg.Span < 3 || cfg.Span > maxSpan || cfg.Span%2 == 0:
		return nil, fmt.Errorf("spectral: Span is %d; want an odd number of frames from 3 to %d", cfg.Span, maxSpan)
	case cfg.Order < 1 || cfg.Order > min(maxOrder, cfg.Span-1):
		return nil, fmt.Errorf("spectral: Order is %d; want 1 to %d", cfg.Order, min(maxOrder, cfg.Span-1))
	}
	p := &Deltas{cfg: cfg, weights: derivativeWeights(cfg.Order, cfg.Span)}
	p.forms = featureForms(dev, cfg.Width, p.Width(), func(dst, src kernels.Buffer, frames []int) kernels.Op {
		return p.cutsOp(dst, src, cutsOf(frames, 0, frames))
	})
	p.checkLen = func(n int) error { return cmp.Or(checkFrames("src", n, cfg.Width), p.checkSpan(int64(n))) }
	p.apply = func(ctx context.Context, dev *kernels.Device, dst, src []float32) error {
		return p.job(dev).whole(ctx, dst, tracks{src})
	}
	p.stream = func() *FrameStream { return &FrameStream{stage: &deltaStage{jobStage{job: p.job(hostOf(dev))}, p}} }
	return p, nil
}

// derivativeWeights returns the Savitzky-Golay weights of each order d. They are
// d!·P/ΣP², where P is the monic polynomial of degree d that is orthogonal, over
// the span, to those of lower degree.
func derivativeWeights(orders, span int) [][]float64 {
	before, now := make([]float64, span), make([]float64, span)
	floats.AddConst(1, now)
	weights, factorial, n := make([][]float64, orders), 1.0, float64(span)
	for order := range weights {
		d := float64(order)
		for i := range now {
			before[i], now[i] = now[i], float64(i-span/2)*now[i]-d*d*(n*n-d*d)/(4*(4*d*d-1))*before[i]
		}
		factorial *= d + 1
		weights[order] = floats.ScaleTo(make([]float64, span), factorial/floats.Dot(now, now), now)
	}
	return weights
}

// Config returns the plan's settings, with the defaults filled in.
func (p *Deltas) Config() DeltasConfig { return p.cfg }

// Width returns the number of values in a frame of the result.
func (p *Deltas) Width() int { return (1 + p.cfg.Order) * p.cfg.Width }

func (p *Deltas) checkSpan(values int64) error {
	if frames := values / int64(p.cfg.Width); frames > 0 && frames < int64(p.cfg.Span) {
		return fmt.Errorf("spectral: %w: it has %d frames, and deltas take %d", ErrTooShort, frames, p.cfg.Span)
	}
	return nil
}

// cutsOp returns the op for the frames that the cuts take from their clips. It
// fits every span of src, and keeps the fits that lie within one clip.
func (p *Deltas) cutsOp(dst, src kernels.Buffer, cuts []kernels.Cut) kernels.Op {
	width, half := p.cfg.Width, p.cfg.Span/2
	frames, fitted := dst.Len()/p.Width(), src.Len()/width-2*half
	fits := make([]kernels.Cut, len(cuts))
	for i, c := range cuts {
		fits[i] = kernels.Cut{From: c.From, N: c.N - 2*half, Start: c.Start - half, Len: c.Len}
	}
	planes, sums := kernels.Temp(dst.Len()), kernels.Temp(fitted*width)
	plane := func(order int) kernels.Buffer { return planes.Slice(order*frames*width, (order+1)*frames*width) }
	shifted := func(name string, by int) kernels.Arg {
		return kernels.RealArg(name, src.Slice((half+by)*width, (half+by+fitted)*width))
	}
	ops := kernels.Sequence{kernels.Gather{Dst: plane(0), Src: src, Cuts: cuts, Width: width}}
	for i, weights := range p.weights {
		for k := 1; k <= half; k++ {
			// The weights sum to 0, so distances from the centre give the same, and exactly 0 for a constant.
			step := kernels.Map{Dst: sums, Expr: "a*(before - x) + b*(after - x)", Width: width, Args: []kernels.Arg{
				shifted("before", -k), shifted("x", 0), shifted("after", k), scalar("a", weights[half-k]), scalar("b", weights[half+k]),
			}}
			if k > 1 {
				step.Expr, step.Args = step.Expr+" + sum", append(step.Args, kernels.RealArg("sum", sums))
			}
			ops = append(ops, step)
		}
		ops = append(ops, kernels.Gather{Dst: plane(i + 1), Src: sums, Cuts: fits, Width: width, Edge: kernels.EdgeNearest})
	}
	return append(ops, kernels.Permute{Dst: dst, Src: planes, Shape: []int{1 + p.cfg.Order, frames, width}, Axes: []int{1, 0, 2}})
}

func (p *Deltas) job(dev *kernels.Device) job {
	width := int64(p.cfg.Width)
	return job{
		dev: dev, reach: deltaReach{width, int64(p.cfg.Span)}, group: 1, width: p.Width(),
		most: func() int { return max(1, dev.BlockLen()/(4*p.Width())) },
		op: func(dst, src, _ kernels.Buffer, at, from int64, count int) kernels.Op {
			return p.cutsOp(dst, src, []kernels.Cut{{N: src.Len() / p.cfg.Width, Start: int(from - at/width), Len: count}})
		},
	}
}

// deltaReach counts a signal in values, and its outputs in frames.
type deltaReach struct{ width, span int64 }

func (r deltaReach) outputs(n int64) (from, to int64) { return 0, n / r.width }

func (r deltaReach) settled(n int64) (from, to int64) {
	if n < r.span*r.width {
		return 0, 0
	}
	return 0, n/r.width - r.span/2
}

// window is wide enough for a frame at either end of the signal.
func (r deltaReach) window(frame int64) (from, to int64) {
	return (frame - r.span + 1) * r.width, (frame + r.span) * r.width
}

// A deltaStage checks what it is given, and leaves the rest to the framer.
type deltaStage struct {
	jobStage
	plan *Deltas
}

func (s *deltaStage) push(ctx context.Context, dst, frames []float32) ([]float32, error) {
	if err := checkFrames("chunk", len(frames), s.plan.cfg.Width); err != nil {
		return dst, err
	}
	return s.jobStage.push(ctx, dst, frames)
}

func (s *deltaStage) drain(ctx context.Context, dst []float32) ([]float32, bool, error) {
	if err := s.plan.checkSpan(s.framer.seen); err != nil {
		return dst, false, err
	}
	return s.jobStage.drain(ctx, dst)
}
