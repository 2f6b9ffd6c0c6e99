package spectral

import (
	"math"
	"sort"

	"github.com/spectro/spectro/internal/vec"
)

// An Axis is a way to divide a range of frequencies into rows.
type Axis int

// The axes.
const (
	AxisLinear Axis = iota
	AxisLog
	AxisMel // Slaney's scale: linear up to 1 kHz and logarithmic above
)

// String returns "linear", "log" or "mel".
func (a Axis) String() string { return enumName("Axis", int(a), "linear", "log", "mel") }

// Edges returns the rows+1 bounds of rows that divide lo to hi Hz evenly along the axis, or nil for no rows.
func (a Axis) Edges(lo, hi float64, rows int) []float64 {
	if rows < 1 || rows > maxGridCells {
		return nil
	}
	edges := make([]float64, rows+1)
	for i := range edges {
		switch t := float64(i) / float64(rows); a {
		case AxisLinear:
			edges[i] = lo + t*(hi-lo)
		case AxisLog:
			edges[i] = lo * math.Pow(hi/lo, t)
		case AxisMel:
			edges[i] = MelSlaney.ToHz((1-t)*MelSlaney.FromHz(lo) + t*MelSlaney.FromHz(hi))
		}
	}
	edges[0], edges[rows] = lo, hi
	return edges
}

// A rowMap takes bins to rows in two steps. First each run of bins that share a
// row becomes a band, their maximum, so that a tone reads the same at any
// height of picture. Rows without a bin are filled in last, from decibels.
type rowMap struct {
	starts []int // band i is the bins from starts[i] to starts[i+1]
	rows   []rowSource
	direct bool // row i is band i
}

// A rowSource is a band, or a point some way from it towards the next.
type rowSource struct {
	band int
	way  float32
}

// newRowMap maps bins with the given rising frequencies to the rows between edges.
func newRowMap(frequencies, edges []float64) rowMap {
	rows, last := len(edges)-1, len(frequencies)-1
	firstBins := make([]int, rows+1)
	for r, edge := range edges {
		firstBins[r] = sort.SearchFloat64s(frequencies, edge)
	}
	if top := firstBins[rows]; top <= last && frequencies[top] == edges[rows] {
		firstBins[rows]++
	}

	// The bins next to the range are bands too, for the rows at its ends.
	m := rowMap{starts: []int{max(firstBins[0]-1, 0)}}
	extend := func(to int) {
		if to > m.starts[len(m.starts)-1] {
			m.starts = append(m.starts, to)
		}
	}
	extend(firstBins[0])
	for r := range rows {
		from, to := firstBins[r], firstBins[r+1]
		extend(to)
		source := rowSource{band: max(len(m.starts)-2, 0)}
		if from == to && from > 0 && from <= last {
			below, above := frequencies[from-1], frequencies[from]
			source.way = float32(((edges[r]+edges[r+1])/2 - below) / (above - below))
		}
		m.rows = append(m.rows, source)
	}
	extend(min(firstBins[rows], last) + 1)
	m.direct = true
	for r, source := range m.rows {
		m.direct = m.direct && source == rowSource{band: r}
	}
	return m
}

func (m rowMap) bands() int { return len(m.starts) - 1 }

// reduce returns the bands of a frame's bins, in scratch or in bins itself.
func (m rowMap) reduce(scratch, bins []float32) []float32 {
	first, end := m.starts[0], m.starts[m.bands()]
	if end-first == m.bands() {
		return bins[first:end]
	}
	for i := range scratch {
		switch band := bins[m.starts[i]:m.starts[i+1]]; len(band) {
		case 1, 2:
			scratch[i] = max(band[0], band[len(band)-1])
		default:
			scratch[i] = vec.MaxOf(band)
		}
	}
	return scratch
}

// expand writes the rows of a column's bands.
func (m rowMap) expand(dst, bands []float32) {
	if m.direct {
		copy(dst, bands[:len(m.rows)])
		return
	}
	for r, source := range m.rows {
		v := bands[source.band]
		if source.way != 0 {
			v += source.way * (bands[source.band+1] - v)
		}
		dst[r] = v
	}
}
