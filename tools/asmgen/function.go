package main

import (
	"fmt"
	"strings"
)

// An operand is an integer register, an address or an immediate.
type operand interface{ fmt.Stringer }

type (
	gpr       string
	immediate int
	// An address is symbol + disp + base + index·scale.
	address struct {
		symbol      string
		base, index gpr
		scale, disp int
	}
)

func (r gpr) String() string       { return string(r) }
func (i immediate) String() string { return fmt.Sprint("$", int(i)) }

func (at address) String() string {
	s := at.symbol
	if s != "" && (at.disp != 0 || at.base == "FP") {
		s += fmt.Sprintf("%+d", at.disp)
	} else if at.disp != 0 {
		s += fmt.Sprint(at.disp)
	}
	s += "(" + string(at.base) + ")"
	if at.index != "" {
		s += fmt.Sprintf("(%s*%d)", at.index, at.scale)
	}
	return s
}

func (at address) plus(bytes int) address {
	at.disp += bytes
	return at
}

// An extent is how much of a vector a load or a store moves.
type extent int

const (
	allLanes  extent = iota
	firstLane        // a load zeroes the others
	someLanes        // those of the mask; likewise
	firstQuad
	shorts    // x86's load of an int16 for each lane
	sameLanes // one float for every lane
)

// The conditions of a jump, and the integer operations, as both assemblers begin or end them.
const (
	greater, equal, atMost, always = "GT", "EQ", "LE", ""
	move, add, sub, mul            = "MOV", "ADD", "SUB", "MUL"
)

// A dialect prints one architecture's instructions.
type dialect interface {
	compute(operation string, dst gpr, src operand)
	save(at address, src gpr)
	loadUint32(dst gpr, at address)
	locate(dst gpr, at address)
	compare(a gpr, b operand)
	countDown(r gpr) // and compare it with zero
	jump(condition, label string)
	label(name string)
	prefetch(at address)
	// alignedFrame returns the instructions that point r at the frame's first vector.
	alignedFrame(r gpr) []string
	finish()

	load(r int, at address, how extent)
	store(at address, r int, how extent)
	// spread loads one float into every lane, for any use.
	spread(r int, at address)
	copy(dst, src int)
	// operate places the arguments of a node that computes, and prints it.
	operate(a *allocator, n *node)
}

// function is the assembly of one function for one shape.
type function struct {
	shape
	dialect
	file      *listing
	arguments map[string]address
	lines     []string
	free      []gpr
	// arithmetic counts the instructions so far that take a vector unit.
	arithmetic int

	// The frame holds vectors, aligned so that none straddles two cache lines:
	// parameters, and the values that registers cannot hold.
	base       gpr
	slots      int
	parameters map[string]address
	pinned     []*node          // in the first registers
	hoisted    map[string]*node // those of them that are constants, by their bytes
	extent     extent           // of adjacent lanes
}

func (f *function) emit(format string, args ...fmt.Stringer) {
	spelt := make([]string, len(args))
	for i, arg := range args {
		spelt[i] = arg.String()
	}
	f.lines = append(f.lines, strings.TrimSpace(format+" "+strings.Join(spelt, ", ")))
}

func (f *function) register() gpr {
	r := f.free[0]
	f.free = f.free[1:]
	return r
}

// holding returns a new register with a value.
func (f *function) holding(value operand) gpr {
	r := f.register()
	f.compute(move, r, value)
	return r
}

// integer loads a pointer or an int argument.
func (f *function) integer(name string) gpr { return f.holding(f.arguments[name]) }

func (f *function) newLabel(stem string) string {
	f.file.labels++
	return fmt.Sprint(stem, f.file.labels)
}

// loop repeats body as many times as count says, which is once or more, and uses count up.
func (f *function) loop(count gpr, body func()) {
	again := f.newLabel("again")
	f.label(again)
	body()
	f.countDown(count)
	f.jump(greater, again)
}

func (f *function) slot() address {
	f.slots++
	return address{base: f.base, disp: (f.slots - 1) * f.bytes}
}

// setParameter spreads a float over the lanes of a parameter.
func (f *function) setParameter(name string, from address) {
	f.parameters[name] = f.slot()
	f.spread(len(f.pinned), from)
	f.store(f.parameters[name], len(f.pinned), allLanes)
}

// pin sets registers aside for values that last from one turn of a loop to the next.
func (f *function) pin(count int) []*node {
	for range count {
		f.pinned = append(f.pinned, &node{op: opPinned})
	}
	return f.pinned[len(f.pinned)-count:]
}

// fill gives pinned registers a constant.
func (f *function) fill(pinned []*node, k float64) {
	f.print(nil, func(p *program) {
		for _, v := range pinned {
			p.keep(v, p.constant(k))
		}
	})
}

// element addresses float i of an array.
func (f *function) element(base, i gpr) address { return address{base: base, index: i, scale: f.size} }

// arrays locates the places of a body whose arrays have one point each.
type arrays map[string]address

func (all arrays) locate(at place) address { return all[at.array] }

// A sweep goes through n elements in strips, counting in i.
type sweep struct {
	*function
	i, n, spare gpr
}

func (f *function) newSweep(n gpr) sweep { return sweep{f, f.holding(immediate(0)), n, f.register()} }

// strips takes width elements at a time for as long as that many are left.
func (s sweep) strips(width int, body func()) {
	again, done := s.newLabel("strip"), s.newLabel("done")
	s.locate(s.spare, address{base: s.n, disp: -width})
	s.compare(s.i, s.spare)
	s.jump(greater, done)
	s.label(again)
	body()
	s.compute(add, s.i, immediate(width))
	s.compare(s.i, s.spare)
	s.jump(atMost, again)
	s.label(done)
}

// rest takes all that are left by vectors. The last few go under a mask where
// that is cheap, or else a lane at a time. They take the same instructions, so a
// result does not depend on its position.
func (s sweep) rest(body func()) {
	s.strips(s.lanes(), body)
	if s.set == avx512 {
		done := s.newLabel("done")
		s.compute(move, s.spare, s.n)
		s.compute(sub, s.spare, s.i)
		s.jump(equal, done)
		s.mask(s.spare)
		body()
		s.label(done)
	} else {
		s.extent = firstLane
		s.strips(1, body)
	}
	s.extent = allLanes
}

// mask limits loads and stores to so many lanes, and uses count up. NEON has no
// masks, and count must then be 1.
func (f *function) mask(count gpr) {
	if x, ok := f.dialect.(*x86); ok {
		x.setMask(count)
	} else {
		f.extent = firstLane
	}
}
