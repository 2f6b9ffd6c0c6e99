package spectral

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A PowerSpectrum is the result of a [Welch] in float64, which holds it for samples of any size.
type PowerSpectrum struct {
	Config   WelchConfig // with the defaults filled in
	Power    []float64   // for each bin, in the transform's order
	Segments int         // how many it was made from

	// MeanSquare is that of all the segments' samples, as their windows weigh
	// them. With Max it is that of the held spectrum.
	MeanSquare float64

	window    []float64 // at most windowPoints of its values
	tone      float64   // the factor from Power to the mean square of a tone
	integrals int       // how often the signal has been integrated
}

// windowPoints are enough to give the shape of a window's main lobe.
const windowPoints = 1024

func (s segments) newSpectrum(power []float64, count int) (*PowerSpectrum, error) {
	c := s.cfg
	values, err := c.Window.Values(c.WindowLen)
	if err != nil {
		return nil, err
	}
	bandwidth := c.Rate * floats.Dot(values, values) / math.Pow(floats.Sum(values), 2) // in Hz, of a bin's noise
	p := &PowerSpectrum{Config: c, Power: power, Segments: count, tone: bandwidth, MeanSquare: floats.Sum(power) * c.Rate / float64(c.N)}
	if c.Spectrum {
		p.tone, p.MeanSquare = 1, p.MeanSquare/bandwidth
	}
	for i, n := 0, min(len(values), windowPoints); i < n; i++ {
		p.window = append(p.window, values[int64(i)*int64(len(values))/int64(n)])
	}
	return p, nil
}

func (s *PowerSpectrum) check() error {
	if s.window == nil {
		return errZero
	}
	if want := countBins(s.Config.N, s.Config.IQ); len(s.Power) != want {
		return fmt.Errorf("spectral: Power has %d bins; want %d", len(s.Power), want)
	}
	return nil
}

// Frequencies returns the frequency of each bin in Hz.
func (s *PowerSpectrum) Frequencies() []float64 {
	return binFrequencies(s.Config.N, s.Config.Rate, s.Config.IQ)
}

// Amplitudes returns for each bin the peak of the tone that would give it its power.
func (s *PowerSpectrum) Amplitudes() []float64 {
	amplitudes := make([]float64, len(s.Power))
	for k, p := range s.Power {
		if !s.Config.IQ && k > 0 && 2*k != s.Config.N {
			p *= 2
		}
		amplitudes[k] = math.Sqrt(p * s.tone)
	}
	return amplitudes
}

// Smooth averages the power of a real signal over a band of so many octaves, such as 1.0/3, round each bin.
func (s *PowerSpectrum) Smooth(octaves float64) error {
	if err := cmp.Or(s.check(), checkSmoothing(octaves)); err != nil || octaves == 0 {
		return err
	}
	if s.Config.IQ {
		return errors.New("spectral: a two-sided spectrum has no octaves to smooth over")
	}
	s.Power = smoothedReals(s.Power, octaves)
	return nil
}

// Integrate makes the spectrum that of the signal's integral over seconds, once
// or twice: from acceleration to velocity, or to displacement. It returns the
// lowest frequency that has a value. Below that the window spreads the
// signal's mean, whose integral has no bound, and the bins become NaN.
func (s *PowerSpectrum) Integrate(times int) (lowest float64, err error) {
	if err := s.check(); err != nil {
		return 0, err
	}
	if times != 1 && times != 2 {
		return 0, fmt.Errorf("spectral: the signal is to be integrated %d times; want 1 or 2", times)
	}
	lowest = s.lobe() * s.Config.Rate / float64(s.Config.WindowLen)
	for k, hz := range s.Frequencies() {
		if s.Power[k] /= math.Pow(2*math.Pi*hz, float64(2*times)); math.Abs(hz) < lowest*(1-1e-9) {
			s.Power[k] = math.NaN()
		}
	}
	s.integrals += times
	return lowest, nil
}

// leakage returns the share of a tone's amplitude that reaches a bin so many cycles a window away.
func (s *PowerSpectrum) leakage(cycles float64) float64 {
	var sum complex128
	step, phase := cmplx.Rect(1, 2*math.Pi*cycles/float64(len(s.window))), complex(1, 0)
	for _, w := range s.window {
		sum, phase = sum+complex(w, 0)*phase, phase*step
	}
	return cmplx.Abs(sum) / math.Abs(floats.Sum(s.window))
}

