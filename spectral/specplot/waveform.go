package specplot

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"

	"github.com/spectro/spectro/spectral"
)

// swing returns the round amplitude at the top of every waveform strip.
func (s *Spectrogram) swing() float64 {
	peak := 0.0
	for _, panel := range s.Panels {
		for _, v := range slices.Concat(panel.Grid.Low, panel.Grid.High) {
			if a := math.Abs(float64(v)); a > peak && a <= math.MaxFloat32 {
				peak = a
			}
		}
	}
	if peak == 0 {
		return 1
	}
	return decimalStep(max(peak*(1-1e-6), 1e-4)).size
}

// strip draws a grid's envelope between −swing and swing.
func (p painter) strip(r image.Rectangle, g *spectral.Grid, swing float64, colors color.Palette) {
	img := image.NewPaletted(image.Rectangle{Max: r.Size()}, colors)
	height := float64(r.Dy())
	row := func(v float32) float64 { return min(max((1-float64(v)/swing)*height/2, 0.5), height-0.5) }
	for x := range r.Dx() {
		from, to := span(x, r.Dx(), g.Columns)
		low, high := slices.Min(g.Low[from:to]), slices.Max(g.High[from:to])
		if from > 0 { // join a steep trace to the column before
			low, high = min(low, g.High[from-1]), max(high, g.Low[from-1])
		}
		top, bottom := row(high)-0.5, row(low)+0.5
		for y := range r.Dy() {
			level := wash
			if covered := min(bottom, float64(y+1)) - max(top, float64(y)); covered > 0 {
				level += shade(covered * float64(strong-wash))
			}
			img.SetColorIndex(x, y, uint8(level))
		}
	}
	p.paste(r, img)
	p.frame(r)
	ticks := []plot.Tick{{Value: 0, Label: "0"}, {Value: swing, Label: number(swing, decimals(swing))}}
	p.sideAxis(r, axis{"", -swing, swing, plot.LinearScale{}, ticks}, false)
}
