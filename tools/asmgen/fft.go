package main

import (
	"fmt"
	"slices"
)

// block is the floats of one point in cpufft's scratch: eight reals, then eight imaginaries.
const block = 2 * lanes

var (
	radices      = []int{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}
	leafRadices  = slices.Concat(radices, []int{20, 25})
	shortLengths = radices[2:]
	oddRadices   = []int{5, 7, 9, 11, 13, 15}
)

func fftKernels(t *target) {
	t.printf("import \"github.com/spectro/spectro/internal/vec\"\n")
	family(t, append([]int{1}, radices...), twiddled, kernel{name: "twiddled", fetches: "src",
		doc: "is a pass of decimation in frequency, into blocks: a butterfly, then\n" +
			"// a twiddle for each bin but the first, which all lanes share."})
	family(t, leafRadices, leaf, kernel{name: "leaf", gathers: true, fetches: "src dst",
		doc: "is the last pass: the scale and a butterfly of adjacent blocks. The table\n" +
			"// holds an int for each turn, the bytes to add to src."})
	family(t, shortLengths, short, kernel{name: "short",
		doc: "is the whole scaled transform of eight adjacent rows."})
	family(t, shortLengths, shortReal, kernel{name: "shortReal",
		doc: "is short for real rows, at src.re. Their half spectra go to dst.re."})
	family(t, shortLengths, shortRealInverse, kernel{name: "shortRealInverse", doc: "undoes shortReal."})
	family(t, oddRadices, halve, kernel{name: "halve",
		doc: "is a butterfly of real points at src.re that gives the bins up to the\n" +
			"// middle, each lane with twiddles of its own."})
	family(t, oddRadices, weave, kernel{name: "weave",
		doc: "interleaves the transforms of halve's bins, and the mirror images that\n" +
			"// stand for the other bins. src is opposed."})
	for _, k := range []kernel{
		{name: "spread", fetches: "dst", body: func(p *program) { spread(p, p.point, p.laneTwiddle) },
			doc: "is a butterfly of radix 8, followed by what twist does for bins 1 to 7."},
		{name: "spreadPairs", fetches: "dst", body: func(p *program) { spread(p, p.interleavedPoint, p.laneTwiddle) },
			doc: "is spread for interleaved points at src.re."},
		{name: "spreadLong", body: func(p *program) { spread(p, p.point, p.factoredTwiddle) },
			doc: "is spread with each twiddle as a product: the first lane's from the\n// table, times a block from fixed."},
		{name: "spreadLongPairs", body: func(p *program) { spread(p, p.interleavedPoint, p.factoredTwiddle) },
			doc: "is spreadLong for interleaved points at src.re."},
		{name: "twist", body: twist,
			doc: "gives each lane of eight adjacent blocks a twiddle of its own, and\n// exchanges lanes with points."},
		{name: "tile", body: tile, doc: "transposes 8×8 floats from src.re to dst.re."},
		{name: "untangle", body: func(p *program) { mirror(p, false) },
			doc: "turns bins k and h−k of a real row's transform as h complex points\n" +
				"// into the row's own bins. Both sides are opposed."},
		{name: "tangle", body: func(p *program) { mirror(p, true) }, doc: "undoes untangle."},
		{name: "unfold", body: unfold, doc: "writes re − im upwards and re + im downwards. dst is opposed."},
	} {
		k.print(t)
	}
}

// family prints a kernel for every radix, and a function that picks one.
func family(t *target, radices []int, body func(p *program, radix int), k kernel) {
	t.printf("// %[1]s %s\nfunc %[1]s(radix int, w *walk) {\nswitch radix {", k.name, k.doc)
	for _, radix := range radices {
		t.printf("case %[2]d:\nif vec.AVX2 {\n%[1]s%[2]dAVX2(w)\n} else {\n%[1]s%[2]dPlain(w)\n}", k.name, radix)
	}
	t.printf("default:\npanic(\"cpufft: no kernel for this radix\")\n}\n}\n")
	for _, radix := range radices {
		member := k
		member.name, member.radix, member.body = fmt.Sprint(k.name, radix), radix, func(p *program) { body(p, radix) }
		member.printPlain(t)
		member.printAVX2(t)
	}
}

