package cpufft

import (
	"strconv"
	"strings"
	"unsafe"
)

// ladder transforms a vector's lanes of n points each, by decimation in frequency.
// Its passes work in place on blocks, and the last, the leaf, puts the bins in order.
type ladder[T float] struct {
	*kit[T]
	n      int
	passes []pass[T] // all but the leaf
	leaf   int       // the last radix
	// order says where the leaf finds the points for bin q and those n/leaf
	// apart, in bytes. Its first few entries come again past its length.
	order []int
}

// pass cuts each stretch of radix·span points into radix stretches of span.
type pass[T float] struct {
	radix, span int
	twiddles    []T // re and im of Root(j·k, radix·span) for j < span and 0 < k < radix
	together    int // stretches that the nearest cache holds
}

// newLadder plans for so many adjacent groups of lanes, which order takes in turn for each bin.
func newLadder[T float](k *kit[T], radices []int, groups int) *ladder[T] {
	l := &ladder[T]{kit: k, n: 1, leaf: radices[len(radices)-1]}
	for _, radix := range radices {
		l.n *= radix
	}
	l.order = make([]int, groups, groups*l.n/l.leaf+gatherAhead)
	for g := range l.order {
		l.order[g] = g * l.n * k.blockBytes()
	}
	root, span := newRoots(l.n), l.n
	for _, radix := range radices[:len(radices)-1] {
		done, together := l.n/span, max(1, cachedBytes/k.blockBytes()/span)
		span /= radix
		twiddles := make([]T, 0, 2*span*(radix-1))
		for j := range span {
			for bin := 1; bin < radix; bin++ {
				twiddles = appendPair(twiddles, root.at(j*bin*done))
			}
		}
		l.passes = append(l.passes, pass[T]{radix, span, twiddles, together})
		for bin := 1; bin < radix; bin++ {
			for _, offset := range l.order[:groups*done] {
				l.order = append(l.order, offset+bin*span*k.blockBytes())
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

func (l *ladder[T]) String() string {
	var b strings.Builder
	for _, p := range l.passes {
		b.WriteString(strconv.Itoa(p.radix) + "·")
	}
	return b.String() + strconv.Itoa(l.leaf)
}

// takes says whether the leaf can write pairs.
func (l *ladder[T]) takes() form {
	if l.has(leafPairsKernel, l.leaf) {
		return dstPairs
	}
	return 0
}

// cut runs a pass over count adjacent stretches.
func (l *ladder[T]) cut(p *pass[T], work parts[T], count int, team Team) {
	block := l.block()
	w := walk[T]{outer: count, inner: p.span}
	w.src.set(work, p.span*block, block, p.radix*p.span*block, 0)
	w.dst.set(work, p.span*block, block, p.radix*p.span*block, 0)
	w.table.set(split(p.twiddles, 0), 0, 2*(p.radix-1), 0, 0)
	l.run(&w, twiddledKernel, p.radix, team)
}

// descend runs the passes from first on, over count adjacent stretches. It goes
// depth first, so that a long row soon falls into each level of the cache.
func (l *ladder[T]) descend(work parts[T], first, count int, team Team) {
	if first >= len(l.passes) {
		return
	}
	if team != nil {
		l.descendWith(work, first, count, team)
		return
	}
	p := &l.passes[first]
	for done := 0; done < count; done += p.together {
		stretches, some := work.plus(done*p.radix*p.span*l.block()), min(p.together, count-done)
		l.cut(p, stretches, some, nil)
		l.descend(stretches, first+1, some*p.radix, nil)
	}
}

// descendWith shares out each pass until a stretch fits a core's cache, and then the stretches.
func (l *ladder[T]) descendWith(work parts[T], first, count int, team Team) {
	p := &l.passes[first]
	length := p.radix * p.span
	if together := heldBytes / l.blockBytes() / length; together > 0 {
		team(ceilDiv(count, together), func(i int) {
			l.descend(work.plus(i*together*length*l.block()), first, min(together, count-i*together), nil)
		})
		return
	}
	l.cut(p, work, count, team)
	l.descend(work, first+1, count*p.radix, team)
}

// setOrder makes order a walk's table, which moves so many entries in each of the two loops.
func (l *ladder[T]) setOrder(w *walk[T], step, jump int) {
	const entry = int(unsafe.Sizeof(int(0)))
	s := &w.table
	s.re, s.im, s.step, s.jump = unsafe.Pointer(&l.order[0]), unsafe.Pointer(&l.order[0]), step*entry, jump*entry
}

// lanesAt is where several groups of lanes lie. Distances are in floats.
type lanesAt[T float] struct {
	parts[T]
	stride int // between points
	step   int // between groups
	back   int // as in stream
	ahead  int // as in stream
	// flip, unless 0, has the leaf write pairs.
	flip T
}

// scratch returns the floats that transform needs for width groups.
func (l *ladder[T]) scratch(width int) int { return wholeLines(width * l.n * l.block()) }

// transform runs the whole ladder on width groups of lanes. It has read all
// of src before it writes to dst.
func (l *ladder[T]) transform(dst, src *lanesAt[T], width int, scale T, scratch []T, team Team) {
	block := l.block()
	radix, span, work := 1, l.n, split(scratch[:width*l.n*block], l.lanes) // a copy into blocks
	w := walk[T]{inner: width}
	w.src.ahead = src.ahead * sizeOf[T]()
	if len(l.passes) > 0 {
		p := &l.passes[0]
		radix, span = p.radix, p.span
		w.table.set(split(p.twiddles, 0), 0, 0, 2*(radix-1), 0)
	}
	w.outer = span
	w.src.set(src.parts, span*src.stride, src.step, src.stride, src.back)
	w.dst.set(work, span*block, l.n*block, block, 0)
	l.run(&w, twiddledKernel, radix, team)
	l.descend(work, 1, width*radix, team)
	l.finish(dst, work, width, scale, team)
}

// finish runs the leaf on width groups that have been through the passes.
func (l *ladder[T]) finish(dst *lanesAt[T], work parts[T], width int, scale T, team Team) {
	span, last := len(l.order), leafKernel
	if dst.flip != 0 {
		last = leafPairsKernel
	}
	w := walk[T]{outer: span, inner: width, scale: scale, flip: dst.flip}
	w.src.ahead, w.dst.ahead = leafAhead(width*l.n*l.blockBytes()), dst.ahead*sizeOf[T]()
	w.src.set(work, 0, l.n*l.block(), 0, 0)
	w.dst.set(dst.parts, span*dst.stride, dst.step, dst.stride, dst.back)
	l.setOrder(&w, 0, 1)
	l.run(&w, last, l.leaf, team)
}
