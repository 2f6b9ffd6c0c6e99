package cpufft

import (
	"fmt"
	"math/cmplx"

	"github.com/spectro/spectro/internal/butterfly"
	"github.com/spectro/spectro/internal/vec"
)

// bluestein transforms any length as a circular convolution of a smooth one.
// With c = Chirp, jk = (j² + k² − (k−j)²)/2 gives
//
//	X[k] = c[k] · Σ x[j]·c[j] · conj c[k−j].
type bluestein struct {
	n, m   int
	inner  method
	chirp  []float32 // a split row of n
	filter []float32 // a split row of m: the spectrum of conj c, over m
}

// newBluestein plans for the first bins bins of n points: k−j then takes only
// n+bins−1 values.
func newBluestein(n, bins int) *bluestein {
	plans := planner{}
	m := plans.convolutionLength(n + bins - 1)
	b := &bluestein{n: n, m: m, inner: plans.smooth(m), chirp: newTable(2 * n), filter: newTable(2 * m)}
	filter := make([]complex128, m)
	for j := range n {
		c := butterfly.Chirp(j, n)
		b.chirp[j], b.chirp[n+j] = float32(real(c)), float32(imag(c))
		filter[(m-j)%m] = cmplx.Conj(c)
		if j < bins {
			filter[j] = cmplx.Conj(c)
		}
	}
	for k, v := range Spectrum64(filter) {
		b.filter[k], b.filter[m+k] = float32(real(v)/float64(m)), float32(imag(v)/float64(m))
	}
	return b
}

func (b *bluestein) String() string { return fmt.Sprintf("Bluestein by %d: %v", b.m, b.inner) }

func (b *bluestein) scratch() int { return 2*b.m + b.inner.scratch() }

func (b *bluestein) transform(dst, src []float32, rows int, inverse bool, scale float32, scratch []float32) {
	n, re, im := b.n, 0, b.n
	if inverse {
		re, im = im, re
	}
	for row := range rows {
		to, from := dst[2*n*row:], src[2*n*row:]
		vec.ComplexMulParts(scratch[:n], scratch[b.m:][:n], from[re:][:n], from[im:][:n], b.chirp[:n], b.chirp[n:])
		b.convolve(to[re:][:n], to[im:][:n], scale, scratch)
	}
}

// convolve finishes a transform whose points, times the chirp, begin the split
// row of m at the start of scratch.
func (b *bluestein) convolve(re, im []float32, scale float32, scratch []float32) {
	row, scratch, bins := scratch[:2*b.m], scratch[2*b.m:], len(re)
	clear(row[b.n:b.m])
	clear(row[b.m+b.n:])
	b.inner.transform(row, row, 1, false, 1, scratch)
	vec.ComplexMul(row, row, b.filter)
	b.inner.transform(row, row, 1, true, scale, scratch)
	vec.ComplexMulParts(re, im, row[:bins], row[b.m:][:bins], b.chirp[:bins], b.chirp[b.n:][:bins])
}

// halfSpectrum transforms one real row.
func (b *bluestein) halfSpectrum(re, im, src []float32, scale float32, scratch []float32) {
	vec.Mul(scratch[:b.n], src, b.chirp[:b.n])
	vec.Mul(scratch[b.m:][:b.n], src, b.chirp[b.n:])
	b.convolve(re, im, scale, scratch)
}
