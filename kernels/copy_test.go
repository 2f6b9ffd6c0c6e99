package kernels_test

import (
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func TestCopy(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, n := range []int{0, 1, 3, 4, 1027, 1 << 19} {
			for offset := range 2 {
				want := devtest.Noise(n, n)
				src := devtest.GuardedAt(t, dev, offset, want)
				dst := devtest.GuardedAt(t, dev, 0, devtest.NaNs(n))
				tmp := kernels.Temp(n)
				devtest.Run(t, dev, kernels.Copy{Dst: tmp, Src: src}, &kernels.Copy{Dst: dst, Src: tmp})
				if !slices.Equal(devtest.Read(t, dst), want) {
					t.Errorf("n = %d at offset %d: the copy differs", n, offset)
				}
			}
		}
	})
}
