package spectral_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/window"
)

// checkSameBits checks that every form, and every chunking, gives exactly what the op on whole buffers does.
func checkSameBits(t *testing.T, name string, f forms, x []float32, iq bool) {
	t.Helper()
	got := f.results(t, nil, x, iq)
	for _, longest := range []int{1, 7, 3*len(x) + 1} { // the stream serves one signal after another
		got[fmt.Sprint("chunks of up to ", longest)] = pushAll(t, f.stream, x, iq, longest)
	}
	for form := range got {
		if !slices.Equal(got[form], got["buffers"]) {
			t.Fatalf("%s, %d values: %s differ from buffers", name, len(x), form)
		}
	}
}

func TestAnyChunkingGivesTheSameBits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	trials := 1000
	if testing.Short() {
		trials = 50
	}
	for range trials {
		n := 1 + rng.IntN(40)
		cfg := spectral.STFTConfig{
			N: n, WindowLen: 1 + rng.IntN(n), Hop: 1 + rng.IntN(1+rng.IntN(2*n)), Window: window.Hamming(),
			Pad: spectral.Padding(rng.IntN(3)), IQ: rng.IntN(4) == 0,
		}
		samples := rng.IntN(1 + rng.IntN(8*n))
		name, x := fmt.Sprintf("%+v", cfg), testSignal{Samples: samples, IQ: cfg.IQ}.values()
		p := must(spectral.NewSTFT(nil, cfg))
		checkSameBits(t, name, stftForms(p, len(x)), x, cfg.IQ)
		if cfg.Hop <= cfg.WindowLen && p.Frames(samples) > 0 && !cfg.IQ {
			inverse := forms{samples, p.Inverse, p.InverseOp, inverseStream{p.NewInverseStream(), samples}}
			checkSameBits(t, "the inverse of "+name, inverse, devtest.Noise(1, p.OutputLen(samples)), false)
		}
		if samples >= cfg.WindowLen {
			welch := spectral.WelchConfig{N: n, WindowLen: cfg.WindowLen, Hop: cfg.Hop, Window: cfg.Window, Detrend: spectral.Detrend(rng.IntN(3)), IQ: cfg.IQ}
			f := welchForms(must(spectral.NewWelch(nil, welch)))
			if got, want := pushAll(t, f.stream, x, cfg.IQ, 5), welchOf(nil, welch, x); !slices.Equal(got, want) {
				t.Fatalf("%+v, %d samples: the stream gave %g, want %g", welch, samples, got, want)
			}
		}
	}
}

func TestInverseStreamAppendsSplitRowsForIQ(t *testing.T) {
	cfg := spectral.STFTConfig{N: 16, IQ: true}
	x := testSignal{Samples: 101, IQ: true}.values()
	s := must(spectral.NewSTFT(nil, cfg)).NewInverseStream()
	var re, im []float32
	collect := func(row []float32) { re, im = append(re, row[:len(row)/2]...), append(im, row[len(row)/2:]...) }
	for chunk := range slices.Chunk(transform(nil, cfg, x), 50) {
		collect(must(s.Push(t.Context(), nil, chunk)))
	}
	collect(must(s.Flush(t.Context(), nil, 101)))
	checkFiltered(t, "the signal", append(re, im...), x)
}

