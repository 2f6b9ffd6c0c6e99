package cpufft

import (
	"math"
	"slices"
)

// radixCosts gives the cycles that a pass takes for a block, as measured on Ice
// Lake in the first-level cache. A twiddled cost of 0 means there is only a leaf.
var radixCosts = []struct {
	radix          int
	twiddled, leaf float64
}{
	{2, 3.5, 4.3}, {3, 4.4, 4}, {4, 4, 3.9}, {5, 5.6, 5.1}, {6, 5.6, 4.6}, {7, 7, 6.7}, {8, 5.5, 4.9},
	{9, 7.9, 7}, {10, 7.2, 7}, {11, 10.1, 10}, {12, 6.9, 5.9}, {13, 12.3, 12.2}, {14, 8.8, 8.4},
	{15, 8.7, 7.8}, {16, 7.2, 6.7}, {20, 0, 7}, {25, 0, 10},
}

// The cycles for a block of the other kernels, and for a call of any.
const (
	spreadCost    = 8
	twistCost     = 6.5
	transposeCost = 5
	productCost   = 4
	copyCost      = 3
	clashCost     = 5 // for a leaf whose lines evict each other half written
	callCost      = 50
)

// Floats a page apart share a set of the first-level cache, which holds so many lines.
const pageFloats, cacheWays = 1024, 8

// maxHeight keeps a few groups of a grid's columns in the first-level cache.
const maxHeight = 128

// recipe is a ladder's radices, and its cycles for each block.
type recipe struct {
	radices []int
	cost    float64
}

// planner picks methods by estimate, never by timing, so that a length always
// gives the same bits. It remembers the best passes for each length.
type planner map[int]recipe

// passes returns twiddled passes whose radices multiply to n, the largest first
// so that a long row soon falls into the cache.
func (p planner) passes(n int) recipe {
	best, ok := p[n]
	if ok || n == 1 {
		return best
	}
	best.cost = math.Inf(1)
	for _, r := range radixCosts {
		if r.twiddled > 0 && n%r.radix == 0 {
			if rest := p.passes(n / r.radix); rest.cost+r.twiddled < best.cost {
				best = recipe{append([]int{r.radix}, rest.radices...), rest.cost + r.twiddled}
			}
		}
	}
	slices.Sort(best.radices)
	slices.Reverse(best.radices)
	p[n] = best
	return best
}

// ladder has an infinite cost for 1, and for a length that is not smooth.
func (p planner) ladder(n int) recipe { return p.strided(n, 1) }

// strided returns the best ladder whose bins are written stride floats apart.
func (p planner) strided(n, stride int) recipe {
	best := recipe{cost: math.Inf(1)}
	for _, r := range radixCosts {
		if n%r.radix != 0 {
			continue
		}
		first, apart := p.passes(n/r.radix), n/r.radix*stride
		cost := first.cost + r.leaf
		if 2*r.radix*min(apart&-apart, pageFloats) > cacheWays*pageFloats {
			cost += clashCost
		}
		if cost < best.cost {
			best = recipe{append(slices.Clip(first.radices), r.radix), cost}
		}
	}
	return best
}

func (p planner) isSmooth(n int) bool { return p.ladder(n).radices != nil }

// along returns the ladder for octets of n points, and its cycles for a row.
func (p planner) along(n int) recipe {
	width := n / lanes
	turns, _ := groups(width)
	r := p.strided(width, lanes)
	r.cost = float64(width)*r.cost + float64(turns*lanes)*spreadCost
	return r
}

// height returns the best grid's height for a smooth n, or 0 if n goes better
// across rows, and the cycles that a row will take.
func (p planner) height(n int) (best int, least float64) {
	least = math.Inf(1)
	if n%lanes == 0 && n >= lanes*lanes {
		return lanes, p.along(n).cost
	}
	for height := lanes + 1; height <= min(maxHeight, n/lanes); height++ {
		if n%height != 0 {
			continue
		}
		down, along := p.ladder(height), p.strided(n/height, height)
		if len(down.radices) == 1 {
			down.cost += copyCost
		}
		columnTurns, _ := groups(n / height)
		binTurns, _ := groups(height)
		calls := (columnTurns*height/(cachedBlocks/2)+1)*(len(down.radices)+2) + len(along.radices)
		cost := float64(binTurns*n/height)*along.cost +
			float64(columnTurns)*(float64(height)*down.cost+float64(binTurns*lanes)*twistCost) + float64(calls)*callCost
		if cost < least {
			best, least = height, cost
		}
	}
	if cost := float64(n) / lanes * (p.ladder(n).cost + 2*transposeCost); best == 0 || n <= cachedBlocks && cost < least {
		return 0, cost
	}
	return best, least
}

// smooth plans a smooth length over 1.
func (p planner) smooth(n int) method {
	switch height, _ := p.height(n); {
	case n >= minShort && n <= maxShort:
		return shortRows(n)
	case height == 0:
		return newAcross(p.ladder(n).radices)
	case height == lanes:
		return newOctets(p.along(n).radices)
	default:
		return newGrid(p.ladder(height).radices, p.strided(n/height, height).radices)
	}
}

// convolution returns the quickest length of at least n for Bluestein's method,
// a multiple of eight with no factor over 7, and the cycles that a row will take.
func (p planner) convolution(n int) (best int, least float64) {
	n = max(n, lanes*lanes)
	least = math.Inf(1)
	for sevens := lanes; sevens < 2*n; sevens *= 7 {
		for fives := sevens; fives < 2*n; fives *= 5 {
			for threes := fives; threes < 2*n; threes *= 3 {
				m := threes
				for m < n {
					m *= 2
				}
				if m > n+n/3 { // some 2^k, 3·2^k or 5·2^k is nearer, and quicker
					continue
				}
				if cost := 2 * (p.along(m).cost + float64(m)/lanes*productCost); cost < least {
					best, least = m, cost
				}
			}
		}
	}
	return best, least
}

// oddRadix returns the best radix by which to halve a real row of odd length, or
// 0 if there is none.
func (p planner) oddRadix(n int) (best int) {
	least := math.Inf(1)
	for radix := 5; radix <= 15; radix += 2 {
		m := n / radix
		if n%radix != 0 || m < minHalved {
			continue
		}
		var row float64
		if p.isSmooth(m) {
			_, row = p.height(m)
		} else {
			_, row = p.convolution(2*m - 1)
		}
		turns, _ := groups(m)
		if cost := float64(radix/2+1)*row + float64(turns*radix)*p.ladder(radix).cost; cost < least {
			best, least = radix, cost
		}
	}
	return best
}
