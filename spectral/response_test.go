package spectral_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/spectral"
)

func TestResponseOfAFilterWithAnEcho(t *testing.T) {
	direct := slices.Concat(zeros(100), []float32{0.25, 1, 0.25})
	h := slices.Concat(direct, zeros(500), []float32{1.5})
	for _, scale := range []float64{1, 1e-25, 1e30} {
		for _, cfg := range []spectral.ResponseConfig{{}, {N: 64}, {Gate: 0.05}} {
			cfg.Rate = 1000
			r, want := must(spectral.NewResponse(times(h, scale), cfg)), h
			if cfg.Gate > 0 {
				want = direct
			}
			for k, hz := range r.Frequencies() {
				if w := responseAt(want, hz/1000); cmplx.Abs(r.H[k]/complex(scale, 0)-w) > 1e-5 {
					t.Fatalf("%+v: %v at %g Hz, want %v times %g", cfg, r.H[k], hz, w, scale)
				}
				if cfg.Gate > 0 && (math.Abs(r.GroupDelay[k]-0.101) > 1e-7 || r.Lowest != 20) {
					t.Fatalf("a group delay of %g s at %g Hz, measured from %g Hz", r.GroupDelay[k], hz, r.Lowest)
				}
			}
		}
	}
	_, err := spectral.NewResponse(zeros(9), spectral.ResponseConfig{Rate: 1})
	checkRefusal(t, err, "silent")
	_, err = spectral.NewResponse(h, spectral.ResponseConfig{Rate: 1000, Gate: 0.001})
	checkRefusal(t, err, "at least 4 samples")
}

// Over many of a comb's teeth the mean power is the sum of the two paths', and the phase the stronger's.
func TestSmoothingAveragesPower(t *testing.T) {
	r := must(spectral.NewResponse(slices.Concat(zeros(300), []float32{1}, zeros(1999), []float32{0.5}), spectral.ResponseConfig{Rate: 1000, N: 1 << 15}))
	if err := r.Smooth(1.0 / 3); err != nil {
		t.Fatal(err)
	}
	for k, hz := range r.Frequencies() {
		if want := cmplx.Rect(math.Sqrt(1.25), -2*math.Pi*hz*0.3); hz > 100 && hz < 450 && (cmplx.Abs(r.H[k]-want) > 0.01 || math.Abs(r.GroupDelay[k]-0.7) > 0.01) {
			t.Fatalf("%v and a group delay of %g s at %g Hz, want %v and 0.7", r.H[k], r.GroupDelay[k], hz, want)
		}
	}
	steep := spectral.Response{H: make([]complex128, 2000)}
	for k := range steep.H {
		steep.H[k] = complex(math.Pow(float64(k+1), -8), 0)
	}
	if _ = steep.Smooth(1.0 / 24); math.Abs(real(steep.H[1500])*math.Pow(1501, 8)-1) > 0.01 {
		t.Errorf("a band 500 dB down reads %g", steep.H[1500])
	}
	checkRefusal(t, r.Smooth(-1), "want 0 to 4")
}

func TestAlignedStreamKeepsTheDelayInThePhase(t *testing.T) {
	noise, plan := devtest.Noise(1, 30000), must(spectral.NewCross(nil, spectral.WelchConfig{N: 256}))
	for _, c := range []struct {
		late, silence int
		cfg           spectral.AlignConfig
	}{
		{late: 1200}, {late: -700}, {late: 1}, {late: 900, silence: 20000, cfg: spectral.AlignConfig{Search: 8192}},
		{late: -5000, cfg: spectral.AlignConfig{Known: true, Delay: -5000, Search: 100}},
	} {
		x, y := slices.Concat(zeros(c.silence+max(-c.late, 0)), noise), slices.Concat(zeros(c.silence+max(c.late, 0)), times(noise, 0.5))
		s := plan.NewAlignedStream(c.cfg)
		for at := 0; at < max(len(x), len(y)); at += 3000 {
			if err := s.Push(t.Context(), x[min(at, len(x)):min(at+3000, len(x))], y[min(at, len(y)):min(at+3000, len(y))]); err != nil {
				t.Fatal(err)
			}
		}
		var got spectral.CrossSpectrum
		if err := s.Flush(t.Context(), &got); err != nil || math.Abs(got.Delay-float64(c.late)) > 0.01 || (got.Shift == 0) != (c.late == 1) {
			t.Fatalf("%+v: a delay of %g and a shift of %d: %v", c, got.Delay, got.Shift, err)
		}
		for k, h := range got.H1() {
			if want := cmplx.Rect(0.5, -2*math.Pi*float64(k*c.late)/256); cmplx.Abs(h-want) > 0.005 {
				t.Fatalf("%+v: bin %d is %v, want %v", c, k, h, want)
			}
		}
	}
	for name, pair := range map[string][2][]float32{"unrelated noise": {noise, devtest.Noise(2, 30000)}, "silence": {noise, zeros(30000)}, "a tone": {cosine(30000, 1, 0.0523, 0), cosine(30000, 1, 0.0523, 1.4)}} {
		var got spectral.CrossSpectrum
		s := plan.NewAlignedStream(spectral.AlignConfig{})
		if _ = s.Push(t.Context(), pair[0], pair[1]); s.Flush(t.Context(), &got) != nil || got.Shift != 0 || got.Segments != plan.Segments(30000) {
			t.Errorf("%s: a shift of %d, and %d segments", name, got.Shift, got.Segments)
		}
	}
}
