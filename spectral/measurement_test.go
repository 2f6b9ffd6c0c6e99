package spectral_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

// decayingNoise stands in for a room's response. Its direct sound is at tap 0.
func decayingNoise(n int) []float32 {
	h := devtest.Noise(7, n)
	for i := range h {
		h[i] *= float32(0.1 * math.Exp(-7*float64(i)/float64(n)))
	}
	h[0] = 1
	return h
}

func TestSweepRisesByEqualOctaves(t *testing.T) {
	x := must(spectral.Sweep(spectral.SweepConfig{Rate: 48000, MinFreq: 100, MaxFreq: 1600, Duration: 4 * time.Second, Amplitude: 0.25}))
	if peak := slices.Max(x); len(x) != 4*48000 || peak > 0.25 || peak < 0.2499 || x[0] != 0 || x[len(x)-1] != 0 {
		t.Fatalf("%d samples with a peak of %g, from %g to %g", len(x), peak, x[0], x[len(x)-1])
	}
	for second := range 4 {
		cycles := 0.0
		for i := second*48000 + 1; i < (second+1)*48000; i++ {
			if x[i-1] <= 0 && x[i] > 0 {
				cycles++
			}
		}
		if want := 100 * math.Exp2(float64(second)) / math.Ln2; math.Abs(cycles-want) > 1 {
			t.Errorf("second %d has %g cycles, want %.1f", second, cycles, want)
		}
	}
}

func TestDeconvolverRecoversAKnownResponse(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		room := decayingNoise(1000)
		sweep := must(spectral.Sweep(spectral.SweepConfig{Rate: 8000, Duration: time.Second}))
		recorded := must(spectral.Convolve(sweep, room, spectral.ModeFull))
		p := must(spectral.NewDeconvolver(dev, sweep, spectral.DeconvolverConfig{Range: 110}))
		got := filteredBy(t, p, recorded)
		if e := devtest.RelErr(got, slices.Concat(room, make([]float32, len(sweep)-1))); e > 1e-4 {
			t.Errorf("relative error %.2g", e)
		}
		if dev == devtest.CPU {
			checkAnyChunking(t, "the deconvolver", p.NewStream(), recorded, got)
		}
	})
}

// The loudspeaker distorts by 2% and the microphone hisses. The sweep is narrow,
// so an unregularised inverse would amplify that hiss without bound.
func TestDeconvolverWithstandsNoiseAndDistortion(t *testing.T) {
	band := must(spectral.DesignFIR(spectral.FIRConfig{Rate: 16000, Highpass: 300, Lowpass: 1500, Transition: 200}))
	room := must(spectral.Convolve(decayingNoise(2000), band, spectral.ModeFull))
	sweep := must(spectral.Sweep(spectral.SweepConfig{Rate: 16000, MinFreq: 50, MaxFreq: 3000, Duration: 4 * time.Second}))
	played := slices.Clone(sweep)
	for i, v := range played {
		played[i] += 0.08 * v * v
	}
	recorded := must(spectral.Convolve(played, room, spectral.ModeFull))
	for i, v := range devtest.Noise(1, len(recorded)) {
		recorded[i] += 1e-4 * v
	}
	got := filteredBy(t, must(spectral.NewDeconvolver(nil, sweep, spectral.DeconvolverConfig{})), recorded)
	if e := devtest.RelErr(got[:len(room)], room); e > 2e-3 {
		t.Errorf("relative error %.2g", e)
	}
}

func TestDelay(t *testing.T) {
	x := devtest.Noise(1, 4000)
	for _, want := range []float64{0, 1, -1, 123, -700, 17.25, -3.5, 0.1} {
		// A sum of shifted sincs is the band-limited signal between the samples.
		y := make([]float32, 3500)
		for i := range y {
			for k := max(0, i-int(want)-200); k < min(len(x), i-int(want)+200); k++ {
				d := math.Pi*(float64(i-k)-want) + 1e-12
				y[i] -= 1e-3 * x[k] * float32(math.Sin(d)/d)
			}
		}
		if got := must(spectral.Delay(x, y, spectral.DelayConfig{})); math.Abs(got-want) > 0.02 {
			t.Errorf("got %g, want %g", got, want)
		}
	}
}

