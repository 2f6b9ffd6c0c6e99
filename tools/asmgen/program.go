package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// program is the straight-line body of a loop over independent lanes. A body is
// described by a function that is run once for each shape. In plain Go a value
// is one lane.
type program struct {
	shape
	nodes []*node
}

// node is one operation, and the value that it gives.
type node struct {
	op   *op
	args []*node
	imm  int   // the number of a quad or a half
	at   place // of a load, a store or a parameter
	// A constant has the bytes of one lane or of all, and a spelling in Go.
	bytes, literal string
	into           *node // the pinned value that this one replaces
}

// place says where lanes lie. The loop round the program gives meaning to array
// and point.
type place struct {
	array  string
	point  int
	offset int  // of lane 0, in floats
	pitch  int  // from lane to lane, in floats
	across bool // lane l lies l points further on
	// steady says that the body does not overwrite the place, so that
	// arithmetic may read it from memory at any time.
	steady bool
}

// in returns adjacent lanes at a point of an array.
func in(array string, point int) place { return place{array: array, point: point, pitch: 1} }

func (at place) plus(floats int) place {
	at.offset += floats
	return at
}

// op is an operation's spelling in each language. The x86 and NEON ones are for
// float32, and the printers derive those for float64.
type op struct {
	plain string // a Go expression of the arguments
	x86   string // with the arguments in Intel's order; the last may be in memory
	neon  string
	// commutes lets the two arguments change places. overwrites says that the
	// result takes the register of the first.
	commutes, overwrites bool
}

const none = -1

// The printers treat these specially.
var (
	opConstant   = &op{}
	opParameter  = &op{}
	opPinned     = &op{}
	opLoad       = &op{}
	opLoadQuad   = &op{} // into quad imm of its argument, if it has one
	opLoadShorts = &op{}
	opStore      = &op{}
	opStoreQuad  = &op{}
	opStoreHalf  = &op{}
	opStoreLane  = &op{} // the first
	opCopy       = &op{}
	opPickIf     = &op{} // AVX-512's comparison into a mask, and blend: no, yes, a, b
)

var (
	opAdd    = &op{plain: "%s + %s", x86: "VADDPS", neon: "fadd", commutes: true}
	opSub    = &op{plain: "%s - %s", x86: "VSUBPS", neon: "fsub"}
	opMul    = &op{plain: "%s * %s", x86: "VMULPS", neon: "fmul", commutes: true}
	opDiv    = &op{plain: "%s / %s", x86: "VDIVPS", neon: "fdiv"}
	opMulAdd = &op{plain: "%s + %s*%s", x86: "VFMADD", neon: "fmla", overwrites: true}
	opMulSub = &op{plain: "%s - %s*%s", x86: "VFNMADD", neon: "fmls", overwrites: true}
	opMax    = &op{plain: "max(%s, %s)", x86: "VMAXPS", neon: "fmax"}
	opSqrt   = &op{plain: "float32(math.Sqrt(float64(%s)))", x86: "VSQRTPS", neon: "fsqrt"}

	opGreater   = &op{plain: "%s > %s", x86: "VCMPPS $0x1e,", neon: "fcmgt"}
	opAtLeast   = &op{plain: "%s >= %s", x86: "VCMPPS $0x1d,", neon: "fcmge"}
	opUnordered = &op{x86: "VCMPPS $0x03,"}
	opSelect    = &op{plain: "pick(%s, %s, %s)", neon: "VBSL", overwrites: true} // condition, yes, no
	opBlend     = &op{x86: "VBLENDVPS"}                                          // no, yes, condition

	opSubInt      = &op{plain: "fromInt(toInt(%s) - toInt(%s))", x86: "VPSUBD", neon: "VSUB"}
	opAnd         = &op{plain: "fromInt(toInt(%s) & toInt(%s))", x86: "VANDPS", neon: "VAND", commutes: true}
	opMaxUnsigned = &op{x86: "VPMAXUD", commutes: true}
	opOr          = &op{x86: "VORPS", commutes: true}
	opShiftLeft23 = &op{plain: "fromInt(toInt(%s) << 23)", x86: "VPSLLD $23,", neon: "VSHL $23,"}
	opIntToReal   = &op{plain: "float32(toInt(%s))", x86: "VCVTDQ2PS", neon: "scvtf"}
)

func (p *program) push(n node) *node {
	p.nodes = append(p.nodes, &n)
	return &n
}

func (p *program) do(o *op, args ...*node) *node { return p.push(node{op: o, args: args}) }

func (p *program) literal(bytes []byte, inGo string) *node {
	for _, n := range p.nodes {
		if n.op == opConstant && n.bytes == string(bytes) {
			return n
		}
	}
	return p.push(node{op: opConstant, bytes: string(bytes), literal: inGo})
}

func (p *program) appendFloat(b []byte, k float64) []byte {
	if p.size == single {
		return binary.LittleEndian.AppendUint32(b, math.Float32bits(float32(k)))
	}
	return binary.LittleEndian.AppendUint64(b, math.Float64bits(k))
}

