package meter_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/spectral/meter"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// sine returns a tone whose level is in dBFS.
func sine(rate, seconds, hz, level float64) []float32 {
	x, amplitude := make([]float32, int(math.Round(rate*seconds))), math.Pow(10, level/20)
	for i := range x {
		x[i] = float32(amplitude * math.Sin(2*math.Pi*hz*float64(i)/rate))
	}
	return x
}

func levelsOf(cfg meter.LevelConfig, x []float32) (meter.Levels, []meter.Levels) {
	m := must(meter.NewLevelMeter(cfg))
	for chunk := range slices.Chunk(x, 7001) {
		must(m, m.Push(chunk))
	}
	total, intervals, err := m.Flush()
	return total, must(intervals, err)
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.4f, want %.4f ± %g", what, got, want, tolerance)
	}
}

func lacks(t *testing.T, value float64, absent []meter.Absence, reason string) {
	t.Helper()
	if !math.IsNaN(value) || !strings.Contains(fmt.Sprint(absent), reason) {
		t.Errorf("got %g with %q, want NaN with %q", value, absent, reason)
	}
}

// The tightest limit of class 1 is ±0.7 dB, at 1 kHz.
func TestFrequencyWeightings(t *testing.T) {
	design := func(hz float64) (a, c float64) {
		f := hz * hz
		c = 20*math.Log10(12194*12194*f/(f+20.6*20.6)/(f+12194*12194)) + 0.062
		return c + 20*math.Log10(f/math.Sqrt((f+107.7*107.7)*(f+737.9*737.9))) + 1.938, c
	}
	for _, rate := range []float64{4000, 8000, 16000, 44100, 48000, 192000} {
		for hz := 10.0; hz < min(0.44*rate, 20000); hz *= math.Pow(10, 0.3) {
			_, intervals := levelsOf(meter.LevelConfig{Rate: rate, Interval: 0.4}, sine(rate, 0.8, hz, 0))
			a, c := design(hz)
			near(t, fmt.Sprintf("A at %.0f of %g Hz", hz, rate), intervals[1].LAeq, a, 0.3)
			near(t, fmt.Sprintf("C at %.0f of %g Hz", hz, rate), intervals[1].LCeq, c, 0.3)
		}
	}
}

// These are the 4 kHz tone bursts of IEC 61672-1, whose tightest limit is ±0.5 dB.
func TestToneBursts(t *testing.T) {
	steady, _ := levelsOf(meter.LevelConfig{Rate: 48000}, sine(48000, 1.5, 4000, 0))
	for _, seconds := range []float64{1, 0.2, 0.01, 0.002, 0.00025} {
		silence := make([]float32, 4801)
		l, _ := levelsOf(meter.LevelConfig{Rate: 48000}, slices.Concat(silence, sine(48000, seconds, 4000, 0), silence))
		near(t, fmt.Sprint("LAFmax of ", seconds), l.LAFmax-steady.LAeq, 10*math.Log10(1-math.Exp(-seconds/0.125)), 0.25)
	}
}

func TestPercentilesIntervalsAndUnits(t *testing.T) {
	x := slices.Concat(sine(8000, 5, 1000, -50), sine(8000, 10, 1000, -40), sine(8000, 4.5, 1000, -20))
	for i := range x {
		x[i] += 0.5 // an offset, which counts in Leq alone
	}
	l, intervals := levelsOf(meter.LevelConfig{Rate: 8000, Unit: meter.Calibrated(120), Interval: 5, Bands: meter.Octave}, x)
	for name, pair := range map[string][2]float64{
		"LA90": {l.LA90, 70}, "LA50": {l.LA50, 80}, "LA10": {l.LA10, 100}, "LAFmax": {l.LAFmax, 100},
		"the first LCeq": {intervals[0].LCeq, 70}, "its band": {intervals[0].Bands[5], 70}, "its Leq": {intervals[0].Leq, 117},
		"the last start": {intervals[3].Start, 15}, "its duration": {intervals[3].Duration, 4.5},
		"1 g RMS": {meter.Unit{Name: "g", FullScale: 16}.Level(1.0 / 256), 0}, "1 Pa RMS": {meter.Unit{Name: "Pa"}.Level(1), 93.98},
	} {
		near(t, name, pair[0], pair[1], 0.03)
	}
	if u := (meter.Unit{Name: "g", FullScale: 2}).Integrated().Integrated(); u != (meter.Unit{Name: "m", FullScale: 2 * 9.80665}) {
		t.Errorf("2 g twice integrated is %v", u)
	}
}

