package main

import (
	"fmt"
	"strings"
)

const (
	lineBytes = 64
	// gatherAhead is how many turns on a gathering kernel prefetches. cpufft
	// makes its tables that much longer.
	gatherAhead = 4
)

// cursor is the register that moves through an array.
type cursor struct {
	needs
	array, part string
	pointer     gpr
	start       address // holds where the inner loop began
}

// multiple is an odd multiple of a stream's stride.
type multiple struct {
	stream string
	times  int
}

// walker prints a kernel's loops as assembly.
type walker struct {
	*function
	member  member
	walk    gpr
	cursors []cursor
	bases   map[string]gpr // by array
	// The multiples that have no register wait in the frame, and come into temp
	// one at a time. To multiply in the loop would take a pipe from the
	// butterflies: 15% of the time of radix 8 on Ice Lake.
	multiples map[multiple]operand
	temp      gpr
	inTemp    multiple
}

// printAssembly returns an estimate of the cycles that a turn takes.
func (m member) printAssembly(f *function) (cycles float64) {
	w := &walker{function: f, member: m, walk: f.integer("w"), temp: f.register()}
	outer, left := f.holding(w.field("outer")), f.register()
	w.prepare()
	f.hoist(m.program)
	f.label("outer")
	f.compute(move, left, w.field("inner"))
	f.countDown(left)
	f.jump(greater, "turn")
	f.label("last")
	w.move("back", true)

	f.label("turn")
	for stream := range strings.FieldsSeq(m.fetches) {
		w.prefetch(stream)
	}
	before := len(f.lines)
	w.gather(0)
	f.print(w.point, m.program)
	w.move("step", false)
	f.countDown(left)
	f.jump(greater, "turn")
	cycles = f.estimate(len(f.lines) - before)
	f.jump(equal, "last")
	f.countDown(outer)
	f.jump(equal, "done")
	w.nextOuter()
	f.jump(always, "outer")
	f.label("done")
	return cycles
}

// estimate returns the cycles for so many instructions, among which is all of the
// function's arithmetic. The weights fit the passes of AVX2 on Ice Lake in the
// first-level cache. AVX-512 has one pipe fewer.
func (f *function) estimate(instructions int) float64 {
	arithmetic := 0.4
	if f.set == avx512 {
		arithmetic = 0.5
	}
	return arithmetic*float64(f.arithmetic) + 0.2*float64(instructions-f.arithmetic)
}

func (w *walker) field(name string) address {
	return address{symbol: fmt.Sprint("walk", 8*w.size, "_", name), base: w.walk}
}

func (w *walker) of(stream, name string) address {
	at, owner := w.field(stream), "stream"
	if name == "re" || name == "im" { // which come first
		owner = "parts"
	}
	at.symbol = fmt.Sprint("(", at.symbol, "+", owner, 8*w.size, "_", name, ")")
	return at
}

// prepare chooses the registers, and loads what stays the same for the whole walk.
func (w *walker) prepare() {
	needs := w.member.needs()
	w.bases, w.multiples = map[string]gpr{}, map[multiple]operand{}
	for _, parameter := range []string{"scale", "flip"} {
		if needs[parameter].used {
			w.setParameter(parameter, w.field(parameter))
		}
	}
	for _, c := range []cursor{
		{array: "srcRe", part: "re"}, {array: "srcIm", part: "im"}, {array: "dstRe", part: "re"}, {array: "dstIm", part: "im"},
		{array: "table", part: "re"}, {array: "fixed", part: "re"},
	} {
		if c.needs = needs[c.array]; c.used {
			w.start(c)
		}
	}
	if w.member.gathers {
		w.bases["srcRe"] = w.register()
	}
	for _, n := range w.describe(w.member.program) {
		if n.at.point == 0 {
			continue
		}
		if m, _ := index(n.at); w.multiples[m] == nil {
			if unit := w.multiples[multiple{m.stream, 1}].(gpr); len(w.free) > 0 {
				w.multiples[m] = w.times(w.register(), unit, m.times)
			} else {
				w.multiples[m] = w.saved(w.times(w.temp, unit, m.times))
			}
		}
	}
}

// times prints dst = k·src, and returns dst.
func (w *walker) times(dst, src gpr, k int) gpr {
	if k == 3 || k == 5 || k == 9 {
		w.locate(dst, address{base: src, index: src, scale: k - 1})
	} else {
		w.compute(move, dst, src)
		w.compute(mul, dst, immediate(k))
	}
	return dst
}

// saved returns a place in the frame that holds what r does now.
func (w *walker) saved(r gpr) address {
	at := w.slot()
	w.save(at, r)
	return at
}

func (w *walker) start(c cursor) {
	s := stream(c.array)
	c.pointer = w.holding(w.of(s, c.part))
	c.start = w.saved(c.pointer)
	w.cursors, w.bases[c.array] = append(w.cursors, c), c.pointer
	if unit := (multiple{s, 1}); c.strided && w.multiples[unit] == nil {
		w.multiples[unit] = w.holding(w.of(s, "stride"))
	}
}

// nextOuter moves the cursors to the start of the next inner loop.
func (w *walker) nextOuter() {
	for _, c := range w.cursors {
		w.compute(move, c.pointer, c.start)
		w.compute(add, c.pointer, w.of(stream(c.array), "jump"))
		w.save(c.start, c.pointer)
	}
}

// index writes a point past the first as a multiple and what an address can
// scale it by: 1, 2, 4 or 8.
func index(at place) (m multiple, scale int) {
	scale = min(at.point&-at.point, 8)
	return multiple{stream(at.array), at.point / scale}, scale
}

func (w *walker) point(at place) address {
	if at.point == 0 {
		return address{base: w.bases[at.array]}
	}
	m, scale := index(at)
	r, ok := w.multiples[m].(gpr)
	if !ok {
		if r = w.temp; w.inTemp != m {
			w.inTemp = m
			w.compute(move, w.temp, w.multiples[m])
		}
	}
	return address{base: w.bases[at.array], index: r, scale: scale}
}

// move adds one of its stream's distances to each cursor, or takes it away.
func (w *walker) move(by string, back bool) {
	for _, c := range w.cursors {
		operation := add
		if c.backward != back {
			operation = sub
		}
		w.compute(operation, c.pointer, w.of(stream(c.array), by))
	}
}

// gather points src at what the kernel will read so many turns on.
func (w *walker) gather(turns int) {
	if w.member.gathers {
		w.compute(move, w.bases["srcRe"], address{base: w.bases["table"], disp: 8 * turns})
		w.compute(add, w.bases["srcRe"], w.cursors[0].pointer)
	}
}

// prefetch asks for the lines that lie a stream's ahead from those of this turn.
func (w *walker) prefetch(s string) {
	shift := func(operation string) {
		for _, c := range w.cursors {
			if stream(c.array) == s {
				w.compute(operation, w.bases[c.array], w.of(s, "ahead"))
			}
		}
	}
	done := s + "Fetched"
	w.compute(move, w.temp, w.of(s, "ahead"))
	w.compare(w.temp, immediate(0))
	w.jump(equal, done)
	if s == "src" {
		w.gather(gatherAhead)
	}
	shift(add)
	asked := map[place]bool{}
	for _, n := range w.describe(w.member.program) {
		line := place{array: n.at.array, point: n.at.point, offset: n.at.offset * w.size / lineBytes}
		if stream(line.array) == s && !asked[line] {
			asked[line] = true
			w.function.prefetch(w.point(line).plus(line.offset * lineBytes))
		}
	}
	shift(sub)
	w.label(done)
	w.inTemp = multiple{}
}
