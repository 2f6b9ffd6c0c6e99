package spectral

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral/window"
)

// FIRConfig describes a filter for [DesignFIR]. Frequencies are in Hz, and the
// gain at a cut-off is one half (−6 dB). One cut-off gives a low pass or a high
// pass, and both give a band pass.
type FIRConfig struct {
	Rate     float64 // the sample rate
	Highpass float64 // pass what lies above this; 0 for no lower edge
	Lowpass  float64 // pass what lies below this; 0 for no upper edge
	BandStop bool    // reject the band between the two cut-offs instead

	// Attenuation is how far down the stop band is, from 20 to 140 dB; 0 means
	// 100. The pass band's ripple is as small as what the stop band lets through.
	Attenuation float64

	// Transition is the width of the slope centred on each cut-off. 0 means a
	// fifth of the narrowest band that the cut-offs divide the spectrum into.
	Transition float64

	// IQ designs a filter for complex signals, whose taps are a split row. Its band
	// runs from Highpass to Lowpass, which may be negative or 0, and from minus to
	// plus the Nyquist frequency at most.
	IQ bool

	// Envelope designs the band pass twice over, in phase and in quadrature, one
	// filter after the other. A [FIR] then gives the band's envelope: the magnitude of the pair.
	Envelope bool
}

// DesignFIR returns the taps of a linear-phase filter, by the Kaiser window
// method. Their number is odd, so a [FIR], or a [Convolver] in [ModeSame],
// applies the filter without delay.
func DesignFIR(cfg FIRConfig) ([]float32, error) {
	narrowest, err := cfg.narrowestBand()
	if err != nil {
		return nil, err
	}
	attenuation, transition := cmp.Or(cfg.Attenuation, 100), cmp.Or(cfg.Transition, narrowest/5)
	if !(attenuation >= 20 && attenuation <= 140) {
		return nil, fmt.Errorf("spectral: the attenuation is %g dB; want 20 to 140", attenuation)
	}
	if !(transition > 0 && transition <= narrowest) {
		return nil, fmt.Errorf("spectral: the transition is %g Hz wide; want above 0 and at most the narrowest band, %g Hz", transition, narrowest)
	}
	// Kaiser's formulas are estimates for a lone edge. The ripples of a second
	// edge, or of an edge's mirror image, can add 6 dB.
	const margin = 8
	span, beta := kaiserDesign(attenuation+margin, transition/cfg.Rate)
	if span+3 > kernels.MaxTaps {
		return nil, fmt.Errorf("spectral: a transition of %g Hz needs %.0f taps, past the limit of %d; widen it", transition, span, kernels.MaxTaps)
	}
	half := int(math.Ceil(span / 2))
	taps, err := cfg.bandPass(half, beta)
	if err != nil {
		return nil, err
	}
	if cfg.BandStop {
		for i := range taps {
			taps[i] = -taps[i]
		}
		taps[half]++
	}
	return fft.Convert[float32](nil, taps)
}

// bandPass returns 2·half+1 taps. Complex ones are a low pass, moved to the middle of the band.
func (cfg FIRConfig) bandPass(half int, beta float64) ([]float64, error) {
	low, high := cfg.Highpass/cfg.Rate, cfg.Lowpass/cfg.Rate
	if !cfg.IQ && !cfg.Envelope {
		return kaiserBand(half, beta, low, cmp.Or(high, 0.5))
	}
	re, err := kaiserBand(half, beta, 0, (high-low)/2)
	im := make([]float64, len(re))
	for i, v := range re {
		if cfg.Envelope {
			v *= 2 // for the negative frequencies that it drops
		}
		sin, cos := math.Sincos(math.Pi * (low + high) * float64(i-half))
		re[i], im[i] = v*cos, v*sin
	}
	return append(re, im...), err
}

// narrowestIQBand is narrowestBand on the circle of an I/Q signal's frequencies, which the band parts in two.
func (cfg FIRConfig) narrowestIQBand() (float64, error) {
	width := cfg.Lowpass - cfg.Highpass
	if !(cfg.Highpass >= -cfg.Rate/2 && cfg.Lowpass <= cfg.Rate/2 && width > 0 && width < cfg.Rate) {
		return 0, fmt.Errorf("spectral: the band runs from %g to %g Hz; want a part of %g to %g Hz, the lower edge first", cfg.Highpass, cfg.Lowpass, -cfg.Rate/2, cfg.Rate/2)
	}
	return min(width, cfg.Rate-width), nil
}

// narrowestBand checks the cut-offs, and returns the least distance between two
// of them, 0 Hz and the Nyquist frequency.
func (cfg FIRConfig) narrowestBand() (float64, error) {
	if err := checkRate(cfg.Rate); err != nil {
		return 0, err
	}
	if cfg.Envelope && (cfg.IQ || cfg.BandStop || cfg.Highpass == 0 || cfg.Lowpass == 0) {
		return 0, errors.New("spectral: an envelope needs a band pass of a real signal, with both cut-offs")
	}
	if cfg.IQ {
		return cfg.narrowestIQBand()
	}
	nyquist, narrowest := cfg.Rate/2, math.Inf(1)
	for _, cutoff := range []float64{cfg.Highpass, cfg.Lowpass} {
		if !(cutoff >= 0 && cutoff < nyquist) {
			return 0, fmt.Errorf("spectral: the cut-off is %g Hz; want it between 0 and the Nyquist frequency, %g Hz", cutoff, nyquist)
		}
		if cutoff > 0 {
			narrowest = min(narrowest, cutoff, nyquist-cutoff)
		}
	}
	both := cfg.Highpass > 0 && cfg.Lowpass > 0
	switch {
	case cfg.Highpass == 0 && cfg.Lowpass == 0:
		return 0, errors.New("spectral: the filter has no cut-off; set Highpass, Lowpass or both")
	case cfg.BandStop && !both:
		return 0, errors.New("spectral: a band stop needs both cut-offs")
	case both && cfg.Highpass >= cfg.Lowpass:
		return 0, fmt.Errorf("spectral: the high-pass cut-off, %g Hz, is not below the low-pass one, %g Hz, so there is no band between them", cfg.Highpass, cfg.Lowpass)
	case both:
		narrowest = min(narrowest, cfg.Lowpass-cfg.Highpass)
	}
	return narrowest, nil
}

// kaiserDesign returns Kaiser's estimates of the span in samples and the shape
// of a window, for an attenuation above 21 dB and a transition in cycles a sample.
func kaiserDesign(attenuation, transition float64) (span, beta float64) {
	beta = 0.1102 * (attenuation - 8.7)
	if attenuation < 50 {
		beta = 0.5842*math.Pow(attenuation-21, 0.4) + 0.07886*(attenuation-21)
	}
	return (attenuation - 7.95) / (2.285 * 2 * math.Pi * transition), beta
}

// kaiserBand returns 2·half+1 taps of the ideal filter that passes from low to
// high cycles a sample, under a Kaiser window.
func kaiserBand(half int, beta, low, high float64) ([]float64, error) {
	taps, err := window.Kaiser(beta).Symmetric().Values(2*half + 1)
	for i := range taps {
		t := 2 * float64(i-half)
		taps[i] *= 2 * (high*sinc(high*t) - low*sinc(low*t))
	}
	return taps, err
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}
