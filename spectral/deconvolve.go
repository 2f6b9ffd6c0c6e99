package spectral

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/kernels"
)

// DeconvolverConfig describes the plan that [NewDeconvolver] makes.
type DeconvolverConfig struct {
	// Range is how many dB under its strongest frequency the reference is still
	// trusted, up to 120; 0 means 60. Weaker frequencies fade out of the result
	// rather than have their noise amplified.
	Range float64
}

// NewDeconvolver returns a plan that undoes a convolution with reference, which
// is usually a [Sweep] and has at most [MaxSweepLen] samples. Applied to a
// recording of the reference, it gives the impulse response of what lay between:
// as many samples as the recording, from lag 0 on. Its filter has the spectrum
//
//	conj(R) / (|R|² + ε·max|R|²),  ε = 10^(−Range/10)
//
// and is designed on the CPU. The plan runs on dev, or on the CPU if dev is nil.
func NewDeconvolver(dev *kernels.Device, reference []float32, cfg DeconvolverConfig) (*Convolver, error) {
	trusted := cmp.Or(cfg.Range, 60)
	if !(trusted > 0 && trusted <= 120) {
		return nil, fmt.Errorf("spectral: the range is %g dB; want above 0 and at most 120", trusted)
	}
	if len(reference) > MaxSweepLen {
		return nil, fmt.Errorf("spectral: the reference has %d samples, past the limit of %d", len(reference), MaxSweepLen)
	}
	// The inverse is the reference backwards, and rings for a while on either side.
	const leastRinging = 1 << 15
	n, err := fft.NextFastLen(len(reference) + max(len(reference), leastRinging))
	if err != nil {
		return nil, err
	}
	spectrum, scale, err := paddedSpectrum("the reference", reference, n)
	if err != nil {
		return nil, err
	}
	var peak float64
	for _, v := range spectrum {
		peak = max(peak, squaredAbs(v))
	}
	floor := peak * math.Pow(10, -trusted/10)
	for i, v := range spectrum {
		gain := scale / (squaredAbs(v) + floor)
		spectrum[i] = complex(float32(gain*float64(real(v))), float32(-gain*float64(imag(v))))
	}
	inverse, err := fft.InverseReal(spectrum, n)
	if err != nil {
		return nil, err
	}
	early := (n + len(reference)) / 2 // taps before lag 0, which have wrapped round to the end
	p, err := NewConvolver(dev, slices.Concat(inverse[n-early:], inverse[:n-early]), ConvolverConfig{})
	if err != nil {
		return nil, err
	}
	p.mode, p.origin = modeLags, early
	return p, nil
}

// paddedSpectrum returns the spectrum of scale·x padded to n samples, where
// scale brings the peak of x to 1 so that products of spectra cannot overflow.
func paddedSpectrum(name string, x []float32, n int) (spectrum []complex64, scale float64, err error) {
	if err := checkFinite(name, x); err != nil {
		return nil, 0, err
	}
	if len(x) == 0 {
		return nil, 0, fmt.Errorf("spectral: %s is empty", name)
	}
	peak := max(slices.Max(x), -slices.Min(x))
	if peak == 0 {
		return nil, 0, fmt.Errorf("spectral: %s is silent", name)
	}
	padded := make([]float32, n)
	for i, v := range x {
		padded[i] = v / peak
	}
	spectrum, err = fft.ForwardReal(padded)
	return spectrum, 1 / float64(peak), err
}

func squaredAbs(v complex64) float64 {
	re, im := float64(real(v)), float64(imag(v))
	return re*re + im*im
}
