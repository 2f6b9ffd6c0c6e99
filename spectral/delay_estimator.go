package spectral

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/spectro/spectro/kernels"
)

// DelayEstimatorConfig describes a [DelayEstimator].
type DelayEstimatorConfig struct {
	N      int // the samples in a row, from 2 to 2²²
	MaxLag int // the furthest to search, in samples either way; 0 means no limit
}

// A DelayEstimator is [Delay] as a plan for many pairs of rows, on any device.
// It gives a float32 for each row of measured: how many samples later its sound
// comes than in the same row of reference, or in reference's only row. A row
// that is constant or not finite gives NaN. The two treat a row's ends differently,
// and so agree only to a small part of a sample. It is safe for concurrent use.
type DelayEstimator struct {
	dev       *kernels.Device
	n, maxLag int
	size      int // of the transforms
	lags      int // in a correlation as it is searched, which starts at −maxLag − delayReach

	window kernels.Buffer // ones
	// Matrices from the samples round a crest to the curve through them, and its
	// two derivatives, at each of delayGrid places.
	curve, slope, bend kernels.Buffer
	identity           *kernels.Filter
}

const (
	maxDelayRow = 1 << 22
	// The band-limited curve round a crest is made from the samples within delayReach.
	delayReach = 64
	// It is searched at delayGrid places, delayStep apart, and then by a step of Newton's method.
	delayGrid, delayStep = 21, 1.0 / 16
)

// NewDelayEstimator returns a plan that runs on dev, or on the CPU if dev is nil.
func NewDelayEstimator(dev *kernels.Device, cfg DelayEstimatorConfig) (*DelayEstimator, error) {
	if cfg.N < 2 || cfg.N > maxDelayRow {
		return nil, fmt.Errorf("spectral: N is %d; want rows of 2 to %d samples", cfg.N, maxDelayRow)
	}
	if err := checkMaxLag(cfg.MaxLag); err != nil {
		return nil, err
	}
	p := &DelayEstimator{dev: dev, n: cfg.N, maxLag: min(cmp.Or(cfg.MaxLag, cfg.N), cfg.N-1)}
	p.lags = 2 * delayReach * ceilDiv(2*(p.maxLag+delayReach)+1, 2*delayReach)
	least := max(4*delayReach, p.n+min(p.maxLag+delayReach, p.n)) // for no lag to wrap round
	if p.size = 1 << bits.Len(uint(least-1)); p.size/4*3 >= least {
		p.size = p.size / 4 * 3
	}

	p.window = kernels.Constant(slices.Repeat([]float32{1}, p.size))

	const h = 1e-3
	p.curve = curveMatrix(delayKernel)
	p.slope = curveMatrix(func(d float64) float64 { return (delayKernel(d+h) - delayKernel(d-h)) / (2 * h) })
	p.bend = curveMatrix(func(d float64) float64 { return (delayKernel(d+h) - 2*delayKernel(d) + delayKernel(d-h)) / (h * h) })
	var err error
	p.identity, err = kernels.NewFilter([]float32{1}, 1)
	return p, err
}

// delayKernel is the weight of a sample at a distance d: a sinc under a Hann window.
func delayKernel(d float64) float64 {
	return sinc(d) * (1 + math.Cos(math.Pi*min(1, math.Abs(d)/(delayReach-1)))) / 2
}

// curveMatrix takes samples that start at a crest, with those before it wrapped round to the end.
func curveMatrix(kernel func(float64) float64) kernels.Buffer {
	var matrix []float32
	for place := range delayGrid {
		for i := range 2 * delayReach {
			sample := (i+delayReach)%(2*delayReach) - delayReach
			matrix = append(matrix, float32(kernel(float64(place-delayGrid/2)*delayStep-float64(sample))))
		}
	}
	return kernels.Constant(matrix)
}

// OutputLen returns the number of rows, and so of delays, in inputLen samples of measured.
func (p *DelayEstimator) OutputLen(inputLen int) int {
	if p == nil || p.n == 0 {
		return 0
	}
	return max(inputLen, 0) / p.n
}

// Apply writes the delays to dst, which must hold OutputLen(len(measured)) values.
func (p *DelayEstimator) Apply(dst, reference, measured []float32) error {
	return p.ApplyContext(context.Background(), dst, reference, measured)
}

