package cpufft

import (
	"fmt"
	"unsafe"
)

// form says which sides of a job hold pairs, each a real part and an imaginary
// one. The others hold split rows.
type form uint8

const (
	srcPairs form = 1 << iota
	dstPairs
	// framed says that src's rows lie hop apart, and are to be multiplied by a window.
	framed
	allPairs = srcPairs | dstPairs
)

// pitch returns the floats from point to point on one side.
func (f form) pitch(side form) int {
	if f&side != 0 {
		return 2
	}
	return 1
}

// imaginary returns where the first imaginary part of a row of n points lies on one side. Kernels
// do not ask that of pairs, but a walk moves it, and the collector stops at a pointer past the end.
func (f form) imaginary(side form, n int) int {
	if f&side != 0 {
		return 1
	}
	return n
}

// A job is one row or more to transform. Its maker has checked the lengths.
type job[T float] struct {
	dst, src, scratch []T
	// home is where the results of one batch will go in the end, if that is not dst. It may be prefetched.
	home  []T
	team  Team // nil for the calling goroutine alone
	rows  int
	scale T
	form
	// inverse exchanges the parts of split rows. If a side holds pairs, it
	// conjugates that side instead, and is an inverse only if both do.
	inverse bool

	window []T // a split row
	hop    int
	// What a packed row gives, and the scale of its Powers.
	output Output
	gain   T
}

// srcRow returns the floats from row to row in src, for n complex points.
func (j *job[T]) srcRow(n int) int {
	if j.form&framed != 0 {
		return j.hop
	}
	return 2 * n
}

// sides returns the parts of rows of n points.
func (j *job[T]) sides(n int) (dst, src parts[T]) {
	swap := j.inverse && j.form == 0
	return split(j.dst, j.imaginary(dstPairs, n)).swappedIf(swap), split(j.src, j.imaginary(srcPairs, n)).swappedIf(swap)
}

func (j *job[T]) flip() T {
	if j.inverse {
		return -1
	}
	return 1
}

// onStack returns j, but keeps the compiler from moving it to the heap for a call
// through an interface. No method keeps its job. See also outerJob.
//
// Inlined, the result could be kept as an integer, which would not follow the stack when it moves.
//
//go:noinline
//go:nocheckptr
func (j *job[T]) onStack() *job[T] {
	address := uintptr(unsafe.Pointer(j))
	return *(**job[T])(unsafe.Pointer(&address))
}

// inner makes room a forward job on other rows, with j's scale and team.
func (j *job[T]) inner(room *job[T], dst, src []T, rows int, f form, scratch []T) *job[T] {
	room.dst, room.src, room.scratch, room.team, room.rows, room.scale, room.form = dst, src, scratch, j.team, rows, j.scale, f
	return room.onStack()
}

// sized is what every kind of method says of itself.
type sized interface {
	fmt.Stringer
	scratch() int
	// batch is how many rows make a call efficient and stay in the nearest cache.
	batch() int
}

// method is a way to transform complex rows of one length. dst may be src.
type method[T float] interface {
	sized
	// takes says which sides may hold pairs.
	takes() form
	transform(j *job[T])
}

// straight transforms rows in plain Go, whose ladder has one lane.
type straight[T float] struct {
	along    *ladder[T] // nil for one point
	together int
}

func (s *straight[T]) takes() form { return allPairs }
func (s *straight[T]) batch() int  { return s.together }

func (s *straight[T]) String() string {
	if s.along == nil {
		return "copy"
	}
	return s.along.String()
}

func (s *straight[T]) scratch() int {
	if s.along == nil {
		return 0
	}
	return s.along.scratch(s.together)
}

func (s *straight[T]) transform(j *job[T]) {
	if s.along == nil {
		for i, v := range j.src[:2*j.rows] {
			j.dst[i] = j.scale * v
		}
		return
	}
	n := s.along.n
	side := func(x []T, which form) lanesAt[T] {
		at := lanesAt[T]{parts: split(x, n), stride: 1, step: 2 * n}
		if j.form&which != 0 {
			at.parts, at.stride = split(x, 1), 2
		}
		at.parts = at.swappedIf(j.inverse)
		return at
	}
	for row := 0; row < j.rows; row += s.together {
		to, from := side(j.dst[2*n*row:], dstPairs), side(j.src[2*n*row:], srcPairs)
		s.along.transform(&to, &from, min(s.together, j.rows-row), j.scale, j.scratch, j.team)
	}
}

// repacked gives a method the pairs that it does not take, by way of scratch.
type repacked[T float] struct {
	method[T]
	kit *kit[T]
	n   int
}

func (r *repacked[T]) takes() form  { return allPairs | r.method.takes() }
func (r *repacked[T]) held() int    { return wholeLines(2 * r.n * r.batch()) }
func (r *repacked[T]) scratch() int { return r.held() + r.method.scratch() }

func (r *repacked[T]) transform(j *job[T]) {
	missing := j.form &^ r.method.takes()
	if missing == 0 {
		r.method.transform(j)
		return
	}
	held, together := j.scratch[:r.held()], r.batch()
	for row := 0; row < j.rows; row += together {
		to, from := j.dst[2*r.n*row:], j.src[2*r.n*row:]
		inner := j.inner(new(job[T]), to, from, min(together, j.rows-row), j.form&^missing, j.scratch[len(held):])
		inner.inverse = j.inverse && inner.form != 0
		if missing&srcPairs != 0 {
			r.kit.repack(srcPairs, held, from, r.n, inner.rows, j.flip(), j.team)
			inner.src = held
		}
		if missing&dstPairs != 0 {
			inner.dst = held
		}
		r.method.transform(inner)
		if missing&dstPairs != 0 {
			r.kit.repack(dstPairs, to, held, r.n, inner.rows, j.flip(), j.team)
		}
	}
}

// repack copies rows of n points from pairs to split rows, or back.
func (k *kit[T]) repack(f form, dst, src []T, n, rows int, flip T, team Team) {
	turns, overlap := k.groups(n)
	w := walk[T]{outer: rows, inner: turns, flip: flip}
	to, from := f.pitch(dstPairs), f.pitch(srcPairs)
	w.dst.set(split(dst, f.imaginary(dstPairs, n)), 0, to*k.lanes, 2*n, to*overlap)
	w.src.set(split(src, f.imaginary(srcPairs, n)), 0, from*k.lanes, 2*n, from*overlap)
	if f == srcPairs {
		k.run(&w, partKernel, 0, team)
	} else {
		k.run(&w, joinKernel, 0, team)
	}
}
