package spectral_test

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/window"
)

func welchOf(dev *kernels.Device, cfg spectral.WelchConfig, x []float32) []float32 {
	p := must(spectral.NewWelch(dev, cfg))
	dst := devtest.NaNs(p.Bins())
	return must(dst, p.Apply(dst, x))
}

func TestSpectrumReadsATonesMeanSquareUnderEveryWindow(t *testing.T) {
	x := cosine(4000, 2, 75.0/400, 1)
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, w := range everyWindow {
			if got := welchOf(dev, spectral.WelchConfig{N: 400, Window: w, Spectrum: true}, x)[75]; !(math.Abs(float64(got)-2) < 4e-4) {
				t.Errorf("%v: got %g, want 2", w, got)
			}
		}
	})
}

// The sum is right only if the last bin is doubled for an odd size, and not for an even one.
func TestDensityIntegratesToTheMeanSquare(t *testing.T) {
	const rate = 8000
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, n := range []int{1, 2, 15, 64} {
			x := devtest.Noise(n, 40*n)
			var got, want float64
			for _, v := range welchOf(dev, spectral.WelchConfig{Rate: rate, N: n, Hop: n, Window: window.Rectangular()}, x) {
				got += float64(v) * rate / float64(n)
			}
			for _, v := range x {
				want += float64(v) * float64(v) / float64(len(x))
			}
			if !(math.Abs(got/want-1) < 1e-6) {
				t.Errorf("N %d: got %g, want %g", n, got, want)
			}
		}
	})
}

// Every segment is the same, so the mean is one segment's spectrum. A running
// float32 sum of so many would be wrong in the third digit.
func TestAveragesKeepTheirAccuracy(t *testing.T) {
	const hop = 32
	cfg := spectral.WelchConfig{N: 2 * hop}
	x := slices.Repeat(devtest.Noise(1, hop), 1<<15)
	if testing.Short() {
		x = x[:len(x)/16]
	}
	want := welchOf(nil, cfg, x[:cfg.N])
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		checkAllForms(t, dev, "Welch", welchForms(must(spectral.NewWelch(dev, cfg))), x, want, 1e-6)

		cross := must(spectral.NewCross(dev, cfg))
		var spectrum spectral.CrossSpectrum
		checkFiltered(t, "Cross", want, must(&spectrum, cross.Apply(&spectrum, x, x)).YY)
		rows := make([]float32, cross.OutputLen(len(x)))
		devtest.Run(t, dev, cross.ApplyOp(kernels.Wrap(rows), kernels.Wrap(x), kernels.Wrap(x)))
		checkFiltered(t, "Cross on buffers", rows[:3*len(want)], slices.Repeat(want, 3))
	})
	t.Run("three hours at 48 kHz", func(t *testing.T) {
		if testing.Short() {
			t.Skip("it takes 500 million samples")
		}
		cfg := spectral.WelchConfig{N: 1024, Hop: 1024}
		s := must(spectral.NewWelch(nil, cfg)).NewStream()
		for range 3 * 3600 * 48000 / len(x) {
			must(s, s.Push(t.Context(), x))
		}
		checkFiltered(t, "Welch", must(s.Flush(t.Context(), nil)), welchOf(nil, cfg, x[:cfg.N]))
	})
}

func TestTransferFunctionOfADelay(t *testing.T) {
	const n, gain = 400, 0.5
	x := devtest.Noise(1, 100*n)
	y := make([]float32, len(x))
	for i := range y[1:] {
		y[i+1] = gain * x[i]
	}
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		var c spectral.CrossSpectrum
		must(c, must(spectral.NewCross(dev, spectral.WelchConfig{N: n})).Apply(&c, x, y))
		h1, h2 := c.H1(), c.H2()
		for k, coherence := range must(c.Coherence()) {
			want := cmplx.Rect(gain, -2*math.Pi*float64(k)/n)
			if !(cmplx.Abs(h1[k]-want) < 2e-3 && cmplx.Abs(h2[k]-want) < 2e-3 && coherence > 0.999 && coherence <= 1) {
				t.Fatalf("bin %d: H1 is %.4f, H2 %.4f and the coherence %g; want %.4f and 1", k, h1[k], h2[k], coherence, want)
			}
		}
		if c.Segments != 199 {
			t.Errorf("got %d segments, want 199", c.Segments)
		}
	})
}

func TestCrossSpectrumOfSilenceOrOneSegment(t *testing.T) {
	p := must(spectral.NewCross(nil, spectral.WelchConfig{N: 64}))
	noise, silence := devtest.Noise(1, 200), make([]float32, 200)
	var c spectral.CrossSpectrum
	for _, pair := range [][2][]float32{{noise, silence}, {silence, noise}, {silence, silence}} {
		must(c, p.Apply(&c, pair[0], pair[1]))
		if all := slices.Concat(splitRow(c.H1()), splitRow(c.H2()), must(c.Coherence())); !slices.Equal(all, make([]float64, 5*p.Bins())) {
			t.Errorf("silence gave %g, want zeros", all)
		}
	}
	must(c, p.Apply(&c, noise[:70], noise[100:170]))
	if coherence, err := c.Coherence(); !errors.Is(err, spectral.ErrOneSegment) || !(slices.Min(coherence) > 0.9999) {
		t.Errorf("one segment gave %g and %v, want ones and ErrOneSegment", coherence, err)
	}
}

func TestAveragesNeedAWholeSegment(t *testing.T) {
	cfg := spectral.WelchConfig{N: 64}
	welch, cross := must(spectral.NewWelch(nil, cfg)), must(spectral.NewCross(nil, cfg))
	dst := make([]float32, welch.Bins())
	_, flushErr := welch.NewStream().Flush(t.Context(), nil)
	_, planErr := spectral.NewPeriodogram(nil, 0, cfg)
	errs := []error{flushErr, planErr}
	for _, x := range [][]float32{nil, make([]float32, 63)} {
		errs = append(errs, welch.Apply(dst, x), cross.Apply(new(spectral.CrossSpectrum), x, x),
			devtest.CPU.Run(t.Context(), welch.ApplyOp(kernels.Wrap(dst), kernels.Wrap(x))))
	}
	for i, err := range errs {
		if !errors.Is(err, spectral.ErrTooShort) {
			t.Errorf("call %d: got error %v, want ErrTooShort", i, err)
		}
	}
}