// ApplyContext is Apply with a context that can cancel it.
func (p *DelayEstimator) ApplyContext(ctx context.Context, dst, reference, measured []float32) error {
	to, x, y := kernels.Wrap(dst), kernels.Wrap(reference), kernels.Wrap(measured)
	if err := p.check(to, x, y); err != nil {
		return err
	}
	return p.dev.Stream(ctx, func(yield func(kernels.Op) bool) { p.pieces(to, x, y, p.dev.BlockLen(), yield) })
}

// ApplyOp returns Apply as an op on buffers.
func (p *DelayEstimator) ApplyOp(dst, reference, measured kernels.Buffer) kernels.Op {
	if err := p.check(dst, reference, measured); err != nil {
		return kernels.Fail(err)
	}
	var ops kernels.Sequence
	p.pieces(dst, reference, measured, 2*p.dev.ScratchLen(), func(op kernels.Op) bool {
		ops = append(ops, op)
		return true
	})
	return ops
}

func (p *DelayEstimator) check(dst, reference, measured kernels.Buffer) error {
	switch {
	case p == nil || p.n == 0:
		return errZero
	case cmp.Or(dst.Err(), reference.Err(), measured.Err()) != nil:
		return fmt.Errorf("spectral: %w", cmp.Or(dst.Err(), reference.Err(), measured.Err()))
	case measured.Len()%p.n != 0:
		return fmt.Errorf("spectral: measured holds %d float32s; want whole rows of %d", measured.Len(), p.n)
	case reference.Len() != measured.Len() && reference.Len() != p.n:
		return fmt.Errorf("spectral: reference holds %d float32s; want %d, as measured does, or one row of %d", reference.Len(), measured.Len(), p.n)
	case dst.Overlaps(reference) || dst.Overlaps(measured):
		return errOverlap
	}
	return checkLen("dst", dst.Len(), measured.Len()/p.n)
}

// pieces yields the ops for runs of rows whose temporaries hold about most float32s.
func (p *DelayEstimator) pieces(dst, reference, measured kernels.Buffer, most int, yield func(kernels.Op) bool) {
	step := max(1, most/(4*p.size+3*p.lags))
	for from := 0; from < dst.Len(); from += step {
		to, x := min(from+step, dst.Len()), reference
		if x.Len() > p.n {
			x = x.Slice(from*p.n, to*p.n)
		}
		search := delaySearch{DelayEstimator: p, rows: to - from}
		search.run(dst.Slice(from, to), x, measured.Slice(from*p.n, to*p.n))
		if !yield(search.ops) {
			return
		}
	}
}

// A DelayStream is a [DelayEstimator] for two signals that arrive in chunks. It
// gives their delay in each successive block of N samples. It is for one
// goroutine at a time.
type DelayStream struct {
	plan                *DelayEstimator
	reference, measured []float32 // the start of a block
}

// NewStream returns Apply as a stream.
func (p *DelayEstimator) NewStream() *DelayStream { return &DelayStream{plan: p} }

// Push takes the next samples, as many of each signal, and appends to dst the
// delays of the blocks that they complete. After an error it has taken nothing.
func (s *DelayStream) Push(ctx context.Context, dst, reference, measured []float32) ([]float32, error) {
	if s == nil || s.plan == nil || s.plan.n == 0 {
		return dst, errZero
	}
	if err := checkLen("measured", len(measured), len(reference)); err != nil {
		return dst, err
	}
	held := len(s.measured)
	s.reference, s.measured = append(s.reference, reference...), append(s.measured, measured...)
	rows := s.plan.OutputLen(len(s.measured))
	dst, whole := slices.Grow(dst, rows), rows*s.plan.n
	if err := s.plan.ApplyContext(ctx, dst[len(dst):][:rows], s.reference[:whole], s.measured[:whole]); err != nil {
		s.reference, s.measured = s.reference[:held], s.measured[:held]
		return dst, err
	}
	s.reference, s.measured = slices.Delete(s.reference, 0, whole), slices.Delete(s.measured, 0, whole)
	return dst[:len(dst)+rows], nil
}

// Flush ends the signals, and readies the stream for others. A last block of
// fewer than N samples has no delay, so it appends nothing.
func (s *DelayStream) Flush(_ context.Context, dst []float32) ([]float32, error) {
	if s == nil || s.plan == nil || s.plan.n == 0 {
		return dst, errZero
	}
	s.reference, s.measured = s.reference[:0], s.measured[:0]
	return dst, nil
}
