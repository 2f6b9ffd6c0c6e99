package main

import (
	"math"
	"slices"
	"strings"
)

// home is where a value lies in memory.
type home struct {
	address
	extent // allLanes or sameLanes
}

// allocator gives a body's values their registers. A large butterfly has more
// values than there are registers, so this follows Belady: the value to give up
// its register is the one wanted last.
type allocator struct {
	*function
	holds []*node
	homes map[*node]home
	uses  map[*node][]int // the steps still to come that read a value
	spilt map[*node]bool  // its home is a slot of the frame
	spare []address
}

// print prints a body. point locates the first float of a place's point, and may
// emit instructions to do so.
func (f *function) print(point func(place) address, body func(*program)) {
	a := &allocator{function: f, holds: make([]*node, f.registers), homes: map[*node]home{}, uses: map[*node][]int{}, spilt: map[*node]bool{}}
	copy(a.holds, f.pinned)
	nodes := f.describe(body)
	for step, n := range nodes {
		for i, arg := range n.args {
			if pinned := f.hoisted[arg.bytes]; pinned != nil {
				n.args[i], arg = pinned, pinned
			}
			a.uses[arg] = append(a.uses[arg], step)
		}
	}
	for _, n := range nodes {
		var at address
		if n.at.array != "" && n.op != opParameter {
			at = point(n.at).plus(n.at.offset * f.size)
		}
		a.step(n, at)
	}
}

// hoist keeps a body's whole-vector constants in the registers that it can spare,
// for all its turns. The linker aligns data to 32 bytes, so that in half of all
// builds each load of AVX-512's would straddle two cache lines.
func (f *function) hoist(body func(*program)) {
	nodes := f.describe(body)
	live, most := map[*node]bool{}, 0
	for _, n := range slices.Backward(nodes) {
		delete(live, n)
		for _, arg := range n.args {
			if len(arg.bytes) < f.bytes {
				live[arg] = true
			}
		}
		most = max(most, len(live))
	}
	const forCopies = 2
	f.hoisted = map[string]*node{}
	for _, n := range nodes {
		if f.set == avx512 && len(n.bytes) == f.bytes && len(f.pinned)+most+forCopies < f.registers {
			f.load(len(f.pinned), f.constant(n.bytes).address, allLanes)
			f.hoisted[n.bytes] = f.pin(1)[0]
		}
	}
}

func (a *allocator) step(n *node, at address) {
	switch {
	case n.op == opConstant:
		a.homes[n] = a.constant(n.bytes)
	case n.op == opParameter:
		a.homes[n] = home{a.parameters[n.at.array], allLanes}
	case n.op == opLoad && n.at.pitch == 0:
		a.load(a.define(n), at, sameLanes)
	case n.op == opLoad && n.at.steady && at.index == "" && a.extent == allLanes:
		a.homes[n] = home{at, allLanes}
	case n.op == opLoad:
		a.load(a.define(n), at, a.extent)
	case n.op == opLoadShorts:
		a.load(a.define(n), at, shorts)
	case n.op == opLoadQuad && n.imm == 0:
		a.load(a.define(n), at, firstQuad)
	case n.op == opCopy:
		a.fetch(slices.Index(a.holds, n.into), n.args[0])
		a.release(n)
	case n.op == opStore:
		a.storeArgument(n, at, a.extent)
	case n.op == opStoreLane:
		a.storeArgument(n, at, firstLane)
	case n.op == opStoreQuad && n.imm == 0:
		a.storeArgument(n, at, firstQuad)
	case n.op == opLoadQuad || n.op == opStoreQuad || n.op == opStoreHalf:
		a.dialect.(*x86).movePart(a, n, at)
	default:
		a.arithmetic++
		a.operate(a, n)
	}
}

// constant returns the home of a constant. One lane serves AVX-512, whose whole
// vectors the linker would not align.
func (f *function) constant(bytes string) home {
	if len(bytes) < f.bytes && f.set == avx512 {
		return home{f.file.constant(bytes), sameLanes}
	}
	at := f.file.constant(strings.Repeat(bytes, f.bytes/len(bytes)))
	if arm, ok := f.dialect.(*arm); ok {
		at = arm.pooled(at)
	}
	return home{at, allLanes}
}

