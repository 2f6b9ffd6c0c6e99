package spectral

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Transient watches the signal that a [WelchStream] takes, for signs that it is
// one brief sound, which a mean spectrum does not describe. A signal of more
// than 2²² samples is taken to be none, and costs no further work. The zero
// value is ready to use.
type Transient struct {
	samples, peakAt int
	peak            float32
	energies        []float64 // of each transientStep samples
}

const longestTransient, transientStep = 1 << 22, 64

// Push takes the next samples.
func (t *Transient) Push(chunk []float32) {
	if t.samples+len(chunk) > longestTransient {
		t.samples, t.energies = longestTransient, nil
		return
	}
	if peak, at := peakOf(chunk); peak > t.peak {
		t.peak, t.peakAt = peak, t.samples+at
	}
	for len(chunk) > 0 {
		if t.samples%transientStep == 0 {
			t.energies = append(t.energies, 0)
		}
		n := min(len(chunk), transientStep-t.samples%transientStep)
		t.energies[len(t.energies)-1] += energyOf(chunk[:n])
		t.samples, chunk = t.samples+n, chunk[n:]
	}
}

// Shortfall returns the dB by which a spectrum of the signal falls short of its mean
// square. That is much if the sound lies at an end, under the foot of one window.
func (t *Transient) Shortfall(s *PowerSpectrum) float64 {
	energy := floats.Sum(t.energies)
	if energy == 0 || s == nil || s.Config.Detrend != DetrendNone {
		return 0
	}
	return min(10*math.Log10(energy/float64(t.samples)/s.MeanSquare), -FloorDBFS)
}

// IsImpulse reports whether the signal has, in its first half, a peak 22 dB over its
// RMS value, and 95% of its energy from just before that to a quarter of its length after.
func (t *Transient) IsImpulse() bool {
	energy, n, at := floats.Sum(t.energies), len(t.energies), t.peakAt/transientStep
	return energy > 0 && at < n/2 && float64(t.peak)*float64(t.peak) > 160*energy/float64(t.samples) &&
		floats.Sum(t.energies[max(0, at-1-n/50):at+1+n/4]) > 0.95*energy
}
