// Package vectest helps to test code that has a form for each instruction set.
package vectest

import (
	"math"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/vec"
)

// Each runs f as a subtest for every instruction set that the build and the
// processor have. The tests must not be parallel.
func Each(t *testing.T, f func(t *testing.T)) {
	t.Helper()
	for _, set := range vec.Supported {
		t.Run(set.String(), func(t *testing.T) {
			Use(t, set)
			f(t)
		})
	}
}

// Use changes the instruction set until the test or benchmark ends.
func Use(t testing.TB, set vec.Set) {
	before := vec.Active
	vec.Active = set
	t.Cleanup(func() { vec.Active = before })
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
