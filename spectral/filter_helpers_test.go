package spectral_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

func checkFiltered[W float32 | float64](t *testing.T, name string, got []float32, want []W) {
	t.Helper()
	if e := devtest.RelErr(got, want); e > 1e-6 {
		t.Errorf("%s: relative error %.2g, with %d values for %d", name, e, len(got), len(want))
	}
}

// checkNaNsWithin requires NaNs, but only in a range that docs/convolution.md states.
func checkNaNsWithin(t *testing.T, y []float32, from, to int) {
	t.Helper()
	spoilt := func(x []float32) bool {
		return slices.ContainsFunc(x, func(v float32) bool { return math.IsNaN(float64(v)) })
	}
	if before, within, after := spoilt(y[:from]), spoilt(y[from:to]), spoilt(y[to:]); before || !within || after {
		t.Errorf("NaNs before %d: %t; from there: %t; from %d on: %t", from, before, within, to, after)
	}
}

func checkRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v; want an error with %q", err, want)
	}
}

// filteredByOp runs a plan's Op form on guarded buffers.
func filteredByOp(t *testing.T, dev *kernels.Device, op func(dst, src kernels.Buffer) kernels.Op, n int, x []float32) []float32 {
	t.Helper()
	dst := devtest.Poisoned(t, dev, n)
	devtest.Run(t, dev, op(dst, devtest.Guarded(t, dev, x)))
	return devtest.Read(t, dst)
}

// checkAnyChunking sends x through one stream three times: whole, in random
// chunks, and starting with single samples and empty chunks.
func checkAnyChunking[W float32 | float64](t *testing.T, name string, s *spectral.FrameStream, x []float32, want []W) {
	t.Helper()
	r := rand.New(rand.NewPCG(1, uint64(len(x))))
	for how, chunkLen := range map[string]func(done int) int{
		"whole":  func(int) int { return len(x) },
		"random": func(int) int { return r.IntN(len(x)/4 + 2) },
		"tiny":   func(done int) int { return r.IntN(2) + done/20*done },
	} {
		var y []float32
		var err error
		for done := 0; done < len(x) && err == nil; {
			chunk := x[done:min(done+chunkLen(done), len(x))]
			y, err = s.Push(t.Context(), y, chunk)
			done += len(chunk)
		}
		if y, err = s.Flush(t.Context(), y); err != nil {
			t.Fatal(err)
		}
		checkFiltered(t, name+", streamed in "+how+" chunks", y, want)
	}
}

type filterPlan interface {
	OutputLen(inputLen int) int
	Apply(dst, src []float32) error
}

func filteredBy(t *testing.T, p filterPlan, x []float32) []float32 {
	t.Helper()
	y := devtest.NaNs(p.OutputLen(len(x)))
	if err := p.Apply(y, x); err != nil {
		t.Fatal(err)
	}
	return y
}
