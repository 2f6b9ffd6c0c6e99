package formula

import "math"

// The functions of reals. WGSL's own promise as little as 5e-4, and nothing for
// infinities and NaN. Each of these reduces its argument exactly and sums a
// short series, which leaves a few units in the last place.

// polynomial returns c[0] + c[1]·x + c[2]·x² + …
func (b *builder) polynomial(x ref, c ...float64) ref {
	sum := b.k(c[len(c)-1])
	for i := len(c) - 2; i >= 0; i-- {
		sum = b.mulAdd(sum, x, b.k(c[i]))
	}
	return sum
}

// nearest returns the whole number nearest to k·x.
func (b *builder) nearest(x ref, k float64) ref {
	return b.do(opFloor, b.mulAdd(x, b.k(k), b.k(0.5)))
}

// remainder returns x − n·k, for a whole n below 2^12. It takes k in pieces of 12
// bits, whose products with n are exact, and a last one (Cody and Waite).
func (b *builder) remainder(x, n ref, k float64, pieces int) ref {
	for range pieces - 1 {
		piece := float64(math.Float32frombits(math.Float32bits(float32(k)) &^ 0xfff))
		x, k = b.do(opMulAddNow, n, b.k(-piece), x), k-piece
	}
	return b.do(opMulAddNow, n, b.k(-k), x)
}

// clamp lets a NaN through.
func (b *builder) clamp(x ref, low, high float64) ref {
	x = b.ifLess(x, b.k(low), b.k(low), x)
	return b.ifLess(b.k(high), x, b.k(high), x)
}

// extreme returns the larger or the smaller of x and y, or NaN if either is.
func (b *builder) extreme(x, y ref, larger bool) ref {
	if _, ok := b.value(x); ok {
		x, y = y, x
	}
	low, high := x, y // the order in which y wins
	if !larger {
		low, high = y, x
	}
	if v, ok := b.value(y); ok && !math.IsNaN(v) {
		return b.ifLess(low, high, y, x)
	}
	return b.ifLess(low, high, y, b.ifAtMost(high, low, x, b.nan()))
}

// sinCos writes x as n·π/2 + r with |r| ≤ π/4, where Taylor's series leave 2e-9.
func (b *builder) sinCos(x ref) (sin, cos ref) {
	x = b.do(opWrap, x)
	n := b.nearest(x, 2/math.Pi)
	r := b.remainder(x, n, math.Pi/2, 3)
	square := b.mul(r, r)
	s := b.mul(r, b.polynomial(square, 1, -1./6, 1./120, -1./5040, 1./362880))
	c := b.polynomial(square, 1, -1./2, 1./24, -1./720, 1./40320, -1./3628800)

	// Turn by m = n mod 4 quarters, from −2 to 1. Its sine and cosine are 0 or ±1.
	m := b.mulAdd(b.nearest(n, 0.25), b.k(-4), n)
	turnCos := b.sub(b.k(1), b.abs(m))
	turnSin := b.mulAdd(m, turnCos, m)
	return b.mulAdd(s, turnCos, b.mul(c, turnSin)), b.sub(b.mul(c, turnCos), b.mul(s, turnSin))
}

// expSeries returns (exp(r) − 1)/r. For |r| ≤ ln(2)/2 it leaves 2e-8.
func (b *builder) expSeries(r ref) ref {
	return b.polynomial(r, 1, 1./2, 1./6, 1./24, 1./120, 1./720, 1./5040)
}

// scaledExp returns exp(r)·2^n. Scaling in two halves lets it overflow and underflow as it should.
func (b *builder) scaledExp(r, n ref) ref {
	half := b.do(opFloor, b.times(n, 0.5))
	y := b.mulAdd(b.expSeries(r), r, b.k(1))
	return b.mul(b.mul(y, b.do(opPower2, half)), b.do(opPower2, b.mulAdd(half, b.k(-1), n)))
}

func (b *builder) exp(x ref) ref {
	x = b.clamp(x, -110, 110)
	n := b.nearest(x, math.Log2E)
	return b.scaledExp(b.remainder(x, n, math.Ln2, 2), n)
}

// tanh is E/(E + 2) with E = exp(2x) − 1, which is summed without cancellation.
func (b *builder) tanh(x ref) ref {
	size := b.times(b.abs(x), 2)
	size = b.ifLess(b.k(20), size, b.k(20), size)
	n := b.nearest(size, math.Log2E)
	r, scale := b.remainder(size, n, math.Ln2, 2), b.do(opPower2, n)
	e := b.mulAdd(b.mul(b.expSeries(r), r), scale, b.sub(scale, b.k(1)))
	return b.do(opCopySign, b.div(e, b.add(e, b.k(2))), x)
}

