package spectral

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/spectro/spectro/fft"
)

// DelayConfig holds the settings of [Delay].
type DelayConfig struct {
	MaxLag int // the furthest to search, in samples either way; 0 means no limit
}

// Delay returns how many samples later than in reference the same sound comes
// in measured, to a fraction of a sample; it is negative if measured leads.
// The signals may differ in length and polarity, and together have at most
// [fft.MaxLen] samples. Silence is an error. It runs on the CPU.
//
// The method is GCC-PHAT: a cross-correlation in which every frequency has the
// same weight, which keeps the peak sharp for coloured sound and in reverberant
// rooms. Frequencies 60 dB or more under the strongest count for less.
func Delay(reference, measured []float32, cfg DelayConfig) (float64, error) {
	if cfg.MaxLag < 0 {
		return 0, fmt.Errorf("spectral: MaxLag is %d; want a number of samples, or 0 for no limit", cfg.MaxLag)
	}
	correlation, err := phaseCorrelation(reference, measured)
	if err != nil {
		return 0, err
	}
	n := len(correlation)
	at := func(lag int) float64 { return float64(correlation[(lag%n+n)%n]) }
	first, last := 1-len(reference), len(measured)-1
	if cfg.MaxLag > 0 {
		first, last = max(first, -cfg.MaxLag), min(last, cfg.MaxLag)
	}
	best := 0
	for lag := first; lag <= last; lag++ {
		if math.Abs(at(lag)) > math.Abs(at(best)) {
			best = lag
		}
	}

	// A parabola through three samples misses a peak this sharp by up to 0.1,
	// so the search goes on in the band-limited curve through the samples.
	between := func(lag float64) (sum float64) {
		const reach = 64
		for i := best - reach; i <= best+reach; i++ {
			d := lag - float64(i)
			sum += at(i) * sinc(d) * sinc(d/(reach+1))
		}
		return math.Abs(sum)
	}
	low, high := max(float64(best)-0.6, float64(first)), min(float64(best)+0.6, float64(last))
	for high-low > 1e-5 {
		if third := (high - low) / 3; between(low+third) < between(high-third) {
			low += third
		} else {
			high -= third
		}
	}
	return (low + high) / 2, nil
}

// phaseCorrelation returns the whitened cross-correlation, with negative lags
// wrapped round to the end.
func phaseCorrelation(reference, measured []float32) ([]float32, error) {
	total := len(reference) + len(measured)
	if total > fft.MaxLen {
		return nil, fmt.Errorf("spectral: the signals have %d samples together, past the limit of %d", total, fft.MaxLen)
	}
	n, err := fft.NextFastLen(max(total, 256))
	if err != nil {
		return nil, err
	}
	a, _, err := paddedSpectrum("the reference", reference, n)
	if err != nil {
		return nil, err
	}
	cross, _, err := paddedSpectrum("the measured signal", measured, n)
	if err != nil {
		return nil, err
	}
	var peak float64
	for i := range cross {
		cross[i] *= complex64(cmplx.Conj(complex128(a[i])))
		peak = max(peak, squaredAbs(cross[i]))
	}
	floor := 1e-6*math.Sqrt(peak) + 1e-30
	for i, v := range cross {
		cross[i] *= complex(float32(1/(math.Sqrt(squaredAbs(v))+floor)), 0)
	}
	return fft.InverseReal(cross, n)
}
