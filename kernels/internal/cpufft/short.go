package cpufft

import "fmt"

// The lengths that have a kernel of their own.
const minShort, maxShort = 4, 16

// shortRows transforms eight rows at a time in registers. It is their length.
type shortRows int

func (s shortRows) String() string { return fmt.Sprintf("%d across rows", int(s)) }
func (s shortRows) batch() int     { return rowsInCache(int(s)*lanes) * lanes }
func (s shortRows) scratch() int   { return int(s) * block }

func (s shortRows) transform(dst, src []float32, rows int, inverse bool, scale float32, scratch []float32) {
	if rows >= lanes {
		s.run(dst, src, rows/lanes, inverse, scale)
	}
	if from, to := rows/lanes*s.scratch(), rows*2*int(s); from < to {
		padded := scratch[:s.scratch()]
		clear(padded[copy(padded, src[from:to]):])
		s.run(padded, padded, 1, inverse, scale)
		copy(dst[from:to], padded)
	}
}

func (s shortRows) run(dst, src []float32, turns int, inverse bool, scale float32) {
	w := walk{outer: 1, inner: turns, scale: scale}
	w.src.set(split(src, int(s)).swappedIf(inverse), 0, int(s)*block, 0, 0)
	w.dst.set(split(dst, int(s)).swappedIf(inverse), 0, int(s)*block, 0, 0)
	w.run(shortKernel, int(s))
}
