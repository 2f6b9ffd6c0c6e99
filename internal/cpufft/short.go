package cpufft

import "fmt"

// The lengths that have a kernel of their own.
const minShort, maxShort = 4, 16

// shortRows transforms eight rows at a time in registers. It is their length.
type shortRows int

func (s shortRows) String() string { return fmt.Sprintf("%d across rows", int(s)) }
func (s shortRows) batch() int     { return rowsInCache(int(s)*lanes) * lanes }
func (s shortRows) scratch() int   { return 2 * int(s) * block }

// shortCall is a kernel and the rows that it reads and writes. Distances are in floats.
type shortCall struct {
	kernel         kernel
	dstRow, srcRow int
	imaginary      int // where a complex row's second part begins
	swap           bool
	scale          float32
}

func (s shortRows) transform(dst, src []float32, rows int, inverse bool, scale float32, scratch []float32) {
	n := int(s)
	s.run(&shortCall{shortKernel, 2 * n, 2 * n, n, inverse, scale}, dst, src, rows, scratch)
}

func (s shortRows) forward(dst, src []float32, rows int, scale float32, scratch []float32) {
	n := int(s)
	s.run(&shortCall{kernel: shortRealKernel, dstRow: n/2*2 + 2, srcRow: n, scale: scale}, dst, src, rows, scratch)
}

func (s shortRows) inverse(dst, src []float32, rows int, scale float32, scratch []float32) {
	n := int(s)
	s.run(&shortCall{kernel: shortRealInverseKernel, dstRow: n, srcRow: n/2*2 + 2, scale: scale}, dst, src, rows, scratch)
}

// run pads the last few rows to eight.
func (s shortRows) run(c *shortCall, dst, src []float32, rows int, scratch []float32) {
	whole := rows &^ (lanes - 1)
	if whole > 0 {
		s.groups(c, dst, src, whole/lanes)
	}
	if whole < rows {
		to, from := scratch[:lanes*c.dstRow], scratch[lanes*c.dstRow:][:lanes*c.srcRow]
		clear(from[copy(from, src[whole*c.srcRow:rows*c.srcRow]):])
		s.groups(c, to, from, 1)
		copy(dst[whole*c.dstRow:rows*c.dstRow], to)
	}
}

func (s shortRows) groups(c *shortCall, dst, src []float32, turns int) {
	w := walk{outer: 1, inner: turns, scale: c.scale}
	w.src.set(split(src, c.imaginary).swappedIf(c.swap), 0, lanes*c.srcRow, 0, 0)
	w.dst.set(split(dst, c.imaginary).swappedIf(c.swap), 0, lanes*c.dstRow, 0, 0)
	w.run(c.kernel, int(s))
}
