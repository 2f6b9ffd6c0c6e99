package recipe

import (
	"sync"

	"github.com/spectro/spectro/internal/butterfly"
)

// The cost model counts a thread's instructions, and prices scattered access
// and low occupancy in the same unit. Its weights are fitted to the sweep in
// kernels/tune_test.go, on an H100. What it misses is mostly how many registers
// the driver's compiler takes, which it cannot know.

// What one multiprocessor shares among its workgroups.
const (
	registerFile = 1 << 16
	sharedBytes  = 64 << 10
	maxResident  = 32
)

var butterflyOps = sync.OnceValue(func() (ops [maxRadix + 1]float64) {
	for radix := 1; radix <= maxRadix; radix++ {
		ops[radix] = float64(2 * len(butterfly.New(radix).Steps))
	}
	return ops
})

// cost estimates the time for a point, given the bytes of workgroup memory.
func (l Limits) cost(need Need, c Core, bytes int) float64 {
	cost := c.instructions() + c.accessCost(c.Passes[0]) + c.occupancyCost(need, bytes)
	if !need.Pooled && need.Reserved == 0 {
		cost += c.accessCost(c.Passes[len(c.Passes)-1])
	}
	// A full tile has no room for gaps, and a pooling sink needs registers of its own.
	if bytes == l.WorkgroupBytes || need.Pooled && c.points() > 20 {
		cost += 20
	}
	return cost
}

// instructions returns those of the passes, for a point, counting idle threads.
func (c Core) instructions() float64 {
	dims := c.dims()
	move := 8.6 + 3/float64(dims[0]) + 3/float64(dims[1]) + 2*float64(c.Rounds-1)
	total := 0.0
	for i, p := range c.Passes {
		each := butterflyOps()[p.Radix] + 8
		if loads := p.twiddleLoads(); loads > 0 {
			each += float64(5*(p.Radix-1) + 6*loads)
		}
		if c.Exchanges(i) {
			each += move * float64(p.Radix)
		}
		total += each * float64(c.Slots(p))
	}
	return total * float64(roundUp(c.Threads(), warp)) / float64(c.Lines*c.N)
}

// accessCost prices the arena accesses of a pass by their width, and by the
// run of adjacent points that neighbouring threads touch.
func (c Core) accessCost(p Pass) float64 {
	run := min(c.Lanes*p.Width, p.Count)
	switch p.Order {
	case Across:
		run = c.Lines
	case Flat:
		run = max(c.N, 16)
	case Along:
	}
	return 220/float64(min(run, warp)) + 9/float64(p.Width)
}

// occupancyCost prices the waiting that too few resident workgroups cannot hide.
func (c Core) occupancyCost(need Need, bytes int) float64 {
	points, threads := c.points(), c.Threads()
	registers, perExtraPoint := 2*points+48, 0.8
	if need.Convolve {
		registers, perExtraPoint = registers+16, 1.4
	}
	resident := float64(max(1, min(registerFile/(registers*roundUp(threads, warp)), sharedBytes/max(bytes*17/16, 1), maxResident)))
	return 21/resident + 120*warp/(resident*float64(threads)) + float64(threads)/75 +
		perExtraPoint*float64(max(points-16, 0)) + 3*float64(max(8-points, 0))
}
