// Package vec holds the vectorised loops round the FFT.
//
// The destination comes first and may be exactly a source. Slices may have any
// length and alignment; lengths that disagree are a caller's bug and panic.
package vec

import (
	"encoding/binary"
	"math"
)

func same(a, b int) {
	if a != b {
		panic("vec: lengths differ")
	}
}

// Mul is dst[i] = a[i] * b[i].
func Mul(dst, a, b []float32) {
	same(len(dst), len(a))
	same(len(dst), len(b))
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

// Add is dst[i] = a[i] + b[i].
func Add(dst, a, b []float32) {
	same(len(dst), len(a))
	same(len(dst), len(b))
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

// MulAdd is dst[i] += a[i] * b[i].
func MulAdd(dst, a, b []float32) {
	same(len(dst), len(a))
	same(len(dst), len(b))
	for i := range dst {
		dst[i] += a[i] * b[i]
	}
}

// Max is dst[i] = max(a[i], b[i]).
func Max(dst, a, b []float32) {
	same(len(dst), len(a))
	same(len(dst), len(b))
	for i := range dst {
		dst[i] = max(a[i], b[i])
	}
}

// Scale is dst[i] = k * src[i].
func Scale(dst, src []float32, k float32) {
	same(len(dst), len(src))
	for i := range dst {
		dst[i] = k * src[i]
	}
}

// AddScaled is dst[i] += k * src[i].
func AddScaled(dst, src []float32, k float32) {
	same(len(dst), len(src))
	for i := range dst {
		dst[i] += k * src[i]
	}
}

// Power is dst[i] = gain * (re[i]*re[i] + im[i]*im[i]).
func Power(dst, re, im []float32, gain float32) {
	same(len(dst), len(re))
	same(len(dst), len(im))
	for i := range dst {
		dst[i] = gain * (re[i]*re[i] + im[i]*im[i])
	}
}

// Sqrt takes square roots.
func Sqrt(dst, src []float32) {
	same(len(dst), len(src))
	for i := range dst {
		dst[i] = float32(math.Sqrt(float64(src[i])))
	}
}

// Log10 is dst[i] = factor * log10(max(src[i], floor)).
func Log10(dst, src []float32, floor, factor float32) {
	same(len(dst), len(src))
	for i := range dst {
		dst[i] = factor * float32(math.Log10(float64(max(src[i], floor))))
	}
}

// Int16 converts little-endian PCM to ±1.
func Int16(dst []float32, src []byte) {
	same(2*len(dst), len(src))
	for i := range dst {
		dst[i] = float32(int16(binary.LittleEndian.Uint16(src[2*i:]))) / (1 << 15)
	}
}

// Int24 converts little-endian PCM to ±1.
func Int24(dst []float32, src []byte) {
	same(3*len(dst), len(src))
	for i := range dst {
		dst[i] = float32(int32(src[3*i])<<8|int32(src[3*i+1])<<16|int32(src[3*i+2])<<24) / (1 << 31)
	}
}

// Int32 converts little-endian PCM to ±1.
func Int32(dst []float32, src []byte) {
	same(4*len(dst), len(src))
	for i := range dst {
		dst[i] = float32(int32(binary.LittleEndian.Uint32(src[4*i:]))) / (1 << 31)
	}
}

// ComplexMul is dst = a*b on one split row each.
func ComplexMul(dst, a, b []float32) {
	same(len(dst), len(a))
	same(len(dst), len(b))
	n := len(dst) / 2
	for i := range n {
		re, im := a[i]*b[i]-a[n+i]*b[n+i], a[i]*b[n+i]+a[n+i]*b[i]
		dst[i] = re
		dst[n+i] = im
	}
}

// ComplexMulAdd is dst += a*b on one split row each.
func ComplexMulAdd(dst, a, b []float32) {
	same(len(dst), len(a))
	same(len(dst), len(b))
	n := len(dst) / 2
	for i := range n {
		re, im := a[i]*b[i]-a[n+i]*b[n+i], a[i]*b[n+i]+a[n+i]*b[i]
		dst[i] += re
		dst[n+i] += im
	}
}

// Dot returns the sum of a[i] * b[i].
func Dot(a, b []float32) float32 {
	same(len(a), len(b))
	var sum float64
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return float32(sum)
}

// MaxOf returns the largest value: NaN if there is one, and −Inf for no values.
func MaxOf(x []float32) float32 {
	m := float32(math.Inf(-1))
	for _, v := range x {
		m = max(m, v)
	}
	return m
}

// Deinterleave parts stereo frames into their channels.
func Deinterleave(left, right, src []float32) {
	same(len(left), len(right))
	same(2*len(left), len(src))
	for i := range left {
		left[i], right[i] = src[2*i], src[2*i+1]
	}
}
