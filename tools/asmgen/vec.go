package main

import "math"

func elementwiseLoops(t *target) {
	for _, e := range []elementwise{
		{"Mul", "is dst[i] = a[i] * b[i].", "dst a b", "", func(p *program) {
			p.put("dst", p.mul(p.get("a"), p.get("b")))
		}},
		{"Add", "is dst[i] = a[i] + b[i].", "dst a b", "", func(p *program) {
			p.put("dst", p.add(p.get("a"), p.get("b")))
		}},
		{"Sub", "is dst[i] = a[i] - b[i].", "dst a b", "", func(p *program) {
			p.put("dst", p.sub(p.get("a"), p.get("b")))
		}},
		{"MulAdd", "is dst[i] += a[i] * b[i].", "dst a b", "", func(p *program) {
			p.put("dst", p.mulAdd(p.get("dst"), p.get("a"), p.get("b")))
		}},
		{"Scale", "is dst[i] = k * src[i].", "dst src", "k", func(p *program) {
			p.put("dst", p.mul(p.parameter("k"), p.get("src")))
		}},
		{"AddScaled", "is dst[i] += k * src[i].", "dst src", "k", func(p *program) {
			p.put("dst", p.mulAdd(p.get("dst"), p.parameter("k"), p.get("src")))
		}},
		{"Max", "is dst[i] = max(a[i], b[i]), which is NaN if either is.", "dst a b", "", func(p *program) {
			p.put("dst", p.max(p.get("a"), p.get("b")))
		}},
		{"Power", "is dst[i] = gain * (re[i]*re[i] + im[i]*im[i]).", "dst re im", "gain", func(p *program) {
			re, im := p.get("re"), p.get("im")
			p.put("dst", p.mul(p.parameter("gain"), p.mulAdd(p.mul(re, re), im, im)))
		}},
		{"AddPower", "is dst[i] += re[i]*re[i] + im[i]*im[i].", "dst re im", "", func(p *program) {
			re, im := p.get("re"), p.get("im")
			p.put("dst", p.add(p.get("dst"), p.mulAdd(p.mul(re, re), im, im)))
		}},
		{"MaxPower", "is dst[i] = max(dst[i], re[i]*re[i] + im[i]*im[i]).", "dst re im", "", func(p *program) {
			re, im := p.get("re"), p.get("im")
			p.put("dst", p.max(p.get("dst"), p.mulAdd(p.mul(re, re), im, im)))
		}},
		{"Div", "is dst[i] = a[i] / b[i] where b[i] > least, and elsewhere a[i].", "dst a b", "least", func(p *program) {
			b := p.get("b")
			p.put("dst", p.div(p.get("a"), p.pick(p.less(p.parameter("least"), b), b, p.constant(1))))
		}},
		{"Sqrt", "is dst[i] = √src[i].", "dst src", "", func(p *program) {
			p.put("dst", p.do(opSqrt, p.get("src")))
		}},
		{"Log10", "is dst[i] = factor * log10(max(src[i], floor)), good to a few units in\n" +
			"// the last place. Zero, infinity, NaN and negative values go as in math.Log10.",
			"dst src", "floor factor", func(p *program) {
				p.put("dst", p.mul(p.parameter("factor"), p.log10(p.max(p.get("src"), p.parameter("floor")))))
			}},
		{"ComplexMulParts", "is dst[i] = a[i] * b[i] for complex values whose parts lie apart.",
			"dstRe dstIm aRe aIm bRe bIm", "", func(p *program) {
				p.setComplex("dst", p.complexMul(p.getComplex("a"), p.getComplex("b")))
			}},
		{"ComplexMulAddParts", "is dst[i] += a[i] * b[i] for complex values whose parts lie apart.",
			"dstRe dstIm aRe aIm bRe bIm", "", func(p *program) {
				// The product is finished first, so that the sum is rounded once.
				v, sum := p.complexMul(p.getComplex("a"), p.getComplex("b")), p.getComplex("dst")
				p.setComplex("dst", pair{p.add(sum.re, v.re), p.add(sum.im, v.im)})
			}},
	} {
		e.print(t)
	}
}

func (p *program) getComplex(name string) pair { return pair{p.get(name + "Re"), p.get(name + "Im")} }

func (p *program) setComplex(name string, v pair) {
	p.put(name+"Re", v.re)
	p.put(name+"Im", v.im)
}

// log10 writes x as m·2^e with m from √½ to √2. Then ln m = 2·atanh s with
// s = (m−1)/(m+1), and since |s| < 0.172, five terms of the series leave 2e-9.
func (p *program) log10(x *node) *node {
	const (
		exponentMask = 0xff800000
		exponentOne  = 1 << 23
		lift         = 24 // binary places that make any subnormal normal
	)
	zero, one := p.constant(0), p.constant(1)
	subnormal := p.less(x, p.constant(0x1p-126))
	normal := p.mul(x, p.pick(subnormal, p.constant(1<<lift), one))
	exponent := p.do(opAnd, p.bits(exponentMask), p.do(opSubInt, normal, p.constant(math.Sqrt2/2)))
	m := p.do(opSubInt, normal, exponent)
	e := p.sub(p.do(opIntToReal, exponent), p.pick(subnormal, p.constant(lift*exponentOne), zero))

	s := p.div(p.sub(m, one), p.add(m, one))
	square, series := p.mul(s, s), p.constant(2*math.Log10E/9)
	for power := 7.0; power > 0; power -= 2 {
		series = p.mulAdd(p.constant(2*math.Log10E/power), series, square)
	}
	y := p.mulAdd(p.mul(s, series), e, p.constant(math.Ln2*math.Log10E/exponentOne))

	y = p.pick(p.less(zero, x), y, p.constant(math.Inf(-1)))
	y = p.pick(p.less(x, zero), p.bits(0x7fc00000), y)
	return p.pick(p.less(x, p.constant(math.Inf(1))), y, x)
}
