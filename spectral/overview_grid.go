package spectral

import "slices"

// A Grid is a signal reduced to the cells of a picture: columns that divide
// its duration evenly, by rows that divide a range of frequencies.
type Grid struct {
	Columns, Rows int

	// Cells holds Columns × Rows values. Time comes first, and the lowest row
	// leads each column.
	Cells []float32

	// Duration is the time that the columns span, in seconds.
	Duration float64

	// Edges holds the Rows+1 rising frequencies that bound the rows, in Hz.
	// It is nil where rows are not frequencies, as for cepstral coefficients.
	Edges []float64

	// Low and High hold the least and the greatest sample of each column, or
	// are nil if the envelope was not asked for.
	Low, High []float32
}

// reset gives g a new shape and no envelope, and reuses its cells if it can.
func (g *Grid) reset(columns, rows int, duration float64, edges []float64) {
	cells := slices.Grow(g.Cells[:0], columns*rows)[:columns*rows]
	*g = Grid{Columns: columns, Rows: rows, Cells: cells, Duration: duration, Edges: slices.Clone(edges)}
}
