package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// firLoops are the direct filters. Each keeps eight sums going, which hides the
// latency of a multiply-add.
func firLoops(t *target) {
	firLoop(t)
	dotsLoop(t)
}

// firLoop multiplies a tap at a time into adjacent outputs. Vectors and the
// last few single outputs take the same steps, and so round alike.
func firLoop(t *target) {
	t.function("fir", "(dst, src, taps *float32, n, count int, gain float32)")
	dst, src, taps, n, count := t.integer("dst"), t.integer("src"), t.integer("taps"), t.integer("n"), t.integer("count")
	gain := t.YMM()
	t.VBROADCASTSS(t.Load(t.Param("gain"), t.XMM()), gain)
	i := t.counter()
	for _, width := range []int{8 * lanes, lanes, 1} {
		move, mulAdd, view := "VMOVUPS", "VFMADD231PS", reg.VecVirtual.AsY
		if width == 1 {
			move, mulAdd, view = "VMOVSS", "VFMADD231SS", reg.VecVirtual.AsX
		}
		t.strips(i, n, width, func() {
			sums := t.zeros((width + lanes - 1) / lanes)
			x, k, tap, loop := t.GP64(), t.GP64(), t.YMM(), fmt.Sprint("tap", width)
			t.LEAQ(element(src, i), x)
			t.MOVQ(count, k)
			t.Label(loop)
			t.VBROADCASTSS(element(taps, k).Offset(-floatBytes), tap)
			for j, sum := range sums {
				t.emit(mulAdd, operand.Mem{Base: x, Disp: j * vectorBytes}, view(tap), view(sum))
			}
			t.ADDQ(operand.U8(floatBytes), x)
			t.DECQ(k)
			t.JNZ(operand.LabelRef(loop))
			for j, sum := range sums {
				at, total := element(dst, i).Offset(j*vectorBytes), view(t.YMM())
				t.emit(move, at, total)
				t.emit(mulAdd, view(sum), view(gain), total)
				t.emit(move, total, at)
			}
		})
	}
	t.ret()
}

// dotsLoop multiplies a vector of taps at a time into eight windows, which are stride apart.
func dotsLoop(t *target) {
	t.function("dots", "(dst, src, taps *float32, stride, n int)")
	taps, stride := t.integer("taps"), t.integer("stride")
	windows := [lanes]reg.Register{t.integer("src")}
	for j := 1; j < lanes; j++ {
		windows[j] = t.GP64()
		t.LEAQ(element(windows[j-1], stride), windows[j])
	}
	sums, i := t.zeros(lanes), t.counter()
	t.strips(i, t.integer("n"), lanes, func() {
		h := t.YMM()
		t.VMOVUPS(element(taps, i), h)
		for j, sum := range sums {
			t.VFMADD231PS(element(windows[j], i), h, sum)
		}
	})
	t.VMOVUPS(t.sumEach(sums), operand.Mem{Base: t.integer("dst")})
	t.ret()
}

// zeros returns vectors that hold zero.
func (t *target) zeros(count int) []reg.VecVirtual {
	v := make([]reg.VecVirtual, count)
	for j := range v {
		v[j] = t.YMM()
		t.VXORPS(v[j], v[j], v[j])
	}
	return v
}

// sumEach returns a vector whose lane j is the sum of the lanes of v[j]. It overwrites v.
func (t *target) sumEach(v []reg.VecVirtual) reg.VecVirtual {
	for _, i := range []int{0, 2, 4, 6} {
		t.VHADDPS(v[i+1], v[i], v[i])
	}
	t.VHADDPS(v[2], v[0], v[0])
	t.VHADDPS(v[6], v[4], v[4])
	t.VPERM2F128(operand.U8(0x20), v[4], v[0], v[1])
	t.VPERM2F128(operand.U8(0x31), v[4], v[0], v[0])
	t.VADDPS(v[1], v[0], v[0])
	return v[0]
}
