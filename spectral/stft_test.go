package spectral_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/window"
)

var everyWindow = []window.Window{
	window.Hann(), window.Hamming(), window.Blackman(), window.BlackmanHarris(), window.FlatTop(), window.Rectangular(),
	window.Kaiser(8.6), window.Tukey(0.5), window.Gaussian(0), window.Hann().Symmetric(),
	window.Custom(must(window.Kaiser(5).Values(400))),
}

func TestFullScaleToneReadsZeroDBFSUnderEveryWindow(t *testing.T) {
	const length = 400
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, c := range []struct {
			n, bin int
			iq     bool
		}{{400, 75, false}, {400, 0, false}, {400, 200, false}, {1024, 192, false}, {400, 325, true}} {
			cycles := float64(c.bin) / float64(c.n)
			x := cosine(c.n, 1, cycles, 0)
			if c.iq {
				x = append(x, cosine(c.n, 1, cycles, -math.Pi/2)...)
			}
			for _, w := range everyWindow {
				cfg := spectral.STFTConfig{N: c.n, WindowLen: length, Window: w, Pad: spectral.PadNone, Scale: spectral.ScaleDBFS, IQ: c.iq}
				if got := transform(dev, cfg, x)[c.bin]; !(math.Abs(float64(got)) < 1e-3) {
					t.Errorf("%+v, %v: got %g dBFS, want 0", c, w, got)
				}
			}
		}
	})
}

// Carrying two frames in one complex transform would leak the loud one's rounding into the other.
func TestQuietFramesAreUntouchedByLoudNeighbours(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, n := range []int{15, 64, 101, 400} {
			cfg := spectral.STFTConfig{N: n, Hop: n, Pad: spectral.PadNone}
			loud, faint := cosine(n, 1e4, 0.11, 1), cosine(n, 1e-6, 0.23, 2)
			got := transform(dev, cfg, slices.Concat(loud, make([]float32, n), loud, faint, loud))
			frames := slices.Collect(slices.Chunk(got, len(got)/5))
			if slices.Max(frames[1]) != 0 || slices.Min(frames[1]) != 0 {
				t.Errorf("N %d: the silent frame is %g", n, frames[1])
			}
			checkFiltered(t, fmt.Sprint("the faint frame of N ", n), frames[3], transform(nil, cfg, faint))
		}
	})
}

func TestShortAndEmptySignalsHaveLibrosasFrames(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, c := range []struct {
			n               int
			pad             spectral.Padding
			samples, frames int
		}{
			{64, spectral.PadZero, 0, 1}, {64, spectral.PadReflect, 0, 1}, {64, spectral.PadNone, 0, 0}, {15, spectral.PadZero, 0, 0},
			{64, spectral.PadZero, 15, 1}, {64, spectral.PadZero, 16, 2}, {15, spectral.PadZero, 16, 1}, {15, spectral.PadZero, 17, 2},
			{64, spectral.PadNone, 63, 0}, {64, spectral.PadNone, 64, 1}, {64, spectral.PadNone, 79, 1}, {64, spectral.PadNone, 80, 2},
		} {
			p := must(spectral.NewSTFT(dev, spectral.STFTConfig{N: c.n, Hop: 16, Pad: c.pad, Scale: spectral.ScalePower}))
			if got := p.Frames(c.samples); got != c.frames {
				t.Errorf("%+v: got %d frames", c, got)
			}
			checkAllForms(t, dev, fmt.Sprintf("%+v", c), stftForms(p, c.samples), make([]float32, c.samples), make([]float32, c.frames*p.Bins()), 0)
		}
	})
}

func TestSilenceReadsTheFloor(t *testing.T) {
	x := make([]float32, 1000)
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		check := func(name string, f forms, floor float32) {
			t.Helper()
			checkAllForms(t, dev, name, f, x, slices.Repeat([]float32{floor}, f.outputLen), 1e-6)
		}
		stft := must(spectral.NewSTFT(dev, spectral.STFTConfig{N: 400, Scale: spectral.ScaleDBFS}))
		check("dBFS", stftForms(stft, len(x)), spectral.FloorDBFS)
		mel := must(spectral.NewMel(dev, spectral.MelConfig{Rate: 16000, N: 400, TopDB: 80}))
		check("mel", forms{mel.OutputLen(len(x)), mel.Apply, mel.ApplyOp, mel.NewStream()}, -100)
		check("Whisper", whisperForms(must(spectral.NewWhisper(dev, spectral.WhisperConfig{})), len(x)), -1.5)
		check("Welch", welchForms(must(spectral.NewWelch(dev, spectral.WelchConfig{N: 64, Detrend: spectral.DetrendLinear}))), 0)

		phases := must(spectral.NewGriffinLim(dev, spectral.GriffinLimConfig{STFT: spectral.STFTConfig{N: 64}, Iterations: 2}))
		checkAllForms(t, dev, "Griffin-Lim", forms{len(x), phases.Apply, phases.ApplyOp, nil}, make([]float32, 63*33), x, 0)
	})
}

