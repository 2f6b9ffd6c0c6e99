package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/internal/butterfly"
)

var radices = []int{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 16}

func fftKernels(t *target) {
	t.printf("import \"github.com/spectro/spectro/internal/vec\"\n")
	family(t, kernel{name: "twiddled", doc: "is a pass of decimation in frequency: a butterfly, then a twiddle\n" +
		"// for each bin but the first, which all lanes share."}, twiddled)
	family(t, kernel{name: "leaf", gathers: true, doc: "is the last pass: a butterfly and the scale. The table holds an int\n" +
		"// for each turn, the bytes to add to src."}, leaf)
	for _, k := range []kernel{
		{name: "spread", doc: "is a butterfly of radix 8, followed by what twist does for bins 1 to 7.",
			body: func(p *program) { spread(p, p.point) }},
		{name: "spreadPairs", doc: "is spread for interleaved points at src.re.",
			body: func(p *program) { spread(p, p.interleavedPoint) }},
		{name: "twist", doc: "gives each lane of eight points a twiddle of its own, and exchanges\n// lanes with points.",
			body: twist},
		{name: "tile", doc: "transposes 8×8 floats from src.re to dst.re.", body: tile},
		{name: "untangle", converges: true,
			doc:  "turns bins k and h−k of a real row's transform as h complex points\n// into the row's own bins.",
			body: func(p *program) { mirror(p, false) }},
		{name: "tangle", converges: true, doc: "undoes untangle.",
			body: func(p *program) { mirror(p, true) }},
	} {
		k.print(t)
	}
}

// family prints a kernel for every radix, and a function that picks one.
func family(t *target, k kernel, body func(p *program, radix int)) {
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

// laneTwiddle is entry j of a table of blocks: eight reals, then eight imaginaries.
func (p *program) laneTwiddle(j int) pair {
	at := in("table", 0).plus(2 * lanes * j)
	return pair{p.load(at), p.load(at.plus(lanes))}
}

// butterfly asks for each input when it is first wanted and hands over each bin
// as soon as it is ready, which keeps the fewest values live.
func (p *program) butterfly(radix int, input func(j int) pair, output func(k int, v pair)) {
	b := butterfly.New(radix)
	values := make([]pair, radix, radix+len(b.Steps))
	value := func(j int) pair {
		if j == butterfly.None {
			return pair{}
		}
		if values[j].re == nil {
			values[j] = input(j)
		}
		return values[j]
	}
	// Two steps that read the same values free them only when both are done,
	// so bins wait for the end of such a run.
	handed := radix
	for s, step := range b.Steps {
		x, y := value(step.A), value(step.B)
		if step.Turn {
			values = append(values, pair{p.addTimes(x.re, -step.K, y.im), p.addTimes(x.im, step.K, y.re)})
		} else {
			values = append(values, pair{p.addTimes(x.re, step.K, y.re), p.addTimes(x.im, step.K, y.im)})
		}
		if s+1 < len(b.Steps) && b.Steps[s+1].A == step.A && b.Steps[s+1].B == step.B {
			continue
		}
		for ; handed < len(values); handed++ {
			if k := slices.Index(b.Out, handed); k >= 0 {
				output(k, values[handed])
			}
		}
	}
}

// addTimes is a + k·b, where a may be nil.
func (p *program) addTimes(a *node, k float64, b *node) *node {
	switch {
	case a == nil:
		return p.mul(p.constant(k), b)
	case k == 1:
		return p.add(a, b)
	case k == -1:
		return p.sub(a, b)
	case k < 0:
		return p.mulSub(a, p.constant(math.Abs(k)), b)
	default:
		return p.mulAdd(a, p.constant(k), b)
	}
}

func twiddled(p *program, radix int) {
	p.butterfly(radix, p.point, func(k int, v pair) {
		if k > 0 {
			at := place{array: "table", offset: 2 * (k - 1)}
			v = p.complexMul(v, pair{p.load(at), p.load(at.plus(1))})
		}
		p.setPoint(k, v)
	})
}

func leaf(p *program, radix int) {
	scale := p.parameter("scale")
	p.butterfly(radix, p.point, func(k int, v pair) {
		p.setPoint(k, pair{p.mul(v.re, scale), p.mul(v.im, scale)})
	})
}

func spread(p *program, input func(j int) pair) {
	var re, im [lanes]*node
	p.butterfly(lanes, input, func(k int, v pair) {
		if k > 0 {
			v = p.complexMul(v, p.laneTwiddle(k-1))
		}
		re[k], im[k] = v.re, v.im
	})
	p.storeTransposed("dstRe", re[:])
	p.storeTransposed("dstIm", im[:])
}

func twist(p *program) {
	var re, im [lanes]*node
	for k := range lanes {
		v := p.complexMul(p.point(k), p.laneTwiddle(k))
		re[k], im[k] = v.re, v.im
	}
	p.storeTransposed("dstRe", re[:])
	p.storeTransposed("dstIm", im[:])
}

func tile(p *program) {
	var v [lanes]*node
	for j := range v {
		v[j] = p.load(in("srcRe", j))
	}
	p.storeTransposed("dstRe", v[:])
}

// mirror takes a from point 0 and b from point 1, which runs backwards. With
// d = c·(a − conj b), it gives conj b + d and conj(a − d). The table holds c,
// and the inverse uses its conjugate.
func mirror(p *program, inverse bool) {
	backwards := func(array string) place { return place{array: array, point: 1, pitch: -1} }
	a, b := p.point(0), pair{p.load(backwards("srcRe")), p.load(backwards("srcIm"))}
	x, c := pair{p.sub(a.re, b.re), p.add(a.im, b.im)}, p.laneTwiddle(0)
	var d pair
	if inverse {
		d = pair{p.mulAdd(p.mul(x.re, c.re), x.im, c.im), p.mulSub(p.mul(x.im, c.re), x.re, c.im)}
	} else {
		d = p.complexMul(x, c)
	}
	p.setPoint(0, pair{p.add(b.re, d.re), p.sub(d.im, b.im)})
	p.store(backwards("dstRe"), p.sub(a.re, d.re))
	p.store(backwards("dstIm"), p.sub(d.im, a.im))
}
