package spectral

import (
	"fmt"
	"math"

	"github.com/spectro/spectro/fft"
)

// peakOf returns the greatest magnitude in x, and the first index that has it.
func peakOf(x []float32) (peak float32, at int) {
	for i, v := range x {
		if v > peak || -v > peak {
			peak, at = max(v, -v), i
		}
	}
	return peak, at
}

func meanOf(x []float32) (mean float64) {
	for _, v := range x {
		mean += float64(v)
	}
	return mean / float64(max(len(x), 1))
}

func energyOf(x []float32) (sum float64) {
	for _, v := range x {
		sum += float64(v) * float64(v)
	}
	return sum
}

func squaredAbs(v complex64) float64 {
	re, im := float64(real(v)), float64(imag(v))
	return re*re + im*im
}

// fadeIn is half a Hann window, which rises from 0 at 0 to 1 at 1.
func fadeIn(part float64) float64 {
	if part >= 1 {
		return 1
	}
	return 0.5 - 0.5*math.Cos(math.Pi*max(part, 0))
}

// normalise fills dst with scale·x and then zeros, where scale brings the peak of
// x to 1 so that products of spectra can neither overflow nor vanish.
func normalise(dst []float32, name string, x []float32) (scale float64, err error) {
	if err := checkFinite(name, x); err != nil {
		return 0, err
	}
	if len(x) == 0 {
		return 0, fmt.Errorf("spectral: %s is empty", name)
	}
	peak, _ := peakOf(x)
	if peak == 0 {
		return 0, fmt.Errorf("spectral: %s is silent", name)
	}
	for i, v := range x {
		dst[i] = v / peak
	}
	clear(dst[len(x):])
	return 1 / float64(peak), nil
}

// spectrumOf returns n/2+1 bins of the spectrum of weight(i)·x[i], at any scale.
// Samples past n wrap round, which leaves the values at those bins as they are.
func spectrumOf(x []float32, n int, weight func(i int) float64) ([]complex128, error) {
	peak, _ := peakOf(x)
	scale, folded := max(float64(peak), math.SmallestNonzeroFloat32), make([]float32, n)
	for i, v := range x {
		folded[i%n] += float32(weight(i) * float64(v) / scale)
	}
	bins, err := fft.ForwardReal(folded)
	spectrum := make([]complex128, len(bins))
	for k, v := range bins {
		spectrum[k] = complex(scale*float64(real(v)), scale*float64(imag(v)))
	}
	return spectrum, err
}

// powerSpectrumOf returns the squared magnitudes of spectrumOf.
func powerSpectrumOf(x []float32, n int, weight func(i int) float64) ([]float64, error) {
	spectrum, err := spectrumOf(x, n, weight)
	return powers(spectrum), err
}

func powers(spectrum []complex128) []float64 {
	power := make([]float64, len(spectrum))
	for k, v := range spectrum {
		power[k] = real(v)*real(v) + imag(v)*imag(v)
	}
	return power
}

func unweighted(int) float64 { return 1 }

// transformLen returns the least power of two that is at least n.
func transformLen(n int) int {
	size := 2
	for size < n {
		size *= 2
	}
	return size
}

// appendLast appends chunk to x, in memory that does not grow: only the last n samples of the result count.
func appendLast(x, chunk []float32, n int) []float32 {
	if x = append(x, chunk[max(0, len(chunk)-n):]...); len(x) > 2*n {
		x = x[:copy(x, x[len(x)-n:])]
	}
	return x
}
