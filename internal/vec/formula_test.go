package vec_test

import (
	"math"
	"testing"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/internal/vec/vectest"
)

// The steps of a formula are exact, on every pair of awkward values.
func TestFormulaSteps(t *testing.T) {
	var a, b, whole []float32
	values := []float32{0, 1e-42, 0.5, 1, 1.5, 2.5, 1<<23 - 0.5, 1<<23 + 1, 3e38, float32(math.Inf(1)), float32(math.NaN())}
	for _, v := range values {
		for _, w := range values {
			a, b = append(a, v, v, -v, -v), append(b, w, -w, w, -w)
		}
	}
	for i := range a {
		whole = append(whole, float32(i%254-126))
	}
	vectest.Each(t, func(t *testing.T) {
		got := make([]float32, len(a))
		check := func(name string, want func(a, b, whole float64) float64) {
			for i := range got {
				if w := float32(want(float64(a[i]), float64(b[i]), float64(whole[i]))); !vectest.SameBits(got[i:i+1], []float32{w}) {
					t.Fatalf("%s of %v, %v and %v is %v, want %v", name, a[i], b[i], whole[i], got[i], w)
				}
			}
		}
		vec.Floor(got, a)
		check("Floor", func(a, _, _ float64) float64 { return math.Floor(a) })
		vec.CopySign(got, a, b)
		check("CopySign", func(a, b, _ float64) float64 { return math.Copysign(a, b) })
		vec.IfLess(got, a, b, whole, b)
		check("IfLess", func(a, b, whole float64) float64 { return map[bool]float64{true: whole, false: b}[a < b] })
		vec.IfAtMost(got, a, b, whole, b)
		check("IfAtMost", func(a, b, whole float64) float64 { return map[bool]float64{true: whole, false: b}[a <= b] })
		vec.Unit(got, a)
		check("Unit", func(a, _, _ float64) float64 { return math.Ldexp(1, -min(max(math.Ilogb(a), -126), 126)) })
		vec.Power2(got, whole)
		check("Power2", func(_, _, whole float64) float64 { return math.Ldexp(1, int(whole)) })
		vec.Exponent(got, got)
		check("Exponent", func(_, _, whole float64) float64 { return whole })
	})
}
