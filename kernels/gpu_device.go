package kernels

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"weak"

	"github.com/spectro/spectro/kernels/internal/gpu"
)

// maxPipelines bounds the compiled kernels that a device keeps.
const maxPipelines = 512

// gpuDevice is the GPU back end of a Device.
type gpuDevice struct {
	owner  *Device
	hw     *gpu.Device
	limits gpuLimits
	tuning transferTuning

	// mu makes looking up addresses and submitting the work that uses them one
	// step. Nothing waits for the GPU or copies a slice while holding it.
	mu        sync.Mutex
	arena     gpuArena
	leases    int       // runs that hold room in the arena
	released  sync.Cond // signalled when one gives it back
	pipelines lru[*gpu.Pipeline]
	retired   []*gpu.Pipeline // evicted, but perhaps part of the batch being built
	params    []uint32        // reused by each submit
	submits   int             // that jobs have made
}

func openGPU(owner *Device, cfg Config) (*gpuDevice, error) {
	hw, err := gpu.Open(gpu.Options{AllowSoftware: cfg.Backend == GPU, DefaultLimits: cfg.DefaultLimits})
	if err != nil {
		return nil, noGPU(err)
	}
	arenaBytes := hw.Adapter.ArenaBytes
	if cfg.ArenaLimit > 0 {
		arenaBytes = min(arenaBytes, cfg.ArenaLimit)
	}
	arenaLen := arenaBytes / 4 &^ (arenaAlign - 1)
	d := &gpuDevice{
		owner: owner, hw: hw, tuning: defaultTuning,
		limits: gpuLimits{
			WorkgroupBytes: hw.Adapter.WorkgroupBytes, Invocations: hw.Adapter.Invocations,
			ArenaLen: arenaLen, Software: hw.Adapter.Software,
		},
		arena: gpuArena{hw: hw, limit: arenaLen, constants: make(map[weak.Pointer[storage]]*residentConstant)},
	}
	d.released.L = &d.mu
	d.pipelines = lru[*gpu.Pipeline]{budget: maxPipelines, evicted: func(p *gpu.Pipeline) { d.retired = append(d.retired, p) }}
	return d, nil
}

func noGPU(cause error) error { return fmt.Errorf("kernels: %w: %w", ErrNoGPU, cause) }

// gpuError puts an error from package gpu in this package's terms.
func gpuError(err error) error {
	switch {
	case err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, gpu.ErrClosed):
		return errClosed
	case errors.Is(err, gpu.ErrOutOfMemory):
		return fmt.Errorf("kernels: %w: %w", ErrArenaFull, err)
	}
	return fmt.Errorf("kernels: %w", err)
}

func (d *gpuDevice) close() { d.hw.Close() }

func (d *gpuDevice) blockLen() int { return max(1, min(d.tuning.blockLen, d.limits.ArenaLen/8)) }

// whenRoom calls take, and calls it again while it finds the arena full and
// runs in progress hold room that they will give back. The caller holds mu.
func (d *gpuDevice) whenRoom(take func() error) error {
	for {
		err := take()
		if d.leases == 0 || !errors.Is(err, ErrArenaFull) {
			return err
		}
		d.released.Wait()
	}
}

func (d *gpuDevice) alloc(n int) (addr int, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if n > d.arena.limit {
		return 0, d.arena.full(n)
	}
	err = d.whenRoom(func() error {
		addr, err = d.arena.take(n)
		return err
	})
	if err != nil {
		return 0, err
	}
	if _, err = d.hw.Submit(&gpu.Batch{Clear: gpu.Span{Arena: addr, N: n}}); err != nil {
		d.arena.spans.give(addr, n)
	}
	return addr, gpuError(err)
}

func (d *gpuDevice) free(addr, n int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.arena.spans.give(addr, n)
}

// pipelinesFor returns a pipeline for each kernel, good until releaseRetired. The caller holds mu.
func (d *gpuDevice) pipelinesFor(kernels []gpuKernel) ([]*gpu.Pipeline, error) {
	pipelines := make([]*gpu.Pipeline, len(kernels))
	for i, k := range kernels {
		p, ok := d.pipelines.get(k.source)
		if !ok {
			var err error
			if p, err = d.hw.Compile(k.source); err != nil {
				return nil, gpuError(fmt.Errorf("kernel %s: %w", k.name, err))
			}
			d.pipelines.put(k.source, p, 1)
		}
		pipelines[i] = p
	}
	return pipelines, nil
}

func (d *gpuDevice) releaseRetired() {
	for _, p := range d.retired {
		p.Release()
	}
	d.retired = nil
}

func (d *gpuDevice) plan(ops ...Op) (*gpuJob, error) {
	plan, err := planGPU(d.owner, d.limits, ops...)
	if err != nil {
		return nil, err
	}
	return newGPUJob(plan, d.tuning.chunkLen)
}

func (d *gpuDevice) compile(ops []Op) (*gpuJob, error) {
	job, err := d.plan(ops...)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.releaseRetired()
	_, err = d.pipelinesFor(job.kernels)
	return job, err
}

func (d *gpuDevice) run(ctx context.Context, ops []Op) error {
	job, err := d.plan(ops...)
	if err != nil {
		return err
	}
	return d.runJob(ctx, job)
}

func (d *gpuDevice) runJob(ctx context.Context, job *gpuJob) error {
	f := gpuFlow{dev: d, ctx: ctx}
	return f.finish(f.start(job))
}

func (d *gpuDevice) stream(ctx context.Context, blocks iter.Seq[Op]) (err error) {
	f := gpuFlow{dev: d, ctx: ctx}
	defer func() { err = f.finish(err) }() // also if blocks panics
	for op := range blocks {
		job, err := d.plan(op)
		if err == nil {
			err = f.start(job)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *gpuDevice) read(dst []float32, src Buffer) error {
	job := transferJob(src)
	job.downloads = appendChunks(nil, dst, place{region: 0, off: src.off}, d.tuning.chunkLen)
	return d.runJob(context.Background(), job)
}

func (d *gpuDevice) write(dst Buffer, src []float32) error {
	job := transferJob(dst)
	job.uploads = appendChunks(nil, src, place{region: 0, off: dst.off}, d.tuning.chunkLen)
	return d.runJob(context.Background(), job)
}
