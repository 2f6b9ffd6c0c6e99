package cpufft

import (
	"fmt"
	"sync"
	"sync/atomic"
)

// bluestein transforms any length as a circular convolution of a smooth one.
// With the chirp c[j] = exp(−πi·j²/n), jk = (j² + k² − (k−j)²)/2 gives
//
//	X[k] = c[k] · Σ x[j]·c[j] · conj c[k−j].
type bluestein[T float] struct {
	n, m, bins int
	inner      method[T]
	// For products with the chirp, and with the filter. That is in place, so its
	// lanes come out even.
	ends, middle *kit[T]

	tables atomic.Pointer[chirp[T]]
	making sync.Mutex
}

// chirp is Bluestein's tables, as split rows. Each part of c is padded to whole lines.
type chirp[T float] struct {
	c      []T
	filter []T // the spectrum of conj c, over m
}

// newBluestein plans for the first bins bins of n points: k−j then takes only
// n+bins−1 values, which m must hold.
func (p *planner[T]) newBluestein(n, bins, m int) *bluestein[T] {
	b := &bluestein[T]{n: n, m: m, bins: bins, inner: p.smooth(m, 0).build(), ends: p.filledBy(bins), middle: p.filledBy(m & -m)}
	switch {
	case sizeOf[T]() == 8:
		b.tablesFor(newTable[T](b.inner.scratch()), nil)
	case n < LongRow:
		// In float64, which spares the result a third of its error's square.
		exact := newPlanner64().newBluestein(n, bins, m).tables.Load()
		b.tables.Store(&chirp[T]{rounded[T](exact.c), rounded[T](exact.filter)})
	}
	return b
}

func rounded[T float](x []float64) []T {
	table := newTable[T](len(x))
	for i, v := range x {
		table[i] = T(v)
	}
	return table
}

// tablesFor returns the tables, or nil if the team was cancelled. A long row's
// take longer than its transform, so they wait for the team of the first.
func (b *bluestein[T]) tablesFor(scratch []T, team Team) *chirp[T] {
	if t := b.tables.Load(); t != nil {
		return t
	}
	b.making.Lock()
	defer b.making.Unlock()
	if b.tables.Load() == nil {
		b.tables.Store(b.newTables(scratch, team))
	}
	return b.tables.Load()
}

// piecePoints is a team's share of the work that no kernel does.
const piecePoints = 1 << 15

func (b *bluestein[T]) newTables(scratch []T, team Team) *chirp[T] {
	n, m, each := b.n, b.m, team
	if team == nil {
		each = alone
	}
	t, root := &chirp[T]{newTable[T](2 * wholeLines(n)), newTable[T](2 * m)}, newRoots(2*n)
	each(ceilDiv(n, piecePoints), func(piece int) {
		first := piece * piecePoints
		square := int(uint64(first) * uint64(first) % uint64(2*n)) // as an integer: floating point would lose the phase
		for j := first; j < min(n, first+piecePoints); j++ {
			c := root.at(square)
			if square += 2*j + 1; square >= 2*n {
				square -= 2 * n
			}
			re, im := T(real(c)), T(imag(c))
			t.c[j], t.c[len(t.c)/2+j] = re, im
			if j > 0 {
				t.filter[m-j], t.filter[2*m-j] = re, -im
			}
			if j < b.bins {
				t.filter[j], t.filter[m+j] = re, -im
			}
		}
	})
	b.inner.transform((&job[T]{dst: t.filter, src: t.filter, scratch: scratch, team: team, rows: 1, scale: 1 / T(m)}).onStack())
	if !each(0, nil) {
		return nil
	}
	return t
}

func (b *bluestein[T]) String() string { return fmt.Sprintf("Bluestein by %d: %v", b.m, b.inner) }
func (b *bluestein[T]) batch() int     { return b.inner.batch() }
func (b *bluestein[T]) held() int      { return wholeLines(2 * b.m * b.batch()) }
func (b *bluestein[T]) scratch() int   { return b.held() + b.inner.scratch() }
func (b *bluestein[T]) takes() form    { return 0 }

func (b *bluestein[T]) transform(j *job[T]) {
	dst, src := j.sides(b.n)
	b.convolve(j, productKernel, dst, src, 2*b.n)
}

// forward transforms real rows.
func (b *bluestein[T]) forward(j *job[T]) {
	b.convolve(j, productRealKernel, split(j.dst, b.bins), split(j.src, 0), b.n)
	for row := range j.rows {
		j.dst[(2*row+1)*b.bins] = 0
	}
}

// convolve transforms rows of srcRow floats, which the first kernel multiplies by the chirp.
func (b *bluestein[T]) convolve(j *job[T], first kernel, dst, src parts[T], srcRow int) {
	n, m, together := b.n, b.m, b.batch()
	x, scratch := j.scratch[:b.held()], j.scratch[b.held():]
	t := b.tablesFor(scratch, j.team)
	if t == nil {
		return
	}
	work := rowsAt[T]{split(x, m), 2 * m}
	for row := 0; row < j.rows; row += together {
		inner := j.inner(new(job[T]), x, x, min(together, j.rows-row), 0, scratch)
		b.ends.product(first, work, rowsAt[T]{src.plus(srcRow * row), srcRow}, t.c, n, inner)
		for part := range 2 * inner.rows {
			zero(x[part*m+n:(part+1)*m], j.team)
		}
		inner.scale = 1
		b.inner.transform(inner)
		b.middle.product(productKernel, work, work, t.filter, m, inner)
		inner.inverse, inner.scale = true, j.scale
		b.inner.transform(inner)
		b.ends.product(productKernel, rowsAt[T]{dst.plus(2 * b.bins * row), 2 * b.bins}, work, t.c, b.bins, inner)
	}
}

// rowsAt is where rows lie, and the floats from one to the next.
type rowsAt[T float] struct {
	parts[T]
	jump int
}

// product multiplies the first count points of a job's rows by those of a split row.
func (k *kit[T]) product(which kernel, dst, src rowsAt[T], by []T, count int, j *job[T]) {
	turns, overlap := k.groups(count)
	w := walk[T]{outer: j.rows, inner: turns}
	w.dst.set(dst.parts, 0, k.lanes, dst.jump, overlap)
	w.src.set(src.parts, 0, k.lanes, src.jump, overlap)
	w.table.set(split(by, 0), len(by)/2, k.lanes, 0, overlap)
	k.run(&w, which, 0, j.team)
}

func zero[T float](x []T, team Team) {
	if team == nil {
		clear(x)
		return
	}
	team(ceilDiv(len(x), piecePoints), func(i int) { clear(x[i*piecePoints : min(len(x), (i+1)*piecePoints)]) })
}
