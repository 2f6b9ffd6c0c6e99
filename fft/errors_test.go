package fft_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func errOf[T any](_ T, err error) error { return err }

type refusal struct {
	err  error
	says string
}

func checkRefusals(t *testing.T, refusals []refusal) {
	t.Helper()
	for i, r := range refusals {
		if r.err == nil || !strings.Contains(r.err.Error(), r.says) {
			t.Errorf("call %d: got the error %v; want one that says %q", i+1, r.err, r.says)
		}
	}
}

func TestBadArguments(t *testing.T) {
	checkRefusals(t, []refusal{
		{errOf(fft.New(nil, 0)), "fft: the length 0 is out of range; want 1 to 67108864"},
		{errOf(fft.NewReal(nil, -4)), "length -4"},
		{errOf(fft.NewDCT(nil, fft.MaxLen+1)), "want 1 to 67108864"},
		{errOf(fft.New(nil, math.MaxInt)), "want 1 to 67108864"},
		{errOf(fft.NewND(nil, nil)), "shape is empty"},
		{errOf(fft.NewND(nil, []int{4, 0}, fft.WithAxes(0))), "length 0"},
		{errOf(fft.NewND(nil, []int{1 << 22, 1 << 22, 1 << 22})), "more than the limit"},
		{errOf(fft.NewRealND(nil, []int{4, math.MaxInt}, fft.WithAxes(0))), "more than the limit"},
		{errOf(fft.NewND(nil, []int{4, 4}, fft.WithAxes(2))), "axis 2 is out of range; want -2 to 1"},
		{errOf(fft.NewND(nil, []int{4, 4}, fft.WithAxes(1, -1))), "axis 1 twice"},
		{errOf(fft.NewND(nil, []int{4, 4}, fft.WithAxes())), "no axis"},
		{errOf(fft.New(nil, 8, fft.WithScaling(7))), "unknown scaling 7"},
		{errOf(fft.New(nil, 12, fft.WithRadix2())), "power of two up to 1024"},
		{errOf(fft.New(nil, 2048, fft.WithRadix2())), "power of two up to 1024"},
		{errOf(fft.NewReal(nil, 8, fft.WithRadix2())), "this is a real FFT"},

		{errOf(fft.Forward(nil)), "length 0"},
		{errOf(fft.ForwardReal(nil)), "length 0"},
		{errOf(fft.ForwardDCT([]float32{1}, fft.WithScaling(-1))), "unknown scaling -1"},
		{errOf(fft.InverseReal(make([]complex64, 4), 8)), "x holds 4 bins; the spectrum of 8 reals has 5"},
		{errOf(fft.InverseReal(make([]complex64, 1), -1)), "length -1"},
		{errOf(fft.Split(nil, make([]complex64, 5), 2)), "not whole rows of 2"},
		{errOf(fft.Split(make([]float32, 7), make([]complex64, 4), 2)), "it must hold 8"},
		{errOf(fft.Join[complex64](nil, make([]float32, 6), 2)), "not whole split rows"},
		{errOf(fft.Join[complex64](nil, nil, 0)), "of 0 points"},
		{errOf(fft.Convert([]float32{}, []float64{1})), "it must hold 1"},
		{errOf(fft.Frequencies(0, 1)), "length 0"},
		{errOf(fft.RealFrequencies(8, math.NaN())), "rate is NaN"},
		{errOf(fft.NextFastLen(math.MaxInt)), "want 1 to"},

		{new(fft.Plan).Forward(nil, nil), "Plan is empty"},
		{(*fft.Plan)(nil).Shift(nil), "Plan is empty"},
	})
}

