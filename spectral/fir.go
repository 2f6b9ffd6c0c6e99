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
}

// DesignFIR returns the taps of a linear-phase filter, by the Kaiser window
// method. Their number is odd, so a [Convolver] in [ModeSame] applies the
// filter without delay.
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
	taps, err := kaiserBand(half, beta, cfg.Highpass/cfg.Rate, cmp.Or(cfg.Lowpass/cfg.Rate, 0.5))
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

// narrowestBand checks the cut-offs, and returns the least distance between two
// of them, 0 Hz and the Nyquist frequency.
func (cfg FIRConfig) narrowestBand() (float64, error) {
	if err := checkRate(cfg.Rate); err != nil {
		return 0, err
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
