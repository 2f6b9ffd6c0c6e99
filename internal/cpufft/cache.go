package cpufft

import (
	"maps"
	"sync"
	"sync/atomic"
)

// The cache drops its oldest plans once it holds more than maxPlans, or more
// than maxPoints in all; a plan takes 10 to 50 bytes a point. The newest
// minPlans always stay, so that work on huge rows plans them only once.
const (
	minPlans  = 2
	maxPlans  = 128
	maxPoints = 1 << 22
)

// cache keeps plans by length. A hit takes no lock.
type cache[P interface{ *ComplexPlan | *RealPlan }] struct {
	plans atomic.Pointer[map[int]func() P] // replaced, never changed
	mu    sync.Mutex
	order []int // oldest first
}

func (c *cache[P]) get(n int, build func(n int) P) P {
	if plans := c.plans.Load(); plans != nil {
		if plan, ok := (*plans)[n]; ok {
			return plan()
		}
	}
	return c.add(n, build)()
}

// add leaves the building to its caller, so that a long plan holds up only
// those who want that length.
func (c *cache[P]) add(n int, build func(n int) P) func() P {
	require(n >= 1, "the length must be at least 1")
	c.mu.Lock()
	defer c.mu.Unlock()
	plans := map[int]func() P{}
	if old := c.plans.Load(); old != nil {
		maps.Copy(plans, *old)
	}
	if plan, ok := plans[n]; ok {
		return plan
	}
	plans[n] = sync.OnceValue(func() P { return build(n) })
	c.order = append(c.order, n)
	points := 0
	for _, length := range c.order {
		points += length
	}
	for len(c.order) > minPlans && (len(c.order) > maxPlans || points > maxPoints) {
		points -= c.order[0]
		delete(plans, c.order[0])
		c.order = c.order[1:]
	}
	c.plans.Store(&plans)
	return plans[n]
}
