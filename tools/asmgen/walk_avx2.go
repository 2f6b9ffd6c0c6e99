package main

import (
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	lineFloats = 16
	// gatherAhead is how many turns on a gathering kernel prefetches. cpufft
	// makes its tables that much longer.
	gatherAhead = 4
)

// cursor is the register that moves through an array.
type cursor struct {
	needs
	array, stream, part string
	pointer             reg.Register
	onward              operand.Mem // from the end of an inner loop to the start of the next
}

// multiple is an odd multiple of a stream's stride.
type multiple struct {
	stream string
	times  int
}

// walker prints a kernel's loops as assembly.
type walker struct {
	*frame
	kernel  kernel
	walk    reg.Register
	cursors []cursor
	bases   map[string]reg.Register // by array
	strides map[string]reg.Register // by stream
	// The multiples wait in the frame, and come into temp one at a time. To
	// multiply in the loop would take a pipe from the butterflies: 15% of the
	// time of radix 8 on Ice Lake.
	multiples map[multiple]operand.Mem
	temp      reg.Register
	inTemp    multiple
}

func (k kernel) printAVX2(t *target) {
	t.function(k.name, "(w *walk)")
	w := &walker{frame: t.newFrame(), kernel: k, walk: t.integer("w"), temp: t.GP64()}
	w.prepare()

	outer, left := t.GP64(), t.GP64()
	t.MOVQ(w.field("walk_outer"), outer)
	t.Label("outer")
	t.MOVQ(w.field("walk_inner"), left)
	t.DECQ(left)
	t.JG(operand.LabelRef("turn"))
	t.Label("last")
	w.move("back", true)

	t.Label("turn")
	for stream := range strings.FieldsSeq(k.fetches) {
		w.prefetch(stream)
	}
	w.gather(0)
	w.printAVX2(k.body, false, w.address)
	w.move("step", false)
	t.DECQ(left)
	t.JG(operand.LabelRef("turn"))
	t.JE(operand.LabelRef("last"))
	for _, c := range w.cursors {
		t.ADDQ(c.onward, c.pointer)
	}
	t.DECQ(outer)
	t.JG(operand.LabelRef("outer"))
	t.ret()
}

func (w *walker) field(name string) operand.Mem {
	return operand.Mem{Symbol: operand.Symbol{Name: name}, Base: w.walk}
}

func (w *walker) of(stream, name string) operand.Mem {
	return w.field("(walk_" + stream + "+stream_" + name + ")")
}

// prepare chooses the registers, and loads what stays the same for the whole walk.
func (w *walker) prepare() {
	needs := w.kernel.needs()
	w.bases, w.strides, w.multiples = map[string]reg.Register{}, map[string]reg.Register{}, map[multiple]operand.Mem{}
	if needs["scale"].used || w.kernel.gathers { // a plain leaf scales as it gathers
		w.setParameter("scale", w.field("walk_scale"))
	}
	if needs["fixed"].used {
		w.bases["fixed"] = w.GP64()
		w.MOVQ(w.field("walk_fixed"), w.bases["fixed"])
	}
	for _, c := range []cursor{
		{array: "srcRe", stream: "src", part: "re"}, {array: "srcIm", stream: "src", part: "im"},
		{array: "dstRe", stream: "dst", part: "re"}, {array: "dstIm", stream: "dst", part: "im"},
		{array: "table", stream: "table", part: "re"},
	} {
		if c.needs, c.pointer = needs[c.array], w.GP64(); !c.used {
			continue
		}
		w.start(&c)
		w.cursors, w.bases[c.array] = append(w.cursors, c), c.pointer
		if c.strided && w.strides[c.stream] == nil {
			w.strides[c.stream] = w.GP64()
			w.MOVQ(w.of(c.stream, "stride"), w.strides[c.stream])
		}
	}
	if w.kernel.gathers {
		w.bases["srcRe"] = w.GP64()
	}
	for _, n := range describe(w.kernel.body, true) {
		if n.at.point == 0 {
			continue
		}
		m, _ := index(n.at)
		if _, ok := w.multiples[m]; !ok && m.times > 1 {
			w.multiples[m] = w.slot()
			w.IMUL3Q(operand.U8(m.times), w.strides[m.stream], w.temp)
			w.MOVQ(w.temp, w.multiples[m])
		}
	}
}

func (w *walker) start(c *cursor) {
	w.MOVQ(w.of(c.stream, c.part), c.pointer)
	w.MOVQ(w.of(c.stream, "step"), w.temp)
	w.IMULQ(w.field("walk_inner"), w.temp)
	w.SUBQ(w.of(c.stream, "back"), w.temp)
	if !c.backward {
		w.NEGQ(w.temp)
	}
	w.ADDQ(w.of(c.stream, "jump"), w.temp)
	c.onward = w.slot()
	w.MOVQ(w.temp, c.onward)
}

// index writes a point past the first as a multiple and what an address can
// scale it by: 1, 2, 4 or 8.
func index(at place) (m multiple, scale int) {
	scale = min(at.point&-at.point, 8)
	return multiple{at.array[:3], at.point / scale}, scale
}

func (w *walker) address(at place) operand.Mem {
	mem := operand.Mem{Base: w.bases[at.array], Disp: at.offset * floatBytes}
	if at.point == 0 {
		return mem
	}
	m, scale := index(at)
	mem.Index, mem.Scale = w.strides[m.stream], uint8(scale)
	if m.times > 1 {
		if mem.Index = w.temp; w.inTemp != m {
			w.inTemp = m
			w.MOVQ(w.multiples[m], w.temp)
		}
	}
	return mem
}

// move adds one of its stream's distances to each cursor, or takes it away.
func (w *walker) move(by string, back bool) {
	for _, c := range w.cursors {
		if c.backward != back {
			w.SUBQ(w.of(c.stream, by), c.pointer)
		} else {
			w.ADDQ(w.of(c.stream, by), c.pointer)
		}
	}
}

// gather points src at what the kernel will read so many turns on.
func (w *walker) gather(turns int) {
	if w.kernel.gathers {
		w.MOVQ(operand.Mem{Base: w.bases["table"], Disp: 8 * turns}, w.bases["srcRe"])
		w.ADDQ(w.cursors[0].pointer, w.bases["srcRe"])
	}
}

// prefetch asks for the lines that lie a stream's ahead from those of this turn.
func (w *walker) prefetch(stream string) {
	shift := func(mnemonic string) {
		for _, c := range w.cursors {
			if c.stream == stream {
				w.emit(mnemonic, w.of(stream, "ahead"), w.bases[c.array])
			}
		}
	}
	done := stream + "Fetched"
	w.CMPQ(w.of(stream, "ahead"), operand.U8(0))
	w.JE(operand.LabelRef(done))
	if stream == "src" {
		w.gather(gatherAhead)
	}
	shift("ADDQ")
	asked := map[place]bool{}
	for _, n := range describe(w.kernel.body, true) {
		line := place{array: n.at.array, point: n.at.point, offset: n.at.offset / lineFloats * lineFloats}
		if strings.HasPrefix(line.array, stream) && !asked[line] {
			asked[line] = true
			w.PREFETCHT1(w.address(line))
		}
	}
	shift("SUBQ")
	w.Label(done)
	w.inTemp = multiple{}
}
