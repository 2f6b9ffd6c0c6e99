package kernels_test

import (
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

// BenchmarkSTFTOnCPU gives the time of a frame on one thread.
func BenchmarkSTFTOnCPU(b *testing.B) {
	const samples, power = 1 << 18, kernels.OutputPower
	bands := make([]kernels.Band, 80)
	for i := range bands {
		bands[i] = kernels.Band{Start: 2 * i, Weights: positiveNoise(i, 1+i*i/500)}
	}
	dev := devtest.Open(b, kernels.Config{Backend: kernels.CPU, Threads: 1})
	for name, o := range map[string]kernels.STFT{
		"power/32":     {N: 32, Hop: 16, Output: power},
		"power/1024":   {N: 1024, Hop: 256, Output: power},
		"complex/1024": {N: 1024, Hop: 256},
		"bank/400":     {N: 400, Hop: 160, Output: power, Bank: newBank(b, 201, bands)},
		"max/512":      {N: 512, Hop: 128, Output: power, Pool: 100, Max: true},
		"sum/4096":     {N: 4096, Hop: 2048, Output: power, Pool: 16},
		"detrend/4096": {N: 4096, Hop: 2048, Output: power, Pool: 16, Detrend: 1},
	} {
		b.Run(name, func(b *testing.B) {
			o.Frames = samples / o.Hop
			o.Src, o.Window = kernels.Wrap(devtest.Noise(1, samples)), kernels.Constant(positiveNoise(2, o.N))
			o.Dst = kernels.Wrap(make([]float32, o.Frames*(o.N+2)))
			for b.Loop() {
				devtest.Run(b, dev, &o)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*o.Frames), "ns/frame")
		})
	}
}
