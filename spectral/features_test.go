package spectral_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/npy"
	"github.com/spectro/spectro/spectral/wavio"
	"github.com/spectro/spectro/spectral/window"
)

type featurePlan interface {
	OutputLen(inputLen int) int
	Apply(dst, src []float32) error
	ApplyOp(dst, src kernels.Buffer) kernels.Op
	NewStream() *spectral.FrameStream
}

func formsOf(p featurePlan, inputLen int) forms {
	return forms{p.OutputLen(inputLen), p.Apply, p.ApplyOp, p.NewStream()}
}

// frameForms is formsOf for a plan whose stream takes whole frames of width values.
func frameForms(p featurePlan, inputLen, width int) forms {
	f := formsOf(p, inputLen)
	f.stream = &wholeFrames{chunkStream: f.stream, width: width}
	return f
}

func worstError[W float32 | float64](got []float32, want []W) float64 {
	if len(got) != len(want) {
		return math.Inf(1)
	}
	worst := 0.0
	for i, v := range got {
		worst = max(worst, math.Abs(float64(v)-float64(want[i])))
	}
	return worst
}

func TestKaldiAgreesWithTorchaudio(t *testing.T) {
	x := must(wavio.ReadFile("../testdata/kaldi/voice.wav")).Mono()
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for name, cfg := range map[string]spectral.KaldiConfig{
			"fbank23": {}, "fbank80": {Bands: 80}, "fbank80_nosnip": {Bands: 80, Reflect: true}, "mfcc13": {MFCC: 13},
		} {
			if dev.Info().Software && name != "fbank80" {
				continue
			}
			want := must(npy.ReadFile("../testdata/kaldi/" + name + ".npy")).Data
			for form, got := range formsOf(must(spectral.NewKaldi(dev, cfg)), len(x)).results(t, dev, x, false) {
				if e := worstError(got, want); !(e < 1e-3) {
					t.Errorf("%s, %s: an error of %.2g, with %d values for %d", name, form, e, len(got), len(want))
				}
			}
		}
	})
}

// directKaldi follows Kaldi's steps in float64, for a Hamming window and one band over the whole spectrum.
func directKaldi(cfg spectral.KaldiConfig, x []float32) (want []float64) {
	n, size, frames, first := cfg.WindowLen, 1, 0, 0
	for size < n {
		size *= 2
	}
	if cfg.Reflect {
		frames, first = (len(x)+cfg.Hop/2)/cfg.Hop, cfg.Hop/2-n/2
	} else if len(x) >= n {
		frames = 1 + (len(x)-n)/cfg.Hop
	}
	for f := range frames {
		frame, mean := make([]float64, n), 0.0
		for i := range frame {
			at := first + f*cfg.Hop + i
			for at < 0 || at >= len(x) {
				if at = -1 - at; at < 0 {
					at += 2 * len(x)
				}
			}
			frame[i] = float64(x[at])
			mean += frame[i] / float64(n)
		}
		power := 0.0
		for k := range size / 2 {
			var re, im float64
			for i, v := range frame {
				v = (v - mean - cfg.Emphasis*(frame[max(i-1, 0)]-mean)) * (0.54 - 0.46*math.Cos(2*math.Pi*float64(i)/float64(n-1)))
				sin, cos := math.Sincos(2 * math.Pi * float64(i*k) / float64(size))
				re, im = re+v*cos, im+v*sin
			}
			place := math.Log1p(float64(k)/float64(size)*cfg.Rate/700) / math.Log1p(cfg.Rate/2/700)
			power += (re*re + im*im) * (1 - math.Abs(2*place-1))
		}
		want = append(want, math.Log(max(power, 0x1p-23)))
	}
	return want
}

func TestKaldiAtOtherSizes(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, sizes := range [][2]int{{32, 7}, {21, 51}, {25, 9}} {
			for _, reflect := range []bool{false, true} {
				cfg := spectral.KaldiConfig{
					Rate: 8000, WindowLen: sizes[0], Hop: sizes[1], Window: window.Hamming(), Reflect: reflect,
					Emphasis: 0.9, FullScale: 1, Bands: 1, MinFreq: -1,
				}
				p := must(spectral.NewKaldi(dev, cfg))
				for _, samples := range []int{0, 6, 25, 333} {
					x := testSignal{Samples: samples, Offset: 3}.values()
					for form, got := range formsOf(p, samples).results(t, dev, x, false) {
						if e := worstError(got, directKaldi(cfg, x)); !(e < 1e-4) {
							t.Errorf("%+v, %d samples, %s: an error of %.2g", cfg, samples, form, e)
						}
					}
				}
			}
		}
	})
}

