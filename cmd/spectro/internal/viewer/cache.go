package viewer

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// cacheBytes bounds the tiles that the server keeps. A third of it holds an hour at
// 48 kHz down to the layer whose tiles are quick to make again.
const cacheBytes = 64 << 20

// A tileCache keeps the tiles that were used last. Its zero value is empty.
type tileCache struct {
	mu    sync.Mutex
	tiles *simplelru.LRU[tileKey, *tile]
	bytes int
}

func (t *tile) size() int { return 2*len(t.levels) + 8*tileColumns }

func (c *tileCache) get(key tileKey) *tile {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tiles == nil {
		return nil
	}
	t, _ := c.tiles.Get(key)
	return t
}

func (c *tileCache) put(key tileKey, t *tile) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tiles == nil {
		c.tiles, _ = simplelru.NewLRU(math.MaxInt, func(_ tileKey, old *tile) { c.bytes -= old.size() })
	}
	c.tiles.Remove(key)
	c.tiles.Add(key, t)
	for c.bytes += t.size(); c.bytes > cacheBytes; {
		c.tiles.RemoveOldest()
	}
}
