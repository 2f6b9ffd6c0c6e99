package main

import "github.com/mmcloughlin/avo/operand"

// runsLoop multiplies a vector by the blocks of a vec.Runs. A block is eight
// rows. Each of its steps adds a vector of products to each row's partial sums,
// which a tree of horizontal additions then turns into one vector of results.
func runsLoop(t *target) {
	const wordBytes = 4
	t.function("runs", "(dst, x, weights *float32, index *uint32, blocks int)")
	dst, x, weights, index, blocks := t.integer("dst"), t.integer("x"), t.integer("weights"), t.integer("index"), t.integer("blocks")
	steps, at := t.GP64(), t.GP64()

	t.Label("block")
	sums := t.zeros(lanes)
	t.MOVL(operand.Mem{Base: index}, steps.As32())
	t.ADDQ(operand.U8(wordBytes), index)

	t.Label("step")
	for i, sum := range sums {
		v := t.YMM()
		t.MOVL(operand.Mem{Base: index, Disp: i * wordBytes}, at.As32())
		t.VMOVUPS(element(x, at), v)
		t.VFMADD231PS(operand.Mem{Base: weights, Disp: i * vectorBytes}, v, sum)
	}
	t.ADDQ(operand.U8(lanes*wordBytes), index)
	t.ADDQ(operand.U32(lanes*vectorBytes), weights)
	t.DECQ(steps)
	t.JNZ(operand.LabelRef("step"))

	t.VMOVUPS(t.sumEach(sums), operand.Mem{Base: dst})
	t.ADDQ(operand.U8(vectorBytes), dst)
	t.DECQ(blocks)
	t.JNZ(operand.LabelRef("block"))
	t.ret()
}
