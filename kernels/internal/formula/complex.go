package formula

import "math"

// A number is a real or complex value. A real has no imaginary part, and 2i no
// real one, so arithmetic spends no steps on those: exp(2i*x) is a sine and a cosine.
type number struct{ re, im ref }

func realNumber(re ref) number { return number{re, absent} }

func (z number) isReal() bool { return z.im == absent }

func (b *builder) sum(x, y number) number { return number{b.add(x.re, y.re), b.add(x.im, y.im)} }

func (b *builder) difference(x, y number) number { return number{b.sub(x.re, y.re), b.sub(x.im, y.im)} }

func (b *builder) conj(z number) number { return number{z.re, b.neg(z.im)} }

func (b *builder) product(x, y number) number {
	if z, ok := b.absOf[x.re]; ok && x == y && x.isReal() {
		return realNumber(b.norm(z))
	}
	if x.re == absent && y.re == absent { // its type stays complex
		return number{b.neg(b.mul(x.im, y.im)), b.k(0)}
	}
	if im, ok := b.negated(y.im); ok { // x·conj(y) needs no negation
		return number{b.add(b.mul(x.re, y.re), b.mul(x.im, im)), b.sub(b.mul(x.im, y.re), b.mul(x.re, im))}
	}
	return number{b.sub(b.mul(x.re, y.re), b.mul(x.im, y.im)), b.add(b.mul(x.re, y.im), b.mul(x.im, y.re))}
}

// negated returns x if r is −x.
func (b *builder) negated(r ref) (x ref, ok bool) {
	if r != absent && b.steps[r].op == opMul {
		for i, factor := range b.steps[r].in[:2] {
			if v, ok := b.value(factor); ok && v == -1 {
				return b.steps[r].in[1-i], true
			}
		}
	}
	return absent, false
}

// norm returns |z|².
func (b *builder) norm(z number) ref { return b.add(b.mul(z.re, z.re), b.mul(z.im, z.im)) }

// modulus returns |z|, and notes it, so that its square takes no root.
func (b *builder) modulus(z number) number {
	r := b.hypot(z.re, z.im)
	b.absOf[r] = z
	return realNumber(r)
}

// quotient divides each part of x by 0 if y is 0, as Go and numpy do.
func (b *builder) quotient(x, y number) number {
	switch {
	case y.isReal() && x.isReal():
		return realNumber(b.div(x.re, y.re))
	case y.isReal() && x.re == absent:
		return number{absent, b.div(x.im, y.re)}
	case y.isReal():
		return number{b.div(x.re, y.re), b.div(x.im, y.re)}
	}
	down := b.do(opUnit, b.add(b.abs(y.re), b.abs(y.im))) // keeps the squares within range
	y = number{b.mul(y.re, down), b.mul(y.im, down)}
	norm := b.norm(y)
	y.re = b.ifAtMost(norm, b.k(0), b.k(1), y.re)
	z := b.product(x, b.conj(y))
	return number{b.mul(b.div(z.re, norm), down), b.mul(b.div(z.im, norm), down)}
}

func (b *builder) phase(z number) number { return realNumber(b.atan2(z.im, z.re)) }

func (b *builder) sqrtOf(z number) number {
	if z.isReal() {
		return realNumber(b.do(opSqrt, z.re))
	}
	zero := b.k(0)
	large := b.do(opSqrt, b.add(b.times(b.abs(z.re), 0.5), b.hypot(b.times(z.re, 0.5), b.times(z.im, 0.5))))
	small := b.ifAtMost(large, zero, z.im, b.div(z.im, b.times(large, 2)))
	return number{b.ifLess(z.re, zero, b.abs(small), large), b.ifLess(z.re, zero, b.do(opCopySign, large, z.im), small)}
}

func (b *builder) expOf(z number) number {
	if z.isReal() {
		return realNumber(b.exp(z.re))
	}
	sin, cos := b.sinCos(z.im)
	if z.re == absent {
		return number{cos, sin}
	}
	size := b.exp(z.re)
	return number{b.mul(size, cos), b.mul(size, sin)}
}

// logOf returns factor·ln z.
func (b *builder) logOf(z number, factor float64) number {
	if z.isReal() {
		return realNumber(b.log(z.re, factor))
	}
	return number{b.log(b.hypot(z.re, z.im), factor), b.times(b.atan2(z.im, z.re), factor)}
}

func (b *builder) sinCosOf(z number) (sin, cos number) {
	s, c := b.sinCos(z.re)
	if z.isReal() {
		return realNumber(s), realNumber(c)
	}
	sinh, cosh := b.sinhCosh(z.im)
	return number{b.mul(s, cosh), b.mul(c, sinh)}, number{b.mul(c, cosh), b.neg(b.mul(s, sinh))}
}

// tanhOf is the addition formula for tanh(x + iy), with tan y multiplied out.
func (b *builder) tanhOf(z number) number {
	t := b.tanh(b.present(z.re))
	if z.isReal() {
		return realNumber(t)
	}
	sin, cos := b.sinCos(z.im)
	return b.quotient(number{b.mul(t, cos), sin}, number{cos, b.mul(t, sin)})
}

// maxMultiplied is the largest constant exponent that is multiplied out.
const maxMultiplied = 16

func (b *builder) power(x, y number) number {
	if v, ok := b.value(y.re); ok && y.isReal() && v == math.Floor(v) && v != 0 && math.Abs(v) <= maxMultiplied {
		if v < 0 {
			x = b.quotient(realNumber(b.k(1)), x)
		}
		return b.wholePower(x, int(math.Abs(v)))
	}
	if x.isReal() && y.isReal() {
		return realNumber(b.pow(x.re, y.re))
	}
	zero := b.k(0)
	z := b.expOf(b.product(y, b.logOf(number{x.re, b.present(x.im)}, 1)))
	// The logarithm of 0 spoils 0^y, which is 0 if y has a positive real part, and 1 if y is 0.
	vanishes := b.equal(x, realNumber(zero)).and(b.less(zero, y.re))
	z = b.where(vanishes, realNumber(zero), z)
	return b.where(b.equal(y, realNumber(zero)), realNumber(b.k(1)), z)
}

func (b *builder) wholePower(x number, n int) number {
	switch {
	case n == 1:
		return x
	case n%2 == 1:
		return b.product(b.wholePower(x, n-1), x)
	}
	return b.wholePower(b.product(x, x), n/2)
}

// A condition picks one of two values. Logic only rearranges the picks, so no
// step has a truth value.
type condition func(yes, no ref) ref

func (c condition) not() condition { return func(yes, no ref) ref { return c(no, yes) } }

func (c condition) and(d condition) condition {
	return func(yes, no ref) ref { return c(d(yes, no), no) }
}

func (c condition) or(d condition) condition {
	return func(yes, no ref) ref { return c(yes, d(yes, no)) }
}

func (b *builder) less(x, y ref) condition {
	return func(yes, no ref) ref { return b.ifLess(x, y, yes, no) }
}

func (b *builder) atMost(x, y ref) condition {
	return func(yes, no ref) ref { return b.ifAtMost(x, y, yes, no) }
}

func (b *builder) equal(x, y number) condition {
	return func(yes, no ref) ref {
		if !x.isReal() || !y.isReal() {
			yes = b.ifEqual(x.im, y.im, yes, no)
		}
		return b.ifEqual(x.re, y.re, yes, no)
	}
}

func (b *builder) where(c condition, yes, no number) number {
	if yes.isReal() && no.isReal() {
		return realNumber(c(yes.re, no.re))
	}
	return number{c(yes.re, no.re), c(yes.im, no.im)}
}
