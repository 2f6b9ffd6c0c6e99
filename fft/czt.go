package fft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/spectro/spectro/kernels"
)

// CZTConfig describes a chirp-z transform, as scipy.signal.CZT's arguments do.
// With only N it is the DFT.
type CZTConfig struct {
	N    int        // the points in a row
	Bins int        // the points in its result; 0 means N
	W    complex128 // the ratio of one point to the next; 0 means exp(−2πi/Bins)
	A    complex128 // the first point; 0 means 1
	Real bool       // a row is N reals, and not a split row
}

// ZoomConfig describes the spectrum of one band, as scipy.signal.ZoomFFT's arguments do.
type ZoomConfig struct {
	N    int // the points in a row
	Bins int // the points in its result; 0 means N
	// Bin k lies at MinFreq + k·(MaxFreq − MinFreq)/Bins, in Hz. Either may be negative.
	MinFreq, MaxFreq float64
	Rate             float64 // the sample rate; 0 means 1, where scipy's default is 2
	Endpoint         bool    // spreads the bins so that the last lies at MaxFreq
	Real             bool    // a row is N reals, and not a split row
}

// A CZT is a plan that evaluates each row's z-transform at the points A·W^−k,
//
//	X[k] = Σ x[j]·A^−j·W^jk
//
// and gives a split row of Bins points. On the unit circle its relative L2 error
// is under 1e-6 of the level of the row's whole spectrum. It is immutable, safe
// for concurrent use and needs no Close.
type CZT struct {
	dev     *kernels.Device
	n, bins int
	parts   int // float32s in a point of the source
	a, w    spiral

	// Bluestein's identity jk = (j² + k² − (k−j)²)/2 makes the sum a convolution between two products.
	before, after kernels.Buffer
	chirp         *kernels.Filter
	// matrix stands in for those where the chirp's range is too great for float32.
	matrix kernels.Buffer
}

// A spiral is the number exp(growth + 2πi·turns), in a form that keeps its high powers accurate.
type spiral struct{ growth, turns float64 }

func spiralOf(z complex128) spiral {
	s := spiral{math.Log(cmplx.Abs(z)), cmplx.Phase(z) / (2 * math.Pi)}
	if math.Abs(s.growth) < 1e-15 { // on the unit circle, but for rounding
		s.growth = 0
	}
	return s
}

func (s spiral) power(e float64) complex128 {
	turns := float64(s.turns * e) // rounded here, and not fused into the sum below
	turns = turns - math.Round(turns) + math.FMA(s.turns, e, -turns)
	return cmplx.Rect(math.Exp(s.growth*e), 2*math.Pi*turns)
}

// NewCZT plans a chirp-z transform. N + Bins is at most 2²⁵. A nil device is the CPU.
//
// Off the unit circle the fast method loses digits: as many as |W|^(m²/2) has,
// where m is the larger of N and Bins. Where that factor passes 10, the sums
// are taken directly, and N·Bins may then be at most 2²².
func NewCZT(dev *kernels.Device, cfg CZTConfig) (*CZT, error) {
	if cmplx.IsNaN(cfg.A) || cmplx.IsInf(cfg.A) || cmplx.IsNaN(cfg.W) || cmplx.IsInf(cfg.W) {
		return nil, fmt.Errorf("fft: A is %v and W is %v; want finite numbers", cfg.A, cfg.W)
	}
	bins := cmp.Or(cfg.Bins, cfg.N)
	w := spiral{turns: -1 / float64(bins)}
	if cfg.W != 0 {
		w = spiralOf(cfg.W)
	}
	return newCZT(dev, cfg.N, bins, cfg.Real, spiralOf(cmp.Or(cfg.A, 1)), w)
}

// NewZoom plans a zoom FFT: the DFT of each row at evenly spaced frequencies
// of one band. The limits are those of [NewCZT].
func NewZoom(dev *kernels.Device, cfg ZoomConfig) (*CZT, error) {
	rate, bins := cmp.Or(cfg.Rate, 1), cmp.Or(cfg.Bins, cfg.N)
	from, span := cfg.MinFreq/rate, (cfg.MaxFreq-cfg.MinFreq)/rate
	switch {
	case !(rate > 0) || math.IsInf(rate, 0):
		return nil, fmt.Errorf("fft: Rate is %g; want a positive number", cfg.Rate)
	case !(math.Abs(from)+math.Abs(span) < 1<<20) || span == 0 && bins > 1:
		return nil, fmt.Errorf("fft: the band is from %g to %g at a Rate of %g; want two different frequencies", cfg.MinFreq, cfg.MaxFreq, rate)
	}
	steps := bins
	if cfg.Endpoint {
		steps = max(1, bins-1)
	}
	return newCZT(dev, cfg.N, bins, cfg.Real, spiral{turns: from}, spiral{turns: -span / float64(steps)})
}

