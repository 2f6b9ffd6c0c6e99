// Package lru is the cache behind the runtime's tables, plans and pipelines.
package lru

import (
	"container/list"
	"sync"
)

// A Cache forgets its least recently used entries once their weights add up to
// more than Budget. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	Budget  int
	Evicted func(V) // may be nil

	mu      sync.Mutex
	weight  int
	order   list.List // of *entry[K, V], most recent first
	entries map[K]*list.Element
}

type entry[K comparable, V any] struct {
	key    K
	value  V
	weight int
}

// Get returns the value under key, if there is one.
func (c *Cache[K, V]) Get(key K) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.entries[key]
	if !ok {
		return value, false
	}
	c.order.MoveToFront(e)
	return e.Value.(*entry[K, V]).value, true
}

// Add stores value unless key has one, and returns the one that key then has.
// The newest entry stays whatever it weighs.
func (c *Cache[K, V]) Add(key K, value V, weight int) V {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e, ok := c.entries[key]; ok {
		return e.Value.(*entry[K, V]).value
	}
	if c.entries == nil {
		c.entries = make(map[K]*list.Element)
	}
	c.shrink(c.Budget - weight)
	c.entries[key] = c.order.PushFront(&entry[K, V]{key, value, weight})
	c.weight += weight
	return value
}

// Clear evicts every entry.
func (c *Cache[K, V]) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shrink(-1)
}

// shrink evicts entries until they weigh at most weight.
func (c *Cache[K, V]) shrink(weight int) {
	for c.weight > weight && c.order.Len() > 0 {
		e := c.order.Remove(c.order.Back()).(*entry[K, V])
		delete(c.entries, e.key)
		c.weight -= e.weight
		if c.Evicted != nil {
			c.Evicted(e.value)
		}
	}
}

// Len returns the number of entries.
func (c *Cache[K, V]) Len() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.entries)
}
