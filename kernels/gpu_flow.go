package kernels

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/spectro/spectro/kernels/internal/gpu"
)

// transferTuning shapes the traffic between Go memory and the arena. Lengths are in float32s.
type transferTuning struct {
	chunkLen int // of one staging buffer
	blockLen int // what Device.BlockLen advises
	depth    int // submits in flight for one call
	threads  int // goroutines that fill or drain one staging buffer
	pieceLen int // what one of them copies at a time
}

// defaultTuning was chosen on an H200 host by a power STFT of 2^26 samples from
// slice to slice, which took 20 ms. Chunks and blocks half the size took 26 ms,
// and twice the size no less; 4 threads took 28 ms, and 16 no less. A block is
// just under one and a half chunks, so that twice as much can come down as
// went up and still fit one chunk: spilling into a second took 23 ms.
var defaultTuning = transferTuning{chunkLen: 1 << 22, blockLen: 6000 << 10, depth: 3, threads: 8, pieceLen: 1 << 15}

// A gpuFlow carries the jobs of one call through the device. The calling
// goroutine fills staging buffers and submits, the GPU works through its queue,
// and a second goroutine drains results, so the three overlap. A call that
// makes one submit needs no second goroutine.
type gpuFlow struct {
	dev *gpuDevice
	ctx context.Context

	recent   []landing // the latest, which include all that may not have landed
	queue    chan landing
	inFlight sync.WaitGroup
	failure  atomic.Pointer[error]
}

// A landing is a submit to wait for, and the results it brings, if any.
type landing struct {
	fence   *gpu.Fence
	staging *gpu.Staging
	chunk   chunk
}

// start submits a job. It is a single submit if its transfers fit one chunk each
// way; further chunks go in submits of their own, before and after.
func (f *gpuFlow) start(job *gpuJob) error {
	if job.refusal != nil {
		return job.refusal
	}
	if f.readsResults(job) {
		f.settle()
	}
	lease := gpuLease{dev: f.dev, job: job}
	before, after := max(len(job.uploads)-1, 0), max(len(job.downloads)-1, 0)
	for i := -before; i <= after; i++ {
		leg := leg{compute: i == 0}
		if i <= 0 && len(job.uploads) > 0 {
			leg.upload = job.uploads[before+i]
		}
		if i >= 0 && len(job.downloads) > 0 {
			leg.download = job.downloads[i]
		}
		err := f.stage(&leg)
		var fence *gpu.Fence
		f.dev.mu.Lock()
		if err == nil {
			fence, err = lease.submit(leg)
		}
		if err != nil || i == after {
			lease.release()
		}
		f.dev.mu.Unlock()
		leg.from.Return()
		if err != nil {
			leg.to.Return()
			return err
		}
		if i >= 0 {
			f.expect(landing{fence, leg.to, leg.download})
		}
	}
	return nil
}

// stage borrows a leg's staging buffers and fills the one that goes up.
func (f *gpuFlow) stage(leg *leg) (err error) {
	d := f.dev
	if err := cmp.Or(d.owner.ready(f.ctx), f.err()); err != nil {
		return err
	}
	if leg.upload.n > 0 {
		if leg.from, err = d.hw.Borrow(f.ctx, gpu.Up, leg.upload.n, d.tuning.depth); err == nil {
			err = leg.from.Use(f.ctx, func(memory []float32) { d.copyChunk(leg.upload, memory, gpu.Up) })
		}
	}
	if leg.download.n > 0 && err == nil {
		leg.to, err = d.hw.Borrow(f.ctx, gpu.Down, leg.download.n, d.tuning.depth)
	}
	return gpuError(err)
}

// expect adds a landing, and blocks while too many are in flight. The first
// waits in recent until it is known whether there will be more.
func (f *gpuFlow) expect(l landing) {
	if f.queue == nil && len(f.recent) > 0 {
		f.queue = make(chan landing, f.dev.tuning.depth)
		go func() {
			for l := range f.queue {
				f.land(l)
			}
		}()
		f.queue <- f.recent[0]
	}
	f.inFlight.Add(1)
	if f.queue != nil {
		f.queue <- l
	}
	f.recent = append(f.recent[max(0, len(f.recent)-f.dev.tuning.depth):], l)
}

func (f *gpuFlow) land(l landing) {
	defer f.inFlight.Done()
	defer l.staging.Return()
	if f.err() != nil {
		return
	}
	err := f.dev.hw.Wait(f.ctx, l.fence)
	if err == nil && l.staging != nil {
		err = l.staging.Use(f.ctx, func(memory []float32) { f.dev.copyChunk(l.chunk, memory, gpu.Down) })
	}
	if err != nil {
		failure := gpuError(err)
		f.failure.Store(&failure)
	}
}

func (f *gpuFlow) err() error {
	if err := f.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// readsResults reports whether job uploads memory that a result may be on its way to.
func (f *gpuFlow) readsResults(job *gpuJob) bool {
	for _, l := range f.recent {
		for _, result := range l.chunk.parts {
			for _, c := range job.uploads {
				for _, p := range c.parts {
					if Wrap(p.host).Overlaps(Wrap(result.host)) {
						return true
					}
				}
			}
		}
	}
	return false
}

// settle waits for everything in flight to land.
func (f *gpuFlow) settle() {
	if f.queue == nil && len(f.recent) > 0 {
		f.land(f.recent[0])
	}
	f.inFlight.Wait()
	f.recent = nil
}

// finish ends the flow, and returns err or else its own first error.
func (f *gpuFlow) finish(err error) error {
	f.settle()
	if f.queue != nil {
		close(f.queue)
	}
	return cmp.Or(err, f.err())
}

// copyChunk copies between a chunk's slices and its staging memory. One thread
// cannot keep up with the bus, so large parts are shared among several.
func (d *gpuDevice) copyChunk(c chunk, memory []float32, direction gpu.Direction) {
	piece := d.tuning.pieceLen
	for _, p := range c.parts {
		dst, src := p.host, memory[p.staging:][:len(p.host)]
		if direction == gpu.Up {
			dst, src = src, dst
		}
		if len(src) <= 2*piece {
			copy(dst, src)
			continue
		}
		var next atomic.Int64
		inParallel(min(len(src)/piece, d.tuning.threads, d.owner.threadCount()), func() {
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
