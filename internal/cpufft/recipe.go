package cpufft

import (
	"math"
	"slices"
)

// maxRadix is the largest that any kit has.
const maxRadix = 25

// The cycles for a cache line that a pass goes over, beside its kernel's own;
// more for one that is evicted half used; and for a call of any kernel.
var (
	lineCost  = 0.5
	clashCost = 5.0
	callCost  = 50.0
)

// recipe is a ladder's radices, and its cycles for each block.
type recipe struct {
	radices []int
	cost    float64
}

// chooser picks one kit's ladders. It remembers the best passes for each length.
type chooser[T float] struct {
	*kit[T]
	known map[int]recipe
}

// perBlock returns a kernel's cycles for each of the blocks that a turn takes.
func (c chooser[T]) perBlock(which kernel, radix, blocks int) float64 {
	return c.cycles(which, radix)/float64(blocks) + lineCost*float64(c.blockBytes())/lineBytes
}

// clash returns the further cycles for a block of a butterfly whose split points
// lie so many floats apart. A vector that is a whole line does not mind eviction.
func (c chooser[T]) clash(radix, apart int) float64 {
	bytes := apart * sizeOf[T]()
	if c.blockBytes() < 2*lineBytes && 2*radix*min(bytes&-bytes, pageBytes) > cacheWays*pageBytes {
		return clashCost
	}
	return 0
}

// passes returns twiddled passes whose radices multiply to n, the largest first
// so that a long row soon falls into the cache.
func (c chooser[T]) passes(n int) recipe {
	best, ok := c.known[n]
	if ok || n == 1 {
		return best
	}
	best.cost = math.Inf(1)
	for radix := 2; radix <= min(n, maxRadix); radix++ {
		if n%radix == 0 && c.has(twiddledKernel, radix) {
			rest := c.passes(n / radix)
			if cost := rest.cost + c.perBlock(twiddledKernel, radix, radix); cost < best.cost {
				best = recipe{append([]int{radix}, rest.radices...), cost}
			}
		}
	}
	slices.Sort(best.radices)
	slices.Reverse(best.radices)
	c.known[n] = best
	return best
}

// ladder returns the best ladder whose bins are written stride floats apart, in a
// form. Its cost is infinite for 1, and for a length that is not smooth.
func (c chooser[T]) ladder(n, stride int, f form) recipe {
	best := recipe{cost: math.Inf(1)}
	for radix := 2; radix <= min(n, maxRadix); radix++ {
		if n%radix != 0 {
			continue
		}
		first := c.passes(n / radix)
		cost := first.cost + c.perBlock(leafKernel, radix, radix) + c.clash(radix, n/radix*stride)
		if f&dstPairs != 0 && c.lanes > 1 && !c.has(leafPairsKernel, radix) {
			cost += c.perBlock(joinKernel, 0, 1)
		}
		if cost < best.cost {
			best = recipe{append(slices.Clip(first.radices), radix), cost}
		}
	}
	return best
}

// whole is ladder for one that reads its points from elsewhere, and so needs a first pass.
func (c chooser[T]) whole(n int) recipe {
	r := c.ladder(n, 1, 0)
	if len(r.radices) == 1 {
		r.cost += c.perBlock(twiddledKernel, 1, 1)
	}
	return r
}

// isSmooth reports whether every prime factor of n is a radix.
func isSmooth(n int) bool {
	for _, prime := range []int{2, 3, 5, 7, 11, 13, 17, 19} {
		for n%prime == 0 {
			n /= prime
		}
	}
	return n == 1
}
