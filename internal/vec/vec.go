// Package vec holds the vectorised loops round the FFT.
//
// The destination comes first, and may be exactly a source of the same type and
// length. Slices may have any length and alignment, and an element's result does
// not depend on where it lies. Lengths that disagree are the caller's bug, and
// panic before any assembly runs.
//
// The files named *_gen* come from tools/asmgen, which says how to add a loop.
package vec

import (
	"fmt"
	"math"
)

// piece is the most elements that one call of assembly takes. Go cannot preempt
// assembly, and this many last some tens of microseconds.
const piece = 1 << 15

func mustMatch(want, got int) {
	if got != want {
		mismatch(want, got)
	}
}

//go:noinline
func mismatch(want, got int) {
	panic(fmt.Sprintf("vec: a slice has length %d, want %d", got, want))
}

// vectorised returns how many of n elements to give to assembly that takes only
// whole vectors.
func vectorised(n int) int {
	if Active == Plain {
		return 0
	}
	return n &^ (Active.lanes() - 1)
}

// ComplexMul is dst = a * b on one split row each.
func ComplexMul(dst, a, b []float32) {
	n := len(dst) / 2
	ComplexMulParts(dst[:n], dst[n:], a[:n], a[n:], b[:n], b[n:])
}

// ComplexMulAdd is dst += a * b on one split row each.
func ComplexMulAdd(dst, a, b []float32) {
	n := len(dst) / 2
	ComplexMulAddParts(dst[:n], dst[n:], a[:n], a[n:], b[:n], b[n:])
}

// The generated plain loops are written in these.

func toInt(x float32) int32   { return int32(math.Float32bits(x)) }
func fromInt(i int32) float32 { return math.Float32frombits(uint32(i)) }

func pick(condition bool, yes, no float32) float32 {
	if condition {
		return yes
	}
	return no
}
