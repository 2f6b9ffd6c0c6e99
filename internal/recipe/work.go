package recipe

import (
	"sync"

	"github.com/spectro/spectro/internal/butterfly"
)

var butterflyOps = sync.OnceValue(func() (ops [maxRadix + 1]float64) {
	for radix := 1; radix <= maxRadix; radix++ {
		if isRadix(radix, maxGroupPoints) {
			ops[radix] = float64(2 * len(butterfly.New(radix).Steps))
		}
	}
	return ops
})

// work counts what one thread of a core does. It does not depend on the workgroup's lines.
type work struct {
	flops         float64 // with the other instructions whose number is certain
	loads, stores float64 // of data
	lookups       float64 // loads from tables
	moves         float64 // accesses to the tile
	barriers      float64
	clamps        float64 // places in the tile whose index is clamped
	waits         float64 // points that are written in whichever round their thread's place says
	staged        float64 // points that pass through the tile for the sake of long runs alone

	// The most of each that a thread holds at once.
	points, heldClamps float64
	prime              float64 // the largest prime factor of a radix
}

func (c *Core) work(need *Need) work {
	const eachButterfly, eachProduct = 7, 9
	var w work
	exchanges, held := 0, 0.0
	for i := range c.Passes {
		p := &c.Passes[i]
		slots := c.Slots(*p)
		points := float64(slots * p.Radix)
		w.flops += float64(slots)*(butterflyOps()[p.Radix]+eachButterfly) + c.twiddleWork(p, slots, &w)
		if p.Role != Plain && p.Role != Reflected {
			w.flops += eachProduct * points
		}
		if p.Radix == 1 {
			w.staged += points
		}
		if c.Exchanges(i) {
			dim := c.writerDim(exchanges)
			clamps := held/float64(c.Tile.Dims[dim]) + points/float64(c.Rounds*c.Tile.Dims[1-dim])
			w.moves, w.barriers = w.moves+2*(held+points), w.barriers+4*float64(c.Rounds)
			w.clamps, w.heldClamps = w.clamps+clamps, max(w.heldClamps, clamps)
			if from := &c.Passes[i-1]; c.Rounds > 1 && (from.Turn > 0 || p.Count/from.Radix*c.readRadix(p)%(c.Lanes*from.Width) != 0) {
				w.waits += held * float64(c.Rounds-1)
			}
			exchanges++
		}
		held, w.points, w.prime = points, max(w.points, points), max(w.prime, largestPrime[p.Radix])
	}
	first, last := &c.Passes[0], &c.Passes[len(c.Passes)-1]
	in, out := float64(c.Slots(*first)*first.Radix), held
	w.loads, w.stores = in*need.Source.Accesses/float64(first.Width), out*need.Sink.Accesses/float64(last.Width)
	w.lookups += in*need.Source.Tables + out*need.Sink.Tables
	w.flops += in*need.Source.Flops + out*need.Sink.Flops
	return w
}

// twiddleWork counts a pass's loads of twiddles in w, and returns their flops.
func (c *Core) twiddleWork(p *Pass, slots int, w *work) float64 {
	loads, sets := p.twiddleLoads(), slots
	if loads == 0 {
		return 0
	}
	if p.Width == 1 && !p.Role.InPairs() && c.Lanes%p.Stride == 0 {
		sets = 1 // the thread's butterflies all have the same
	}
	w.lookups += float64(sets * loads)
	return float64(4*slots*(p.Radix-1) + 4*sets*max(p.Radix-1-2*loads, 0))
}

var largestPrime = func() (primes [maxRadix + 1]float64) {
	for p := 2; p <= maxRadix; p++ {
		if primes[p] == 0 {
			for n := p; n <= maxRadix; n += p {
				primes[n] = float64(p)
			}
		}
	}
	return primes
}()
