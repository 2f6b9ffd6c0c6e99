package kernels

import (
	"math"

	"github.com/spectro/spectro/internal/vec"
)

func (op RoPE) onCPU(c *cpuRun) error {
	if op = op.withDefaults(); op.empty() {
		return nil
	}
	task := ropeTask{
		op: op, q: c.floats(op.Q), k: c.floats(op.K), dstQ: c.floats(op.DstQ), dstK: c.floats(op.DstK),
		cos: c.floats(op.Cos), sin: c.floats(op.Sin), cosSin: c.floats(op.CosSin),
	}
	if op.angles() == anglesFromBase {
		task.steps = op.table().steps()
	}
	return spread(c, task, op.Batch*op.Seq, moveCost*(op.QHeads+op.KVHeads)*op.HeadDim, ropeTask.run)
}

type ropeTask struct {
	op               RoPE
	q, k, dstQ, dstK []float32
	cos, sin, cosSin []float32
	steps            []float64
}

func (t ropeTask) run(w *worker, from, to int) {
	pairs := t.op.RotaryDim / 2
	cos, sin, parts := w.Scratch(pairs), w.Scratch(pairs), w.Scratch(2*pairs)
	for token := from; token < to; token++ {
		position := t.op.StartPos + token%t.op.Seq
		switch t.op.angles() {
		case anglesFromTables:
			cos, sin = t.cos[position*pairs:][:pairs], t.sin[position*pairs:][:pairs]
		case anglesFromPairs:
			vec.Deinterleave(cos, sin, t.cosSin[2*position*pairs:][:2*pairs])
		case anglesFromBase:
			for p, step := range t.steps {
				s, c := math.Sincos(float64(position) * step)
				cos[p], sin[p] = float32(c), float32(s)
			}
		}
		t.turn(t.dstQ, t.q, token, t.op.QHeads, cos, sin, parts)
		t.turn(t.dstK, t.k, token, t.op.KVHeads, cos, sin, parts)
	}
}

// turn rotates one token's heads. parts is scratch for a head's pairs.
func (t *ropeTask) turn(dst, src []float32, token, heads int, cos, sin, parts []float32) {
	n := t.op.headLen()
	dst, src = dst[token*heads*n:][:heads*n], src[token*heads*n:][:heads*n]
	if heads > 0 && &dst[0] != &src[0] {
		copy(dst, src)
	}
	pairs := len(cos)
	for ; len(dst) > 0; dst = dst[n:] {
		switch {
		case t.op.Float16 && t.op.Interleaved:
			turnFloat16(dst, 2, 1, cos, sin)
		case t.op.Float16:
			turnFloat16(dst, 1, t.op.PairSpan/2, cos, sin)
		case t.op.Interleaved:
			a, b := parts[:pairs], parts[pairs:]
			vec.Deinterleave(a, b, dst[:2*pairs])
			vec.ComplexMulParts(a, b, a, b, cos, sin)
			vec.Interleave(dst[:2*pairs], a, b)
		default:
			a, b := dst[:pairs], dst[t.op.PairSpan/2:][:pairs]
			vec.ComplexMulParts(a, b, a, b, cos, sin)
		}
	}
}

func turnFloat16(head []float32, stride, gap int, cos, sin []float32) {
	for p, c := range cos {
		a, b, s := float16At(head, p*stride), float16At(head, p*stride+gap), sin[p]
		setFloat16(head, p*stride, a*c-b*s)
		setFloat16(head, p*stride+gap, a*s+b*c)
	}
}
