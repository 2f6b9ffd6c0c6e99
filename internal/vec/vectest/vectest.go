// Package vectest helps to test code that has an assembly and a plain Go form.
package vectest

import (
	"math"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/vec"
)

// Each runs f as the subtests avx2 and plain. The first is skipped where the
// build or the processor lacks it. The tests must not be parallel.
func Each(t *testing.T, f func(t *testing.T)) {
	t.Helper()
	t.Run("avx2", func(t *testing.T) {
		if !vec.AVX2 {
			t.Skip("no AVX2 assembly here")
		}
		f(t)
	})
	t.Run("plain", func(t *testing.T) {
		Plain(t)
		f(t)
	})
}

// Plain turns the assembly off until the test or benchmark ends.
func Plain(t testing.TB) {
	before := vec.AVX2
	vec.AVX2 = false
	t.Cleanup(func() { vec.AVX2 = before })
}

// SameBits reports whether a and b are the same, taking all NaNs as one value.
func SameBits(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool {
		return math.Float32bits(x) == math.Float32bits(y) || math.IsNaN(float64(x)) && math.IsNaN(float64(y))
	})
}

// Panics reports whether f panics.
func Panics(f func()) (panicked bool) {
	defer func() { panicked = recover() != nil }()
	f()
	return false
}

// Side says which end of a slice touches a fence.
type Side bool

// The sides.
const (
	Start Side = false
	End   Side = true
)
