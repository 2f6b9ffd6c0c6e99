package kernels_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

type convolveCase struct {
	rows, n, filters, taps, start, count int
	complex, circular                    bool
}

// build returns the op, on wrapped slices, with its input and taps.
func (c convolveCase) build(t testing.TB) (op kernels.Convolve, dst, src, taps []float32) {
	t.Helper()
	parts, newFilter := 1, kernels.NewFilter
	if c.complex {
		parts, newFilter = 2, kernels.NewComplexFilter
	}
	src, taps = devtest.Noise(1, c.rows*parts*c.n), devtest.Noise(2, c.filters*parts*c.taps)
	dst = make([]float32, c.rows*c.filters*parts*c.count)
	filter, err := newFilter(taps, c.taps)
	if err != nil {
		t.Fatal(err)
	}
	return kernels.Convolve{
		Dst: kernels.Wrap(dst), Src: kernels.Wrap(src), Filter: filter,
		N: c.n, Start: c.start, Len: c.count, Circular: c.circular,
	}, dst, src, taps
}

// checkEveryMethod compares each method with float64.
func (c convolveCase) checkEveryMethod(t *testing.T, dev *kernels.Device) {
	t.Helper()
	op, dst, src, taps := c.build(t)
	parts := len(src) / (c.rows * c.n)
	var want []float64
	for x := range slices.Chunk(src, parts*c.n) {
		for h := range slices.Chunk(taps, parts*c.taps) {
			want = append(want, devtest.Convolve(x, h, parts, c.start, c.count, c.circular)...)
		}
	}
	op.Src, op.Dst = devtest.Guarded(t, dev, src), devtest.Poisoned(t, dev, len(dst))
	for name, method := range op.Methods(dev) {
		if err := op.Dst.Write(devtest.NaNs(len(dst))); err != nil {
			t.Fatal(err)
		}
		devtest.Run(t, dev, method)
		if e := devtest.RelErr(devtest.Read(t, op.Dst), want); e > 1e-6 {
			t.Errorf("%+v by %s: relative error %.2g", c, name, e)
		}
	}
}

func TestConvolveEveryMethod(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, c := range []convolveCase{
			{rows: 1, n: 1, filters: 1, taps: 1, count: 1},
			{rows: 3, n: 2, filters: 2, taps: 7, count: 8},
			{rows: 2, n: 5000, filters: 1, taps: 8, start: 3, count: 5000},
			{rows: 2, n: 3001, filters: 3, taps: 57, count: 3057},
			{rows: 1, n: 300, filters: 35, taps: 100, start: 99, count: 201},
			{rows: 1, n: 7, filters: 1, taps: 1500, count: 1506},
			{rows: 1, n: 100, filters: 1, taps: 60, start: 150, count: 700}, // past the end
			{rows: 1, n: 6000, filters: 1, taps: 5000, start: 2499, count: 6000},
			{rows: 2, n: 777, filters: 2, taps: 130, count: 906, complex: true},
			{rows: 2, n: 9, filters: 1, taps: 4, start: 3, count: 6, complex: true},
			{rows: 3, n: 1, filters: 1, taps: 1, count: 1, circular: true},
			{rows: 3, n: 15, filters: 2, taps: 15, count: 15, circular: true},
			{rows: 5, n: 1024, filters: 1, taps: 1024, count: 1024, circular: true}, // two samples to a point
			{rows: 5, n: 90, filters: 1, taps: 70, count: 90, circular: true},
			{rows: 5, n: 120, filters: 1, taps: 120, count: 120, circular: true},
			{rows: 3, n: 1009, filters: 1, taps: 300, count: 1009, circular: true},
			{rows: 2, n: 256, filters: 2, taps: 256, count: 256, circular: true, complex: true},
			{rows: 2, n: 256, filters: 2, taps: 31, start: 300, count: 700, circular: true, complex: true},
		} {
			c.checkEveryMethod(t, dev)
		}
	})
}

func TestConvolveRandomShapes(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for range 300 {
		c := convolveCase{rows: 1 + r.IntN(3), n: 8 + r.IntN(400), filters: 1 + r.IntN(2), taps: 1 + r.IntN(300)}
		c.complex, c.circular = r.IntN(3) == 0, c.taps <= c.n && r.IntN(3) == 0
		c.start, c.count = r.IntN(c.n+c.taps/2), 16+r.IntN(c.n+c.taps)
		t.Run("", func(t *testing.T) { c.checkEveryMethod(t, devtest.CPU) })
	}
}

// A filter too long for one block, checked on a signal of three impulses.
func TestConvolveLongFilter(t *testing.T) {
	c := convolveCase{rows: 1, n: 1 << 20, filters: 1, taps: 1<<20 + 3, count: 1<<21 + 2}
	op, dst, src, taps := c.build(t)
	clear(src)
	want := make([]float64, len(dst))
	for _, at := range []int{0, 123457, c.n - 1} {
		src[at] = 1
		for k, h := range taps {
			want[at+k] += float64(h)
		}
	}
	devtest.Run(t, nil, op)
	if e := devtest.RelErr(dst, want); e > 1e-6 {
		t.Errorf("relative error %.2g by %s", e, op.CPUMethod())
	}
}

func TestConvolveIgnoresThreadCount(t *testing.T) {
	for _, taps := range []int{5, 700} {
		op, dst, _, _ := convolveCase{rows: 2, n: 100_000, filters: 2, taps: taps, count: 100_000}.build(t)
		for name, method := range op.Methods(devtest.CPU) {
			var results [2][]float32
			for i, threads := range []int{1, 5} {
				devtest.Run(t, devtest.Open(t, kernels.Config{Backend: kernels.CPU, Threads: threads}), method)
				results[i] = slices.Clone(dst)
			}
			if !slices.Equal(results[0], results[1]) {
				t.Errorf("%d taps by %s: 1 and 5 threads differ", taps, name)
			}
		}
	}
}

func TestConvolveRefusesBadArguments(t *testing.T) {
	for want, spoil := range map[string]func(*kernels.Convolve){
		"Filter is missing": func(o *kernels.Convolve) { o.Filter = new(kernels.Filter) },
		"N is 0":            func(o *kernels.Convolve) { o.N = 0 },
		"Start is -1":       func(o *kernels.Convolve) { o.Start = -1 },
		"a sum of at most":  func(o *kernels.Convolve) { o.Start = math.MaxInt },
		"whole rows of 7":   func(o *kernels.Convolve) { o.N = 7 },
		"longer than":       func(o *kernels.Convolve) { o.N, o.Circular = 2, true },
		"it needs 22":       func(o *kernels.Convolve) { o.Len++ },
		"overlaps":          func(o *kernels.Convolve) { o.Dst = o.Src },
	} {
		op, _, _, _ := convolveCase{rows: 2, n: 10, filters: 1, taps: 3, count: 10}.build(t)
		spoil(&op)
		if err := devtest.CPU.Run(t.Context(), op); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want an error with %q", err, want)
		}
	}
	for want, n := range map[string]int{"empty": 0, "whole filters": 4, "past the limit": kernels.MaxTaps + 1} {
		if _, err := kernels.NewFilter(make([]float32, 6), n); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want an error with %q", err, want)
		}
	}
}
