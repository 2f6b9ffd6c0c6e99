package kernels

import (
	"math"

	"github.com/spectro/spectro/internal/vec"
)

// Log is an op's optional last step, Factor·log₁₀(max(v, Floor)).
// The zero Log leaves values as they are.
type Log struct{ Factor, Floor float32 }

// minNormal is the least float32 that a GPU may not flush to zero.
const minNormal = 0x1p-126

func (l Log) check(c *checker) {
	switch {
	case l == Log{}:
	case l.Factor == 0 || !(math.Abs(float64(l.Factor)) <= math.MaxFloat32):
		c.failf("Log.Factor is %g; want a finite value other than 0", l.Factor)
	case !(l.Floor >= minNormal && l.Floor <= math.MaxFloat32):
		c.failf("Log.Floor is %g; want a finite value of at least %.3g", l.Floor, minNormal)
	}
}

func (l Log) apply(x []float32) {
	if l.Factor != 0 {
		vec.Log10(x, x, l.Floor, l.Factor)
	}
}

// logParams is a Log as kernels take it.
type logParams struct {
	logFactor float32 // of log₂, or 0 for no logarithm
	logFloor  float32
}

func (l Log) params() logParams {
	return logParams{float32(float64(l.Factor) * (math.Ln2 / math.Ln10)), l.Floor}
}
