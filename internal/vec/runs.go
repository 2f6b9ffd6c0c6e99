package vec

import "slices"

// A Run is a row of a matrix that is zero but for Weights, from column Start on.
type Run struct {
	Start   int
	Weights []float32
}

const blockRows = 8

// Runs is a matrix of short runs, such as a filter bank, laid out for Apply.
type Runs struct {
	rows    []Run
	columns int
	lanes   int // in the vectors below
	// For each block of eight rows, index has a number of steps and then eight
	// columns a step. weights has a vector, padded with zeros, for each column.
	index   []uint32
	weights []float32
	// Where the last block begins in each.
	lastIndex, lastWeight int
}

// NewRuns returns the matrix of the given rows, which it keeps.
func NewRuns(columns int, rows []Run) *Runs {
	m := &Runs{rows: rows, columns: columns, lanes: Active.narrowLanes()}
	lanes := m.lanes
	if lanes == 1 || columns < lanes {
		return m
	}
	for block := range slices.Chunk(rows, blockRows) {
		steps := 1
		for _, r := range block {
			steps = max(steps, (len(r.Weights)+lanes-1)/lanes)
		}
		m.lastIndex, m.lastWeight = len(m.index), len(m.weights)
		m.index = append(m.index, uint32(steps))
		for from := 0; from < steps*lanes; from += lanes {
			for i := range blockRows {
				m.addVector(block[min(i, len(block)-1)], from)
			}
		}
	}
	return m
}

// addVector lays out up to a vector of the weights of r, so that their load stays within the columns.
func (m *Runs) addVector(r Run, from int) {
	from = min(from, len(r.Weights))
	column := min(r.Start+from, m.columns-m.lanes)
	v := make([]float32, m.lanes)
	copy(v[r.Start+from-column:], r.Weights[from:])
	m.index, m.weights = append(m.index, uint32(column)), append(m.weights, v...)
}

// Apply is dst[i] = Dot(rows[i].Weights, x[rows[i].Start:]), except that a value
// that is not finite may also spoil the rows that end or begin within 8 columns of it.
func (m *Runs) Apply(dst, x []float32) {
	mustMatch(len(m.rows), len(dst))
	mustMatch(m.columns, len(x))
	if Active == Plain || m.index == nil {
		for i, r := range m.rows {
			dst[i] = Dot(r.Weights, x[r.Start:][:len(r.Weights)])
		}
		return
	}
	if blocks := len(dst) / blockRows; blocks > 0 {
		runsVector(&dst[0], &x[0], &m.weights[0], &m.index[0], blocks)
	}
	if rest := dst[len(dst)&^(blockRows-1):]; len(rest) > 0 {
		var last [blockRows]float32
		runsVector(&last[0], &x[0], &m.weights[m.lastWeight], &m.index[m.lastIndex], 1)
		copy(rest, last[:])
	}
}
