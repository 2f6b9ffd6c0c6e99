package cpurun

import "sync/atomic"

// Share calls body for each item in turn, with a worker whose Team shares the
// item's own work among the threads.
func Share[T any](r *Run, task T, items int, body func(task T, w *Worker, from, to int)) error {
	w := TakeWorker()
	defer w.Release()
	w.Team = r.team
	for item := 0; item < items && r.Err() == nil; item++ {
		w.used = 0
		body(task, w, item, item+1)
	}
	return r.Err()
}

// team calls body for each piece, and reports whether the run goes on. If not,
// it may have skipped some.
func (r *Run) team(pieces int, body func(piece int)) bool {
	var next atomic.Int64
	InParallel(min(pieces, r.dev.Threads()), func() {
		for r.Err() == nil {
			piece := int(next.Add(1)) - 1
			if piece >= pieces {
				return
			}
			body(piece)
		}
	})
	return r.Err() == nil
}
