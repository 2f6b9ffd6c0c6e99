package main

import "slices"

var (
	shortLengths = only(isNarrow, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16)
	oddRadices   = only(func(s shape) bool { return isVector(s) && s.set != avx512 }, 5, 7, 9, 11, 13, 15)
)

// passRadices has every prime to 19. Plain Go has few others, since it is slow to compile.
func passRadices(s shape) []int {
	if s.set == plain {
		return []int{1, 2, 3, 4, 5, 7, 8, 11, 13, 17, 19}
	}
	return []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 19}
}

func leafRadices(s shape) []int {
	return append(passRadices(s)[1:], only(isVector, 20, 25)(s)...)
}

// spreadRadices are whole vectors of bins.
func spreadRadices(s shape) []int {
	most := max(8, s.registers/2)
	return slices.DeleteFunc(only(isVector, 2, 4, 8, 16)(s), func(radix int) bool { return radix < s.lanes() || radix > min(most, 4*s.lanes()) })
}

var fftKernels = []kernel{
	{name: "twiddled", radices: passRadices, body: twiddled, fetches: "src",
		doc: "is a pass of decimation in frequency, into blocks: a butterfly, then\n" +
			"// a twiddle for each bin but the first, which all lanes share."},
	{name: "leaf", radices: leafRadices, body: leaf((*program).setPoint), gathers: true, fetches: "src dst",
		doc: "is the last pass: the scale and a butterfly of adjacent blocks. The table\n" +
			"// holds an int for each turn, the bytes to add to src."},
	{name: "leafPairs", radices: only(isVector, 3, 4, 5, 6, 7, 8, 10, 16, 25), body: leaf((*program).setPair), gathers: true, fetches: "src dst",
		doc: "is leaf for pairs at dst.re. Pairs, here and below, have their imaginary\n// parts multiplied by flip in float64."},
	{name: "spread", radices: spreadRadices, body: spread((*program).point, false, (*program).binTwiddle), fetches: "dst",
		doc: "is a butterfly, followed by twist for each vector of bins, which goes to a\n// point of dst."},
	{name: "spreadPairs", radices: spreadRadices, body: spread((*program).pairPoint, false, (*program).binTwiddle), fetches: "dst",
		doc: "is spread for pairs at src.re."},
	{name: "spreadFrames", radices: singleOnly(spreadRadices), body: spread((*program).pairPoint, true, (*program).binTwiddle), fetches: "dst",
		doc: "is spreadPairs with each part times a window, which is a split row at fixed."},
	{name: "spreadLong", radices: spreadRadices, body: spread((*program).point, false, (*program).factoredTwiddle),
		doc: "is spread with each twiddle as a product: the first column's from\n// the table, times a block from fixed."},
	{name: "spreadLongPairs", radices: spreadRadices, body: spread((*program).pairPoint, false, (*program).factoredTwiddle),
		doc: "is spreadLong for pairs at src.re."},
	{name: "spreadTwins", radices: only(isWidest, 0), body: spreadTwins(splitTwin, false), fetches: "dst",
		doc: "is spread by half a vector's lanes, for a row and the next."},
	{name: "spreadTwinsPairs", radices: only(isWidest, 0), body: spreadTwins(pairsTwin, false), fetches: "dst",
		doc: "is spreadTwins for a row of pairs at src.re, and one at src.im."},
	{name: "spreadTwinsFrames", radices: only(isWidest, 0), body: spreadTwins(pairsTwin, true), fetches: "dst",
		doc: "is spreadTwinsPairs with a window, as in spreadFrames."},
	{name: "leafTwins", radices: only(isWidest, 3, 5, 7, 9, 15, 25), body: leafTwins, gathers: true, fetches: "src",
		doc: "is leaf for a split row in the lower half of the lanes, and the next in\n// the upper."},
	{name: "twist", radices: only(isVector, 0), body: twist,
		doc: "exchanges lanes with points in a square of adjacent blocks, and gives\n// each lane a twiddle of its own."},
	{name: "tile", radices: only(isVector, 0), body: tile, doc: "transposes a square of floats from src.re to dst.re."},

	{name: "whole", radices: wholeVectors, body: whole((*program).splitVector, (*program).setSplitVector),
		doc: "is the whole scaled transform of a row of so many vectors."},
	{name: "wholeFromPairs", radices: wholeVectors, body: whole((*program).pairVector, (*program).setSplitVector), doc: "is whole for pairs at src.re."},
	{name: "wholeToPairs", radices: wholeVectors, body: whole((*program).splitVector, (*program).setPairVector), doc: "is whole for pairs at dst.re."},
	{name: "wholePairs", radices: wholeVectors, body: whole((*program).pairVector, (*program).setPairVector), doc: "is whole for pairs on both sides."},
	{name: "short", radices: shortLengths, body: short, doc: "is the whole scaled transform of adjacent rows, one to a lane."},
	{name: "shortReal", radices: shortLengths, body: shortReal,
		doc: "is short for real rows, at src.re. Their half spectra go to dst.re."},
	{name: "shortRealInverse", radices: shortLengths, body: shortRealInverse, doc: "undoes shortReal."},

	{name: "spreadReal", radices: foldedRadices, body: spreadReal,
		doc: "is spread for real points at src.re, and only the vectors of bins that\n// reach past the middle."},
	{name: "fold", radices: foldedRadices, body: foldBins, opposed: "src",
		doc: "writes the adjacent blocks at src.re upwards, and the conjugates of those\n// at src.im downwards from radix floats on. src is opposed."},
	{name: "halve", radices: oddRadices, body: halve,
		doc: "is a butterfly of real points at src.re that gives the bins up to the\n" +
			"// middle, each lane with twiddles of its own."},
	{name: "weave", radices: oddRadices, body: weave, opposed: "src",
		doc: "interleaves the transforms of halve's bins, and the mirror images that\n" +
			"// stand for the other bins. src is opposed."},
	{name: "unfold", radices: everywhere, body: unfold, opposed: "dst", doc: "writes re − im upwards and re + im downwards. dst is opposed."},
	{name: "untangle", radices: everywhere, body: mirror(splitEnd, splitEnd, false), opposed: "src dst",
		doc: "turns bins k and h−k of a real row's transform as h complex points\n" +
			"// into the row's own bins. Both sides are opposed."},
	{name: "tangle", radices: everywhere, body: mirror(splitEnd, splitEnd, true), opposed: "src dst",
		doc: "undoes untangle, but exchanges k with h−k."},
	{name: "untanglePowers", radices: singleOnly(everywhere), body: powers(func(p *program, _, power *node) *node { return p.mul(p.parameter("scale"), power) }),
		opposed: "src dst", doc: "is untangle for the bins' scaled powers."},
	{name: "untangleSum", radices: singleOnly(everywhere), body: powers((*program).add), opposed: "src dst", doc: "adds the powers to dst."},
	{name: "untangleMax", radices: singleOnly(everywhere), body: powers((*program).maxPower), opposed: "src dst", doc: "keeps the greater power in dst, which holds none below zero."},
	{name: "untanglePairs", radices: only(isDouble, 0), body: mirror(pairsEnd, splitEnd, false), opposed: "src dst",
		doc: "is untangle for pairs at dst, with no flip."},
	{name: "tanglePairs", radices: only(isDouble, 0), body: mirror(splitEnd, pairsEnd, true), opposed: "src dst",
		doc: "is tangle for pairs at src, with no flip."},

	{name: "part", radices: everywhere, body: func(p *program, _ int) { p.setPoint(0, p.pairPoint(0)) }, doc: "splits pairs."},
	{name: "join", radices: everywhere, body: func(p *program, _ int) { p.setPair(0, p.point(0)) }, doc: "undoes part."},
	{name: "product", radices: everywhere, body: func(p *program, _ int) { p.setPoint(0, p.complexMul(p.point(0), p.factor())) },
		doc: "multiplies by the table, whose imaginary parts are its point 1."},
	{name: "productReal", radices: everywhere, body: func(p *program, _ int) {
		x, c := p.get("srcRe"), p.factor()
		p.setPoint(0, pair{p.mul(x, c.re), p.mul(x, c.im)})
	}, doc: "is product for real points at src.re."},
}