func TestTimesAndFrequencies(t *testing.T) {
	for _, c := range []struct {
		cfg         spectral.STFTConfig
		time        float64 // of frame 3
		frequencies []float64
	}{
		{spectral.STFTConfig{N: 4, Hop: 2}, 6, []float64{0, 0.25, 0.5}},
		{spectral.STFTConfig{Rate: 10, N: 5, Hop: 2}, 0.6, []float64{0, 2, 4}},
		{spectral.STFTConfig{Rate: 8, N: 4, Hop: 2, Pad: spectral.PadNone, IQ: true}, 1, []float64{0, 2, -4, -2}},
		{spectral.STFTConfig{Rate: 10, N: 5, Hop: 1, IQ: true}, 0.3, []float64{0, 2, 4, -4, -2}},
	} {
		p := must(spectral.NewSTFT(nil, c.cfg))
		if p.Time(3) != c.time || !slices.Equal(p.Frequencies(), c.frequencies) {
			t.Errorf("%+v: got %g s and %g Hz", c, p.Time(3), p.Frequencies())
		}
	}
}

func TestInverseReturnsTheSignal(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, cfg := range []spectral.STFTConfig{
			{N: 64}, {N: 64, Hop: 23, Pad: spectral.PadReflect}, {N: 64, WindowLen: 41, Window: window.Hamming()},
			{N: 15, WindowLen: 8, Hop: 3}, {N: 64, IQ: true}, {N: 64, Hop: 64, Window: window.Rectangular(), Pad: spectral.PadNone},
		} {
			x, p := testSignal{Samples: 1024, IQ: cfg.IQ}.values(), must(spectral.NewSTFT(dev, cfg))
			f := forms{len(x), p.Inverse, p.InverseOp, nil}
			if !cfg.IQ {
				f.stream = inverseStream{p.NewInverseStream(), len(x)}
			}
			checkAllForms(t, dev, fmt.Sprintf("%+v", cfg), f, transform(dev, cfg, x), x, 1e-6)
		}
	})
}

func TestInverseNamesAHopThatWorks(t *testing.T) {
	for _, cfg := range []spectral.STFTConfig{
		{N: 64, Hop: 64}, {N: 64, WindowLen: 32, Hop: 33, Window: window.Rectangular()}, {N: 512, Hop: 256, Window: window.Gaussian(4)},
	} {
		p := must(spectral.NewSTFT(nil, cfg))
		dst, src := make([]float32, 10), make([]float32, 2*p.Bins())
		_, streamErr := p.NewInverseStream().Push(t.Context(), nil, src)
		_, planErr := spectral.NewGriffinLim(nil, spectral.GriffinLimConfig{STFT: cfg})
		opErr := devtest.CPU.Run(t.Context(), p.InverseOp(kernels.Wrap(dst), kernels.Wrap(src)))
		for _, err := range []error{p.Inverse(dst, src), streamErr, opErr, planErr} {
			if !errors.Is(err, spectral.ErrNotInvertible) {
				t.Fatalf("%+v: got error %v, want ErrNotInvertible", cfg, err)
			}
		}
		_, hop, _ := strings.Cut(planErr.Error(), "such as ")
		cfg.Hop = must(strconv.Atoi(hop))
		if err := must(spectral.NewSTFT(nil, cfg)).Inverse(dst, src); err != nil {
			t.Errorf("the remedy fails: %v", err)
		}
	}
}

func TestGriffinLimApproachesTheMagnitudes(t *testing.T) {
	cfg := spectral.STFTConfig{N: 64, Scale: spectral.ScaleMagnitude}
	x := testSignal{Samples: 1000}.values()
	want := transform(nil, cfg, x)
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		distance := func(iterations int) float64 {
			p, y := must(spectral.NewGriffinLim(dev, spectral.GriffinLimConfig{STFT: cfg, Iterations: iterations, Seed: 5})), devtest.NaNs(len(x))
			return devtest.RelErr(transform(nil, cfg, must(y, p.Apply(y, want))), want)
		}
		if first, last := distance(1), distance(32); last > first/2 {
			t.Errorf("the distance is %.3f after 1 iteration and %.3f after 32", first, last)
		}
	})
}

func TestOnePlanServesConcurrentCalls(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		p := must(spectral.NewMel(dev, spectral.MelConfig{Rate: 16000, N: 400, Bands: 40, MFCC: 13, TopDB: 80}))
		var wg sync.WaitGroup
		for seed := range 4 {
			x := devtest.Noise(seed, 3000+seed)
			want, got := make([]float32, p.OutputLen(len(x))), devtest.NaNs(p.OutputLen(len(x)))
			must(want, p.Apply(want, x))
			wg.Go(func() {
				for range 10 {
					if err := p.Apply(got, x); err != nil || !slices.Equal(got, want) {
						t.Errorf("a concurrent call gave another result, or the error %v", err)
					}
				}
			})
		}
		wg.Wait()
	})
}
