package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// reductions fold whole vectors. Four partial results hide the latency of a step.
func reductions(t *target) {
	t.function("dot", "(a, b *float32, n int) float32")
	a, b := t.integer("a"), t.integer("b")
	sum := t.reduce(0, "VADDPS", func(sum reg.Register, i reg.Register, offset int) {
		x := t.YMM()
		t.VMOVUPS(element(a, i).Offset(offset), x)
		t.VFMADD231PS(element(b, i).Offset(offset), x, sum)
	})
	t.Store(sum, t.ReturnIndex(0))
	t.ret()

	// VMAXPS drops a NaN, so those are noted apart and put back as a mask.
	t.function("maxOf", "(x *float32, n int) float32")
	x, unordered := t.integer("x"), t.YMM()
	t.VXORPS(unordered, unordered, unordered)
	largest := t.reduce(math.Float32bits(float32(math.Inf(-1))), "VMAXPS", func(largest, i reg.Register, offset int) {
		v := t.YMM()
		t.VMOVUPS(element(x, i).Offset(offset), v)
		t.VMAXPS(largest, v, largest)
		t.VCMPPS(operand.U8(compareUnordered), v, v, v)
		t.VORPS(v, unordered, unordered)
	})
	t.VORPS(t.foldLanes("VORPS", unordered), largest, largest)
	t.Store(largest, t.ReturnIndex(0))
	t.ret()
}

// reduce takes a step for each vector of the n elements, and returns the
// partial results folded into lane 0.
func (t *target) reduce(start uint32, fold string, step func(partial, i reg.Register, offset int)) reg.Register {
	var partials [4]reg.VecVirtual
	for j := range partials {
		partials[j] = t.YMM()
		t.VMOVUPS(t.splat(start), partials[j])
	}
	i, n := t.counter(), t.integer("n")
	for _, count := range []int{len(partials), 1} {
		t.strips(i, n, count*lanes, func() {
			for j := range count {
				step(partials[j], i, j*vectorBytes)
			}
		})
	}
	t.emit(fold, partials[1], partials[0], partials[0])
	t.emit(fold, partials[3], partials[2], partials[2])
	t.emit(fold, partials[2], partials[0], partials[0])
	return t.foldLanes(fold, partials[0])
}

// foldLanes combines the lanes of v into lane 0.
func (t *target) foldLanes(fold string, v reg.VecVirtual) reg.Register {
	x, other := v.AsX(), t.XMM()
	t.VEXTRACTF128(operand.U8(1), v, other)
	t.emit(fold, other, x, x)
	t.VMOVHLPS(x, x, other)
	t.emit(fold, other, x, x)
	t.VMOVSHDUP(x, other)
	t.emit(fold, other, x, x)
	return x
}
