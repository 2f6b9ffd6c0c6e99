package cpufft

import "fmt"

// grid transforms a row of n = height·width points, both at least eight. Point
// j1·width + j2 lies in column j2. It transforms the columns, multiplies bin k1
// of column j2 by Root(j2·k1, n), transposes, and transforms over j2 to give bin
// k1 + height·k2. When height is eight, one kernel does the first three steps.
type grid struct {
	n, height, width int
	down             *ladder   // of height points; nil when that is eight
	along            *ladder   // of width points
	twiddles         []float32 // for each group of columns, a block for each bin in turn
	// together is how many rows, when down is nil, or else groups of columns,
	// go through the steps together.
	together int
}

func newGrid(down, along []int) *grid {
	g := &grid{down: newLadder(down), along: newLadder(along)}
	g.height, g.width = g.down.n, g.along.n
	g.n = g.height * g.width
	g.together = max(2, cachedBlocks/2/g.height)
	bins := laneOrder(g.height)
	if g.height == lanes {
		g.down, g.together, bins = nil, max(1, cachedBlocks/2/g.width), bins[1:]
	}
	columns, root := laneOrder(g.width), newRoots(g.n)
	g.twiddles = newTable(2 * len(columns) * len(bins))
	for c, column := range columns {
		for b, bin := range bins {
			setLane(g.twiddles, c/lanes*len(bins)+b, c%lanes, root.at(column*bin))
		}
	}
	return g
}

// laneOrder lists which of count things each lane of each turn takes.
func laneOrder(count int) []int {
	turns, overlap := groups(count)
	order := make([]int, turns*lanes)
	for i := range order {
		order[i] = i
		if i/lanes == turns-1 {
			order[i] -= overlap
		}
	}
	return order
}

func (g *grid) String() string {
	if g.down == nil {
		return fmt.Sprintf("%d × %v", lanes, g.along)
	}
	return fmt.Sprintf("%v × %v", g.down, g.along)
}

func (g *grid) scratch() int {
	if g.down == nil {
		return g.along.scratch(g.together)
	}
	turns, _ := groups(g.height)
	return g.along.scratch(turns) + 2*g.down.scratch(g.together)
}

func (g *grid) transform(dst, src []float32, rows int, inverse bool, scale float32, scratch []float32) {
	to, from := split(dst, g.n).swappedIf(inverse), split(src, g.n).swappedIf(inverse)
	if g.down == nil {
		g.fused(spreadKernel, to, from, rows, scale, scratch)
		return
	}
	turns, overlap := groups(g.height)
	work := split(scratch, lanes)
	for row := range rows {
		g.columns(work, from.plus(2*g.n*row), scratch[g.along.scratch(turns):])
		g.along.descend(work, 0, turns)
		g.along.finish(&lanesAt{to.plus(2 * g.n * row), g.height, lanes, overlap}, work, turns, scale)
	}
}

// fused transforms rows of height eight. They are split for spreadKernel, and
// interleaved for spreadPairsKernel.
func (g *grid) fused(first kernel, dst, src parts, rows int, scale float32, scratch []float32) {
	pitch := 1
	if first == spreadPairsKernel {
		pitch = 2
	}
	turns, overlap := groups(g.width)
	work, span := split(scratch, lanes), len(g.along.order)
	for row := 0; row < rows; row += g.together {
		w := walk{outer: min(g.together, rows-row), inner: turns, scale: scale}
		w.src.set(src.plus(2*g.n*row), pitch*g.width, pitch*lanes, 2*g.n, pitch*overlap)
		w.dst.set(work, block, lanes*block, g.width*block, overlap*block)
		w.table.set(split(g.twiddles, 0), 0, (lanes-1)*block, 0, 0)
		w.run(first, 0)

		g.along.descend(work, 0, w.outer)

		w.inner = span
		w.src.set(work, block, 0, g.width*block, 0)
		w.dst.set(dst.plus(2*g.n*row), span*lanes, lanes, 2*g.n, 0)
		w.table.set(g.along.orderTable(), 0, orderStep, 0, 0)
		w.run(leafKernel, g.along.leaf)
	}
}

// columns transforms one row's columns and leaves them in work, twiddled and
// transposed: width blocks for each group of bins.
func (g *grid) columns(work, src parts, scratch []float32) {
	turns, overlap := groups(g.width)
	binTurns, binOverlap := groups(g.height)
	bins := lanesAt{parts: split(scratch, lanes), stride: block, step: g.height * block}
	scratch = scratch[g.down.scratch(g.together):]
	for turn := 0; turn < turns; turn += g.together {
		width, back := g.together, 0
		if turn+width >= turns {
			width, back = turns-turn, overlap
		}
		g.down.transform(&bins, &lanesAt{src.plus(turn * lanes), g.width, lanes, back}, width, 1, scratch)

		to, table := work.plus(turn*lanes*block), split(g.twiddles, 0).plus(turn*binTurns*lanes*block)
		w := walk{outer: g.height / lanes, inner: width}
		w.src.set(bins.parts, block, bins.step, lanes*block, 0)
		w.dst.set(to, block, lanes*block, g.width*block, back*block)
		w.table.set(table, 0, binTurns*lanes*block, lanes*block, 0)
		w.run(twistKernel, 0)
		if binOverlap != 0 {
			w.src.set(bins.plus((g.height-lanes)*block), block, bins.step, 0, 0)
			w.dst.set(to.plus(w.outer*g.width*block), block, lanes*block, 0, back*block)
			w.table.set(table.plus(w.outer*lanes*block), 0, binTurns*lanes*block, 0, 0)
			w.outer = 1
			w.run(twistKernel, 0)
		}
	}
}
