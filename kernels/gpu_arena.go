package kernels

import (
	"errors"
	"fmt"
	"weak"

	"github.com/spectro/spectro/kernels/internal/gpu"
)

const (
	firstArenaLen = 1 << 20
	// idleConstantLen is how much the arena will grow just to keep constants
	// that no run is using.
	idleConstantLen = 1 << 26
)

// A gpuArena allocates in a GPU's one storage buffer, growing it on demand.
// Addresses survive growth. The queue is ordered, so room can be given back as
// soon as the last work that uses it has been submitted.
type gpuArena struct {
	hw        *gpu.Device
	size      int // float32s that exist
	limit     int // and that may
	spans     freeList
	constants map[weak.Pointer[storage]]*residentConstant // weak, so that they can be collected
	clock     int
}

// A residentConstant is a Constant's copy in the arena.
type residentConstant struct {
	addr, n  int
	pins     int // runs that need it to stay
	lastUsed int
}

// take returns the address of n float32s with unspecified contents.
func (a *gpuArena) take(n int) (int, error) {
	if addr, ok := a.spans.take(n, a.size); ok {
		return addr, nil
	}
	if n > a.limit {
		return 0, a.full(n)
	}
	for a.evictConstant(idleConstantLen) {
	}
	for {
		keep := a.spans.top
		addr, ok := a.spans.take(n, a.limit)
		err := a.full(n)
		if ok {
			if err = a.grow(keep); err == nil {
				return addr, nil
			}
			a.spans.give(addr, n)
		}
		if !a.evictConstant(0) {
			return 0, err
		}
	}
}

func (a *gpuArena) full(n int) error { return arenaFull(n, 4*a.spans.used, 4*a.limit) }

// grow makes the buffer reach the free list's top, keeping its first keep float32s.
func (a *gpuArena) grow(keep int) error {
	if a.spans.top <= a.size {
		return nil
	}
	size := min(max(a.spans.top, 2*a.size, firstArenaLen), a.limit)
	err := a.hw.Grow(size, keep)
	if errors.Is(err, gpu.ErrOutOfMemory) {
		size = a.spans.top
		err = a.hw.Grow(size, keep)
	}
	if err != nil {
		return fmt.Errorf("%w, growing the arena from %d to %d bytes", gpuError(err), 4*a.size, 4*size)
	}
	a.size = size
	return nil
}

// evictConstant drops the constants that have been collected or, if there are
// none and the idle ones hold more than allowance, the least recently used.
// It reports whether it dropped any.
func (a *gpuArena) evictConstant(allowance int) bool {
	before, idle := len(a.constants), 0
	evict := func(key weak.Pointer[storage]) {
		a.spans.give(a.constants[key].addr, a.constants[key].n)
		delete(a.constants, key)
	}
	var oldest weak.Pointer[storage]
	for key, c := range a.constants {
		switch {
		case c.pins > 0:
		case key.Value() == nil:
			evict(key)
		default:
			idle += c.n
			if o := a.constants[oldest]; o == nil || c.lastUsed < o.lastUsed {
				oldest = key
			}
		}
	}
	if len(a.constants) == before && idle > allowance {
		evict(oldest)
	}
	return len(a.constants) < before
}

// pin returns a Constant's copy, uploading it if need be. It stays until its pins are taken off.
func (a *gpuArena) pin(s *storage) (*residentConstant, error) {
	key := weak.Make(s)
	c := a.constants[key]
	if c == nil {
		addr, err := a.take(s.n)
		if err != nil {
			return nil, err
		}
		if err := a.hw.Write(addr, s.data); err != nil {
			a.spans.give(addr, s.n)
			return nil, gpuError(err)
		}
		c = &residentConstant{addr: addr, n: s.n}
		a.constants[key] = c
	}
	a.clock++
	c.pins, c.lastUsed = c.pins+1, a.clock
	return c, nil
}
