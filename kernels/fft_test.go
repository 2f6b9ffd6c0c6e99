package kernels_test

import (
	"fmt"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

// Package fft tests the transforms against gonum. These tests reach the GPU's
// plans of many kernels with small data, by holding it to WebGPU's default limits.

// agree runs an op on the GPU and on the CPU, and compares the results.
func agree(t *testing.T, gpu *kernels.Device, offset, dstLen, srcLen int, op func(dst, src kernels.Buffer) kernels.Op) {
	t.Helper()
	x, want := devtest.Noise(srcLen, srcLen), make([]float32, dstLen)
	devtest.Run(t, nil, op(kernels.Wrap(want), kernels.Wrap(x)))
	dst := devtest.GuardedAt(t, gpu, offset, devtest.NaNs(dstLen))
	devtest.Run(t, gpu, op(dst, devtest.GuardedAt(t, gpu, offset, x)))
	if e := devtest.RelErr(devtest.Read(t, dst), want); e > 5e-7 {
		t.Errorf("the back ends differ by %.2g", e)
	}
}

func TestFFTPlanKinds(t *testing.T) {
	gpu := devtest.GPU(t, kernels.Config{DefaultLimits: true})
	for i, c := range []struct{ n, width, inner, rows int }{
		{1, 0, 0, 3}, {2, 0, 0, 300}, {15, 0, 0, 70}, {16, 0, 0, 70}, {256, 0, 0, 5}, {210, 0, 0, 9}, {37, 0, 0, 9},
		{8192, 0, 0, 3}, {16384, 0, 0, 2}, {4099, 0, 0, 2}, {5250, 0, 0, 2}, {1 << 19, 0, 0, 1},
		{12, 5, 3, 2}, {64, 40, 1, 2}, {37, 3, 1, 2}, {1024, 7, 2, 2}, {521, 33, 1, 1}, {30, 1, 1, 2},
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
	for i, n := range []int{1, 2, 6, 15, 400, 1024, 450, 16384, 74, 37, 10500, 8198, 5145} {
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