// The limits are those of IEC 61260-1 for class 1, at so many octaves from an octave band's centre.
func TestBandsAreInsideClass1(t *testing.T) {
	limits := []struct{ octaves, least, most float64 }{
		{0, -0.4, 0.4}, {0.125, -0.4, 0.5}, {0.25, -0.4, 0.7}, {0.375, -0.4, 1.4}, {0.5, 1.2, 5.3}, {1, 16.6, 999}, {2, 40.5, 999}, {3, 60, 999}, {4, 70, 999},
	}
	for _, c := range []struct {
		rate, nominal, thirds float64
		width                 meter.Bandwidth
	}{{48000, 16000, 3, meter.Octave}, {48000, 20000, 1, meter.ThirdOctave}, {44800, 16000, 3, meter.Octave}, {44100, 4000, 1, meter.ThirdOctave}, {16000, 250, 3, meter.Octave}} {
		cfg := meter.LevelConfig{Rate: c.rate, Bands: c.width, Interval: 200 / c.nominal}
		bands := must(meter.NewLevelMeter(cfg)).Bands()
		i := slices.IndexFunc(bands, func(b meter.Band) bool { return b.Nominal == c.nominal })
		for _, limit := range limits {
			ratio := 1 + (math.Pow(10, 0.05*c.thirds)-1)/(math.Pow(10, 0.15)-1)*(math.Pow(10, 0.3*limit.octaves)-1)
			for _, hz := range []float64{bands[i].Center / ratio, bands[i].Center * ratio} {
				if hz > 0.49*c.rate {
					continue
				}
				_, intervals := levelsOf(cfg, sine(c.rate, 2*cfg.Interval, hz, 0))
				loss := -intervals[1].Bands[i]
				if math.IsNaN(loss) { // the band is silent
					loss = 200
				}
				if loss < limit.least || loss > limit.most {
					t.Errorf("%+v: %.0f Hz is %.2f dB down, want %+v", c, hz, loss, limit)
				}
			}
		}
	}
}

func TestLevelsThatCannotBeMeasured(t *testing.T) {
	l, _ := levelsOf(meter.LevelConfig{Rate: 8000}, make([]float32, 9000))
	lacks(t, l.Leq, l.Absent, "silent")
	l, _ = levelsOf(meter.LevelConfig{Rate: 8000, Bands: meter.ThirdOctave}, sine(8000, 0.2, 1000, -500))
	lacks(t, l.LA90, l.Absent, "too short")
	lacks(t, l.Bands[0], l.Absent, "20 to 40 Hz: it is too short")
	lacks(t, l.Bands[23], l.Absent, "4000 to 20000 Hz: the band reaches past")
	near(t, "the 1 kHz band", l.Bands[17], -500, 0.05)
	l, _ = levelsOf(meter.LevelConfig{Rate: 100}, sine(100, 9, 10, 0))
	lacks(t, l.LAeq, l.Absent, "4000 Hz")
	l, _ = levelsOf(meter.LevelConfig{Rate: 8000}, slices.Repeat([]float32{0.3}, 9000))
	lacks(t, l.LAeq, l.Absent, "offset")

	for seconds, reason := range map[float64]string{0: "silent", 0.3: "0.4 s", 1: "3 s"} {
		got := loudnessOf(meter.LoudnessConfig{Rate: 8000}, sine(8000, seconds, 1000, -20))
		lacks(t, got.Range, got.Absent, reason)
	}
	got := loudnessOf(meter.LoudnessConfig{Rate: 8000}, sine(8000, 1, 1000, -80))
	lacks(t, got.Integrated, got.Absent, "gate")

	_, _, err := new(meter.LevelMeter).Flush()
	_, other := new(meter.LoudnessMeter).Flush()
	if slices.Contains([]error{err, other, new(meter.LevelMeter).Push(nil), new(meter.LoudnessMeter).Push(nil)}, nil) {
		t.Error("a zero meter gave no error")
	}
}

