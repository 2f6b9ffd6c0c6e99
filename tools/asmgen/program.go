package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/operand"
)

// program is the straight-line body of a loop over independent lanes. A body is
// described by a function that is run twice: for assembly, where a value is a
// vector of eight lanes, and for plain Go, where it is one lane.
type program struct {
	vector bool
	nodes  []*node
}

// node is one operation, and the value that it gives.
type node struct {
	op    *op
	args  []*node       // in the assembler's order
	imm   operand.Op    // an immediate before the arguments, or nil
	at    place         // of a load, a store or a parameter
	words [lanes]uint32 // of a constant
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

// op is an operation's spelling in both languages.
type op struct {
	mnemonic string
	format   string // a Go expression of the arguments
	memory   int    // the argument that may stay in memory, or none
	commutes bool
}

const none = -1

// The printers treat these specially.
var (
	opConstant  = &op{}
	opParameter = &op{}
	opLoad      = &op{}
	opLoadHalf  = &op{} // four floats, into the upper half of its argument if it has one
	opStore     = &op{}
	opStoreHalf = &op{} // the lower half, or with an immediate the upper
	opMulAdd    = &op{mnemonic: "VFMADD", format: "%[3]s + %[1]s*%[2]s"}
	opMulSub    = &op{mnemonic: "VFNMADD", format: "%[3]s - %[1]s*%[2]s"}
)

var (
	opAdd       = &op{"VADDPS", "%[2]s + %[1]s", 0, true}
	opSub       = &op{"VSUBPS", "%[2]s - %[1]s", 0, false}
	opMul       = &op{"VMULPS", "%[2]s * %[1]s", 0, true}
	opDiv       = &op{"VDIVPS", "%[2]s / %[1]s", 0, false}
	opMax       = &op{"VMAXPS", "max(%[2]s, %[1]s)", 0, false}
	opSqrt      = &op{"VSQRTPS", "float32(math.Sqrt(float64(%s)))", 0, false}
	opCompare   = &op{"VCMPPS", "%[2]s < %[1]s", 0, false}
	opPick      = &op{"VBLENDVPS", "pick(%s, %s, %s)", 1, false}
	opSubInt    = &op{"VPSUBD", "fromInt(toInt(%[2]s) - toInt(%[1]s))", 0, false}
	opAnd       = &op{"VPAND", "fromInt(toInt(%[2]s) & toInt(%[1]s))", 0, true}
	opIntToReal = &op{"VCVTDQ2PS", "float32(toInt(%s))", 0, false}

	opOr         = &op{mnemonic: "VORPS"}
	opPermute    = &op{mnemonic: "VPERMPS"}
	opShuffle    = &op{mnemonic: "VSHUFPS"}
	opUnpackLow  = &op{mnemonic: "VUNPCKLPS"}
	opUnpackHigh = &op{mnemonic: "VUNPCKHPS"}
	opHalves     = &op{mnemonic: "VPERM2F128"}
)

func (p *program) push(n node) *node {
	p.nodes = append(p.nodes, &n)
	return &n
}

func (p *program) do(o *op, args ...*node) *node { return p.push(node{op: o, args: args}) }

func (p *program) doWith(o *op, imm uint8, args ...*node) *node {
	return p.push(node{op: o, imm: operand.U8(imm), args: args})
}

func (p *program) table(words [lanes]uint32) *node {
	for _, n := range p.nodes {
		if n.op == opConstant && n.words == words {
			return n
		}
	}
	return p.push(node{op: opConstant, words: words})
}

func (p *program) bits(w uint32) *node      { return p.table([lanes]uint32{w, w, w, w, w, w, w, w}) }
func (p *program) constant(k float64) *node { return p.bits(math.Float32bits(float32(k))) }

// parameter is a float32 that stays the same for the whole loop.
func (p *program) parameter(name string) *node {
	return p.push(node{op: opParameter, at: place{array: name}})
}

func (p *program) add(a, b *node) *node { return p.do(opAdd, b, a) }
func (p *program) sub(a, b *node) *node { return p.do(opSub, b, a) }
func (p *program) mul(a, b *node) *node { return p.do(opMul, b, a) }
func (p *program) div(a, b *node) *node { return p.do(opDiv, b, a) }

// mulAdd is c + a·b, and mulSub is c − a·b.
func (p *program) mulAdd(c, a, b *node) *node { return p.do(opMulAdd, a, b, c) }
func (p *program) mulSub(c, a, b *node) *node { return p.do(opMulSub, a, b, c) }

// Predicates of VCMPPS.
const (
	compareLess      = 0x11
	compareUnordered = 0x03
)

// less is a condition for pick. It is false when either side is NaN.
func (p *program) less(a, b *node) *node { return p.doWith(opCompare, compareLess, b, a) }

func (p *program) pick(condition, yes, no *node) *node { return p.do(opPick, condition, yes, no) }

// max is NaN when either argument is, like Go's.
func (p *program) max(a, b *node) *node {
	m := p.do(opMax, b, a)
	if !p.vector {
		return m
	}
	return p.do(opOr, m, p.doWith(opCompare, compareUnordered, b, a))
}

func (p *program) reverse(v *node) *node {
	return p.do(opPermute, v, p.table([lanes]uint32{7, 6, 5, 4, 3, 2, 1, 0}))
}

// load reads lanes that are adjacent, reversed or all the same.
func (p *program) load(at place) *node {
	if p.vector && at.pitch == -1 {
		at.pitch = 1
		return p.reverse(p.load(at.plus(1 - lanes)))
	}
	return p.push(node{op: opLoad, at: at})
}

// store writes lanes that are adjacent or reversed.
func (p *program) store(at place, v *node) {
	if p.vector && at.pitch == -1 {
		at.pitch = 1
		at, v = at.plus(1-lanes), p.reverse(v)
	}
	p.push(node{op: opStore, at: at, args: []*node{v}})
}

// pair is a complex value.
type pair struct{ re, im *node }

func (p *program) complexMul(a, b pair) pair {
	return pair{p.mulSub(p.mul(a.re, b.re), a.im, b.im), p.mulAdd(p.mul(a.re, b.im), a.im, b.re)}
}

// describe runs a body's description for one of the two languages, and drops
// the values that no store depends on.
func describe(body func(*program), vector bool) []*node {
	p := &program{vector: vector}
	body(p)
	wanted := map[*node]bool{}
	for _, n := range slices.Backward(p.nodes) {
		if n.op == opStore || n.op == opStoreHalf || wanted[n] {
			wanted[n] = true
			for _, arg := range n.args {
				wanted[arg] = true
			}
		}
	}
	return slices.DeleteFunc(p.nodes, func(n *node) bool { return !wanted[n] })
}
