package meter

import (
	"fmt"
	"math"

	"github.com/spectro/spectro/spectral/iir"
)

// leastAudioRate is the lowest rate at which weightings for the ear can be made, or mean anything.
const leastAudioRate = 4000

var tooSlow = fmt.Sprintf("the weighting needs a sample rate of at least %d Hz", leastAudioRate)

// The poles of the A and C weightings in Hz, from IEC 61672-1.
const pole1, pole2, pole3, pole4 = 20.598997, 107.65265, 737.86223, 12194.217

// weightings returns the C weighting, and the filter that turns it into the A weighting.
//
// The bilinear transform would lose 6 dB at 16 kHz of a rate of 48 kHz. Here the
// poles keep their decay rates, and the zeros of the low pass are chosen to give
// the analogue gain at 0 Hz, at a fifth of the rate and at two fifths.
func weightings(rate float64) (c, toA *iir.Filter, err error) {
	poles := func(a, b float64) iir.Section {
		p, q := math.Exp(-2*math.Pi*a/rate), math.Exp(-2*math.Pi*b/rate)
		return iir.Section{B0: 1, B1: -2, B2: 1, A1: -p - q, A2: p * q}
	}
	// A section's squared gain is a quadratic in sin²(π·f/rate).
	low := poles(pole4, pole4)
	fit := func(cycles float64) (sin2, want float64) {
		sin2 = math.Pow(math.Sin(math.Pi*cycles), 2)
		p := math.Sqrt(low.A2)
		ratio := cycles * rate / pole4
		gain := ((1-p)*(1-p) + 4*p*sin2) / (1 + ratio*ratio)
		return sin2, gain * gain
	}
	span := min(1, 48000/rate) // at high rates the audible band matters most
	_, atZero := fit(0)
	s1, w1 := fit(0.2 * span)
	s2, w2 := fit(0.4 * span)
	curve := ((w2-atZero)/s2 - (w1-atZero)/s1) / (s2 - s1)
	sum, alternating := math.Sqrt(atZero), math.Sqrt(atZero+(w1-atZero)/s1+curve*(1-s1))
	outer := (sum + alternating) / 2 // B0 + B2, whose product is curve/16
	low.B0 = (outer + math.Sqrt(outer*outer-curve/4)) / 2
	low.B1, low.B2 = sum-outer, outer-low.B0
	if c, err = unitGainAt(1000/rate, poles(pole1, pole1), low); err != nil {
		return nil, nil, err
	}
	toA, err = unitGainAt(1000/rate, poles(pole2, pole3))
	return c, toA, err
}

func unitGainAt(cycles float64, sections ...iir.Section) (*iir.Filter, error) {
	f, err := iir.New(sections...)
	if err != nil {
		return nil, err
	}
	h, s := f.Response(cycles), &sections[0]
	gain := math.Hypot(real(h), imag(h))
	s.B0, s.B1, s.B2 = s.B0/gain, s.B1/gain, s.B2/gain
	return iir.New(sections...)
}

// kWeighting returns the filter of ITU-R BS.1770: a shelf for the head, and a high
// pass. The standard gives their coefficients at 48 kHz; these are the analogue
// filters whose bilinear transforms have those.
func kWeighting(rate float64) (*iir.Filter, error) {
	section := func(hz, q, high, middle float64) iir.Section {
		k := math.Tan(math.Pi * hz / rate)
		a0 := 1 + k/q + k*k
		return iir.Section{
			B0: (high + middle*k/q + k*k) / a0, B1: 2 * (k*k - high) / a0, B2: (high - middle*k/q + k*k) / a0,
			A1: 2 * (k*k - 1) / a0, A2: (1 - k/q + k*k) / a0,
		}
	}
	lift := math.Pow(10, 3.999843853973347/20)
	shelf := section(1681.974450955533, 0.7071752369554196, lift, math.Pow(lift, 0.4996667741545416))
	highPass := section(38.13547087602444, 0.5003270373238773, 1, 1)
	highPass.B0, highPass.B1, highPass.B2 = 1, -2, 1
	return iir.New(shelf, highPass)
}