func (p *program) constant(k float64) *node {
	if math.IsInf(k, 0) {
		return p.bits(math.Float32bits(float32(k)))
	}
	return p.literal(p.appendFloat(nil, k), strconv.FormatFloat(k, 'g', -1, 8*p.size))
}

// bits is a float32 constant.
func (p *program) bits(w uint32) *node {
	return p.literal(binary.LittleEndian.AppendUint32(nil, w), fmt.Sprintf("math.Float32frombits(%#x)", w))
}

// floats is a constant with a value of its own in each lane.
func (p *program) floats(lane func(l int) float64) *node {
	var b []byte
	for l := range p.lanes() {
		b = p.appendFloat(b, lane(l))
	}
	return p.literal(b, "")
}

// integers is a constant with an integer of the given size in each part of the vector.
func (p *program) integers(size int, part func(i int) int) *node {
	var b []byte
	for i := range p.bytes / size {
		b = binary.LittleEndian.AppendUint64(b, uint64(part(i)))[:len(b)+size]
	}
	return p.literal(b, "")
}

// parameter is a float that stays the same for the whole loop.
func (p *program) parameter(name string) *node {
	return p.push(node{op: opParameter, at: place{array: name}})
}

func (p *program) add(a, b *node) *node { return p.do(opAdd, a, b) }
func (p *program) sub(a, b *node) *node { return p.do(opSub, a, b) }
func (p *program) mul(a, b *node) *node { return p.do(opMul, a, b) }
func (p *program) div(a, b *node) *node { return p.do(opDiv, a, b) }

// mulAdd is c + a·b, and mulSub is c − a·b.
func (p *program) mulAdd(c, a, b *node) *node { return p.do(opMulAdd, c, a, b) }
func (p *program) mulSub(c, a, b *node) *node { return p.do(opMulSub, c, a, b) }

// A condition is a comparison for pick.
type condition struct {
	op   *op
	a, b *node
}

// less is false when either side is NaN.
func (p *program) less(a, b *node) condition { return condition{opGreater, b, a} }

func (p *program) pick(c condition, yes, no *node) *node {
	switch p.set {
	case avx512:
		return p.push(node{op: opPickIf, args: []*node{no, yes, c.a, c.b}, literal: c.op.x86})
	case avx2:
		return p.do(opBlend, no, yes, p.do(c.op, c.a, c.b))
	}
	return p.do(opSelect, p.do(c.op, c.a, c.b), yes, no)
}

// max is NaN when either argument is, like Go's. x86's own gives b then.
func (p *program) max(a, b *node) *node {
	m := p.do(opMax, a, b)
	switch p.set {
	case avx512:
		return p.pick(condition{opUnordered, a, a}, a, m)
	case avx2:
		return p.do(opOr, m, p.do(opUnordered, a, b))
	}
	return m
}

// maxPower is max for values that are +0 or more, or NaN. Their bits are in the
// same order as unsigned integers, with NaN last.
func (p *program) maxPower(a, b *node) *node {
	if p.arch == avx2.arch {
		return p.do(opMaxUnsigned, a, b)
	}
	return p.max(a, b)
}

// load reads lanes that are adjacent, reversed or all the same. The last kind
// may only be a factor of a product.
func (p *program) load(at place) *node {
	if p.set != plain && at.pitch == -1 {
		at.pitch = 1
		return p.reverse(p.load(at.plus(1 - p.lanes())))
	}
	return p.push(node{op: opLoad, at: at})
}

// store writes lanes that are adjacent or reversed.
func (p *program) store(at place, v *node) {
	if p.set != plain && at.pitch == -1 {
		at.pitch = 1
		at, v = at.plus(1-p.lanes()), p.reverse(v)
	}
	p.push(node{op: opStore, at: at, args: []*node{v}})
}

// keep makes v the value of a pinned register, for the turns that follow.
func (p *program) keep(pinned, v *node) {
	if len(v.args) == 0 {
		v = p.do(opCopy, v)
	}
	v.into = pinned
}

// pair is a complex value.
type pair struct{ re, im *node }

func (p *program) complexMul(a, b pair) pair {
	return pair{p.mulSub(p.mul(a.re, b.re), a.im, b.im), p.mulAdd(p.mul(a.re, b.im), a.im, b.re)}
}

// describe runs a body's description for a shape, and drops the values that
// nothing stored or kept depends on.
func (s shape) describe(body func(*program)) []*node {
	p := &program{shape: s}
	body(p)
	wanted := map[*node]bool{}
	for _, n := range slices.Backward(p.nodes) {
		if slices.Contains([]*op{opStore, opStoreQuad, opStoreHalf, opStoreLane}, n.op) || n.into != nil || wanted[n] {
			wanted[n] = true
			for _, arg := range n.args {
				wanted[arg] = true
			}
		}
	}
	return slices.DeleteFunc(p.nodes, func(n *node) bool { return !wanted[n] })
}
