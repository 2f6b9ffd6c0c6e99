package spectral_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

func newResampler(dev *kernels.Device, from, to int) *spectral.Resampler {
	return must(spectral.NewResampler(dev, spectral.ResamplerConfig{From: from, To: to}))
}

// toneThrough resamples a cosine of amplitude 1. It returns the gain in dB of
// that same cosine in the result, and the level in dB of all else: aliases,
// images, noise and any shift in time.
func toneThrough(t *testing.T, p *spectral.Resampler, from, to int, hz float64) (gain, rest float64) {
	t.Helper()
	const settling, steady = 80, 200 // samples of the lower rate
	lower := min(from, to)
	x := make([]float32, (2*settling+steady)*from/lower)
	for i := range x {
		x[i] = float32(math.Cos(2*math.Pi*hz*float64(i)/float64(from) + 1))
	}
	y := filteredBy(t, p, x)
	first, end := settling*to/lower, (settling+steady)*to/lower
	ideal := func(j int) float64 { return math.Cos(2*math.Pi*hz*float64(j)/float64(to) + 1) }
	var product, norm, residue float64
	for j := first; j < end; j++ {
		product, norm = product+float64(y[j])*ideal(j), norm+ideal(j)*ideal(j)
	}
	if gain = product / norm; hz >= float64(lower)/2 {
		gain = 0
	}
	for j := first; j < end; j++ {
		residue += math.Pow(float64(y[j])-gain*ideal(j), 2)
	}
	return 20 * math.Log10(gain), 10 * math.Log10(2*residue/float64(end-first))
}

func TestResamplerResponseToTones(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		steps := 60
		if dev != devtest.CPU || testing.Short() {
			steps = 6
		}
		for _, rates := range [][2]int{
			{48000, 16000}, {16000, 48000}, {44100, 48000}, {48000, 44100}, {44100, 16000}, {96000, 48000},
			{8000, 44100}, {384000, 8000}, {44100, 48001}, {300007, 16000}, {48001, 48000}, {2, 3},
		} {
			from, to := rates[0], rates[1]
			p, nyquist := newResampler(dev, from, to), float64(min(from, to))/2
			var tones []float64
			for i := range steps + 1 {
				part := float64(i) / float64(steps)
				tones = append(tones, 0.9*nyquist*part, nyquist*(0.9+0.099*part))
				if from > to { // closer together near the edge, where the side lobes are highest
					tones = append(tones, nyquist+(float64(from)/2-nyquist)*part*part*part)
				}
			}
			for _, hz := range tones {
				gain, rest := toneThrough(t, p, from, to, hz)
				if hz <= 0.9*nyquist && !(math.Abs(gain) <= 0.01) || !(rest <= -100) {
					t.Errorf("%d to %d Hz, tone at %.1f Hz: gain %.4f dB, all else %.1f dB", from, to, hz, gain, rest)
				}
			}
		}
	})
}

func TestResamplerOutputLen(t *testing.T) {
	for _, c := range []struct{ from, to, in, want int }{
		{48000, 16000, 0, 0}, {48000, 16000, 1, 1}, {48000, 16000, 3, 1}, {48000, 16000, 4, 2},
		{44100, 48000, 44100, 48000}, {44100, 48000, 1, 2}, {1, 65536, math.MaxInt, math.MaxInt},
	} {
		if got := newResampler(nil, c.from, c.to).OutputLen(c.in); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestResamplerCopiesAtEqualRates(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		if x := devtest.Noise(1, 1001); !slices.Equal(filteredBy(t, newResampler(dev, 44100, 44100), x), x) {
			t.Error("the samples changed")
		}
	})
}

func TestResamplerFormsAgree(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, rates := range [][2]int{{48000, 16000}, {44100, 48000}, {8000, 48001}, {22050, 22050}} {
			for _, n := range []int{0, 1, 50, 20011} {
				x, name := devtest.Noise(n, n), fmt.Sprint(rates, " on ", n)
				want, p := filteredBy(t, newResampler(nil, rates[0], rates[1]), x), newResampler(dev, rates[0], rates[1])
				checkFiltered(t, name+" by Apply", filteredBy(t, p, x), want)
				checkFiltered(t, name+" by ApplyOp", filteredByOp(t, dev, p.ApplyOp, len(want), x), want)
				checkAnyChunking(t, name, p.NewStream(), x, want)
			}
		}
	})
}

func TestResamplerConfinesANaN(t *testing.T) {
	for from, reach := range map[int]int{44100: 75, 48000: 2048} {
		for _, second := range []int{1, 2, 3} {
			x := devtest.Noise(1, 4*from)
			x[second*from] = float32(math.NaN())
			checkNaNsWithin(t, filteredBy(t, newResampler(nil, from, 16000), x), second*16000-reach, second*16000+reach)
		}
	}
}

func TestResamplerRefusesBadArguments(t *testing.T) {
	for want, cfg := range map[string]spectral.ResamplerConfig{
		"from 0 Hz":           {To: 8000},
		"to -1 Hz":            {From: 8000, To: -1},
		"each rate from 1 to": {From: 1 << 30, To: 1<<30 + 1},
		"at most 65536 times": {From: 1, To: 65537},
	} {
		_, err := spectral.NewResampler(nil, cfg)
		checkRefusal(t, err, want)
	}
	p, x := newResampler(nil, 2, 1), make([]float32, 10)
	checkRefusal(t, p.Apply(make([]float32, 4), x), "want 5")
	checkRefusal(t, p.Apply(x[5:], x), "overlaps")
	checkRefusal(t, devtest.CPU.Run(t.Context(), p.ApplyOp(kernels.Temp(4), kernels.Wrap(x))), "want 5")
}
