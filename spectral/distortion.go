package spectral

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// MaxHarmonic is the highest harmonic that [Stimulus.Distortion] measures.
const MaxHarmonic = 20

// DistortionConfig holds the settings of [Stimulus.Distortion].
type DistortionConfig struct {
	Rate      float64 // the sample rate in Hz
	Harmonics int     // the highest to measure, from 2 to [MaxHarmonic]; 0 means 5
}

// Distortion holds a system's harmonics against the frequency of the
// fundamental. A value is NaN where it is not measured: where the harmonic lies
// above the sweep's last frequency, or the recording misses that part of the sweep.
// No value is lower than the recording's noise lets it be.
type Distortion struct {
	Frequencies []float64 // in Hz, 24 to an octave
	Gain        []float64 // of the fundamental, as a ratio of amplitudes

	// Harmonics[i] is the amplitude of harmonic i+2 over that of the
	// fundamental, and THD the root of the sum of the squares of those measured.
	Harmonics [][]float64
	THD       []float64
}

// Distortion measures the harmonics that a system added to the stimulus, which
// must be a rising exponential sweep. Such a sweep passes k times any frequency
// a fixed time later, so harmonic k has an impulse response of its own, that
// much before the system's (Farina's method). Reverberation that outlasts the
// gap between two of them is cut off, and leaks into the next: use a longer sweep.
func (s *Stimulus) Distortion(ctx context.Context, recorded []float32, cfg DistortionConfig) (*Distortion, error) {
	if s.plan == nil {
		return nil, errZero
	}
	highest := cmp.Or(cfg.Harmonics, 5)
	if highest < 2 || highest > MaxHarmonic {
		return nil, fmt.Errorf("spectral: the highest harmonic is %d; want 2 to %d", highest, MaxHarmonic)
	}
	if err := checkRate(cfg.Rate); err != nil {
		return nil, err
	}
	h, err := s.Impulse(ctx, recorded)
	if err != nil {
		return nil, err
	}
	law, err := s.sweepLaw()
	if err != nil {
		return nil, err
	}
	if _, found := firstSound(h.lags, s.clearance()); !found {
		return nil, errors.New("spectral: the sweep is not found in the recording")
	}
	// The fades and the ripple at a sweep's ends are left out, and so is what has too few cycles in its gap.
	arrival := law.arrival(h.lags)
	lag := float64(arrival - h.zero)
	start, end := max(float64(s.from), -lag), min(float64(s.to), float64(len(recorded))-lag)
	low, top := max(1.5*law.frequency(start), 8/law.growth), 0.97*min(law.frequency(float64(s.to)), 0.5)
	high := min(top/2, 0.9*law.frequency(end))
	d := &Distortion{}
	for step := math.Ceil(24 * math.Log2(low*cfg.Rate/1000)); 1000*math.Exp2(step/24) <= min(top, law.frequency(end))*cfg.Rate; step++ {
		d.Frequencies = append(d.Frequencies, 1000*math.Exp2(step/24))
	}
	if len(d.Frequencies) < 2 || d.Frequencies[1] > high*cfg.Rate {
		return nil, errors.New("spectral: no harmonic can be measured: the sweep, or what was recorded of it, is too short or spans too little")
	}
	fundamental, err := law.harmonicPowers(h.lags, arrival, 1)
	if err != nil {
		return nil, err
	}
	for _, hz := range d.Frequencies {
		d.Gain = append(d.Gain, math.Sqrt(interpolate(fundamental[0], 2*hz/cfg.Rate)))
	}
	squares := make([]float64, len(d.Frequencies))
	for k := 2; k <= highest; k++ {
		powers, err := law.harmonicPowers(h.lags, arrival, k)
		if err != nil {
			return nil, err
		}
		ratios := slices.Repeat([]float64{math.NaN()}, len(d.Frequencies))
		for i, hz := range d.Frequencies {
			if f, at := hz/cfg.Rate, float64(k)*hz/cfg.Rate; f <= high && at <= top && d.Gain[i] > 0 {
				ratios[i] = math.Sqrt(interpolate(powers[law.shortestWindow(fundamental, f, at)], 2*at)) / d.Gain[i]
				squares[i] += ratios[i] * ratios[i]
			}
		}
		d.Harmonics = append(d.Harmonics, ratios)
	}
	d.THD = slices.Clone(d.Harmonics[0])
	for i, second := range d.THD {
		if !math.IsNaN(second) {
			d.THD[i] = math.Sqrt(squares[i])
		}
	}
	return d, nil
}

// interpolate returns the value a part of the way along x.
func interpolate(x []float64, part float64) float64 {
	at := min(part, 1) * float64(len(x)-1)
	i := min(int(at), len(x)-2)
	return x[i] + (at-float64(i))*(x[i+1]-x[i])
}

