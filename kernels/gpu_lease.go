package kernels

import (
	"fmt"

	"github.com/spectro/spectro/kernels/internal/gpu"
)

// A gpuLease is one run's hold on the arena: an address for each region of its
// job, kept from its first submit to its last. Its methods need the device's lock.
type gpuLease struct {
	dev    *gpuDevice
	job    *gpuJob
	held   bool
	addrs  []int // of the regions reserved so far
	pinned []*residentConstant
}

// acquire reserves all the regions or none, so runs that wait for room hold none.
func (l *gpuLease) acquire() error {
	err := l.dev.whenRoom(func() error {
		err := l.reserve()
		if err != nil && l.dev.arena.evictConstant(0) {
			// The job's own constants may be what splits the free room: start afresh.
			for l.dev.arena.evictConstant(0) {
			}
			err = l.reserve()
		}
		return err
	})
	if l.held = err == nil; l.held {
		l.dev.leases++
	}
	return err
}

func (l *gpuLease) reserve() error {
	arena := &l.dev.arena
	l.addrs = make([]int, 0, len(l.job.regions))
	for _, r := range l.job.regions {
		var addr int
		var err error
		switch {
		case r.store == nil:
			addr, err = arena.take(r.n)
		case r.store.kind == allocatedBuffer:
			addr = r.store.addr
		case r.n > 0:
			var c *residentConstant
			if c, err = arena.pin(r.store); err == nil {
				addr, l.pinned = c.addr, append(l.pinned, c)
			}
		}
		if err != nil {
			l.giveBack()
			return err
		}
		l.addrs = append(l.addrs, addr)
	}
	return nil
}

func (l *gpuLease) giveBack() {
	for i, addr := range l.addrs {
		if r := l.job.regions[i]; r.store == nil {
			l.dev.arena.spans.give(addr, r.n)
		}
	}
	for _, c := range l.pinned {
		c.pins--
	}
	l.addrs, l.pinned = nil, nil
}

func (l *gpuLease) release() {
	if l.held {
		l.held = false
		l.giveBack()
		l.dev.leases--
		l.dev.released.Broadcast()
	}
}

// A leg is one submit of a job. Any part may be absent.
type leg struct {
	upload, download chunk
	from, to         *gpu.Staging
	compute          bool
}

// submit queues one leg, taking the lease first if this is the first.
func (l *gpuLease) submit(leg leg) (*gpu.Fence, error) {
	d := l.dev
	if !l.held {
		if err := l.acquire(); err != nil {
			return nil, err
		}
	}
	for _, r := range l.job.regions {
		// Free sets this before it takes the lock, so room that passes is still ours.
		if r.store != nil && r.store.freed.Load() {
			return nil, fmt.Errorf("kernels: %w", ErrFreed)
		}
	}
	batch := gpu.Batch{From: leg.from, Uploads: l.moves(leg.upload), To: leg.to, Downloads: l.moves(leg.download)}
	if leg.compute {
		defer d.releaseRetired()
		pipelines, err := d.pipelinesFor(l.job.kernels)
		if err != nil {
			return nil, err
		}
		batch.Dispatches = make([]gpu.Dispatch, len(l.job.steps))
		for i, s := range l.job.steps {
			batch.Dispatches[i] = gpu.Dispatch{Pipeline: pipelines[s.kernel], Groups: s.groups}
		}
		d.params = append(d.params[:0], l.job.params...)
		for _, f := range l.job.fixups {
			d.params[f.param] += uint32(l.addrs[f.region])
		}
		batch.Params = d.params
	}
	d.submits++
	fence, err := d.hw.Submit(&batch)
	return fence, gpuError(err)
}

func (l *gpuLease) moves(c chunk) []gpu.Move {
	moves := make([]gpu.Move, len(c.parts))
	for i, p := range c.parts {
		moves[i] = gpu.Move{Staging: p.staging, Arena: l.addrs[p.arena.region] + p.arena.off, N: len(p.host)}
	}
	return moves
}
