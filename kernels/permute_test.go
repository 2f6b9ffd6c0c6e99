package kernels_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/spectro/spectro/kernels"
)

func permuteReference(src []float32, shape, axes []int) []float32 {
	dst, index := make([]float32, len(src)), make([]int, len(shape))
	for i, v := range src {
		for axis, size := range slices.Backward(shape) {
			index[axis], i = i%size, i/size
		}
		at := 0
		for _, axis := range axes {
			at = at*shape[axis] + index[axis]
		}
		dst[at] = v
	}
	return dst
}

// checkPermute gives the op spelled, which must mean the same as axes.
func checkPermute(b tensorBench, shape, axes, spelled []int) {
	n := 1
	for _, size := range shape {
		n *= size
	}
	x, dst := b.anyBits(n), b.output(n)
	b.run(kernels.Permute{Dst: dst, Src: b.place(x), Shape: shape, Axes: spelled})
	b.wantBits(fmt.Sprint(shape, " by ", spelled), dst, permuteReference(x, shape, axes))
}

func TestPermute(t *testing.T) {
	eachBench(t, func(b tensorBench) {
		for _, c := range [][2][]int{
			{{}, {}},
			{{1, 1}, {1, 0}},
			{{5, 6, 7}, {0, 1, 2}},
			{{256, 192}, {1, 0}},
			{{257, 131}, {1, 0}},
			{{5000, 2}, {1, 0}},
			{{3, 5000}, {1, 0}},
			{{4, 4100}, {1, 0}},
			{{4100, 4}, {1, 0}},
			{{2, 33, 8, 64}, {0, 2, 1, 3}},
			{{3, 64, 12, 20}, {0, 2, 3, 1}},
			{{3, 90, 101, 7}, {0, 2, 1, 3}}, // the CPU's pieces end within rows
			{{40, 3, 5, 68}, {3, 2, 1, 0}},
			{{37, 2, 2, 2, 2, 2, 2, 35}, {7, 5, 3, 1, 6, 4, 2, 0}},
		} {
			checkPermute(b, c[0], c[1], c[1])
		}
		checkPermute(b, []int{3, 4, 5}, []int{2, 1, 0}, nil)
		checkPermute(b, []int{3, 4, 5}, []int{0, 2, 1}, []int{0, -1, -2})
	})
}

func TestPermuteRandomShapes(t *testing.T) {
	eachBench(t, func(b tensorBench) {
		for range trials(80) {
			shape, room := make([]int, 1+b.rng.IntN(8)), 30000
			for _, axis := range b.rng.Perm(len(shape)) {
				shape[axis] = min(room, b.size([]int{1, 4, 150}[b.rng.IntN(3)]))
				room /= shape[axis]
			}
			axes := b.rng.Perm(len(shape))
			checkPermute(b, shape, axes, axes)
		}
	})
}
