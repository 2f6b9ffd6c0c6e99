package kernels_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

var reduceKinds = []kernels.ReduceKind{kernels.ReduceSum, kernels.ReduceMean, kernels.ReduceMin, kernels.ReduceMax, kernels.ReduceArgMax}

// reduced returns what a kind makes of a row in float64, and how far off float32 may be.
func reduced(kind kernels.ReduceKind, row []float32) (want, tolerance float64) {
	var sum, size float64
	for _, v := range row {
		sum, size = sum+float64(v), size+math.Abs(float64(v))
	}
	switch kind {
	case kernels.ReduceSum:
		return sum, 3e-7 * size
	case kernels.ReduceMean:
		return sum / float64(len(row)), 3e-7 * size / float64(len(row))
	case kernels.ReduceMin:
		return float64(slices.Min(row)), 0
	case kernels.ReduceMax:
		return float64(slices.Max(row)), 0
	}
	largest := slices.Max(row)
	return float64(slices.IndexFunc(row, func(v float32) bool { return v == largest || math.IsNaN(float64(v)) })), 0
}

func checkReduce(t *testing.T, dev *kernels.Device, x []float32, width int) {
	t.Helper()
	src, dst := devtest.GuardedAt(t, dev, width%3, x), devtest.Poisoned(t, dev, len(x)/width)
	for _, kind := range reduceKinds {
		devtest.Run(t, dev, kernels.Reduce{Dst: dst, Src: src, Width: width, Kind: kind})
		for r, got := range devtest.Read(t, dst) {
			if want, tolerance := reduced(kind, x[r*width:][:width]); !near(float64(got), want, tolerance) {
				t.Fatalf("kind %d, row %d of width %d: got %v, want %v", kind, r, width, got, want)
			}
		}
	}
}

// near asks for NaN and infinities exactly.
func near(got, want, tolerance float64) bool {
	if math.IsNaN(want) || math.IsInf(want, 0) {
		return got == want || math.IsNaN(got) && math.IsNaN(want)
	}
	return math.Abs(got-want) <= tolerance
}

func TestReduce(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, width := range []int{1, 2, 7, 9, 12, 33, 80, 84, 129, 200, 204, 513, 1000, 3072, 4096, 8192, 8193, 20001, 30000} {
			x := devtest.Noise(width, width*max(3, 700/width))
			checkReduce(t, dev, x, width)
			for i, v := range x { // all negative, with many ties
				x[i] = float32(math.Floor(float64(20*v))) - 30
			}
			checkReduce(t, dev, x, width)
		}
		checkReduce(t, dev, nil, 5)
	})
}

func TestReduceSpecialValues(t *testing.T) {
	nan, inf, minusZero := float32(math.NaN()), float32(math.Inf(1)), float32(math.Copysign(0, -1))
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, width := range []int{5, 300, 9000} {
			var x []float32
			for _, c := range [][3]float32{{1, nan, nan}, {1, inf, -nan}, {1, inf, inf}, {1, inf, -inf}, {-inf, -inf, -inf}, {-1, minusZero, 0}} {
				row := slices.Repeat(c[:1], width)
				row[width/2], row[width-1] = c[1], c[2]
				x = append(x, row...)
			}
			checkReduce(t, dev, x, width)
		}
	})
}

// Added one after another, these would be wrong in the second digit.
func TestReduceSumsPairwise(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		checkReduce(t, dev, slices.Repeat([]float32{0.1}, 1<<21+3), 1<<21+3)
	})
}

func TestReduceErrors(t *testing.T) {
	x := kernels.Wrap(make([]float32, 12))
	dst := kernels.Wrap(make([]float32, 3))
	for want, op := range map[string]kernels.Reduce{
		"Kind is 9":           {Dst: dst, Src: x, Width: 4, Kind: 9},
		"Width is 0":          {Dst: dst, Src: x},
		"whole rows of 5":     {Dst: dst, Src: x, Width: 5},
		"each of Src's 2":     {Dst: dst, Src: x, Width: 6},
		"overlaps":            {Dst: x.Slice(0, 3), Src: x, Width: 4},
		"missing":             {Dst: dst, Width: 4},
		"cannot hold an inde": {Dst: dst, Src: x, Width: 1<<24 + 1, Kind: kernels.ReduceArgMax},
	} {
		if err := devtest.CPU.Run(t.Context(), op); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
