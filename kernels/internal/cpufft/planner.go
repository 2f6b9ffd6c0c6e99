package cpufft

import "math"

// radixCosts gives the cycles that a pass takes for a block.
var radixCosts = []struct {
	radix          int
	twiddled, leaf float64
}{
	{2, 2.5, 2.5}, {3, 2.7, 2.4}, {4, 2.7, 2.3}, {5, 3.3, 2.7}, {6, 3.3, 2.6}, {7, 4, 3.3}, {8, 3.4, 2.8},
	{9, 4.4, 3.8}, {10, 4.3, 3.6}, {11, 5.8, 5}, {13, 6.5, 5.8}, {16, 4.8, 4},
}

// The cycles for a block of the other kernels, and for a call of any.
const (
	spreadCost    = 5.5
	twistCost     = 4.5
	transposeCost = 3.5
	productCost   = 3
	callCost      = 30
)

// maxHeight keeps a few groups of a grid's columns in the first-level cache.
const maxHeight = 128

// recipe is a ladder's radices, and its cycles for each block.
type recipe struct {
	radices []int
	cost    float64
}

// planner picks methods by estimate, never by timing, so that a length always
// gives the same bits. It remembers the best ladder for each length.
type planner map[int]recipe

// ladder has an infinite cost for 1, and for a length that is not smooth.
func (p planner) ladder(n int) recipe {
	best, ok := p[n]
	if ok {
		return best
	}
	best.cost = math.Inf(1)
	for _, r := range radixCosts {
		var try recipe
		switch {
		case n == r.radix:
			try.cost = r.leaf
		case n%r.radix == 0:
			try = p.ladder(n / r.radix)
			try.cost += r.twiddled
		default:
			continue
		}
		if try.cost < best.cost {
			best = recipe{append([]int{r.radix}, try.radices...), try.cost}
		}
	}
	p[n] = best
	return best
}

func (p planner) isSmooth(n int) bool { return p.ladder(n).radices != nil }

// height returns the best grid's height for a smooth n, or 0 if n goes better
// across rows, and the cycles that a row will take.
func (p planner) height(n int) (best int, least float64) {
	least = math.Inf(1)
	for height := lanes; height <= min(maxHeight, n/lanes); height++ {
		if n%height != 0 {
			continue
		}
		down, along := p.ladder(height), p.ladder(n/height)
		columnTurns, _ := groups(n / height)
		binTurns, _ := groups(height)
		cost := float64(binTurns*n/height) * along.cost
		if height == lanes {
			cost += float64(columnTurns*lanes) * spreadCost
		} else {
			calls := (columnTurns*height/(cachedBlocks/2)+1)*(len(down.radices)+2) + len(along.radices)
			cost += float64(columnTurns)*(float64(height)*down.cost+float64(binTurns*lanes)*twistCost) + float64(calls)*callCost
		}
		if cost < least {
			best, least = height, cost
		}
	}
	if cost := float64(n) / lanes * (p.ladder(n).cost + 2*transposeCost); best == 0 || best != lanes && n <= cachedBlocks && cost < least {
		return 0, cost
	}
	return best, least
}

// smooth plans a smooth length over 1.
func (p planner) smooth(n int) method {
	height, _ := p.height(n)
	if height == 0 {
		return newAcross(p.ladder(n).radices)
	}
	return newGrid(p.ladder(height).radices, p.ladder(n/height).radices)
}

// convolutionLength returns the quickest length of at least n for Bluestein's
// method: a multiple of eight that has a grid, and no factor over 7.
func (p planner) convolutionLength(n int) (best int) {
	n = max(n, lanes*lanes)
	least := math.Inf(1)
	for sevens := lanes; sevens < 2*n; sevens *= 7 {
		for fives := sevens; fives < 2*n; fives *= 5 {
			for threes := fives; threes < 2*n; threes *= 3 {
				m := threes
				for m < n {
					m *= 2
				}
				_, cost := p.height(m)
				if cost += float64(m) / lanes * productCost; cost < least {
					best, least = m, cost
				}
			}
		}
	}
	return best
}
