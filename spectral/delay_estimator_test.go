package spectral_test

import (
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

// cutOfNoise returns n samples from the middle of noise in a band, given in cycles a sample, as it is after a delay.
func cutOfNoise(t *testing.T, seed, n int, low, high, delay float64) []float32 {
	t.Helper()
	spectrum, err := fft.ForwardReal(devtest.Noise(seed, 4*n))
	for k := range spectrum {
		if f := float64(k) / float64(4*n); f < low || f > high {
			spectrum[k] = 0
		} else {
			spectrum[k] *= complex64(cmplx.Rect(1, -2*math.Pi*f*delay))
		}
	}
	x, inverseErr := fft.InverseReal(spectrum, 4*n)
	if err != nil || inverseErr != nil {
		t.Fatal(err, inverseErr)
	}
	return x[n : 2*n]
}

func delayEstimator(t *testing.T, dev *kernels.Device, n, maxLag int) *spectral.DelayEstimator {
	t.Helper()
	p, err := spectral.NewDelayEstimator(dev, spectral.DelayEstimatorConfig{N: n, MaxLag: maxLag})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestDelayEstimator(t *testing.T) {
	const n = 2048
	var reference, measured []float32
	var want, tolerance []float64
	pair := func(x, y []float32, delay, within float64) {
		reference, measured = append(reference, x...), append(measured, y...)
		want, tolerance = append(want, delay), append(tolerance, within)
	}
	changed := func(x []float32, f func(i int, v float32) float32) []float32 {
		x = slices.Clone(x)
		for i, v := range x {
			x[i] = f(i, v)
		}
		return x
	}
	for seed := range 8 {
		delay := 37.3*float64(seed) - 120
		for _, band := range [][2]float64{{0, 0.47}, {0, 0.03}, {3. / 48, 4. / 48}, {0.2, 0.25}} {
			pair(cutOfNoise(t, seed, n, band[0], band[1], 0), cutOfNoise(t, seed, n, band[0], band[1], delay), delay, 0.05)
		}
	}
	x, y, hiss := cutOfNoise(t, 1, n, 0, 0.47, 0), cutOfNoise(t, 1, n, 0, 0.47, 900.25), devtest.Noise(9, n)
	hum := func(i int, v float32) float32 { return v + 30*float32(math.Sin(float64(i)/20)) }
	click := func(at int) []float32 {
		return changed(devtest.Noise(at, n), func(i int, v float32) float32 { return v/100 + float32(max(0, 1-(i-at)*(i-at))) })
	}
	pair(y, x, -900.25, 0.05)
	pair(changed(x, func(_ int, v float32) float32 { return 1e25 * v }), changed(y, func(_ int, v float32) float32 { return 1e-25 * (50 - v) }), 900.25, 0.05)
	pair(x, changed(y, func(i int, v float32) float32 { return v + 2*hiss[i] }), 900.25, 0.2)
	pair(changed(x, hum), changed(y, hum), 900.25, 0.05)
	pair(x, make([]float32, n), math.NaN(), 0)
	pair(click(0), click(n-1), n-1, 0.05)
	pair(devtest.NaNs(n), y, math.NaN(), 0)
	pair(click(700), click(1), -699, 0.05)

	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		dst := devtest.Poisoned(t, dev, len(want))
		devtest.Run(t, dev, delayEstimator(t, dev, n, 0).ApplyOp(dst, devtest.Guarded(t, dev, reference), devtest.Guarded(t, dev, measured)))
		for i, got := range devtest.Read(t, dst) {
			if math.IsNaN(float64(got)) != math.IsNaN(want[i]) || math.Abs(float64(got)-want[i]) > tolerance[i] {
				t.Errorf("row %d: got %v, want %v", i, got, want[i])
			}
		}
	})
}

// One reference serves all rows, a louder echo past MaxLag is ignored, and Delay agrees.
func TestDelayEstimatorMaxLag(t *testing.T) {
	for _, n := range []int{400, 48000} {
		reference, echo := cutOfNoise(t, 2, n, 0, 0.4, 0), cutOfNoise(t, 2, n, 0, 0.4, 90)
		var measured []float32
		want := []float64{-20, -0.5, 0, 7.77, 20}
		for _, delay := range want {
			for i, v := range cutOfNoise(t, 2, n, 0, 0.4, delay) {
				measured = append(measured, v+1.2*echo[i])
			}
		}
		got := make([]float32, len(want))
		if err := delayEstimator(t, nil, n, 20).Apply(got, reference, measured); err != nil {
			t.Fatal(err)
		}
		for i, delay := range want {
			single, err := spectral.Delay(reference, measured[i*n:][:n], spectral.DelayConfig{MaxLag: 20})
			if within := 0.01 + 2/math.Sqrt(float64(n)); err != nil || !(math.Abs(float64(got[i])-delay) < within && math.Abs(float64(got[i])-single) < within) {
				t.Errorf("N %d: got %v, want %v; Delay gives %v, %v", n, got[i], delay, single, err)
			}
		}
	}
}

// The crests of such bands differ in height by less than what cutting them, or taking their mean, adds.
func TestDelaysOfVeryNarrowBands(t *testing.T) {
	const rate = 48000
	for _, c := range []struct {
		n         int
		low, high float64
	}{{2048, 0, 500}, {2048, 200, 400}, {12000, 900, 1100}, {12000, 3000, 3200}} {
		for seed := range 3 {
			want := 120 + 0.13*float64(seed)
			x, y := cutOfNoise(t, seed, c.n, c.low/rate, c.high/rate, 0), cutOfNoise(t, seed, c.n, c.low/rate, c.high/rate, want)
			single, many := must(spectral.Delay(x, y, spectral.DelayConfig{})), make([]float32, 1)
			if err := delayEstimator(t, nil, c.n, 0).Apply(many, x, y); err != nil || !(max(math.Abs(single-want), math.Abs(float64(many[0])-want)) < 0.5) {
				t.Errorf("%+v, seed %d: Delay gives %g and a DelayEstimator %g, %v; want %g", c, seed, single, many[0], err, want)
			}
		}
	}
}

func TestDelayStream(t *testing.T) {
	x := devtest.Noise(1, 1005)
	s := delayEstimator(t, nil, 300, 0).NewStream()
	for _, size := range []int{50, 1000} {
		var got []float32
		for at := 0; at < 1000; at += size {
			got, _ = s.Push(t.Context(), got, x[at+5:][:size], x[at:][:size])
		}
		if got, err := s.Flush(t.Context(), got); err != nil || devtest.RelErr(got, []float32{5, 5, 5}) > 0.01 {
			t.Errorf("chunks of %d: got %v, %v", size, got, err)
		}
	}
}

func TestDelayEstimatorErrors(t *testing.T) {
	p, x := delayEstimator(t, nil, 4, 0), make([]float32, 12)
	_, badN := spectral.NewDelayEstimator(nil, spectral.DelayEstimatorConfig{})
	_, badLag := spectral.NewDelayEstimator(nil, spectral.DelayEstimatorConfig{N: 4, MaxLag: -1})
	for says, err := range map[string]error{
		"N is 0": badN, "MaxLag is -1": badLag, "whole rows of 4": p.Apply(nil, x[:5], x[:5]),
		"reference holds 8": p.Apply(nil, x[:8], x), "dst holds 0": p.Apply(nil, x, x), "overlaps": p.Apply(x[:3], x, x),
	} {
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want an error with %q", err, says)
		}
	}
}
