package cpufft

import "fmt"

// shortRows transforms a row in each lane, in registers.
type shortRows[T float] struct {
	*kit[T]
	n int
}

func (s *shortRows[T]) String() string { return fmt.Sprintf("%d across rows", s.n) }
func (s *shortRows[T]) batch() int     { return cachedBytes / 2 / s.blockBytes() / s.n * s.lanes }
func (s *shortRows[T]) scratch() int   { return 2 * s.n * s.block() }
func (s *shortRows[T]) takes() form    { return 0 }

// shortCall is a kernel and the rows that it reads and writes. Distances are in floats.
type shortCall struct {
	kernel         kernel
	dstRow, srcRow int
	imaginary      int // where a complex row's second part begins
}

func (s *shortRows[T]) transform(j *job[T]) {
	s.padded(shortCall{shortKernel, 2 * s.n, 2 * s.n, s.n}, j)
}
func (s *shortRows[T]) forward(j *job[T]) {
	s.padded(shortCall{shortRealKernel, s.n/2*2 + 2, s.n, 0}, j)
}

func (s *shortRows[T]) inverse(j *job[T]) {
	s.padded(shortCall{shortRealInverseKernel, s.n, s.n/2*2 + 2, 0}, j)
}

// padded pads the last few rows to a vector's lanes.
func (s *shortRows[T]) padded(c shortCall, j *job[T]) {
	whole := j.rows &^ (s.lanes - 1)
	if whole > 0 {
		s.turns(c, j.dst, j.src, whole/s.lanes, j)
	}
	if whole < j.rows {
		to, from := j.scratch[:s.lanes*c.dstRow], j.scratch[s.lanes*c.dstRow:][:s.lanes*c.srcRow]
		clear(from[copy(from, j.src[whole*c.srcRow:j.rows*c.srcRow]):])
		s.turns(c, to, from, 1, j)
		copy(j.dst[whole*c.dstRow:j.rows*c.dstRow], to)
	}
}

func (s *shortRows[T]) turns(c shortCall, dst, src []T, turns int, j *job[T]) {
	w := walk[T]{outer: 1, inner: turns, scale: j.scale}
	w.src.set(split(src, c.imaginary).swappedIf(j.inverse), 0, s.lanes*c.srcRow, 0, 0)
	w.dst.set(split(dst, c.imaginary).swappedIf(j.inverse), 0, s.lanes*c.dstRow, 0, 0)
	s.run(&w, c.kernel, s.n, nil)
}
