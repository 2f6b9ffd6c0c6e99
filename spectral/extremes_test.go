package spectral_test

import (
	"math"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

type streamingPlan interface {
	filterPlan
	NewStream() *spectral.FrameStream
}

type forwardSTFT struct{ *spectral.STFT }

func (p forwardSTFT) Apply(dst, src []float32) error { return p.Forward(dst, src) }

// A power of two scales samples exactly, so a result must follow to within its own rounding.
func TestFeaturesOfExtremeSamples(t *testing.T) {
	x := devtest.Noise(1, 4000)
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		stft := func(scale spectral.Scale) streamingPlan {
			return forwardSTFT{must(spectral.NewSTFT(dev, spectral.STFTConfig{N: 256, Scale: scale}))}
		}
		mel := func(cfg spectral.MelConfig) streamingPlan {
			cfg.Rate, cfg.N, cfg.Bands = 8000, 256, 16
			return must(spectral.NewMel(dev, cfg))
		}
		for name, c := range map[string]struct {
			plan    streamingPlan
			perBit  float64 // what a doubling adds to a logarithm, or 0 for a magnitude
			compare int     // the values to compare, if not all
		}{
			"magnitudes":     {plan: stft(spectral.ScaleMagnitude)},
			"mel magnitudes": {plan: mel(spectral.MelConfig{Magnitude: true})},
			"dBFS":           {plan: stft(spectral.ScaleDBFS), perBit: decibels(2)},
			"mel":            {plan: mel(spectral.MelConfig{TopDB: 80}), perBit: decibels(2)},
			"Kaldi":          {plan: must(spectral.NewKaldi(dev, spectral.KaldiConfig{Rate: 8000})), perBit: 2 * math.Ln2},
			"Whisper":        {plan: must(spectral.NewWhisper(dev, spectral.WhisperConfig{})), perBit: math.Log10(2) / 2, compare: 20 * 80},
		} {
			usual := filteredBy(t, c.plan, x)
			for _, bits := range []int{83, -67} {
				if bits < 0 && c.perBit > 0 {
					continue // under the floor
				}
				scaled := times(x, math.Ldexp(1, bits))
				for form, got := range map[string][]float32{"slices": filteredBy(t, c.plan, scaled), "stream": pushAll(t, c.plan.NewStream(), scaled, false, 3000)} {
					for i, v := range got {
						if got[i] = float32(float64(v) - float64(bits)*c.perBit); c.perBit == 0 {
							got[i] = float32(math.Ldexp(float64(v), -bits))
						}
					}
					n := len(got)
					if c.compare > 0 {
						n = c.compare
					}
					if e := devtest.RelErr(got[:n], usual[:n]); !(e < 2e-5) {
						t.Errorf("%s times 2^%d, %s: relative error %.2g", name, bits, form, e)
					}
				}
			}
		}

		// One huge sample leaves the frames that do not hold it as they were.
		p, spiked := must(spectral.NewMel(dev, spectral.MelConfig{Rate: 8000, N: 256, Bands: 16, MFCC: 8})), slices.Clone(x)
		spiked[3000] = 3e38
		usual, got := filteredBy(t, p, x), zeros(p.OutputLen(len(x)))
		err := p.ApplyBatch(t.Context(), [][]float32{got}, [][]float32{spiked})
		if e := devtest.RelErr(got[:300], usual[:300]); err != nil || !(e < 1e-5) || !(math.Abs(float64(slices.Max(got))/4-755) < 15) {
			t.Errorf("with a spike: relative error %.2g before it, and a top of %g: %v", e, slices.Max(got), err)
		}
	})
}

func TestOverviewOfHugeSamples(t *testing.T) {
	x := slices.Concat(cosine(40960, 0.1, 0.125, 0), cosine(40960, 1e25, 0.125, 0))
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		s := must(spectral.NewOverview(dev, spectral.OverviewConfig{Rate: 8000, Length: 81920, N: 256, Columns: 10, Rows: 1, Pooling: spectral.PoolMean})).NewStream()
		for chunk := range slices.Chunk(x, 20000) {
			must(s, s.Push(t.Context(), chunk))
		}
		var g spectral.Grid
		if err := s.Flush(t.Context(), &g); err != nil || !(math.Abs(float64(g.Cells[2])+20) < 0.01 && math.Abs(float64(g.Cells[7])-500) < 0.01) {
			t.Errorf("the levels are %v, want −20 and then 500: %v", g.Cells, err)
		}
	})
}
