package kernels_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/internal/recipe"
	"github.com/spectro/spectro/kernels"
)

// Package fft tests the transforms against gonum. These tests reach the GPU's
// plans of many kernels with small data, by holding it to WebGPU's default limits.

// difference runs an op on the GPU and on the CPU, and returns how far apart the results are.
func difference(t *testing.T, gpu *kernels.Device, offset, dstLen, srcLen int, op func(dst, src kernels.Buffer) kernels.Op) float64 {
	t.Helper()
	x, want := devtest.Noise(srcLen, srcLen), make([]float32, dstLen)
	devtest.Run(t, nil, op(kernels.Wrap(want), kernels.Wrap(x)))
	dst := devtest.GuardedAt(t, gpu, offset, devtest.NaNs(dstLen))
	devtest.Run(t, gpu, op(dst, devtest.GuardedAt(t, gpu, offset, x)))
	return devtest.RelErr(devtest.Read(t, dst), want)
}

func agree(t *testing.T, gpu *kernels.Device, offset, dstLen, srcLen int, op func(dst, src kernels.Buffer) kernels.Op) {
	t.Helper()
	if e := difference(t, gpu, offset, dstLen, srcLen, op); e > 5e-7 {
		t.Errorf("the back ends differ by %.2g", e)
	}
}

func TestFFTPlanKinds(t *testing.T) {
	gpu := devtest.GPU(t, kernels.Config{DefaultLimits: true})
	for i, c := range []struct{ n, width, inner, rows int }{
		{1, 0, 0, 3}, {2, 0, 0, 300}, {15, 0, 0, 70}, {16, 0, 0, 70}, {256, 0, 0, 5}, {210, 0, 0, 9}, {53, 0, 0, 9},
		{5000, 0, 0, 3}, {16384, 0, 0, 2}, {4801, 0, 0, 2}, {53 * 96, 0, 0, 2}, {1 << 19, 0, 0, 1},
		{12, 5, 3, 2}, {64, 40, 1, 2}, {53, 3, 1, 2}, {1024, 7, 2, 2}, {1280, 7, 1, 1}, {601, 33, 1, 1}, {30, 1, 1, 2},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			size := 2 * c.n * max(c.width*c.inner, 1) * c.rows
			agree(t, gpu, 0, size, size, func(dst, src kernels.Buffer) kernels.Op {
				return kernels.FFT{Dst: dst, Src: src, N: c.n, Width: c.width, Inner: c.inner, Inverse: i%2 == 1, Scale: 0.5}
			})
		})
	}
}

func TestRealFFTPlanKinds(t *testing.T) {
	gpu := devtest.GPU(t, kernels.Config{DefaultLimits: true})
	for i, n := range []int{1, 2, 6, 15, 400, 1024, 450, 106, 53, 20000, 2 * 4801, 9375, 2 * 53 * 96} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			const rows = 3
			agree(t, gpu, i%2, rows*2*(n/2+1), rows*n, func(dst, src kernels.Buffer) kernels.Op {
				return kernels.RealFFT{Dst: dst, Src: src, N: n}
			})
			agree(t, gpu, i%2, rows*n, rows*2*(n/2+1), func(dst, src kernels.Buffer) kernels.Op {
				return kernels.RealFFT{Dst: dst, Src: src, N: n, Inverse: true}
			})
		})
	}
}

func TestPlanes(t *testing.T) {
	gpu := devtest.GPU(t, kernels.Config{DefaultLimits: true})
	for i, c := range []struct{ n, width, kernels int }{{4, 2, 1}, {32, 16, 1}, {6, 35, 1}, {7, 8, 2}, {4, 53, 2}, {1280, 4, 2}} {
		size := 2 * c.n * c.width * 3
		op := func(dst, src kernels.Buffer) kernels.Op {
			return kernels.FFT{Dst: dst, Src: src, N: c.n, Width: c.width, Planes: true, Inverse: i%2 == 1, Scale: 0.5}
		}
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			agree(t, gpu, 0, size, size, op)
			wantKernels(t, gpu, op(kernels.Wrap(make([]float32, size)), kernels.Wrap(make([]float32, size))), c.kernels)
		})
	}
}

