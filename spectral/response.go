package spectral

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/spectro/spectro/fft"
)

// A Response is a system's frequency response, in bins from 0 Hz to the Nyquist frequency.
type Response struct {
	Step float64      // the Hz from one bin to the next
	H    []complex128 // the gain and the phase; a delay has a negative phase

	// Delay is the seconds by which the main sound is late in H.
	Delay float64
	// Lowest is the frequency below which a gate has left too little to measure.
	Lowest float64

	GroupDelay []float64 // in seconds, and NaN where H is 0; only from [NewResponse]
	Coherence  []float64 // only from [CrossSpectrum.Response]
}

// ResponseConfig holds the settings of [NewResponse].
type ResponseConfig struct {
	Rate float64 // the sample rate in Hz
	// N is the FFT size, which sets the bins but cuts nothing off. 0 means a
	// power of two that holds the response, and is at least 8192.
	N int
	// Gate keeps only so many seconds after the direct sound, to shut out
	// reflections, and as many before it. The outer quarter of each side is
	// tapered. 0 keeps everything.
	Gate float64
}

// NewResponse returns the frequency response of an impulse response, whose
// first sample is time 0. Silence is an error. It runs on the CPU.
func NewResponse(impulse []float32, cfg ResponseConfig) (*Response, error) {
	if err := cmp.Or(checkRate(cfg.Rate), checkFinite("the impulse response", impulse)); err != nil {
		return nil, err
	}
	gate := cfg.Gate * cfg.Rate
	switch peak, _ := peakOf(impulse); {
	case peak == 0:
		return nil, errors.New("spectral: the impulse response is silent")
	case cfg.Gate != 0 && !(gate >= 4):
		return nil, fmt.Errorf("spectral: the gate is %g s; want at least 4 samples, %.3g s, or 0 for none", cfg.Gate, 4/cfg.Rate)
	case cfg.N < 0 || cfg.N == 1 || cfg.N > fft.MaxLen:
		return nil, fmt.Errorf("spectral: the FFT size is %d; want 2 to %d", cfg.N, fft.MaxLen)
	}
	direct, from, weight := directSound(impulse), 0, unweighted
	r := &Response{Delay: float64(direct) / cfg.Rate}
	if gate > 0 {
		if after := float64(len(impulse) - direct); 0.75*gate < after {
			r.Lowest = 1 / cfg.Gate
		}
		from = int(max(float64(direct)-gate, 0))
		impulse = impulse[from:int(min(float64(direct)+gate+1, float64(len(impulse))))]
		weight = func(i int) float64 { return fadeIn(4 * (1 - math.Abs(float64(from+i-direct))/gate)) }
	}
	n := cmp.Or(cfg.N, min(transformLen(max(len(impulse), 8192)), 1<<22))
	timed, err := spectrumOf(impulse, n, func(i int) float64 { return weight(i) * float64(from+i-direct) })
	if err != nil {
		return nil, err
	}
	if r.H, err = spectrumOf(impulse, n, weight); err != nil {
		return nil, err
	}
	r.Step, r.GroupDelay = cfg.Rate/float64(n), make([]float64, len(r.H))
	for k, h := range r.H {
		if r.GroupDelay[k] = math.NaN(); h != 0 {
			r.GroupDelay[k] = r.Delay + real(timed[k]/h)/cfg.Rate
		}
	}
	turn(r.H, -float64(from)/float64(n))
	return r, nil
}

// directSound returns the index of the direct sound in an impulse response: the
// first crest within 20 dB of the peak that is not the ringing before a higher
// one. A reflection may be louder.
func directSound(impulse []float32) int {
	peak, top := peakOf(impulse)
	at := max(slices.IndexFunc(impulse[:top:top], func(v float32) bool { return max(v, -v) >= 0.1*peak }), -1)
	if at < 0 {
		return top
	}
	for {
		const ringing = 16 // samples
		_, ahead := peakOf(impulse[at:min(at+ringing, len(impulse))])
		if ahead == 0 {
			return at
		}
		at += ahead
	}
}

// turn advances the phase of bin k by k times so many cycles.
func turn(h []complex128, cycles float64) {
	for k := 0; k < len(h) && cycles != 0; k++ {
		h[k] *= cmplx.Rect(1, 2*math.Pi*math.Remainder(float64(k)*cycles, 1))
	}
}

// Frequencies returns the frequency of each bin in Hz.
func (r *Response) Frequencies() []float64 {
	hz := make([]float64, len(r.H))
	for k := range hz {
		hz[k] = float64(k) * r.Step
	}
	return hz
}

// Advance takes a delay of so many seconds out of the response.
func (r *Response) Advance(seconds float64) {
	turn(r.H, seconds*r.Step)
	r.Delay -= seconds
	for k := range r.GroupDelay {
		r.GroupDelay[k] -= seconds
	}
}

// Smooth averages over a band of so many octaves, such as 1.0/3, round each
// bin. The gain becomes the root of the mean power. The phase and the group
// delay are weighted by the gain, and Delay stays in them as it was.
func (r *Response) Smooth(octaves float64) error {
	if err := checkSmoothing(octaves); err != nil || octaves == 0 {
		return err
	}
	delay, power := r.Delay, powers(r.H)
	r.Advance(delay)
	defer r.Advance(-delay)
	mean := smoothedReals(power, octaves)
	r.H = smoothed(r.H, octaves, func(v complex128, k float64) complex128 { return v * complex(k, 0) })
	for k, h := range r.H {
		r.H[k] = cmplx.Rect(math.Sqrt(mean[k]), cmplx.Phase(h))
	}
	r.Coherence = smoothedReals(r.Coherence, octaves)
	if len(r.GroupDelay) == len(power) {
		for k, p := range power {
			if p > 0 {
				power[k] *= r.GroupDelay[k]
			}
		}
		for k, moment := range smoothedReals(power, octaves) {
			r.GroupDelay[k] = moment / mean[k]
		}
	}
	return nil
}