const (
	maxChirpRange = 10
	maxMatrix     = 1 << 22 // points
)

func newCZT(dev *kernels.Device, n, bins int, isReal bool, a, w spiral) (*CZT, error) {
	if n < 1 || bins < 1 || n > kernels.MaxTaps-bins {
		return nil, fmt.Errorf("fft: N is %d and Bins is %d; want each at least 1, and a sum of at most %d", n, bins, kernels.MaxTaps)
	}
	p := &CZT{dev: dev, n: n, bins: bins, parts: 2, a: a, w: w}
	if isReal {
		p.parts = 1
	}
	if growth := float64(n-1) * (max(0, w.growth*float64(bins-1)) - a.growth); growth > math.Log(math.MaxFloat32/maxChirpRange) {
		return nil, fmt.Errorf("fft: with |A| = %g and |W| = %g, the weights of %d points reach 1e%.0f, which a float32 cannot hold",
			math.Exp(a.growth), math.Exp(w.growth), n, growth/math.Ln10)
	}
	if m := float64(max(n, bins) - 1); math.Abs(w.growth)*m*m/2 > math.Log(maxChirpRange) {
		return p.withMatrix()
	}

	chirp := func(k int) complex128 { return w.power(float64(k) * float64(k) / 2) }
	p.before = kernels.Constant(splitRow(n, func(j int) complex128 { return a.power(float64(-j)) * chirp(j) }))
	p.after = kernels.Constant(splitRow(bins, chirp))
	var err error
	p.chirp, err = kernels.NewComplexFilter(splitRow(n+bins-1, func(i int) complex128 { return 1 / chirp(i-n+1) }), n+bins-1)
	return p, err
}

func splitRow(n int, at func(int) complex128) []float32 {
	row := make([]float32, 2*n)
	for i := range n {
		z := at(i)
		row[i], row[n+i] = float32(real(z)), float32(imag(z))
	}
	return row
}

// withMatrix makes the real matrix that takes a row to its result.
func (p *CZT) withMatrix() (*CZT, error) {
	if p.n > maxMatrix/p.bins {
		return nil, fmt.Errorf("fft: |W| is %g, too far from 1 for float32 with N %d and Bins %d; want N·Bins of at most %d, or a W nearer the unit circle",
			math.Exp(p.w.growth), p.n, p.bins, maxMatrix)
	}
	in := p.parts * p.n
	matrix := make([]float32, 2*p.bins*in)
	for k := range p.bins {
		re, im := matrix[k*in:][:in], matrix[(p.bins+k)*in:][:in]
		point := spiral{p.w.growth*float64(k) - p.a.growth, p.w.turns*float64(k) - p.a.turns}
		for j := range p.n {
			z := point.power(float64(j))
			if re[j], im[j] = float32(real(z)), float32(imag(z)); p.parts == 2 {
				re[p.n+j], im[p.n+j] = -im[j], re[j]
			}
		}
	}
	p.matrix = kernels.Constant(matrix)
	return p, nil
}

func (p *CZT) empty() bool { return p == nil || p.n == 0 }

// Points returns the point A·W^−k of each bin.
func (p *CZT) Points() []complex128 {
	if p.empty() {
		return nil
	}
	points := make([]complex128, p.bins)
	for k := range points {
		points[k] = p.a.power(1) * p.w.power(float64(-k))
	}
	return points
}

// Frequencies returns the frequency of each bin, for a signal of the given sample rate.
func (p *CZT) Frequencies(rate float64) []float64 {
	if p.empty() {
		return nil
	}
	frequencies := make([]float64, p.bins)
	for k := range frequencies {
		frequencies[k] = rate * (p.a.turns - float64(k)*p.w.turns)
	}
	return frequencies
}

// OutputLen returns the float32s that Apply makes of inputLen float32s.
func (p *CZT) OutputLen(inputLen int) int {
	if p.empty() || inputLen < 0 {
		return 0
	}
	return min(inputLen/(p.parts*p.n), math.MaxInt/(2*p.bins)) * 2 * p.bins
}

// Apply transforms each row of src into dst, which must hold OutputLen(len(src))
// float32s. It may be src, but may not overlap it otherwise. A batch of any size
// is streamed through the device in blocks of rows.
func (p *CZT) Apply(dst, src []float32) error { return p.ApplyContext(context.Background(), dst, src) }

// ApplyContext is Apply with a context that can cancel it.
func (p *CZT) ApplyContext(ctx context.Context, dst, src []float32) error {
	if err := p.check(kernels.Wrap(dst), kernels.Wrap(src)); err != nil {
		return err
	}
	return p.dev.Stream(ctx, func(yield func(kernels.Op) bool) {
		p.pieces(kernels.Wrap(dst), kernels.Wrap(src), p.dev.BlockLen(), yield)
	})
}

