package spectral

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/kernels"
)

// ConvolverConfig describes a [Convolver].
type ConvolverConfig struct {
	Mode Mode

	// Correlate gives the cross-correlation Σ conj(h[k])·x[k+lag] instead, as
	// scipy.signal.correlate does. Lags start at 1−m for a filter of m taps in
	// ModeFull, and at 0 in ModeCircular.
	Correlate bool

	Complex bool // the taps, the signal and the result are split rows, as with IQ in [STFTConfig]
	Filters int  // how many filters of equal length the taps are; 0 means 1
	N       int  // the points in each row of a batch; 0 means that the input is one row

	// Resample, if its rates differ, brings taps that were sampled at From to the
	// signal's rate To. The filter keeps its gain and its timing, and the modes
	// count m·To/From taps, rounded up.
	Resample ResamplerConfig
}

// A Convolver is a plan that convolves signals with a FIR filter, or with each
// of a bank of filters. The result is rows × filters × outputs, with a relative
// error under 1e-6. An empty signal gives an empty result.
//
// Long filters go by FFT, so a sample that is not finite spoils whole blocks of
// its row, before it as well as after. For an audio callback, use a
// [LiveConvolver].
type Convolver struct {
	axis
	dev            *kernels.Device
	filter         *kernels.Filter
	filters, parts int // parts is 2 for complex data
	n              int
}

// NewConvolver returns a plan that runs on dev, or on the CPU if dev is nil.
// It copies taps, which must be finite, and at most [kernels.MaxTaps] a filter.
func NewConvolver(dev *kernels.Device, taps []float32, cfg ConvolverConfig) (*Convolver, error) {
	p := &Convolver{dev: dev, filters: cmp.Or(cfg.Filters, 1), parts: partsOf(cfg.Complex), n: cfg.N}
	if cfg.N < 0 || cfg.N > math.MaxInt32 {
		return nil, fmt.Errorf("spectral: N is %d; want the points in a row, up to %d, or 0 for one row", cfg.N, math.MaxInt32)
	}
	m, err := tapsPerFilter(taps, p.filters, p.parts)
	if err != nil {
		return nil, err
	}
	margin := 0
	if cfg.Resample.From != cfg.Resample.To {
		if taps, margin, err = resampleTaps(taps, m, cfg.Resample); err != nil {
			return nil, err
		}
		m = len(taps) / (p.filters * p.parts)
	}
	p.axis = newAxis(cfg.Mode, m, margin, cfg.Correlate)
	if err := cmp.Or(cfg.Mode.check(), p.checkPeriod(cfg.N)); err != nil {
		return nil, err
	}
	if p.filter, err = newKernelFilter(taps, m, cfg.Complex, cfg.Correlate); err != nil {
		return nil, err
	}
	return p, nil
}

// Convolve returns the convolution of the signal x with taps, computed on the
// CPU. For anything more, or for many signals, use a [Convolver].
func Convolve(x, taps []float32, mode Mode) ([]float32, error) {
	p, err := NewConvolver(nil, taps, ConvolverConfig{Mode: mode})
	if err != nil {
		return nil, err
	}
	y := make([]float32, p.OutputLen(len(x)))
	if err := p.Apply(y, x); err != nil {
		return nil, err
	}
	return y, nil
}

func partsOf(isComplex bool) int {
	if isComplex {
		return 2
	}
	return 1
}

// tapsPerFilter checks the taps of a bank, and returns each filter's length.
func tapsPerFilter(taps []float32, filters, parts int) (int, error) {
	switch {
	case len(taps) == 0:
		return 0, errors.New("spectral: the filter is empty; it needs at least one tap")
	case filters < 1 || filters > len(taps) || len(taps)%(filters*parts) != 0:
		return 0, fmt.Errorf("spectral: %d values do not divide into %d filters of equal length, at %d values a tap", len(taps), filters, parts)
	}
	m := len(taps) / (filters * parts)
	if m > kernels.MaxTaps {
		return 0, fmt.Errorf("spectral: the filter has %d taps, past the limit of %d", m, kernels.MaxTaps)
	}
	return m, checkFinite("the filter", taps)
}

