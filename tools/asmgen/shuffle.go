package main

import "slices"

// Shuffles of two vectors. All but the last three work within each quad.
var (
	opEvens    = &op{x86: "VSHUFPS $0x88,", neon: "VUZP1"}
	opOdds     = &op{x86: "VSHUFPS $0xdd,", neon: "VUZP2"}
	opZipLow   = &op{x86: "VUNPCKLPS", neon: "VZIP1"}
	opZipHigh  = &op{x86: "VUNPCKHPS", neon: "VZIP2"}
	opBytes    = &op{x86: "VPSHUFB", neon: "VTBL"} // the bytes that the second names; 0x80 names a zero
	opLowQuads = &op{x86: "VPERM2F128 $0x20,"}
	opTopQuads = &op{x86: "VPERM2F128 $0x31,"}

	opEvenQuads = &op{x86: "VSHUFF32X4 $0x88,"}
	opOddQuads  = &op{x86: "VSHUFF32X4 $0xdd,"}
	opGather    = &op{x86: "VPERMT2PS", overwrites: true} // a, the lanes to take, b
)

// Shuffles of one vector.
var (
	opPermute    = &op{x86: "VPERMPS"} // the float32 lanes to take, v
	opSwapPairs  = &op{neon: "VREV64"}
	opSwapHalves = &op{neon: "VEXT $8,"}
)

// An unzipper returns the even parts of a and then of b, and likewise the odd.
type unzipper func(a, b *node) (even, odd *node)

// unzip is an unzipper of the lanes in each quad.
func (p *program) unzip(a, b *node) (even, odd *node) {
	if p.size == double {
		return p.do(opZipLow, a, b), p.do(opZipHigh, a, b)
	}
	return p.do(opEvens, a, b), p.do(opOdds, a, b)
}

// unzipQuads is an unzipper of quads.
func (p *program) unzipQuads(a, b *node) (even, odd *node) {
	if p.set == avx2 {
		return p.do(opLowQuads, a, b), p.do(opTopQuads, a, b)
	}
	return p.do(opEvenQuads, a, b), p.do(opOddQuads, a, b)
}

// gather takes any lanes of a and b, which are numbered on from a's. Only AVX-512 can.
func (p *program) gather(a, b *node, lane func(l int) int) *node {
	return p.do(opGather, a, p.integers(p.size, lane), b)
}

// zip alternates runs of so many lanes of a and b. Runs over 1 need AVX-512.
func (p *program) zip(a, b *node, run int) (low, high *node) {
	if p.set == avx512 {
		from := func(first int) *node {
			return p.gather(a, b, func(l int) int { return l/run%2*p.lanes() + first + l/(2*run)*run + l%run })
		}
		return from(0), from(p.lanes() / 2)
	}
	low, high = p.do(opZipLow, a, b), p.do(opZipHigh, a, b)
	if p.set == avx2 {
		return p.unzipQuads(low, high)
	}
	return low, high
}

func (p *program) reverse(v *node) *node {
	if p.set == plain {
		return v
	}
	if p.set != neon {
		words := p.size / single
		return p.do(opPermute, p.integers(single, func(i int) int { return (p.lanes()-1-i/words)*words + i%words }), v)
	}
	if p.size == single {
		v = p.do(opSwapPairs, v)
	}
	return p.do(opSwapHalves, v, v)
}

// transpose exchanges vectors with the parts that unzip moves, of which a vector
// has len(v). It hands over each result as soon as it is ready.
func transpose(v []*node, unzip unzipper, emit func(k int, x *node)) {
	if len(v) == 1 {
		emit(0, v[0])
		return
	}
	evens, odds := make([]*node, len(v)/2), make([]*node, len(v)/2)
	for i := range evens {
		evens[i], odds[i] = unzip(v[2*i], v[2*i+1])
	}
	transpose(evens, unzip, func(k int, x *node) { emit(2*k, x) })
	transpose(odds, unzip, func(k int, x *node) { emit(2*k+1, x) })
}

// lane returns the adjacent floats that begin at one lane of a place.
func (at place) lane(l int) place {
	if at.across {
		return place{array: at.array, point: at.point + l, offset: at.offset, pitch: 1}
	}
	return place{array: at.array, point: at.point, offset: at.offset + l*at.pitch, pitch: 1}
}

// loadQuads reads each quad from a place of its own.
func (p *program) loadQuads(at func(q int) place) *node {
	v := p.push(node{op: opLoadQuad, at: at(0)})
	for q := 1; q < p.quads(); q++ {
		v = p.push(node{op: opLoadQuad, at: at(q), imm: q, args: []*node{v}})
	}
	return v
}

func (p *program) storeQuad(at place, v *node, q int) {
	p.push(node{op: opStoreQuad, at: at, imm: q, args: []*node{v}})
}

// storeHalf needs AVX-512.
func (p *program) storeHalf(at place, v *node, half int) {
	p.push(node{op: opStoreHalf, at: at, imm: half, args: []*node{v}})
}

// loadPairs reads a pair of floats for each lane, and parts the first ones from the second.
func (p *program) loadPairs(at place) pair {
	var v pair
	switch {
	case p.set == plain:
		v = pair{p.load(at), p.load(at.plus(1))}
	case at.pitch == -1 && p.set == avx512:
		at.pitch = 1
		v = p.gatherPairs(at.plus(2-p.block()), func(l int) int { return p.lanes() - 1 - l })
	case at.pitch == -1:
		at.pitch = 1
		v = p.loadPairs(at.plus(2 - p.block()))
		v = pair{p.reverse(v.re), p.reverse(v.im)}
	case p.set == avx512:
		v = p.gatherPairs(at, func(l int) int { return l })
	default:
		v.re, v.im = p.unzip(
			p.loadQuads(func(q int) place { return at.plus(2 * q * p.quad()) }),
			p.loadQuads(func(q int) place { return at.plus((2*q + 1) * p.quad()) }))
	}
	return v
}

