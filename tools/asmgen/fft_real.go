package main

import "slices"

// backwards is a point at the end of an opposed stream that moves down.
func backwards(side string, point int) place {
	return place{array: side + "Im", point: point, pitch: -1}
}

// halfSpectrum returns the real parts of the bins up to the middle, then the imaginary.
func (p *program) halfSpectrum(n int, input func(j int) *node) []*node {
	bins := n/2 + 1
	v := slices.Repeat([]*node{p.constant(0)}, 2*bins)
	p.butterfly(n, nil, func(j int) pair { return pair{re: p.mul(p.parameter("scale"), input(j))} }, func(k int, x pair) {
		if k < bins {
			v[k] = x.re
		}
		if k > 0 && 2*k < n {
			v[bins+k] = x.im
		}
	})
	return v
}

func shortReal(p *program, n int) {
	v := p.halfSpectrum(n, p.loadTransposed(place{array: "srcRe", pitch: n}, n))
	p.storeTransposed(place{array: "dstRe", pitch: len(v)}, v)
}

// shortRealInverse goes by way of Hartley's transform, Re X − Im X, which is its own inverse.
func shortRealInverse(p *program, n int) {
	bins := n/2 + 1
	hartley := func(spectrum func(int) *node, k int) *node {
		switch {
		case k == 0 || 2*k == n:
			return spectrum(k)
		case k < bins:
			return p.sub(spectrum(k), spectrum(bins+k))
		default:
			return p.add(spectrum(n-k), spectrum(bins+n-k))
		}
	}
	given := p.loadTransposed(place{array: "srcRe", pitch: 2 * bins}, 2*bins)
	v := p.halfSpectrum(n, func(j int) *node { return hartley(given, j) })
	row := make([]*node, n)
	for k := range row {
		row[k] = hartley(func(i int) *node { return v[i] }, k)
	}
	p.storeTransposed(place{array: "dstRe", pitch: n}, row)
}

// foldedVectors returns how many vectors hold the bins of an odd radix up to the middle.
func (s shape) foldedVectors(radix int) int { return radix/2/s.lanes() + 1 }

// foldedRadices are those whose bins fill a few such vectors.
func foldedRadices(s shape) []int {
	return slices.DeleteFunc(only(isVector, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 25, 27)(s), func(radix int) bool {
		return s.foldedVectors(radix)*s.lanes() > radix || s.foldedVectors(radix) > 3
	})
}

func spreadReal(p *program, radix int) {
	groups := p.foldedVectors(radix)
	set := p.toBlocks(groups, (*program).binTwiddle)
	p.butterfly(radix, nil, func(j int) pair { return pair{re: p.load(in("srcRe", j))} }, func(k int, v pair) {
		if k == 0 {
			v.im = p.constant(0)
		}
		if k < groups*p.lanes() {
			set(k, v)
		}
	})
}

func foldBins(p *program, radix int) {
	for g := range p.foldedVectors(radix) {
		up, down := p.sourceBlock(g), p.blockOf("srcIm", g)
		write := func(array string, up, down *node) {
			p.store(place{array: array, offset: radix - g*p.lanes(), pitch: -1}, down)
			p.store(in(array, 0).plus(g*p.lanes()), up)
		}
		write("dstRe", up.re, down.re)
		write("dstIm", up.im, p.sub(p.constant(0), down.im))
	}
}

func halve(p *program, radix int) {
	p.butterfly(radix, nil, func(j int) pair { return pair{re: p.load(in("srcRe", j))} }, func(k int, v pair) {
		switch {
		case k == 0:
			p.setPoint(k, pair{v.re, p.constant(0)})
		case 2*k < radix:
			p.setPoint(k, p.complexMul(v, p.laneTwiddle(k-1)))
		}
	})
}

// weave reads the real part of row k at point 2k, and its imaginary part at the next.
func weave(p *program, radix int) {
	for part, array := range []string{"dstRe", "dstIm"} {
		v := make([]*node, radix)
		for k := range v {
			if 2*k < radix {
				v[k] = p.load(in("srcRe", 2*k+part))
			} else if v[k] = p.load(backwards("src", 2*(radix-k)+part)); part == 1 {
				v[k] = p.sub(p.constant(0), v[k])
			}
		}
		p.storeTransposed(place{array: array, pitch: radix}, v)
	}
}

// An end is how a kernel reads or writes complex points at both ends of an opposed stream.
type end struct {
	load  func(p *program, at place) pair
	store func(p *program, at place, v pair)
}

// A split end has real parts at point 0 and imaginary ones at point 1.
var (
	pairsEnd = end{(*program).loadPairs, (*program).storePairs}
	splitEnd = end{
		func(p *program, at place) pair { return pair{p.load(at), p.load(at.next())} },
		func(p *program, at place, v pair) {
			p.store(at, v.re)
			p.store(at.next(), v.im)
		},
	}
)

func (at place) next() place {
	at.point++
	return at
}

// mirrored takes a from the end that moves up and b from the other. With
// d = c·(a − conj b), it gives conj b + d and conj(a − d). The table holds c, and
// the inverse uses its conjugate.
func (p *program) mirrored(src end, inverse bool) (up, down pair) {
	a, b := src.load(p, in("srcRe", 0)), src.load(p, backwards("src", 0))
	x, c := pair{p.sub(a.re, b.re), p.add(a.im, b.im)}, p.laneTwiddle(0)
	d := p.complexMul(x, c)
	if inverse {
		d = pair{p.mulAdd(p.mul(x.re, c.re), x.im, c.im), p.mulSub(p.mul(x.im, c.re), x.re, c.im)}
	}
	return pair{p.add(b.re, d.re), p.sub(d.im, b.im)}, pair{p.sub(a.re, d.re), p.sub(d.im, a.im)}
}

// mirror stores those. The inverse exchanges them: a forward transform of points
// in reverse order is an inverse one.
func mirror(dst, src end, inverse bool) func(*program, int) {
	return func(p *program, _ int) {
		up, down := p.mirrored(src, inverse)
		if inverse {
			up, down = down, up
		}
		dst.store(p, in("dstRe", 0), up)
		dst.store(p, backwards("dst", 0), down)
	}
}

// powers combines their powers with what dst holds. It reads both ends before it
// writes either, since they meet at the middle bin.
func powers(combine func(p *program, old, power *node) *node) func(*program, int) {
	return func(p *program, _ int) {
		up, down := p.mirrored(splitEnd, false)
		power := func(v pair) *node { return p.mulAdd(p.mul(v.re, v.re), v.im, v.im) }
		low, high := in("dstRe", 0), in("dstIm", 0).plus(1-p.lanes())
		first, second := combine(p, p.load(low), power(up)), combine(p, p.load(high), p.reverse(power(down)))
		p.store(low, first)
		p.store(high, second)
	}
}

func unfold(p *program, _ int) {
	v := p.point(0)
	p.store(in("dstRe", 0), p.sub(v.re, v.im))
	p.store(backwards("dst", 0), p.add(v.re, v.im))
}
