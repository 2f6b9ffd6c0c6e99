package cpufft

import "math"

// planner picks methods by estimate, never by timing, so that a length always
// gives the same bits with one instruction set.
type planner[T float] struct {
	kits[T]
	choosers []chooser[T]
	// batches says that a call brings many split rows. If not it brings one, and
	// a spectrum is in pairs.
	batches bool
}

func newPlanner[T float](all kits[T], batches bool) *planner[T] {
	p := &planner[T]{kits: all, batches: batches}
	for _, k := range all {
		p.choosers = append(p.choosers, chooser[T]{k, map[[2]int]recipe{}})
	}
	return p
}

func newPlanner32() *planner[float32] { return newPlanner(activeKits(&vector32, &plain32), true) }
func newPlanner64() *planner[float64] { return newPlanner(activeKits(&vector64, &plain64), false) }

// A design is a method that is not built yet, and its cycles for a row.
type design[M sized] struct {
	cost  float64
	build func() M
}

func noDesign[M sized]() design[M] { return design[M]{cost: math.Inf(1)} }

// offer takes another design if that is quicker.
func (d *design[M]) offer(cost float64, build func() M) {
	if cost < d.cost {
		d.cost, d.build = cost, build
	}
}

// rowsInCache is how many complex rows of n points go through their steps
// together. It leaves room for their source and destination.
func (p *planner[T]) rowsInCache(n int) int {
	if !p.batches {
		return 1
	}
	return max(1, cachedBytes/4/sizeOf[T]()/n)
}

// complex returns the best method for n points that takes pairs on the given sides.
func (p *planner[T]) complex(n int, f form) design[method[T]] {
	var d design[method[T]]
	if isSmooth(n) {
		d = p.smooth(n, f)
	} else {
		m, cost := p.convolution(2*n - 1)
		d = design[method[T]]{cost, func() method[T] { return p.newBluestein(n, n, m) }}
	}
	return design[method[T]]{d.cost, func() method[T] {
		m := d.build()
		if f&^m.takes() != 0 {
			return &repacked[T]{m, p.filledBy(n), n}
		}
		return m
	}}
}

// smooth returns the best method for a smooth length, allowing for the cost of
// the pairs that it does not take.
func (p *planner[T]) smooth(n int, f form) design[method[T]] {
	rows := p.rowsInCache(n)
	if n == 1 {
		return design[method[T]]{1, func() method[T] { return &straight[T]{nil, rows} }}
	}
	best := noDesign[method[T]]()
	p.offerTwins(&best, n)
	for _, c := range p.choosers {
		if c.lanes == 1 {
			r := c.whole(n)
			best.offer(float64(n)*r.cost+2*callCost/float64(rows), func() method[T] { return &straight[T]{newLadder(c.kit, r.radices, 1), rows} })
			continue
		}
		if n%c.lanes == 0 {
			best.offer(c.cycles(wholeKernel, n/c.lanes), func() method[T] { return &whole[T]{c.kit, n / c.lanes, rows} })
		}
		best.offer(c.cycles(shortKernel, n)/float64(c.lanes), func() method[T] { return &shortRows[T]{c.kit, n} })
		if cost, radices := p.across(c, n); radices != nil {
			best.offer(cost, func() method[T] { return newAcross(c.kit, radices) })
		}
		for height := c.lanes; height <= min(maxHeight, n/c.lanes); height++ {
			if n%height == 0 && (n%c.lanes != 0 || c.has(spreadKernel, height)) {
				p.offerGrid(&best, c, n, height, f)
			}
		}
	}
	return best
}

// maxHeight keeps a few groups of a grid's columns in the first-level cache, and
// maxAcross a group of rows.
const maxHeight, maxAcross = 128, 256

// across returns the cost and the radices of a row as a lane, or none. It needs a
// batch to fill its lanes, so it leaves alone what a spread can do.
func (p *planner[T]) across(c chooser[T], n int) (cost float64, radices []int) {
	if !p.batches || n > maxAcross || c.loops[shortKernel] == nil || n%c.lanes == 0 && n >= c.lanes*c.lanes {
		return 0, nil
	}
	r := c.whole(n)
	return float64(n) / float64(c.lanes) * (r.cost + 4*c.perBlock(tileKernel, 0, c.lanes, n)), r.radices
}

func (p *planner[T]) offerGrid(best *design[method[T]], c chooser[T], n, height int, f form) {
	width, rows, blocks := n/height, p.rowsInCache(n), n/c.lanes
	along := c.ladderFor(f, width, height)
	columnTurns, _ := c.groups(width)
	binTurns, _ := c.groups(height)
	cost := float64(binTurns*width)*along.cost + float64(columnTurns*height)*c.outside(min(height, 16), width)
	if c.has(spreadKernel, height) {
		cost += float64(columnTurns*height) * c.perBlock(spreadKernel, height, height, blocks)
		best.offer(cost+float64(len(along.radices)+1)*callCost/float64(rows), func() method[T] { return newSpread(c.kit, height, along.radices, rows) })
		return
	}
	down := c.whole(height)
	down.cost += 2 * c.traffic(3*blocks) // for the source and the twiddles
	if f&srcPairs != 0 {
		down.cost += c.perBlock(partKernel, 0, 1, 2*blocks) + 2*c.traffic(3*blocks)
	}
	calls := ceilDiv(columnTurns, c.columnGroups(height))*(len(down.radices)+2) + len(along.radices)
	cost += float64(columnTurns)*(float64(height)*down.cost+float64(binTurns*c.lanes)*c.perBlock(twistKernel, 0, c.lanes, blocks)) + float64(calls)*callCost
	best.offer(cost, func() method[T] { return newGrid(c.kit, down.radices, along.radices, rows) })
}