func (p *program) point(j int) pair { return pair{p.load(in("srcRe", j)), p.load(in("srcIm", j))} }

func (p *program) interleavedPoint(j int) pair {
	re, im := p.loadPairs(in("srcRe", j))
	return pair{re, im}
}

func (p *program) setPoint(j int, v pair) {
	p.store(in("dstRe", j), v.re)
	p.store(in("dstIm", j), v.im)
}

// block reads one of an array's adjacent blocks, which the kernel must not write.
func (p *program) block(array string, j int) pair {
	at := place{array: array, offset: j * block, pitch: 1, steady: true}
	return pair{p.load(at), p.load(at.plus(lanes))}
}

func (p *program) sourceBlock(j int) pair { return p.block("srcRe", j) }
func (p *program) laneTwiddle(j int) pair { return p.block("table", j) }

func (p *program) sharedTwiddle(j int) pair {
	at := place{array: "table", offset: 2 * j}
	return pair{p.load(at), p.load(at.plus(1))}
}

func (p *program) factoredTwiddle(j int) pair {
	return p.complexMul(p.sharedTwiddle(j), p.block("fixed", j))
}

// transposer returns a function that takes each of n bins, in any order, and
// stores bin k as float k of each lane. Vectors wait for the last bin.
func (p *program) transposer(n int, re, im place) func(k int, v pair) {
	reals, imaginaries := make([]*node, n), make([]*node, n)
	return func(k int, v pair) {
		if !p.vector {
			p.store(re.plus(k), v.re)
			p.store(im.plus(k), v.im)
		} else if reals[k], imaginaries[k] = v.re, v.im; !slices.Contains(reals, nil) {
			p.storeTransposed(re, reals)
			p.storeTransposed(im, imaginaries)
		}
	}
}

// toBlocks is a transposer that makes an adjacent block of each lane.
func (p *program) toBlocks() func(k int, v pair) {
	at := place{array: "dstRe", pitch: block}
	return p.transposer(lanes, at, at.plus(lanes))
}

func twiddled(p *program, radix int) {
	p.butterfly(radix, nil, p.point, func(k int, v pair) {
		if k > 0 {
			v = p.complexMul(v, p.sharedTwiddle(k-1))
		}
		p.store(in("dstRe", k), v.re)
		p.store(in("dstRe", k).plus(lanes), v.im)
	})
}

// leaf leaves the scale to gather in plain Go, where it cannot be fused.
func leaf(p *program, radix int) {
	var scale *node
	if p.vector {
		scale = p.parameter("scale")
	}
	p.butterfly(radix, scale, p.sourceBlock, p.setPoint)
}

func short(p *program, n int) {
	re := p.loadTransposed(place{array: "srcRe", pitch: 2 * n}, n)
	im := p.loadTransposed(place{array: "srcIm", pitch: 2 * n}, n)
	p.butterfly(n, p.parameter("scale"), func(j int) pair { return pair{re(j), im(j)} },
		p.transposer(n, place{array: "dstRe", pitch: 2 * n}, place{array: "dstIm", pitch: 2 * n}))
}

func spread(p *program, input, twiddle func(j int) pair) {
	set := p.toBlocks()
	p.butterfly(lanes, nil, input, func(k int, v pair) {
		if k > 0 {
			v = p.complexMul(v, twiddle(k-1))
		}
		set(k, v)
	})
}

func twist(p *program) {
	set := p.toBlocks()
	for k := range lanes {
		set(k, p.complexMul(p.sourceBlock(k), p.laneTwiddle(k)))
	}
}

func tile(p *program) {
	column := p.loadTransposed(place{array: "srcRe", across: true}, lanes)
	for k := range lanes {
		p.store(in("dstRe", k), column(k))
	}
}
