package spectral_test

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

// checkDesign holds a filter's gain to its specification, on a grid finer than its ripples.
func checkDesign(t *testing.T, cfg spectral.FIRConfig, transition float64) {
	t.Helper()
	taps := must(spectral.DesignFIR(cfg))
	reversed := slices.Clone(taps)
	if slices.Reverse(reversed); len(taps)%2 == 0 || !slices.Equal(taps, reversed) {
		t.Fatalf("%+v: the %d taps are not symmetric about a middle one", cfg, len(taps))
	}
	padded := make([]float32, 16*len(taps))
	copy(padded, taps)
	const rounding = 1e-6 // of the float32 transform that measures
	ripple := math.Pow(10, -cmp.Or(cfg.Attenuation, 100)/20) + rounding
	for bin, v := range must(fft.ForwardReal(padded)) {
		hz, want := cfg.Rate*float64(bin)/float64(len(padded)), 0.0
		onSlope := func(cutoff float64) bool { return cutoff > 0 && math.Abs(hz-cutoff) < transition/2 }
		if inside := hz >= cfg.Highpass && hz <= cmp.Or(cfg.Lowpass, cfg.Rate); inside != cfg.BandStop {
			want = 1
		}
		if gain := cmplx.Abs(complex128(v)); !onSlope(cfg.Highpass) && !onSlope(cfg.Lowpass) && !(math.Abs(gain-want) <= ripple) {
			t.Fatalf("%+v: the gain at %g Hz is %g, want %g within %.2g", cfg, hz, gain, want, ripple)
		}
	}
	for _, cutoff := range []float64{cfg.Highpass, cfg.Lowpass} {
		var gain float64
		for k, h := range taps {
			gain += float64(h) * math.Cos(2*math.Pi*cutoff/cfg.Rate*float64(k-len(taps)/2))
		}
		if cutoff > 0 && !(math.Abs(gain-0.5) <= ripple) {
			t.Errorf("%+v: the gain at the cut-off is %g, want 0.5", cfg, gain)
		}
	}
}

func TestDesignFIRDefaults(t *testing.T) {
	checkDesign(t, spectral.FIRConfig{Rate: 48000, Lowpass: 1000}, 200)
	checkDesign(t, spectral.FIRConfig{Rate: 48000, Highpass: 23000}, 200)
	checkDesign(t, spectral.FIRConfig{Rate: 8000, Highpass: 300, Lowpass: 3400}, 60)
	checkDesign(t, spectral.FIRConfig{Rate: 1000, Highpass: 45, Lowpass: 55, BandStop: true}, 2)
}

func TestDesignFIRMeetsRandomSpecifications(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range 400 {
		low, high := 0.02+0.2*r.Float64(), 0.26+0.22*r.Float64()
		cfg := []spectral.FIRConfig{{Lowpass: low}, {Highpass: high}, {Highpass: low, Lowpass: high}, {Highpass: low, Lowpass: high, BandStop: true}}[i%4]
		cfg.Rate, cfg.Attenuation = 1, 20+120*r.Float64()
		cfg.Transition = min(low, high-low, 0.5-high) * min(1, 0.2+r.Float64())
		checkDesign(t, cfg, cfg.Transition)
	}
}

func TestDesignFIRRefusesBadArguments(t *testing.T) {
	for want, cfg := range map[string]spectral.FIRConfig{
		"Rate is 0":                  {Lowpass: 1},
		"no cut-off":                 {Rate: 8000},
		"Nyquist frequency, 4000 Hz": {Rate: 8000, Lowpass: 4000},
		"cut-off is -1":              {Rate: 8000, Highpass: -1},
		"cut-off is NaN":             {Rate: 8000, Highpass: math.NaN()},
		"needs both":                 {Rate: 8000, Lowpass: 100, BandStop: true},
		"no band between":            {Rate: 8000, Lowpass: 100, Highpass: 100},
		"want 20 to 140":             {Rate: 8000, Lowpass: 100, Attenuation: -60},
		"narrowest band, 100 Hz":     {Rate: 8000, Lowpass: 100, Transition: 101},
		"past the limit":             {Rate: 8000, Lowpass: 1e-300},
	} {
		_, err := spectral.DesignFIR(cfg)
		checkRefusal(t, err, want)
	}
}