func (p *program) point(j int) pair { return pair{p.load(in("srcRe", j)), p.load(in("srcIm", j))} }
func (p *program) factor() pair     { return splitEnd.load(p, in("table", 0)) }

func (p *program) setPoint(j int, v pair) {
	p.store(in("dstRe", j), v.re)
	p.store(in("dstIm", j), v.im)
}

// flipped is for inverse transforms of pairs, which only float64 has.
func (p *program) flipped(v pair) pair {
	if p.size == double {
		v.im = p.mul(v.im, p.parameter("flip"))
	}
	return v
}

func (p *program) pairPoint(j int) pair  { return p.flipped(p.loadPairs(in("srcRe", j))) }
func (p *program) setPair(j int, v pair) { p.storePairs(in("dstRe", j), p.flipped(v)) }

// blockOf reads one of an array's adjacent blocks, which the kernel must not write.
func (p *program) blockOf(array string, j int) pair {
	return pair{p.steady(array, 0, 2*j), p.steady(array, 0, 2*j+1)}
}

func (p *program) sourceBlock(j int) pair { return p.blockOf("srcRe", j) }
func (p *program) laneTwiddle(j int) pair { return p.blockOf("table", j) }

func (p *program) sharedTwiddle(j int) pair {
	at := place{array: "table", offset: 2 * j}
	return pair{p.load(at), p.load(at.plus(1))}
}

func (p *program) binTwiddle(group, lane int) pair { return p.laneTwiddle(group*p.lanes() + lane) }

