//go:build !unix

package vectest

import (
	"slices"
	"testing"
)

// Fenced returns a copy of x. Only on Unix does it lie beside an unreadable page.
func Fenced[T float32 | float64 | complex128 | byte](_ testing.TB, _ Side, x []T) []T {
	return slices.Clone(x)
}
