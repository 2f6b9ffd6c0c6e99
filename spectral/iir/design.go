package iir

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
)

// A Family is a kind of response.
type Family int

// The families, with the gain at a cut-off.
const (
	Butterworth Family = iota // the flattest pass band; −3 dB
	Chebyshev1                // ripple in the pass band; −Ripple
	Chebyshev2                // ripple in the stop band, which starts at the cut-off; −Attenuation
	Elliptic                  // ripple in both, for the steepest slope; −Ripple
	Bessel                    // the flattest delay; far from the cut-off it falls as a Butterworth does
)

// String returns scipy's name: "butter", "cheby1", "cheby2", "ellip" or "bessel".
func (f Family) String() string {
	if f < Butterworth || f > Bessel {
		return fmt.Sprintf("Family(%d)", int(f))
	}
	return [...]string{"butter", "cheby1", "cheby2", "ellip", "bessel"}[f]
}

// MaxOrder is the highest order that [Design] takes.
const MaxOrder = 32

// Config describes a filter for [Design]. Frequencies are in Hz. One cut-off
// gives a low pass or a high pass, and both give a band pass.
type Config struct {
	Rate     float64 // the sample rate
	Highpass float64 // pass what lies above this; 0 for no lower edge
	Lowpass  float64 // pass what lies below this; 0 for no upper edge
	BandStop bool    // reject the band between the two cut-offs instead

	Family Family
	Order  int // the poles at each cut-off, as scipy counts them; 0 means 4

	Ripple      float64 // of the pass band in dB, from 0.0001 to 10; 0 means 1
	Attenuation float64 // of the stop band in dB, from 20 to 200; 0 means 60
}

// Design returns the bilinear transform of an analogue filter, with the cut-offs in their places.
func Design(cfg Config) (*Filter, error) {
	cfg.Order, cfg.Ripple, cfg.Attenuation = cmp.Or(cfg.Order, 4), cmp.Or(cfg.Ripple, 1), cmp.Or(cfg.Attenuation, 60)
	if err := cfg.check(); err != nil {
		return nil, err
	}
	p, err := newPrototype(cfg)
	if err != nil {
		return nil, err
	}
	place, infinite, passed := cfg.placing()
	digital := func(roots []complex128) (z []complex128) {
		for _, r := range roots {
			for _, s := range place(r) {
				z = append(z, (1+s)/(1-s))
			}
		}
		return z
	}
	zeros := append(digital(p.zeros), slices.Repeat(infinite, len(p.poles)-len(p.zeros))...)
	sections := pair(factors(zeros), factors(digital(p.poles)))
	// Each section gets a gain of 1 in the pass band, so that none leaves float64's range.
	for i := range sections {
		s := &sections[i]
		k := p.gain / cmplx.Abs(s.response(passed))
		s.B0, s.B1, s.B2, p.gain = k*s.B0, k*s.B1, k*s.B2, 1
	}
	f, err := New(sections...)
	if err != nil {
		return nil, fmt.Errorf("iir: float64 cannot hold a %v filter of order %d so sharp; lower the order", cfg.Family, cfg.Order)
	}
	return f, nil
}

// leastCycles is how near, in cycles a sample, an edge may be to 0, to the Nyquist
// frequency or to another edge. A section's gain is then still right to 0.01%.
const leastCycles = 2e-7

func checkFrequency(name string, hz, rate float64) error {
	switch {
	case !(rate > 0 && rate <= math.MaxFloat64):
		return fmt.Errorf("iir: Rate is %g; want the sample rate in Hz, above 0", rate)
	case !(hz > 0 && hz < rate/2):
		return fmt.Errorf("iir: the %s is %g Hz; want it between 0 and the Nyquist frequency, %g Hz", name, hz, rate/2)
	case min(hz, rate/2-hz) < leastCycles*rate:
		return fmt.Errorf("iir: the %s is %g Hz; at this rate, want it at least %.3g Hz from 0 and from the Nyquist frequency", name, hz, leastCycles*rate)
	}
	return nil
}

func (cfg Config) check() error {
	for _, hz := range []float64{cfg.Highpass, cfg.Lowpass} {
		if err := checkFrequency("cut-off", hz, cfg.Rate); hz != 0 && err != nil {
			return err
		}
	}
	both := cfg.Highpass > 0 && cfg.Lowpass > 0
	switch {
	case cfg.Highpass == 0 && cfg.Lowpass == 0:
		return errors.New("iir: the filter has no cut-off; set Highpass, Lowpass or both")
	case cfg.BandStop && !both:
		return errors.New("iir: a band stop needs both cut-offs")
	case both && cfg.Lowpass-cfg.Highpass < leastCycles*cfg.Rate:
		return fmt.Errorf("iir: the high-pass cut-off, %g Hz, is not below the low-pass one, %g Hz, so there is no band between them", cfg.Highpass, cfg.Lowpass)
	case cfg.Family < Butterworth || cfg.Family > Bessel:
		return fmt.Errorf("iir: unknown family %v; want Butterworth, Chebyshev1, Chebyshev2, Elliptic or Bessel", cfg.Family)
	case cfg.Order < 1 || cfg.Order > MaxOrder:
		return fmt.Errorf("iir: the order is %d; want 1 to %d", cfg.Order, MaxOrder)
	case !(cfg.Ripple >= 1e-4 && cfg.Ripple <= 10):
		return fmt.Errorf("iir: the ripple is %g dB; want 0.0001 to 10", cfg.Ripple)
	case !(cfg.Attenuation >= 20 && cfg.Attenuation <= 200):
		return fmt.Errorf("iir: the attenuation is %g dB; want 20 to 200", cfg.Attenuation)
	}
	return nil
}

