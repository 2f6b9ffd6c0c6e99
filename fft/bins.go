package fft

import (
	"fmt"
	"math"
	"slices"
)

// Frequencies returns the frequency of each of the n bins of a complex
// transform, for samples taken at the given rate: zero, the positive ones, then
// the negative ones. For even n, bin n/2 counts as negative, as in numpy.
func Frequencies(n int, rate float64) ([]float64, error) {
	return frequencies(n, rate, n, (n+1)/2)
}

// RealFrequencies is [Frequencies] for the n/2+1 bins of a real transform of n
// samples, none of which is negative.
func RealFrequencies(n int, rate float64) ([]float64, error) {
	return frequencies(n, rate, n/2+1, n/2+1)
}

func frequencies(n int, rate float64, bins, firstNegative int) ([]float64, error) {
	if err := checkLen(n); err != nil {
		return nil, err
	}
	if !(rate > 0) || math.IsInf(rate, 0) {
		return nil, fmt.Errorf("fft: the rate is %v; want a positive, finite number", rate)
	}
	f := make([]float64, bins)
	for k := range f {
		cycles := k
		if k >= firstNegative {
			cycles -= n
		}
		f[k] = float64(cycles) * rate / float64(n)
	}
	return f, nil
}

// Shift rotates x, which has one element for each bin of a complex transform,
// so that zero frequency moves to index len(x)/2 and frequencies ascend. It is
// numpy's fftshift. For split rows and arrays, use [Plan.Shift].
func Shift[T any](x []T) { rotate(x, (len(x)+1)/2) }

// Unshift undoes [Shift], from which it differs for odd lengths.
func Unshift[T any](x []T) { rotate(x, len(x)/2) }

// Shift moves zero frequency to the middle of each spectrum in x, as [Shift]
// does, along every transformed axis that has negative frequencies. The halved
// axis of a real FFT has none, nor has a DCT.
func (p *Plan) Shift(x []float32) error { return p.shift(x, 1) }

// Unshift undoes [Plan.Shift].
func (p *Plan) Unshift(x []float32) error { return p.shift(x, 0) }

// shift rotates each axis by half its length, rounded up if up is 1.
func (p *Plan) shift(x []float32, up int) error {
	if p.empty() {
		return errEmptyPlan
	}
	if len(x)%p.srcLen[inverse] != 0 {
		return fmt.Errorf("fft: x holds %d float32s; the spectra of a %s fill a multiple of %d", len(x), p.title(), p.srcLen[inverse])
	}
	axes := p.axes
	if p.kind != complexKind {
		axes = axes[1:]
	}
	for _, axis := range axes {
		n, stride := p.bins[axis], 1
		if axis < len(p.bins)-1 {
			stride = 2 * product(p.bins[axis+1:])
		}
		for line := range slices.Chunk(x, n*stride) {
			rotate(line, (n+up)/2*stride)
		}
	}
	return nil
}

// rotate moves x[first] to the front.
func rotate[T any](x []T, first int) {
	slices.Reverse(x[:first])
	slices.Reverse(x[first:])
	slices.Reverse(x)
}

// NextFastLen returns the least length from n up that has no prime factor above
// 7. Every length works, but padding to one of these can be several times faster
// than a length with a large prime factor.
func NextFastLen(n int) (int, error) {
	if err := checkLen(n); err != nil {
		return 0, err
	}
	best := MaxLen
	for sevens := 1; sevens < best; sevens *= 7 {
		for fives := sevens; fives < best; fives *= 5 {
			for odd := fives; odd < best; odd *= 3 {
				m := odd
				for m < n {
					m *= 2
				}
				best = min(best, m)
			}
		}
	}
	return best, nil
}
