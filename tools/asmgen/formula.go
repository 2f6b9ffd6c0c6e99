package main

// formulaLoops prints the steps of kernels.Map that the other loops do not cover.
// They keep NaN, infinities and the sign of zero as IEEE 754 has them.
func formulaLoops(t *target) {
	choice := func(compare *op) func(*program) {
		return func(p *program) {
			p.put("dst", p.pick(condition{compare, p.get("b"), p.get("a")}, p.get("yes"), p.get("no")))
		}
	}
	for _, e := range []elementwise{
		{"Quotient", "is dst[i] = a[i] / b[i].", "dst a b", "", func(p *program) {
			p.put("dst", p.div(p.get("a"), p.get("b")))
		}},
		{"ProductPlus", "is dst[i] = a[i]*b[i] + c[i].", "dst a b c", "", func(p *program) {
			p.put("dst", p.mulAdd(p.get("c"), p.get("a"), p.get("b")))
		}},
		{"Floor", "is dst[i] = ⌊src[i]⌋.", "dst src", "", func(p *program) {
			// Floats from 2^23 on are whole, so adding that rounds a smaller one.
			x := p.get("src")
			large := p.copySign(p.constant(0x1p23), x)
			near := p.sub(p.add(x, large), large)
			below := p.copySign(p.pick(p.less(x, near), p.sub(near, p.constant(1)), near), x)
			p.put("dst", p.pick(p.less(p.abs(x), p.constant(0x1p23)), below, x))
		}},
		{"CopySign", "gives dst[i] the size of size[i] and the sign of sign[i].", "dst size sign", "", func(p *program) {
			p.put("dst", p.copySign(p.get("size"), p.get("sign")))
		}},
		{"IfLess", "is dst[i] = yes[i] where a[i] < b[i], and elsewhere no[i].", "dst a b yes no", "", choice(opGreater)},
		{"IfAtMost", "is dst[i] = yes[i] where a[i] ≤ b[i], and elsewhere no[i].", "dst a b yes no", "", choice(opAtLeast)},
		{"Unit", "is dst[i] = 2^−e, where e is the exponent of src[i], kept within ±126.", "dst src", "", func(p *program) {
			p.put("dst", p.inversePower(p.powerBelow(p.get("src"))))
		}},
		{"Hypot", "is dst[i] = √(a[i]² + b[i]²), without overflow or underflow on the way.", "dst a b", "", func(p *program) {
			a, b := p.get("a"), p.get("b")
			up := p.powerBelow(p.add(p.abs(a), p.abs(b)))
			down := p.inversePower(up)
			a, b = p.mul(a, down), p.mul(b, down)
			p.put("dst", p.mul(p.do(opSqrt, p.mulAdd(p.mul(a, a), b, b)), up))
		}},
		{"Exponent", "is dst[i] = log₂ src[i], for normal powers of two.", "dst src", "", func(p *program) {
			p.put("dst", p.mulAdd(p.constant(-127), p.do(opIntToReal, p.get("src")), p.constant(0x1p-23)))
		}},
		{"Power2", "is dst[i] = 2^src[i], for whole numbers from −126 to 127.", "dst src", "", func(p *program) {
			p.put("dst", p.do(opShiftLeft23, p.add(p.get("src"), p.constant(0x1p23+127))))
		}},
	} {
		e.print(t)
	}
}

func (p *program) abs(x *node) *node { return p.do(opAnd, x, p.bits(0x7fffffff)) }

// copySign subtracts the sign bit, which sets it.
func (p *program) copySign(size, sign *node) *node {
	return p.do(opSubInt, p.abs(size), p.do(opAnd, sign, p.bits(0x80000000)))
}

// powerBelow returns the largest power of two that is at most |x|, kept from 2^−126 to 2^126.
func (p *program) powerBelow(x *node) *node {
	power, least, most := p.do(opAnd, x, p.bits(0x7f800000)), p.constant(0x1p-126), p.constant(0x1p126)
	return p.pick(p.less(power, least), least, p.pick(p.less(most, power), most, power))
}

func (p *program) inversePower(power *node) *node { return p.do(opSubInt, p.bits(0x7f000000), power) }