func (p *program) gatherPairs(at place, which func(l int) int) pair {
	a, b := p.load(at), p.load(at.plus(p.lanes()))
	return pair{p.gather(a, b, func(l int) int { return 2 * which(l) }), p.gather(a, b, func(l int) int { return 2*which(l) + 1 })}
}

// storePairs undoes loadPairs.
func (p *program) storePairs(at place, v pair) {
	if p.set != plain {
		if at.pitch == -1 {
			at.pitch = 1
			at, v = at.plus(2-p.block()), pair{p.reverse(v.re), p.reverse(v.im)}
		}
		v.re, v.im = p.zip(v.re, v.im, 1)
	}
	p.store(at, v.re)
	p.store(at.plus(p.lanes()), v.im)
}

// loadTransposed returns a function that reads float k of each lane, for lanes
// that lie apart and have count floats each, a quad or more.
func (p *program) loadTransposed(at place, count int) func(k int) *node {
	v, quad := make([]*node, count), p.quad()
	return func(k int) *node {
		if p.set == plain {
			return p.load(at.plus(k))
		}
		if v[k] == nil {
			first, rows := min(k/quad*quad, count-quad), make([]*node, quad)
			for l := range rows {
				rows[l] = p.loadQuads(func(q int) place { return at.lane(q*quad + l).plus(first) })
			}
			transpose(rows, p.unzip, func(j int, x *node) {
				if v[first+j] == nil {
					v[first+j] = x
				}
			})
		}
		return v[k]
	}
}

// storeTransposed writes v[k] as float k of each lane, for lanes that lie apart
// and a quad of values or more. Some floats are written twice.
func (p *program) storeTransposed(at place, v []*node) {
	if p.set == plain {
		for k, x := range v {
			p.store(at.plus(k), x)
		}
		return
	}
	for done := 0; done < len(v); {
		width, write := p.quad(), p.storeByQuads
		if len(v) >= p.lanes() && len(v)-done > p.lanes()/2 {
			width, write = p.lanes(), p.storeSquare
		}
		first := min(done, len(v)-width)
		write(at.plus(first), v[first:first+width])
		done = first + width
	}
}

func (p *program) storeByQuads(at place, v []*node) {
	transpose(v, p.unzip, func(l int, x *node) {
		for q := range p.quads() {
			p.storeQuad(at.lane(q*p.quad()+l), x, q)
		}
	})
}

func (p *program) storeSquare(at place, v []*node) {
	p.transposeSquares([][]*node{v}, func(l int, x []*node) { p.store(at.lane(l), x[0]) })
}

// transposeSquares transposes squares side by side, and hands over the vectors of each lane together.
func (p *program) transposeSquares(squares [][]*node, emit func(l int, x []*node)) {
	quad, lanes := p.quad(), p.lanes()
	sides := make([][]*node, len(squares)) // quad q of every vector, from q·quad on
	for i, v := range squares {
		sides[i] = make([]*node, lanes)
		for k := range quad {
			column := make([]*node, p.quads())
			for q := range column {
				column[q] = v[q*quad+k]
			}
			transpose(column, p.hoisted(p.unzipQuads), func(q int, x *node) { sides[i][q*quad+k] = x })
		}
	}
	for first := 0; first < lanes; first += quad {
		done := make([][]*node, quad)
		for _, side := range sides {
			transpose(side[first:first+quad], p.unzip, func(l int, x *node) {
				if done[l] = append(done[l], x); len(done[l]) == len(sides) {
					emit(first+l, done[l])
				}
			})
		}
	}
}

// hoisted moves the two shuffles of an unzipper up to where their arguments are
// ready. They then run beside arithmetic rather than after it.
func (p *program) hoisted(unzip unzipper) unzipper {
	return func(a, b *node) (even, odd *node) {
		ready, before := max(slices.Index(p.nodes, a), slices.Index(p.nodes, b)), len(p.nodes)
		even, odd = unzip(a, b)
		p.nodes = slices.Insert(p.nodes[:before], ready+1, even, odd)
		return even, odd
	}
}

// fold combines neighbouring parts of the vectors, which halves their number, or
// if there is one, the parts of it that count.
func fold(v []*node, unzip unzipper, combine func(a, b *node) *node) []*node {
	var folded []*node
	for i := 0; i < len(v); i += 2 {
		folded = append(folded, combine(unzip(v[i], v[min(i+1, len(v)-1)])))
	}
	return folded
}

// storeFolded combines the lanes of each vector, and writes the results side by
// side. There is one vector, or whole quads of them.
func (p *program) storeFolded(at place, v []*node, combine func(a, b *node) *node) {
	count := len(v)
	for parts := p.quad(); parts > 1; parts /= 2 {
		v = fold(v, p.unzip, combine)
	}
	for parts := p.quads(); parts > 1; parts /= 2 {
		v = fold(v, p.unzipQuads, combine)
	}
	switch {
	case count == 1:
		p.push(node{op: opStoreLane, at: at, args: v})
	case count < p.lanes():
		for q := range count / p.quad() {
			p.storeQuad(at.plus(q*p.quad()), v[0], q)
		}
	default:
		for i, x := range v {
			p.store(at.plus(i*p.lanes()), x)
		}
	}
}
