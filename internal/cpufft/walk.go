package cpufft

import "unsafe"

// stream says where a kernel finds one of its arguments. Distances are in bytes.
type stream[T float] struct {
	parts[T]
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
type walk[T float] struct {
	dst, src, table, fixed stream[T]
	outer, inner           int
	scale, flip            T
}

// hidden returns w, but keeps the compiler from moving it to the heap for a call
// through a function value. No kernel keeps its argument. A pointer check here
// could move the stack while the address is an integer. For the same reason the result
// must go straight into the call, and not into a variable.
//
//go:nocheckptr
func hidden[T float](w *walk[T]) *walk[T] {
	address := uintptr(unsafe.Pointer(w))
	return *(**walk[T])(unsafe.Pointer(&address))
}

// parts is where the first real and the first imaginary part of some data lie.
type parts[T float] struct{ re, im unsafe.Pointer }

// split returns the parts of x, whose imaginaries begin at im.
func split[T float](x []T, im int) parts[T] {
	return parts[T]{unsafe.Pointer(&x[0]), unsafe.Pointer(&x[im])}
}

func (p parts[T]) swappedIf(swap bool) parts[T] {
	if swap {
		return parts[T]{p.im, p.re}
	}
	return p
}

func (p parts[T]) plus(floats int) parts[T] {
	bytes := floats * int(unsafe.Sizeof(T(0)))
	return parts[T]{unsafe.Add(p.re, bytes), unsafe.Add(p.im, bytes)}
}

// to returns the bytes from p to the first part of q.
func (p parts[T]) to(q parts[T]) int { return int(min(uintptr(q.re), uintptr(q.im)) - uintptr(p.re)) }

// set fills in a stream from distances in floats.
func (s *stream[T]) set(p parts[T], stride, step, jump, back int) {
	bytes := int(unsafe.Sizeof(T(0)))
	s.parts = p
	s.stride, s.step, s.jump, s.back = stride*bytes, step*bytes, jump*bytes, back*bytes
}

// turn returns where turn i of outer turn o lies.
func (s *stream[T]) turn(o, i, inner int) (re, im unsafe.Pointer) {
	offset := i * s.step
	if i == inner-1 {
		offset -= s.back
	}
	if s.opposed {
		return unsafe.Add(s.re, o*s.jump+offset), unsafe.Add(s.im, o*s.jump-offset)
	}
	return unsafe.Add(s.re, o*s.jump+offset), unsafe.Add(s.im, o*s.jump+offset)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// pieces returns how many pieces of at most so many turns the walk has. A piece
// is whole inner loops, or part of one.
func (w *walk[T]) pieces(turns int) int {
	return ceilDiv(w.outer, max(1, turns/w.inner)) * ceilDiv(w.inner, turns)
}

func (w *walk[T]) runPiece(l *loop[T], index, turns int) {
	outer, cuts := max(1, turns/w.inner), ceilDiv(w.inner, turns)
	o, i, piece := index/cuts*outer, index%cuts*turns, *w
	piece.outer, piece.inner = min(outer, w.outer-o), min(turns, w.inner-i)
	for _, s := range [...]*stream[T]{&piece.dst, &piece.src, &piece.table, &piece.fixed} {
		s.re, s.im = s.turn(o, i, w.inner)
		if piece.inner == 1 || i+piece.inner < w.inner {
			s.back = 0
		}
	}
	l.run(hidden(&piece))
}

// share gives a team the pieces of a walk.
func (w *walk[T]) share(l *loop[T], team Team) {
	shared, turns := *w, int(teamCycles/l.cycles)&^7 // whole cache lines
	team(w.pieces(turns), func(piece int) { shared.runPiece(l, piece, turns) })
}
