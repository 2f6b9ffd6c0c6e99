package main

import (
	"fmt"
	"math"
)

// tensorLoops prints the loops of the transformer ops.
func tensorLoops(t *target) {
	for _, e := range []elementwise{
		{"Exp", "is dst[i] = exp((src[i] - shift) * scale), for exponents up to 88. Those\n// below −87 give 0.",
			"dst src", "shift scale", func(p *program) {
				p.put("dst", p.exp(p.mul(p.sub(p.get("src"), p.parameter("shift")), p.parameter("scale"))))
			}},
		{"SiLU", "is dst[i] = src[i] / (1 + exp(-src[i])). Values below −87 give 0.", "dst src", "", func(p *program) {
			x, zero := p.get("src"), p.constant(0)
			x = p.pick(p.less(x, p.constant(leastExponent)), zero, x)
			p.put("dst", p.div(x, p.add(p.constant(1), p.exp(p.sub(zero, x)))))
		}},
	} {
		e.print(t)
	}
	for _, rows := range []int{6, 2, 1} {
		productBlock(t, rows, false)
		productBlock(t, rows, true)
	}
	transposeStrip(t)
}

// leastExponent is about the logarithm of the least normal float32.
const leastExponent = -87

// exp writes x as n·ln 2 + r with n whole. Since |r| < 0.347, eight terms of
// Taylor's series for exp r leave 8e-9.
func (p *program) exp(x *node) *node {
	// Adding this rounds to a whole number, and leaves it in the low bits with a float32's exponent bias.
	rounder := p.constant(0x1.8p23 + 127)
	const ln2High = 355.0 / 512 // few enough bits that its multiples are exact
	biased := p.mulAdd(rounder, x, p.constant(math.Log2E))
	n := p.sub(biased, rounder)
	r := p.mulSub(p.mulSub(x, n, p.constant(ln2High)), n, p.constant(math.Ln2-ln2High))

	factorial := 5040.0
	series := p.constant(1 / factorial)
	for k := 7.0; k > 0; k-- {
		factorial /= k
		series = p.mulAdd(p.constant(1/factorial), series, r)
	}
	y := p.mul(series, p.do(opShiftLeft23, biased))
	return p.pick(p.less(x, p.constant(leastExponent)), p.constant(0), y)
}

// strided addresses up to eight rows of a matrix.
type strided struct{ first, fifth, stride, triple gpr }

// rowsOf loads the arguments name and nameStride, the second in floats.
func (f *function) rowsOf(name string) strided {
	s := strided{f.integer(name), f.register(), f.integer(name + "Stride"), f.register()}
	f.compute(mul, s.stride, immediate(f.size))
	f.locate(s.triple, address{base: s.stride, index: s.stride, scale: 2})
	f.locate(s.fifth, address{base: s.first, index: s.stride, scale: 4})
	return s
}

func (s strided) row(i int) address {
	base := []gpr{s.first, s.fifth}[i/4]
	switch i % 4 {
	case 0:
		return address{base: base}
	case 3:
		return address{base: base, index: s.triple, scale: 1}
	}
	return address{base: base, index: s.stride, scale: i % 4}
}

// productBlock adds a·b to a block of dst that it holds in registers: rows of
// two vectors, or at an edge, of so many columns of one vector.
func productBlock(t *target, rows int, edge bool) {
	name, vectors := fmt.Sprint("product", rows), 2
	if edge {
		name, vectors = name+"Edge", 1
	}
	t.vectorLoop(name, "dst, a, b *float32, dstStride, aStride, bStride, terms, columns int", func(f *function) {
		if free := f.free; edge {
			f.mask(f.integer("columns"))
			f.free = free
		}
		sums := f.pin(rows * vectors)
		f.fill(sums, 0)
		a, b, bStride := f.rowsOf("a"), f.integer("b"), f.integer("bStride")
		f.loop(f.integer("terms"), func() {
			f.print(func(at place) address { return map[string]address{"a": a.row(at.point), "b": {base: b}}[at.array] }, func(p *program) {
				factors := make([]*node, vectors)
				for j := range factors {
					factors[j] = p.load(in("b", 0).plus(j * p.lanes()))
				}
				for i := range rows {
					x := p.load(place{array: "a", point: i})
					for j, y := range factors {
						p.keep(sums[i*vectors+j], p.mulAdd(sums[i*vectors+j], x, y))
					}
				}
			})
			f.compute(add, a.first, immediate(f.size))
			f.compute(add, a.fifth, immediate(f.size))
			f.locate(b, f.element(b, bStride))
		})
		dst := f.rowsOf("dst")
		f.print(func(at place) address { return dst.row(at.point) }, func(p *program) {
			for i, sum := range sums {
				at := in("dst", i/vectors).plus(i % vectors * p.lanes())
				p.store(at, p.add(sum, p.load(at)))
			}
		})
	})
}

// transposeStrip turns squares that lie down src into squares that lie along dst.
func transposeStrip(t *target) {
	t.narrowLoop("transpose", "dst, src *float32, dstStride, srcStride, squares int", func(f *function) {
		dst, src := f.rowsOf("dst"), f.rowsOf("src")
		f.loop(f.integer("squares"), func() {
			f.print(func(at place) address { return map[string]strided{"dst": dst, "src": src}[at.array].row(at.point) }, func(p *program) {
				rows := make([]*node, p.lanes())
				for i := range rows {
					rows[i] = p.load(in("src", i))
				}
				p.storeTransposed(place{array: "dst", across: true}, rows)
			})
			for _, r := range []gpr{src.first, src.fifth} {
				f.locate(r, address{base: r, index: src.stride, scale: f.lanes()})
			}
			f.compute(add, dst.first, immediate(f.bytes))
			f.compute(add, dst.fifth, immediate(f.bytes))
		})
	})
}
