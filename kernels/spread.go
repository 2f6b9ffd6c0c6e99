package kernels

import (
	"sync"
	"sync/atomic"
)

const (
	// pieceCost is the flops in one call of a spread's body: some 10 to 200 µs,
	// which hides the cost of taking a piece and keeps cancellation prompt.
	pieceCost = 1 << 19
	// piecesPerThread is the least work that repays waking another thread.
	piecesPerThread = 2
)

// A worker is what one goroutine of a spread has to itself.
type worker struct {
	block []float32
	used  int
}

var workers = sync.Pool{New: func() any { return new(worker) }}

// scratch returns n dirty float32s that start on a cache line. They last until
// the body returns, and do not overlap those of its earlier calls.
func (w *worker) scratch(n int) []float32 {
	from := w.used
	w.used += roundUp(n, lineFloats)
	if w.used > len(w.block) {
		w.block = alignedFloats(w.used) // earlier slices keep the old block alive
	}
	return w.block[from : from+n : from+n]
}

// spread calls body on pieces that cover the items from 0 to items, each item
// costing roughly cost flops. The pieces do not depend on the number of
// threads, so neither do results. Small work stays on the calling goroutine,
// and allocates nothing if body is a method expression rather than a closure.
func spread[T any](c *cpuRun, task T, items, cost int, body func(task T, w *worker, from, to int)) error {
	piece := items
	if items > pieceCost || cost > pieceCost || int64(items)*int64(cost) > pieceCost {
		if piece = max(1, pieceCost/max(1, cost)); piece > lineFloats {
			piece -= piece % lineFloats // whole vectors, and no cache line shared between threads
		}
		pieces := ceilDiv(items, piece)
		threads := pieces
		if cost < piecesPerThread*pieceCost {
			threads /= piecesPerThread
		}
		if threads > 1 {
			if threads = min(threads, c.dev.threadCount()); threads > 1 {
				return spreadOver(c, threads, task, items, piece, body)
			}
		}
	}
	w := workers.Get().(*worker)
	var err error
	for from := 0; from < items && err == nil; from += piece {
		w.used = 0
		body(task, w, from, min(from+piece, items))
		if from+piece < items {
			err = c.dev.ready(c.ctx)
		}
	}
	workers.Put(w)
	return err
}

// spreadOver is the parallel half of spread, kept apart because its closure moves task to the heap.
func spreadOver[T any](c *cpuRun, threads int, task T, items, piece int, body func(task T, w *worker, from, to int)) error {
	var next atomic.Int64
	inParallel(threads, func() {
		w := workers.Get().(*worker)
		defer workers.Put(w)
		for c.dev.ready(c.ctx) == nil {
			from := int(next.Add(int64(piece))) - piece
			if from >= items {
				return
			}
			w.used = 0
			body(task, w, from, min(from+piece, items))
		}
	})
	return c.dev.ready(c.ctx)
}

// inParallel runs f on threads goroutines, the caller's among them, and waits for all.
func inParallel(threads int, f func()) {
	var wg sync.WaitGroup
	for range threads - 1 {
		wg.Go(f)
	}
	f()
	wg.Wait()
}