// lobe returns half the width of the window's main lobe, in whole cycles a window.
func (s *PowerSpectrum) lobe() float64 {
	cycles := 1.0
	for cycles < 8 && s.leakage(cycles) > 1e-3 {
		cycles++
	}
	return cycles
}

// A Peak is a tone in a spectrum, refined between the bins.
type Peak struct {
	Frequency float64 // in Hz
	Power     float64 // in the spectrum's unit
	Amplitude float64 // the tone's peak
}

// Peaks returns the strongest peaks from low to high Hz, at most n and the
// strongest first. A peak stands 6 dB above the valley that parts it from any higher
// one, and is within 120 dB of the strongest bin. A real signal's mean is no peak.
// Frequency and height are those of the steady tone that, under the spectrum's
// window, would give the three bins round the peak their shares.
func (s *PowerSpectrum) Peaks(n int, low, high float64) ([]Peak, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	c, power, first := s.Config, s.Power, 0
	if c.IQ {
		first = -(c.N / 2)
		power = slices.Concat(power[c.N+first:], power[:c.N+first])
	}
	step, stretch := c.Rate/float64(c.N), float64(c.WindowLen)/float64(c.N)
	var crests []int
	for _, k := range prominent(power) {
		if hz := float64(first+k) * step; hz >= low && hz <= high {
			crests = append(crests, k)
		}
	}
	slices.SortStableFunc(crests, func(a, b int) int { return cmp.Compare(power[b], power[a]) })
	var peaks []Peak
	for _, k := range crests[:min(len(crests), 2*min(max(n, 0), len(crests))+8)] { // refining may change their order
		// Integration has weighted each bin by its own frequency, and not by the tone's.
		weight := func(bin float64) float64 {
			return math.Pow((float64(first)+bin)/float64(first+k), float64(2*s.integrals))
		}
		magnitude := func(bin int) float64 { return math.Sqrt(power[bin] * weight(float64(bin))) }
		offset := s.offset(magnitude(k-1), magnitude(k), magnitude(k+1), stretch)
		p := Peak{Frequency: (float64(first+k) + offset) * step, Power: power[k] / math.Pow(s.leakage(offset*stretch), 2) / weight(float64(k)+offset)}
		if p.Amplitude = math.Sqrt(p.Power * s.tone); !c.IQ {
			p.Amplitude *= math.Sqrt2
		}
		// With zeros after the segments, the side lobes of a stronger tone are crests too.
		if stretch == 1 || !slices.ContainsFunc(peaks, func(q Peak) bool {
			cycles := math.Abs(p.Frequency-q.Frequency) / step * stretch
			return p.Amplitude < 1.5*q.Amplitude*max(s.leakage(cycles-0.25), s.leakage(cycles), s.leakage(cycles+0.25))
		}) {
			peaks = append(peaks, p)
		}
	}
	slices.SortStableFunc(peaks, func(a, b Peak) int { return cmp.Compare(b.Power, a.Power) })
	return peaks[:min(max(n, 0), len(peaks))], nil
}

// offset returns how many bins above the middle one of three magnitudes a tone lies.
func (s *PowerSpectrum) offset(left, middle, right, stretch float64) float64 {
	tilt := math.Abs(right-left) / (left + middle + right)
	low, high := 0.0, 0.5
	for range 20 {
		d := (low + high) / 2
		far, on, near := s.leakage((1+d)*stretch), s.leakage(d*stretch), s.leakage((1-d)*stretch)
		if (near-far)/(far+on+near) < tilt {
			low = d
		} else {
			high = d
		}
	}
	return math.Copysign(low, right-left)
}

// prominent returns the indices of the crests that Peaks describes.
func prominent(power []float64) (crests []int) {
	left := valleys(power)
	reversed := slices.Clone(power)
	slices.Reverse(reversed)
	right := valleys(reversed)
	var strongest float64
	for _, p := range power {
		if p > strongest {
			strongest = p
		}
	}
	for k := 1; k < len(power)-1; k++ {
		if p := power[k]; p > power[k-1] && p >= power[k+1] && p > 4*max(left[k], right[len(power)-1-k]) && p > 1e-12*strongest {
			crests = append(crests, k)
		}
	}
	return crests
}

// valleys returns for each value the least between it and the last higher one, or the start.
func valleys(x []float64) []float64 {
	least := make([]float64, len(x))
	var falling []int
	for k, v := range x {
		for least[k] = v; len(falling) > 0 && x[falling[len(falling)-1]] <= v; falling = falling[:len(falling)-1] {
			least[k] = min(least[k], least[falling[len(falling)-1]])
		}
		falling = append(falling, k)
	}
	return least
}