func loudnessOf(cfg meter.LoudnessConfig, channels ...[]float32) meter.Loudness {
	cfg.Channels = len(channels)
	m := must(meter.NewLoudnessMeter(cfg))
	for at := 0; at < len(channels[0]); at += 5003 {
		var block [][]float32
		for _, x := range channels {
			block = append(block, x[at:min(at+5003, len(x))])
		}
		must(m, m.Push(block))
	}
	return must(m.Flush())
}

// steps returns a 1 kHz tone at 48 kHz from pairs of seconds and dBFS.
func steps(pairs ...float64) (x []float32) {
	for p := range slices.Chunk(pairs, 2) {
		x = append(x, slices.Repeat(sine(48000, 0.1, 1000, p[1]), int(math.Round(10*p[0])))...)
	}
	return x
}

// The signals are the synthetic ones of EBU Tech 3341 and 3342.
func TestLoudness(t *testing.T) {
	cfg := meter.LoudnessConfig{Rate: 48000}
	for i, x := range [][]float32{steps(20, -23), steps(10, -72, 10, -36, 60, -23, 10, -36, 10, -72), steps(20, -26, 20.1, -20, 20, -26)} {
		near(t, fmt.Sprint("loudness ", i), loudnessOf(cfg, x, x).Integrated, -23, 0.1)
	}
	for want, x := range map[float64][]float32{
		10: steps(20, -20, 20, -30), 5: steps(20, -20, 20, -15), 20: steps(20, -40, 20, -20), 15: steps(20, -50, 20, -35, 20, -20, 20, -35, 20, -50),
	} {
		near(t, "the range", loudnessOf(cfg, x).Range, want, 0.1)
	}
	front, centre, back, lfe := steps(3, -28), steps(3, -24), steps(3, -30), steps(3, 0)
	near(t, "5.0", loudnessOf(cfg, front, front, centre, back, back).Integrated, -23, 0.1)
	near(t, "5.1", loudnessOf(cfg, front, front, centre, lfe, back, back).MaxShortTerm, -23, 0.1)
	near(t, "the centre and LFE", loudnessOf(meter.LoudnessConfig{Rate: 48000, Speakers: 0xc}, centre, lfe).MaxMomentary, -27, 0.1)
	for _, rate := range []float64{22050.5, 44100, 96000} {
		near(t, fmt.Sprint("at ", rate), loudnessOf(meter.LoudnessConfig{Rate: rate}, sine(rate, 1, 1000, -20)).Integrated, -23, 0.1)
	}
	for _, c := range [][2]float64{{4, 0}, {4, 45}, {6, 60}, {8, 67.5}} {
		x := make([]float32, 6000)
		for i := range x {
			x[i] = float32(0.5 * math.Sin(2*math.Pi*(float64(i)/c[0]+c[1]/360)))
		}
		near(t, fmt.Sprint("the true peak of ", c), loudnessOf(cfg, x).TruePeak, -6.02, 0.05)
	}
}

// toneDecay has a tone at each octave's centre, so that chance plays no part, and noise so many dB down in each octave.
func toneDecay(time, seconds, noise float64) []float32 {
	const rate = 24000
	rng, h := rand.New(rand.NewPCG(1, 2)), make([]float32, int(rate*seconds))
	for hz := 125.9; hz < 9000; hz *= math.Pow(10, 0.3) {
		// A resonator as wide as a third of the band shapes the noise.
		r, y1, y2 := math.Exp(-math.Pi*hz/4/rate), 0.0, 0.0
		a1, gain := 2*r*math.Cos(2*math.Pi*hz/rate), math.Sqrt(1-r*r)*math.Sin(2*math.Pi*hz/rate)*math.Pow(10, -noise/20)
		for i := range h {
			y1, y2 = gain*rng.NormFloat64()+a1*y1-r*r*y2, y1
			if h[i] += float32(y1); i >= 500 {
				h[i] += float32(math.Pow(1000, -float64(i-500)/rate/time) * math.Cos(2*math.Pi*hz*float64(i-500)/rate))
			}
		}
	}
	return h
}

func TestEachAbsentPercentileHasItsReason(t *testing.T) {
	for seconds, reason := range map[int]string{10: "a tenth", 20: "half", 90: "nine tenths"} {
		m := must(meter.NewLevelMeter(meter.LevelConfig{Rate: 4000}))
		pushed := m.Push(append(sine(4000, 1, 1000, 0), make([]float32, seconds*4000)...))
		l, _, err := m.Flush()
		if pushed != nil || err != nil {
			t.Fatal(pushed, err)
		}
		lacks(t, l.LA90, l.Absent, reason)
	}
}