func wantKernels(t *testing.T, gpu *kernels.Device, op kernels.Op, want int) {
	t.Helper()
	p, err := gpu.Compile(op)
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Count(p.String(), " workgroups"); got != want {
		t.Errorf("it takes %d kernels; want %d:\n%v", got, want, p)
	}
}

func TestDCTPlanKinds(t *testing.T) {
	gpu := devtest.GPU(t, kernels.Config{DefaultLimits: true})
	for _, c := range []struct{ n, offset int }{{4, 0}, {256, 0}, {108, 0}, {106, 1}, {20000, 0}, {9375, 0}} {
		for _, inverse := range []bool{false, true} {
			t.Run(fmt.Sprint(c, inverse), func(t *testing.T) {
				agree(t, gpu, c.offset, 3*c.n, 3*c.n, func(dst, src kernels.Buffer) kernels.Op {
					return kernels.DCT{Dst: dst, Src: src, N: c.n, Inverse: inverse, Orthogonal: true, Scale: 0.5}
				})
			})
		}
	}
}

// A software adapter is given the simplest cores, so this asks for each of the kinds that hardware gets.
func TestCoreKinds(t *testing.T) {
	gpu := devtest.GPU(t, kernels.Config{DefaultLimits: true})
	const size = 2 * 8 * 9 * 5 * 7 * 3
	rows := func(op kernels.FFT) func(dst, src kernels.Buffer) kernels.Op {
		return func(dst, src kernels.Buffer) kernels.Op { op.Dst, op.Src = dst, src; return op }
	}
	reals := func(dst, src kernels.Buffer) kernels.Op {
		return kernels.RealFFT{Dst: dst, Src: src.Slice(0, size/72*70), N: 70}
	}
	first := func(c recipe.Core) recipe.Pass { return c.Passes[0] }
	last := func(c recipe.Core) recipe.Pass { return c.Passes[len(c.Passes)-1] }
	for name, c := range map[string]struct {
		op     func(dst, src kernels.Buffer) kernels.Op
		wanted func(recipe.Core) bool
	}{
		"wide":            {rows(kernels.FFT{N: 72}), func(c recipe.Core) bool { return first(c).Width == 4 && first(c).Radix > 1 }},
		"staged":          {rows(kernels.FFT{N: 24}), func(c recipe.Core) bool { return first(c).Radix == 1 && first(c).Width == 2 }},
		"idle threads":    {rows(kernels.FFT{N: 105}), func(c recipe.Core) bool { return first(c).Count%c.Lanes != 0 && c.Lines > 1 }},
		"uneven rounds":   {rows(kernels.FFT{N: 35, Width: 72}), func(c recipe.Core) bool { return c.Rounds == 3 && last(c).Radix == 7 }},
		"rounds":          {rows(kernels.FFT{N: 105, Width: 72}), func(c recipe.Core) bool { return len(c.Passes) == 3 && c.Rounds == 2 }},
		"plane in rounds": {rows(kernels.FFT{N: 12, Width: 10, Planes: true}), func(c recipe.Core) bool { return c.Rounds == 2 && first(c).Width == 2 }},
		"paired":          {reals, func(c recipe.Core) bool { return last(c).Role == recipe.Paired }},
		"mirrored":        {reals, func(c recipe.Core) bool { return last(c).Role == recipe.Mirror }},
	} {
		t.Run(name, func(t *testing.T) {
			found := 0
			agree(t, gpu, 0, size, size, func(dst, src kernels.Buffer) kernels.Op {
				return kernels.WithCores{Op: c.op(dst, src), Wanted: c.wanted, Found: &found}
			})
			if found == 0 {
				t.Error("there is no such core")
			}
		})
	}
}
