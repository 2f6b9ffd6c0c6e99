package spectral

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/spectro/spectro/kernels"
)

// SweepConfig describes a [Sweep].
type SweepConfig struct {
	Rate      float64       // the sample rate in Hz
	MinFreq   float64       // the first frequency in Hz; 0 means 20
	MaxFreq   float64       // the last; 0 means the Nyquist frequency
	Duration  time.Duration // 0 means 10 s
	Amplitude float64       // the peak, up to 1; 0 means 0.5
}

// MaxSweepLen is the most samples in a [Sweep], or in any other reference for
// [NewDeconvolver], whose filter is twice as long: 5 min 49 s at 48 kHz.
const MaxSweepLen = kernels.MaxTaps / 2

// Sweep returns a sine whose frequency rises exponentially. Played through a
// system and given to [NewStimulus], it yields the system's impulse response,
// with the harmonic distortion at negative lags and so left out. It fades in
// over its first cycle and out over its last 2 ms.
func Sweep(cfg SweepConfig) ([]float32, error) {
	if err := checkRate(cfg.Rate); err != nil {
		return nil, err
	}
	from, to := cmp.Or(cfg.MinFreq, 20), cmp.Or(cfg.MaxFreq, cfg.Rate/2)
	duration, amplitude := cmp.Or(cfg.Duration, 10*time.Second), cmp.Or(cfg.Amplitude, 0.5)
	n := math.Round(duration.Seconds() * cfg.Rate)
	growth := math.Log(to/from) / n // of the frequency's logarithm, each sample
	switch {
	case !(n >= 2 && n <= MaxSweepLen):
		return nil, fmt.Errorf("spectral: a sweep of %v is %.0f samples; want 2 to %d", duration, n, MaxSweepLen)
	case !(from > 0 && growth > 0 && growth*n < 100 && to <= cfg.Rate/2):
		return nil, fmt.Errorf("spectral: the sweep runs from %g Hz to %g Hz; want it to rise from above 0 to at most the Nyquist frequency, %g Hz", from, to, cfg.Rate/2)
	case !(amplitude > 0 && amplitude <= 1):
		return nil, fmt.Errorf("spectral: the amplitude is %g; want above 0 and at most 1", amplitude)
	}
	rise, fall := min(cfg.Rate/from, n/10), min(0.002*cfg.Rate, n/10)
	x := make([]float32, int(n))
	for i := range x {
		t := float64(i)
		cycles := from / cfg.Rate * math.Expm1(growth*t) / growth
		x[i] = float32(amplitude * fadeIn(t/rise) * fadeIn((n-1-t)/fall) * math.Sin(2*math.Pi*cycles))
	}
	return x, nil
}
