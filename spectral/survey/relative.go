package survey

import (
	"slices"

	"github.com/spectro/spectro/spectral"
)

// Relative changes each level in a grid to decibels over the background of its row,
// which is the row's median, and returns the backgrounds. A steady hum then vanishes,
// and a faint band shows as well as a loud one. NaNs are left out, and stay NaN.
func Relative(g *spectral.Grid) (backgrounds []float32) {
	if g == nil || g.Rows < 1 {
		return nil
	}
	backgrounds = make([]float32, g.Rows)
	var row []float32
	for r := range backgrounds {
		row = row[:0]
		for i := r; i < len(g.Cells); i += g.Rows {
			if v := g.Cells[i]; v == v {
				row = append(row, v)
			}
		}
		if len(row) == 0 {
			continue
		}
		slices.Sort(row)
		backgrounds[r] = (row[(len(row)-1)/2] + row[len(row)/2]) / 2
		for i := r; i < len(g.Cells); i += g.Rows {
			g.Cells[i] -= backgrounds[r]
		}
	}
	return backgrounds
}
