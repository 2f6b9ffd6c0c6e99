package cpufft

import "fmt"

// realMethod is a way to transform real rows of one length.
type realMethod[T float] interface {
	halfMethod[T]
	inverse(j *job[T])
}

// RealPlan transforms real rows of one length, in float32.
type RealPlan struct {
	n, bins int
	rows    realMethod[float32]
	scratch int
}

var realPlans cache[RealPlan]

// Real returns the plan for rows of n reals, n ≥ 1.
func Real(n int) *RealPlan { return realPlans.get(n, newReal) }

func newReal(n int) *RealPlan {
	rows := newPlanner32().real(n)
	return &RealPlan{n, n/2 + 1, rows, lineFloats + rows.scratch()}
}

// String gives the passes that a row takes.
func (p *RealPlan) String() string { return fmt.Sprintf("real %d = %v", p.n, p.rows) }

// Scratch returns the float32s of scratch that Forward and Inverse need.
func (p *RealPlan) Scratch() int { return p.scratch }

// Forward turns rows of n reals into split rows of n/2+1 bins, times scale.
// dst and src must not overlap.
func (p *RealPlan) Forward(dst, src []float32, scale float32, scratch []float32) {
	p.ForwardWith(nil, dst, src, scale, scratch)
}

// Inverse turns split rows of n/2+1 bins into rows of n reals: the unnormalised
// inverse, times scale. It ignores the imaginary parts of DC and Nyquist. dst and
// src must not overlap.
func (p *RealPlan) Inverse(dst, src []float32, scale float32, scratch []float32) {
	p.InverseWith(nil, dst, src, scale, scratch)
}

// ForwardWith is Forward with a team, as for [ComplexPlan.TransformWith].
func (p *RealPlan) ForwardWith(team Team, dst, src []float32, scale float32, scratch []float32) {
	if rows := countRows(dst, 2*p.bins, src, p.n, len(scratch) >= p.scratch); rows > 0 {
		p.rows.forward(outerJob(&job[float32]{dst: dst, src: src, scratch: aligned(scratch), team: team, rows: rows, scale: scale}))
	}
}

// InverseWith is Inverse with a team, as for [ComplexPlan.TransformWith].
func (p *RealPlan) InverseWith(team Team, dst, src []float32, scale float32, scratch []float32) {
	if rows := countRows(dst, p.n, src, 2*p.bins, len(scratch) >= p.scratch); rows > 0 {
		p.rows.inverse(outerJob(&job[float32]{dst: dst, src: src, scratch: aligned(scratch), team: team, rows: rows, scale: scale}))
	}
}
