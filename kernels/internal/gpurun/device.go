// Package gpurun runs programs on a GPU: it keeps the arena's pages, leases room
// to runs, stages their transfers and submits them. It knows no op. Lengths
// count float32s unless their names say bytes.
package gpurun

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/spectro/spectro/kernels/internal/gpu"
	"github.com/spectro/spectro/kernels/internal/memory"
	"github.com/spectro/spectro/kernels/internal/program"
)

const (
	// sweepPeriod is the least time for which an empty page is kept, so that
	// runs which follow each other do not ask the driver for it anew.
	sweepPeriod = time.Second
	// A freed page of this length goes back to the driver at once.
	largePageLen = 1 << 24
)

// A Device is an open GPU with its arena. It is safe for concurrent use.
type Device struct {
	Tuning Tuning // to be changed only while no call is in progress

	hw        *gpu.Device
	threads   func() int
	allocated atomic.Int64
	submits   atomic.Int64
	closed    atomic.Bool

	// Nothing waits for the GPU, or for the binding's lock, while holding mu.
	mu       sync.Mutex
	arena    arena
	leases   int           // runs that hold room in the arena
	released chan struct{} // if not nil, closed when one gives it back
	sweeper  *time.Timer
	sweeping bool
}

// New takes over hw. limitBytes caps the arena unless it is 0, and threads bounds the goroutines that copy.
func New(hw *gpu.Device, limitBytes int, threads func() int) *Device {
	limit := DefaultLimit(hw.Adapter)
	if limitBytes > 0 {
		limit = min(limit, limitBytes/4&^(memory.Align-1))
	}
	return &Device{Tuning: defaultTuning, hw: hw, threads: threads, arena: arena{
		hw: hw, limit: limit, bufferLen: min(limit, hw.Adapter.BufferBytes/4),
		constants: make(map[weak.Pointer[memory.Store]]*resident),
	}}
}

// DefaultLimit returns the size of an adapter's arena. WebGPU does not tell how
// much memory a card has, so there the driver's refusal is the limit. Other
// adapters use the machine's memory.
func DefaultLimit(a gpu.Adapter) int {
	const tebibyte = 1 << 38
	if a.Discrete {
		return min(tebibyte, math.MaxInt/8+1)
	}
	return memory.MachineLen() &^ (memory.Align - 1)
}

// Adapter describes the GPU.
func (d *Device) Adapter() gpu.Adapter { return d.hw.Adapter }

// Hardware returns the GPU itself, for tests.
func (d *Device) Hardware() *gpu.Device { return d.hw }

// Limit returns the size of the arena.
func (d *Device) Limit() int { return d.arena.limit }

// Limits returns what a program must fit now.
func (d *Device) Limits() program.Limits {
	a := &d.hw.Adapter
	return program.Limits{
		WorkgroupBytes: a.WorkgroupBytes, Invocations: a.Invocations, Bindings: a.Bindings, Software: a.Software,
		ArenaLen: d.arena.limit, BufferLen: d.arena.bufferLen, Room: d.Room(),
	}
}

// Room returns what allocations leave of the arena, but at most one buffer's length.
func (d *Device) Room() int { return min(d.arena.limit-int(d.allocated.Load()), d.arena.bufferLen) }

// Closed reports whether Close has been called.
func (d *Device) Closed() bool { return d.closed.Load() }

// Close waits for submitted work and releases everything.
func (d *Device) Close() {
	d.closed.Store(true)
	d.hw.Close()
}

// translate puts an error from package gpu in the terms of package kernels.
func translate(err error) error {
	switch {
	case err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, gpu.ErrClosed):
		return memory.ErrDeviceClosed
	case errors.Is(err, gpu.ErrOutOfMemory):
		return fmt.Errorf("kernels: %w: %w", memory.ErrArenaFull, err)
	}
	return fmt.Errorf("kernels: %w", err)
}

