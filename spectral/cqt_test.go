package spectral_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

// directCQT is the sum that defines the transform, as split rows.
func directCQT(cfg spectral.CQTConfig, x []float32) []float64 {
	r := math.Exp2(1 / float64(cfg.BinsPerOctave))
	q, frames := (r*r+1)/(r*r-1), 1+len(x)/cfg.Hop
	want := make([]float64, frames*2*cfg.Bins)
	for bin := range cfg.Bins {
		length := q * cfg.Rate / (cfg.MinFreq * math.Pow(r, float64(bin)))
		half := int(length / 2)
		wave := make([]complex128, 2*half+1)
		for i := range wave {
			share := float64(i-half) / length
			wave[i] = cmplx.Rect(2/math.Sqrt(length)*math.Pow(math.Cos(math.Pi*share), 2), -2*math.Pi*q*share)
		}
		for f := range frames {
			var sum complex128
			for at := max(0, f*cfg.Hop-half); at < min(len(x), f*cfg.Hop+half+1); at++ {
				sum += complex(float64(x[at]), 0) * wave[at-f*cfg.Hop+half]
			}
			want[2*f*cfg.Bins+bin], want[(2*f+1)*cfg.Bins+bin] = real(sum), imag(sum)
		}
	}
	return want
}

func TestCQTIsTheDirectSum(t *testing.T) {
	cases := []struct {
		cfg     spectral.CQTConfig
		samples int
	}{
		{spectral.CQTConfig{Rate: 22050, MinFreq: 1000, Bins: 20}, 3000},
		{spectral.CQTConfig{Rate: 22050}, 30000},
		{spectral.CQTConfig{Rate: 44100, Hop: 441, MinFreq: 200, BinsPerOctave: 24, Bins: 162}, 9000},
		{spectral.CQTConfig{Rate: 8000, Hop: 3, MinFreq: 100}, 400},
		{spectral.CQTConfig{Rate: 8000, Hop: 10007, MinFreq: 55, BinsPerOctave: 1}, 90000},
		{spectral.CQTConfig{Rate: 192000, Bins: 1, MinFreq: 1000}, 1},
		{spectral.CQTConfig{Rate: 22050}, 0},
	}
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for i, c := range cases {
			if dev.Info().Software && i > 0 { // the geometry does not depend on the device
				continue
			}
			p, x := must(spectral.NewCQT(dev, c.cfg)), devtest.Noise(1, c.samples)
			checkAllForms(t, dev, fmt.Sprintf("%+v", c), formsOf(p, len(x)), x, must(fft.Convert[float32](nil, directCQT(p.Config(), x))), 1e-4)
		}
		cfg, x := spectral.CQTConfig{Rate: 22050, MinFreq: 1000, BinsPerOctave: 12, Bins: 20, Chroma: true}, devtest.Noise(1, 3000)
		onCPU := must(spectral.NewCQT(nil, cfg))
		want := make([]float32, onCPU.OutputLen(len(x)))
		checkAllForms(t, dev, "chroma", formsOf(must(spectral.NewCQT(dev, cfg)), len(x)), x, must(want, onCPU.Apply(want, x)), 1e-5)
	})
}

func TestCQTReadsANote(t *testing.T) {
	const rate, a3 = 22050, 33 // the bin of 220 Hz
	x := cosine(2*rate, 1, 220.0/rate, 1)
	length := rate / 220.0 / math.Tanh(math.Ln2/12)
	middle := func(cfg spectral.CQTConfig, x []float32) []float32 {
		cfg.Rate = rate
		p := must(spectral.NewCQT(nil, cfg))
		y := make([]float32, p.OutputLen(len(x)))
		return must(y, p.Apply(y, x))[43*p.Width():][:p.Width()]
	}
	for scale, want := range map[spectral.Scale]float64{spectral.ScaleMagnitude: math.Sqrt(length) / 2, spectral.ScalePower: length / 4, spectral.ScaleDBFS: 0} {
		if got := middle(spectral.CQTConfig{Scale: scale}, x); got[a3] != slices.Max(got) || !(math.Abs(float64(got[a3])-want) < 1e-3+1e-4*want) {
			t.Errorf("%v: A3 reads %g, and the loudest bin %g; want %g", scale, got[a3], slices.Max(got), want)
		}
	}
	for _, cfg := range []spectral.CQTConfig{{}, {MinFreq: 49}, {MinFreq: 20.6, BinsPerOctave: 48}} {
		cfg.Chroma = true
		if got := middle(cfg, x); got[9] != 1 || slices.Max(slices.Delete(slices.Clone(got), 9, 10)) > 0.05 {
			t.Errorf("%+v: the chroma of an A is %.3f", cfg, got)
		}
	}
	clear(x)
	chroma, levels := middle(spectral.CQTConfig{Chroma: true}, x), middle(spectral.CQTConfig{Scale: spectral.ScaleDBFS}, x)
	if slices.Max(chroma) != 0 || !(math.Abs(float64(levels[a3])-spectral.FloorDBFS) < 1e-3) {
		t.Errorf("silence has the chroma %v and the level %g", chroma, levels[a3])
	}
}
