package main

import (
	"math"
	"slices"

	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

// signed reports whether the values lie on both sides of 0.
func (c *melCommand) signed() bool { return c.mfcc > 0 || c.cmvn }

func (c *melCommand) pooling() spectral.Pooling {
	if c.signed() && !c.picture.Given("pool") {
		return spectral.PoolMean
	}
	return c.picture.Pooling
}

// colour sets the unit, limits and colours that suit the kind of feature.
func (c *melCommand) colour(p *specplot.Spectrogram) {
	p.Unit, p.RowTitle = "Value", "Mel band"
	if c.mfcc > 0 {
		p.RowTitle = "Coefficient"
	}
	top := -math.MaxFloat32
	for _, panel := range p.Panels {
		top = max(top, float64(slices.Max(panel.Grid.Cells)))
	}
	switch {
	case c.preset == "whisper":
		p.Max = max(top, 0.5)
		p.Min = p.Max - 2
	case c.cmvn:
		p.Unit = "σ"
		c.diverge(p, 3)
	case c.mfcc > 0:
		if c.preset == "" {
			p.Unit = "dB"
		}
		c.diverge(p, c.swing(p.Panels))
	case c.preset == "kaldi":
		const depth = 18 // in natural logarithms of power: about 80 dB
		top = max(math.Ceil(top), 4)
		c.picture.Limit(p, top, func(top float64) float64 { return top - depth })
	case c.scale == "pcen":
		p.Unit = "PCEN"
		c.picture.Limit(p, max(1, math.Ceil(quantile(p.Panels, 0, 0.995))), func(float64) float64 { return 0 })
	default:
		p.Unit = "dB"
	}
}

func (c *melCommand) diverge(p *specplot.Spectrogram, top float64) {
	if !c.picture.Given("colormap") {
		p.Colormap = specplot.Diverging
	}
	c.picture.Limit(p, top, func(top float64) float64 { return -top })
}

// swing returns the size that all but a hundredth of the coefficients stay
// within. Coefficient 0, the overall level, is left out, as it dwarfs the rest.
func (c *melCommand) swing(panels []specplot.Panel) float64 {
	return 10 * max(1, math.Ceil(quantile(panels, min(1, c.mfcc-1), 0.99)/10))
}

// quantile returns the size that a share of the cells, from the given row up, stay within.
func quantile(panels []specplot.Panel, firstRow int, share float64) float64 {
	var sizes []float64
	for _, panel := range panels {
		for column := range slices.Chunk(panel.Grid.Cells, panel.Grid.Rows) {
			for _, v := range column[firstRow:] {
				sizes = append(sizes, math.Abs(float64(v)))
			}
		}
	}
	slices.Sort(sizes)
	return sizes[int(share*float64(len(sizes)))]
}