func checkFinite(name string, x []float32) error {
	if i := slices.IndexFunc(x, func(v float32) bool { return v-v != 0 }); i >= 0 {
		return fmt.Errorf("spectral: value %d of %s is %g; all must be finite", i, name, x[i])
	}
	return nil
}

// newKernelFilter makes filters of m taps. Correlation is convolution with the
// taps reversed and conjugated.
func newKernelFilter(taps []float32, m int, isComplex, correlate bool) (*kernels.Filter, error) {
	if correlate {
		taps = slices.Clone(taps)
		for i := range len(taps) / m {
			part := taps[i*m:][:m]
			slices.Reverse(part)
			if isComplex && i%2 == 1 {
				vec.Scale(part, part, -1)
			}
		}
	}
	if isComplex {
		return kernels.NewComplexFilter(taps, m)
	}
	return kernels.NewFilter(taps, m)
}

// rowLen returns the points in each row of an input of inputLen float32s.
func (p *Convolver) rowLen(inputLen int) int { return cmp.Or(p.n, max(inputLen/p.parts, 1)) }

// OutputLen returns the float32s in the result for inputLen float32s.
func (p *Convolver) OutputLen(inputLen int) int {
	if p.filter == nil || inputLen <= 0 {
		return 0
	}
	n := p.rowLen(inputLen)
	from, to := p.outputs(min(int64(n), math.MaxInt64/2))
	count := int(min(to-from, math.MaxInt))
	if int64(n) > math.MaxInt64/2 { // each further sample gives one more
		count = n + min(count-int(min(int64(n), math.MaxInt64/2)), math.MaxInt-n)
	}
	return saturatedProduct(saturatedProduct(inputLen/p.parts/n, p.filters*p.parts), count)
}

func (p *Convolver) checkInput(inputLen int) error {
	if p.filter == nil {
		return errZero
	}
	if inputLen == 0 {
		return nil
	}
	n := p.rowLen(inputLen)
	if p.n > 0 && inputLen%(p.parts*n) != 0 {
		return fmt.Errorf("spectral: src holds %d float32s; want whole rows of %d", inputLen, p.parts*n)
	}
	return cmp.Or(checkSplit("src", inputLen, p.parts == 2), p.checkPeriod(n))
}

// Apply convolves each row of src into dst, which must hold
// OutputLen(len(src)) values and must not overlap src.
func (p *Convolver) Apply(dst, src []float32) error {
	return p.ApplyContext(context.Background(), dst, src)
}

// ApplyContext is Apply with a context that can cancel it.
func (p *Convolver) ApplyContext(ctx context.Context, dst, src []float32) error {
	if err := cmp.Or(p.checkInput(len(src)), checkSlices(dst, src, p.OutputLen(len(src)))); err != nil {
		return err
	}
	n := p.rowLen(len(src))
	start, count := p.span(n)
	in, out := p.parts*n, p.filters*p.parts*count
	if count <= p.pieceLen() {
		return streamRows(ctx, p.dev, dst, src, out, in, func(dst, src kernels.Buffer) kernels.Op { return p.rowsOp(dst, src, n) })
	}
	return p.dev.Stream(ctx, func(yield func(kernels.Op) bool) {
		for row := range len(src) / in {
			y, x := dst[row*out:][:out], src[row*in:][:in]
			if p.isPlain() {
				if !filterJob(p.dev, p, 0).blocks(y, tracks{x}, 0, int64(start), int64(start+count), yield) {
					return
				}
				continue
			}
			for from := 0; from < count; from += p.pieceLen() {
				if !yield(p.gatheredPiece(y, x, from, min(from+p.pieceLen(), count))) {
					return
				}
			}
		}
	})
}

// streamRows sends rows of in float32s, which become rows of out, through the
// device in blocks of at least one.
func streamRows(ctx context.Context, dev *kernels.Device, dst, src []float32, out, in int, op func(dst, src kernels.Buffer) kernels.Op) error {
	rows, step := len(src)/in, max(1, dev.BlockLen()/(in+out))
	return dev.Stream(ctx, func(yield func(kernels.Op) bool) {
		for from := 0; from < rows; from += step {
			to := min(from+step, rows)
			if !yield(op(kernels.Wrap(dst[from*out:to*out]), kernels.Wrap(src[from*in:to*in]))) {
				return
			}
		}
	})
}

