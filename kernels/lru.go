package kernels

import "container/list"

// An lru is a cache that forgets its least recently used entries once their
// weights add up to more than its budget. It is not safe for concurrent use.
type lru[V any] struct {
	budget  int
	evicted func(V) // may be nil
	weight  int
	order   list.List // of lruEntry[V], most recent first
	entries map[string]*list.Element
}

type lruEntry[V any] struct {
	key    string
	value  V
	weight int
}

func (c *lru[V]) get(key string) (value V, ok bool) {
	e, ok := c.entries[key]
	if !ok {
		return value, false
	}
	c.order.MoveToFront(e)
	return e.Value.(lruEntry[V]).value, true
}

// put adds a key that is not in the cache. The newest entry stays whatever it weighs.
func (c *lru[V]) put(key string, value V, weight int) {
	if c.entries == nil {
		c.entries = make(map[string]*list.Element)
	}
	c.shrink(c.budget - weight)
	c.entries[key] = c.order.PushFront(lruEntry[V]{key, value, weight})
	c.weight += weight
}

// shrink evicts entries until they weigh at most weight.
func (c *lru[V]) shrink(weight int) {
	for c.weight > weight && c.order.Len() > 0 {
		e := c.order.Remove(c.order.Back()).(lruEntry[V])
		delete(c.entries, e.key)
		c.weight -= e.weight
		if c.evicted != nil {
			c.evicted(e.value)
		}
	}
}
