package meter

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spectro/spectro/spectral/iir"
)

// A Bandwidth is the width of a set of bands. The zero value is no bands.
type Bandwidth int

// The bandwidths.
const (
	Octave Bandwidth = iota + 1
	ThirdOctave
)

// String returns "none", "octave" or "third".
func (w Bandwidth) String() string {
	if w < 0 || w > ThirdOctave {
		return fmt.Sprintf("Bandwidth(%d)", int(w))
	}
	return [...]string{"none", "octave", "third"}[w]
}

func (w Bandwidth) check() error {
	if w < 0 || w > ThirdOctave {
		return fmt.Errorf("meter: unknown bandwidth %v; want Octave or ThirdOctave", w)
	}
	return nil
}

// A Band is one of the base-ten series of IEC 61260-1. Its frequencies are in Hz.
type Band struct {
	Nominal           float64 // what it is called, such as 31.5
	Low, Center, High float64
}

// between returns the bands whose nominal frequencies lie from low to high.
func (w Bandwidth) between(low, high float64) (bands []Band) {
	if w == 0 {
		return nil
	}
	nominal := [10]float64{1000, 1250, 1600, 2000, 2500, 3150, 4000, 5000, 6300, 8000}
	thirds := map[Bandwidth]int{Octave: 3, ThirdOctave: 1}[w]
	for i := 0; i < 50; i += thirds {
		centre, half := math.Pow(10, float64(i)/10), math.Pow(10, float64(thirds)/20)
		if hz := nominal[i%10] * math.Pow10(i/10) / 1000; hz >= low && hz <= high {
			bands = append(bands, Band{hz, centre / half, centre, centre * half})
		}
	}
	return bands
}

func (b Band) width() float64 { return b.High - b.Low }

// fits reports whether the band lies under the Nyquist frequency.
func (b Band) fits(rate float64) bool { return b.High < 0.4999*rate }

func aboveNyquist(rate float64) string {
	return fmt.Sprintf("the band reaches past the Nyquist frequency, %g Hz", rate/2)
}

// filter returns a Butterworth band pass. Near the Nyquist frequency the bilinear
// transform flattens the lower slope, which then needs one more order.
func (b Band) filter(rate float64) (*iir.Filter, error) {
	cfg := iir.Config{Rate: rate, Highpass: b.Low, Lowpass: b.High, Order: 4}
	if b.High > 0.4*rate {
		cfg.Order++
	}
	return iir.Design(cfg)
}

// bandNames words a run of bands.
func bandNames(bands []Band) string {
	if len(bands) == 1 {
		return fmt.Sprintf("%g Hz", bands[0].Nominal)
	}
	return fmt.Sprintf("%g to %g Hz", bands[0].Nominal, bands[len(bands)-1].Nominal)
}

// A bank filters a signal into bands. It halves the rate from stage to stage,
// and each band is in the slowest stage that has five samples a cycle at its upper edge.
type bank struct {
	stages  []bankStage
	scratch [blockLen]float64
}

type bankStage struct {
	bands   []int // their indices in the meter's list
	filters []*iir.State
	halve   *iir.State // the low pass before the next stage
	odd     int        // 1 if the next sample is to be dropped
	last    float64
}

func newBank(bands []Band, rate float64) (*bank, error) {
	// Flat over the next stage's bands and their slopes, and 90 dB down where it would fold on to them.
	halve, err := iir.Design(iir.Config{Rate: 1, Lowpass: 0.15, Family: iir.Elliptic, Order: 6, Ripple: 0.001, Attenuation: 90})
	if err != nil {
		return nil, err
	}
	b := &bank{}
	for i, band := range bands {
		if !band.fits(rate) {
			continue
		}
		depth := max(0, math.Ilogb(rate/(5*band.High)))
		for len(b.stages) <= depth {
			b.stages = append(b.stages, bankStage{halve: halve.NewState()})
		}
		f, err := band.filter(math.Ldexp(rate, -depth))
		if err != nil {
			return nil, err
		}
		s := &b.stages[depth]
		s.bands, s.filters = append(s.bands, i), append(s.filters, f.NewState())
	}
	return b, nil
}

func (b *bank) settle(level float64) {
	for i := range b.stages {
		s := &b.stages[i]
		for _, f := range s.filters {
			f.Settle(level)
		}
		s.halve.Settle(level)
		after := [1]float64{level}
		s.halve.Filter(after[:])
		s.odd, s.last, level = 0, level, after[0]
	}
}

// add adds each band's energy in a block, which it overwrites, to energies.
func (b *bank) add(energies, x []float64) {
	for depth := range b.stages {
		s := &b.stages[depth]
		if len(x) == 0 {
			return
		}
		b.addStage(energies, x, depth)
		s.last = x[len(x)-1]
		s.halve.Filter(x)
		kept := 0
		for i := s.odd; i < len(x); i += 2 {
			x[kept] = x[i]
			kept++
		}
		s.odd, x = (s.odd+len(x))%2, x[:kept]
	}
}

func (b *bank) addStage(energies, x []float64, depth int) {
	s, y := &b.stages[depth], b.scratch[:len(x)]
	for i, f := range s.filters {
		copy(y, x)
		f.Filter(y)
		energies[s.bands[i]] += math.Ldexp(floats.Dot(y, y), depth)
	}
}

// ringOut adds the energy that is still in the filters when the signal ends.
func (b *bank) ringOut(energies []float64) {
	for depth, s := range b.stages {
		b.addStage(energies, slices.Repeat([]float64{s.last}, blockLen), depth)
	}
}
