package cpufft

import "unsafe"

const (
	lanes = 8
	// block is the floats of one point in scratch: eight reals, then eight
	// imaginaries, which is one cache line.
	block      = 2 * lanes
	floatBytes = 4
)

// stream says where a kernel finds one of its arguments. Distances are in bytes.
type stream struct {
	re, im unsafe.Pointer
	stride int // between the points of a butterfly
	step   int // between turns of the inner loop
	jump   int // between turns of the outer loop
	// back pulls in the last inner turn. When the lanes do not come out even,
	// it does some of the previous turn's again rather than run over the end.
	back int
	// ahead, unless 0, has some kernels prefetch the lines that lie this far
	// from those of each turn. They need not exist.
	ahead int
	// opposed makes im a second place in the same data, which the inner loop
	// moves down as it moves re up.
	opposed bool
}

// walk is a kernel's two loops, of at least one turn each.
type walk struct {
	dst, src, table stream
	outer, inner    int
	fixed           unsafe.Pointer
	scale           float32
}

// parts is where the first real and the first imaginary part of some data lie.
type parts struct{ re, im unsafe.Pointer }

// split returns the parts of x, whose imaginaries begin at im.
func split(x []float32, im int) parts { return parts{unsafe.Pointer(&x[0]), unsafe.Pointer(&x[im])} }

func (p parts) swappedIf(swap bool) parts {
	if swap {
		return parts{p.im, p.re}
	}
	return p
}

func (p parts) plus(floats int) parts {
	return parts{unsafe.Add(p.re, floats*floatBytes), unsafe.Add(p.im, floats*floatBytes)}
}

// to returns the bytes from p to the first part of q.
func (p parts) to(q parts) int { return int(min(uintptr(q.re), uintptr(q.im)) - uintptr(p.re)) }

// set fills in a stream from distances in floats.
func (s *stream) set(p parts, stride, step, jump, back int) {
	s.re, s.im = p.re, p.im
	s.stride, s.step, s.jump, s.back = stride*floatBytes, step*floatBytes, jump*floatBytes, back*floatBytes
}

// turn returns where turn i of outer turn o lies.
func (s *stream) turn(o, i, inner int) (re, im unsafe.Pointer) {
	offset := i * s.step
	if i == inner-1 {
		offset -= s.back
	}
	if s.opposed {
		return unsafe.Add(s.re, o*s.jump+offset), unsafe.Add(s.im, o*s.jump-offset)
	}
	return unsafe.Add(s.re, o*s.jump+offset), unsafe.Add(s.im, o*s.jump+offset)
}

func at(p unsafe.Pointer, bytes int) *float32 { return (*float32)(unsafe.Add(p, bytes)) }

// gather finds the blocks for a turn of a plain leaf, and scales them in place.
func gather(p, table unsafe.Pointer, blocks int, scale float32) unsafe.Pointer {
	p = unsafe.Add(p, *(*int)(table))
	if scale != 1 {
		x := unsafe.Slice((*[4]float32)(p), blocks*block/4)
		for i := range x {
			v := &x[i]
			v[0], v[1], v[2], v[3] = scale*v[0], scale*v[1], scale*v[2], scale*v[3]
		}
	}
	return p
}

// groups returns the turns that count lanes take, and by how many lanes the
// last turn overlaps the one before.
func groups(count int) (turns, overlap int) { return (count + lanes - 1) / lanes, -count & (lanes - 1) }

// kernel names one of the generated loops.
type kernel int

const (
	twiddledKernel kernel = iota
	leafKernel
	shortKernel
	shortRealKernel
	shortRealInverseKernel
	halveKernel
	weaveKernel
	spreadKernel
	spreadPairsKernel
	spreadLongKernel
	spreadLongPairsKernel
	twistKernel
	tileKernel
	untangleKernel
	tangleKernel
	unfoldKernel
)

// maxTurns keeps a call of assembly, which Go cannot preempt, to about 0.1 ms.
const maxTurns = 2048

// run runs a kernel. Those before spreadKernel have a radix to choose.
func (w *walk) run(k kernel, radix int) {
	if w.outer*w.inner > maxTurns {
		w.runPieces(k, radix)
	} else {
		w.call(k, radix)
	}
}

func (w *walk) call(k kernel, radix int) {
	switch k {
	case twiddledKernel:
		twiddled(radix, w)
	case leafKernel:
		leaf(radix, w)
	case shortKernel:
		short(radix, w)
	case shortRealKernel:
		shortReal(radix, w)
	case shortRealInverseKernel:
		shortRealInverse(radix, w)
	case halveKernel:
		halve(radix, w)
	case weaveKernel:
		weave(radix, w)
	case spreadKernel:
		spread(w)
	case spreadPairsKernel:
		spreadPairs(w)
	case spreadLongKernel:
		spreadLong(w)
	case spreadLongPairsKernel:
		spreadLongPairs(w)
	case unfoldKernel:
		unfold(w)
	case twistKernel:
		twist(w)
	case tileKernel:
		tile(w)
	case untangleKernel:
		untangle(w)
	case tangleKernel:
		tangle(w)
	}
}

func (w *walk) runPieces(k kernel, radix int) {
	outer := max(1, maxTurns/w.inner)
	for o := 0; o < w.outer; o += outer {
		for i := 0; i < w.inner; i += maxTurns {
			piece := *w
			piece.outer, piece.inner = min(outer, w.outer-o), min(maxTurns, w.inner-i)
			for _, s := range [...]*stream{&piece.dst, &piece.src, &piece.table} {
				s.re, s.im = s.turn(o, i, w.inner)
				if piece.inner == 1 || i+piece.inner < w.inner {
					s.back = 0
				}
			}
			piece.call(k, radix)
		}
	}
}
