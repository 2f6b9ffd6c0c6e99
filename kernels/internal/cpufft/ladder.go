package cpufft

import (
	"strconv"
	"strings"
	"unsafe"
)

// ladder transforms eight lanes of n points, by decimation in frequency. Its
// passes work in place on blocks, and the last, the leaf, puts the bins in order.
type ladder struct {
	n      int
	passes []pass // all but the leaf
	leaf   int    // the last radix
	order  []int  // where the leaf finds the points for bin q and those n/leaf apart, in bytes
}

// pass cuts each stretch of radix·span points into radix stretches of span.
type pass struct {
	radix, span int
	twiddles    []float32 // re and im of Root(j·k, radix·span) for j < span and 0 < k < radix
}

func newLadder(radices []int) *ladder {
	l := &ladder{n: 1, leaf: radices[len(radices)-1], order: []int{0}}
	for _, radix := range radices {
		l.n *= radix
	}
	root, span := newRoots(l.n), l.n
	for _, radix := range radices[:len(radices)-1] {
		done := l.n / span
		span /= radix
		twiddles := make([]float32, 0, 2*span*(radix-1))
		for j := range span {
			for k := 1; k < radix; k++ {
				w := root.at(j * k * done)
				twiddles = append(twiddles, float32(real(w)), float32(imag(w)))
			}
		}
		l.passes = append(l.passes, pass{radix, span, twiddles})
		for k := 1; k < radix; k++ {
			for _, offset := range l.order[:done] {
				l.order = append(l.order, offset+k*span*block*floatBytes)
			}
		}
	}
	return l
}

func (l *ladder) String() string {
	var b strings.Builder
	for _, p := range l.passes {
		b.WriteString(strconv.Itoa(p.radix) + "·")
	}
	return b.String() + strconv.Itoa(l.leaf)
}

// cachedBlocks is how many blocks go through all their passes together: half of
// a first-level cache.
const cachedBlocks = 256

// descend runs the passes from first on, over count adjacent stretches. It goes
// depth first, so that a long row soon falls into each level of the cache.
func (l *ladder) descend(work parts, first, count int) {
	if first == len(l.passes) {
		return
	}
	p := &l.passes[first]
	length := p.radix * p.span
	together := count
	if count*length > cachedBlocks {
		together = max(1, cachedBlocks/length)
	}
	for done := 0; done < count; done += together {
		stretches := work.plus(done * length * block)
		w := walk{outer: min(together, count-done), inner: p.span}
		w.src.set(stretches, p.span*block, block, length*block, 0)
		w.dst.set(stretches, p.span*block, block, length*block, 0)
		w.table.set(split(p.twiddles, 0), 0, 2*(p.radix-1), 0, 0)
		w.run(twiddledKernel, p.radix)
		l.descend(stretches, first+1, w.outer*p.radix)
	}
}

func (l *ladder) orderTable() parts {
	return parts{unsafe.Pointer(&l.order[0]), unsafe.Pointer(&l.order[0])}
}

const orderStep = int(unsafe.Sizeof(int(0))) / floatBytes

// lanesAt is where several groups of lanes lie. Distances are in floats.
type lanesAt struct {
	parts
	stride int // between points
	step   int // between groups
	back   int // as in stream
}

// scratch returns the floats that transform needs for width groups.
func (l *ladder) scratch(width int) int { return width * l.n * block }

// transform runs the whole ladder on width groups of lanes. dst may be src if
// the groups do not overlap.
func (l *ladder) transform(dst, src *lanesAt, width int, scale float32, scratch []float32) {
	if len(l.passes) == 0 {
		w := walk{outer: 1, inner: width, scale: scale}
		w.src.set(src.parts, src.stride, src.step, 0, src.back)
		w.dst.set(dst.parts, dst.stride, dst.step, 0, dst.back)
		w.table.set(l.orderTable(), 0, 0, 0, 0)
		w.run(leafKernel, l.leaf)
		return
	}
	p, work := &l.passes[0], split(scratch[:l.scratch(width)], lanes)
	w := walk{outer: p.span, inner: width}
	w.src.set(src.parts, p.span*src.stride, src.step, src.stride, src.back)
	w.dst.set(work, p.span*block, l.n*block, block, 0)
	w.table.set(split(p.twiddles, 0), 0, 0, 2*(p.radix-1), 0)
	w.run(twiddledKernel, p.radix)
	l.descend(work, 1, width*p.radix)
	l.finish(dst, work, width, scale)
}

// finish runs the leaf on width groups that have been through the passes.
func (l *ladder) finish(dst *lanesAt, work parts, width int, scale float32) {
	span := len(l.order)
	w := walk{outer: span, inner: width, scale: scale}
	w.src.set(work, block, l.n*block, 0, 0)
	w.dst.set(dst.parts, span*dst.stride, dst.step, dst.stride, dst.back)
	w.table.set(l.orderTable(), 0, 0, orderStep, 0)
	w.run(leafKernel, l.leaf)
}
