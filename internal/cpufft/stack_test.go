package cpufft_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
)

// deeper calls f below depth frames, each of which it fills with rubbish.
//
//go:noinline
func deeper(depth int, f func()) byte {
	var rubbish [200]byte
	for i := range rubbish {
		rubbish[i] = 0x55
	}
	if depth == 0 {
		f()
		return 0
	}
	return deeper(depth-1, f) + rubbish[depth%len(rubbish)]
}

// Jobs lie on the stack, which moves when it grows. The goroutines start at many depths, so
// that it grows at any point of a transform, and they take over each other's old stacks.
func TestStackMayMoveMidTransform(t *testing.T) {
	eachOperation(t, []int{421, 1908, 2 * 619, 441, 1024}, func(t *testing.T, op operation) {
		src := devtest.Noise(1, 3*op.srcRow)
		want := op.apply(src)
		var wg sync.WaitGroup
		for depth := range 128 {
			wg.Go(func() {
				deeper(depth, func() {
					if !slices.Equal(op.apply(src), want) {
						t.Errorf("it differs at depth %d", depth)
					}
				})
			})
		}
		wg.Wait()
	})
}
