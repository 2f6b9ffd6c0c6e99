package fft_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/spectro/spectro/fft"
)

// The lengths and scalings outnumber the plan cache, and so replace each other in it.
func TestOneCallFunctionsMatchPlans(t *testing.T) {
	for i := range 600 {
		n, scaling := 1+i/4%75, fft.Scaling(i%4)
		opt := fft.WithScaling(scaling)
		same := func(name string, k kind, inverse bool, src, have []float32) {
			p := of(k, n).scaled(scaling).plan(t, nil)
			want, run := make([]float32, len(have)), p.Forward
			if inverse {
				run = p.Inverse
			}
			must(t, run(want, src))
			if !slices.Equal(have, want) {
				t.Fatalf("%s of %d points with scaling %v differs from its plan", name, n, scaling)
			}
		}
		split := func(z []complex64, err error) []float32 {
			must(t, err)
			return got(fft.Split(nil, z, len(z)))(t)
		}
		row := of(complexFFT, n).times(1).signal()
		z, x := got(fft.Join[complex64](nil, row, n))(t), row[:n]
		same("Forward", complexFFT, false, row, split(fft.Forward(z, opt)))
		same("Inverse", complexFFT, true, row, split(fft.Inverse(z, opt)))
		same("ForwardReal", realFFT, false, x, split(fft.ForwardReal(x, opt)))
		same("InverseReal", realFFT, true, split(z[:n/2+1], nil), got(fft.InverseReal(z[:n/2+1], n, opt))(t))
		same("ForwardDCT", dct, false, x, got(fft.ForwardDCT(x, opt))(t))
		same("InverseDCT", dct, true, x, got(fft.InverseDCT(x, opt))(t))
	}
}

// The values are scipy.fft's dct and idct of [1, 2, 4, -3, 5], under each norm.
func TestDCTMatchesScipy(t *testing.T) {
	x := []float32{1, 2, 4, -3, 5}
	for scaling, want := range map[fft.Scaling][2][]float64{
		fft.ScaleInverse: {
			{18, -1.73059961, 2.32623792, -14.2128472, 13.3262379},
			{1.08398205, -0.150482579, 0.3, -1.7619786, 1.02847913},
		},
		fft.ScaleOrtho: {
			{4.02492236, -0.547263648, 0.735621021, -4.49449691, 4.21412645},
			{3.55883803, -0.344881869, 1.07966913, -5.44087974, 3.38332242},
		},
		fft.ScaleForward: {
			{1.8, -0.173059961, 0.232623792, -1.42128472, 1.33262379},
			{10.8398205, -1.50482579, 3, -17.619786, 10.2847913},
		},
	} {
		near(t, "dct "+scaling.String(), got(fft.ForwardDCT(x, fft.WithScaling(scaling)))(t), want[0], 3e-7)
		near(t, "idct "+scaling.String(), got(fft.InverseDCT(x, fft.WithScaling(scaling)))(t), want[1], 3e-7)
	}
}

func TestSplitAndJoin(t *testing.T) {
	z, split := []complex128{1 + 2i, 3 + 4i, 5 + 6i, 7 + 8i}, make([]float32, 8)
	got(fft.Split(split, z, 2))(t)
	if !slices.Equal(split, []float32{1, 3, 2, 4, 5, 7, 6, 8}) {
		t.Errorf("Split gave %v", split)
	}
	if back := got(fft.Join(make([]complex128, 4), split, 2))(t); !slices.Equal(back, z) {
		t.Errorf("Join gave %v", back)
	}
}

func TestFrequenciesAndShift(t *testing.T) {
	for n, want := range map[int]string{
		1: "[0] [0] [0]",
		4: "[0 5 -10 -5] [-10 -5 0 5] [0 5 10]",
		5: "[0 4 8 -8 -4] [-8 -4 0 4 8] [0 4 8]",
	} {
		f := got(fft.Frequencies(n, 20))(t)
		shifted := slices.Clone(f)
		fft.Shift(shifted)
		if have := fmt.Sprint(f, shifted, got(fft.RealFrequencies(n, 20))(t)); have != want {
			t.Errorf("n = %d: got %s; want %s", n, have, want)
		}
		if fft.Unshift(shifted); !slices.Equal(shifted, f) {
			t.Errorf("n = %d: Unshift gave %v", n, shifted)
		}
	}
	fft.Shift([]int(nil))
}

func TestPlanShift(t *testing.T) {
	x := []float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}
	for _, c := range []struct {
		transform
		want []float32
	}{
		{of(complexFFT, 3), []float32{2, 0, 1, 5, 3, 4, 8, 6, 7, 11, 9, 10}},
		{of(complexFFT, 3, 2), []float32{9, 8, 11, 10, 1, 0, 3, 2, 5, 4, 7, 6}},
		{of(complexFFT, 3, 2).along(-2), []float32{8, 9, 10, 11, 0, 1, 2, 3, 4, 5, 6, 7}},
		{of(realFFT, 3, 2), []float32{8, 9, 10, 11, 0, 1, 2, 3, 4, 5, 6, 7}},
		{of(dct, 4), x},
	} {
		p, y := c.plan(t, nil), slices.Clone(x)
		if must(t, p.Shift(y)); !slices.Equal(y, c.want) {
			t.Errorf("%v: Shift gave %v; want %v", c.transform, y, c.want)
		}
		if must(t, p.Unshift(y)); !slices.Equal(y, x) {
			t.Errorf("%v: Unshift gave %v", c.transform, y)
		}
	}
}

func TestNextFastLen(t *testing.T) {
	for _, from := range []int{1, 44000, fft.MaxLen - 2000} {
		for n, want := from, 0; n <= from+2000; n++ {
			for want < n || !smooth(want, 7) {
				want = max(want+1, n)
			}
			if have := got(fft.NextFastLen(n))(t); have != want {
				t.Fatalf("NextFastLen(%d) = %d; want %d", n, have, want)
			}
		}
	}
}
