package cpufft

import (
	"maps"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/spectro/spectro/internal/vec"
)

// The cache drops its oldest plans once it holds more than maxPlans, or more
// than maxPoints in all; a plan takes 10 to 50 bytes a point. One of more than
// maxKept points stays only while it is in use.
const (
	maxPlans  = 128
	maxPoints = 1 << 21
	maxKept   = 1 << 19
)

type plan interface {
	ComplexPlan | RealPlan | DoubleComplexPlan | DoubleRealPlan
}

// planKey is a length and an instruction set.
type planKey uint64

func keyOf(n int) planKey { return planKey(n)*planKey(vec.Sets) + planKey(vec.Active) }

// points returns what a plan counts for in maxPoints.
func (k planKey) points() int {
	if n := int(k / planKey(vec.Sets)); n <= maxKept {
		return n
	}
	return 0
}

// cache keeps plans by length. A hit takes no lock.
type cache[P plan] struct {
	plans atomic.Pointer[map[planKey]func() *P] // replaced, never changed
	mu    sync.Mutex
	order []planKey // oldest first
}

func (c *cache[P]) get(n int, build func(n int) *P) *P {
	if plans := c.plans.Load(); plans != nil {
		if plan, ok := (*plans)[keyOf(n)]; ok {
			return plan()
		}
	}
	return c.add(n, build)()
}

// add leaves the building to its caller, so that a long plan holds up only
// those who want that length.
func (c *cache[P]) add(n int, build func(n int) *P) func() *P {
	require(n >= 1, "the length must be at least 1")
	c.mu.Lock()
	defer c.mu.Unlock()
	key, plans := keyOf(n), map[planKey]func() *P{}
	if old := c.plans.Load(); old != nil {
		maps.Copy(plans, *old)
	}
	if plan, ok := plans[key]; ok {
		return plan
	}
	if plans[key] = sync.OnceValue(func() *P { return build(n) }); n > maxKept {
		plans[key] = whileInUse(func() *P { return build(n) })
	}
	c.order = append(c.order, key)
	points := 0
	for _, k := range c.order {
		points += k.points()
	}
	for len(c.order) > maxPlans || points > maxPoints {
		points -= c.order[0].points()
		delete(plans, c.order[0])
		c.order = c.order[1:]
	}
	c.plans.Store(&plans)
	return plans[key]
}

// whileInUse returns a function that shares a plan for as long as anyone holds
// it, or asks for it between one garbage collection and the next.
func whileInUse[P plan](build func() *P) func() *P {
	var (
		mu     sync.Mutex
		last   weak.Pointer[P]
		recent sync.Pool
	)
	return func() *P {
		mu.Lock()
		defer mu.Unlock()
		p := last.Value()
		if p == nil {
			p = build()
			last = weak.Make(p)
		}
		recent.Get()
		recent.Put(p)
		return p
	}
}