func (b *builder) sinhCosh(x ref) (sinh, cosh ref) {
	root := b.exp(b.times(b.abs(x), 0.5)) // exp(|x|) overflows before its half does
	grows := b.mul(b.times(root, 0.5), root)
	cosh = b.add(grows, b.div(b.k(0.25), grows))
	return b.mul(b.tanh(x), cosh), cosh
}

// logParts writes a positive, finite x as m/2^shift with m from √½ to √2, and
// returns factor·ln m.
func (b *builder) logParts(x ref, factor float64) (logM, shift ref) {
	coarse := b.do(opUnit, x) // falls short at the ends of the range
	m := b.mul(x, coarse)
	fine := b.do(opUnit, b.times(m, math.Sqrt2))
	m = b.mul(m, fine)
	// ln(1+f)/f interpolated at Chebyshev's nodes, which leaves 9e-09. A division would cost a GPU more.
	series := []float64{1, -0.499999976, 0.3333333, -0.250007812, 0.200012345, -0.166266456, 0.14204856, -0.131275557, 0.127226728, -0.0767364148}
	for i := range series {
		series[i] *= factor
	}
	f := b.sub(m, b.k(1))
	logM = b.mul(f, b.polynomial(f, series...))
	return logM, b.add(b.do(opExponent, coarse), b.do(opExponent, fine))
}

// log returns factor·ln x.
func (b *builder) log(x ref, factor float64) ref {
	logM, shift := b.logParts(x, factor)
	y := b.mulAdd(shift, b.k(-factor*math.Ln2), logM)
	y = b.ifLess(b.k(0), x, y, b.ifLess(x, b.k(0), b.nan(), b.k(math.Inf(-1))))
	return b.ifLess(x, b.inf(), y, x)
}

// pow has the special cases of math.Pow. It is 2^(y·log₂|x|), where the product
// of y and x's exponent, which may be large, is kept exact.
func (b *builder) pow(x, y ref) ref {
	const reach = 160 // an exponent past which every result is 0 or infinite
	zero, one, size := b.k(0), b.k(1), b.abs(x)
	logM, shift := b.logParts(size, math.Log2E)
	rough := b.clamp(b.mul(y, b.log(size, math.Log2E)), -reach, reach)
	n := b.nearest(rough, 1)
	yHigh := b.times(b.do(opFloor, b.times(y, 128)), 1./128)
	r := b.sub(b.mul(y, logM), b.add(b.mul(yHigh, shift), n))
	r = b.times(b.sub(r, b.mul(b.sub(y, yHigh), shift)), math.Ln2)
	r = b.ifLess(b.abs(rough), b.k(reach), r, b.sub(rough, n)) // 0, or NaN
	z := b.ifEqual(size, one, b.ifAtMost(y, y, one, y), b.scaledExp(r, n))

	if v, ok := b.value(x); !ok || !(v > 0) {
		half := b.times(y, 0.5)
		odd := b.ifLess(b.do(opFloor, half), half, b.do(opCopySign, z, x), z)
		fractional := b.ifLess(x, zero, b.ifLess(size, b.inf(), b.nan(), z), z)
		z = b.ifLess(b.do(opFloor, y), y, fractional, odd)
	}
	return b.ifEqual(x, one, one, b.ifEqual(y, zero, one, z))
}

// atan2 has the special cases of math.Atan2.
func (b *builder) atan2(y, x ref) ref {
	zero, one, across, up := b.k(0), b.k(1), b.abs(x), b.abs(y)
	low, high := b.ifLess(across, up, across, up), b.ifLess(across, up, up, across)
	t := b.ifLess(low, high, b.div(low, high), b.ifAtMost(high, low, b.ifLess(zero, high, one, zero), b.nan()))
	// (atan(t)/t − 1)/t² interpolated at Chebyshev's nodes, which leaves 9e-9.
	angle := b.mul(t, b.polynomial(b.mul(t, t), 1, -0.333333317, 0.199997393, -0.142785687,
		0.110337641, -0.0865688042, 0.0625016943, -0.0358715389, 0.0135077714, -0.0023869973))
	angle = b.ifLess(across, up, b.sub(b.k(math.Pi/2), angle), angle)
	angle = b.ifLess(b.do(opCopySign, one, x), zero, b.sub(b.k(math.Pi), angle), angle)
	return b.do(opCopySign, angle, y)
}

func (b *builder) hypot(x, y ref) ref {
	if x == absent || y == absent {
		return b.abs(max(x, y))
	}
	return b.do(opHypot, x, y)
}
