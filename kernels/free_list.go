package kernels

import "slices"

// arenaAlign is the alignment of every allocation, in float32s: 256 bytes.
const arenaAlign = 64

// A freeList hands out aligned spans of an address space with no end. It takes
// the smallest hole that fits, or else raises its top.
type freeList struct {
	top   int    // nothing at or past it is in use
	used  int    // in float32s, padding included
	holes []hole // below top, sorted, none touching another
}

type hole struct{ addr, n int }

// take returns the address of n float32s, unless they would pass limit.
func (f *freeList) take(n, limit int) (addr int, ok bool) {
	if n > limit {
		return 0, false
	}
	if n = roundUp(n, arenaAlign); n == 0 {
		return 0, true
	}
	best := -1
	for i, h := range f.holes {
		if h.n >= n && (best < 0 || h.n < f.holes[best].n) {
			best = i
		}
	}
	switch {
	case best >= 0:
		h := &f.holes[best]
		addr = h.addr
		if h.addr, h.n = h.addr+n, h.n-n; h.n == 0 {
			f.holes = slices.Delete(f.holes, best, best+1)
		}
	case n <= limit-f.top:
		addr = f.top
		f.top += n
	default:
		return 0, false
	}
	f.used += n
	return addr, true
}

// give frees a span that take returned, joining it to its free neighbours.
func (f *freeList) give(addr, n int) {
	if n = roundUp(n, arenaAlign); n == 0 {
		return
	}
	f.used -= n
	from, _ := slices.BinarySearchFunc(f.holes, addr, func(h hole, addr int) int { return h.addr - addr })
	to := from
	if to < len(f.holes) && f.holes[to].addr == addr+n {
		n += f.holes[to].n
		to++
	}
	if from > 0 && f.holes[from-1].addr+f.holes[from-1].n == addr {
		from--
		addr, n = f.holes[from].addr, n+f.holes[from].n
	}
	if addr+n == f.top {
		f.top, f.holes = addr, f.holes[:from]
		return
	}
	f.holes = slices.Replace(f.holes, from, to, hole{addr, n})
}
