package cpufft_test

import (
	"math"
	"math/cmplx"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/spectro/spectro/internal/butterfly"
	"github.com/spectro/spectro/internal/cpufft"
	"github.com/spectro/spectro/internal/devtest"
)

func isSmooth(n int) bool {
	for _, prime := range []int{2, 3, 5, 7, 11, 13, 17, 19} {
		for n%prime == 0 {
			n /= prime
		}
	}
	return n == 1
}

// bound is the relative L2 error allowed at a length.
func bound(n int) float64 {
	switch {
	case n&(n-1) == 0 && n <= 8192:
		return 2e-7
	case isSmooth(n):
		return 3e-7
	default:
		return 5e-7
	}
}

// dft is gonum's transform. That is quadratic in a large prime factor, so long
// rows with one are taken as a convolution of a power of two, in float64.
func dft(x []complex128) []complex128 {
	n := len(x)
	if n <= 256 || isSmooth(n) {
		return fourier.NewCmplxFFT(n).Coefficients(nil, x)
	}
	m := 1 << int(math.Ceil(math.Log2(float64(2*n))))
	a, b, plan := make([]complex128, m), make([]complex128, m), fourier.NewCmplxFFT(m)
	for j, v := range x {
		c := butterfly.Chirp(j, n)
		a[j], b[j], b[(m-j)%m] = v*c, cmplx.Conj(c), cmplx.Conj(c)
	}
	plan.Coefficients(a, a)
	for k, v := range plan.Coefficients(b, b) {
		a[k] *= v / complex(float64(m), 0)
	}
	plan.Sequence(a, a)
	for k := range x {
		a[k] *= butterfly.Chirp(k, n)
	}
	return a[:n]
}

func joined(re, im []float32) []complex128 {
	x := make([]complex128, len(re))
	for j := range x {
		x[j] = complex128(complex(re[j], im[j]))
	}
	return x
}

func appendSplit(dst []float64, x []complex128, scale float64) []float64 {
	for _, v := range x {
		dst = append(dst, scale*real(v))
	}
	for _, v := range x {
		dst = append(dst, scale*imag(v))
	}
	return dst
}

// inverseOf turns a forward transform into the inverse, whose bins run backwards.
func inverseOf(spectrum []complex128) []complex128 {
	n := len(spectrum)
	x := make([]complex128, n)
	for k, v := range spectrum {
		x[(n-k)%n] = v
	}
	return x
}

func distance(got, want []complex128) float64 {
	return devtest.RelErr(appendSplit(nil, got, 1), appendSplit(nil, want, 1))
}

func TestFloat64TransformsMatchGonum(t *testing.T) {
	for _, n := range []int{1, 2, 3, 8, 30, 49, 143, 257, 1009, 4096, 44100} {
		x := joined(devtest.Noise(1, n), devtest.Noise(2, n))
		want := fourier.NewCmplxFFT(n).Coefficients(nil, x)
		for name, got := range map[string][]complex128{"Spectrum64": cpufft.Spectrum64(x), "the tests' reference": dft(x)} {
			if e := distance(got, want); e > 1e-13 {
				t.Errorf("%s of %d is off by %.2g", name, n, e)
			}
		}
	}
}
