package cpufft

import (
	"fmt"
	"math/cmplx"

	"github.com/spectro/spectro/internal/vec"
)

// bluestein transforms any length as a circular convolution of a smooth one.
// With the chirp c[j] = exp(−πi·j²/n), jk = (j² + k² − (k−j)²)/2 gives
//
//	X[k] = c[k] · Σ x[j]·c[j] · conj c[k−j].
type bluestein struct {
	n, m, bins int
	inner      method
	re, im     []float32 // c
	filter     []float32 // a split row of m: the spectrum of conj c, over m
}

// newBluestein plans for the first bins bins of n points: k−j then takes only
// n+bins−1 values.
func newBluestein(n, bins int) *bluestein {
	plans := planner{}
	m, _ := plans.convolution(n + bins - 1)
	b := &bluestein{
		n: n, m: m, bins: bins, inner: newOctets(plans.along(m).radices),
		re: newTable(n), im: newTable(n), filter: newTable(2 * m),
	}
	filter, root := make([]complex128, m), newRoots(2*n)
	square := 0 // modulo 2n as an integer: floating point would lose the phase
	for j := range n {
		c := root.at(square)
		if square += 2*j + 1; square >= 2*n {
			square -= 2 * n
		}
		b.re[j], b.im[j] = float32(real(c)), float32(imag(c))
		if j > 0 {
			filter[m-j] = cmplx.Conj(c)
		}
		if j < bins {
			filter[j] = cmplx.Conj(c)
		}
	}
	scale := 1 / float64(m)
	for k, v := range Spectrum64(filter) {
		b.filter[k], b.filter[m+k] = float32(scale*real(v)), float32(scale*imag(v))
	}
	return b
}

func (b *bluestein) String() string { return fmt.Sprintf("Bluestein by %d: %v", b.m, b.inner) }
func (b *bluestein) batch() int     { return b.inner.batch() }
func (b *bluestein) held() int      { return 2 * b.m * b.batch() }
func (b *bluestein) scratch() int   { return b.held() + b.inner.scratch() }

func (b *bluestein) transform(dst, src []float32, rows int, inverse bool, scale float32, scratch []float32) {
	n, re, im, together := b.n, 0, b.n, b.batch()
	if inverse {
		re, im = im, re
	}
	for row := 0; row < rows; row += together {
		count := min(together, rows-row)
		for r := range count {
			to, from := scratch[2*b.m*r:], src[2*n*(row+r):]
			vec.ComplexMulParts(to[:n], to[b.m:][:n], from[re:][:n], from[im:][:n], b.re, b.im)
		}
		b.convolve(dst[2*n*row:], re, im, count, scale, scratch)
	}
}

// forward transforms real rows.
func (b *bluestein) forward(dst, src []float32, rows int, scale float32, scratch []float32) {
	n, together := b.n, b.batch()
	for row := 0; row < rows; row += together {
		count := min(together, rows-row)
		for r := range count {
			to, from := scratch[2*b.m*r:], src[n*(row+r):][:n]
			vec.Mul(to[:n], from, b.re)
			vec.Mul(to[b.m:][:n], from, b.im)
		}
		b.convolve(dst[2*b.bins*row:], 0, b.bins, count, scale, scratch)
		for r := range count {
			dst[2*b.bins*(row+r)+b.bins] = 0
		}
	}
}

// convolve finishes transforms whose points, times the chirp, begin the split
// rows of m at the start of scratch. re and im are where the parts begin in a row of dst.
func (b *bluestein) convolve(dst []float32, re, im, rows int, scale float32, scratch []float32) {
	m, bins := b.m, b.bins
	x, scratch := scratch[:2*m*rows], scratch[b.held():]
	for part := 0; part < len(x); part += m {
		clear(x[part+b.n : part+m])
	}
	b.inner.transform(x, x, rows, false, 1, scratch)
	for r := range rows {
		row := x[2*m*r:][:2*m]
		vec.ComplexMul(row, row, b.filter)
	}
	b.inner.transform(x, x, rows, true, scale, scratch)
	for r := range rows {
		to, row := dst[2*bins*r:], x[2*m*r:]
		vec.ComplexMulParts(to[re:][:bins], to[im:][:bins], row[:bins], row[m:][:bins], b.re[:bins], b.im[:bins])
	}
}
