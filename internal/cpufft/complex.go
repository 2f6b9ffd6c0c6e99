package cpufft

import (
	"fmt"

	"github.com/spectro/spectro/internal/vec"
)

// method is a way to transform complex rows of one length. Its caller has
// checked the lengths, and rows is at least 1.
type method interface {
	fmt.Stringer
	scratch() int
	// batch is how many rows make a call efficient and stay in the nearest cache.
	batch() int
	transform(dst, src []float32, rows int, inverse bool, scale float32, scratch []float32)
}

func newMethod(n int) method {
	switch plans := (planner{}); {
	case n == 1:
		return single{}
	case plans.isSmooth(n):
		return plans.smooth(n)
	default:
		return newBluestein(n, n)
	}
}

// single transforms rows of one point.
type single struct{}

func (single) String() string { return "copy" }
func (single) scratch() int   { return 0 }
func (single) batch() int     { return lanes }

func (single) transform(dst, src []float32, _ int, _ bool, scale float32, _ []float32) {
	vec.Scale(dst, src, scale)
}

// ComplexPlan transforms complex rows or columns of one length.
type ComplexPlan struct {
	n       int
	rows    method
	scratch int
	columns *ladder // nil if columns go by way of rows
}

var complexPlans cache[*ComplexPlan]

// Complex returns the plan for n points, n ≥ 1.
func Complex(n int) *ComplexPlan { return complexPlans.get(n, newComplex) }

func newComplex(n int) *ComplexPlan {
	p := &ComplexPlan{n: n, rows: newMethod(n)}
	p.scratch = block + p.rows.scratch()
	if plans := (planner{}); n <= maxColumn && plans.isSmooth(n) {
		p.columns = newLadder(plans.strided(n, pageFloats).radices) // the worst stride, and a common one
	}
	return p
}

// String gives the passes that a row takes.
func (p *ComplexPlan) String() string { return fmt.Sprintf("%d = %v", p.n, p.rows) }

// Scratch returns the float32s of scratch that Transform needs.
func (p *ComplexPlan) Scratch() int { return p.scratch }

// Transform writes scale times the unnormalised DFT of each split row of src to
// dst, which may be exactly src.
func (p *ComplexPlan) Transform(dst, src []float32, inverse bool, scale float32, scratch []float32) {
	rows := len(src) / (2 * p.n)
	require(len(src) == 2*p.n*rows && len(dst) >= len(src), "dst and src must hold the same whole rows")
	require(len(scratch) >= p.scratch, "scratch is too short")
	if rows > 0 {
		p.rows.transform(dst[:len(src)], src, rows, inverse, scale, aligned(scratch))
	}
}

// require stands between a caller's mistake and the assembly.
func require(ok bool, otherwise string) {
	if !ok {
		panic("cpufft: " + otherwise)
	}
}
