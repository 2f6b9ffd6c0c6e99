package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tensorLoops prints the loops of the transformer ops.
func tensorLoops(t *target) {
	for _, e := range []elementwise{
		{"Exp", "is dst[i] = exp((src[i] - shift) * scale), for exponents up to 88. Those\n// below −87 give 0.",
			"dst src", "shift scale", func(p *program) {
				p.set("dst", p.exp(p.mul(p.sub(p.get("src"), p.parameter("shift")), p.parameter("scale"))))
			}},
		{"SiLU", "is dst[i] = src[i] / (1 + exp(-src[i])). Values below −87 give 0.", "dst src", "", func(p *program) {
			x, zero := p.get("src"), p.constant(0)
			x = p.pick(p.less(x, p.constant(leastExponent)), zero, x)
			p.set("dst", p.div(x, p.add(p.constant(1), p.exp(p.sub(zero, x)))))
		}},
	} {
		e.print(t)
	}
	for _, rows := range []int{6, 2, 1} {
		t.productBlock(rows, false)
		t.productBlock(rows, true)
	}
	t.transposeStrip()
}

// leastExponent is about the logarithm of the least normal float32.
const leastExponent = -87

var opShiftLeft23 = &op{"VPSLLD", "fromInt(toInt(%s) << 23)", none, false}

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
	y := p.mul(series, p.doWith(opShiftLeft23, 23, biased))
	return p.pick(p.less(x, p.constant(leastExponent)), p.constant(0), y)
}

// strided addresses up to eight rows of a matrix.
type strided struct{ first, fifth, stride, triple reg.Register }

// rowsOf loads the arguments name and nameStride, the second in floats.
func (t *target) rowsOf(name string) strided {
	s := strided{t.integer(name), t.GP64(), t.integer(name + "Stride"), t.GP64()}
	t.SHLQ(operand.U8(2), s.stride)
	t.LEAQ(operand.Mem{Base: s.stride, Index: s.stride, Scale: 2}, s.triple)
	t.LEAQ(operand.Mem{Base: s.first, Index: s.stride, Scale: 4}, s.fifth)
	return s
}

func (s strided) row(i int) operand.Mem {
	base := []reg.Register{s.first, s.fifth}[i/4]
	switch i % 4 {
	case 0:
		return operand.Mem{Base: base}
	case 3:
		return operand.Mem{Base: base, Index: s.triple, Scale: 1}
	}
	return operand.Mem{Base: base, Index: s.stride, Scale: uint8(i % 4)}
}

// productBlock adds a·b to a block of dst that it holds in registers: rows of
// two vectors, or if masked, of the lanes of one vector that the mask selects.
func (t *target) productBlock(rows int, masked bool) {
	name, vectors := fmt.Sprintf("product%d", rows), 2
	if masked {
		name, vectors = name+"Masked", 1
	}
	t.function(name, "(dst, a, b *float32, dstStride, aStride, bStride, terms int, mask *int32)")
	load := func(at operand.Mem, v reg.Register) { t.VMOVUPS(at, v) }
	store := func(v reg.Register, at operand.Mem) { t.VMOVUPS(v, at) }
	if masked {
		mask := t.YMM()
		t.VMOVUPS(operand.Mem{Base: t.integer("mask")}, mask)
		load = func(at operand.Mem, v reg.Register) { t.VMASKMOVPS(at, mask, v) }
		store = func(v reg.Register, at operand.Mem) { t.VMASKMOVPS(v, mask, at) }
	}
	sums := make([]reg.Register, rows*vectors)
	for i := range sums {
		sums[i] = t.YMM()
		t.VXORPS(sums[i], sums[i], sums[i])
	}
	a, b, bStride, terms := t.rowsOf("a"), t.integer("b"), t.integer("bStride"), t.integer("terms")

	t.Label("term")
	factors := make([]reg.Register, vectors)
	for j := range factors {
		factors[j] = t.YMM()
		load(operand.Mem{Base: b, Disp: j * vectorBytes}, factors[j])
	}
	for i := range rows {
		x := t.YMM()
		t.VBROADCASTSS(a.row(i), x)
		for j, y := range factors {
			t.VFMADD231PS(x, y, sums[i*vectors+j])
		}
	}
	t.ADDQ(operand.U8(floatBytes), a.first)
	t.ADDQ(operand.U8(floatBytes), a.fifth)
	t.LEAQ(element(b, bStride), b)
	t.DECQ(terms)
	t.JNZ(operand.LabelRef("term"))

	dst := t.rowsOf("dst")
	for i, sum := range sums {
		at, old := dst.row(i/vectors).Offset(i%vectors*vectorBytes), t.YMM()
		load(at, old)
		t.VADDPS(old, sum, sum)
		store(sum, at)
	}
	t.ret()
}

// transposeStrip turns blocks of 8 × 8 that lie down src into blocks that lie along dst.
func (t *target) transposeStrip() {
	t.function("transpose", "(dst, src *float32, dstStride, srcStride, blocks int)")
	f := t.newFrame()
	dst, src, blocks := t.rowsOf("dst"), t.rowsOf("src"), t.integer("blocks")
	t.Label("block")
	f.printAVX2(func(p *program) {
		rows := make([]*node, lanes)
		for i := range rows {
			rows[i] = p.load(in("src", i))
		}
		p.storeTransposed(place{array: "dst", across: true}, rows)
	}, false, func(at place) operand.Mem { return map[string]strided{"dst": dst, "src": src}[at.array].row(at.point) })
	for _, r := range []reg.Register{src.first, src.fifth} {
		t.LEAQ(operand.Mem{Base: r, Index: src.stride, Scale: lanes}, r)
	}
	t.ADDQ(operand.U8(vectorBytes), dst.first)
	t.ADDQ(operand.U8(vectorBytes), dst.fifth)
	t.DECQ(blocks)
	t.JNZ(operand.LabelRef("block"))
	t.ret()
}
