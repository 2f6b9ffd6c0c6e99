package spectral_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

// A convolutionGolden is an answer from scipy; testdata/convolution has the script.
type convolutionGolden struct {
	Settings      spectral.Convolver2DConfig
	X, Taps, Want []float32
}

func convolutionGoldens(t *testing.T, dimensions int) []convolutionGolden {
	t.Helper()
	var cases []convolutionGolden
	if err := json.Unmarshal(must(os.ReadFile("../testdata/convolution/golden.json")), &cases); err != nil {
		t.Fatal(err)
	}
	cases = slices.DeleteFunc(cases, func(c convolutionGolden) bool { return (c.Settings.Height > 0) != (dimensions == 2) })
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	return cases
}

func TestConvolverMatchesScipy(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, c := range convolutionGoldens(t, 1) {
			cfg := spectral.ConvolverConfig{Mode: c.Settings.Mode, Correlate: c.Settings.Correlate, Complex: c.Settings.Complex}
			p, name := must(spectral.NewConvolver(dev, c.Taps, cfg)), fmt.Sprintf("%+v on %v and %v", cfg, c.X, c.Taps)
			checkFiltered(t, name, filteredBy(t, p, c.X), c.Want)
			if !cfg.Complex && dev == devtest.CPU {
				checkAnyChunking(t, name, p.NewStream(), c.X, c.Want)
			}
		}
	})
}

// directConvolution is what a Convolver should give, in float64. It does not correlate.
func directConvolution(x, taps []float32, cfg spectral.ConvolverConfig) []float64 {
	parts := 1
	if cfg.Complex {
		parts = 2
	}
	n, m := cfg.N, len(taps)/max(cfg.Filters, 1)/parts
	if n == 0 {
		n = len(x) / parts
	}
	span := [][2]int{{0, n + m - 1}, {(m - 1) / 2, n}, {min(n, m) - 1, max(n, m) - min(n, m) + 1}, {0, n}}[cfg.Mode]
	var y []float64
	for row := range slices.Chunk(x, parts*n) {
		for h := range slices.Chunk(taps, parts*m) {
			y = append(y, devtest.Convolve(row, h, parts, span[0], span[1], cfg.Mode == spectral.ModeCircular)...)
		}
	}
	return y
}

func TestConvolverAgainstFloat64(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, c := range []struct {
			values, taps int
			cfg          spectral.ConvolverConfig
		}{
			{20011, 255, spectral.ConvolverConfig{}},
			{20011, 256, spectral.ConvolverConfig{Mode: spectral.ModeSame}},
			{9000, 6001, spectral.ConvolverConfig{Mode: spectral.ModeValid}},
			{100, 6001, spectral.ConvolverConfig{Mode: spectral.ModeValid}},
			{100, 6000, spectral.ConvolverConfig{Mode: spectral.ModeSame}},
			{5 * 1001, 3 * 200, spectral.ConvolverConfig{N: 1001, Filters: 3}},
			{3 * 2 * 700, 2 * 2 * 131, spectral.ConvolverConfig{Mode: spectral.ModeSame, N: 700, Filters: 2, Complex: true}},
			{3 * 1024, 1024, spectral.ConvolverConfig{Mode: spectral.ModeCircular, N: 1024}},
			{2 * 1009, 2 * 200, spectral.ConvolverConfig{Mode: spectral.ModeCircular, Complex: true}},
		} {
			x, taps, name := devtest.Noise(1, c.values), devtest.Noise(2, c.taps), fmt.Sprintf("%+v", c)
			p, want := must(spectral.NewConvolver(dev, taps, c.cfg)), directConvolution(x, taps, c.cfg)
			checkFiltered(t, name+" by Apply", filteredBy(t, p, x), want)
			checkFiltered(t, name+" by ApplyOp", filteredByOp(t, dev, p.ApplyOp, len(want), x), want)
			if c.cfg == (spectral.ConvolverConfig{Mode: c.cfg.Mode}) {
				checkAnyChunking(t, name, p.NewStream(), x, want)
			}
		}
	})
}

func TestConvolverCutsRowsLongerThanABlock(t *testing.T) {
	if testing.Short() {
		t.Skip("takes millions of samples")
	}
	for name, dev := range map[string]func(*testing.T) *kernels.Device{
		"cpu": func(*testing.T) *kernels.Device { return nil },
		"gpu": func(t *testing.T) *kernels.Device {
			t.Helper()
			return devtest.GPU(t, kernels.Config{ArenaLimit: 4 << 20})
		},
	} {
		t.Run(name, func(t *testing.T) {
			dev := dev(t)
			x, taps := devtest.Noise(1, dev.BlockLen()/4*3), devtest.Noise(2, 12)
			for _, cfg := range []spectral.ConvolverConfig{
				{Mode: spectral.ModeSame},
				{Filters: 2, N: len(x) / 2},
				{Mode: spectral.ModeCircular},
				{Mode: spectral.ModeValid, Complex: true},
			} {
				got := filteredBy(t, must(spectral.NewConvolver(dev, taps, cfg)), x)
				checkFiltered(t, fmt.Sprintf("%+v", cfg), got, directConvolution(x, taps, cfg))
			}
		})
	}
}

