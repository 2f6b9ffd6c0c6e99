package memory

import "slices"

// Align is the alignment of all room on a GPU: 256 bytes, as a binding needs.
const Align = 64

// A FreeList hands out aligned spans of an address space with no end. It takes
// the smallest hole that fits, or else raises its top.
type FreeList struct {
	Top   int    // nothing at or past it is in use
	Used  int    // in float32s, padding included
	holes []hole // below top, sorted, none touching another
}

type hole struct{ addr, n int }

// Take returns the address of n float32s, unless they would pass limit.
func (f *FreeList) Take(n, limit int) (addr int, ok bool) {
	if n > limit {
		return 0, false
	}
	if n = Padded(n); n == 0 {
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
	case n <= limit-f.Top:
		addr = f.Top
		f.Top += n
	default:
		return 0, false
	}
	f.Used += n
	return addr, true
}

// Give frees a span that Take returned, joining it to its free neighbours.
func (f *FreeList) Give(addr, n int) {
	if n = Padded(n); n == 0 {
		return
	}
	f.Used -= n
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
	if addr+n == f.Top {
		f.Top, f.holes = addr, f.holes[:from]
		return
	}
	f.holes = slices.Replace(f.holes, from, to, hole{addr, n})
}

// Padded returns the room that n float32s take.
func Padded(n int) int { return (n + Align - 1) &^ (Align - 1) }
