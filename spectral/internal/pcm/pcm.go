// Package pcm converts samples that each have their own bytes.
package pcm

import (
	"encoding/binary"
	"math"
	"slices"
)

// A Kind is a way to spell a number.
type Kind int

// The kinds.
const (
	Signed Kind = iota
	Unsigned
	Float
	ALaw
	MuLaw
)

// A Format says how one sample is stored. Its value is (stored − Zero) × Scale.
type Format struct {
	Kind      Kind
	Width     int // in bytes
	BigEndian bool
	Zero      float64
	Scale     float64
}

// New returns the format with full scale at ±1: integers are divided by
// 2^(bits−1), after unsigned ones are centred.
func New(kind Kind, width int, bigEndian bool) Format {
	f := Format{Kind: kind, Width: width, BigEndian: bigEndian, Scale: math.Ldexp(1, 1-8*width)}
	switch kind {
	case Unsigned:
		f.Zero = 1 / f.Scale
	case Float:
		f.Scale = 1
	case ALaw, MuLaw:
		f.Scale = 0x1p-15
	}
	return f
}

// NumPy returns the format of a NumPy type's values, or of one part if they are
// complex. Unsigned integers are not centred.
func NumPy(letter byte, size int, bigEndian bool) Format {
	switch letter {
	case 'c':
		return New(Float, size/2, bigEndian)
	case 'f':
		return New(Float, size, bigEndian)
	case 'i':
		return New(Signed, size, bigEndian)
	}
	return Format{Kind: Unsigned, Width: size, BigEndian: bigEndian, Scale: 1}
}

// Exact converts the samples at the start of src to fill dst. Only integers of 64 bits are rounded.
func (f Format) Exact(dst []float64, src []byte) {
	unused := uint(64 - 8*f.Width)
	for i := range dst {
		var b [8]byte
		copy(b[:], src[i*f.Width:(i+1)*f.Width])
		bits := binary.LittleEndian.Uint64(b[:])
		if f.BigEndian {
			bits = binary.BigEndian.Uint64(b[:]) >> unused
		}
		var x float64
		switch {
		case f.Kind == Signed:
			x = float64(int64(bits<<unused) >> unused)
		case f.Kind == Unsigned:
			x = float64(bits)
		case f.Kind != Float:
			x = expand(f.Kind, b[0])
		case f.Width == 2:
			x = half(uint16(bits))
		case f.Width == 4:
			x = float64(math.Float32frombits(uint32(bits)))
		default:
			x = math.Float64frombits(bits)
		}
		dst[i] = (x - f.Zero) * f.Scale
	}
}

// half returns the value of a 16-bit float.
func half(bits uint16) float64 {
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	x := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		x = math.Inf(1)
	case exponent == 31:
		x = math.NaN()
	}
	if bits>>15 == 1 {
		return -x
	}
	return x
}

// expand returns the 16-bit value of an A-law or mu-law sample (ITU-T G.711): a
// sign, a 3-bit exponent and a 4-bit mantissa, with some or all bits inverted.
// Mu-law has two zeros, as floats do.
func expand(kind Kind, b byte) float64 {
	var x int
	if kind == ALaw {
		code := int(b) ^ 0x55
		x = code&15<<4 + 8
		if exponent := code >> 4 & 7; exponent > 0 {
			x = (x + 256) << (exponent - 1)
		}
	} else {
		const bias = 0x84
		code := ^int(b)
		x = (code&15<<3+bias)<<(code>>4&7) - bias
	}
	if b < 0x80 {
		return -float64(x)
	}
	return float64(x)
}

// Compand returns the A-law or mu-law sample that is nearest to x.
func Compand(kind Kind, x float64) byte {
	// With its inverted bits put right, a code rises with the magnitude.
	inverted, levels := byte(0x55), &aLawLevels
	if kind == MuLaw {
		inverted, levels = 0x7f, &muLawLevels
	}
	size := math.Abs(x) * 0x1p15
	i, _ := slices.BinarySearch(levels[:], size)
	if i == len(levels) || i > 0 && size-levels[i-1] < levels[i]-size {
		i--
	}
	if math.Signbit(x) {
		return byte(i) ^ inverted
	}
	return byte(i) ^ inverted | 0x80
}

var aLawLevels, muLawLevels = levelsOf(ALaw, 0x55), levelsOf(MuLaw, 0x7f)

func levelsOf(kind Kind, inverted byte) (levels [128]float64) {
	for i := range levels {
		levels[i] = expand(kind, byte(i)^inverted|0x80)
	}
	return levels
}