func firForms(p *spectral.FIR, n int) forms { return forms{n, p.Apply, p.ApplyOp, p.NewStream()} }

func TestFIRDoesNotRingOnAnOffset(t *testing.T) {
	p := must(spectral.NewFIR(devtest.CPU, spectral.FIRConfig{Rate: 1000, Highpass: 50}))
	for _, n := range []int{11, 101, 3001} { // the tone has a crest at each end, and so is its own mirror image
		tone := cosine(n, 0.3, 0.2, 0)
		checkAllForms(t, devtest.CPU, "gravity", firForms(p, n), sum(tone, cosine(n, 9.81, 0, 0)), tone, 1e-3)
	}
	if y := filteredBy(t, p, []float32{9.81}); math.Abs(float64(y[0])) > 1e-3 {
		t.Errorf("one sample gives %g", y[0])
	}
}

func TestFIRPassesOneSideOfIQ(t *testing.T) {
	const n = 4000
	tone := func(cycles float64) []float32 {
		return append(cosine(n, 1, cycles, 0), cosine(n, 1, cycles, -math.Pi/2)...)
	}
	x := sum(tone(0.2), tone(-0.21), tone(0))
	for _, c := range []struct {
		cfg  spectral.FIRConfig
		want []float32
	}{
		{spectral.FIRConfig{Highpass: -0.3, Lowpass: -0.1}, tone(-0.21)},
		{spectral.FIRConfig{Highpass: -0.1, Lowpass: 0.5}, sum(tone(0), tone(0.2))},
		{spectral.FIRConfig{Highpass: -0.1, Lowpass: 0.1, BandStop: true}, sum(tone(-0.21), tone(0.2))},
	} {
		c.cfg.Rate, c.cfg.IQ = 1, true
		p := must(spectral.NewFIR(devtest.CPU, c.cfg))
		got := filteredBy(t, p, x)
		if e := max(devtest.RelErr(got[200:n-200], c.want[200:n-200]), devtest.RelErr(got[n+200:2*n-200], c.want[n+200:2*n-200])); e > 1e-4 {
			t.Errorf("%+v: relative error %.2g", c.cfg, e)
		}
		checkFiltered(t, "the op", filteredByOp(t, devtest.CPU, p.ApplyOp, 2*n, x), got)
	}
}

func TestFIREnvelope(t *testing.T) {
	const n = 3001
	want := sum(cosine(n, 1, 0, 0), cosine(n, 0.5, 0.01, 0))
	x := sum(cosine(n, 1, 0.3, 0), cosine(n, 0.25, 0.29, 0), cosine(n, 0.25, 0.31, 0), cosine(n, 5, 0.05, 0))
	p := must(spectral.NewFIR(devtest.CPU, spectral.FIRConfig{Rate: 1, Highpass: 0.2, Lowpass: 0.4, Envelope: true}))
	checkAllForms(t, devtest.CPU, "the envelope", firForms(p, n), x, want, 1e-4)
}

// Short filters keep the test to the ends' own kernels.
func TestFIROnEitherDevice(t *testing.T) {
	x := devtest.Noise(1, 200)
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, cfg := range []spectral.FIRConfig{{}, {IQ: true}, {Envelope: true}} {
			cfg.Rate, cfg.Highpass, cfg.Lowpass, cfg.Transition, cfg.Attenuation = 1, 0.16, 0.33, 0.15, 20
			want := filteredBy(t, must(spectral.NewFIR(nil, cfg)), x)
			checkFiltered(t, fmt.Sprintf("%+v", cfg), filteredByOp(t, dev, must(spectral.NewFIR(dev, cfg)).ApplyOp, len(x), x), want)
		}
	})
}
