package cpufft

import (
	"fmt"
	"unsafe"
)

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
	// first vector of columns, and twiddles has only the first lane of each.
	fixed []T
}

// minFactored is the bytes of the shortest row for which multiplying twiddles is
// quicker than fetching them.
var minFactored = 256 << 10

func newSpread[T float](k *kit[T], height int, along []int, together int) *spread[T] {
	s := &spread[T]{height: height, groups: height / k.lanes, together: together}
	s.along = newLadder(k, along, s.groups)
	s.n = height * s.along.n
	width, bins := s.along.n, upTo(height-1)
	if 2*s.n*sizeOf[T]() < minFactored {
		s.twiddles = k.laneTwiddles(s.n, width, bins)
		return s
	}
	turns, _ := k.groups(width)
	s.fixed, s.twiddles = k.laneTwiddles(s.n, k.lanes, bins), make([]T, 0, 2*turns*len(bins))
	root := newRoots(s.n)
	for turn := range turns {
		for _, bin := range bins {
			s.twiddles = appendPair(s.twiddles, root.at(k.firstLane(turn, width)*bin))
		}
	}
	return s
}

func (s *spread[T]) String() string { return fmt.Sprintf("%d × %v", s.height, s.along) }
func (s *spread[T]) batch() int     { return s.together }
func (s *spread[T]) scratch() int   { return s.along.scratch(s.groups * s.together) }
func (s *spread[T]) takes() form    { return srcPairs | s.along.takes() }

// streams reports whether to prefetch rows. The processor loses track of the many
// streams within a page that a short row makes. Prefetching is 1.8 times as fast
// at n = 1024 from memory, but a tenth slower from the second-level cache.
func (s *spread[T]) streams(src []T) bool {
	return s.n <= 4096 && (cap(src) >= farFloats || Knob&1 != 0)
}

// The kernels for split rows and for pairs.
var (
	spreadKernels     = [...]kernel{spreadKernel, spreadPairsKernel}
	spreadLongKernels = [...]kernel{spreadLongKernel, spreadLongPairsKernel}
	leafKernels       = [...]kernel{leafKernel, leafPairsKernel}
)

func (s *spread[T]) transform(j *job[T]) {
	l, n := s.along, s.n
	width, lanes, block := l.n, l.lanes, l.block()
	dstPitch, srcPitch := j.pitch(dstPairs), j.pitch(srcPairs)
	columns, tableStep := spreadKernels[srcPitch-1], (s.height-1)*block
	if s.fixed != nil {
		columns, tableStep = spreadLongKernels[srcPitch-1], (s.height-1)*2
	}
	dst, src := j.sides(n)
	turns, overlap := l.groups(width)
	work, span := split(j.scratch, lanes), len(l.order)
	var first, last walk[T]
	first.inner, first.flip, first.fixed = turns, j.flip(), unsafe.Pointer(unsafe.SliceData(s.fixed))
	first.src.set(src, srcPitch*width, srcPitch*lanes, 2*n, srcPitch*overlap)
	first.dst.set(work, width*block, lanes*block, 2*n, overlap*block)
	first.table.set(split(s.twiddles, 0), 0, tableStep, 0, 0)
	last.inner, last.scale, last.flip, last.src.ahead = span, j.scale, j.flip(), leafAhead(2*n*sizeOf[T]())
	last.src.set(work, 0, 0, 2*n, 0)
	last.dst.set(dst, dstPitch*span*lanes, dstPitch*lanes, 2*n, 0)
	l.setOrder(&last, 1, 0)
	for row := 0; row < j.rows; row += s.together {
		rows := min(s.together, j.rows-row)
		first.outer, last.outer, first.src.parts, last.dst.parts = rows, rows, src.plus(2*n*row), dst.plus(2*n*row)
		if s.streams(j.src) {
			first.dst.ahead = work.to(j.goal(dst).plus(2 * n * row))
			last.src.ahead = work.to(first.src.parts) + 2*n*rows*sizeOf[T]()
		}
		if Knob&2 != 0 {
			first.dst.ahead = 0
		}
		if Knob&4 != 0 {
			last.src.ahead = leafAhead(2 * n * sizeOf[T]())
		}
		l.run(&first, columns, s.height, j.team)
		l.descend(work, 0, s.groups*rows, j.team)
		l.run(&last, leafKernels[dstPitch-1], l.leaf, j.team)
	}
}

var Knob int

// whole transforms a row of a few vectors in registers.
type whole[T float] struct {
	*kit[T]
	vectors, together int
}

func (h *whole[T]) String() string { return fmt.Sprintf("%d vectors in registers", h.vectors) }
func (h *whole[T]) batch() int     { return h.together }
func (h *whole[T]) scratch() int   { return 0 }
func (h *whole[T]) takes() form    { return srcPairs }

func (h *whole[T]) transform(j *job[T]) {
	n := h.vectors * h.lanes
	dst, src := j.sides(n)
	w := walk[T]{outer: 1, inner: j.rows, scale: j.scale}
	w.src.set(src, 0, 2*n, 0, 0)
	w.dst.set(dst, 0, 2*n, 0, 0)
	h.run(&w, [...]kernel{wholeKernel, wholePairsKernel}[j.pitch(srcPairs)-1], h.vectors, nil)
}
