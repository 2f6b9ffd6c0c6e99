// Package reference computes Fourier transforms in float64, sharing no code
// with either back end, for tests and benchmarks to measure errors against.
package reference

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/dsp/fourier"
)

// Transform replaces x, which holds whole arrays of the given shape, by gonum's
// unscaled forward DFT along each of the axes.
func Transform(x []complex128, shape []int, axes ...int) {
	for _, axis := range axes {
		n, stride := shape[axis], 1
		for _, size := range shape[axis+1:] {
			stride *= size
		}
		plan, line := fourier.NewCmplxFFT(n), make([]complex128, n)
		for i := range len(x) / n {
			start := i/stride*stride*n + i%stride
			for j := range line {
				line[j] = x[start+j*stride]
			}
			for k, v := range plan.Coefficients(line, line) {
				x[start+k*stride] = v
			}
		}
	}
}

// SampledError estimates the relative L2 error of got as the first len(got)
// bins of the unscaled forward DFT of x. It takes seeded samples of a direct
// DFT, so it costs a few dozen passes over x at any length, primes included.
func SampledError(got, x []complex128) float64 {
	// A comb is the bins that are n/teeth apart; one pass gives them all.
	n, teeth := len(x), min(len(x), 256)
	for n%teeth != 0 {
		teeth--
	}
	spacing := n / teeth
	combs := min(spacing, max(8, min(512, 1<<27/n), 32/teeth), max(8, 1024/teeth))
	rng := rand.New(rand.NewPCG(uint64(n), 0))
	squares, counts := make([]float64, combs), make([]int, combs)
	var wg sync.WaitGroup
	for i := range combs {
		first := (i*min(spacing, len(got)) + rng.IntN(min(spacing, len(got)))) / combs
		wg.Go(func() {
			for j, want := range comb(x, first, teeth) {
				if k := first + j*spacing; k < len(got) {
					squares[i] += norm(got[k] - want)
					counts[i]++
				}
			}
		})
	}
	wg.Wait()

	// By Parseval's theorem a bin's mean square is the energy of x.
	var energy, square, count float64
	for _, v := range x {
		energy += norm(v)
	}
	for i := range combs {
		square, count = square+squares[i], count+float64(counts[i])
	}
	return math.Sqrt(square / count / energy)
}

// comb returns bins first, first+n/teeth, first+2n/teeth, … of the DFT of x,
// by shifting bin first to zero and folding x down to teeth points.
func comb(x []complex128, first, teeth int) []complex128 {
	n := int64(len(x))
	root := func(j int) complex128 {
		return cmplx.Rect(1, -2*math.Pi*float64(int64(j)*int64(first)%n)/float64(n))
	}
	folded := make([]complex128, teeth)
	step, w, at := root(1), complex128(1), 0
	for j, v := range x {
		if j%1024 == 0 { // before the product's rounding errors add up
			w = root(j)
		}
		folded[at] += v * w
		w *= step
		if at++; at == teeth {
			at = 0
		}
	}
	Transform(folded, []int{teeth}, 0)
	return folded
}

// Error returns ‖got − want‖ / ‖want‖.
func Error(got, want []complex128) float64 {
	var square, energy float64
	for i, w := range want {
		square, energy = square+norm(got[i]-w), energy+norm(w)
	}
	return math.Sqrt(square / energy)
}

// Complex returns real values as complex ones.
func Complex(x []float32) []complex128 {
	out := make([]complex128, len(x))
	for i, v := range x {
		out[i] = complex(float64(v), 0)
	}
	return out
}

func norm(v complex128) float64 { return real(v)*real(v) + imag(v)*imag(v) }