func (a *allocator) storeArgument(n *node, at address, how extent) {
	a.store(at, a.inRegister(n.args[0], n), how)
	a.release(n)
}

// where returns the number of the register that holds v, or none.
func (a *allocator) where(v *node) int { return slices.Index(a.holds, v) }

// vacate returns a free register, never one that holds any of keep.
func (a *allocator) vacate(keep []*node) int {
	if r := a.where(nil); r != none {
		return r
	}
	// A value that is in memory already leaves without a store, so it counts
	// as wanted later than it is.
	wanted := func(v *node) int {
		if _, ok := a.homes[v]; ok {
			return a.uses[v][0] + 24
		}
		return a.uses[v][0]
	}
	r := none
	for i, v := range a.holds {
		if v.op != opPinned && !slices.Contains(keep, v) && (r == none || wanted(v) > wanted(a.holds[r])) {
			r = i
		}
	}
	v := a.holds[r]
	if _, ok := a.homes[v]; !ok {
		if len(a.spare) == 0 {
			a.spare = append(a.spare, a.slot())
		}
		a.homes[v], a.spilt[v], a.spare = home{a.spare[0], allLanes}, true, a.spare[1:]
		a.store(a.homes[v].address, r, allLanes)
	}
	a.holds[r] = nil
	return r
}

// fetch copies v to register r, from wherever it is.
func (a *allocator) fetch(r int, v *node) {
	if from := a.where(v); from == none {
		a.load(r, a.homes[v].address, a.homes[v].extent)
	} else if from != r {
		a.copy(r, from)
	}
}

// inRegister brings v, an argument of n, into a register.
func (a *allocator) inRegister(v, n *node) int {
	r := a.where(v)
	if r == none {
		r = a.vacate(append(slices.Clip(n.args), n))
		a.fetch(r, v)
		a.holds[r] = v
	}
	return r
}

// release notes that n has read its arguments, and frees those that are dead.
func (a *allocator) release(n *node) {
	for _, v := range n.args {
		if a.uses[v] = a.uses[v][1:]; len(a.uses[v]) > 0 || v.op == opPinned {
			continue
		}
		if r := a.where(v); r != none {
			a.holds[r] = nil
		}
		if a.spilt[v] {
			a.spare = append(a.spare, a.homes[v].address)
		}
	}
}

// define returns the register for the result of n, whose arguments are placed.
func (a *allocator) define(n *node) int {
	// The slots of dead arguments are still to be read: spill elsewhere.
	before := len(a.spare)
	a.release(n)
	if n.into != nil {
		return a.where(n.into)
	}
	dead := slices.Clone(a.spare[before:])
	a.spare = a.spare[:before]
	r := a.vacate(nil)
	a.holds[r], a.spare = n, append(a.spare, dead...)
	return r
}

// dies reports whether v is in a register that its next use frees.
func (a *allocator) dies(v *node) bool {
	return a.where(v) != none && len(a.uses[v]) == 1 && v.op != opPinned
}

// overwrite prints an instruction whose result replaces its argument v: in v's
// own register if that can be spared, and in a copy if not.
func (a *allocator) overwrite(n, v *node, instruction func(r int)) {
	r := a.where(v)
	if n.into != nil {
		r = a.where(n.into)
		a.fetch(r, v)
	} else if !a.dies(v) {
		r = a.vacate(n.args)
		a.fetch(r, v)
		a.holds[r] = n
	}
	instruction(r)
	a.release(n)
	if n.into == nil {
		a.holds[r] = n
	}
}

// claim ranks the arguments of an instruction that may leave one in memory: the
// lowest has the least reason to be in a register.
func (a *allocator) claim(v *node) int {
	switch {
	case a.where(v) != none:
		return math.MaxInt
	case a.homes[v].extent == sameLanes:
		return math.MaxInt - 1
	}
	return len(a.uses[v])
}