// Alloc returns n zeros.
func (d *Device) Alloc(n int) (*memory.Store, error) {
	if err := d.Limits().CheckBuffer(n); err != nil {
		return nil, fmt.Errorf("kernels: %w", err)
	}
	ctx := context.Background()
	l := lease{dev: d, regions: []region{{n: n}}, fit: snug}
	if err := l.acquire(ctx); err != nil {
		return nil, err
	}
	defer l.release()
	if _, err := d.hw.Submit(ctx, &gpu.Batch{Clear: l.spans[0]}); err != nil {
		return nil, translate(err)
	}
	r := l.taken[0]
	l.taken = nil // the store keeps it
	d.allocated.Add(int64(memory.Padded(n)))
	return &memory.Store{Len: n, Arena: d, Page: r.page, Addr: r.addr}, nil
}

func roomOf(s *memory.Store) room { return room{s.Page, s.Addr, s.Len} }

// Reclaim takes back the room of a freed store.
func (d *Device) Reclaim(s *memory.Store) {
	d.mu.Lock()
	d.arena.give(roomOf(s))
	d.allocated.Add(-int64(memory.Padded(s.Len)))
	if s.Len >= largePageLen {
		freed := d.arena.pages[s.Page]
		d.arena.dropEmpty(func(p *page) bool { return p == freed })
	}
	d.roomWasGiven()
	d.mu.Unlock()
	if s.Len >= largePageLen {
		d.hw.TryTrim()
	}
}

// roomWasGiven wakes the runs that wait for room, and sees to a sweep. The caller holds mu.
func (d *Device) roomWasGiven() {
	if d.released != nil {
		close(d.released)
		d.released = nil
	}
	d.planSweep()
}

func (d *Device) planSweep() {
	switch {
	case d.sweeping || d.closed.Load():
	case d.sweeper == nil:
		d.sweeper = time.AfterFunc(sweepPeriod, d.sweep)
	default:
		d.sweeper.Reset(sweepPeriod)
	}
	d.sweeping = true
}

func (d *Device) sweep() {
	d.mu.Lock()
	again := d.arena.sweep()
	d.sweeping = false
	d.mu.Unlock()
	if done := d.hw.TryTrim(); again || !done {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.planSweep()
	}
}

// Compile compiles a job's shaders ahead of its first run.
func (d *Device) Compile(ctx context.Context, job *Job) error {
	return translate(d.hw.Compile(ctx, job.dispatches))
}

// Run runs a job and waits for its results.
func (d *Device) Run(ctx context.Context, job *Job) error {
	f := Flow{dev: d, ctx: ctx}
	return f.finish(f.Start(job))
}

// Stream calls feed with a flow, and waits for all that it started there.
func (d *Device) Stream(ctx context.Context, feed func(*Flow) error) (err error) {
	f := Flow{dev: d, ctx: ctx}
	defer func() { err = f.finish(err) }() // also if feed panics
	return feed(&f)
}

// Read copies an allocation to dst.
func (d *Device) Read(dst []float32, src memory.Span) error {
	job := &Job{regions: []region{{store: src.Store}}}
	job.downloads = appendChunks(nil, dst, place{off: src.Off}, d.Tuning.ChunkLen)
	return d.Run(context.Background(), job)
}

// Write copies src to an allocation.
func (d *Device) Write(dst memory.Span, src []float32) error {
	job := &Job{regions: []region{{store: dst.Store}}}
	job.uploads = appendChunks(nil, src, place{off: dst.Off}, d.Tuning.ChunkLen)
	return d.Run(context.Background(), job)
}

// State is what a device holds, for tests.
type State struct{ PageLen, Used, Leases, Constants, Pipelines, Submits int }

// State returns what the device holds now.
func (d *Device) State() State {
	d.mu.Lock()
	defer d.mu.Unlock()
	return State{d.arena.size, d.arena.used, d.leases, len(d.arena.constants), d.hw.Pipelines(), int(d.submits.Load())}
}