func TestCircularCorrelationStartsAtLagZero(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, m := range []int{3, 40, 64} {
			x, taps, want := devtest.Noise(1, 64), devtest.Noise(2, m), make([]float64, 64)
			for lag := range want {
				for k, h := range taps {
					want[lag] += float64(h) * float64(x[(k+lag)%len(x)])
				}
			}
			p := must(spectral.NewConvolver(dev, taps, spectral.ConvolverConfig{Mode: spectral.ModeCircular, Correlate: true}))
			checkFiltered(t, fmt.Sprint(m, " taps"), filteredBy(t, p, x), want)
		}
	})
}

// A filter of two echoes must treat a tone alike, whatever rate it was sampled at.
func TestResampledFilterKeepsGainAndTiming(t *testing.T) {
	const rate, n, m, echo = 48000, 4000, 480, 240
	wave := func(i int) float64 { return math.Sin(2 * math.Pi * 1234 * float64(i) / rate) }
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(wave(i))
	}
	for _, from := range []int{8000, 44000, 48000, 192000} {
		taps := make([]float32, m*from/rate)
		taps[0], taps[len(taps)/2] = 0.5, -0.25
		for mode, span := range [][2]int{{0, n + m - 1}, {(m - 1) / 2, n}, {m - 1, n - m + 1}} {
			cfg := spectral.ConvolverConfig{Mode: spectral.Mode(mode), Resample: spectral.ResamplerConfig{From: from, To: rate}}
			p := must(spectral.NewConvolver(nil, taps, cfg))
			y := filteredBy(t, p, x)
			if len(y) != span[1] {
				t.Fatalf("%+v: %d outputs, want %d", cfg, len(y), span[1])
			}
			for i := 1000; i < 3000; i++ {
				if want := 0.5*wave(i) - 0.25*wave(i-echo); !(math.Abs(float64(y[i-span[0]])-want) < 1e-5) {
					t.Fatalf("%+v: output %d is %g, want %g", cfg, i, y[i-span[0]], want)
				}
			}
			checkAnyChunking(t, fmt.Sprintf("%+v", cfg), p.NewStream(), x, y)
		}
	}
}

func TestConvolverOfNothingIsNothing(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		p := must(spectral.NewConvolver(dev, []float32{1, 2}, spectral.ConvolverConfig{}))
		checkFiltered(t, "Apply", filteredBy(t, p, nil), []float32{})
		checkFiltered(t, "ApplyOp", filteredByOp(t, dev, p.ApplyOp, 0, nil), []float32{})
		checkAnyChunking(t, "the stream", p.NewStream(), nil, []float32{})
	})
}

func TestConvolverConfinesANaN(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		const n, at = 1 << 17, 1 << 16
		for _, m := range []int{3, 255, 1025} {
			x := devtest.Noise(1, 2*n)
			x[at] = float32(math.NaN())
			p := must(spectral.NewConvolver(dev, devtest.Noise(2, m), spectral.ConvolverConfig{N: n}))
			reach := max(16384, 32*m)
			checkNaNsWithin(t, filteredBy(t, p, x), at-reach, at+reach)
		}
	})
}

func TestConvolverRefusesBadArguments(t *testing.T) {
	taps, x := []float32{1, 2, 3, 4}, make([]float32, 12)
	for want, c := range map[string]struct {
		taps []float32
		cfg  spectral.ConvolverConfig
	}{
		"empty":                 {},
		"past the limit":        {taps: make([]float32, kernels.MaxTaps+1)},
		"value 1 of the filter": {taps: []float32{0, float32(math.Inf(1))}},
		"into 3 filters":        {taps, spectral.ConvolverConfig{Filters: 3}},
		"into -1 filters":       {taps, spectral.ConvolverConfig{Filters: -1}},
		"N is -1":               {taps, spectral.ConvolverConfig{N: -1}},
		"Mode is 4":             {taps, spectral.ConvolverConfig{Mode: 4}},
		"period of 3":           {taps, spectral.ConvolverConfig{Mode: spectral.ModeCircular, N: 3}},
		"to 0 Hz":               {taps, spectral.ConvolverConfig{Resample: spectral.ResamplerConfig{From: 8000}}},
	} {
		_, err := spectral.NewConvolver(nil, c.taps, c.cfg)
		checkRefusal(t, err, want)
	}
	rows := must(spectral.NewConvolver(nil, taps, spectral.ConvolverConfig{Mode: spectral.ModeSame, N: 4}))
	checkRefusal(t, rows.Apply(make([]float32, 8), x[:9]), "whole rows of 4")
	checkRefusal(t, rows.Apply(make([]float32, 8), x), "want 12")
	checkRefusal(t, rows.Apply(x, x), "overlaps")
	checkRefusal(t, devtest.CPU.Run(t.Context(), rows.ApplyOp(kernels.Temp(3), kernels.Wrap(x))), "want 12")
	_, err := rows.NewStream().Push(t.Context(), nil, x)
	checkRefusal(t, err, "one real filter, no N")
}

func TestCancelledFilterStreamFailsUntilFlushed(t *testing.T) {
	x, taps := devtest.Noise(1, 100), devtest.Noise(2, 4)
	s := must(spectral.NewConvolver(nil, taps, spectral.ConvolverConfig{})).NewStream()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, first := s.Push(ctx, nil, x)
	_, second := s.Push(t.Context(), nil, x)
	_, last := s.Flush(t.Context(), nil)
	for i, err := range []error{first, second, last} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("call %d returned %v", i, err)
		}
	}
	checkAnyChunking(t, "the next signal", s, x, directConvolution(x, taps, spectral.ConvolverConfig{}))
}
