package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// pcmLoops convert whole vectors of little-endian samples to ±1.
func pcmLoops(t *target) {
	t.pcm(2, 0x1p-15, func(src operand.Mem, v reg.VecVirtual) { t.VPMOVSXWD(src, v) })
	t.pcm(3, 0x1p-31, func(src operand.Mem, v reg.VecVirtual) {
		// Bytes 0 to 15 and 8 to 23, so as to read nothing past the samples. Each
		// sample goes to the top of its lane, above a zero byte.
		var order [lanes]uint32
		for l := range uint32(lanes) {
			first := 3*l - 8*(l/4)
			order[l] = 0x80 | first<<8 | (first+1)<<16 | (first+2)<<24
		}
		t.VMOVDQU(src, v.AsX())
		t.VINSERTI128(operand.U8(1), src.Offset(8), v, v)
		t.VPSHUFB(t.table(order), v, v)
	})
	t.pcm(4, 0x1p-31, func(src operand.Mem, v reg.VecVirtual) { t.VMOVDQU(src, v) })
}

func (t *target) pcm(width int, scale float32, load func(src operand.Mem, v reg.VecVirtual)) {
	t.function(fmt.Sprint("int", 8*width), "(dst *float32, src *byte, n int)")
	dst, src, i := t.integer("dst"), t.integer("src"), t.counter()
	t.strips(i, t.integer("n"), lanes, func() {
		v := t.YMM()
		load(operand.Mem{Base: src}, v)
		t.VCVTDQ2PS(v, v)
		t.VMULPS(t.splat(math.Float32bits(scale)), v, v)
		t.VMOVUPS(v, element(dst, i))
		t.ADDQ(operand.U8(width*lanes), src)
	})
	t.ret()
}

// stereoLoops part and join whole vectors of pairs.
func stereoLoops(t *target) {
	t.stereo("deinterleave", func(p *program) {
		left, right := p.loadPairs(in("pairs", 0))
		p.set("left", left)
		p.set("right", right)
	})
	t.stereo("interleave", func(p *program) {
		left, right := p.get("left"), p.get("right")
		low, high := p.do(opUnpackLow, right, left), p.do(opUnpackHigh, right, left)
		p.store(in("pairs", 0), p.doWith(opHalves, 0x20, high, low))
		p.store(in("pairs", 0).plus(lanes), p.doWith(opHalves, 0x31, high, low))
	})
}

func (t *target) stereo(name string, body func(*program)) {
	t.function(name, "(left, right, pairs *float32, n int)")
	f, i := t.newFrame(), t.counter()
	arrays := map[string]operand.Mem{
		"left":  element(t.integer("left"), i),
		"right": element(t.integer("right"), i),
		"pairs": {Base: t.integer("pairs"), Index: i, Scale: 2 * floatBytes},
	}
	t.strips(i, t.integer("n"), lanes, func() {
		f.printAVX2(body, false, func(at place) operand.Mem { return arrays[at.array].Offset(at.offset * floatBytes) })
	})
	t.ret()
}
