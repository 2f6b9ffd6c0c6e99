package formula

import (
	"math"

	"github.com/spectro/spectro/internal/vec"
)

// turnBits is the binary expansion of 1/2π, after one word of zeros.
var turnBits = [...]uint32{0, 0x28be60db, 0x9391054a, 0x7f09d5f4, 0x7d4d3770, 0x36d8a566, 0x4f10e410}

// wrap does opWrap, as the function of that name in map_steps.wgsl does. An
// angle is m·2^e with m whole. Only the bits of 1/2π from place e on add to its
// fraction of a turn, and 64 of them give that to 2^−32 (Payne and Hanek).
func wrap(dst, src []float32) {
	copy(dst, src)
	if vec.Dot(dst, dst) < wrapFrom*wrapFrom {
		return
	}
	for i, x := range dst {
		bits := math.Float32bits(x)
		switch exponent := bits >> 23 & 0xff; {
		case x > -wrapFrom && x < wrapFrom:
		case exponent == 0xff:
			dst[i] = float32(math.NaN())
		default:
			place := exponent - 150 + 32
			words, shift := turnBits[place/32:], place%32
			window := (uint64(words[0])<<32|uint64(words[1]))<<shift | uint64(words[2])>>(32-shift)
			turns := int32(uint64(bits&0x7fffff|0x800000) * window >> 32)
			if x < 0 {
				turns = -turns
			}
			dst[i] = float32(turns) * (2 * math.Pi / (1 << 32))
		}
	}
}
