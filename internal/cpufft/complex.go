package cpufft

import "fmt"

// ComplexPlan transforms complex rows or columns of one length, in float32.
type ComplexPlan struct {
	n       int
	rows    method[float32]
	scratch int
	kits    kits[float32]
	// columns has the same ladder for each width of vector, or none if columns go by way of rows.
	columns []*ladder[float32]
}

var complexPlans cache[ComplexPlan]

// Complex returns the plan for n points, n ≥ 1.
func Complex(n int) *ComplexPlan { return complexPlans.get(n, newComplex) }

func newComplex(n int) *ComplexPlan {
	plans := newPlanner32()
	p := &ComplexPlan{n: n, rows: plans.complex(n, 0).build(), kits: plans.kits}
	p.scratch = lineFloats + p.rows.scratch()
	if n > 1 && n <= maxColumn && isSmooth(n) {
		radices := plans.choosers[0].ladder(leafKernel, n, pageBytes).radices // the worst stride, and a common one
		for _, k := range p.kits[:max(1, len(p.kits)-1)] {
			p.columns = append(p.columns, newLadder(k, radices, 1))
		}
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
	p.TransformWith(nil, dst, src, inverse, scale, scratch)
}

// TransformWith is Transform with each row's work shared by a team, unless that
// is nil. The results are the same. If the team is cancelled, dst holds anything.
func (p *ComplexPlan) TransformWith(team Team, dst, src []float32, inverse bool, scale float32, scratch []float32) {
	if rows := countRows(dst, 2*p.n, src, 2*p.n, len(scratch) >= p.scratch); rows > 0 {
		p.rows.transform(outerJob(&job[float32]{dst: dst, src: src, scratch: aligned(scratch), team: team, rows: rows, scale: scale, inverse: inverse}))
	}
}

// outerJob is onStack, except that a job which other goroutines will see moves to
// the heap. The compiler then knows that its slices escape.
func outerJob(j *job[float32]) *job[float32] {
	if j.team != nil {
		shared := *j
		return &shared
	}
	return j.onStack()
}

// countRows checks a call's lengths and returns its rows.
func countRows(dst []float32, dstRow int, src []float32, srcRow int, enoughScratch bool) int {
	rows := len(src) / srcRow
	require(len(src) == rows*srcRow && len(dst) >= rows*dstRow, "dst and src must hold the same whole rows")
	require(enoughScratch, "scratch is too short")
	return rows
}

// require stands between a caller's mistake and the assembly.
func require(ok bool, otherwise string) {
	if !ok {
		panic("cpufft: " + otherwise)
	}
}
