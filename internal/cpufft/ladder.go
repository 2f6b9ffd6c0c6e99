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
	// order says where the leaf finds the points for bin q and those n/leaf
	// apart, in bytes. Its first few entries come again past its length.
	order []int
}

// pass cuts each stretch of radix·span points into radix stretches of span.
type pass struct {
	radix, span int
	twiddles    []float32 // re and im of Root(j·k, radix·span) for j < span and 0 < k < radix
}

func newLadder(radices []int) *ladder {
	l := &ladder{n: 1, leaf: radices[len(radices)-1]}
	for _, radix := range radices {
		l.n *= radix
	}
	l.order = make([]int, 1, l.n/l.leaf+gatherAhead)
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
	spare := l.order[len(l.order):cap(l.order)]
	for i := range spare {
		spare[i] = l.order[i%len(l.order)]
	}
	return l
}

// gatherAhead is how far past its turn the leaf reads its table, to prefetch.
const gatherAhead = 4

func (l *ladder) String() string {
	var b strings.Builder
	for _, p := range l.passes {
		b.WriteString(strconv.Itoa(p.radix) + "·")
	}
	return b.String() + strconv.Itoa(l.leaf)
}

// descend runs the passes from first on, over count adjacent stretches. It goes
// depth first, so that a long row soon falls into each level of the cache.
func (l *ladder) descend(work parts, first, count int) {
	if first >= len(l.passes) {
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
	ahead  int // as in stream
}

// scratch returns the floats that transform needs for width groups.
func (l *ladder) scratch(width int) int { return width * l.n * block }

// transform runs the whole ladder on width groups of lanes. It has read all
// of src before it writes to dst.
func (l *ladder) transform(dst, src *lanesAt, width int, scale float32, scratch []float32) {
	p, work := &pass{radix: 1, span: l.n}, split(scratch[:l.scratch(width)], lanes) // a copy into blocks
	w := walk{inner: width}
	w.src.ahead = src.ahead * floatBytes
	if len(l.passes) > 0 {
		p = &l.passes[0]
		w.table.set(split(p.twiddles, 0), 0, 0, 2*(p.radix-1), 0)
	}
	w.outer = p.span
	w.src.set(src.parts, p.span*src.stride, src.step, src.stride, src.back)
	w.dst.set(work, p.span*block, l.n*block, block, 0)
	w.run(twiddledKernel, p.radix)
	l.descend(work, 1, width*p.radix)
	l.finish(dst, work, width, scale)
}

// finish runs the leaf on width groups that have been through the passes.
func (l *ladder) finish(dst *lanesAt, work parts, width int, scale float32) {
	span := len(l.order)
	w := walk{outer: span, inner: width, scale: scale}
	w.src.ahead, w.dst.ahead = leafAhead(width*l.n), dst.ahead*floatBytes
	w.src.set(work, block, l.n*block, 0, 0)
	w.dst.set(dst.parts, span*dst.stride, dst.step, dst.stride, dst.back)
	w.table.set(l.orderTable(), 0, 0, orderStep, 0)
	w.run(leafKernel, l.leaf)
}
