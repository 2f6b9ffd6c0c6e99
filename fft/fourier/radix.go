package fourier

import (
	"math/bits"
	"strconv"
	"sync"
)

// CoefficientsRadix2 is [CmplxFFT.Coefficients] in place, and returns seq. It
// panics unless the length is 0 or a power of 2. Goroutines may call it at once.
func CoefficientsRadix2(seq []complex128) []complex128 { return inPlace(seq, 2, false) }

// SequenceRadix2 is the same for [CmplxFFT.Sequence].
func SequenceRadix2(coeff []complex128) []complex128 { return inPlace(coeff, 2, true) }

// CoefficientsRadix4 is [CoefficientsRadix2] for powers of 4 only.
func CoefficientsRadix4(seq []complex128) []complex128 { return inPlace(seq, 4, false) }

// SequenceRadix4 is [SequenceRadix2] for powers of 4 only.
func SequenceRadix4(coeff []complex128) []complex128 { return inPlace(coeff, 4, true) }

// PadRadix2 returns x if its length is 0 or a power of 2, and otherwise a copy
// with zeros up to the next power.
func PadRadix2(x []complex128) []complex128 { return pad(x, 2) }

// PadRadix4 is [PadRadix2] for powers of 4.
func PadRadix4(x []complex128) []complex128 { return pad(x, 4) }

// TrimRadix2 cuts x after the greatest power of 2 that it holds.
func TrimRadix2(x []complex128) (even, remains []complex128) { return trim(x, 2) }

// TrimRadix4 is [TrimRadix2] for powers of 4.
func TrimRadix4(x []complex128) (even, remains []complex128) { return trim(x, 4) }

// powerWithin returns the greatest power of a radix, 2 or 4, that is at most n, or 0 for 0.
func powerWithin(n, radix int) int {
	if n == 0 {
		return 0
	}
	exponent := bits.Len(uint(n)) - 1
	return 1 << (exponent - exponent%(radix/2))
}

func pad(x []complex128, radix int) []complex128 {
	power := powerWithin(len(x), radix)
	if power == len(x) {
		return x
	}
	padded := make([]complex128, radix*power)
	copy(padded, x)
	return padded
}

func trim(x []complex128, radix int) (even, remains []complex128) {
	if len(x) == 0 {
		return x, nil
	}
	power := powerWithin(len(x), radix)
	return x[:power], x[power:]
}

// idle holds transforms between calls of inPlace, by the bits in their length.
var idle [bits.UintSize]sync.Pool

func inPlace(x []complex128, radix int, inverse bool) []complex128 {
	if powerWithin(len(x), radix) != len(x) {
		r := strconv.Itoa(radix)
		panic("fourier: radix-" + r + " fft called with non-power " + r + " length")
	}
	if len(x) == 0 {
		return x
	}
	pool := &idle[bits.Len(uint(len(x)))]
	t, ok := pool.Get().(*CmplxFFT)
	if !ok {
		t = NewCmplxFFT(len(x))
	}
	t.transform(x, x, inverse)
	pool.Put(t)
	return x
}
