package meter

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spectro/spectro/spectral/iir"
)

// LevelConfig describes a [LevelMeter].
type LevelConfig struct {
	Rate float64 // the sample rate in Hz
	Unit Unit
	// Bands asks for the bands from 20 Hz to 20 kHz or, at a sensor's rate of under
	// 8 kHz, for those from 1 Hz to the Nyquist frequency.
	Bands Bandwidth
	// Interval, if above 0, asks for the levels in each span of so many seconds too.
	Interval float64
}

// Levels are those of a span of a signal, in the decibels of [Unit.Level].
type Levels struct {
	Start, Duration float64 // in seconds

	// The levels of the mean square: of the samples as they are (Z), and with A and C weighting.
	Leq, LAeq, LCeq float64
	// The greatest A-weighted level with the time weighting F, of 125 ms, and those
	// that it exceeds for 10, 50 and 90% of the time.
	LAFmax, LA10, LA50, LA90 float64
	// Bands has the unweighted Leq in each of the meter's bands.
	Bands []float64

	Absent []Absence
}

// A LevelMeter is an integrating sound level meter for one channel, after IEC
// 61672-1, with band filters after IEC 61260-1. Its filters start as if the
// signal's offset had always been there. It is for one goroutine.
type LevelMeter struct {
	cfg    LevelConfig
	bands  []Band
	bank   *bank
	c, toA *iir.State // nil at a rate that is too low

	// The time weighting advances in steps of half a millisecond, which changes it by 0.01 dB at most.
	step  int
	decay float64

	progress
	block, copied [blockLen]float64
}

// progress is the part of a LevelMeter that starts afresh with each signal.
type progress struct {
	opening         []float32 // the first samples, until they show the offset
	started         bool
	total, interval tally
	intervals       []Levels

	fast, stepEnergy float64
	stepFilled       int
	steps            int64
}

// A tally is what a span's levels are made from.
type tally struct {
	samples       int64
	z, a, c, fast float64
	bands         []float64
	counts        map[int]int64 // of the time-weighted level, in classes
}

const (
	fastTime      = 0.125 // seconds
	classesPerDB  = 50
	stepsPerCount = 20
	settling      = 4 * fastTime // after which the time weighting is within 0.1 dB
	silentClass   = math.MinInt32
)

// NewLevelMeter returns a meter at the start of a signal.
func NewLevelMeter(cfg LevelConfig) (*LevelMeter, error) {
	if err := cmp.Or(checkRate(cfg.Rate), cfg.Bands.check()); err != nil {
		return nil, err
	}
	if cfg.Interval != 0 && !(cfg.Interval*cfg.Rate >= 1 && cfg.Interval >= 1e-3 && cfg.Interval <= math.MaxFloat64) {
		return nil, fmt.Errorf("meter: the interval is %g s; want at least %.3g s, or 0 for none", cfg.Interval, max(1/cfg.Rate, 1e-3))
	}
	m := &LevelMeter{cfg: cfg, bands: cfg.Bands.between(20, 20000), step: max(1, int(cfg.Rate/2000))}
	if cfg.Rate < 8000 {
		m.bands = cfg.Bands.between(1, max(cfg.Rate/2, 1))
	}
	m.decay = math.Exp(-float64(m.step) / cfg.Rate / fastTime)
	var err error
	if m.bank, err = newBank(m.bands, cfg.Rate); err != nil {
		return nil, err
	}
	if cfg.Rate >= leastAudioRate {
		c, toA, err := weightings(cfg.Rate)
		if err != nil {
			return nil, err
		}
		m.c, m.toA = c.NewState(), toA.NewState()
	}
	return m, nil
}

// Bands returns the bands whose levels the meter gives.
func (m *LevelMeter) Bands() []Band { return slices.Clone(m.bands) }

