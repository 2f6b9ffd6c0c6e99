package spectral_test

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"testing"
	"time"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/spectral"
)

func zeros(n int) []float32 { return make([]float32, n) }

func times(x []float32, gain float64) []float32 {
	y := make([]float32, len(x))
	for i, v := range x {
		y[i] = float32(gain * float64(v))
	}
	return y
}

// responseAt returns the transform of h at so many cycles a sample.
func responseAt(h []float32, cycles float64) (sum complex128) {
	step, phase := cmplx.Rect(1, -2*math.Pi*cycles), complex(1, 0)
	for _, v := range h {
		sum, phase = sum+complex(float64(v), 0)*phase, phase*step
	}
	return sum
}

func decibels(ratio float64) float64 { return 20 * math.Log10(ratio) }

func newStimulus(x []float32) *spectral.Stimulus {
	return must(spectral.NewStimulus(nil, x, spectral.DeconvolverConfig{}))
}

// highPass is the response of two poles at a fiftieth of a radian a sample.
func highPass() []float32 {
	h := []float32{0.98}
	for i := range 1500 {
		h = append(h, float32(-0.02*0.98*math.Pow(0.98, float64(i))))
	}
	return must(spectral.Convolve(h, h, spectral.ModeFull))
}

func TestImpulseHoldsTheWholeResponse(t *testing.T) {
	for _, band := range [][2]float64{{20, 8000}, {20, 3000}, {300, 6000}, {0.5, 7000}} {
		sweep := must(spectral.Sweep(spectral.SweepConfig{Rate: 16000, MinFreq: band[0], MaxFreq: band[1], Duration: 2 * time.Second}))
		padded := slices.Concat(zeros(4000), sweep)
		s := newStimulus(padded)
		for name, system := range map[string][]float32{"a wire": {1}, "a high pass": highPass(), "a delayed wire": {0, 0, 0, -1}} {
			for _, latency := range []int{0, 5, 100, 3000, -1, -2000} {
				recorded := must(spectral.Convolve(slices.Concat(zeros(4000+latency), sweep, zeros(8000)), system, spectral.ModeFull))
				h := must(s.Impulse(t.Context(), recorded))
				got := h.Samples(h.Lead)
				if len(got) != h.Lead+len(recorded) || h.Missed(len(recorded)) != 0 || latency == 3000 && h.Lead != 0 {
					t.Errorf("%v Hz, %s, latency %d: %d samples, lead %d, %d missed", band, name, latency, len(got), h.Lead, h.Missed(len(recorded)))
				}
				for hz := max(band[0], 10); hz < band[1]; hz *= 1.7 {
					if off := decibels(cmplx.Abs(responseAt(got, hz/16000) / responseAt(system, hz/16000))); !(math.Abs(off) < 0.1) {
						t.Errorf("%v Hz, %s, latency %d, lead %d: %.2f dB off at %.0f Hz", band, name, latency, h.Lead, off, hz)
					}
				}
			}
		}
	}
}

func TestImpulseOfALateRecording(t *testing.T) {
	sweep := must(spectral.Sweep(spectral.SweepConfig{Rate: 8000, Duration: 2 * time.Second}))
	room := decayingNoise(2000)
	room[0], room[300] = 0.5, 1 // a reflection louder than the direct sound
	s := must(spectral.NewStimulus(devtest.CPU, slices.Concat(zeros(2000), sweep), spectral.DeconvolverConfig{Range: 100}))
	recorded := must(spectral.Convolve(slices.Concat(zeros(1000), sweep), room, spectral.ModeFull))
	h := must(s.Impulse(t.Context(), times(recorded, 1e-20)))
	if e := devtest.RelErr(times(h.Samples(h.Lead)[h.Lead-1000:][:2000], 1e20), room); e > 1e-3 || h.Onset != -1000 {
		t.Errorf("relative error %.2g, with the onset at %d", e, h.Onset)
	}
	if e := devtest.RelErr(pushAll(t, s.NewStream(h.Lead), times(recorded, 1e-20), false, 9000), h.Samples(h.Lead)); e > 1e-6 {
		t.Errorf("the stream's relative error is %.2g", e)
	}
	if h = must(s.Impulse(t.Context(), recorded[:13000])); math.Abs(float64(h.Missed(13000)-4000)) > 50 {
		t.Errorf("%d samples missed, want 4000", h.Missed(13000))
	}
}