func TestCMVNAndDeltasOfAConstantAreZero(t *testing.T) {
	const frames = 1001
	x := make([]float32, 0, 2*frames)
	for i := range frames {
		x = append(x, -15.942385, 1000+float32(i%2))
	}
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		deltas, cmvn := must(spectral.NewDeltas(dev, spectral.DeltasConfig{Width: 2, Order: 2})), must(spectral.NewCMVN(dev, spectral.CMVNConfig{Width: 2}))
		for form, got := range frameForms(deltas, len(x), 2).results(t, dev, x, false) {
			if i := slices.IndexFunc(slices.Collect(slices.Chunk(got, 6)), func(f []float32) bool { return f[2] != 0 || f[4] != 0 }); i >= 0 {
				t.Errorf("deltas, %s: frame %d is %v", form, i, got[6*i:][:6])
			}
		}
		for form, got := range frameForms(cmvn, len(x), 2).results(t, dev, x, false) {
			if e := worstError(got[:4], []float64{0, -math.Sqrt(500.0 / 501), 0, math.Sqrt(501.0 / 500)}); got[0] != 0 || !(e < 1e-5) {
				t.Errorf("CMVN, %s: got %v", form, got[:4])
			}
		}
	})
}

func TestFrameStreamsGiveTheSameBits(t *testing.T) {
	x := testSignal{Samples: 3 * 200, Offset: 1}.values()
	for name, p := range map[string]featurePlan{
		"PCEN":   must(spectral.NewPCEN(nil, spectral.PCENConfig{Width: 3, FrameRate: 100})),
		"deltas": must(spectral.NewDeltas(nil, spectral.DeltasConfig{Width: 3, Order: 3, Span: 5})),
		"CMVN":   must(spectral.NewCMVN(nil, spectral.CMVNConfig{Width: 3})),
	} {
		f := frameForms(p, len(x), 3)
		want := make([]float32, f.outputLen)
		must(want, p.Apply(want, x))
		for _, longest := range []int{1, 20, 1000} { // the stream serves one signal after another
			if got := pushAll(t, f.stream, x, false, longest); !slices.Equal(got, want) {
				t.Errorf("%s in chunks of up to %d: relative error %.2g", name, longest, devtest.RelErr(got, want))
			}
		}
		checkAllForms(t, nil, name+" of no frames", frameForms(p, 0, 3), nil, nil, 0)
		_, err := p.NewStream().Push(t.Context(), nil, x[:4])
		checkRefusal(t, err, "whole frames of 3")
		checkRefusal(t, p.Apply(want[:p.OutputLen(31)], x[:31]), "whole frames of 3")
	}
	s := must(spectral.NewDeltas(nil, spectral.DeltasConfig{Width: 1})).NewStream()
	if _, err := s.Flush(t.Context(), must(s.Push(t.Context(), nil, x[:8]))); !errors.Is(err, spectral.ErrTooShort) {
		t.Errorf("deltas of 8 frames: got %v; want ErrTooShort", err)
	}
}

func TestFeaturesRefuseBadSettings(t *testing.T) {
	nan := math.NaN()
	checkConfigsRefused(t, spectral.NewKaldi, map[string]spectral.KaldiConfig{
		"Rate is -1": {Rate: -1}, "window length is 2": {Rate: 100}, "hop is -1": {Hop: -1}, "Emphasis is NaN": {Emphasis: nan},
		"FullScale is -1": {FullScale: -1}, "24 cepstral": {MFCC: 24}, "highest frequency is -1000 Hz": {MaxFreq: -9000},
		"lowest frequency is NaN": {MinFreq: nan}, "at 1e+18 Hz the window length": {Rate: 1e18},
	})
	checkConfigsRefused(t, spectral.NewPCEN, map[string]spectral.PCENConfig{
		"Width is 0": {}, "FrameRate is 0": {Width: 1}, "Gain is 3": {Width: 1, FrameRate: 1, Gain: 3}, "Bias is NaN": {Width: 1, FrameRate: 1, Bias: nan},
	})
	checkConfigsRefused(t, spectral.NewDeltas, map[string]spectral.DeltasConfig{
		"Width is 0": {}, "Span is 4": {Width: 1, Span: 4}, "Order is 3; want 1 to 2": {Width: 1, Span: 3, Order: 3},
	})
	checkConfigsRefused(t, spectral.NewCMVN, map[string]spectral.CMVNConfig{"Width is -1": {Width: -1}})
	checkConfigsRefused(t, spectral.NewCQT, map[string]spectral.CQTConfig{
		"Rate is 0": {}, "hop is -1": {Rate: 8000, Hop: -1}, "only 83 fit": {Rate: 8000, Bins: 84}, "only 0 fit": {Rate: 8000, MinFreq: 3999},
		"lowest frequency is NaN": {Rate: 8000, MinFreq: nan}, "is 1e-09 Hz": {Rate: 8000, MinFreq: 1e-9}, "Scale is 4": {Rate: 8000, Scale: 4},
		"multiple of 12": {Rate: 8000, Chroma: true, BinsPerOctave: 18}, "-1 bins": {Rate: 8000, Bins: -1},
	})
}

// wholeFrames passes on whole frames, whatever chunks it is given.
type wholeFrames struct {
	chunkStream
	width int
	rest  []float32
}

func (s *wholeFrames) Push(ctx context.Context, dst, chunk []float32) ([]float32, error) {
	chunk = slices.Concat(s.rest, chunk)
	whole := len(chunk) / s.width * s.width
	s.rest = chunk[whole:]
	return s.chunkStream.Push(ctx, dst, chunk[:whole])
}
