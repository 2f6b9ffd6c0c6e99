package kernels

import "math"

// PackFloat16 rounds x to the nearest IEEE float16s and returns them two to a
// float32, the earlier in the low bits, as [RoPE] takes them with Float16 set.
// An odd length is padded with a zero. The result is a container of bits, not
// numbers: copy it, but do no arithmetic on it.
func PackFloat16(x []float32) []float32 {
	packed := make([]float32, ceilDiv(len(x), 2))
	for i, v := range x {
		setFloat16(packed, i, v)
	}
	return packed
}

// UnpackFloat16 returns the two values in each element of packed. It is the
// inverse of [PackFloat16], and exact.
func UnpackFloat16(packed []float32) []float32 {
	x := make([]float32, 2*len(packed))
	for i := range x {
		x[i] = float16At(packed, i)
	}
	return x
}

// A float16 has a sign, 5 bits of exponent biased by 15, and 10 of fraction.
const (
	float16Sign   = 0x8000
	float16Inf    = 0x7c00
	float16Normal = 0x0400 // the least with a non-zero exponent
	float16Shift  = 23 - 10
	float16Rebias = (127 - 15) << 23
)

func float16At(packed []float32, i int) float32 {
	h := math.Float32bits(packed[i>>1]) >> (i & 1 * 16)
	sign, size := h&float16Sign<<16, h&(float16Sign-1)
	switch {
	case size < float16Normal:
		size = math.Float32bits(float32(size) * 0x1p-24)
	case size >= float16Inf:
		size = size<<float16Shift | 0xff<<23
	default:
		size = size<<float16Shift + float16Rebias
	}
	return math.Float32frombits(sign | size)
}

func setFloat16(packed []float32, i int, x float32) {
	bits := math.Float32bits(x)
	size := bits &^ (1 << 31)
	switch abs := math.Float32frombits(size); {
	case abs < 0x1p-14:
		size = uint32(math.RoundToEven(float64(abs) * 0x1p24))
	case abs < 0x1p16: // a carry out of the fraction raises the exponent, at the top to infinity
		size = (size - float16Rebias + (1<<(float16Shift-1) - 1) + size>>float16Shift&1) >> float16Shift
	case abs >= 0x1p16:
		size = float16Inf
	default:
		size = float16Inf | 0x200 // NaN
	}
	shift := i & 1 * 16
	packed[i>>1] = math.Float32frombits(math.Float32bits(packed[i>>1])&^(0xffff<<shift) | (bits>>16&float16Sign|size)<<shift)
}
