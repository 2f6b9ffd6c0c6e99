package spectral_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

func TestConvolver2DMatchesScipy(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, c := range convolutionGoldens(t, 2) {
			p := must(spectral.NewConvolver2D(dev, c.Taps, c.Settings))
			checkFiltered(t, fmt.Sprintf("%+v", c.Settings), filteredBy(t, p, c.X), c.Want)
		}
	})
}

// direct2D is the full or circular convolution or correlation of one array with one filter.
func direct2D(x, taps []float32, cfg spectral.Convolver2DConfig, height, width int) []float64 {
	parts := len(x) / (cfg.Height * cfg.Width)
	at := func(v []float32, width, i int) complex128 {
		row := v[i/width*parts*width:]
		return complex(float64(row[i%width]), float64(parts-1)*float64(row[(parts-1)*width+i%width]))
	}
	y := make([]float64, parts*height*width)
	for k := range len(taps) / parts {
		h, down, across := at(taps, cfg.FilterWidth, k), k/cfg.FilterWidth, k%cfg.FilterWidth
		if cfg.Correlate {
			h, down, across = complex(real(h), -imag(h)), height-down, width-across
		}
		for i := range len(x) / parts {
			v, j := h*at(x, cfg.Width, i), (i/cfg.Width+down)%height*parts*width+(i%cfg.Width+across)%width
			y[j] += real(v)
			y[j+(parts-1)*width] += imag(v)
		}
	}
	return y
}

func TestConvolver2DBatchesAndBanks(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, cfg := range []spectral.Convolver2DConfig{
			{},
			{Complex: true},
			{Mode: spectral.ModeCircular},
			{Mode: spectral.ModeCircular, Complex: true, Correlate: true},
		} {
			cfg.Height, cfg.Width, cfg.FilterWidth, cfg.Filters = 21, 26, 7, 2
			arrayLen, filterLen := 21*26, 4*7
			if cfg.Complex {
				arrayLen, filterLen = 2*arrayLen, 2*filterLen
			}
			x, taps := devtest.Noise(1, 3*arrayLen), devtest.Noise(2, 2*filterLen)
			p := must(spectral.NewConvolver2D(dev, taps, cfg))
			height, width := p.OutputShape()
			var want []float64
			for array := range slices.Chunk(x, arrayLen) {
				for h := range slices.Chunk(taps, filterLen) {
					want = append(want, direct2D(array, h, cfg, height, width)...)
				}
			}
			checkFiltered(t, fmt.Sprintf("%+v by Apply", cfg), filteredBy(t, p, x), want)
			checkFiltered(t, fmt.Sprintf("%+v by ApplyOp", cfg), filteredByOp(t, dev, p.ApplyOp, len(want), x), want)
			checkFiltered(t, "no arrays", filteredByOp(t, dev, p.ApplyOp, 0, nil), []float32{})
		}
	})
}

func TestConvolver2DRefusesBadArguments(t *testing.T) {
	taps := make([]float32, 6)
	for want, cfg := range map[string]spectral.Convolver2DConfig{
		"FilterWidth is 4":  {Height: 5, Width: 5, FilterWidth: 4},
		"Height is 0":       {Width: 5, FilterWidth: 3},
		"along both axes":   {Height: 5, Width: 2, FilterWidth: 3, Mode: spectral.ModeValid},
		"period of 2":       {Height: 5, Width: 2, FilterWidth: 3, Mode: spectral.ModeCircular},
		"a filter of 2 row": {Height: 5, Width: 1 << 30, FilterWidth: 3},
		"with its padding":  {Height: 1 << 30, Width: 5, FilterWidth: 3},
	} {
		_, err := spectral.NewConvolver2D(nil, taps, cfg)
		checkRefusal(t, err, want)
	}
	p := must(spectral.NewConvolver2D(nil, taps, spectral.Convolver2DConfig{Height: 2, Width: 2, FilterWidth: 3}))
	checkRefusal(t, p.Apply(nil, make([]float32, 3)), "whole arrays of 4")
	checkRefusal(t, p.Apply(nil, make([]float32, 4)), "want 12")
}