func TestRoomFigures(t *testing.T) {
	for _, c := range []struct{ time, seconds, noise float64 }{{0.5, 2, 50}, {2, 3, 50}, {1, 0.95, 200}, {0.4, 5, 200}} {
		h := toneDecay(c.time, c.seconds, c.noise)
		// The noise of a deconvolved sweep fades at the end, and an editor may add silence.
		if c.seconds == 2 {
			h = slices.Concat(h, toneDecay(1e-9, 4, 90)[1000:], make([]float32, 9000))
		}
		for _, b := range must(meter.Room(t.Context(), h, meter.RoomConfig{Rate: 24000}))[1:] {
			name := fmt.Sprintf("%+v, %g Hz, %.0f dB: ", c, b.Nominal, b.Range)
			near(t, name+"EDT", b.EDT/c.time, 1, 0.05)
			near(t, name+"T20", b.T20/c.time, 1, 0.05)
			near(t, name+"T30", b.T30/c.time, 1, 0.05)
			near(t, name+"D50", b.D50, 1-math.Pow(1e6, -0.05/c.time), 0.03)
			near(t, name+"C50", b.C50, 10*math.Log10(math.Pow(1e6, 0.05/c.time)-1), 0.5)
			near(t, name+"C80", b.C80, 10*math.Log10(math.Pow(1e6, 0.08/c.time)-1), 0.5)
		}
	}
}

func TestRoomFiguresThatCannotBeMeasured(t *testing.T) {
	at1k := func(h []float32) meter.RoomBand {
		return must(meter.Room(t.Context(), h, meter.RoomConfig{Rate: 24000}))[4]
	}
	for _, h := range [][]float32{toneDecay(1, 2, 39), toneDecay(1, 0.68, 200), slices.Concat(toneDecay(1, 0.85, 39), toneDecay(1e-9, 2, 100)[1000:])} {
		b := at1k(h)
		lacks(t, b.T30, b.Absent, "45 dB")
		near(t, "T20", b.T20, 1, 0.03)
		near(t, "the range", b.Range, 39, 2.5)
	}
	for _, h := range [][]float32{nil, {0, 0}, {1}, sine(24000, 1, 1000, 0), toneDecay(1, 1, -20)} {
		b := at1k(h)
		lacks(t, b.C50, b.Absent, "all figures")
	}
	b := must(meter.Room(t.Context(), toneDecay(1, 1, 60), meter.RoomConfig{Rate: 16000}))[7]
	lacks(t, b.EDT, b.Absent, "Nyquist")
}

func TestRoomOfTwoClaps(t *testing.T) {
	claps := func(gap int) meter.RoomBand {
		h := toneDecay(0.5, 4, 70)
		for i, v := range toneDecay(0.5, 1, 200) {
			h[gap+i] += 0.8 * v
		}
		return must(meter.Room(t.Context(), h, meter.RoomConfig{Rate: 24000}))[4]
	}
	b := claps(6000)
	lacks(t, b.EDT, b.Absent, "another sound")
	near(t, "the first of two that are apart", claps(48000).T30, 0.5, 0.025)
}

func TestRoomFindsNoDecayInSteadyNoise(t *testing.T) {
	for seed := range 60 {
		for _, b := range must(meter.Room(t.Context(), devtest.Noise(seed, 3000+100*seed), meter.RoomConfig{Rate: 8000})) {
			lacks(t, b.EDT, b.Absent, "all figures")
		}
	}
}

// A calibrator's tone of 94 dB SPL was recorded at −26 dBFS, so a full-scale sine reads 120.
func Example() {
	m, err := meter.NewLevelMeter(meter.LevelConfig{Rate: 48000, Unit: meter.Calibrated(120)})
	if err == nil {
		err = m.Push(sine(48000, 2, 100, -40))
	}
	if err != nil {
		panic(err)
	}
	levels, _, err := m.Flush()
	fmt.Printf("%.0f dB, %.0f dB(A), %v\n", levels.Leq, levels.LAeq, err)
	// Output: 80 dB, 61 dB(A), <nil>
}