func (p *program) factoredTwiddle(group, lane int) pair {
	if lane == 0 {
		return p.laneTwiddle(group)
	}
	return p.complexMul(p.laneTwiddle(group), p.blockOf("fixed", group*p.lanes()+lane))
}

// transposer returns a function that takes each of n bins, in any order, and
// stores bin k as float k of each lane. Vectors wait for the last bin.
func (p *program) transposer(n int, re, im place) func(k int, v pair) {
	reals, imaginaries := make([]*node, n), make([]*node, n)
	return func(k int, v pair) {
		if reals[k], imaginaries[k] = v.re, v.im; !slices.Contains(reals, nil) {
			p.storeTransposed(re, reals)
			p.storeTransposed(im, imaginaries)
		}
	}
}

// toBlocks returns a function that takes so many vectors' worth of bins, in any
// order, and makes an adjacent block of each lane, times its twiddle. Each vector of
// bins goes to a point of dst. The products come last so that they run beside the
// shuffles, which have only one pipe on AVX-512.
func (p *program) toBlocks(groups int, twiddle func(p *program, group, lane int) pair) func(k int, v pair) {
	lanes := p.lanes()
	reals, imaginaries := make([]*node, groups*lanes), make([]*node, groups*lanes)
	return func(k int, v pair) {
		reals[k], imaginaries[k] = v.re, v.im
		g := k / lanes
		if re, im := reals[g*lanes:][:lanes], imaginaries[g*lanes:][:lanes]; !slices.Contains(re, nil) {
			p.transposeSquares([][]*node{re, im}, func(l int, x []*node) {
				at, y := in("dstRe", g).plus(l*p.block()), p.complexMul(pair{x[0], x[1]}, twiddle(p, g, l))
				p.store(at, y.re)
				p.store(at.plus(lanes), y.im)
			})
		}
	}
}

func twiddled(p *program, radix int) {
	p.butterfly(radix, nil, p.point, func(k int, v pair) {
		if k > 0 {
			v = p.complexMul(v, p.sharedTwiddle(k-1))
		}
		p.store(in("dstRe", k), v.re)
		p.store(in("dstRe", k).plus(p.lanes()), v.im)
	})
}

func leaf(output func(p *program, k int, v pair)) func(*program, int) {
	return func(p *program, radix int) {
		p.butterfly(radix, p.scale(), p.sourceBlock, func(k int, v pair) { output(p, k, v) })
	}
}

func short(p *program, n int) {
	re := p.loadTransposed(place{array: "srcRe", pitch: 2 * n}, n)
	im := p.loadTransposed(place{array: "srcIm", pitch: 2 * n}, n)
	p.butterfly(n, p.scale(), func(j int) pair { return pair{re(j), im(j)} },
		p.transposer(n, place{array: "dstRe", pitch: 2 * n}, place{array: "dstIm", pitch: 2 * n}))
}

// A reader gives point j of some array.
type reader func(p *program, j int) pair

func spread(input reader, windowed bool, twiddle func(p *program, group, lane int) pair) func(*program, int) {
	return func(p *program, radix int) {
		p.butterfly(radix, p.window(windowed, radix), func(j int) pair { return input(p, j) }, p.toBlocks(radix/p.lanes(), twiddle))
	}
}

// window returns no weights, or those of fixed: the real parts' and then the imaginary.
func (p *program) window(windowed bool, radix int) weights {
	if !windowed {
		return nil
	}
	return func(j int) pair { return pair{p.load(in("fixed", j)), p.load(in("fixed", radix+j))} }
}

// splitTwin finds a split row just after the one before.
func splitTwin(p *program, row, j int) pair { return p.point(row*p.lanes() + j) }

func pairsTwin(p *program, row, j int) pair {
	return p.loadPairs(in([]string{"srcRe", "srcIm"}[row], j))
}

func spreadTwins(input func(p *program, row, j int) pair, windowed bool) func(*program, int) {
	return func(p *program, _ int) {
		radix, set := p.lanes()/2, p.toBlocks(1, (*program).binTwiddle)
		for row := range 2 {
			p.butterfly(radix, p.window(windowed, radix), func(j int) pair { return input(p, row, j) }, func(k int, v pair) { set(row*radix+k, v) })
		}
	}
}

func leafTwins(p *program, radix int) {
	leaf(func(p *program, k int, v pair) {
		for row := range 2 {
			p.storeHalf(in("dstRe", row*2*radix+k), v.re, row)
			p.storeHalf(in("dstIm", row*2*radix+k), v.im, row)
		}
	})(p, radix)
}

func twist(p *program, _ int) {
	set := p.toBlocks(1, (*program).binTwiddle)
	for k := range p.lanes() {
		set(k, p.sourceBlock(k))
	}
}

func tile(p *program, _ int) {
	column := p.loadTransposed(place{array: "srcRe", across: true}, p.lanes())
	for k := range p.lanes() {
		p.store(in("dstRe", k), column(k))
	}
}
