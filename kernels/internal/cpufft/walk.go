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
}

// walk is a kernel's two loops, of at least one turn each.
type walk struct {
	dst, src, table stream
	outer, inner    int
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

// set fills in a stream from distances in floats.
func (s *stream) set(p parts, stride, step, jump, back int) {
	s.re, s.im = p.re, p.im
	s.stride, s.step, s.jump, s.back = stride*floatBytes, step*floatBytes, jump*floatBytes, back*floatBytes
}

// turn returns where turn i of outer turn o lies.
func (s *stream) turn(o, i, inner int) (re, im unsafe.Pointer) {
	offset := o*s.jump + i*s.step
	if i == inner-1 {
		offset -= s.back
	}
	return unsafe.Add(s.re, offset), unsafe.Add(s.im, offset)
}

func at(p unsafe.Pointer, bytes int) *float32 { return (*float32)(unsafe.Add(p, bytes)) }

func gather(p, table unsafe.Pointer) unsafe.Pointer { return unsafe.Add(p, *(*int)(table)) }

// groups returns the turns that count lanes take, and by how many lanes the
// last turn overlaps the one before.
func groups(count int) (turns, overlap int) { return (count + lanes - 1) / lanes, -count & (lanes - 1) }

// kernel names one of the generated loops.
type kernel int

const (
	twiddledKernel kernel = iota
	leafKernel
	spreadKernel
	spreadPairsKernel
	twistKernel
	tileKernel
	untangleKernel
	tangleKernel
)

// maxTurns keeps a call of assembly, which Go cannot preempt, to about 0.1 ms.
const maxTurns = 2048

// run runs a kernel. Only twiddled and leaf have a radix to choose.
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
	case spreadKernel:
		spread(w)
	case spreadPairsKernel:
		spreadPairs(w)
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
				if k == untangleKernel || k == tangleKernel {
					s.stride -= 2 * i * s.step
				}
			}
			piece.call(k, radix)
		}
	}
}

// aligned drops the floats of x that lie before a cache line begins: fewer than
// a block. Nothing but speed depends on it.
func aligned(x []float32) []float32 {
	return x[-uintptr(unsafe.Pointer(&x[0]))/floatBytes%block:]
}

// newTable returns n aligned floats.
func newTable(n int) []float32 { return aligned(make([]float32, n+block))[:n] }

// setLane writes one lane of a table's block.
func setLane(table []float32, index, lane int, w complex128) {
	table[index*block+lane], table[index*block+lanes+lane] = float32(real(w)), float32(imag(w))
}

// transpose writes src[r*srcStride+c] to dst[c*dstStride+r].
func transpose(dst []float32, dstStride int, src []float32, srcStride, rows, columns int) {
	_, _ = dst[(columns-1)*dstStride+rows-1], src[(rows-1)*srcStride+columns-1]
	if rows < lanes || columns < lanes {
		for r := range rows {
			for c, v := range src[r*srcStride:][:columns] {
				dst[c*dstStride+r] = v
			}
		}
		return
	}
	turns, overlap := groups(columns)
	w := walk{outer: rows / lanes, inner: turns}
	w.src.set(split(src, 0), srcStride, lanes, lanes*srcStride, overlap)
	w.dst.set(split(dst, 0), dstStride, lanes*dstStride, lanes, overlap*dstStride)
	w.run(tileKernel, 0)
	if rows%lanes != 0 {
		transpose(dst[rows-lanes:], dstStride, src[(rows-lanes)*srcStride:], srcStride, lanes, columns)
	}
}
