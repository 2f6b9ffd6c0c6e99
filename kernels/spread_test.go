package kernels

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

func testRun(ctx context.Context, threads int) *cpuRun {
	return &cpuRun{ctx: ctx, dev: &Device{threads: threads}}
}

// piecesOf returns the pieces that spread makes, in order.
func piecesOf(t *testing.T, threads, items, cost int) (pieces [][2]int) {
	t.Helper()
	var mu sync.Mutex
	err := spread(testRun(t.Context(), threads), 0, items, cost, func(_ int, _ *worker, from, to int) {
		mu.Lock()
		defer mu.Unlock()
		pieces = append(pieces, [2]int{from, to})
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.SortFunc(pieces, func(a, b [2]int) int { return a[0] - b[0] })
	return pieces
}

func TestConcurrentPiecesCoverTheItemsWhateverTheThreads(t *testing.T) {
	for _, items := range []int{0, 1, 7, 1000, 4097} {
		for _, cost := range []int{0, 1, 999, pieceCost, 1 << 30} {
			pieces, end := piecesOf(t, 1, items, cost), 0
			for _, p := range pieces {
				if p[0] != end || p[1] <= end {
					t.Fatalf("%d items of cost %d: %v follows %d", items, cost, p, end)
				}
				end = p[1]
			}
			if end != items || !slices.Equal(pieces, piecesOf(t, 5, items, cost)) {
				t.Errorf("%d items of cost %d: the pieces end at %d, or depend on the threads", items, cost, end)
			}
		}
	}
}

func TestConcurrentSpreadUsesEveryThread(t *testing.T) {
	const threads = 4
	var arrived sync.WaitGroup
	arrived.Add(threads)
	// With fewer threads than pieces, this would never return.
	err := spread(testRun(t.Context(), threads), &arrived, threads, 1<<30, func(wg *sync.WaitGroup, _ *worker, _, _ int) {
		wg.Done()
		wg.Wait()
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestSpreadStopsWhenCancelled(t *testing.T) {
	for _, threads := range []int{1, 3} {
		ctx, cancel := context.WithCancel(t.Context())
		var calls atomic.Int64
		err := spread(testRun(ctx, threads), 0, 1000, pieceCost, func(int, *worker, int, int) {
			calls.Add(1)
			cancel()
		})
		if !errors.Is(err, context.Canceled) || calls.Load() > int64(threads) {
			t.Errorf("%d threads made %d calls and returned %v", threads, calls.Load(), err)
		}
	}
}

// Starting a goroutine allocates, so this also shows that small calls stay on the caller.
func TestRunsOnOneThreadAllocateNothing(t *testing.T) {
	for threads, n := range map[int]int{1: 1 << 20, 8: 1 << 10} {
		x, scratch := Wrap(make([]float32, n)), Temp(n)
		p, err := (&Device{threads: threads}).Compile(Copy{scratch, x}, Copy{x, scratch})
		if err != nil {
			t.Fatal(err)
		}
		// The race detector makes sync.Pool forget at random, so take the best of several.
		least := 1.0
		for range 20 {
			least = min(least, testing.AllocsPerRun(1, func() { err = p.Run(t.Context()) }))
		}
		if least > 0 || err != nil {
			t.Errorf("%d float32s on %d threads allocate; error %v", n, threads, err)
		}
	}
}
