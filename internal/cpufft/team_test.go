package cpufft_test

import (
	"runtime"
	"slices"
	"sync"
	"testing"
	"weak"

	"github.com/spectro/spectro/internal/cpufft"
	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/internal/vec/vectest"
)

// backwards is a team of two goroutines that take the pieces last first.
func backwards(pieces int, body func(int)) bool {
	var wg sync.WaitGroup
	for parity := range 2 {
		wg.Go(func() {
			for piece := pieces - 1 - parity; piece >= 0; piece -= 2 {
				body(piece)
			}
		})
	}
	wg.Wait()
	return true
}

func TestTeamGivesTheSameBits(t *testing.T) {
	lengths := []int{1, 15, 128, 200, 441, 1 << 15, 1 << 17, 59049 * 2, 27 * 4913, 20011}
	if testing.Short() {
		lengths = lengths[:6]
	}
	vectest.Each(t, func(t *testing.T) {
		for _, n := range lengths {
			c, r := cpufft.Complex(n), cpufft.Real(n)
			for i, shared := range []func(dst, src, scratch []float32){
				func(dst, src, scratch []float32) { c.TransformWith(backwards, dst, src, false, scale, scratch) },
				func(dst, src, scratch []float32) { c.TransformWith(backwards, dst, src, true, scale, scratch) },
				func(dst, src, scratch []float32) { r.ForwardWith(backwards, dst, src, scale, scratch) },
				func(dst, src, scratch []float32) { r.InverseWith(backwards, dst, src, scale, scratch) },
			} {
				op := operations(n)[i]
				src := devtest.Noise(n, 2*op.srcRow)
				want := op.apply(src)
				if op.run = shared; !slices.Equal(op.apply(src), want) {
					t.Errorf("%s differs with a team", op.name)
				}
			}
		}
	})
}

// A long prime's tables are made during its first transform.
func TestCancelledTeamLeavesThePlanSound(t *testing.T) {
	if testing.Short() {
		t.Skip("takes a second")
	}
	const n = 131101
	op, src, left := operations(n)[0], devtest.Noise(1, 2*n), 2
	cpufft.Complex(n).TransformWith(func(pieces int, body func(int)) bool {
		for piece := 0; piece < pieces && left > 0; piece, left = piece+1, left-1 {
			body(piece)
		}
		return left > 0
	}, make([]float32, 2*n), src, false, 1, make([]float32, op.scratch))
	if e := devtest.RelErr(op.apply(src), op.want(nil, src)); e > bound(n) {
		t.Errorf("%s: error %.3g after a cancelled run, want at most %g", op.name, e, bound(n))
	}
}

func TestLongPlanLastsWhileInUse(t *testing.T) {
	const n = 1 << 20
	plan := weak.Make(cpufft.Complex(n))
	held := cpufft.Complex(n)
	for range 3 {
		runtime.GC()
	}
	if cpufft.Complex(n) != held {
		t.Error("a plan in use was made again")
	}
	for range 3 {
		runtime.GC()
	}
	if plan.Value() != nil {
		t.Error("a long plan outlived its use")
	}
}