func TestImpulseRefusesSwappedSignals(t *testing.T) {
	sweep := must(spectral.Sweep(spectral.SweepConfig{Rate: 8000, Duration: time.Second}))
	for kind, played := range map[string][]float32{"sweep": sweep, "noise": devtest.Noise(3, 8000)} {
		for name, system := range map[string][]float32{
			"a room":  slices.Concat(zeros(50), decayingNoise(2000)),
			"a delay": slices.Concat(zeros(200), []float32{0.5}, zeros(900)),
			"a wire":  slices.Concat([]float32{1}, zeros(900)),
		} {
			recorded := must(spectral.Convolve(played, system, spectral.ModeFull))
			if _, err := newStimulus(recorded).Impulse(t.Context(), played); !errors.Is(err, spectral.ErrSwapped) {
				t.Errorf("%s through %s, swapped: got %v", kind, name, err)
			}
			for _, n := range []int{len(recorded), 8000, 6000} {
				if _, err := newStimulus(played).Impulse(t.Context(), recorded[:n]); err != nil {
					t.Errorf("%s through %s, %d samples: %v", kind, name, n, err)
				}
			}
		}
	}
}

func TestLiveChannels(t *testing.T) {
	x := devtest.Noise(1, 100)
	if got := spectral.LiveChannels([][]float32{zeros(100), x, times(x, 1e-4), times(x, 0.1)}); !slices.Equal(got, []int{1, 3}) {
		t.Errorf("got %v", got)
	}
}

// Chebyshev's polynomial k turns a cosine into its harmonic k. A filter after
// it weighs each harmonic at its own frequency.
func TestDistortionOfAKnownPolynomial(t *testing.T) {
	sweep := must(spectral.Sweep(spectral.SweepConfig{Rate: 48000, MaxFreq: 4000, Duration: 3 * time.Second, Amplitude: 1}))
	weights, filter := []float64{0.5, 0.02, 0.005, 0, 0.001}, slices.Concat(zeros(777), []float32{0.25, 0.25, 0.25, 0.25})
	played := make([]float32, len(sweep))
	for i, v := range sweep {
		for k, w := range weights {
			order := float64(k + 1)
			played[i] += float32(w * (math.Cos(order*math.Acos(float64(v))) - math.Cos(order*math.Pi/2)))
		}
	}
	s := newStimulus(slices.Concat(zeros(3000), sweep, zeros(5000)))
	d := must(s.Distortion(t.Context(), must(spectral.Convolve(played, filter, spectral.ModeFull)), spectral.DistortionConfig{Rate: 48000}))
	if first, last := d.Frequencies[0], d.Frequencies[len(d.Frequencies)-1]; first > 32 || last < 3700 || len(d.Harmonics) != 4 {
		t.Fatalf("%d harmonics from %g to %g Hz", len(d.Harmonics), first, last)
	}
	for i, hz := range d.Frequencies {
		gain := func(k int) float64 { return weights[k-1] * cmplx.Abs(responseAt(filter, float64(k)*hz/48000)) }
		var squares float64
		for k := 2; k <= 5; k++ {
			got, want := d.Harmonics[k-2][i], gain(k)/gain(1)
			switch at := float64(k) * hz; {
			case math.IsNaN(got) && at > 3800:
				continue
			case at > 4000 || !(math.Abs(decibels(got/want)) < 0.3 || want == 0 && got < 1e-4):
				t.Errorf("harmonic %d of %.0f Hz is %.3g, want %.3g", k, hz, got, want)
			}
			squares += want * want
		}
		if thd := d.THD[i]; math.IsNaN(thd) != (squares == 0) || math.Abs(decibels(thd/math.Sqrt(squares))) > 0.3 || math.Abs(decibels(d.Gain[i]/gain(1))) > 0.1 {
			t.Errorf("at %.0f Hz the THD is %.3g and the gain %.3g, want %.3g and %.3g", hz, thd, d.Gain[i], math.Sqrt(squares), gain(1))
		}
	}
	noise := devtest.Noise(1, 20000)
	_, err := newStimulus(noise).Distortion(t.Context(), noise, spectral.DistortionConfig{Rate: 8000})
	checkRefusal(t, err, "not a rising exponential sweep")
	_, err = s.Distortion(t.Context(), zeros(1000), spectral.DistortionConfig{Rate: 8000})
	checkRefusal(t, err, "not found")
	_, err = s.Distortion(t.Context(), sweep, spectral.DistortionConfig{Rate: 8000, Harmonics: 1})
	checkRefusal(t, err, "want 2 to 20")
}
