package gpurun

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/spectro/spectro/kernels/internal/cpurun"
	"github.com/spectro/spectro/kernels/internal/gpu"
	"github.com/spectro/spectro/kernels/internal/memory"
)

// Tuning shapes the traffic between Go memory and the arena.
type Tuning struct {
	ChunkLen int // of one staging buffer
	BlockLen int // what Device.BlockLen advises
	Depth    int // submits in flight for one call
	Threads  int // goroutines that fill or drain one staging buffer
	PieceLen int // what one of them copies at a time
}

// defaultTuning was chosen on an H200 host by a power STFT of 2^26 samples from
// slice to slice, which took 20 ms. Chunks and blocks half the size took 26 ms,
// and twice the size no less; 4 threads took 28 ms, and 16 no less. A block is
// just under one and a half chunks, so that twice as much can come down as
// went up and still fit one chunk: spilling into a second took 23 ms.
var defaultTuning = Tuning{ChunkLen: 1 << 22, BlockLen: 6000 << 10, Depth: 3, Threads: 8, PieceLen: 1 << 15}

// A Flow carries the jobs of one call through the device. The calling
// goroutine fills staging buffers and submits, the GPU works through its queue,
// and a second goroutine drains results, so the three overlap. A call that
// makes one submit needs no second goroutine.
type Flow struct {
	dev *Device
	ctx context.Context

	recent   []result // the latest, which include all that may not have been collected
	queue    chan result
	inFlight sync.WaitGroup
	failure  atomic.Pointer[error]
}

// A result is a submit to wait for, and the data that it brings, if any.
type result struct {
	fence   *gpu.Fence
	staging *gpu.Staging
	chunk   chunk
}

// Start submits a job. It is a single submit if its transfers fit one chunk each
// way; further chunks go in submits of their own, before and after.
func (f *Flow) Start(job *Job) error {
	if f.readsResults(job) {
		f.Settle()
	}
	l := lease{dev: f.dev, regions: job.regions}
	before, after := max(len(job.uploads)-1, 0), max(len(job.downloads)-1, 0)
	for i := -before; i <= after; i++ {
		var s submission
		if i <= 0 && len(job.uploads) > 0 {
			s.upload = job.uploads[before+i]
		}
		if i == 0 {
			s.work = job
		}
		if i >= 0 && len(job.downloads) > 0 {
			s.download = job.downloads[i]
		}
		err := f.stage(&s)
		var fence *gpu.Fence
		if err == nil {
			fence, err = l.submit(f.ctx, s)
		}
		if err != nil || i == after {
			l.release()
		}
		s.from.Return()
		if err != nil {
			s.to.Return()
			return err
		}
		if i >= 0 {
			f.expect(result{fence, s.to, s.download})
		}
	}
	return nil
}

// stage borrows a submission's staging buffers and fills the one that goes up.
func (f *Flow) stage(s *submission) (err error) {
	d := f.dev
	if d.Closed() {
		return memory.ErrDeviceClosed
	}
	if err := cmp.Or(f.ctx.Err(), f.err()); err != nil {
		return err
	}
	if s.upload.n > 0 {
		if s.from, err = d.hw.Borrow(f.ctx, gpu.Up, s.upload.n, d.Tuning.Depth); err == nil {
			err = s.from.Use(f.ctx, func(staged []float32) { d.copyChunk(s.upload, staged, gpu.Up) })
		}
	}
	if s.download.n > 0 && err == nil {
		s.to, err = d.hw.Borrow(f.ctx, gpu.Down, s.download.n, d.Tuning.Depth)
	}
	return translate(err)
}

// expect adds a result, and blocks while too many are in flight. The first
// waits in recent until it is known whether there will be more.
func (f *Flow) expect(r result) {
	if f.queue == nil && len(f.recent) > 0 {
		f.queue = make(chan result, f.dev.Tuning.Depth)
		go func() {
			for r := range f.queue {
				f.collect(r)
			}
		}()
		f.queue <- f.recent[0]
	}
	f.inFlight.Add(1)
	if f.queue != nil {
		f.queue <- r
	}
	f.recent = append(f.recent[max(0, len(f.recent)-f.dev.Tuning.Depth):], r)
}

func (f *Flow) collect(r result) {
	defer f.inFlight.Done()
	defer r.staging.Return()
	if f.err() != nil {
		return
	}
	err := f.dev.hw.Wait(f.ctx, r.fence)
	if err == nil && r.staging != nil {
		err = r.staging.Use(f.ctx, func(staged []float32) { f.dev.copyChunk(r.chunk, staged, gpu.Down) })
	}
	if err != nil {
		failure := translate(err)
		f.failure.Store(&failure)
	}
}

func (f *Flow) err() error {
	if err := f.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// readsResults reports whether job uploads memory that a result may be on its way to.
func (f *Flow) readsResults(job *Job) bool {
	for _, r := range f.recent {
		for _, part := range r.chunk.parts {
			for _, c := range job.uploads {
				for _, p := range c.parts {
					if memory.Wrap(p.host).Overlaps(memory.Wrap(part.host)) {
						return true
					}
				}
			}
		}
	}
	return false
}

// Settle waits for everything in flight to be collected.
func (f *Flow) Settle() {
	if f.queue == nil && len(f.recent) > 0 {
		f.collect(f.recent[0])
	}
	f.inFlight.Wait()
	f.recent = nil
}

// finish ends the flow, and returns err or else its own first error.
func (f *Flow) finish(err error) error {
	f.Settle()
	if f.queue != nil {
		close(f.queue)
	}
	return cmp.Or(err, f.err())
}

// copyChunk copies between a chunk's slices and its staging memory. One thread
// cannot keep up with the bus, so large parts are shared among several.
func (d *Device) copyChunk(c chunk, staged []float32, direction gpu.Direction) {
	piece := d.Tuning.PieceLen
	for _, p := range c.parts {
		dst, src := p.host, staged[p.staging:][:len(p.host)]
		if direction == gpu.Up {
			dst, src = src, dst
		}
		if len(src) <= 2*piece {
			copy(dst, src)
			continue
		}
		var next atomic.Int64
		cpurun.InParallel(min(len(src)/piece, d.Tuning.Threads, d.threads()), func() {
			for {
				from := int(next.Add(int64(piece))) - piece
				if from >= len(src) {
					return
				}
				copy(dst[from:], src[from:min(from+piece, len(src))])
			}
		})
	}
}
