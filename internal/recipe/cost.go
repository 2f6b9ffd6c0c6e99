package recipe

import (
	"sync"

	"github.com/spectro/spectro/internal/butterfly"
)

// registerFile is the registers that one multiprocessor shares among its threads.
const registerFile = 1 << 16

var butterflyOps = sync.OnceValue(func() (ops [maxRadix + 1]float64) {
	for radix := 1; radix <= maxRadix; radix++ {
		ops[radix] = float64(2 * len(butterfly.New(radix).Steps))
	}
	return ops
})

func (c Core) registers() int { return 2*c.points() + 24 }

// cost estimates the time for a point, in instructions.
func (l Limits) cost(need Need, c Core, bytes int) float64 {
	work := 0.0
	for i, p := range c.Passes {
		each := butterflyOps()[p.Radix] + 8
		if p.twiddleLen() > 0 {
			each += float64(6 * (p.Radix - 1))
		}
		if c.Exchanges(i) {
			each += float64(40 / c.elementBytes() * p.Radix)
		}
		work += each * float64(c.Slots(p))
	}
	work *= float64(roundUp(c.Threads(), warp)) / float64(c.Lines*c.N)
	for _, p := range []Pass{c.Passes[0], c.Passes[len(c.Passes)-1]} {
		run := min(c.Lanes*p.Width, p.Count)
		switch p.Order {
		case Across:
			run = c.Lines
		case Flat:
			run = max(c.N, 16)
		case Along:
		}
		work += 240/float64(min(run, 32)) + 4/float64(p.Width)
	}
	work += 1.2*float64(max(c.points()-16, 0)) + 3*float64(max(8-c.points(), 0))
	work += float64(bytes)/2048 + float64(max(64-c.Threads(), 0))/4 + float64(c.Threads())/128
	if bytes == l.WorkgroupBytes || need.Pooled && c.points() > 20 {
		work += 20
	}
	return work
}
