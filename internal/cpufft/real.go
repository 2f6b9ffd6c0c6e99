package cpufft

import "fmt"

// realMethod is a way to transform real rows of one length. Its caller has
// checked the lengths, and rows is at least 1.
type realMethod interface {
	fmt.Stringer
	scratch() int
	forward(dst, src []float32, rows int, scale float32, scratch []float32)
	inverse(dst, src []float32, rows int, scale float32, scratch []float32)
}

// RealPlan transforms real rows of one length.
type RealPlan struct {
	n, bins int
	rows    realMethod
	scratch int
}

var realPlans cache[*RealPlan]

// Real returns the plan for rows of n reals, n ≥ 1.
func Real(n int) *RealPlan { return realPlans.get(n, newReal) }

func newReal(n int) *RealPlan {
	p := &RealPlan{n: n, bins: n/2 + 1, rows: newRealMethod(n)}
	p.scratch = block + p.rows.scratch()
	return p
}

// minPacked is the shortest even length that is quicker packed than across rows.
const minPacked = 34

func newRealMethod(n int) realMethod {
	switch plans := (planner{}); {
	case n == 1:
		return single{}
	case n >= minShort && n <= maxShort:
		return shortRows(n)
	case n%2 == 0 && n >= minPacked:
		return newPacked(n)
	case n <= cachedBlocks && plans.isSmooth(n):
		return newAcross(plans.ladder(n).radices)
	case n%2 == 1 && plans.oddRadix(n) != 0:
		return &odd{n, newHalved(n, plans.oddRadix(n))}
	default:
		return &odd{n, newBluestein(n, n/2+1)}
	}
}

// String gives the passes that a row takes.
func (p *RealPlan) String() string { return fmt.Sprintf("real %d = %v", p.n, p.rows) }

// Scratch returns the float32s of scratch that Forward and Inverse need.
func (p *RealPlan) Scratch() int { return p.scratch }

// Forward turns rows of n reals into split rows of n/2+1 bins, times scale.
// dst and src must not overlap.
func (p *RealPlan) Forward(dst, src []float32, scale float32, scratch []float32) {
	if rows := p.count(dst, 2*p.bins, src, p.n, scratch); rows > 0 {
		p.rows.forward(dst, src, rows, scale, aligned(scratch))
	}
}

// Inverse turns split rows of n/2+1 bins into rows of n reals: the unnormalised
// inverse, times scale. It ignores the imaginary parts of DC and Nyquist. dst and
// src must not overlap.
func (p *RealPlan) Inverse(dst, src []float32, scale float32, scratch []float32) {
	if rows := p.count(dst, p.n, src, 2*p.bins, scratch); rows > 0 {
		p.rows.inverse(dst, src, rows, scale, aligned(scratch))
	}
}

// count checks a call's lengths and returns its rows.
func (p *RealPlan) count(dst []float32, dstRow int, src []float32, srcRow int, scratch []float32) int {
	rows := len(src) / srcRow
	require(len(src) == rows*srcRow && len(dst) >= rows*dstRow, "dst and src must hold the same whole rows")
	require(len(scratch) >= p.scratch, "scratch is too short")
	return rows
}

func (single) forward(dst, src []float32, _ int, scale float32, _ []float32) {
	for row, v := range src {
		dst[2*row], dst[2*row+1] = scale*v, 0
	}
}

func (single) inverse(dst, src []float32, rows int, scale float32, _ []float32) {
	for row := range rows {
		dst[row] = scale * src[2*row]
	}
}
