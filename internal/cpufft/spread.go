package cpufft

import "fmt"

// spread is a grid whose height is whole vectors, and small enough for one kernel
// to transform the columns, twiddle and transpose. Its lanes are then the bins
// modulo the height.
type spread[T float] struct {
	n, height int
	groups    int // of lanes in the height
	together  int // rows
	along     *ladder[T]
	twiddles  []T
	// fixed is nil unless the row is long. Then it holds the twiddles of the
	// first vector of columns, and twiddles has only the first column of each.
	fixed []T
}

// minFactored is the bytes of the shortest row for which multiplying twiddles is
// quicker than fetching them.
const minFactored = 256 << 10

func newSpread[T float](k *kit[T], height int, along []int, together int) *spread[T] {
	s := &spread[T]{height: height, groups: height / k.lanes, together: together}
	s.along = newLadder(k, along, s.groups)
	s.n = height * s.along.n
	if 2*s.n*sizeOf[T]() < minFactored {
		s.twiddles = k.binTwiddles(s.n, s.along.n, height, k.lanes)
	} else {
		s.twiddles, s.fixed = k.binTwiddles(s.n, s.along.n, height, 1), k.binTwiddles(s.n, k.lanes, height, k.lanes)
	}
	return s
}

func (s *spread[T]) String() string { return fmt.Sprintf("%d × %v", s.height, s.along) }
func (s *spread[T]) batch() int     { return s.together }
func (s *spread[T]) scratch() int   { return s.along.scratch(s.groups * s.together) }

func (s *spread[T]) takes() form {
	if s.fixed == nil && s.along.has(spreadFramesKernel, s.height) {
		return framed | srcPairs | s.along.takes()
	}
	return srcPairs | s.along.takes()
}

// columns prepares the first pass for a ladder's kit, all but its number of rows.
func (s *spread[T]) columns(w *walk[T], l *ladder[T], twiddles []T, src parts[T], j *job[T]) {
	turns, overlap := l.groups(l.n)
	lanes, block, pitch, tableStep := l.lanes, l.block(), j.pitch(srcPairs), s.groups*l.lanes*l.block()
	if s.fixed != nil {
		tableStep = s.groups * block
		w.fixed.parts = split(s.fixed, 0)
	} else if j.form&framed != 0 {
		w.fixed.set(split(j.window, 0), l.n, lanes, 0, overlap)
	}
	w.inner, w.flip = turns, j.flip()
	w.src.set(src, pitch*l.n, pitch*lanes, j.srcRow(s.n), pitch*overlap)
	w.dst.set(split(j.scratch, lanes), l.n*block, lanes*block, 2*s.n, overlap*block)
	w.table.set(split(twiddles, 0), 0, tableStep, 0, 0)
}

func (s *spread[T]) firstKernel(f form) kernel {
	switch {
	case f&framed != 0:
		return spreadFramesKernel
	case f&srcPairs != 0 && s.fixed != nil:
		return spreadLongPairsKernel
	case f&srcPairs != 0:
		return spreadPairsKernel
	case s.fixed != nil:
		return spreadLongKernel
	}
	return spreadKernel
}

func leafFor(f form) kernel {
	if f&dstPairs != 0 {
		return leafPairsKernel
	}
	return leafKernel
}

// prefetch has the first pass ask for where its rows will go, and the last for the
// rows that follow them. The processor loses track of the many streams within a
// page that a short row makes. On Sapphire Rapids at n = 1024 this is 1.8 times as
// fast from memory. From the second-level cache it pays only for a real row's
// home, whose stores straddle lines, and then by a sixth.
func (s *spread[T]) prefetch(first, last *walk[T], rows int, j *job[T]) {
	if s.n > 4096 {
		return
	}
	work, far := first.dst.parts, cap(j.src) >= farFloats
	if far {
		last.src.ahead = work.to(first.src.parts) + j.srcRow(s.n)*rows*sizeOf[T]()
	}
	switch {
	case cap(j.home) >= farFloats || s.n <= 1024 && cap(j.home) >= nearFloats:
		first.dst.ahead = work.to(split(j.home, 0))
	case far && j.home == nil && j.form&framed == 0:
		first.dst.ahead = work.to(last.dst.parts)
	}
}

func (s *spread[T]) transform(j *job[T]) {
	l, n, pitch := s.along, s.n, j.pitch(dstPairs)
	dst, src := j.sides(n)
	var first, last walk[T]
	s.columns(&first, l, s.twiddles, src, j)
	work, span := first.dst.parts, len(l.order)
	last.inner, last.scale, last.flip, last.src.ahead = span, j.scale, j.flip(), leafAhead(2*n*sizeOf[T]())
	last.src.set(work, 0, 0, 2*n, 0)
	last.dst.set(dst, pitch*span*l.lanes, pitch*l.lanes, 2*n, 0)
	l.setOrder(&last, 1, 0)
	for row := 0; row < j.rows; row += s.together {
		rows := min(s.together, j.rows-row)
		first.outer, last.outer, first.src.parts, last.dst.parts = rows, rows, src.plus(j.srcRow(n)*row), dst.plus(2*n*row)
		s.prefetch(&first, &last, rows, j)
		l.run(&first, s.firstKernel(j.form), s.height, j.team)
		l.descend(work, 0, s.groups*rows, j.team)
		l.run(&last, leafFor(j.form), l.leaf, j.team)
	}
}
