package kernels_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/spectro/spectro/kernels"
)

func checkLinear(b tensorBench, rows, in, out int) {
	op := kernels.Linear{Rows: rows, In: in, Out: out}
	var x, weight, bias, residual []float32
	x, op.Src = b.noise(rows * in)
	weight, op.Weight = b.noise(out * in)
	bias, op.Bias = b.maybeNoise(out)
	if residual, op.Residual = b.maybeNoise(rows * out); residual != nil {
		op.Dst = b.outputOr(op.Residual)
	} else {
		op.Dst = b.output(rows * out)
	}
	want := make([]float64, rows*out)
	for i := range want {
		if want[i] = dotReference(x[i/out*in:][:in], weight[i%out*in:]); bias != nil {
			want[i] += float64(bias[i%out])
		}
		if residual != nil {
			want[i] += float64(residual[i])
		}
	}
	b.run(op)
	// The error of a running sum grows with the root of its length.
	checkClose(b.T, fmt.Sprint(rows, " × ", in, " to ", out), op.Dst, want, max(tensorTolerance, 0x1p-24*math.Sqrt(float64(in))))
}

func TestLinear(t *testing.T) {
	eachBench(t, func(b tensorBench) {
		for _, c := range [][3]int{
			{1, 1, 1}, {1, 4096, 33}, {1, 9001, 5}, {3, 0, 5}, {40, 0, 8}, {33, 1, 1}, {200, 401, 70}, {64, 1024, 64},
			{2, 70000, 3}, {33, 66000, 4}, // more terms than one pass adds
			{1500, 20, 1412}, {1413, 7, 1501}, // enough outputs for the large tiles
		} {
			if !testing.Short() || c[0]*c[2] < 1e6 {
				checkLinear(b, c[0], c[1], c[2])
			}
		}
	})
}

func TestLinearRandomShapes(t *testing.T) {
	eachBench(t, func(b tensorBench) {
		for i := range trials(40) {
			checkLinear(b, b.size([]int{1, 32, 140, 140}[i%4]), b.size(300), 4+b.size(140))
		}
	})
}
