package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// x86 prints AVX2 and AVX-512. Their masks lie in a pinned register and in K1.
type x86 struct {
	*function
	maskRegister int
}

var x86Registers = []gpr{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}

// text is an operand that is spelt already.
type text string

func (t text) String() string { return string(t) }

func (x *x86) vector(r int) text {
	if x.set == avx2 {
		return text(fmt.Sprint("Y", r))
	}
	return text(fmt.Sprint("Z", r))
}

func xmm(r int) text { return text(fmt.Sprint("X", r)) }

func (x *x86) compute(operation string, dst gpr, src operand) {
	if _, ok := src.(immediate); ok && operation == mul {
		x.emit("IMUL3Q", src, dst, dst)
	} else {
		x.emit(strings.Replace(operation, mul, "IMUL", 1)+"Q", src, dst)
	}
}

func (x *x86) save(at address, src gpr)       { x.emit("MOVQ", src, at) }
func (x *x86) loadUint32(dst gpr, at address) { x.emit("MOVL", at, dst) }
func (x *x86) locate(dst gpr, at address)     { x.emit("LEAQ", at, dst) }
func (x *x86) compare(a gpr, b operand)       { x.emit("CMPQ", a, b) }
func (x *x86) countDown(r gpr)                { x.emit("DECQ", r) }
func (x *x86) jump(condition, label string)   { x.emit("J"+cmp.Or(condition, "MP"), text(label)) }
func (x *x86) label(name string)              { x.emit(name + ":") }
func (x *x86) prefetch(at address)            { x.emit("PREFETCHT0", at) }

func (x *x86) alignedFrame(r gpr) []string {
	return []string{fmt.Sprintf("LEAQ %d(SP), %s", x.bytes-1, r), fmt.Sprintf("ANDQ $%d, %s", -x.bytes, r)}
}

func (x *x86) finish() {
	x.emit("VZEROUPPER")
	x.emit("RET")
}

// setMask is for float32.
func (x *x86) setMask(count gpr) {
	x.extent = someLanes
	if x.set == avx512 {
		x.emit("BZHIL", count, x.file.constant("\xff\xff\xff\xff"), count)
		x.emit("KMOVW", count, text("K1"))
		return
	}
	x.maskRegister = len(x.pinned)
	x.pin(1)
	// A window on a vector of ones and one of zeros.
	edge := x.register()
	x.locate(edge, x.file.constant(strings.Repeat("\xff", x.bytes)+strings.Repeat("\x00", x.bytes)).plus(x.bytes))
	x.emit("NEGQ", count)
	x.load(x.maskRegister, x.element(edge, count), allLanes)
}

func (x *x86) load(r int, at address, how extent) {
	switch {
	case how == allLanes:
		x.emit("VMOVUPS", at, x.vector(r))
	case how == firstQuad:
		x.emit("VMOVUPS", at, xmm(r))
	case how == firstLane:
		x.emit(x.either("VMOVSS", "VMOVSD"), at, xmm(r))
	case how == shorts:
		x.emit("VPMOVSXWD", at, x.vector(r))
	case how == sameLanes:
		x.spread(r, at)
	case x.set == avx2:
		x.emit("VMASKMOVPS", at, x.vector(x.maskRegister), x.vector(r))
	default:
		x.emit("VMOVUPS.Z", at, text("K1"), x.vector(r))
	}
}

func (x *x86) store(at address, r int, how extent) {
	switch {
	case how == allLanes:
		x.emit("VMOVUPS", x.vector(r), at)
	case how == firstQuad:
		x.emit("VMOVUPS", xmm(r), at)
	case how == firstLane:
		x.emit(x.either("VMOVSS", "VMOVSD"), xmm(r), at)
	case x.set == avx2:
		x.emit("VMASKMOVPS", x.vector(r), x.vector(x.maskRegister), at)
	default:
		x.emit("VMOVUPS", x.vector(r), text("K1"), at)
	}
}

func (x *x86) spread(r int, at address) {
	x.emit(x.either("VBROADCASTSS", "VBROADCASTSD"), at, x.vector(r))
}

func (x *x86) copy(dst, src int) { x.emit("VMOVAPS", x.vector(src), x.vector(dst)) }

// movePart stores a half, or moves a quad other than the first.
func (x *x86) movePart(a *allocator, n *node, at address) {
	suffix, r := "F128", a.inRegister(n.args[0], n)
	if n.op == opStoreHalf {
		suffix = "F32X8"
	} else if x.set == avx512 {
		suffix = "F32X4"
	}
	switch {
	case n.op == opLoadQuad:
		x.emit("VINSERT"+suffix, immediate(n.imm), at, x.vector(r), x.vector(a.define(n)))
		return
	case n.imm == 0:
		x.emit("VMOVUPS", text(fmt.Sprint("Y", r)), at)
	default:
		x.emit("VEXTRACT"+suffix, immediate(n.imm), x.vector(r), at)
	}
	a.release(n)
}

// anywhere returns v's place in memory if an instruction can read it there, and
// it has no register.
func (x *x86) anywhere(a *allocator, v, n *node) operand {
	if a.where(v) == none && a.homes[v].extent == allLanes {
		return a.homes[v].address
	}
	return x.vector(a.inRegister(v, n))
}

func (x *x86) operate(a *allocator, n *node) {
	name, args := n.op.x86, slices.Clone(n.args)
	if x.size == double && n.op != opPermute {
		name = strings.Replace(name, "PS", "PD", 1)
	}
	reg := func(i int) text { return x.vector(a.inRegister(args[i], n)) }
	switch n.op {
	case opMulAdd, opMulSub:
		x.fused(a, n)
	case opGather:
		a.overwrite(n, args[0], func(r int) { x.emit(name, reg(2), reg(1), x.vector(r)) })
	case opPickIf:
		x.emit(n.literal, reg(3), reg(2), text("K2"))
		x.emit("VBLENDMPS", reg(1), reg(0), text("K2"), x.vector(a.define(n)))
	case opBlend:
		condition, no := reg(2), reg(0)
		x.emit(name, condition, x.anywhere(a, args[1], n), no, x.vector(a.define(n)))
	case opShiftLeft23, opSqrt, opIntToReal:
		x.emit(name, reg(0), x.vector(a.define(n)))
	default:
		if n.op.commutes && a.claim(args[0]) < a.claim(args[1]) {
			slices.Reverse(args)
		}
		first := reg(0)
		x.emit(name, x.anywhere(a, args[1], n), first, x.vector(a.define(n)))
	}
}

// fused prints a multiply-add, which overwrites any one of its three arguments
// and can read one other from memory.
func (x *x86) fused(a *allocator, n *node) {
	const addend = 0
	// Best overwrite an argument that dies here; failing that, one that has to
	// be loaded anyway; failing that, a copy.
	over := slices.IndexFunc(n.args, a.dies)
	if n.into != nil {
		over = addend
	} else if over == none {
		over = slices.Index(n.args, slices.MinFunc(n.args, func(v, w *node) int { return cmp.Compare(a.claim(v), a.claim(w)) }))
	}
	a.overwrite(n, n.args[over], func(r int) {
		rest := slices.Delete(slices.Clone(n.args), over, over+1)
		form := "213" // the addend is the one that may be in memory
		if a.claim(rest[1]) <= a.claim(rest[0]) {
			form, rest[0], rest[1] = "132", rest[1], rest[0]
		}
		if over == addend {
			form = "231"
		}
		second := x.vector(a.inRegister(rest[1], n))
		x.emit(n.op.x86+form+x.either("PS", "PD"), x.anywhere(a, rest[0], n), second, x.vector(r))
	})
}
