package specplot

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/spectro/spectro/spectral"
)

func (s *Spectrogram) checkGrids() error {
	for i, panel := range s.Panels {
		if err := s.checkGrid(panel.Grid); err != nil {
			return fmt.Errorf("specplot: panel %d %w", i, err)
		}
	}
	return nil
}

func (s *Spectrogram) checkGrid(g *spectral.Grid) error {
	switch first := s.Panels[0].Grid; {
	case g == nil:
		return fmt.Errorf("of %d has no grid", len(s.Panels))
	case g.Columns < 1 || g.Rows < 1 || len(g.Cells)/g.Rows != g.Columns || len(g.Cells)%g.Rows != 0:
		return fmt.Errorf("has %d cells for %d columns of %d rows; want their product, and at least one", len(g.Cells), g.Columns, g.Rows)
	case s.Raw:
		return nil
	case !rising(s.Start, s.Start+g.Duration):
		return fmt.Errorf("lasts %g s from %g s; want a positive duration and a finite start", g.Duration, s.Start)
	case len(g.Edges) != 0 && len(g.Edges) != g.Rows+1:
		return fmt.Errorf("has %d edges; want none, or %d for its %d rows", len(g.Edges), g.Rows+1, g.Rows)
	case s.Waveform && (len(g.Low) != g.Columns || len(g.High) != g.Columns):
		return fmt.Errorf("has an envelope of %d lows and %d highs; a waveform needs %d of each", len(g.Low), len(g.High), g.Columns)
	case g != first && (g.Duration != first.Duration || g.Rows != first.Rows || !slices.Equal(g.Edges, first.Edges)):
		return fmt.Errorf("(%g s, %d rows) differs from panel 0 in duration, rows or edges; panels share their axes", g.Duration, g.Rows)
	}
	for i := 1; i < len(g.Edges); i++ {
		if !rising(g.Edges[i-1], g.Edges[i]) {
			return fmt.Errorf("has an edge of %g Hz after %g Hz; want finite, rising frequencies", g.Edges[i], g.Edges[i-1])
		}
	}
	return nil
}

// cellImage returns a pixel for each cell, with the lowest row at the bottom.
func cellImage(g *spectral.Grid, lo, hi float64, colors color.Palette, gaps bool) *image.Paletted {
	img := image.NewPaletted(image.Rect(0, 0, g.Columns, g.Rows), colors)
	gain, floor := float32(float64(levels)/(hi-lo)), float32(lo)
	for x := range g.Columns {
		pix, at, stride := img.Pix, img.PixOffset(x, g.Rows-1), img.Stride
		for _, v := range g.Cells[x*g.Rows:][:g.Rows] {
			level := (v - floor) * gain
			if !(level < float32(levels)) { // rare, unlike cells below the floor, which get no branch
				level = float32(levels - 1)
				if v != v && gaps {
					pix[at], at = uint8(wash), at-stride // lower than any level, so that resizing favours those
					continue
				} else if v != v {
					level = 0
				}
			}
			// A negative float has negative bits, and an integer max is several times quicker.
			level = math.Float32frombits(uint32(max(int32(math.Float32bits(level)), 0)))
			pix[at] = uint8(shadeLen + int(level))
			at -= stride
		}
	}
	return img
}

// hatch draws diagonal lines over gaps, which no colour map then resembles.
func hatch(img *image.Paletted) {
	const spacing = 8
	for y := range img.Rect.Dy() {
		row := img.Pix[y*img.Stride:][:img.Rect.Dx()]
		for x := spacing - 1 - y%spacing; x < len(row); x += spacing {
			if row[x] == uint8(wash) {
				row[x] = uint8(faint + 2)
			}
		}
	}
}

// span returns the range of n sources that the i-th of m equal parts shows:
// those whose centres it holds or, failing that, the one at its own centre.
func span(i, m, n int) (from, to int) {
	if n < m {
		from = int((2*int64(i) + 1) * int64(n) / int64(2*m))
		return from, from + 1
	}
	edge := func(i int) int { return int((2*int64(i)*int64(n) + int64(m) - 1) / int64(2*m)) }
	return edge(i), edge(i + 1)
}

// resize gives each new pixel the highest level of those that it covers.
func resize(src *image.Paletted, size image.Point) *image.Paletted {
	if src.Rect.Size() == size {
		return src
	}
	dst := image.NewPaletted(image.Rectangle{Max: size}, src.Palette)
	spans := make([][2]int, size.X)
	for x := range spans {
		spans[x][0], spans[x][1] = span(x, size.X, src.Rect.Dx())
	}
	for y := range size.Y {
		row := dst.Pix[y*dst.Stride:][:size.X]
		for from, to := span(y, size.Y, src.Rect.Dy()); from < to; from++ {
			source := src.Pix[from*src.Stride:]
			for x, s := range spans {
				row[x] = max(row[x], slices.Max(source[s[0]:s[1]]))
			}
		}
	}
	return dst
}