// ApplyOp returns Apply as an op on buffers.
func (p *Convolver) ApplyOp(dst, src kernels.Buffer) kernels.Op {
	if err := cmp.Or(p.checkInput(src.Len()), checkLen("dst", dst.Len(), p.OutputLen(src.Len()))); err != nil {
		return kernels.Fail(err)
	}
	if src.Len() == 0 {
		return idle(dst, src)
	}
	return p.rowsOp(dst, src, p.rowLen(src.Len()))
}

func (p *Convolver) rowsOp(dst, src kernels.Buffer, n int) kernels.Op {
	start, count := p.span(n)
	return kernels.Convolve{Dst: dst, Src: src, Filter: p.filter, N: n, Start: start, Len: count, Circular: p.mode == ModeCircular}
}

// isPlain reports whether a piece of a row, and of its result, is one span of memory.
func (p *Convolver) isPlain() bool { return p.filters == 1 && p.parts == 1 && p.mode != ModeCircular }

// gatheredPiece returns the op for outputs from to to of the row x. It gathers
// the inputs that they need and scatters them over the result y.
func (p *Convolver) gatheredPiece(y, x []float32, from, to int) kernels.Op {
	n := len(x) / p.parts
	start, count := p.span(n)
	first, end := start+from-(p.taps-1), start+to
	if p.mode != ModeCircular {
		first, end = max(first, 0), min(end, n)
	}
	width, outputs := end-first, to-from
	in, out := kernels.Temp(p.parts*width), kernels.Temp(p.filters*p.parts*outputs)
	var ops kernels.Sequence
	for part := range p.parts {
		for done := 0; done < width; {
			run := x[part*n+(first+done+n)%n : (part+1)*n]
			run = run[:min(len(run), width-done)]
			ops = append(ops, kernels.Copy{Dst: in.Slice(part*width+done, part*width+done+len(run)), Src: kernels.Wrap(run)})
			done += len(run)
		}
	}
	ops = append(ops, kernels.Convolve{Dst: out, Src: in, Filter: p.filter, N: width, Start: start + from - first, Len: outputs})
	for i := range p.filters * p.parts {
		ops = append(ops, kernels.Copy{Dst: kernels.Wrap(y[i*count:][from:to]), Src: out.Slice(i*outputs, (i+1)*outputs)})
	}
	return ops
}

// NewStream returns a stream that convolves one signal in chunks. It holds
// output back until there is a filter's length of it, and is fastest with
// chunks several times that long. The plan must have one real filter, no N and
// a mode other than ModeCircular; otherwise the stream returns an error.
func (p *Convolver) NewStream() *FrameStream {
	if p.filter == nil {
		return &FrameStream{}
	}
	if !p.isPlain() || p.n != 0 {
		return &FrameStream{unusable: errors.New("spectral: a stream needs a Convolver with one real filter, no N and a mode other than circular")}
	}
	return filterJob(p.dev, p, p.taps).newStream()
}

func (p *Convolver) settled(n int64) (from, to int64) {
	if n < int64(p.taps) { // in ModeValid, even the first output's place is still open
		return 0, 0
	}
	from, _ = p.outputs(n)
	return from, n
}

func (p *Convolver) window(output int64) (from, to int64) {
	return output - int64(p.taps) + 1, output + 1
}

func (p *Convolver) part(dst, src kernels.Buffer, at, from int64) kernels.Op {
	return kernels.Convolve{Dst: dst, Src: src, Filter: p.filter, N: src.Len(), Start: int(from - at), Len: dst.Len()}
}

// pieceLen is at least twice the filter, since each piece reads a filter's
// length of input again.
func (p *Convolver) pieceLen() int {
	return max(p.dev.BlockLen()/(p.parts*(1+p.filters)), 2*p.taps)
}
