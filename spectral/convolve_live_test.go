package spectral_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/spectral"
)

func TestLiveConvolverInAnyChunks(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct{ taps, partition int }{
		{1, 0}, {255, 0}, {256, 0}, {257, 0}, {3000, 0}, {6000, 16}, {1000, 100}, {2000, 441}, {5000, 4096},
	} {
		if testing.Short() && c.taps > 3000 {
			continue
		}
		x, taps := devtest.Noise(1, 9000), devtest.Noise(2, c.taps)
		live := must(spectral.NewLiveConvolver(taps, spectral.LiveConvolverConfig{Partition: c.partition}))
		whole := devtest.NaNs(len(x))
		if err := live.Apply(whole, x); err != nil {
			t.Fatal(err)
		}
		checkFiltered(t, fmt.Sprintf("%+v", c), whole, devtest.Convolve(x, taps, 1, 0, len(x), false))

		live.Reset()
		for rest := x; len(rest) > 0; {
			chunk := rest[:min(len(rest), r.IntN(1<<r.IntN(11)))]
			if err := live.Apply(chunk, chunk); err != nil {
				t.Fatal(err)
			}
			rest = rest[len(chunk):]
		}
		if !slices.Equal(x, whole) {
			t.Errorf("%+v: the result depends on the chunks", c)
		}
	}
}

func TestLiveConvolverRecoversFromANaN(t *testing.T) {
	const m, partition = 1026, 64
	for _, at := range []int{640, 703} {
		x := devtest.Noise(1, 3000)
		x[at] = float32(math.NaN())
		if err := must(spectral.NewLiveConvolver(devtest.Noise(2, m), spectral.LiveConvolverConfig{Partition: partition})).Apply(x, x); err != nil {
			t.Fatal(err)
		}
		checkNaNsWithin(t, x, at, at+m+3*partition)
	}
}

func TestLiveConvolverAllocatesNothing(t *testing.T) {
	live := must(spectral.NewLiveConvolver(devtest.Noise(1, 48000), spectral.LiveConvolverConfig{}))
	dst, src := make([]float32, 300), devtest.Noise(2, 300)
	if n := testing.AllocsPerRun(100, func() { _ = live.Apply(dst, src) }); n != 0 {
		t.Errorf("%g allocations a call", n)
	}
}

func TestLiveConvolverRefusesBadArguments(t *testing.T) {
	_, err := spectral.NewLiveConvolver(nil, spectral.LiveConvolverConfig{})
	checkRefusal(t, err, "empty")
	_, err = spectral.NewLiveConvolver([]float32{1}, spectral.LiveConvolverConfig{Partition: 8})
	checkRefusal(t, err, "Partition is 8")
	live, x := must(spectral.NewLiveConvolver([]float32{1}, spectral.LiveConvolverConfig{})), make([]float32, 10)
	checkRefusal(t, live.Apply(x[:4], x[5:]), "want 5")
	checkRefusal(t, live.Apply(x[1:], x[:9]), "overlaps")
}

// One callback of 256 samples, which last 5.3 ms at 48 kHz, with a response of 2 s.
func BenchmarkLiveConvolver(b *testing.B) {
	live := must(spectral.NewLiveConvolver(devtest.Noise(1, 96000), spectral.LiveConvolverConfig{}))
	dst, src := make([]float32, 256), devtest.Noise(2, 256)
	b.ReportAllocs()
	for b.Loop() {
		if err := live.Apply(dst, src); err != nil {
			b.Fatal(err)
		}
	}
}
