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
		member.name, member.body = fmt.Sprint(k.name, radix), func(p *program) { body(p, radix) }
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

// backwards is a point at the end of an opposed stream that moves down.
func backwards(side string, point int) place {
	return place{array: side + "Im", point: point, pitch: -1}
}

// columns collects bins, to be stored with lanes and points exchanged.
type columns struct{ re, im []*node }

func newColumns(n int) columns { return columns{make([]*node, n), make([]*node, n)} }

func (c columns) set(k int, v pair) { c.re[k], c.im[k] = v.re, v.im }

// asBlocks makes an adjacent block of each lane.
func (c columns) asBlocks(p *program) {
	at := place{array: "dstRe", pitch: block}
	p.storeTransposed(at, c.re)
	p.storeTransposed(at.plus(lanes), c.im)
}

// asRows makes a row of each lane, pitch floats after the one before.
func (c columns) asRows(p *program, pitch int) {
	p.storeTransposed(place{array: "dstRe", pitch: pitch}, c.re)
	p.storeTransposed(place{array: "dstIm", pitch: pitch}, c.im)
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

func leaf(p *program, radix int) { p.butterfly(radix, p.parameter("scale"), p.sourceBlock, p.setPoint) }

func short(p *program, n int) {
	re := p.loadTransposed(place{array: "srcRe", pitch: 2 * n}, n)
	im := p.loadTransposed(place{array: "srcIm", pitch: 2 * n}, n)
	bins := newColumns(n)
	p.butterfly(n, p.parameter("scale"), func(j int) pair { return pair{re(j), im(j)} }, bins.set)
	bins.asRows(p, 2*n)
}

func spread(p *program, input, twiddle func(j int) pair) {
	bins := newColumns(lanes)
	p.butterfly(lanes, nil, input, func(k int, v pair) {
		if k > 0 {
			v = p.complexMul(v, twiddle(k-1))
		}
		bins.set(k, v)
	})
	bins.asBlocks(p)
}

func twist(p *program) {
	bins := newColumns(lanes)
	for k := range lanes {
		bins.set(k, p.complexMul(p.sourceBlock(k), p.laneTwiddle(k)))
	}
	bins.asBlocks(p)
}

func tile(p *program) {
	column := p.loadTransposed(place{array: "srcRe", across: true}, lanes)
	for k := range lanes {
		p.store(in("dstRe", k), column(k))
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

// mirror takes a from the end that moves up and b from the other, with real
// parts at point 0 and imaginary ones at point 1. With d = c·(a − conj b), it
// gives conj b + d and conj(a − d). The table holds c, and the inverse uses its
// conjugate.
func mirror(p *program, inverse bool) {
	a := pair{p.load(in("srcRe", 0)), p.load(in("srcRe", 1))}
	b := pair{p.load(backwards("src", 0)), p.load(backwards("src", 1))}
	x, c := pair{p.sub(a.re, b.re), p.add(a.im, b.im)}, p.laneTwiddle(0)
	var d pair
	if inverse {
		d = pair{p.mulAdd(p.mul(x.re, c.re), x.im, c.im), p.mulSub(p.mul(x.im, c.re), x.re, c.im)}
	} else {
		d = p.complexMul(x, c)
	}
	p.store(in("dstRe", 0), p.add(b.re, d.re))
	p.store(in("dstRe", 1), p.sub(d.im, b.im))
	p.store(backwards("dst", 0), p.sub(a.re, d.re))
	p.store(backwards("dst", 1), p.sub(d.im, a.im))
}

func unfold(p *program) {
	v := p.point(0)
	p.store(in("dstRe", 0), p.sub(v.re, v.im))
	p.store(backwards("dst", 0), p.add(v.re, v.im))
}
