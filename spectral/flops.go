package spectral

import (
	"cmp"
	"math"
)

// Flops estimates the operations for each input sample: the usual count for a real
// FFT, with a window before it and a product after. Like the other Flops methods, it
// needs no plan, so that a program can weigh the work before it opens a device.
func (c STFTConfig) Flops() float64 {
	n := float64(max(1, cmp.Or(c.N, c.WindowLen, 2048)))
	hop := cmp.Or(float64(c.Hop), cmp.Or(float64(c.WindowLen), n)/4)
	return n * (2.5*math.Log2(n) + 3) / hop
}

// Flops estimates the operations for each input sample, by overlap-save with that many taps.
func (ConvolverConfig) Flops(taps int) float64 { return 8*math.Log2(float64(max(1, taps))) + 16 }

// Flops estimates the operations for each input sample.
func (c ResamplerConfig) Flops() float64 {
	const perSample = 290 // of the higher rate
	return perSample * max(1, float64(c.To)/float64(max(1, c.From)))
}

// Flops estimates the operations for each input sample: the filters that lower the
// rate, and for each bin and frame a product with its window.
func (c CQTConfig) Flops() float64 {
	perOctave := cmp.Or(c.BinsPerOctave, pitchClasses)
	if c.Chroma {
		perOctave = cmp.Or(c.BinsPerOctave, 3*pitchClasses)
	}
	return 80 + float64(cmp.Or(c.Bins, 7*perOctave))*80*float64(perOctave)/float64(cmp.Or(c.Hop, 512))
}
