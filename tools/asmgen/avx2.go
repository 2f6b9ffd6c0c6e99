package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var ymm = [...]reg.VecPhysical{
	reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7,
	reg.Y8, reg.Y9, reg.Y10, reg.Y11, reg.Y12, reg.Y13, reg.Y14, reg.Y15,
}

// frame holds a function's vectors in memory, aligned so that none straddles
// two cache lines: its parameters, and the values that registers cannot hold.
type frame struct {
	*target
	base       reg.Register
	parameters map[string]operand.Mem
	slots      int
}

// newFrame must come before any other local of its function.
func (t *target) newFrame() *frame {
	f := &frame{target: t, base: t.GP64(), parameters: map[string]operand.Mem{}}
	t.LEAQ(t.AllocLocal(vectorBytes).Offset(vectorBytes-1), f.base)
	t.ANDQ(operand.I8(-vectorBytes), f.base)
	return f
}

func (f *frame) slot() operand.Mem {
	f.AllocLocal(vectorBytes)
	f.slots++
	return operand.Mem{Base: f.base, Disp: (f.slots - 1) * vectorBytes}
}

// setParameter spreads a float32 over the lanes of a parameter.
func (f *frame) setParameter(name string, from operand.Op) {
	f.parameters[name] = f.slot()
	f.VBROADCASTSS(from, ymm[0])
	f.VMOVAPS(ymm[0], f.parameters[name])
}

// allocator gives a body's values their registers. avo cannot spill, and a
// large butterfly has more values than there are registers, so this follows
// Belady: the value to give up its register is the one wanted last.
type allocator struct {
	*frame
	holds [len(ymm)]*node
	home  map[*node]operand.Mem
	uses  map[*node][]int // the steps still to come that read a value
	spilt map[*node]bool  // its home is a slot of the frame
	spare []operand.Mem
}

// printAVX2 prints a body as assembly. address locates a place, and may emit
// instructions to do so. A narrow body loads and stores lane 0 alone.
func (f *frame) printAVX2(body func(*program), narrow bool, address func(place) operand.Mem) {
	a := &allocator{frame: f, home: map[*node]operand.Mem{}, uses: map[*node][]int{}, spilt: map[*node]bool{}}
	nodes := describe(body, true)
	for step, n := range nodes {
		for _, arg := range n.args {
			a.uses[arg] = append(a.uses[arg], step)
		}
	}
	for _, n := range nodes {
		switch n.op {
		case opConstant:
			a.home[n] = f.table(n.words)
		case opParameter:
			a.home[n] = f.parameters[n.at.array]
		case opLoad:
			switch at := address(n.at); {
			case narrow:
				f.VMOVSS(at, a.define(n).AsX())
			case n.at.pitch == 0:
				f.VBROADCASTSS(at, a.define(n))
			case n.at.steady && at.Index == nil:
				a.home[n] = at
			default:
				f.VMOVUPS(at, a.define(n))
			}
		case opLoadHalf:
			if at := address(n.at); len(n.args) == 0 {
				f.VMOVUPS(at, a.define(n).AsX())
			} else {
				low := a.register(n.args[0], n)
				f.VINSERTF128(operand.U8(1), at, low, a.define(n))
			}
		case opStore:
			if at, r := address(n.at), a.register(n.args[0], n); narrow {
				f.VMOVSS(r.AsX(), at)
			} else {
				f.VMOVUPS(r, at)
			}
			a.release(n)
		case opStoreHalf:
			if at, r := address(n.at), a.register(n.args[0], n); n.imm == nil {
				f.VMOVUPS(r.AsX(), at)
			} else {
				f.VEXTRACTF128(n.imm, r, at)
			}
			a.release(n)
		case opMulAdd, opMulSub:
			a.fused(n)
		default:
			a.simple(n)
		}
	}
}

// where returns the number of the register that holds v, or none.
func (a *allocator) where(v *node) int { return slices.Index(a.holds[:], v) }

