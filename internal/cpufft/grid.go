package cpufft

import "fmt"

// grid transforms a row of n = height·width points, both at least eight. Point
// j1·width + j2 lies in column j2. It transforms the columns, multiplies bin k1
// of column j2 by Root(j2·k1, n), transposes, and transforms over j2 to give bin
// k1 + height·k2.
type grid struct {
	n, height, width int
	down, along      *ladder   // of height points, and of width
	twiddles         []float32 // for each group of columns, a block for each bin in turn
	together         int       // groups of columns
}

func newGrid(down, along []int) *grid {
	g := &grid{down: newLadder(down), along: newLadder(along)}
	g.height, g.width = g.down.n, g.along.n
	g.n = g.height * g.width
	g.together = max(2, cachedBlocks/2/g.height)
	turns, _ := groups(g.height)
	bins := make([]int, turns*lanes)
	for i := range bins {
		bins[i] = firstLane(i/lanes, g.height) + i%lanes
	}
	g.twiddles = laneTwiddles(g.n, g.width, bins)
	return g
}

func (g *grid) String() string { return fmt.Sprintf("%v × %v", g.down, g.along) }

func (g *grid) batch() int { return rowsInCache(g.n) }

func (g *grid) scratch() int {
	turns, _ := groups(g.height)
	return g.along.scratch(turns) + 2*g.down.scratch(g.together)
}

func (g *grid) transform(dst, src []float32, rows int, inverse bool, scale float32, scratch []float32) {
	to, from := split(dst, g.n).swappedIf(inverse), split(src, g.n).swappedIf(inverse)
	turns, overlap := groups(g.height)
	work := split(scratch, lanes)
	for row := range rows {
		g.columns(work, from.plus(2*g.n*row), scratch[g.along.scratch(turns):])
		g.along.descend(work, 0, turns)
		g.along.finish(&lanesAt{parts: to.plus(2 * g.n * row), stride: g.height, step: lanes, back: overlap}, work, turns, scale)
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
		from := lanesAt{parts: src.plus(turn * lanes), stride: g.width, step: lanes, back: back}
		if g.n/lanes > heldBlocks {
			from.ahead = g.together * lanes
		}
		g.down.transform(&bins, &from, width, 1, scratch)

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
