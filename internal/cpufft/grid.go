package cpufft

import "fmt"

// grid transforms a row of n = height·width points, both at least a vector's lanes.
// Point j1·width + j2 lies in column j2. It transforms the columns, multiplies bin
// k1 of column j2 by Root(j2·k1, n), transposes, and transforms over j2 to give bin
// k1 + height·k2.
type grid[T float] struct {
	*kit[T]
	n, height, width int
	down, along      *ladder[T] // of height points, and of width
	twiddles         []T
	together         int // groups of columns
	rows             int // in a batch
}

// columnGroups returns how many groups of a grid's columns go through together.
func (k *kit[T]) columnGroups(height int) int { return max(2, cachedBytes/2/k.blockBytes()/height) }

func newGrid[T float](k *kit[T], down, along []int, rows int) *grid[T] {
	g := &grid[T]{kit: k, down: newLadder(k, down, 1), along: newLadder(k, along, 1), rows: rows}
	g.height, g.width = g.down.n, g.along.n
	g.n, g.together = g.height*g.width, k.columnGroups(g.height)
	g.twiddles = k.binTwiddles(g.n, g.width, g.height, k.lanes)
	return g
}

func (g *grid[T]) String() string { return fmt.Sprintf("%v × %v", g.down, g.along) }
func (g *grid[T]) batch() int     { return g.rows }
func (g *grid[T]) takes() form    { return g.along.takes() }

func (g *grid[T]) scratch() int {
	turns, _ := g.groups(g.height)
	return g.along.scratch(turns) + 2*g.down.scratch(g.together)
}

func (g *grid[T]) transform(j *job[T]) {
	dst, src := j.sides(g.n)
	turns, overlap := g.groups(g.height)
	columnTurns, _ := g.groups(g.width)
	work, pitch := split(j.scratch, g.lanes), j.pitch(dstPairs)
	to := lanesAt[T]{stride: pitch * g.height, step: pitch * g.lanes, back: pitch * overlap}
	if pitch == 2 {
		to.flip = j.flip()
	}
	for row := range j.rows {
		if from := src.plus(2 * g.n * row); j.team == nil {
			g.columns(work, from, 0, columnTurns, j.scratch[g.along.scratch(turns):])
		} else {
			g.columnsWith(work, from, columnTurns, j.team)
		}
		g.along.descend(work, 0, turns, j.team)
		to.parts = dst.plus(2 * g.n * row)
		g.along.finish(&to, work, turns, j.scale, j.team)
	}
}

func (g *grid[T]) columnsWith(work, src parts[T], turns int, team Team) {
	piece := 64 * g.together // which repays scratch of its own
	team(ceilDiv(turns, piece), func(i int) {
		g.columns(work, src, i*piece, min(turns, (i+1)*piece), newTable[T](2*g.down.scratch(g.together)))
	})
}

// columns transforms the groups of one row's columns from first to end, and leaves
// them in work, twiddled and transposed: width blocks for each group of bins.
func (g *grid[T]) columns(work, src parts[T], first, end int, scratch []T) {
	lanes, block := g.lanes, g.block()
	turns, overlap := g.groups(g.width)
	binTurns, binOverlap := g.groups(g.height)
	bins := lanesAt[T]{parts: split(scratch, lanes), stride: block, step: g.height * block}
	scratch = scratch[g.down.scratch(g.together):]
	for turn := first; turn < end; turn += g.together {
		width, back := g.together, 0
		if turn+width >= turns {
			width, back = turns-turn, overlap
		}
		from := lanesAt[T]{parts: src.plus(turn * lanes), stride: g.width, step: lanes, back: back}
		if 2*g.n*sizeOf[T]() > heldBytes {
			from.ahead = g.together * lanes
		}
		g.down.transform(&bins, &from, width, 1, scratch, nil)

		to, table := work.plus(turn*lanes*block), split(g.twiddles, 0).plus(turn*binTurns*lanes*block)
		w := walk[T]{outer: binTurns - min(binOverlap, 1), inner: width}
		w.src.set(bins.parts, 0, bins.step, lanes*block, 0)
		w.dst.set(to, 0, lanes*block, g.width*block, back*block)
		w.table.set(table, 0, binTurns*lanes*block, lanes*block, 0)
		g.run(&w, twistKernel, 0, nil)
		if binOverlap != 0 {
			w.src.set(bins.plus((g.height-lanes)*block), 0, bins.step, 0, 0)
			w.dst.set(to.plus(w.outer*g.width*block), 0, lanes*block, 0, back*block)
			w.table.set(table.plus(w.outer*lanes*block), 0, binTurns*lanes*block, 0, 0)
			w.outer = 1
			g.run(&w, twistKernel, 0, nil)
		}
	}
}
