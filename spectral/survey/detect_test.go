package survey

import (
	"cmp"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

const rate = 16000

func detect(t *testing.T, cfg DetectorConfig, x []float32) []Event {
	t.Helper()
	cfg.Rate = cmp.Or(cfg.Rate, rate)
	return must(must(NewDetector(nil, cfg)).Apply(x))
}

// bandNoise returns noise of that deviation between two frequencies, at the tests' rate.
func bandNoise(seed uint64, n int, low, high, deviation float64) []float32 {
	taps := must(spectral.DesignFIR(spectral.FIRConfig{Rate: rate, Highpass: low, Lowpass: high, Attenuation: 100}))
	return must(spectral.Convolve(noise(seed, n, deviation*math.Sqrt(rate/2/(high-low))), taps, spectral.ModeSame))
}

type call struct{ start, seconds, low, high float64 }

// addCalls adds chirps and bursts of noise, each 15 dB over white noise of that deviation in its own band.
func addCalls(x []float32, deviation, lowest float64) (calls []call) {
	rng := rand.New(rand.NewPCG(1, 2))
	for at := 0.1; at+1 < float64(len(x))/rate; at += 0.9 + rng.Float64()/2 {
		c := call{start: at, seconds: 0.03 + 0.6*rng.Float64()*rng.Float64(), low: lowest + 3000*rng.Float64()}
		c.high = c.low + 300 + 2000*rng.Float64()
		level := deviation * math.Sqrt((c.high-c.low)/(rate/2)) * math.Pow(10, 15./20)
		if len(calls)%2 == 0 {
			addChirp(x, rate, c.start, c.seconds, c.high, c.low, math.Sqrt2*level)
		} else {
			burst := x[int(at*rate):][:int(c.seconds*rate)]
			vec.Add(burst, burst, bandNoise(uint64(len(calls)), len(burst), c.low, c.high, level))
		}
		calls = append(calls, c)
	}
	return calls
}

// checkCalls requires one event for each call, with about its bounds, and no others.
func checkCalls(t *testing.T, events []Event, calls []call) {
	t.Helper()
	if len(events) != len(calls) {
		t.Fatalf("%d events for %d calls", len(events), len(calls))
	}
	for i, c := range calls {
		e, blur := events[i], 0.1*(c.high-c.low)+400
		if math.Abs(e.Start-c.start) > 0.05 || math.Abs(e.End-c.start-c.seconds) > 0.05 || math.Abs(e.Low-c.low) > blur || math.Abs(e.High-c.high) > blur {
			t.Errorf("found %+v for %+v", e, c)
		}
	}
}

func TestCallsAreFoundInNoise(t *testing.T) {
	x := noise(1, 60*rate, 0.01)
	calls := addCalls(x, 0.01, 800)
	checkCalls(t, detect(t, DetectorConfig{}, x), calls)
}

func TestNoiseMakesNoEvents(t *testing.T) {
	x := noise(2, 600*rate, 0.01)
	if events := detect(t, DetectorConfig{}, x); len(events) > 0 {
		t.Errorf("plain noise: %+v", events)
	}
	for name, gain := range map[string]func(t float64) float64{
		"rise":  func(t float64) float64 { return t / 3 },
		"fall":  func(t float64) float64 { return -t / 3 },
		"swell": func(t float64) float64 { return 10 * math.Sin(2*math.Pi*t/60) },
		"steps": func(t float64) float64 { return 20 * math.Mod(math.Floor(t/20.03), 2) },
		"dropout": func(t float64) float64 {
			if math.Mod(t, 5) < 0.5 {
				return math.Inf(-1)
			}
			return 0
		},
	} {
		y := slices.Clone(x[:90*rate])
		for at := 0; at < len(y); at += 16 {
			vec.Scale(y[at:at+16], y[at:at+16], float32(math.Pow(10, gain(float64(at)/rate)/20)))
		}
		if events := detect(t, DetectorConfig{}, y); len(events) > 0 {
			t.Errorf("%s: %d events, such as %+v", name, len(events), events[0])
		}
	}
	for n := 128; n < 20*rate; n = n*5/4 + 1 {
		y := slices.Clone(x[n:][:n])
		for i := range y {
			y[i] += 0.5 // an offset
		}
		if events := detect(t, DetectorConfig{}, y); len(events) > 0 {
			t.Errorf("%d samples: %+v", n, events)
		}
	}
}

func TestWindBelowTheBandMakesNoEvents(t *testing.T) {
	// Gusts 50 dB over the noise in all, that fall by 12 dB an octave from 100 Hz.
	wind, x := noise(3, 40*rate, 45), noise(4, 40*rate, 0.003)
	var once, twice float32
	for i, v := range wind {
		const k = 2 * math.Pi * 100 / rate
		once += k * (v - once)
		twice += k * (once - twice)
		x[i] += twice / 5 * float32(math.Pow(max(0, math.Sin(float64(i)/rate*1.3)), 4))
	}
	for _, low := range []float64{400, 1000, 2000} {
		if events := detect(t, DetectorConfig{MinFreq: low}, x); len(events) > 0 {
			t.Errorf("from %g Hz: %d events, such as %+v", low, len(events), events[0])
		}
	}
	calls := addCalls(x, 0.01, 2500)
	checkCalls(t, detect(t, DetectorConfig{MinFreq: 1000}, x), calls)
}

func TestOnlyTheBandIsSearched(t *testing.T) {
	x := noise(5, 10*rate, 0.001)
	addChirp(x, rate, 1, 0.5, 4300, 4300, 0.9)
	addChirp(x, rate, 3, 0.5, 1700, 1700, 0.9)
	addChirp(x, rate, 5, 0.5, 3010, 3010, 0.1)
	for i, hz := range []float64{1234, 5678} { // with sharp ends
		vec.Add(x[(8+i)*rate:][:4321], x[(8+i)*rate:][:4321], tone(rate, 1, hz, 0.5)[77:][:4321])
	}
	copy(x[7*rate:], noise(6, rate/2, 0.01)) // which is as loud outside it
	events := detect(t, DetectorConfig{MinFreq: 2000, MaxFreq: 4000}, x)
	checkCalls(t, events, []call{{5, 0.5, 3010, 3010}, {7, 0.5, 2000, 4000}})
	near(t, "the peak", events[0].Peak, -20, 0.1)
	near(t, "its frequency", events[0].PeakFreq, 3010, 2)
}

func TestBandsThatACodecSwitchesMakeNoEvents(t *testing.T) {
	x := bandNoise(9, 10*rate, 100, 5000, 0.01)
	for second := range 10 {
		part := x[second*rate:][:rate/4]
		vec.Add(part, part, bandNoise(10, len(part), 5000, 5600, 0.003))
	}
	addChirp(x, rate, 4.5, 0.3, 2000, 3000, 0.05)
	for _, told := range []bool{true, false} {
		checkCalls(t, detect(t, DetectorConfig{Lossy: told}, x), []call{{4.5, 0.3, 2000, 3000}})
	}
}

func TestMergeAndMinDuration(t *testing.T) {
	x := make([]float32, 20*rate) // digital silence
	for _, c := range []call{{0, 0.2, 2000, 2000}, {0.4, 0.2, 3000, 3000}, {3, 0.05, 2000, 2000}, {10, 4, 5000, 5000}} {
		addChirp(x, rate, c.start, c.seconds, c.low, c.high, 0.1)
	}
	if events := detect(t, DetectorConfig{}, x); len(events) != 4 {
		t.Errorf("got %+v, want four", events)
	}
	checkCalls(t, detect(t, DetectorConfig{Merge: 0.3, MinDuration: 0.1}, x), []call{{0, 0.6, 2000, 3000}, {10, 4, 5000, 5000}})
}

func TestAnyChunkingAndDeviceGiveTheSameEvents(t *testing.T) {
	x := noise(7, 20*rate, 0.01)
	addChirp(x, rate, 4, 9, 3000, 3000, 0.05)
	addChirp(x, rate, 19.7, 0.3, 2000, 5000, 0.1)
	want := detect(t, DetectorConfig{}, x)
	checkCalls(t, want[1:], []call{{19.7, 0.3, 2000, 5000}})
	near(t, "the long call's length", want[0].End-want[0].Start, 8.6, 0.4)
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		s := must(NewDetector(dev, DetectorConfig{Rate: rate})).NewStream()
		for _, size := range []int{7001, 1 << 17} {
			var got []Event
			for chunk := range slices.Chunk(x, size) {
				got = must(s.Push(t.Context(), got, chunk))
			}
			if got = must(s.Flush(t.Context(), got)); !slices.EqualFunc(got, want, func(a, b Event) bool {
				return a.Start == b.Start && a.End == b.End && a.Low == b.Low && a.High == b.High && math.Abs(a.Peak-b.Peak) < 1e-3
			}) {
				t.Errorf("chunks of %d: got %+v, want %+v", size, got, want)
			}
		}
	})
}

