// Package cpurun runs work on the CPU: it shares tasks among threads, and gives
// them their memory. It knows no op. Lengths count float32s.
package cpurun

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/spectro/spectro/kernels/internal/memory"
)

// A Device is the CPU with its settings and allocations. The zero Device has the defaults.
type Device struct {
	threads int // 0: GOMAXPROCS
	limit   int // 0: the machine's memory
	// turn exists if there is a limit. Whoever adds to the arena holds it, so
	// that runs whose temporaries fit one at a time wait rather than fail.
	turn chan struct{}

	allocated atomic.Int64
	closed    atomic.Bool

	mu     sync.Mutex
	stores *storeSet // for Close; a pointer keeps Device comparable
}

// A storeSet is weak, so that allocations which their owner has lost are collected.
type storeSet map[weak.Pointer[memory.Store]]struct{}

// Configure sets the threads and the arena's limit in bytes before first use. 0 means the default.
func (d *Device) Configure(threads, limitBytes int) {
	if d.threads = threads; limitBytes > 0 {
		d.limit, d.turn = limitBytes/4, make(chan struct{}, 1)
	}
}

// Threads returns the most goroutines that one call uses.
func (d *Device) Threads() int {
	if d.threads > 0 {
		return d.threads
	}
	return runtime.GOMAXPROCS(0)
}

// Limit returns the size of the arena.
func (d *Device) Limit() int {
	if d.turn != nil {
		return min(d.limit, memory.MachineLen())
	}
	return memory.MachineLen()
}

// Room returns what allocations leave of the arena.
func (d *Device) Room() int { return d.Limit() - int(d.allocated.Load()) }

// Ready reports why work cannot go on, if it cannot.
func (d *Device) Ready(ctx context.Context) error {
	if d.closed.Load() {
		return memory.ErrDeviceClosed
	}
	return ctx.Err()
}

// Closed reports whether Close has been called.
func (d *Device) Closed() bool { return d.closed.Load() }

// Alloc returns n zeros.
func (d *Device) Alloc(n int) (*memory.Store, error) {
	if d.turn != nil {
		d.turn <- struct{}{}
		defer func() { <-d.turn }()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.closed.Load():
		return nil, memory.ErrDeviceClosed
	case n > d.Room():
		return nil, memory.NoRoom(n, int(d.allocated.Load()), d.Limit())
	case d.stores == nil:
		d.stores = &storeSet{}
	}
	s := &memory.Store{Len: n, Arena: d, Data: memory.Aligned(n)}
	d.allocated.Add(int64(n))
	(*d.stores)[weak.Make(s)] = struct{}{}
	return s, nil
}

// Reclaim leaves a freed store's memory to the collector, whatever still refers to the store.
func (d *Device) Reclaim(s *memory.Store) {
	d.mu.Lock()
	defer d.mu.Unlock()
	s.Data = nil
	d.allocated.Add(-int64(s.Len))
	delete(*d.stores, weak.Make(s))
}

// Close frees every allocation.
func (d *Device) Close() {
	d.mu.Lock()
	d.closed.Store(true)
	var stores []weak.Pointer[memory.Store]
	if d.stores != nil {
		stores = slices.Collect(maps.Keys(*d.stores))
	}
	d.mu.Unlock()
	for _, key := range stores {
		if s := key.Value(); s != nil {
			s.Free()
		}
	}
}

// Read copies an allocation to dst.
func (d *Device) Read(dst []float32, src memory.Span) error {
	return whileHeld(src, func(x []float32) { copy(dst, x) })
}

// Write copies src to an allocation.
func (d *Device) Write(dst memory.Span, src []float32) error {
	return whileHeld(dst, func(x []float32) { copy(x, src) })
}

func whileHeld(s memory.Span, f func([]float32)) error {
	if err := s.Store.Hold(); err != nil {
		return fmt.Errorf("kernels: %w", err)
	}
	defer s.Store.Release()
	f(s.Floats())
	return nil
}
