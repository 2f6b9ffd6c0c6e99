package vec

import "math"

// The loops that the steps of a formula need.

// Quotient is dst[i] = a[i] / b[i].
func Quotient(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] / b[i]
	}
}

// ProductPlus is dst[i] = a[i]*b[i] + c[i].
func ProductPlus(dst, a, b, c []float32) {
	a, b, c = a[:len(dst)], b[:len(dst)], c[:len(dst)]
	for i := range dst {
		dst[i] = a[i]*b[i] + c[i]
	}
}

// Floor is dst[i] = ⌊src[i]⌋.
func Floor(dst, src []float32) {
	for i, v := range src[:len(dst)] {
		dst[i] = float32(math.Floor(float64(v)))
	}
}

// CopySign gives dst[i] the size of size[i] and the sign of sign[i].
func CopySign(dst, size, sign []float32) {
	size, sign = size[:len(dst)], sign[:len(dst)]
	for i := range dst {
		dst[i] = math.Float32frombits(math.Float32bits(size[i])&^(1<<31) | math.Float32bits(sign[i])&(1<<31))
	}
}

// IfLess is dst[i] = yes[i] where a[i] < b[i], and elsewhere no[i].
func IfLess(dst, a, b, yes, no []float32) {
	for i := range dst {
		v := no[i]
		if a[i] < b[i] {
			v = yes[i]
		}
		dst[i] = v
	}
}

// IfAtMost is dst[i] = yes[i] where a[i] ≤ b[i], and elsewhere no[i].
func IfAtMost(dst, a, b, yes, no []float32) {
	for i := range dst {
		v := no[i]
		if a[i] <= b[i] {
			v = yes[i]
		}
		dst[i] = v
	}
}

// Unit is dst[i] = 2^−e, where e is the exponent of src[i], kept within ±126.
func Unit(dst, src []float32) {
	for i, v := range src[:len(dst)] {
		dst[i] = math.Float32frombits((254 - min(max(math.Float32bits(v)>>23&0xff, 1), 253)) << 23)
	}
}

// Exponent is dst[i] = log₂ src[i], for normal powers of two.
func Exponent(dst, src []float32) {
	for i, v := range src[:len(dst)] {
		dst[i] = float32(int32(math.Float32bits(v)>>23) - 127)
	}
}

// Power2 is dst[i] = 2^src[i], for whole numbers from −126 to 127.
func Power2(dst, src []float32) {
	for i, v := range src[:len(dst)] {
		dst[i] = math.Float32frombits(math.Float32bits(v+(0x1p23+127)) << 23)
	}
}
