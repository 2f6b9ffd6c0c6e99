package kernels_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func siluReference(x float32) float64 { return float64(x) / (1 + math.Exp(-float64(x))) }

func TestAddMulAndSiLU(t *testing.T) {
	eachBench(t, func(b tensorBench) {
		for _, n := range []int{1, 2, 3, 4, 5, 1023, 1024, 4100, 70001} {
			x, first := b.noise(n)
			y, second := b.noise(n)
			sum, product, silu := make([]float32, n), make([]float32, n), make([]float64, n)
			for i := range x {
				sum[i], product[i], silu[i] = x[i]+y[i], x[i]*y[i], siluReference(y[i])
			}
			added, multiplied, gated := b.output(n), b.outputOr(first), b.outputOr(second)
			b.run(kernels.Add{Dst: added, A: first, B: second}, kernels.Mul{Dst: multiplied, A: first, B: second},
				kernels.SiLU{Dst: gated, Src: second})
			b.wantBits(fmt.Sprint("Add of ", n), added, sum)
			b.wantBits(fmt.Sprint("Mul of ", n), multiplied, product)
			checkClose(b.T, fmt.Sprint("SiLU of ", n), gated, silu, tensorTolerance)
		}
	})
}

func TestSiLUOverItsWholeRange(t *testing.T) {
	x := []float32{0, 1e30, math.MaxFloat32, -1e4, -1e30, -math.MaxFloat32}
	for v := float32(-120); v < 120; v += 0.37 {
		x = append(x, v)
	}
	eachBench(t, func(b tensorBench) {
		dst, infinities := b.output(len(x)), b.place([]float32{float32(math.Inf(-1)), float32(math.Inf(1))})
		b.run(kernels.SiLU{Dst: dst, Src: b.place(x)}, kernels.SiLU{Dst: infinities, Src: infinities})
		for i, got := range devtest.Read(b, dst) {
			// WGSL allows exp an error of 3 + 2|x| units in the last place.
			want, ulps := siluReference(x[i]), 6+2*min(max(-float64(x[i]), 0), 100)
			if !(math.Abs(float64(got)-want) <= ulps*0x1p-23*math.Abs(want)+1e-35) {
				b.Errorf("SiLU(%v) = %v, want %v", x[i], got, want)
			}
		}
		b.wantBits("SiLU of −Inf and +Inf", infinities, []float32{0, float32(math.Inf(1))})
	})
}

func TestSwiGLU(t *testing.T) {
	eachBench(t, func(b tensorBench) {
		for i := range trials(20) {
			rows, width := b.size(40), b.size([]int{6, 2500}[i%2])
			x, src := b.noise(2 * rows * width)
			want, dst := make([]float64, rows*width), b.output(rows*width)
			for i := range want {
				at := i/width*2*width + i%width
				want[i] = siluReference(x[at]) * float64(x[at+width])
			}
			b.run(kernels.SwiGLU{Dst: dst, Src: src, Rows: rows, Width: width})
			checkClose(b.T, fmt.Sprint(rows, " rows of ", width), dst, want, tensorTolerance)
		}
	})
}
