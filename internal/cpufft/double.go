package cpufft

import (
	"fmt"
	"unsafe"
)

// DoubleComplexPlan transforms one complex row at a time, in float64.
type DoubleComplexPlan struct {
	n       int
	row     method[float64]
	scratch int
}

var doubleComplexPlans cache[DoubleComplexPlan]

// DoubleComplex returns the plan for n points, n ≥ 1.
func DoubleComplex(n int) *DoubleComplexPlan { return doubleComplexPlans.get(n, newDoubleComplex) }

func newDoubleComplex(n int) *DoubleComplexPlan {
	row := newPlanner64().complex(n, allPairs).build()
	return &DoubleComplexPlan{n, row, lineFloats + row.scratch()}
}

// String gives the passes that a row takes.
func (p *DoubleComplexPlan) String() string { return fmt.Sprintf("double %d = %v", p.n, p.row) }

// Scratch returns the float64s of scratch that Transform needs.
func (p *DoubleComplexPlan) Scratch() int { return p.scratch }

// Transform writes the unnormalised DFT of src to dst, which may overlap it.
func (p *DoubleComplexPlan) Transform(dst, src []complex128, inverse bool, scratch []float64) {
	require(len(dst) == p.n && len(src) == p.n && len(scratch) >= p.scratch, "a length does not fit the plan")
	p.row.transform((&job[float64]{dst: floats(dst), src: floats(src), scratch: aligned(scratch), rows: 1, scale: 1, form: allPairs, inverse: inverse}).onStack())
}

// Spectrum64 returns the unscaled forward DFT of x, for tables that must be good
// to float32's last bit. It leaves x as it is, and keeps no plan.
func Spectrum64(x []complex128) []complex128 {
	out := make([]complex128, len(x))
	if len(x) > 0 {
		p := newDoubleComplex(len(x))
		p.Transform(out, x, false, make([]float64, p.scratch))
	}
	return out
}

// DoubleRealPlan transforms one real row at a time, in float64.
type DoubleRealPlan struct {
	n       int
	row     realMethod[float64]
	scratch int
}

var doubleRealPlans cache[DoubleRealPlan]

// DoubleReal returns the plan for n reals, n ≥ 1.
func DoubleReal(n int) *DoubleRealPlan { return doubleRealPlans.get(n, newDoubleReal) }

func newDoubleReal(n int) *DoubleRealPlan {
	row := newPlanner64().real(n)
	return &DoubleRealPlan{n, row, lineFloats + row.scratch()}
}

// String gives the passes that a row takes.
func (p *DoubleRealPlan) String() string { return fmt.Sprintf("double real %d = %v", p.n, p.row) }

// Scratch returns the float64s of scratch that Forward and Inverse need.
func (p *DoubleRealPlan) Scratch() int { return p.scratch }

// Forward turns n reals into their first n/2+1 bins.
func (p *DoubleRealPlan) Forward(dst []complex128, src, scratch []float64) {
	p.check(dst, src, scratch)
	p.row.forward((&job[float64]{dst: floats(dst), src: src, scratch: aligned(scratch), rows: 1, scale: 1}).onStack())
}

// Inverse is the unnormalised inverse of Forward. It ignores the imaginary parts of DC and Nyquist.
func (p *DoubleRealPlan) Inverse(dst []float64, src []complex128, scratch []float64) {
	p.check(src, dst, scratch)
	p.row.inverse((&job[float64]{dst: dst, src: floats(src), scratch: aligned(scratch), rows: 1, scale: 1}).onStack())
}

func (p *DoubleRealPlan) check(bins []complex128, reals, scratch []float64) {
	require(len(bins) == p.n/2+1 && len(reals) == p.n && len(scratch) >= p.scratch, "a length does not fit the plan")
}

// floats returns the same memory as pairs.
func floats(x []complex128) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(&x[0])), 2*len(x))
}
