package gpurun

import (
	"math/bits"
	"slices"
	"weak"

	"github.com/spectro/spectro/kernels/internal/gpu"
	"github.com/spectro/spectro/kernels/internal/memory"
)

const (
	// Room of up to mostShared comes from pages of sharedPageLen. More gets a page
	// to itself, so that nothing small keeps a large page from the driver.
	sharedPageLen = 1 << 22
	mostShared    = sharedPageLen / 4
	// idleConstantLen is how much the arena will grow just to keep constants that no run is using.
	idleConstantLen = 1 << 26
)

// An arena hands out spans of pages. It only keeps accounts, and never waits for
// the GPU: a page gets its memory when it is committed. The queue is ordered, so
// room can be given back as soon as the last work that uses it has been submitted.
type arena struct {
	hw        *gpu.Device
	limit     int // on the room in use; the gaps in shared pages come on top
	bufferLen int
	used      int
	size      int     // of all pages
	pages     []*page // by number; nil where one has gone

	constants map[weak.Pointer[memory.Store]]*resident // weak, so that they can be collected
	clock     int
}

type page struct {
	*gpu.Page
	spans  memory.FreeList
	shared bool
	recent bool // used since the last sweep
}

// A room is n float32s of a page. It has none if n is 0.
type room struct{ page, addr, n int }

// fit says how closely a new page is cut to the room that is asked for.
type fit int

const (
	loose fit = iota // for one run: any spare page will do, and a new one should suit similar runs
	snug             // for keeps
	exact            // the driver is short of memory
)

// A resident is a constant's copy in the arena.
type resident struct {
	room
	pins     int // runs that need it to stay
	lastUsed int
	uploaded bool
}

func (a *arena) span(r room) gpu.Span {
	if r.n == 0 {
		return gpu.Span{}
	}
	return gpu.Span{Page: a.pages[r.page].Page, Addr: r.addr, N: memory.Padded(r.n)}
}

// take returns room for n float32s, at most bufferLen, with unspecified contents.
func (a *arena) take(n int, how fit) (room, error) {
	padded := memory.Padded(n)
	if n == 0 {
		return room{}, nil
	}
	for padded > a.limit-a.used {
		if !a.evictConstant(0) {
			return room{}, memory.NoRoom(n, a.used, a.limit)
		}
	}
	r, ok := a.takeExisting(padded, how)
	for !ok && a.evictConstant(idleConstantLen) {
		r, ok = a.takeExisting(padded, how)
	}
	if !ok {
		r.page = a.addPage(padded, how)
		r.addr, _ = a.pages[r.page].spans.Take(padded, padded)
	}
	a.used += padded
	a.pages[r.page].recent = true
	return room{r.page, r.addr, n}, nil
}

func (a *arena) takeExisting(n int, how fit) (r room, ok bool) {
	best := -1
	for i, p := range a.pages {
		switch {
		case p == nil || p.Len()-p.spans.Used < n:
		case p.shared:
			if addr, ok := p.spans.Take(n, p.Len()); ok {
				return room{page: i, addr: addr}, true
			}
		case n > mostShared && p.spans.Used == 0 && (how == loose || p.Len() <= n+n/8):
			if best < 0 || p.Len() < a.pages[best].Len() {
				best = i
			}
		}
	}
	if best >= 0 {
		r.page = best
		r.addr, ok = a.pages[best].spans.Take(n, n)
	}
	return r, ok
}

// addPage returns the number of a new page that holds n.
func (a *arena) addPage(n int, how fit) int {
	size := n
	switch {
	case how == exact:
	case n <= mostShared:
		size = sharedPageLen
	case how == loose:
		step := 1 << (bits.Len(uint(n)) - 4)
		size = (n + step - 1) &^ (step - 1)
	}
	// Spare pages that this one outgrows would only pile up.
	crowded := size > a.limit-a.size
	a.dropEmpty(func(p *page) bool { return crowded || !p.shared && p.Len() < n })
	size = max(n, min(size, a.limit-a.size, a.bufferLen))

	i := slices.Index(a.pages, nil)
	if i < 0 {
		i, a.pages = len(a.pages), append(a.pages, nil)
	}
	a.pages[i] = &page{Page: a.hw.NewPage(size), shared: n <= mostShared}
	a.size += size
	return i
}

func (a *arena) give(r room) {
	if r.n > 0 {
		a.pages[r.page].spans.Give(r.addr, r.n)
		a.pages[r.page].recent = true
		a.used -= memory.Padded(r.n)
	}
}

// dropEmpty gives the driver those empty pages that unwanted picks.
func (a *arena) dropEmpty(unwanted func(*page) bool) {
	for i, p := range a.pages {
		if p != nil && p.spans.Used == 0 && unwanted(p) {
			a.size -= p.Len()
			a.pages[i] = nil
			p.Release()
		}
	}
}

// shed drops all that no one needs.
func (a *arena) shed() {
	for a.evictConstant(0) {
	}
	a.dropEmpty(func(*page) bool { return true })
}

// sweep drops the pages that have lain empty since the last sweep, and reports whether other empty ones remain.
func (a *arena) sweep() (again bool) {
	for a.evictConstant(idleConstantLen) {
	}
	a.dropEmpty(func(p *page) bool {
		stale := !p.recent
		p.recent, again = false, again || !stale
		return stale
	})
	return again
}

// evictConstant drops the constants that have been collected or, if there are
// none and the idle ones hold more than allowance, the least recently used.
// It reports whether it dropped any.
func (a *arena) evictConstant(allowance int) bool {
	before, idle := len(a.constants), 0
	evict := func(key weak.Pointer[memory.Store]) {
		a.give(a.constants[key].room)
		delete(a.constants, key)
	}
	var oldest weak.Pointer[memory.Store]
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

// pin returns the room of a constant, which stays until its pins are taken off.
func (a *arena) pin(key weak.Pointer[memory.Store], n int, how fit) (*resident, error) {
	c := a.constants[key]
	if c == nil {
		r, err := a.take(n, max(how, snug))
		if err != nil {
			return nil, err
		}
		c = &resident{room: r}
		a.constants[key] = c
	}
	a.clock++
	c.pins, c.lastUsed = c.pins+1, a.clock
	return c, nil
}
