package cpufft

import (
	"fmt"

	"github.com/spectro/spectro/internal/vec"
)

// pairMethod is a method that can also take interleaved rows forward. home is
// where its caller will put the results, which it may prefetch.
type pairMethod interface {
	transformPairs(dst, src []float32, rows int, scale float32, home, scratch []float32)
}

// packed transforms a real row of even length as half as many complex points,
// the even samples being their real parts. From their spectrum Z,
//
//	X[k] = conj Z[half−k] + c[k]·(Z[k] − conj Z[half−k]),  c[k] = (1 − i·Root(k, n))/2.
type packed struct {
	half     int
	inner    method
	pairs    pairMethod // inner, if it can read the samples as they lie
	factors  []float32  // blocks of c from k = 1 to the middle, and a few beyond
	together int        // rows
}

func newPacked(n int) *packed {
	p := &packed{half: n / 2, inner: newMethod(n / 2)}
	p.pairs, _ = p.inner.(pairMethod)
	p.together = p.inner.batch()
	turns, _ := groups(p.half / 2)
	root := newRoots(n)
	p.factors = newTable(turns * block)
	for i := range turns * lanes {
		setLane(p.factors, i/lanes, i%lanes, (1-1i*root.at(i+1))/2)
	}
	return p
}

func (p *packed) String() string { return fmt.Sprintf("pairs, %v", p.inner) }

// spectra returns the floats that the packed rows take, in whole blocks.
func (p *packed) spectra() int { return wholeBlocks(2 * p.half * p.together) }

func (p *packed) scratch() int { return p.spectra() + p.inner.scratch() }

func (p *packed) forward(dst, src []float32, rows int, scale float32, scratch []float32) {
	half, n, bins := p.half, 2*p.half, p.half+1
	z, scratch := scratch[:p.spectra()], scratch[p.spectra():]
	for row := 0; row < rows; row += p.together {
		count, to, from := min(p.together, rows-row), dst[2*bins*row:], src[n*row:]
		if p.pairs != nil {
			p.pairs.transformPairs(z, from, count, scale, to, scratch)
		} else {
			for r := range count {
				vec.Deinterleave(z[n*r:][:half], z[n*r+half:][:half], from[n*r:][:n])
			}
			p.inner.transform(z, z, count, false, scale, scratch)
		}
		p.mirror(untangleKernel, to, bins, z, half, count)
		for r := range count {
			even, odd, x := z[n*r], z[n*r+half], to[2*bins*r:][:2*bins]
			x[0], x[half], x[bins], x[bins+half] = even+odd, even-odd, 0, 0
		}
	}
}

func (p *packed) inverse(dst, src []float32, rows int, scale float32, scratch []float32) {
	half, n, bins := p.half, 2*p.half, p.half+1
	z, scratch := scratch[:p.spectra()], scratch[p.spectra():]
	for row := 0; row < rows; row += p.together {
		count, to, from := min(p.together, rows-row), dst[n*row:], src[2*bins*row:]
		p.mirror(tangleKernel, z, half, from, bins, count)
		for r := range count {
			dc, nyquist := from[2*bins*r], from[2*bins*r+half]
			z[n*r], z[n*r+half] = (dc+nyquist)/2, (dc-nyquist)/2
		}
		p.inner.transform(z, z, count, true, 2*scale, scratch)
		for r := range count {
			vec.Interleave(to[n*r:][:n], z[n*r:][:half], z[n*r+half:][:half])
		}
	}
}

// mirror makes bins 1 to half−1 of split rows of dstLength from those of srcLength.
func (p *packed) mirror(k kernel, dst []float32, dstLength int, src []float32, srcLength, rows int) {
	w := walk{outer: rows, inner: len(p.factors) / block}
	w.src.set(split(src[1:], p.half-2), srcLength, lanes, 2*srcLength, 0)
	w.dst.set(split(dst[1:], p.half-2), dstLength, lanes, 2*dstLength, 0)
	w.src.opposed, w.dst.opposed = true, true
	w.table.set(split(p.factors, 0), 0, block, 0, 0)
	w.run(k, 0)
}
