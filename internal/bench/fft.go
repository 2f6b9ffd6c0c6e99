package bench

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/reference"
	"github.com/spectro/spectro/kernels"
)

// fftValues is the float32s that each case reads: 2^26 complex points, or 512 MiB.
const fftValues = 1 << 27

func init() {
	add := func(kind string, setup func(e *Env, n int) (Work, error), lengths ...int) {
		for _, n := range lengths {
			register("fft", Case{Name: fmt.Sprintf("%s/%d", kind, n), Setup: func(e *Env) (Work, error) { return setup(e, n) }})
		}
	}
	add("fft", complexRows(), 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 1<<14, 1<<15, 1<<16, 1<<20, 1<<24,
		400, 1000, 44100, 1009, 10007)
	// Lengths with no target show that the speed is not particular to those above.
	add("other", complexRows(), 360, 441, 2000, 3000, 4093, 6561, 48000, 65537, 1<<18, 1_000_000, 1<<22)
	add("radix2", radix2Rows, 256, 1024)
	add("real", realRows, 400, 1024, 4096, 441)
	add("real-inverse", realRowsInverse, 1024)
	add("dct", cosineRows, 1024)
	add("fft2d", complexSquares, 1024)
}

// batch returns the work of one direction of a plan on random rows, and its buffers.
func batch(e *Env, n, srcRow, dstRow int, op func(dst, src kernels.Buffer) kernels.Op) (w Work, dst, src kernels.Buffer) {
	rows := max(1, e.Fit(fftValues)/srcRow)
	dst, src = e.Alloc(rows*dstRow), e.Random(rows*srcRow)
	return Work{Op: op(dst, src), Bytes: 4 * (dst.Len() + src.Len()), Params: Params{"n": n, "rows": rows}}, dst, src
}

// flops is the customary count for transforms of n points over so many float32s
// of signal: 5n·log₂n for a complex row, and half that for a real one.
func flops(values, n int) int { return int(2.5 * float64(values) * math.Log2(float64(n))) }

func complexRows(opts ...fft.Option) func(*Env, int) (Work, error) {
	return func(e *Env, n int) (Work, error) {
		plan, err := fft.New(e.Dev, n, opts...)
		if err != nil {
			return Work{}, err
		}
		w, dst, src := batch(e, n, 2*n, 2*n, plan.ForwardOp)
		w.Flops, w.Error = flops(src.Len(), n), rowError(dst, src, n, n, false)
		return w, nil
	}
}

func radix2Rows(e *Env, n int) (Work, error) {
	if e.Dev.Info().Backend != kernels.GPU {
		return Work{}, fmt.Errorf("%w: the radix-2 kernel is a GPU's", errors.ErrUnsupported)
	}
	return complexRows(fft.WithRadix2())(e, n)
}

func realRows(e *Env, n int) (Work, error) {
	plan, err := fft.NewReal(e.Dev, n)
	if err != nil {
		return Work{}, err
	}
	w, dst, src := batch(e, n, n, plan.OutputLen(n), plan.ForwardOp)
	w.Flops, w.Error = flops(src.Len(), n), rowError(dst, src, n, n/2+1, true)
	return w, nil
}

func realRowsInverse(e *Env, n int) (Work, error) {
	plan, err := fft.NewReal(e.Dev, n)
	if err != nil {
		return Work{}, err
	}
	w, dst, _ := batch(e, n, plan.OutputLen(n), n, plan.InverseOp)
	w.Flops = flops(dst.Len(), n)
	return w, nil
}

func cosineRows(e *Env, n int) (Work, error) {
	plan, err := fft.NewDCT(e.Dev, n)
	if err != nil {
		return Work{}, err
	}
	w, _, _ := batch(e, n, n, n, plan.ForwardOp)
	return w, nil
}

func complexSquares(e *Env, n int) (Work, error) {
	plan, err := fft.NewND(e.Dev, []int{n, n})
	if err != nil {
		return Work{}, err
	}
	w, dst, src := batch(e, n, 2*n*n, 2*n*n, plan.ForwardOp)
	w.Flops = flops(src.Len(), n*n)
	w.Error = func() (float64, error) {
		got, errGot := lastRows(dst, n, n, false)
		want, errWant := lastRows(src, n, n, false)
		if err := cmp.Or(errGot, errWant); err != nil {
			return 0, err
		}
		reference.Transform(want, []int{n, n}, 0, 1)
		return reference.Error(got, want), nil
	}
	return w, nil
}

// rowError measures the last few rows, which a short dispatch would miss.
func rowError(dst, src kernels.Buffer, n, bins int, isReal bool) func() (float64, error) {
	return func() (float64, error) {
		rows := min(dst.Len()/(2*bins), max(1, 4096/n))
		got, errGot := lastRows(dst, rows, bins, false)
		x, errX := lastRows(src, rows, n, isReal)
		if err := cmp.Or(errGot, errX); err != nil {
			return 0, err
		}
		var squares float64
		for row := range rows {
			e := reference.SampledError(got[row*bins:][:bins], x[row*n:][:n])
			squares += e * e
		}
		return math.Sqrt(squares / float64(rows)), nil
	}
}

// lastRows reads rows of n points from the end of b.
func lastRows(b kernels.Buffer, rows, n int, isReal bool) ([]complex128, error) {
	x := make([]float32, 2*rows*n)
	if isReal {
		x = x[:rows*n]
	}
	if err := b.Slice(b.Len()-len(x), b.Len()).Read(x); err != nil {
		return nil, err
	}
	if isReal {
		return reference.Complex(x), nil
	}
	return fft.Join[complex128](nil, x, n)
}
