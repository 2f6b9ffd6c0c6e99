package bench

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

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
	add("other", complexRows(), 360, 441, 2000, 3000, 4093, 6000, 6561, 12288, 16000, 20000, 48000, 65537,
		1<<18, 1_000_000, 1<<21, 1<<22, 1<<23)
	add("drawn", complexRows(), drawnLengths()...)
	add("radix2", radix2Rows, 256, 1024)
	add("real", realRows, 256, 400, 1024, 4096, 6000, 8192, 1<<16, 1<<20, 44100, 243, 441, 1009, 3375)
	add("real-inverse", realRowsInverse, 1024)
	add("dct", cosineRows((*fft.Plan).ForwardOp), 128, 1000, 1024, 8192)
	add("dct-inverse", cosineRows((*fft.Plan).InverseOp), 1024)
	add("fft2d", complexCubes(2), 32, 64, 100, 128, 256, 1024, 2048, 4096)
	add("fft3d", complexCubes(3), 32, 64, 100, 256)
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

func cosineRows(op func(p *fft.Plan, dst, src kernels.Buffer) kernels.Op) func(*Env, int) (Work, error) {
	return func(e *Env, n int) (Work, error) {
		plan, err := fft.NewDCT(e.Dev, n)
		if err != nil {
			return Work{}, err
		}
		w, _, _ := batch(e, n, n, n, func(dst, src kernels.Buffer) kernels.Op { return op(plan, dst, src) })
		return w, nil
	}
}

// complexCubes transforms arrays of n points along each of rank axes.
func complexCubes(rank int) func(*Env, int) (Work, error) {
	return func(e *Env, n int) (Work, error) {
		shape, points := slices.Repeat([]int{n}, rank), int(math.Pow(float64(n), float64(rank)))
		plan, err := fft.NewND(e.Dev, shape)
		if err != nil {
			return Work{}, err
		}
		w, dst, src := batch(e, n, 2*points, 2*points, plan.ForwardOp)
		w.Flops, w.Params["rank"] = flops(src.Len(), points), rank
		w.Error = func() (float64, error) { return lastLineError(dst, src, shape) }
		return w, nil
	}
}

// lastLineError measures the last row of the last array: the transform of that array's
// rows, each turned by the last bin's phase along the other axes, and added up.
func lastLineError(dst, src kernels.Buffer, shape []int) (float64, error) {
	n := shape[0]
	rows := int(math.Pow(float64(n), float64(len(shape)-1)))
	got, errGot := lastRows(dst, 1, n, false)
	x, errX := lastRows(src, rows, n, false)
	if err := cmp.Or(errGot, errX); err != nil {
		return 0, err
	}
	want := make([]complex128, n)
	for row := range rows {
		w := cmplx.Rect(1, 2*math.Pi*float64(row%n+row/n)/float64(n))
		for i, v := range x[row*n:][:n] {
			want[i] += w * v
		}
	}
	reference.Transform(want, []int{n}, 0)
	return reference.Error(got, want), nil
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
