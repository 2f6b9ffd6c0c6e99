package cpufft

import (
	"math"
	"slices"
)

// maxRadix is the largest that any kit has.
const maxRadix = 25

// Cycles beside the kernels' own, fitted to Emerald Rapids and Zen 2.
const (
	callCost = 60
	// For a block whose lines evict each other: half written, or whole.
	clashCost, wideClashCost = 5, 1.5
	// For a block of whole lines that straddles them.
	straddleCost = 2
)

// lineCost returns the cycles for each line of a pass over so many bytes, by the cache that holds them.
func lineCost(bytes int) float64 {
	switch {
	case bytes <= 2*cachedBytes:
		return 0.75
	case bytes <= 2*heldBytes:
		return 2
	}
	return 6
}

// recipe is a ladder's radices, and its cycles for each block.
type recipe struct {
	radices []int
	cost    float64
}

// chooser picks one kit's ladders. It remembers the best passes for each length and leaf.
type chooser[T float] struct {
	*kit[T]
	known map[[2]int]recipe
}

// perBlock returns a kernel's cycles for each of the blocks that a turn takes, in
// a pass over so many blocks.
func (c chooser[T]) perBlock(which kernel, radix, turn, pass int) float64 {
	return c.cycles(which, radix)/float64(turn) + c.traffic(pass)
}

// traffic returns the cycles for each block of a pass over so many.
func (c chooser[T]) traffic(blocks int) float64 {
	return lineCost(min(blocks, heldBytes)*c.blockBytes()) * float64(c.blockBytes()) / lineBytes
}

// crowded reports whether so many lines that lie so many floats apart overfill a set of the cache.
func crowded[T float](lines, apart int) bool {
	floats := min(apart&-apart, pageBytes/sizeOf[T]())
	return lines*floats*sizeOf[T]() > cacheWays*pageBytes
}

// outside returns the further cycles for a block of a butterfly whose points lie
// in a caller's split row, so many floats apart.
func (c chooser[T]) outside(radix, apart int) float64 {
	switch wide := c.blockBytes() > lineBytes; {
	case wide && apart%c.lanes != 0:
		return straddleCost
	case wide && crowded[T](radix, apart):
		return wideClashCost
	case !wide && crowded[T](2*radix, apart):
		return clashCost
	}
	return 0
}

// passes returns the twiddled passes that cut n points down to stretches of a leaf's.
func (c chooser[T]) passes(n, leaf int) recipe {
	best, ok := c.known[[2]int{n, leaf}]
	if ok || n == leaf {
		return best
	}
	best.cost = math.Inf(1)
	for radix := min(n/leaf, maxRadix); radix > 1; radix-- {
		if n/leaf%radix != 0 || !c.has(twiddledKernel, radix) {
			continue
		}
		rest := c.passes(n/radix, leaf)
		cost := rest.cost + c.perBlock(twiddledKernel, radix, radix, n)
		if crowded[T](radix, n/radix*c.block()) {
			cost += wideClashCost
		}
		if cost < best.cost-1e-9 { // in a tie the largest comes first
			best = recipe{append([]int{radix}, rest.radices...), cost}
		}
	}
	c.known[[2]int{n, leaf}] = best
	return best
}

// ladder returns the best ladder that ends in a kernel, whose bins are written
// stride floats apart. Its cost is infinite if there is none.
func (c chooser[T]) ladder(last kernel, n, stride int) recipe {
	best := recipe{cost: math.Inf(1)}
	for radix := 2; radix <= min(n, maxRadix); radix++ {
		if n%radix != 0 || !c.has(last, radix) {
			continue
		}
		first := c.passes(n, radix)
		if cost := first.cost + c.perBlock(last, radix, radix, n) + c.outside(radix, n/radix*stride); cost < best.cost {
			best = recipe{append(slices.Clip(first.radices), radix), cost}
		}
	}
	return best
}

// ladderFor is ladder for a form of destination. Without a leaf for pairs it counts the copy.
func (c chooser[T]) ladderFor(f form, n, stride int) recipe {
	r := c.ladder(leafKernel, n, stride)
	if f&dstPairs == 0 {
		return r
	}
	r.cost += c.perBlock(joinKernel, 0, 1, n*stride/c.lanes)
	if direct := c.ladder(leafPairsKernel, n, stride); direct.cost < r.cost {
		return direct
	}
	return r
}

// whole is ladder for one that reads its points from elsewhere, and so needs a first pass.
func (c chooser[T]) whole(n int) recipe {
	r := c.ladder(leafKernel, n, c.block())
	if len(r.radices) == 1 {
		r.cost += c.perBlock(twiddledKernel, 1, 1, n)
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