func TestIQEventsHaveTheirSign(t *testing.T) {
	x := noise(8, 2*4*rate, 0.001)
	for i := rate; i < 2*rate; i++ {
		sin, cos := math.Sincos(-2 * math.Pi * 3000 * float64(i) / rate)
		x[i], x[4*rate+i] = x[i]+float32(0.1*cos), x[4*rate+i]+float32(0.1*sin)
	}
	events := detect(t, DetectorConfig{IQ: true}, x)
	checkCalls(t, events, []call{{1, 1, -3200, -2800}})
	near(t, "the peak", events[0].Peak, -20, 0.3)
}

func TestUnite(t *testing.T) {
	got := Unite([]Event{{5, 6, 1, 2, -9, 1, 0}, {1, 3, 10, 20, -30, 15, 0}, {2, 4, 5, 12, -20, 7, 1}})
	if want := []Event{{1, 4, 5, 20, -20, 7, 1}, {5, 6, 1, 2, -9, 1, 0}}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestBadDetections(t *testing.T) {
	for _, cfg := range []DetectorConfig{
		{}, {Rate: rate, MaxFreq: 9000}, {Rate: rate, MinFreq: -1}, {Rate: rate, N: 3}, {Rate: rate, Threshold: -1},
		{Rate: rate, Merge: math.NaN()}, {Rate: rate, MinFreq: 1010, MaxFreq: 1020, N: 16},
	} {
		if _, err := NewDetector(nil, cfg); err == nil {
			t.Errorf("%+v was accepted", cfg)
		}
	}
	p := must(NewDetector(nil, DetectorConfig{Rate: rate}))
	for x, want := range map[*[]float32]error{new(noise(1, 10, 1)): spectral.ErrTooShort, new(noise(1, 1000, 1e25)): errOverflow} {
		if _, err := p.Apply(*x); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestZeroValues(t *testing.T) {
	var line Timeline
	_, errApply := new(Detector).Apply(nil)
	_, errFlush := new(DetectorStream).Flush(t.Context(), nil)
	_, errStream := line.NewStream(Track{})
	_, errLevels := line.Levels(nil, 0, 0, 1)
	for i, err := range []error{
		errApply, errFlush, errStream, errLevels, line.Grid(new(spectral.Grid), 0, 1, []float64{0, 1}), line.Save(io.Discard, TimelineInfo{}),
		new(TimelineStream).Push(t.Context(), nil), new(TimelineStream).Flush(t.Context()), new(TableWriter).Write(Source{}, nil),
	} {
		if !errors.Is(err, errZero) {
			t.Errorf("call %d: got %v", i, err)
		}
	}
	if line.Columns() != 0 || len(line.Frequencies()) != 0 || line.Close() != nil {
		t.Error("a zero timeline is not empty")
	}
}

func BenchmarkMinuteAt48kHz(b *testing.B) {
	x := noise(1, 60*48000, 0.01)
	for at := 1.0; at < 59; at += 0.6 {
		addChirp(x, 48000, at, 0.3, 3000, 5000, 0.1)
	}
	b.Run("spectrogram", func(b *testing.B) {
		for s := must(spectral.NewOverview(nil, spectral.OverviewConfig{Rate: 48000, Columns: 18, Rows: 513, Length: int64(len(x))})).NewStream(); b.Loop(); {
			must(0, errors.Join(s.Push(b.Context(), x), s.Flush(b.Context(), new(spectral.Grid))))
		}
	})
	b.Run("timeline", func(b *testing.B) {
		for line := must(NewTimeline(nil, TimelineConfig{Rate: 48000, Resolution: 30})); b.Loop(); {
			s := must(line.NewStream(Track{Rate: 48000}))
			must(0, errors.Join(s.Push(b.Context(), x), s.Flush(b.Context())))
		}
	})
	b.Run("detect", func(b *testing.B) {
		for p := must(NewDetector(nil, DetectorConfig{Rate: 48000})); b.Loop(); {
			must(p.Apply(x))
		}
	})
}
