package cpufft

import "fmt"

// packed transforms a real row of even length as half as many complex points,
// the even samples being their real parts. From their spectrum Z,
//
//	X[k] = conj Z[half−k] + c[k]·(Z[k] − conj Z[half−k]),  c[k] = (1 − i·Root(k, n))/2.
type packed[T float] struct {
	*kit[T]
	half     int
	inner    method[T]
	factors  []T  // blocks of c from k = 1 to the middle
	together int  // rows
	pairs    bool // X is in pairs
}

func (p *planner[T]) newPacked(n int) *packed[T] {
	half, root := n/2, newRoots(n)
	k, inner := p.filledBy(half/2), p.complex(half, allPairs).build()
	factors := k.laneTable(half/2, []int{0}, func(i, _ int) complex128 { return (1 - 1i*root.at(i+1)) / 2 })
	return &packed[T]{k, half, inner, factors, inner.batch(), !p.batches}
}

func (p *packed[T]) String() string { return fmt.Sprintf("pairs, %v", p.inner) }
func (p *packed[T]) batch() int     { return p.together }

// spectra returns the floats that the packed rows take.
func (p *packed[T]) spectra() int { return wholeLines(2 * p.half * p.together) }

func (p *packed[T]) scratch() int { return p.spectra() + p.inner.scratch() }

// layout returns the floats in a row of X from bin to bin, and from a real part to its imaginary one.
func (p *packed[T]) layout() (pitch, imaginary int) {
	if p.pairs {
		return 2, 1
	}
	return 1, p.half + 1
}

func (p *packed[T]) forward(j *job[T]) {
	half, n := p.half, 2*p.half
	pitch, im := p.layout()
	z, scratch := j.scratch[:p.spectra()], j.scratch[p.spectra():]
	for row := 0; row < j.rows; row += p.together {
		to := j.dst[(n+2)*row:]
		inner := j.inner(new(job[T]), z, j.src[n*row:], min(p.together, j.rows-row), srcPairs, scratch)
		inner.home = to
		p.inner.transform(inner)
		p.mirror(false, to, z, inner)
		for r := range inner.rows {
			even, odd, x := z[n*r], z[n*r+half], to[(n+2)*r:][:n+2]
			x[0], x[pitch*half], x[im], x[n+1] = even+odd, even-odd, 0, 0
		}
	}
}

func (p *packed[T]) inverse(j *job[T]) {
	half, n := p.half, 2*p.half
	pitch, _ := p.layout()
	z, scratch := j.scratch[:p.spectra()], j.scratch[p.spectra():]
	for row := 0; row < j.rows; row += p.together {
		from := j.src[(n+2)*row:]
		inner := j.inner(new(job[T]), j.dst[n*row:], z[:len(z):len(z)], min(p.together, j.rows-row), dstPairs, scratch)
		inner.scale *= 2
		p.mirror(true, from, z, inner)
		for r := range inner.rows {
			dc, nyquist := from[(n+2)*r], from[(n+2)*r+pitch*half]
			z[n*r], z[n*r+half] = (dc+nyquist)/2, (dc-nyquist)/2
		}
		p.inner.transform(inner)
	}
}

// mirror makes bins 1 to half−1 of X from those of Z, or those of Z in reverse order from X.
func (p *packed[T]) mirror(inverse bool, x, z []T, j *job[T]) {
	if p.half < 2 {
		return
	}
	turns, overlap := p.groups(p.half / 2)
	w := walk[T]{outer: j.rows, inner: turns}
	pitch, im := p.layout()
	ofX, ofZ, which := &w.dst, &w.src, [...]kernel{untangleKernel, untanglePairsKernel}
	if inverse {
		ofX, ofZ, which = ofZ, ofX, [...]kernel{tangleKernel, tanglePairsKernel}
	}
	ofZ.set(split(z[1:], p.half-2), p.half, p.lanes, 2*p.half, overlap)
	ofX.set(split(x[pitch:], pitch*(p.half-2)), im, pitch*p.lanes, 2*p.half+2, pitch*overlap)
	w.src.opposed, w.dst.opposed = true, true
	w.table.set(split(p.factors, 0), 0, p.block(), 0, 0)
	p.run(&w, which[pitch-1], 0, j.team)
}
