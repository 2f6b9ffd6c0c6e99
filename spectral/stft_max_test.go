package spectral_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

func TestMaxStreamGivesTheGreatestOfItsFrames(t *testing.T) {
	x := devtest.Noise(1, 3000)
	cfg := spectral.STFTConfig{N: 64, Hop: 21, Scale: spectral.ScaleDBFS}
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		plan := must(spectral.NewSTFT(dev, cfg))
		for _, frames := range []int{1, 8, 50} {
			var want []float32
			for group := range slices.Chunk(transform(nil, cfg, x), frames*plan.Bins()) {
				row := group[:plan.Bins()]
				for i, v := range group {
					row[i%len(row)] = max(row[i%len(row)], v)
				}
				want = append(want, row...)
			}
			checkFiltered(t, fmt.Sprint("peaks of ", frames), pushAll(t, plan.NewMaxStream(frames), x, false, 700), want)
		}
	})
	for _, s := range []*spectral.FrameStream{must(spectral.NewSTFT(nil, cfg)).NewMaxStream(0), must(spectral.NewSTFT(nil, spectral.STFTConfig{})).NewMaxStream(2)} {
		if _, err := s.Push(t.Context(), nil, x); err == nil {
			t.Error("no frames in a row, or complex ones, were accepted")
		}
	}
}
