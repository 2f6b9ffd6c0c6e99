package archive

import (
	"slices"
	"sync"
)

// cachedPlans bounds a Cache, so that an archive of many rates takes no more memory than one of a few.
const cachedPlans = 16

// A Cache lets the files of an archive share plans. It keeps those used last. The zero value is ready to use.
type Cache[K comparable, P any] struct {
	mu      sync.Mutex
	entries []cacheEntry[K, P] // the latest first
}

type cacheEntry[K comparable, P any] struct {
	key  K
	plan func() (P, error)
}

// Get returns the plan for key, such as a sample rate, and builds it unless it is kept.
func (c *Cache[K, P]) Get(key K, build func() (P, error)) (P, error) {
	c.mu.Lock()
	e := cacheEntry[K, P]{key, sync.OnceValues(build)}
	if i := slices.IndexFunc(c.entries, func(e cacheEntry[K, P]) bool { return e.key == key }); i >= 0 {
		e = c.entries[i]
		c.entries = slices.Delete(c.entries, i, i+1)
	}
	c.entries = slices.Insert(c.entries[:min(len(c.entries), cachedPlans-1)], 0, e)
	c.mu.Unlock()
	return e.plan()
}
