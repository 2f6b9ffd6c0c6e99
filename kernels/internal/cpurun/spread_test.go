package cpurun

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

func testRun(ctx context.Context, threads int) *Run {
	return &Run{ctx: ctx, dev: &Device{threads: threads}}
}

// piecesOf returns the pieces that spread makes, in order.
func piecesOf(t *testing.T, threads, items, cost int) (pieces [][2]int) {
	t.Helper()
	var mu sync.Mutex
	err := Spread(testRun(t.Context(), threads), 0, items, cost, func(_ int, _ *Worker, from, to int) {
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
	err := Spread(testRun(t.Context(), threads), &arrived, threads, 1<<30, func(wg *sync.WaitGroup, _ *Worker, _, _ int) {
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
		err := Spread(testRun(ctx, threads), 0, 1000, pieceCost, func(int, *Worker, int, int) {
			calls.Add(1)
			cancel()
		})
		if !errors.Is(err, context.Canceled) || calls.Load() > int64(threads) {
			t.Errorf("%d threads made %d calls and returned %v", threads, calls.Load(), err)
		}
	}
}