func TestBadCalls(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		p, r, nd := of(complexFFT, 8).plan(t, dev), of(realFFT, 6).plan(t, dev), of(realFFT, 6, 15).plan(t, dev)
		x, b := make([]float32, 1<<23), devtest.Guarded(t, dev, make([]float32, 200))
		run := func(op kernels.Op) error { return dev.Run(t.Context(), op) }
		other := devtest.Guarded(t, devtest.Open(t, kernels.Config{Backend: kernels.CPU}), x[:16])
		checkRefusals(t, []refusal{
			{p.Forward(x[:15], x[:15]), "src holds 15 float32s; a complex FFT of 8 points needs a multiple of 16"},
			{p.Forward(nil, x[:16]), "dst holds 0 float32s"},
			{r.Forward(x[:6], x[10:16]), "makes 8 of the 6 in src"},
			{r.Inverse(x[:6], x[10:16]), "multiple of 8"},
			{p.Shift(x[:8]), "multiple of 16"},
			{p.Forward(x[1:17], x[:16]), "partly overlaps"},
			{p.Inverse(x[3<<20:7<<20], x[:4<<20]), "partly overlaps"}, // though no one block does
			{r.Forward(x[:8], x[:6]), "separate"},
			{run(p.ForwardOp(b.Slice(8, 24), b.Slice(0, 16))), "partly overlaps"},
			{run(nd.InverseOp(b.Slice(50, 140), b.Slice(0, 96))), "separate"},
			{run(p.ForwardOp(b.Slice(0, 32), b.Slice(32, 48))), "dst holds 32"},
			{run(p.ForwardOp(kernels.Buffer{}, b.Slice(0, 16))), "missing"},
			{run(p.ForwardOp(b.Slice(0, 16), b.Slice(192, 208))), "Slice(192, 208) is out of range"},
			{run(p.ForwardOp(other, other)), "another device"},
		})

		freed := got(dev.Alloc(16))(t)
		must(t, freed.Free())
		if err := run(p.ForwardOp(freed, freed)); !errors.Is(err, kernels.ErrFreed) {
			t.Errorf("a freed buffer gave %v", err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		for _, err := range []error{p.ForwardContext(ctx, x[:16], x[:16]), p.InverseContext(ctx, x, x)} {
			if !errors.Is(err, context.Canceled) {
				t.Errorf("a cancelled context gave %v", err)
			}
		}

		for _, plan := range []*fft.Plan{p, r, nd, of(dct, 6).plan(t, dev), of(realFFT, 15, 4, 3).along(0).plan(t, dev)} {
			must(t, plan.Forward(nil, nil))
			must(t, plan.Inverse(nil, nil))
		}
		of(complexFFT, 8).check(t, dev)
	})
}

func TestRowTooLargeForTheDevice(t *testing.T) {
	dev := devtest.GPU(t, kernels.Config{ArenaLimit: 1 << 20})
	_, err := fft.New(dev, 1<<18)
	if !errors.Is(err, kernels.ErrArenaFull) || !strings.Contains(err.Error(), "1048576") {
		t.Errorf("a row of 2 MiB in an arena of 1 MiB gave %v", err)
	}

	// This row fits, but its scratch does not.
	x := make([]float32, 2*65537)
	p, err := fft.New(dev, len(x)/2)
	if err == nil {
		err = p.Forward(x, x)
	}
	if !errors.Is(err, kernels.ErrArenaFull) {
		t.Errorf("a prime length of half the arena gave %v", err)
	}
	of(complexFFT, 8).check(t, dev)
}

func TestClosedDevice(t *testing.T) {
	for _, backend := range []kernels.Backend{kernels.CPU, kernels.GPU} {
		t.Run(backend.String(), func(t *testing.T) {
			dev := devtest.Open(t, kernels.Config{Backend: backend})
			before, x := of(complexFFT, 8).plan(t, dev), make([]float32, 1<<23)
			must(t, dev.Close())
			after := of(complexFFT, 8).plan(t, dev)
			for _, err := range []error{before.Forward(x[:16], x[:16]), after.Inverse(x, x)} {
				if !errors.Is(err, kernels.ErrClosed) {
					t.Errorf("a closed device gave %v", err)
				}
			}
		})
	}
}
