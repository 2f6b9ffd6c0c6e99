//go:build !linux

package kernels_test

import (
	"math"
	"testing"
)

// residentMB is unknown here.
func residentMB(*testing.T) float64 { return math.NaN() }
