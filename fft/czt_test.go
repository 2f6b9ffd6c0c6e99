package fft_test

import (
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func planned(t *testing.T) func(*fft.CZT, error) *fft.CZT {
	return func(p *fft.CZT, err error) *fft.CZT {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
}

// The results are those of scipy.signal 1.18.1's czt and zoom_fft.
func TestCZTEqualsScipy(t *testing.T) {
	x := []float32{1, 2, 0, -3, 4, 0, -1, 0.5, 0, 2}
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for i, c := range []struct {
			plan      *fft.CZT
			src, want []float32
		}{
			{planned(t)(fft.NewCZT(dev, fft.CZTConfig{N: 5, Bins: 3, W: cmplx.Rect(0.9, -0.4), A: cmplx.Rect(1.1, 0.3)})),
				x, []float32{3.5637411, 1.495138, 1.4927959, -1.3505646, -1.6496367, -1.056603}},
			{planned(t)(fft.NewZoom(dev, fft.ZoomConfig{N: 5, Bins: 3, MinFreq: 100, MaxFreq: 250, Rate: 1000})),
				x, []float32{1.3723305, 0.2836128, 2.721876, -2.9460845, -0.7001697, 0.0432658}},
			{planned(t)(fft.NewZoom(dev, fft.ZoomConfig{N: 5, Bins: 3, MinFreq: -100, MaxFreq: 250, Rate: 1000, Endpoint: true, Real: true})),
				x[:5], []float32{0.309017, 1.0766417, 5, 0.673542, -1.749142, -5}},
		} {
			got := make([]float32, c.plan.OutputLen(len(c.src)))
			if err := c.plan.Apply(got, c.src); err != nil || devtest.RelErr(got, c.want) > 1e-6 {
				t.Errorf("case %d: got %v, %v; want %v", i, got, err, c.want)
			}
		}
	})
}

func TestCZTAgainstSums(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, cfg := range []fft.CZTConfig{
			{N: 1}, {N: 100}, {N: 30, Bins: 171, W: cmplx.Rect(1, 0.01), A: 1i, Real: true},
			{N: 100, W: cmplx.Rect(0.99955, -0.05), A: 0.99}, // the steepest that is not summed directly
			{N: 100, Bins: 40, W: cmplx.Rect(0.995, -0.05), A: cmplx.Rect(0.9, 1)},
			{N: 50, Bins: 20, W: cmplx.Rect(1.02, -0.2), Real: true},
			{N: 200_000, Bins: 7, W: cmplx.Rect(1, -2.5), A: -1},
		} {
			if cfg.N > 1000 && dev != nil && dev.Info().Software {
				continue // its tables are what this tests, and its kernels take seconds to compile
			}
			p, parts := planned(t)(fft.NewCZT(dev, cfg)), 2
			if cfg.Real {
				parts = 1
			}
			x := devtest.Noise(cfg.N, 2*parts*cfg.N)
			var want []float64
			for row := range slices.Chunk(x, parts*cfg.N) {
				var re, im []float64
				for _, z := range p.Points() {
					var sum complex128
					for j := cfg.N - 1; j >= 0; j-- {
						sum = sum/z + complex(float64(row[j]), float64(parts-1)*float64(row[(parts-1)*cfg.N+j]))
					}
					re, im = append(re, real(sum)), append(im, imag(sum))
				}
				want = slices.Concat(want, re, im)
			}
			src := devtest.Guarded(t, dev, x)
			dst := src
			if len(want) != len(x) {
				dst = devtest.Poisoned(t, dev, len(want))
			}
			devtest.Run(t, dev, p.ApplyOp(dst, src))
			if e := devtest.RelErr(devtest.Read(t, dst), want); e > 1e-6 {
				t.Errorf("%+v: error %g", cfg, e)
			}
		}
	})
}

func TestCZTStream(t *testing.T) {
	p := planned(t)(fft.NewZoom(nil, fft.ZoomConfig{N: 20, Bins: 5, MaxFreq: 0.1}))
	x := devtest.Noise(1, 200)
	want := make([]float32, p.OutputLen(len(x)))
	if err := p.Apply(want, x); err != nil {
		t.Fatal(err)
	}
	s := p.NewStream()
	for _, size := range []int{7, 90} {
		var got []float32
		for chunk := range slices.Chunk(x, size) {
			got, _ = s.Push(t.Context(), got, chunk)
		}
		if got, err := s.Flush(t.Context(), got); err != nil || devtest.RelErr(got, want) > 1e-6 {
			t.Errorf("chunks of %d: got %v, %v", size, got, err)
		}
	}
	_, _ = s.Push(t.Context(), nil, x[:3])
	if _, err := s.Flush(t.Context(), nil); err == nil {
		t.Error("an incomplete row was dropped in silence")
	}
}

func TestCZTErrors(t *testing.T) {
	p, x := planned(t)(fft.NewCZT(nil, fft.CZTConfig{N: 4})), make([]float32, 9)
	for says, err := range map[string]error{
		"N is 0":            errOf(fft.NewCZT(nil, fft.CZTConfig{})),
		"Bins is -1":        errOf(fft.NewCZT(nil, fft.CZTConfig{N: 4, Bins: -1})),
		"a sum of at most":  errOf(fft.NewCZT(nil, fft.CZTConfig{N: math.MaxInt})),
		"finite":            errOf(fft.NewCZT(nil, fft.CZTConfig{N: 4, W: cmplx.NaN()})),
		"cannot hold":       errOf(fft.NewCZT(nil, fft.CZTConfig{N: 1000, A: 0.5})),
		"too far from 1":    errOf(fft.NewCZT(nil, fft.CZTConfig{N: 10000, W: 0.999})),
		"two different":     errOf(fft.NewZoom(nil, fft.ZoomConfig{N: 4})),
		"from NaN":          errOf(fft.NewZoom(nil, fft.ZoomConfig{N: 4, MinFreq: math.NaN()})),
		"Rate is -1":        errOf(fft.NewZoom(nil, fft.ZoomConfig{N: 4, MaxFreq: 1, Rate: -1})),
		"whole rows of 8":   p.Apply(x, x),
		"want 8":            p.Apply(make([]float32, 4), x[:8]),
		"partly overlaps":   p.Apply(x[1:], x[:8]),
		"the CZT is empty":  new(fft.CZT).Apply(nil, nil),
		"NewCZT or NewZoom": errOf(new(fft.CZTStream).Push(t.Context(), nil, x)),
	} {
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want an error with %q", err, says)
		}
	}
}
