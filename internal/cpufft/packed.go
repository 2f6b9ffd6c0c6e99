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

// gives reports whether forward can make an output. A sum cannot take a bin twice.
func (p *packed[T]) gives(out Output) bool {
	_, overlap := p.groups(p.half / 2)
	return out != SumPowers || overlap == 0
}

func (p *packed[T]) forward(j *job[T]) {
	half, srcRow, dstRow := p.half, j.srcRow(p.half), j.output.Row(p.half+1)
	z, scratch := j.scratch[:p.spectra()], j.scratch[p.spectra():]
	inner := j.inner(new(job[T]), z, nil, 0, srcPairs|j.form, scratch)
	inner.window, inner.hop = j.window, j.hop
	w, which := walk[T]{scale: j.gain}, [...]kernel{untangleKernel, untanglePowersKernel, untangleSumKernel, untangleMaxKernel}[j.output]
	if p.pairs {
		which = untanglePairsKernel
	}
	for row := 0; row < j.rows; row += p.together {
		to := j.dst[dstRow*row:]
		if inner.src, inner.rows = j.src[srcRow*row:], min(p.together, j.rows-row); dstRow > 0 {
			inner.home = to
		}
		p.inner.transform(inner)
		p.mirror(&w, which, &w.dst, &w.src, to, dstRow, z, inner)
		for r := range inner.rows {
			even, odd := z[2*half*r], z[2*half*r+half]
			p.setEnds(to[dstRow*r:], even+odd, even-odd, j)
		}
	}
}

// setEnds gives a row its DC and Nyquist bins.
func (p *packed[T]) setEnds(x []T, dc, nyquist T, j *job[T]) {
	half := p.half
	if j.output != Spectra {
		dc, nyquist = dc*dc, nyquist*nyquist
	}
	switch j.output {
	case Spectra:
		pitch, im := p.layout()
		x[0], x[pitch*half], x[im], x[2*half+1] = dc, nyquist, 0, 0
	case Powers:
		x[0], x[half] = j.gain*dc, j.gain*nyquist
	case SumPowers:
		x[0], x[half] = x[0]+dc, x[half]+nyquist
	case MaxPowers:
		x[0], x[half] = max(x[0], dc), max(x[half], nyquist)
	}
}

func (p *packed[T]) inverse(j *job[T]) {
	half, n := p.half, 2*p.half
	pitch, _ := p.layout()
	z, scratch := j.scratch[:p.spectra()], j.scratch[p.spectra():]
	w, which := walk[T]{}, tangleKernel
	if p.pairs {
		which = tanglePairsKernel
	}
	for row := 0; row < j.rows; row += p.together {
		from := j.src[(n+2)*row:]
		inner := j.inner(new(job[T]), j.dst[n*row:], z[:len(z):len(z)], min(p.together, j.rows-row), dstPairs, scratch)
		inner.scale *= 2
		p.mirror(&w, which, &w.src, &w.dst, from, n+2, z, inner) // Z comes in reverse order
		for r := range inner.rows {
			dc, nyquist := from[(n+2)*r], from[(n+2)*r+pitch*half]
			z[n*r], z[n*r+half] = (dc+nyquist)/2, (dc-nyquist)/2
		}
		p.inner.transform(inner)
	}
}

// mirror runs a kernel between bins 1 to half−1 of X and of Z, which are the two sides of w.
func (p *packed[T]) mirror(w *walk[T], which kernel, ofX, ofZ *stream[T], x []T, xRow int, z []T, j *job[T]) {
	if p.half < 2 {
		return
	}
	turns, overlap := p.groups(p.half / 2)
	pitch, im := p.layout()
	ofZ.set(split(z[1:], p.half-2), p.half, p.lanes, 2*p.half, overlap)
	ofX.set(split(x[pitch:], pitch*(p.half-2)), im, pitch*p.lanes, xRow, pitch*overlap)
	w.outer, w.inner, w.src.opposed, w.dst.opposed = j.rows, turns, true, true
	w.table.set(split(p.factors, 0), 0, p.block(), 0, 0)
	p.run(w, which, 0, j.team)
}
