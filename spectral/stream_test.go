package spectral_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/spectral"
)

type pushFunc func(ctx context.Context, dst, chunk []float32) ([]float32, error)

// eachStream gives f a way to start each kind of stream that appends as it goes.
func eachStream(t *testing.T, f func(t *testing.T, start func() pushFunc)) {
	t.Helper()
	resampler, err1 := spectral.NewResampler(nil, spectral.ResamplerConfig{From: 1, To: 2})
	stft, err2 := spectral.NewSTFT(nil, spectral.STFTConfig{N: 256, Hop: 192})
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	for name, start := range map[string]func() pushFunc{
		"filter":  func() pushFunc { return resampler.NewStream().Push },
		"frames":  func() pushFunc { return stft.NewStream().Push },
		"inverse": func() pushFunc { return stft.NewInverseStream().Push },
	} {
		t.Run(name, func(t *testing.T) { f(t, start) })
	}
}

func TestStreamsMayAppendOverTheirChunk(t *testing.T) {
	n := devtest.CPU.BlockLen() + 1000
	if testing.Short() {
		n = 1000
	}
	x := devtest.Noise(1, n)
	eachStream(t, func(t *testing.T, start func() pushFunc) {
		want, err1 := start()(t.Context(), nil, x)
		buffer := append(make([]float32, 0, 2*n), x...)
		got, err2 := start()(t.Context(), buffer[:0], buffer)
		if err := errors.Join(err1, err2); err != nil || len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("error %v; %d values that differ from the %d wanted by %.2g", err, len(got), len(want), devtest.RelErr(got, want))
		}
	})
}

func TestStreamsNoticeCancellingBeforeAnyOutput(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	eachStream(t, func(t *testing.T, start func() pushFunc) {
		push := start()
		for _, ctx := range []context.Context{cancelled, t.Context()} {
			if _, err := push(ctx, nil, []float32{1}); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v; want context.Canceled", err)
			}
		}
	})
}

func TestChainGivesWhatItsPlansGiveInTurn(t *testing.T) {
	resampler := newResampler(nil, 3, 2)
	mel := must(spectral.NewMel(nil, spectral.MelConfig{Rate: 8000, N: 64, Bands: 8, TopDB: 10}))
	x := devtest.Noise(1, 3001)
	y := filteredBy(t, resampler, x)
	want := make([]float32, mel.OutputLen(len(y)))
	must(want, mel.Apply(want, y))
	s := spectral.Chain(resampler.NewStream(), mel.NewStream())
	for _, longest := range []int{7, 5000} {
		if e := devtest.RelErr(pushAll(t, s, x, false, longest), want); e > 1e-5 {
			t.Errorf("chunks of up to %d: relative error %.2g", longest, e)
		}
	}
	for want, s := range map[string]*spectral.FrameStream{
		"one or more": spectral.Chain(), "nil": spectral.Chain(s, nil), "once": spectral.Chain(s, s), "zero value": spectral.Chain(new(spectral.FrameStream)),
	} {
		_, err := s.Push(t.Context(), nil, x)
		checkRefusal(t, err, want)
	}
}

func TestDrainBoundsTheFramesOfALongWindow(t *testing.T) {
	cfg := spectral.STFTConfig{N: 4096, Hop: 1, Pad: spectral.PadReflect, Scale: spectral.ScalePower}
	x := devtest.Noise(1, 1500)
	s := must(spectral.NewSTFT(nil, cfg)).NewStream()
	got := must(s.Push(t.Context(), nil, x))
	for more := true; more; {
		var err error
		before := len(got)
		if got, more, err = s.Drain(t.Context(), got); err != nil || len(got)-before > 1<<20 {
			t.Fatalf("a piece of %d values, and error %v", len(got)-before, err)
		}
	}
	if !slices.Equal(got, transform(nil, cfg, x)) {
		t.Error("the pieces differ from the whole")
	}
}