// ApplyOp returns Apply as an op on buffers.
func (p *CZT) ApplyOp(dst, src kernels.Buffer) kernels.Op {
	if err := p.check(dst, src); err != nil {
		return kernels.Fail(err)
	}
	var ops kernels.Sequence
	p.pieces(dst, src, p.dev.ScratchLen(), func(op kernels.Op) bool {
		ops = append(ops, op)
		return true
	})
	return ops
}

var errEmptyCZT = errors.New("fft: the CZT is empty; make one with NewCZT or NewZoom")

func (p *CZT) check(dst, src kernels.Buffer) error {
	switch {
	case p.empty():
		return errEmptyCZT
	case dst.Err() != nil || src.Err() != nil:
		return fmt.Errorf("fft: %w", cmp.Or(dst.Err(), src.Err()))
	case src.Len()%(p.parts*p.n) != 0:
		return fmt.Errorf("fft: src holds %d float32s; want whole rows of %d", src.Len(), p.parts*p.n)
	case dst.Len() != p.OutputLen(src.Len()):
		return fmt.Errorf("fft: dst holds %d float32s; want %d for the %d in src", dst.Len(), p.OutputLen(src.Len()), src.Len())
	case dst.Overlaps(src) && dst != src:
		return errors.New("fft: dst partly overlaps src; they must be the same span or separate")
	}
	return nil
}

// pieces yields the ops for runs of rows that, with their results, hold about most float32s.
func (p *CZT) pieces(dst, src kernels.Buffer, most int, yield func(kernels.Op) bool) {
	in, out := p.parts*p.n, 2*p.bins
	rows, step := src.Len()/in, max(1, most/(2*p.n+out))
	for from := 0; from < rows; from += step {
		to := min(from+step, rows)
		if !yield(p.op(dst.Slice(from*out, to*out), src.Slice(from*in, to*in), to-from)) {
			return
		}
	}
}

func (p *CZT) op(dst, src kernels.Buffer, rows int) kernels.Op {
	if p.chirp == nil {
		sums := kernels.Temp(dst.Len()) // dst may be src
		return kernels.Sequence{
			kernels.Linear{Dst: sums, Src: src, Weight: p.matrix, Rows: rows, In: p.parts * p.n, Out: 2 * p.bins},
			kernels.Copy{Dst: dst, Src: sums},
		}
	}
	x, chirped := kernels.ComplexArg("x", src), kernels.Temp(2*rows*p.n)
	if p.parts == 1 {
		x = kernels.RealArg("x", src)
	}
	return kernels.Sequence{
		kernels.Map{Dst: chirped, Expr: "x * c", Args: []kernels.Arg{x, kernels.ComplexArg("c", p.before)}, Width: p.n},
		kernels.Convolve{Dst: dst, Src: chirped, Filter: p.chirp, N: p.n, Start: p.n - 1, Len: p.bins},
		kernels.Map{Dst: dst, Expr: "x * c", Args: []kernels.Arg{kernels.ComplexArg("x", dst), kernels.ComplexArg("c", p.after)}, Width: p.bins},
	}
}

// A CZTStream is [CZT.Apply] for rows that arrive in chunks of any length. It
// is for one goroutine at a time.
type CZTStream struct {
	plan    *CZT
	pending []float32
}

// NewStream returns Apply as a stream.
func (p *CZT) NewStream() *CZTStream { return &CZTStream{plan: p} }

// Push takes the next float32s, and appends to dst the results of the rows that
// they complete. After an error it has taken nothing.
func (s *CZTStream) Push(ctx context.Context, dst, chunk []float32) ([]float32, error) {
	if s == nil || s.plan.empty() {
		return dst, errEmptyCZT
	}
	all := append(s.pending, chunk...) //nolint:gocritic // pending changes only on success
	whole, n := len(all)-len(all)%(s.plan.parts*s.plan.n), s.plan.OutputLen(len(all))
	dst = slices.Grow(dst, n)
	if err := s.plan.ApplyContext(ctx, dst[len(dst):][:n], all[:whole]); err != nil {
		return dst, err
	}
	if s.pending = all; whole > 0 {
		s.pending = all[:copy(all, all[whole:])]
	}
	return dst[:len(dst)+n], nil
}

// Flush ends the rows, and readies the stream for others. It appends nothing,
// and is an error if the last row is incomplete.
func (s *CZTStream) Flush(_ context.Context, dst []float32) ([]float32, error) {
	if s == nil || s.plan.empty() {
		return dst, errEmptyCZT
	}
	left := len(s.pending)
	if s.pending = s.pending[:0]; left > 0 {
		return dst, fmt.Errorf("fft: the stream ends %d float32s into a row of %d", left, s.plan.parts*s.plan.n)
	}
	return dst, nil
}
