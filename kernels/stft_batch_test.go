package kernels_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func TestSTFTBatch(t *testing.T) {
	lengths, frames := []int{1, 301, 40, 77}, []int{2, 17, 1, 6}
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, o := range []kernels.STFT{
			{N: 32, Hop: 20, Start: -16},
			{N: 32, Hop: 7, Start: -40, Reflect: true, Output: kernels.OutputPower, Gain: 2},
			{N: 15, Hop: 20, Start: -7, Reflect: true, Detrend: 1}, // which no kernel fuses
		} {
			x, window := devtest.Noise(1, 419), positiveNoise(2, o.N)
			var want []float64
			at := 0
			for i, n := range lengths {
				c := stftCase{STFT: o, samples: n}
				c.Frames = frames[i]
				want, at = append(want, c.reference(x[at:at+n], make([]float32, n), window)...), at+n
			}
			o.Dst, o.Src, o.Window = devtest.Poisoned(t, dev, len(want)), devtest.Guarded(t, dev, x), kernels.Constant(window)
			devtest.Run(t, dev, kernels.STFTBatch{STFT: o, Lengths: lengths, Frames: frames})
			checkClose(t, fmt.Sprintf("N %d, hop %d", o.N, o.Hop), o.Dst, want, 4e-7)
		}
	})
}

func TestSTFTBatchRefusals(t *testing.T) {
	type batch = kernels.STFTBatch
	for want, b := range map[string]batch{
		"want none of them":       {STFT: kernels.STFT{Pool: 2}},
		"1 Lengths and 0 Frames":  {Lengths: []int{8}},
		"signal 1 has 0 samples":  {Lengths: []int{8, 0}, Frames: []int{1, 1}},
		"8 samples and -1 frames": {Lengths: []int{8}, Frames: []int{-1}},
		"and the signals 7":       {Lengths: []int{7}, Frames: []int{1}},
		"Dst":                     {Lengths: []int{4, 4}, Frames: []int{1, 2}},
	} {
		o := &b.STFT
		o.Dst, o.Src, o.Window, o.N, o.Hop = kernels.Wrap(make([]float32, 12)), kernels.Wrap(make([]float32, 8)), kernels.Wrap(make([]float32, 4)), 4, 1
		if err := devtest.CPU.Run(t.Context(), b); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want an error with %q", err, want)
		}
	}
}
