package gpurun

import (
	"context"
	"errors"
	"fmt"

	"github.com/spectro/spectro/kernels/internal/gpu"
	"github.com/spectro/spectro/kernels/internal/memory"
)

// A lease is one run's hold on the arena: a span for each region of its job,
// kept from its first submit to its last.
type lease struct {
	dev     *Device
	regions []region
	fit     fit

	counted bool       // among the device's leases
	spans   []gpu.Span // for each region
	held    []*memory.Store
	taken   []room
	pinned  []*resident
	writes  []gpu.Write // the constants that no submit has uploaded yet
	written bool
}

// acquire gets all the regions or none, so runs that wait for room hold none.
// It waits while runs in progress hold room that they will give back.
func (l *lease) acquire(ctx context.Context) error {
	d := l.dev
	for {
		released, err := l.reserve()
		if err == nil {
			if err = translate(d.hw.Commit(ctx, l.spans)); err == nil {
				return nil
			}
		}
		refused := errors.Is(err, gpu.ErrOutOfMemory)
		if l.release(); refused {
			d.mu.Lock()
			d.arena.shed()
			released = d.nextRelease()
			d.mu.Unlock()
		}
		switch {
		case refused && l.fit != exact:
			l.fit = exact
		case released == nil || !errors.Is(err, memory.ErrArenaFull):
			return err
		default:
			select {
			case <-released:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

// nextRelease returns a channel that closes when room is given back, or nil if
// no run holds any. The caller holds mu.
func (d *Device) nextRelease() <-chan struct{} {
	if d.leases == 0 {
		return nil
	}
	if d.released == nil {
		d.released = make(chan struct{})
	}
	return d.released
}

// reserve finds each region its span. If there is no room, it also returns the next release.
func (l *lease) reserve() (released <-chan struct{}, err error) {
	for _, r := range l.regions {
		if r.store != nil && r.store.Kind == memory.Allocated {
			if err := r.store.Hold(); err != nil {
				return nil, fmt.Errorf("kernels: %w", err)
			}
			l.held = append(l.held, r.store)
		}
	}
	d := l.dev
	d.mu.Lock()
	defer d.mu.Unlock()
	l.spans = make([]gpu.Span, len(l.regions))
	for i := range l.regions {
		if l.spans[i], err = l.place(&l.regions[i]); err != nil {
			l.giveBack()
			return d.nextRelease(), err
		}
	}
	l.counted = true
	d.leases++
	return nil, nil
}

func (l *lease) place(r *region) (gpu.Span, error) {
	arena := &l.dev.arena
	switch {
	case r.store == nil:
		room, err := arena.take(r.n, l.fit)
		l.taken = append(l.taken, room)
		return arena.span(room), err
	case r.store.Kind == memory.Allocated:
		return arena.span(roomOf(r.store)), nil
	}
	c, err := arena.pin(r.key, r.n, l.fit)
	if err != nil {
		return gpu.Span{}, err
	}
	span := arena.span(c.room)
	// Runs that start together may each upload it, which does no harm.
	if l.pinned = append(l.pinned, c); !c.uploaded {
		l.writes = append(l.writes, gpu.Write{To: span, Data: r.store.Data})
	}
	return span, nil
}

// giveBack returns the room. The caller holds mu.
func (l *lease) giveBack() {
	for _, r := range l.taken {
		l.dev.arena.give(r)
	}
	for _, c := range l.pinned {
		c.pins--
		c.uploaded = c.uploaded || l.written
	}
	l.taken, l.pinned, l.writes = nil, nil, nil
}

func (l *lease) release() {
	for _, store := range l.held {
		store.Release()
	}
	if l.held = nil; !l.counted {
		return
	}
	d := l.dev
	d.mu.Lock()
	defer d.mu.Unlock()
	l.giveBack()
	l.counted = false
	d.leases--
	d.roomWasGiven()
}

// at returns the n float32s at a place.
func (l *lease) at(p place, n int) gpu.Span {
	return gpu.Span{Page: l.spans[p.region].Page, Addr: l.spans[p.region].Addr + p.off, N: n}
}

// A submission is one submit of a job. Any part may be absent.
type submission struct {
	upload, download chunk
	from, to         *gpu.Staging
	work             *Job
}

// submit queues s, acquiring the lease if this is the first.
func (l *lease) submit(ctx context.Context, s submission) (*gpu.Fence, error) {
	if !l.counted {
		if err := l.acquire(ctx); err != nil {
			return nil, err
		}
	}
	batch := gpu.Batch{From: s.from, Uploads: l.moves(s.upload), To: s.to, Downloads: l.moves(s.download)}
	if job := s.work; job != nil {
		batch.Writes, batch.Dispatches, batch.Params = l.writes, job.dispatches, job.params
		batch.Bindings = make([]gpu.Span, len(job.bindings))
		for i, b := range job.bindings {
			if b.n > 0 {
				batch.Bindings[i] = l.at(b.place, b.n)
			}
		}
	}
	l.dev.submits.Add(1)
	fence, err := l.dev.hw.Submit(ctx, &batch)
	l.written = l.written || err == nil && s.work != nil
	return fence, translate(err)
}

func (l *lease) moves(c chunk) []gpu.Move {
	moves := make([]gpu.Move, len(c.parts))
	for i, p := range c.parts {
		moves[i] = gpu.Move{Staging: p.staging, Span: l.at(p.arena, len(p.host))}
	}
	return moves
}
