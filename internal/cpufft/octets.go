package cpufft

import (
	"fmt"
	"unsafe"
)

// octets is a grid of height eight, for which one kernel transforms the
// columns, twiddles and transposes. Its lanes are then the bins modulo eight.
type octets struct {
	n        int
	along    *ladder
	twiddles []float32
	// fixed is nil unless the row is long. Then it holds the twiddles of the
	// first eight columns, and twiddles has only the first lane of each group.
	fixed []float32
}

// minFactored is the shortest row for which multiplying twiddles is quicker than
// fetching them.
const minFactored = 1 << 15

func newOctets(along []int) *octets {
	o := &octets{along: newLadder(along)}
	o.n = lanes * o.along.n
	width, bins := o.along.n, upTo(lanes-1)
	if o.n < minFactored {
		o.twiddles = laneTwiddles(o.n, width, bins)
		return o
	}
	turns, _ := groups(width)
	o.fixed, o.twiddles = laneTwiddles(o.n, lanes, bins), make([]float32, 0, 2*turns*len(bins))
	root := newRoots(o.n)
	for turn := range turns {
		for _, bin := range bins {
			w := root.at(firstLane(turn, width) * bin)
			o.twiddles = append(o.twiddles, float32(real(w)), float32(imag(w)))
		}
	}
	return o
}

func (o *octets) String() string { return fmt.Sprintf("%d × %v", lanes, o.along) }
func (o *octets) batch() int     { return rowsInCache(o.n) }
func (o *octets) scratch() int   { return o.along.scratch(o.batch()) }

func (o *octets) transform(dst, src []float32, rows int, inverse bool, scale float32, scratch []float32) {
	var home []float32
	if o.streams(src) {
		home = dst
	}
	o.run(split(dst, o.n).swappedIf(inverse), split(src, o.n).swappedIf(inverse), 1, rows, scale, home, scratch)
}

func (o *octets) transformPairs(dst, src []float32, rows int, scale float32, home, scratch []float32) {
	if !o.streams(src) {
		home = nil
	}
	o.run(split(dst, o.n), split(src, 0), 2, rows, scale, home, scratch)
}

// streams reports whether to prefetch rows. The processor loses track of the many
// streams within a page that a short row makes. Prefetching is 1.8 times as fast
// at n = 1024 from memory, but a tenth slower from the second-level cache.
func (o *octets) streams(src []float32) bool { return o.n <= 4096 && cap(src) >= farFloats }

// run transforms rows whose points are pitch floats apart: 1 if they are split,
// and 2 if they are interleaved. Unless home is nil, it prefetches that for the
// results, and the rows that follow in src.
func (o *octets) run(dst, src parts, pitch, rows int, scale float32, home, scratch []float32) {
	width, together := o.along.n, o.batch()
	first, tableStep := [...]kernel{spreadKernel, spreadPairsKernel}[pitch-1], (lanes-1)*block
	if o.fixed != nil {
		first, tableStep = [...]kernel{spreadLongKernel, spreadLongPairsKernel}[pitch-1], (lanes-1)*2
	}
	turns, overlap := groups(width)
	work, span := split(scratch, lanes), len(o.along.order)
	for row := 0; row < rows; row += together {
		from := src.plus(2 * o.n * row)
		w := walk{outer: min(together, rows-row), inner: turns, scale: scale, fixed: unsafe.Pointer(unsafe.SliceData(o.fixed))}
		if home != nil {
			w.dst.ahead = work.to(split(home[2*o.n*row:], 0))
		}
		w.src.set(from, pitch*width, pitch*lanes, 2*o.n, pitch*overlap)
		w.dst.set(work, 0, lanes*block, width*block, overlap*block)
		w.table.set(split(o.twiddles, 0), 0, tableStep, 0, 0)
		w.run(first, 0)

		o.along.descend(work, 0, w.outer)

		w.inner, w.src.ahead, w.dst.ahead = span, leafAhead(width), 0
		if home != nil {
			w.src.ahead = work.to(from) + 2*o.n*w.outer*floatBytes
		}
		w.src.set(work, 0, 0, width*block, 0)
		w.dst.set(dst.plus(2*o.n*row), span*lanes, lanes, 2*o.n, 0)
		w.table.set(o.along.orderTable(), 0, orderStep, 0, 0)
		w.run(leafKernel, o.along.leaf)
	}
}
