package spectral_test

import (
	"errors"
	"math"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/window"
)

func powerSpectrum(t *testing.T, dev *kernels.Device, cfg spectral.WelchConfig, x []float32) *spectral.PowerSpectrum {
	t.Helper()
	s := must(spectral.NewWelch(dev, cfg)).NewStream()
	if err := s.Push(t.Context(), x); err != nil {
		t.Fatal(err)
	}
	return must(s.FlushSpectrum(t.Context()))
}

func sum(parts ...[]float32) []float32 {
	y := zeros(len(parts[0]))
	for _, x := range parts {
		for i, v := range x {
			y[i] += v
		}
	}
	return y
}

func TestPeaksAreRefinedBetweenBins(t *testing.T) {
	x := sum(cosine(20000, 2, 0.1234567, 1), cosine(20000, 0.5, 0.3021, 2), cosine(20000, 3, 0, 0))
	for _, cfg := range []spectral.WelchConfig{
		{}, {Spectrum: true}, {Window: window.FlatTop()}, {Window: window.Kaiser(9)}, {WindowLen: 500}, {N: 8192, WindowLen: 3000}, {Max: true},
	} {
		cfg.Rate, cfg.N = 1000, max(cfg.N, 2048)
		peaks := must(powerSpectrum(t, nil, cfg, x).Peaks(2, 0, 500))
		for i, want := range []spectral.Peak{{Frequency: 123.4567, Amplitude: 2}, {Frequency: 302.1, Amplitude: 0.5}} {
			if len(peaks) != 2 || math.Abs(peaks[i].Frequency-want.Frequency) > 0.003 || math.Abs(peaks[i].Amplitude/want.Amplitude-1) > 0.001 {
				t.Errorf("%+v: got %+v, want %+v", cfg, peaks, want)
			}
		}
	}
	iq := append(cosine(4000, 0.7, -0.2101, 0), cosine(4000, 0.7, -0.2101, -math.Pi/2)...)
	peaks := must(powerSpectrum(t, nil, spectral.WelchConfig{IQ: true}, iq).Peaks(5, -1, 1))
	if len(peaks) != 1 || math.Abs(peaks[0].Frequency+0.2101) > 1e-6 || math.Abs(peaks[0].Amplitude-0.7) > 1e-4 {
		t.Errorf("I/Q: got %+v", peaks)
	}
}

func TestIntegrationAndMaxHold(t *testing.T) {
	x := sum(cosine(8192, 3, 50.0/1024, 0), cosine(8192, 9.81, 0, 0))
	for times := 1; times <= 2; times++ {
		s := powerSpectrum(t, nil, spectral.WelchConfig{Rate: 1024, N: 1024}, x)
		lowest := must(s.Integrate(times))
		a := s.Amplitudes()
		if want := 3 / math.Pow(2*math.Pi*50, float64(times)); lowest != 2 || !math.IsNaN(a[1]) || !(a[2] < want/100) || math.Abs(a[50]/want-1) > 1e-5 {
			t.Errorf("%d times: from %g Hz, with amplitudes %g and %g, want %g", times, lowest, a[:3], a[50], want)
		}
	}
	s := powerSpectrum(t, nil, spectral.WelchConfig{Rate: 1024, N: 1024}, cosine(8192, 1, 10.3/1024, 0))
	must(s.Integrate(2))
	if p := must(s.Peaks(1, 0, 512))[0]; math.Abs(p.Frequency-10.3) > 1e-3 || math.Abs(p.Amplitude*4*math.Pi*math.Pi*10.3*10.3-1) > 1e-3 {
		t.Errorf("the displacement's peak is %+v", p)
	}
	x = append(cosine(512, 3, 50.0/256, 0), zeros(1536)...)
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		cfg := spectral.WelchConfig{Spectrum: true, Max: true}
		for form, got := range welchForms(must(spectral.NewWelch(dev, cfg))).results(t, dev, x, false) {
			if math.Abs(float64(got[50])-4.5) > 1e-4 {
				t.Errorf("%s: the held power is %g, want 4.5", form, got[50])
			}
		}
	})
}

func TestSpectraOfExtremeSamples(t *testing.T) {
	x := append(zeros(3000), devtest.Noise(1, 9000)...)
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		usual := powerSpectrum(t, dev, spectral.WelchConfig{}, x).Power
		for _, scale := range []float64{1e-33, 1e-20, 1e-15, 1e18, 1e25, 1e38} {
			got := powerSpectrum(t, dev, spectral.WelchConfig{}, times(x, scale)).Power
			for k := range got {
				got[k] /= scale * scale
			}
			err := must(spectral.NewWelch(dev, spectral.WelchConfig{})).Apply(zeros(129), times(x, scale))
			if e := devtest.RelErr(got, usual); !(e < 1e-5) || errors.Is(err, spectral.ErrRange) == (scale == 1e-15 || scale == 1e18) {
				t.Errorf("times %g: relative error %.2g; in float32: %v", scale, e, err)
			}
			var cross spectral.CrossSpectrum
			if err := must(spectral.NewCross(dev, spectral.WelchConfig{})).Apply(&cross, times(x, scale), times(x, 1e-20)); err != nil {
				t.Fatal(err)
			}
			if gain, coherence := real(cross.H1()[9])*scale/1e-20, must(cross.Coherence())[9]; !(math.Abs(gain-1) < 1e-5 && coherence > 0.9999) {
				t.Errorf("times %g: a gain of %g for 1, with a coherence of %g", scale, gain, coherence)
			}
		}
	})
}