// offerTwins offers rows in twos, if the widest kit has that and they suit it.
func (p *planner[T]) offerTwins(best *design[method[T]], n int) {
	c, rows := p.choosers[0], p.rowsInCache(n)
	height := c.lanes / 2
	if !c.has(spreadTwinsKernel, 0) || n%height != 0 || n/height < c.lanes || n > maxTwin {
		return
	}
	along := c.ladder(leafTwinsKernel, n/height, c.lanes)
	turns, _ := c.groups(n / height)
	cost := float64(n/height)*along.cost + float64(turns*c.lanes)*(c.perBlock(spreadTwinsKernel, 0, c.lanes, n/height)+straddleCost)
	best.offer(cost/2+float64(len(along.radices)+1)*callCost/float64(rows), func() method[T] { return newTwins(c.kit, p.kits[1], along.radices, rows) })
}

// convolution returns the quickest length of at least n for Bluestein's method,
// a multiple of eight with no factor over 7, and the cycles that a row will take.
func (p *planner[T]) convolution(n int) (best int, least float64) {
	const factor = 8
	n, least = max(n, 4*factor), math.Inf(1)
	c := p.choosers[0]
	for sevens := factor; sevens < 2*n; sevens *= 7 {
		for fives := sevens; fives < 2*n; fives *= 5 {
			for threes := fives; threes < 2*n; threes *= 3 {
				m := threes
				for m < n {
					m *= 2
				}
				if m > n+n/3 { // some 2^k, 3·2^k or 5·2^k is nearer, and quicker
					continue
				}
				if cost := 2 * (p.smooth(m, 0).cost + float64(m/c.lanes)*c.perBlock(productKernel, 0, 1, m/c.lanes)); cost < least {
					best, least = m, cost
				}
			}
		}
	}
	return best, least
}

// minPacked is the shortest even length that is quicker packed than across rows.
const minPacked = 34

// real returns the best method for rows of n reals.
func (p *planner[T]) real(n int) realMethod[T] {
	best := noDesign[realMethod[T]]()
	for _, c := range p.choosers {
		if c.has(shortRealKernel, n) {
			return &shortRows[T]{c.kit, n}
		}
		if cost, radices := p.across(c, n); radices != nil && (n%2 == 1 || n < minPacked) {
			best.offer(0.8*cost, func() realMethod[T] { return newAcross(c.kit, radices) })
		}
	}
	if n%2 == 1 {
		half := p.half(n)
		best.offer(half.cost, func() realMethod[T] {
			m := &odd[T]{half.build(), p.filledBy(n / 2), n}
			if p.batches {
				return m
			}
			return &paired[T]{m, m.kit, n/2 + 1}
		})
	} else if best.build == nil {
		return p.newPacked(n)
	}
	return best.build()
}

// half returns the best way to the half spectra of an odd length.
func (p *planner[T]) half(n int) design[halfMethod[T]] {
	best := noDesign[halfMethod[T]]()
	if isSmooth(n) {
		d := p.smooth(n, 0)
		best.offer(d.cost+float64(n)/2+callCost, func() halfMethod[T] { return &widened[T]{d.build(), n} })
	} else {
		m, cost := p.convolution(n + n/2)
		best.offer(cost, func() halfMethod[T] { return p.newBluestein(n, n/2+1, m) })
	}
	for _, c := range p.choosers {
		p.offerFolded(&best, c, n)
		for radix := range c.loops[halveKernel] {
			if !c.has(halveKernel, radix) || n%radix != 0 || n/radix/2 < c.lanes {
				continue
			}
			inner := p.complex(n/radix, 0)
			turns, _ := c.groups(n / radix)
			cost := float64(radix/2+1)*inner.cost + float64(turns)*(c.cycles(halveKernel, radix)+c.cycles(weaveKernel, radix)/2+float64(radix)*(c.traffic(n/c.lanes)+straddleCost)) + 2*callCost
			best.offer(cost, func() halfMethod[T] { return newHalved(c.kit, n, radix, inner.build()) })
		}
	}
	return best
}

// offerFolded leaves out long rows, since threads could not share the fold, whose stores overlap.
func (p *planner[T]) offerFolded(best *design[halfMethod[T]], c chooser[T], n int) {
	for height := range c.loops[spreadRealKernel] {
		if !c.has(spreadRealKernel, height) || n%height != 0 || n/height < c.lanes || n >= LongRow {
			continue
		}
		width, rows := n/height, p.rowsInCache(n/2)
		along := c.ladder(leafKernel, width, c.block())
		turns, _ := c.groups(width)
		groups, _ := c.groups(height/2 + 1)
		cost := float64(groups*width)*(along.cost+2*c.traffic(groups*width)) + float64(turns)*c.cycles(spreadRealKernel, height) +
			float64(width/2)*c.cycles(foldKernel, height) + float64(len(along.radices)+2)*callCost/float64(rows)
		best.offer(cost, func() halfMethod[T] { return newFolded(c.kit, height, along.radices, rows) })
	}
}