// Push takes the next samples.
func (m *LevelMeter) Push(chunk []float32) error {
	if m.bank == nil {
		return errZero
	}
	if !m.started {
		n := min(len(chunk), m.openingLen()-len(m.opening))
		if m.opening, chunk = append(m.opening, chunk[:n]...), chunk[n:]; len(m.opening) < m.openingLen() {
			return nil
		}
		m.start()
	}
	m.measure(chunk)
	return nil
}

func (m *LevelMeter) openingLen() int { return int(min(max(m.cfg.Rate/2, 64), 1<<20)) }

// start settles the filters on the opening's mean, under a window that keeps tones out of it.
func (m *LevelMeter) start() {
	var sum, weights float64
	for i, v := range m.opening {
		w := math.Pow(math.Sin(math.Pi*(float64(i)+0.5)/float64(len(m.opening))), 2)
		sum, weights = sum+w*float64(v-m.opening[0]), weights+w
	}
	offset := float64(m.opening[0]) + sum/weights
	if m.bank.settle(offset); m.c != nil {
		m.c.Settle(offset)
		m.toA.Settle(0)
	}
	m.started, m.total, m.interval = true, m.newTally(), m.newTally()
	m.measure(m.opening)
	m.opening = nil
}

func (m *LevelMeter) newTally() tally {
	return tally{bands: make([]float64, len(m.bands)), counts: map[int]int64{}}
}

func (m *LevelMeter) measure(chunk []float32) {
	for len(chunk) > 0 {
		t, room := &m.interval, int64(math.MaxInt64)
		if m.cfg.Interval > 0 {
			room = int64(min(math.Round(float64(len(m.intervals)+1)*m.cfg.Interval*m.cfg.Rate), 1<<62)) - m.total.samples - t.samples
		}
		x := widen(m.block[:], chunk[:min(int64(len(chunk)), blockLen, room)])
		chunk = chunk[len(x):]
		t.samples += int64(len(x))
		t.z += floats.Dot(x, x)
		if len(m.bands) > 0 {
			m.bank.add(t.bands, m.copied[:copy(m.copied[:], x)])
		}
		if m.c != nil {
			m.c.Filter(x)
			t.c += floats.Dot(x, x)
			m.toA.Filter(x)
			m.weighInTime(x)
		}
		if int64(len(x)) == room {
			m.closeInterval()
		}
	}
}

// weighInTime takes A-weighted samples.
func (m *LevelMeter) weighInTime(x []float64) {
	t := &m.interval
	for len(x) > 0 {
		part := x[:min(len(x), m.step-m.stepFilled)]
		energy := floats.Dot(part, part)
		x, t.a, m.stepEnergy = x[len(part):], t.a+energy, m.stepEnergy+energy
		if m.stepFilled += len(part); m.stepFilled < m.step {
			return
		}
		if m.fast = m.decay*m.fast + (1-m.decay)*m.stepEnergy/float64(m.step); m.fast < 1e-100 {
			m.fast = 0
		}
		m.stepEnergy, m.stepFilled, t.fast = 0, 0, max(t.fast, m.fast)
		if m.steps++; m.steps%stepsPerCount == 0 && float64(m.steps)*float64(m.step) >= settling*m.cfg.Rate {
			// A level that is only falling at the time weighting's own rate, 200 dB down, is that of silence.
			class := silentClass
			if m.fast > 1e-20*max(t.fast, m.total.fast) {
				class = int(math.Round(10 * classesPerDB * math.Log10(m.fast)))
			}
			t.counts[class]++
		}
	}
}

func (m *LevelMeter) closeInterval() {
	t := m.interval
	if m.cfg.Interval > 0 && t.samples > 0 {
		m.intervals = append(m.intervals, m.levels(t, m.total.samples))
	}
	m.total.samples += t.samples
	m.total.z, m.total.a, m.total.c, m.total.fast = m.total.z+t.z, m.total.a+t.a, m.total.c+t.c, max(m.total.fast, t.fast)
	floats.Add(m.total.bands, t.bands)
	for class, n := range t.counts {
		m.total.counts[class] += n
	}
	m.interval = m.newTally()
}

