package formula

import "math"

// An op is what a step does, to its operands a, b, c and d.
type op uint8

const (
	opConstant op = iota
	opArg
	opRow
	opCol

	opCopy
	opAdd
	opSub
	opMul
	opDiv
	opSqrt
	opHypot
	opFloor
	opMulAdd    // a·b + c, fused or not; only where the last bit does not matter
	opMulAddNow // the same, but never merged with the steps after it
	opCopySign  // the size of a with the sign of b
	opIfLess    // c if a < b, else d
	opIfAtMost  // c if a ≤ b, else d
	opUnit      // the power of two, from 2^−126 to 2^126, that brings |a| nearest to [1, 2)
	opExponent  // log₂ a, of a normal power of two
	opPower2    // 2^a, of a whole a from −126 to 127
	opWrap      // a if |a| < wrapFrom, else a less the nearest multiple of 2π
)

// wrapFrom is the least angle that opWrap reduces. map_steps.wgsl has it too.
const wrapFrom = 4096

// A ref is the index of a step, and stands for its value.
type ref int32

// absent is an operand that an op does not have, or a part that a number does
// not have. It is not the constant 0, whose product with an infinity is NaN.
const absent ref = -1

type operands [4]ref

// A step is one operation on real float32s.
type step struct {
	op        op
	in        operands
	arg, part int    // of opArg; part 1 is the imaginary part
	bits      uint64 // of opConstant: a float64, since constants are folded before they are rounded

	// How Eval holds the value.
	slot    int
	uniform bool // it is the same at every point
	filled  bool // it is uniform, and a whole block of it is needed
}

func (s step) constant() float64 { return math.Float64frombits(s.bits) }

// A builder collects steps. Asking for the same step twice gives the same ref.
type builder struct {
	steps []step
	known map[step]ref
	absOf map[ref]number // the numbers whose modulus a step is
}

func (b *builder) push(s step) ref {
	r, ok := b.known[s]
	if !ok {
		r = ref(len(b.steps))
		b.steps, b.known[s] = append(b.steps, s), r
	}
	return r
}

var noOperands = operands{absent, absent, absent, absent}

func (b *builder) do(o op, in ...ref) ref {
	s := step{op: o, in: noOperands}
	for i, r := range in {
		s.in[i] = b.present(r)
	}
	return b.push(s)
}

func (b *builder) load(arg, part int) ref {
	return b.push(step{op: opArg, in: noOperands, arg: arg, part: part})
}

// k returns a constant.
func (b *builder) k(v float64) ref {
	if rounded := float64(float32(v)); math.IsInf(rounded, 0) {
		v = rounded
	}
	return b.push(step{op: opConstant, in: noOperands, bits: math.Float64bits(v)})
}

func (b *builder) nan() ref { return b.k(math.NaN()) }
func (b *builder) inf() ref { return b.k(math.Inf(1)) }

// present returns r, or 0 if it is absent.
func (b *builder) present(r ref) ref {
	if r == absent {
		return b.k(0)
	}
	return r
}

// value returns r's value if it is a constant.
func (b *builder) value(r ref) (float64, bool) {
	if r == absent || b.steps[r].op != opConstant {
		return 0, false
	}
	return b.steps[r].constant(), true
}

// arithmetic is one of the four operations, folded if both operands are constants.
func (b *builder) arithmetic(o op, x, y ref, fold func(x, y float64) float64) ref {
	if u, ok := b.value(x); ok {
		if v, ok := b.value(y); ok {
			return b.k(fold(u, v))
		}
	}
	return b.do(o, x, y)
}

func (b *builder) add(x, y ref) ref {
	if x == absent || y == absent {
		return max(x, y)
	}
	return b.arithmetic(opAdd, min(x, y), max(x, y), func(x, y float64) float64 { return x + y })
}

func (b *builder) sub(x, y ref) ref {
	if x == absent || y == absent {
		return b.add(x, b.neg(y))
	}
	return b.arithmetic(opSub, x, y, func(x, y float64) float64 { return x - y })
}

func (b *builder) mul(x, y ref) ref {
	if x == absent || y == absent {
		return absent
	}
	return b.arithmetic(opMul, min(x, y), max(x, y), func(x, y float64) float64 { return x * y })
}

// div takes an absent x as 0, so that 0/0 is NaN in that part too.
func (b *builder) div(x, y ref) ref {
	return b.arithmetic(opDiv, b.present(x), b.present(y), func(x, y float64) float64 { return x / y })
}

func (b *builder) neg(x ref) ref              { return b.times(x, -1) }
func (b *builder) times(x ref, k float64) ref { return b.mul(x, b.k(k)) }
func (b *builder) abs(x ref) ref              { return b.do(opCopySign, x, b.k(1)) }
func (b *builder) mulAdd(x, y, z ref) ref     { return b.do(opMulAdd, x, y, z) }

func (b *builder) ifLess(x, y, yes, no ref) ref   { return b.do(opIfLess, x, y, yes, no) }
func (b *builder) ifAtMost(x, y, yes, no ref) ref { return b.do(opIfAtMost, x, y, yes, no) }

func (b *builder) ifEqual(x, y, yes, no ref) ref {
	return b.ifAtMost(x, y, b.ifAtMost(y, x, yes, no), no)
}

// finish gives p the steps that its results need. Each result becomes a step of
// its own that varies, so that Eval can have it write straight to the destination.
func (b *builder) finish(p *Program, results ...ref) {
	for i := range results {
		results[i] = b.present(results[i])
	}
	for i := range b.steps {
		s := &b.steps[i]
		s.uniform = s.op != opRow && s.op != opCol && (s.op != opArg || p.args[s.arg].Kind == Scalar)
		for _, r := range s.in {
			s.uniform = s.uniform && (r == absent || b.steps[r].uniform)
		}
	}
	for i, r := range results {
		if s := b.steps[r]; s.uniform || s.op < opCopy || i > 0 && r == results[0] {
			results[i] = ref(len(b.steps))
			b.steps = append(b.steps, step{op: opCopy, in: operands{r, absent, absent, absent}})
		}
	}

	needed := make([]bool, len(b.steps))
	for _, r := range results {
		needed[r] = true
	}
	for i := len(b.steps) - 1; i >= 0; i-- {
		for _, r := range b.steps[i].in {
			if r != absent && needed[i] {
				needed[r] = true
			}
		}
	}
	moved := make([]ref, len(b.steps))
	for i, s := range b.steps {
		if !needed[i] {
			continue
		}
		for j, r := range s.in {
			if r != absent {
				s.in[j] = moved[r]
			}
		}
		moved[i], p.steps = ref(len(p.steps)), append(p.steps, s)
	}
	for _, r := range results {
		p.results = append(p.results, moved[r])
	}
	p.assignSlots()
}