// The signal takes several blocks on the CPU, and many on a GPU whose arena is smaller than it.
func TestSlicesOfAnyLengthGoInBlocks(t *testing.T) {
	run := func(t *testing.T, dev *kernels.Device, samples int) {
		x := devtest.Noise(1, samples)
		check := func(name string, build func(dev *kernels.Device) forms, x []float32) {
			t.Helper()
			f := build(dev)
			got := devtest.NaNs(f.outputLen)
			want := filteredByOp(t, nil, build(nil).op, f.outputLen, x)
			checkFiltered(t, name, must(got, f.apply(got, x)), want)
			checkFiltered(t, name+" as a stream", pushAll(t, f.stream, x, false, len(x)/2), want)
		}
		cfg := spectral.STFTConfig{N: 64, Hop: 20, Pad: spectral.PadReflect}
		check("STFT", func(dev *kernels.Device) forms { return stftForms(must(spectral.NewSTFT(dev, cfg)), samples) }, x)
		check("inverse", func(dev *kernels.Device) forms {
			p := must(spectral.NewSTFT(dev, cfg))
			return forms{samples, p.Inverse, p.InverseOp, inverseStream{p.NewInverseStream(), samples}}
		}, transform(nil, cfg, x))
		check("MFCC", func(dev *kernels.Device) forms {
			p := must(spectral.NewMel(dev, spectral.MelConfig{Rate: 16000, N: 400, Hop: 160, Bands: 40, MFCC: 13, TopDB: 10}))
			return forms{p.OutputLen(samples), p.Apply, p.ApplyOp, p.NewStream()}
		}, x)
		check("Welch", func(dev *kernels.Device) forms {
			return welchForms(must(spectral.NewWelch(dev, spectral.WelchConfig{N: 64})))
		}, x)
	}
	t.Run("cpu", func(t *testing.T) {
		if testing.Short() {
			t.Skip("a block is millions of samples")
		}
		run(t, nil, devtest.CPU.BlockLen()+1001)
	})
	t.Run("gpu", func(t *testing.T) { run(t, devtest.GPU(t, kernels.Config{ArenaLimit: 1 << 18}), 70001) })
}

// analysisStreams returns a new stream of each kind that runs in constant memory.
func analysisStreams() map[string]chunkStream {
	stft := must(spectral.NewSTFT(nil, spectral.STFTConfig{N: 64}))
	return map[string]chunkStream{
		"STFT":    stft.NewStream(),
		"inverse": inverseStream{stft.NewInverseStream(), 16000},
		"MFCC":    must(spectral.NewMel(nil, spectral.MelConfig{Rate: 16000, N: 400, MFCC: 13})).NewStream(),
		"Whisper": must(spectral.NewWhisper(nil, spectral.WhisperConfig{Rate: 8000})).NewStream(),
		"Welch":   welchStream{must(spectral.NewWelch(nil, spectral.WelchConfig{Hop: 1, N: 2})).NewStream()},
	}
}

func TestCancelledAnalysisFailsUntilFlushed(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	x := devtest.Noise(1, 66*1000)
	fresh := analysisStreams()
	for name, s := range analysisStreams() {
		_, first := s.Push(cancelled, nil, x)
		_, second := s.Push(t.Context(), nil, x)
		_, third := s.Flush(t.Context(), nil)
		for _, err := range []error{first, second, third} {
			if !errors.Is(err, context.Canceled) {
				t.Errorf("%s: got error %v, want context.Canceled", name, err)
			}
		}
		if !slices.Equal(pushAll(t, s, x, false, 9999), pushAll(t, fresh[name], x, false, 9999)) {
			t.Errorf("%s: after Flush, the stream differs from a new one", name)
		}
	}
}

// BenchmarkStreamMemory reports the live heap after a stream has taken a short
// and a long signal, which is the same.
func BenchmarkStreamMemory(b *testing.B) {
	chunk := devtest.Noise(1, 4801)
	for name := range analysisStreams() {
		for _, chunks := range []int{300, 3000} {
			b.Run(fmt.Sprint(name, "/chunks=", chunks), func(b *testing.B) {
				var stats runtime.MemStats
				for b.Loop() {
					s, dst := analysisStreams()[name], []float32(nil)
					for range chunks {
						dst = must(s.Push(b.Context(), dst[:0], chunk))
					}
					runtime.GC()
					runtime.GC() // empties the pools of scratch
					runtime.ReadMemStats(&stats)
					runtime.KeepAlive(s)
				}
				b.ReportMetric(float64(stats.HeapAlloc)/1e6, "live-MB")
			})
		}
	}
}
