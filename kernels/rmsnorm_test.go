package kernels_test

import (
	"cmp"
	"fmt"
	"math"
	"testing"

	"github.com/spectro/spectro/kernels"
)

func dotReference(a, b []float32) (sum float64) {
	for i, v := range a {
		sum += float64(v) * float64(b[i])
	}
	return sum
}

func rmsNormReference(op kernels.RMSNorm, x, weight, factors []float32) []float64 {
	want := toFloat64s(x)
	for r := range op.Rows {
		row := x[r*op.Width:][:op.Width]
		factor := 1 / math.Sqrt(dotReference(row, row)/float64(op.Width)+float64(cmp.Or(op.Eps, 1e-6)))
		if factors != nil {
			factor = float64(factors[r])
		}
		for i := range row {
			if want[r*op.Width+i] *= factor; weight != nil {
				want[r*op.Width+i] *= float64(weight[i])
			}
		}
	}
	return want
}

func TestRMSNorm(t *testing.T) {
	eachBench(t, func(b tensorBench) {
		for i := range trials(48) {
			op := kernels.RMSNorm{Width: b.size(2 << (i % 16)), Eps: []float32{0, 0.25}[b.rng.IntN(2)]}
			op.Rows = b.size(min(300, 1+30000/op.Width))
			var x, weight, factors []float32
			x, op.Src = b.noise(op.Rows * op.Width)
			weight, op.Weight = b.maybeNoise(op.Width)
			if i%3 == 0 {
				factors, op.Factor = b.noise(op.Rows)
			}
			op.Dst = b.outputOr(op.Src)
			b.run(op)
			checkClose(b.T, fmt.Sprint(op.Rows, " rows of ", op.Width), op.Dst, rmsNormReference(op, x, weight, factors), tensorTolerance)
		}
	})
}

func TestRMSNormOfSilence(t *testing.T) {
	eachBench(t, func(b tensorBench) {
		zeros, dst := make([]float32, 64), b.output(64)
		b.run(kernels.RMSNorm{Dst: dst, Src: b.place(zeros), Rows: 2, Width: 32})
		b.wantBits("rows of zeros", dst, zeros)
	})
}