// vacate returns a free register, never one that holds any of keep.
func (a *allocator) vacate(keep []*node) int {
	if r := a.where(nil); r != none {
		return r
	}
	// A value that is in memory already leaves without a store, so it counts
	// as wanted later than it is.
	wanted := func(v *node) int {
		if _, ok := a.home[v]; ok {
			return a.uses[v][0] + 24
		}
		return a.uses[v][0]
	}
	r := none
	for i, v := range a.holds {
		if !slices.Contains(keep, v) && (r == none || wanted(v) > wanted(a.holds[r])) {
			r = i
		}
	}
	v := a.holds[r]
	if _, ok := a.home[v]; !ok {
		if len(a.spare) == 0 {
			a.spare = append(a.spare, a.slot())
		}
		a.home[v], a.spilt[v], a.spare = a.spare[0], true, a.spare[1:]
		a.VMOVAPS(ymm[r], a.home[v])
	}
	a.holds[r] = nil
	return r
}

// register brings v, an argument of n, into a register.
func (a *allocator) register(v, n *node) reg.VecPhysical {
	r := a.where(v)
	if r == none {
		r = a.vacate(n.args)
		a.VMOVUPS(a.home[v], ymm[r])
		a.holds[r] = v
	}
	return ymm[r]
}

// anywhere returns v's register if it has one, and its place in memory if not.
func (a *allocator) anywhere(v *node) operand.Op {
	if r := a.where(v); r != none {
		return ymm[r]
	}
	return a.home[v]
}

// release notes that n has read its arguments, and frees those that are dead.
func (a *allocator) release(n *node) {
	for _, v := range n.args {
		if a.uses[v] = a.uses[v][1:]; len(a.uses[v]) > 0 {
			continue
		}
		if r := a.where(v); r != none {
			a.holds[r] = nil
		}
		if a.spilt[v] {
			a.spare = append(a.spare, a.home[v])
		}
	}
}

// define returns the register for the result of n, whose arguments are placed.
func (a *allocator) define(n *node) reg.VecPhysical {
	// The slots of dead arguments are still to be read: spill elsewhere.
	before := len(a.spare)
	a.release(n)
	dead := slices.Clone(a.spare[before:])
	a.spare = a.spare[:before]
	r := a.vacate(nil)
	a.holds[r], a.spare = n, append(a.spare, dead...)
	return ymm[r]
}

// claim ranks the arguments of an instruction that may leave one in memory: the
// lowest has the least reason to be in a register.
func (a *allocator) claim(v *node) int {
	if a.where(v) != none {
		return math.MaxInt
	}
	return len(a.uses[v])
}

func (a *allocator) simple(n *node) {
	args := slices.Clone(n.args)
	if n.op.commutes && a.where(args[1]) == none && a.claim(args[0]) > a.claim(args[1]) {
		slices.Reverse(args)
	}
	for i, v := range args {
		if i != n.op.memory {
			a.register(v, n)
		}
	}
	var operands []operand.Op
	if n.imm != nil {
		operands = append(operands, n.imm)
	}
	for _, v := range args {
		operands = append(operands, a.anywhere(v))
	}
	a.emit(n.op.mnemonic, append(operands, a.define(n))...)
}

// fused prints a multiply-add, which overwrites one of its three arguments and
// can read one other from memory.
func (a *allocator) fused(n *node) {
	const addend = 2
	// Best overwrite an argument that dies here; failing that, one that has to
	// be loaded anyway; failing that, a copy.
	dies := func(v *node) bool { return a.where(v) != none && len(a.uses[v]) == 1 }
	over := slices.IndexFunc(n.args, dies)
	var r int
	if over != none {
		r = a.where(n.args[over])
	} else {
		over = slices.Index(n.args, slices.MinFunc(n.args, func(v, w *node) int { return cmp.Compare(a.claim(v), a.claim(w)) }))
		r = a.vacate(n.args)
		a.VMOVUPS(a.anywhere(n.args[over]), ymm[r])
		a.holds[r] = n
	}
	rest := slices.Delete(slices.Clone(n.args), over, over+1)
	form := "132PS"
	if a.claim(rest[1]) < a.claim(rest[0]) {
		form, rest[0], rest[1] = "213PS", rest[1], rest[0]
	}
	if over == addend {
		form = "231PS"
	}
	second := a.register(rest[1], n)
	a.emit(n.op.mnemonic+form, a.anywhere(rest[0]), second, ymm[r])
	a.release(n)
	a.holds[r] = n
}
