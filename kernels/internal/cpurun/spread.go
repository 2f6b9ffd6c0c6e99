package cpurun

import (
	"sync"
	"sync/atomic"

	"github.com/spectro/spectro/kernels/internal/memory"
)

const (
	// pieceCost is the flops in one call of a spread's body: some 10 to 200 µs,
	// which hides the cost of taking a piece and keeps cancellation prompt.
	pieceCost = 1 << 19
	// piecesPerThread is the least work that repays waking another thread.
	piecesPerThread = 2
)

// A Worker is what one goroutine of a spread has to itself.
type Worker struct {
	// Team is nil except under Share.
	Team func(pieces int, body func(piece int)) bool

	block []float32
	used  int
}

var workers = sync.Pool{New: func() any { return new(Worker) }}

// TakeWorker returns a worker for scratch that outlasts a Spread's body. Release must follow.
func TakeWorker() *Worker {
	w := workers.Get().(*Worker)
	w.used = 0
	return w
}

// Release ends the use of a worker from TakeWorker.
func (w *Worker) Release() {
	w.Team = nil
	w.trim()
	workers.Put(w)
}

// trim lets go of scratch that is too large to keep.
func (w *Worker) trim() {
	if giveUp(w.block) {
		w.block = nil
	}
}

// Scratch returns n dirty float32s that start on a cache line. They last until
// the body returns, and do not overlap those of its earlier calls.
func (w *Worker) Scratch(n int) []float32 {
	from := w.used
	w.used += (n + memory.LineLen - 1) &^ (memory.LineLen - 1)
	if w.used > len(w.block) {
		w.block = newBlock(w.used) // earlier slices keep the old block alive
	}
	return w.block[from : from+n : from+n]
}

// Spread calls body on pieces that cover the items from 0 to items, each item
// costing roughly cost flops. The pieces do not depend on the number of
// threads, so neither do results. Small work stays on the calling goroutine,
// and allocates nothing if body is a method expression rather than a closure.
// A body must not call Spread.
func Spread[T any](r *Run, task T, items, cost int, body func(task T, w *Worker, from, to int)) error {
	if r.err != nil {
		return r.err
	}
	piece := items
	if items > pieceCost || cost > pieceCost || int64(items)*int64(cost) > pieceCost {
		if piece = max(1, pieceCost/max(1, cost)); piece > memory.LineLen {
			piece -= piece % memory.LineLen // whole vectors, and no cache line shared between threads
		}
		pieces := (items + piece - 1) / piece
		threads := pieces
		if cost < piecesPerThread*pieceCost {
			threads /= piecesPerThread
		}
		if threads > 1 {
			if threads = min(threads, r.dev.Threads()); threads > 1 {
				return spreadOver(r, threads, task, items, piece, body)
			}
		}
	}
	w := &r.worker
	var err error
	for from := 0; from < items && err == nil; from += piece {
		w.used = 0
		body(task, w, from, min(from+piece, items))
		if from+piece < items {
			err = r.Err()
		}
	}
	w.trim()
	return err
}

// spreadOver is the parallel half of spread, kept apart because its closure moves task to the heap.
func spreadOver[T any](r *Run, threads int, task T, items, piece int, body func(task T, w *Worker, from, to int)) error {
	var next atomic.Int64
	InParallel(threads, func() {
		w := workers.Get().(*Worker)
		defer w.Release()
		for r.Err() == nil {
			from := int(next.Add(int64(piece))) - piece
			if from >= items {
				return
			}
			w.used = 0
			body(task, w, from, min(from+piece, items))
		}
	})
	return r.Err()
}

// InParallel runs f on threads goroutines, the caller's among them, and waits for all.
func InParallel(threads int, f func()) {
	var wg sync.WaitGroup
	for range threads - 1 {
		wg.Go(f)
	}
	f()
	wg.Wait()
}