// placing returns where the change of frequency takes a root of the prototype in
// the s plane, where it takes infinity in the z plane, and the cycles a sample
// to which it takes 0 Hz.
func (cfg Config) placing() (place func(complex128) []complex128, infinite []complex128, passed float64) {
	low, high := complex(math.Tan(math.Pi*cfg.Highpass/cfg.Rate), 0), complex(math.Tan(math.Pi*cfg.Lowpass/cfg.Rate), 0)
	band := func(r complex128) []complex128 { // the roots of s² − r·(high − low)·s + low·high
		half := r * (high - low) / 2
		root := cmplx.Sqrt(half*half - low*high)
		if real(half*cmplx.Conj(root)) < 0 {
			root = -root
		}
		return []complex128{half + root, low * high / (half + root)}
	}
	centre := math.Atan(math.Sqrt(real(low*high))) / math.Pi
	switch {
	case low == 0:
		return func(r complex128) []complex128 { return []complex128{r * high} }, []complex128{-1}, 0
	case high == 0:
		return func(r complex128) []complex128 { return []complex128{low / r} }, []complex128{1}, 0.5
	case cfg.BandStop:
		z := cmplx.Rect(1, 2*math.Pi*centre)
		if passed = 0; centre < 0.25 { // the further end is the better conditioned
			passed = 0.5
		}
		return func(r complex128) []complex128 { return band(1 / r) }, []complex128{z, cmplx.Conj(z)}, passed
	}
	return band, []complex128{1, -1}, centre
}

// A factor has two conjugate or real roots, or one real root and 0.
type factor [2]complex128

func (f factor) single() bool { return f[1] == 0 && f[0] != 0 && imag(f[0]) == 0 }

// factors groups the roots of a real polynomial.
func factors(roots []complex128) (groups []factor) {
	var reals []float64
	for _, r := range roots {
		if math.Abs(imag(r)) <= 1e-14 {
			reals = append(reals, real(r))
		} else if imag(r) > 0 {
			groups = append(groups, factor{r, cmplx.Conj(r)})
		}
	}
	slices.Sort(reals)
	for two := range slices.Chunk(reals, 2) {
		two = append(two, 0)
		groups = append(groups, factor{complex(two[0], 0), complex(two[1], 0)})
	}
	return groups
}

// pair gives each factor of poles, from the sharpest on, the nearest zeros, which
// temper its peak. The sharpest section comes last.
func pair(zeros, poles []factor) (sections []Section) {
	slices.SortFunc(poles, func(a, b factor) int { return cmp.Compare(cmplx.Abs(b[0]), cmplx.Abs(a[0])) })
	for _, p := range poles {
		distance := func(z factor) float64 {
			if z.single() != p.single() {
				return math.Inf(1)
			}
			return cmplx.Abs(z[0] - p[0])
		}
		z := slices.MinFunc(zeros, func(a, b factor) int { return cmp.Compare(distance(a), distance(b)) })
		i := slices.Index(zeros, z)
		zeros = slices.Delete(zeros, i, i+1)
		// The zeros of every design lie on the unit circle, so their product is 1, −1, or for a single one 0.
		sections = append(sections, Section{1, -real(z[0] + z[1]), math.Round(real(z[0] * z[1])), -real(p[0] + p[1]), real(p[0] * p[1])})
	}
	slices.Reverse(sections)
	return sections
}

// Notch returns the filter that removes one frequency. Its gain is −3 dB at
// edges that lie hz/q apart; a q of 0 means 30.
func Notch(rate, hz, q float64) (*Filter, error) {
	if err := checkFrequency("notch", hz, rate); err != nil {
		return nil, err
	}
	q = cmp.Or(q, 30)
	width := hz / q / rate
	if !(width > 1e-12 && width < 0.5) {
		return nil, fmt.Errorf("iir: a q of %g makes the notch %g Hz wide; want above 0 and below the Nyquist frequency, %g Hz", q, hz/q, rate/2)
	}
	gain := 1 / (1 + math.Tan(math.Pi*width))
	middle := -2 * gain * math.Cos(2*math.Pi*hz/rate)
	return New(Section{gain, middle, gain, middle, 2*gain - 1})
}