// Flush ends the signal, and returns its levels and those of its intervals, of
// which the last may be short. The meter is then ready for another signal.
func (m *LevelMeter) Flush() (total Levels, intervals []Levels, err error) {
	if m.bank == nil {
		return total, nil, errZero
	}
	defer func() { m.progress = progress{} }()
	if len(m.opening) > 0 {
		m.start()
	}
	if m.started {
		m.closeInterval()
		m.bank.ringOut(m.total.bands)
	}
	if !(m.total.z <= math.MaxFloat64) {
		return total, nil, errNotFinite
	}
	return m.levels(m.total, 0), m.intervals, nil
}

func (m *LevelMeter) levels(t tally, start int64) Levels {
	nan, n := math.NaN(), float64(t.samples)
	l := Levels{float64(start) / m.cfg.Rate, n / m.cfg.Rate, nan, nan, nan, nan, nan, nan, nan, slices.Repeat([]float64{nan}, len(m.bands)), nil}
	absent := func(figures, reason string) { l.Absent = append(l.Absent, Absence{figures, reason}) }
	if t.z == 0 {
		absent("all levels", "it is silent")
		return l
	}
	// What lies 200 dB under the signal is the filters' rounding.
	heard := func(energy float64) bool { return energy > 1e-20*t.z }
	const nothingPasses = "it holds nothing but an offset"
	l.Leq = m.cfg.Unit.Level(t.z / n)
	switch {
	case m.c == nil:
		absent("A- and C-weighted levels", tooSlow)
	case !heard(t.a):
		absent("A- and C-weighted levels", nothingPasses)
	default:
		l.LAeq, l.LCeq = m.cfg.Unit.Level(t.a/n), m.cfg.Unit.Level(t.c/n)
		if t.fast > 0 {
			l.LAFmax = m.cfg.Unit.Level(t.fast)
		} else {
			absent("LAFmax", "it is shorter than half a millisecond")
		}
		l.LA10, l.LA50, l.LA90 = m.exceeded(t.counts, 0.1), m.exceeded(t.counts, 0.5), m.exceeded(t.counts, 0.9)
		switch {
		case len(t.counts) == 0:
			absent("percentiles", fmt.Sprintf("it is too short: the time weighting takes %g s to settle", settling))
		case math.IsNaN(l.LA10):
			absent("percentiles", "it is silent for nine tenths of the time or more")
		case math.IsNaN(l.LA50):
			absent("LA50 and LA90", "it is silent for half of the time or more")
		case math.IsNaN(l.LA90):
			absent("LA90", "it is silent for a tenth of the time or more")
		}
	}
	lacking := map[string][]Band{}
	for i, b := range m.bands {
		var reason string
		switch {
		case !b.fits(m.cfg.Rate):
			reason = aboveNyquist(m.cfg.Rate)
		case b.width()*l.Duration < 2:
			reason = "it is too short for so narrow a band"
		case !heard(t.bands[i]):
			reason = "the band is silent"
		default:
			l.Bands[i] = m.cfg.Unit.Level(t.bands[i] / n)
			continue
		}
		lacking[reason] = append(lacking[reason], b)
	}
	for _, reason := range slices.Sorted(maps.Keys(lacking)) {
		absent(bandNames(lacking[reason]), reason)
	}
	return l
}

// exceeded returns the level that a share of the counts lie above.
func (m *LevelMeter) exceeded(counts map[int]int64, share float64) float64 {
	var all, above int64
	for _, n := range counts {
		all += n
	}
	for _, class := range slices.Backward(slices.Sorted(maps.Keys(counts))) {
		if above += counts[class]; float64(above) >= share*float64(all) && class != silentClass {
			return m.cfg.Unit.Level(1) + float64(class)/classesPerDB
		}
	}
	return math.NaN()
}
