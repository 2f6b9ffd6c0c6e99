package vec_test

import (
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/internal/vec/vectest"
)

func TestFIR(t *testing.T) {
	vectest.Each(t, func(t *testing.T) {
		for _, side := range []vectest.Side{vectest.Start, vectest.End} {
			for _, c := range [][2]int{{0, 3}, {1, 1}, {7, 2}, {8, 64}, {63, 65}, {64, 5}, {139, 200}, {4200, 3}} {
				n, m := c[0], c[1]
				before, src, taps := devtest.Noise(1, n), devtest.Noise(2, n+m-1), devtest.Noise(3, m)
				want := devtest.Convolve(src, taps, 1, m-1, n, false)
				alone := slices.Clone(before)
				for i := range want {
					want[i] = float64(before[i]) - 3*want[i]
					vec.FIR(alone[i:i+1], src[i:i+m], taps, -3)
				}
				got := vectest.Fenced(t, side, before)
				vec.FIR(got, vectest.Fenced(t, side, src), vectest.Fenced(t, side, taps), -3)
				if e := devtest.RelErr(got, want); e > 3e-7 || !slices.Equal(got, alone) {
					t.Errorf("%d outputs, %d taps: relative error %.2g; the same one by one: %t", n, m, e, slices.Equal(got, alone))
				}
			}
		}
	})
}

func TestDots(t *testing.T) {
	vectest.Each(t, func(t *testing.T) {
		for _, side := range []vectest.Side{vectest.Start, vectest.End} {
			for _, c := range []struct{ n, dstStride, srcStride, taps int }{
				{8, 1, 1, 8}, {19, 1, 3, 432}, {16, 5, 2, 512}, {24, 2, 147, 5000}, {17, 3, 1, 13},
			} {
				src, taps := devtest.Noise(1, (c.n-1)*c.srcStride+c.taps), devtest.Noise(2, c.taps)
				want := make([]float64, (c.n-1)*c.dstStride+1)
				for i := range c.n {
					for k, h := range taps {
						want[i*c.dstStride] += float64(h) * float64(src[i*c.srcStride+k])
					}
				}
				got := vectest.Fenced(t, side, make([]float32, len(want)))
				vec.Dots(got, c.dstStride, vectest.Fenced(t, side, src), c.srcStride, vectest.Fenced(t, side, taps))
				if e := devtest.RelErr(got, want); e > 3e-7 {
					t.Errorf("%+v: relative error %.2g", c, e)
				}
			}
		}
	})
}
