package fourier

import (
	"strconv"

	"github.com/spectro/spectro/internal/cpufft"
)

// FFT transforms real sequences of one length.
type FFT struct {
	n       int
	plan    *cpufft.DoubleRealPlan
	scratch []float64
}

// NewFFT returns an FFT for sequences of length n. It panics if n is less than 1.
func NewFFT(n int) *FFT {
	t := new(FFT)
	t.Reset(n)
	return t
}

// Len returns the length of a sequence.
func (t *FFT) Len() int { return t.n }

// Reset changes the length of a sequence to n. It panics if n is less than 1.
func (t *FFT) Reset(n int) {
	t.plan = cpufft.DoubleReal(atLeast(1, n))
	t.n, t.scratch = n, resized(t.scratch, t.plan.Scratch())
}

// Coefficients writes the first n/2+1 coefficients of seq to dst, and returns dst:
//
//	dst[k] = Σ seq[j]·exp(−2πi·jk/n)
//
// It panics unless seq has length n, and dst is nil or has length n/2+1.
func (t *FFT) Coefficients(dst []complex128, seq []float64) []complex128 {
	mustHave("sequence", len(seq), t.n)
	dst = destination(dst, t.n/2+1)
	t.plan.Forward(dst, seq, t.scratch)
	return dst
}

// Sequence writes n times the real sequence whose first coefficients are coeff to
// dst, and returns dst. It ignores the imaginary part of the first coefficient,
// and for an even n that of the last.
//
// It panics unless coeff has length n/2+1, and dst is nil or has length n.
func (t *FFT) Sequence(dst []float64, coeff []complex128) []float64 {
	mustHave("coefficients", len(coeff), t.n/2+1)
	dst = destination(dst, t.n)
	t.plan.Inverse(dst, coeff, t.scratch)
	return dst
}

// Freq returns i/n, the frequency of coefficient i in cycles a sample. It panics
// unless 0 ≤ i < n.
func (t *FFT) Freq(i int) float64 { return frequency(index(i, t.n), t.n) }

// CmplxFFT transforms complex sequences of one length.
type CmplxFFT struct {
	n       int
	plan    *cpufft.DoubleComplexPlan
	scratch []float64
}

// NewCmplxFFT returns a CmplxFFT for sequences of length n. It panics if n is less than 1.
func NewCmplxFFT(n int) *CmplxFFT {
	t := new(CmplxFFT)
	t.Reset(n)
	return t
}

// Len returns the length of a sequence.
func (t *CmplxFFT) Len() int { return t.n }

// Reset changes the length of a sequence to n. It panics if n is less than 1.
func (t *CmplxFFT) Reset(n int) {
	t.plan = cpufft.DoubleComplex(atLeast(1, n))
	t.n, t.scratch = n, resized(t.scratch, t.plan.Scratch())
}

// Coefficients writes the coefficients of seq to dst, which may be seq, and returns dst:
//
//	dst[k] = Σ seq[j]·exp(−2πi·jk/n)
//
// It panics unless seq has length n, and dst is nil or has length n.
func (t *CmplxFFT) Coefficients(dst, seq []complex128) []complex128 {
	mustHave("sequence", len(seq), t.n)
	return t.transform(dst, seq, false)
}

// Sequence writes n times the sequence whose coefficients are coeff to dst, which
// may be coeff, and returns dst:
//
//	dst[j] = Σ coeff[k]·exp(+2πi·jk/n)
//
// It panics unless coeff has length n, and dst is nil or has length n.
func (t *CmplxFFT) Sequence(dst, coeff []complex128) []complex128 {
	mustHave("coefficients", len(coeff), t.n)
	return t.transform(dst, coeff, true)
}

func (t *CmplxFFT) transform(dst, src []complex128, inverse bool) []complex128 {
	if dst = destination(dst, t.n); t.n > 0 {
		t.plan.Transform(dst, src, inverse, t.scratch)
	}
	return dst
}

// Freq returns the frequency of coefficient i in cycles a sample, from −½ up to
// but without ½. It panics unless 0 ≤ i < n.
func (t *CmplxFFT) Freq(i int) float64 {
	if 2*index(i, t.n) >= t.n {
		i -= t.n
	}
	return frequency(i, t.n)
}

// ShiftIdx returns the index of the coefficient that comes at place i when they
// are in order of frequency, with zero in the middle. It panics unless 0 ≤ i < n.
func (t *CmplxFFT) ShiftIdx(i int) int { return (index(i, t.n) + (t.n+1)/2) % t.n }

// UnshiftIdx is the inverse of ShiftIdx. It panics unless 0 ≤ i < n.
func (t *CmplxFFT) UnshiftIdx(i int) int { return (index(i, t.n) + t.n/2) % t.n }

// frequency rounds twice, as gonum does, so that the two compare equal.
func frequency(i, n int) float64 { return 1 / float64(n) * float64(i) }

func atLeast(least, n int) int {
	if n < least {
		panic("fourier: n less than " + strconv.Itoa(least))
	}
	return n
}

func index(i, n int) int {
	if i < 0 || i >= n {
		panic("fourier: index out of range")
	}
	return i
}

func mustHave(what string, got, want int) {
	if got != want {
		panic("fourier: " + what + " length mismatch")
	}
}

func destination[T float64 | complex128](dst []T, n int) []T {
	if dst == nil {
		return make([]T, n)
	}
	mustHave("destination", len(dst), n)
	return dst
}

// resized returns n dirty values, in the memory of x if that holds them.
func resized[T float64 | complex128](x []T, n int) []T {
	if n <= cap(x) {
		return x[:n]
	}
	return make([]T, n)
}
