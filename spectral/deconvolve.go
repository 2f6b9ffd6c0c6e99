package spectral

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/kernels"
)

// DeconvolverConfig describes a deconvolution.
type DeconvolverConfig struct {
	// Range is how many dB under its strongest frequency the reference is still
	// trusted, up to 120; 0 means 60. Weaker frequencies fade out of the result
	// rather than have their noise amplified.
	Range float64
}

// NewDeconvolver returns a plan that undoes a convolution with reference, which
// is usually a [Sweep] and has at most [MaxSweepLen] samples. Applied to a
// recording of the reference, it gives as many samples as the recording, from
// lag 0 on. That is the impulse response of what lay between if the recording
// has some latency; [Stimulus.Impulse] gives the whole response in any case.
// The filter has the spectrum
//
//	conj(R)·|R|² / (|R|⁴ + (ε·max|R|²)²),  ε = 10^(−Range/10)
//
// and is designed on the CPU. The plan runs on dev, or on the CPU if dev is nil.
func NewDeconvolver(dev *kernels.Device, reference []float32, cfg DeconvolverConfig) (*Convolver, error) {
	inverse, err := invert(reference, cfg)
	if err != nil {
		return nil, err
	}
	return inverse.plan(dev)
}

// An inverse is the filter that undoes a reference.
type inverse struct {
	taps   []float32
	origin int       // the tap at lag 0
	trust  []float32 // for each bin of len(taps) points, the gain of the reference and the filter together
}

func invert(reference []float32, cfg DeconvolverConfig) (inverse, error) {
	trusted := cmp.Or(cfg.Range, 60)
	if !(trusted > 0 && trusted <= 120) {
		return inverse{}, fmt.Errorf("spectral: the range is %g dB; want above 0 and at most 120", trusted)
	}
	if len(reference) > MaxSweepLen {
		return inverse{}, fmt.Errorf("spectral: the reference has %d samples, past the limit of %d", len(reference), MaxSweepLen)
	}
	// The inverse is the reference backwards, and rings for a while on either side.
	const leastRinging = 1 << 15
	n, err := fft.NextFastLen(len(reference) + max(len(reference), leastRinging))
	if err != nil {
		return inverse{}, err
	}
	padded := make([]float32, n)
	scale, err := normalise(padded, "the reference", reference)
	if err != nil {
		return inverse{}, err
	}
	spectrum, err := fft.ForwardReal(padded)
	if err != nil {
		return inverse{}, err
	}
	var peak float64
	for _, v := range spectrum {
		peak = max(peak, squaredAbs(v))
	}
	floor, trust := peak*math.Pow(10, -trusted/10), make([]float32, len(spectrum))
	for i, v := range spectrum {
		power := squaredAbs(v)
		gain := power / (power*power + floor*floor)
		spectrum[i], trust[i] = complex(float32(gain*float64(real(v))), float32(-gain*float64(imag(v)))), float32(gain*power)
	}
	taps, err := fft.InverseReal(spectrum, n)
	if err != nil {
		return inverse{}, err
	}
	for i, v := range taps {
		taps[i] = float32(scale * float64(v))
	}
	if checkFinite("", taps) != nil {
		return inverse{}, errors.New("spectral: the reference is too faint for float32 to hold its inverse")
	}
	early := (n + len(reference)) / 2 // taps before lag 0, which have wrapped round to the end
	return inverse{slices.Concat(taps[n-early:], taps[:n-early]), early, trust}, nil
}

// plan returns the convolver that gives the lags from 0 on.
func (v inverse) plan(dev *kernels.Device) (*Convolver, error) {
	p, err := NewConvolver(dev, v.taps, ConvolverConfig{})
	if err != nil {
		return nil, err
	}
	p.mode, p.origin = modeLags, v.origin
	return p, nil
}