func TestDelayOfColouredSoundInARoom(t *testing.T) {
	x := devtest.Noise(1, 16000)
	for i := 1; i < len(x); i++ {
		x[i] += 0.98 * x[i-1]
	}
	room := slices.Concat(make([]float32, 40), decayingNoise(3000))
	room[900] = 3 // an echo louder than the direct sound
	y := must(spectral.Convolve(x, room, spectral.ModeFull))
	for maxLag, want := range map[int]float64{0: 900, 500: 40} {
		if got := must(spectral.Delay(x, y, spectral.DelayConfig{MaxLag: maxLag})); math.Abs(got-want) > 0.25 {
			t.Errorf("within %d: got %g, want %g", maxLag, got, want)
		}
	}
}

func TestMeasurementRefusesBadArguments(t *testing.T) {
	for want, cfg := range map[string]spectral.SweepConfig{
		"Rate is 0":                  {},
		"Nyquist frequency, 4000 Hz": {Rate: 8000, MaxFreq: 4001},
		"from 200 Hz to 100 Hz":      {Rate: 8000, MinFreq: 200, MaxFreq: 100},
		"want 2 to":                  {Rate: 8000, Duration: time.Hour},
		"amplitude is 2":             {Rate: 8000, Amplitude: 2},
	} {
		_, err := spectral.Sweep(cfg)
		checkRefusal(t, err, want)
	}
	x := devtest.Noise(1, 10)
	for want, bad := range map[string][]float32{"is empty": nil, "is silent": {0, 0}, "must be finite": devtest.NaNs(1)} {
		_, err := spectral.NewDeconvolver(nil, bad, spectral.DeconvolverConfig{})
		checkRefusal(t, err, want)
		_, err = spectral.Delay(x, bad, spectral.DelayConfig{})
		checkRefusal(t, err, want)
	}
	_, err := spectral.NewDeconvolver(nil, x, spectral.DeconvolverConfig{Range: -3})
	checkRefusal(t, err, "range is -3")
	_, err = spectral.NewDeconvolver(nil, make([]float32, spectral.MaxSweepLen+1), spectral.DeconvolverConfig{})
	checkRefusal(t, err, "past the limit")
	_, err = spectral.Delay(x, x, spectral.DelayConfig{MaxLag: -1})
	checkRefusal(t, err, "MaxLag is -1")
}

func TestDelayOfCutsFromANarrowBand(t *testing.T) {
	for _, band := range [][2]float64{{3000, 4000}, {0, 500}, {10000, 10400}} {
		taps := must(spectral.DesignFIR(spectral.FIRConfig{Rate: 48000, Highpass: band[0], Lowpass: band[1], Transition: 200}))
		for seed := range 6 {
			x := must(spectral.Convolve(devtest.Noise(seed, 16000), taps, spectral.ModeValid))
			a, b := x[120:][:12000], x[:12000]
			switch seed % 3 {
			case 1: // hiss in all bands
				a, b = sum(a, times(devtest.Noise(98, 12000), 0.02)), sum(b, times(devtest.Noise(99, 12000), 0.02))
			case 2: // offsets
				a, b = sum(a, cosine(12000, 1, 0, 0)), sum(b, cosine(12000, 2, 0, 0))
			}
			if got := must(spectral.Delay(a, b, spectral.DelayConfig{})); math.Abs(got-120) > 0.5 {
				t.Errorf("%v Hz, seed %d: got %g, want 120", band, seed, got)
			}
		}
	}
	if got := must(spectral.Delay([]float32{1}, append(zeros(99), 1), spectral.DelayConfig{})); math.Abs(got-99) > 0.05 {
		t.Errorf("clicks at the very ends: got %g, want 99", got)
	}
}