// A sweepLaw says that a sweep passes f cycles a sample at sample origin + growth·ln f.
type sweepLaw struct{ origin, growth float64 }

func (l sweepLaw) frequency(sample float64) float64 { return math.Exp((sample - l.origin) / l.growth) }

// sweepLaw fits the law to the stimulus's group delay, so it needs no settings.
func (s *Stimulus) sweepLaw() (sweepLaw, error) {
	sound := s.samples[s.from:s.to]
	n := transformLen(len(sound))
	spectrum, err := spectrumOf(sound, n, unweighted)
	if err != nil {
		return sweepLaw{}, err
	}
	timed, err := spectrumOf(sound, n, func(i int) float64 { return float64(i) })
	if err != nil {
		return sweepLaw{}, err
	}
	// In each sixth of an octave, the energy and its centre in time and in log frequency.
	var energies, times, logs []float64
	power := powers(spectrum)
	for from := 8; from < len(power); {
		to := min(from+1+from/8, len(power))
		var energy, moment, log float64
		for k := from; k < to; k++ {
			energy += power[k]
			moment += real(timed[k])*real(spectrum[k]) + imag(timed[k])*imag(spectrum[k])
			log += power[k] * math.Log(float64(k)/float64(n))
		}
		if t := moment / energy / float64(len(sound)); t > 0.15 && t < 0.9 {
			energies, times, logs = append(energies, energy), append(times, moment/energy), append(logs, log/energy)
		}
		from = to
	}
	var law sweepLaw
	if len(times) >= 4 {
		law.origin, law.growth = stat.LinearRegression(logs, times, energies, false)
	}
	if !(law.growth > 0 && stat.RSquared(logs, times, energies, law.origin, law.growth) > 0.999) {
		return law, errors.New("spectral: the stimulus is not a rising exponential sweep of an octave or more")
	}
	law.origin += float64(s.from)
	return law, nil
}

// arrival returns the index of the fundamental's peak. It is the greatest,
// unless the system gives more of a harmonic, as a rectifier does.
func (l sweepLaw) arrival(h []float32) int {
	peak, at := peakOf(h)
	for k := 3.0; k >= 2; k-- {
		later := at + int(l.growth*math.Log(k))
		if near := h[min(max(later-4, 0), len(h)):min(later+5, len(h))]; len(near) > 0 {
			before, _ := peakOf(h[max(0, later-int(l.growth/8)):max(0, later-int(l.growth/16))])
			if v, i := peakOf(near); v > 0.1*peak && v > 10*before {
				return max(later-4, 0) + i
			}
		}
	}
	return at
}

// distortionWindows is how many windows, each a quarter as long as the last, a harmonic is seen through.
const distortionWindows = 5

// reach returns the most samples that a window takes after an arrival.
func (l sweepLaw) reach(window int) float64 { return math.Ldexp(l.growth, -2*window) }

// shortestWindow returns the shortest window that holds 30 cycles of f, and all of
// the system's own response at f and at its harmonic. It lets in the least noise,
// and the least of what a digital system has folded back from above the Nyquist frequency.
func (l sweepLaw) shortestWindow(fundamental [][]float64, f, harmonic float64) (window int) {
	holds := func(window int, f float64) bool {
		return math.Abs(interpolate(fundamental[window], 2*f)/interpolate(fundamental[0], 2*f)-1) < 0.02
	}
	for window = distortionWindows - 1; window > 0; window-- {
		if l.reach(window)*f >= 30 && holds(window, f) && holds(window, harmonic) && holds(window-1, f) && holds(window-1, harmonic) {
			break
		}
	}
	return window
}

// harmonicPowers returns the power spectrum of harmonic k's response through each
// window, smoothed over a twelfth of an octave. A window reaches at most a third of
// the way to the harmonic before and two thirds to the next, and half of each side is tapered.
func (l sweepLaw) harmonicPowers(h []float32, arrival, k int) (spectra [][]float64, err error) {
	order := float64(k)
	centre := float64(arrival) - l.growth*math.Log(order)
	for window := range distortionWindows {
		before := min(l.growth*math.Log(1+1/order)/3, l.reach(window)/2)
		after := min(l.growth*math.Log(1+1/max(order-1, 1))*2/3, l.reach(window))
		from := min(max(int(centre-before), 0), len(h))
		to := min(max(int(centre+after)+1, from), len(h))
		power, err := powerSpectrumOf(h[from:to], transformLen(max(2*(to-from), 4096)), func(i int) float64 {
			t := float64(from+i) - centre
			return fadeIn(2*(1+t/before)) * fadeIn(2*(1-t/after))
		})
		if err != nil {
			return nil, err
		}
		spectra = append(spectra, smoothedReals(power, 1.0/12))
	}
	return spectra, nil
}
