package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// kernel is a body inside the two loops that cpufft's walk describes. Its
// arrays are "table", and "srcRe", "srcIm", "dstRe" and "dstIm".
type kernel struct {
	name, doc string
	body      func(*program)
	// gathers: the table holds an int for each turn, a further offset of src.
	gathers bool
	// converges: point 1 moves down as point 0 moves up.
	converges bool
}

// needs lists the arrays and parameters that a kernel uses.
func (k kernel) needs() map[string]bool {
	used := map[string]bool{"table": k.gathers}
	for _, n := range describe(k.body, false) {
		used[n.at.array] = true
	}
	return used
}

// print prints a kernel in both languages, and a function that runs the better.
func (k kernel) print(t *target) {
	t.printf("// %s %s", k.name, k.doc)
	t.printf("func %[1]s(w *walk) {\nif vec.AVX2 {\n%[1]sAVX2(w)\n} else {\n%[1]sPlain(w)\n}\n}\n", k.name)
	k.printPlain(t)
	k.printAVX2(t)
}

func (k kernel) printPlain(t *target) {
	used := k.needs()
	t.printf("func %sPlain(w *walk) {", k.name)
	if used["scale"] {
		t.printf("scale := w.scale")
	}
	t.printf("for o := range w.outer {\nfor i := range w.inner {")
	if used["table"] {
		t.printf("table, _ := w.table.turn(o, i, w.inner)")
	}
	for _, side := range []string{"src", "dst"} {
		im := "_"
		if used[side+"Im"] {
			im = side + "Im"
		}
		t.printf("%[1]sRe, %[2]s := w.%[1]s.turn(o, i, w.inner)", side, im)
		if k.converges {
			t.printf("%[1]sStride := w.%[1]s.stride - 2*i*w.%[1]s.step", side)
		} else {
			t.printf("%[1]sStride := w.%[1]s.stride", side)
		}
	}
	if k.gathers {
		t.printf("srcRe, srcIm = gather(srcRe, table), gather(srcIm, table)")
	}
	t.printf("for l := range lanes {")
	t.printPlain(k.body, func(at place) string {
		var terms []string
		term := func(factor int, of string) {
			if factor != 0 {
				terms = append(terms, strings.TrimPrefix(fmt.Sprint(factor, of), "1*"))
			}
		}
		stride := "*" + at.array[:3] + "Stride"
		term(at.point, stride)
		if at.across {
			term(1, "*l"+stride)
		}
		term(at.pitch*floatBytes, "*l")
		term(at.offset*floatBytes, "")
		if terms == nil {
			terms = []string{"0"}
		}
		return fmt.Sprintf("*at(%s, %s)", at.array, strings.ReplaceAll(strings.Join(terms, "+"), "+-", "-"))
	})
	t.printf("}\n}\n}\n}\n")
}

// cursor is a stream's registers.
type cursor struct {
	name     string
	pointers []reg.Register // re, then im if it is used
	stride   reg.Register
	multiple reg.Register // times·stride
	times    int
}

// point addresses a point. An index may be scaled by 1, 2, 4 or 8, which leaves
// an odd multiple of the stride to compute.
func (c *cursor) point(t *target, part, point int) operand.Mem {
	at := operand.Mem{Base: c.pointers[part]}
	if point == 0 {
		return at
	}
	at.Index, at.Scale = c.stride, uint8(min(point&-point, 8))
	if odd := point / int(at.Scale); odd > 1 {
		if c.times != odd {
			c.times = odd
			t.IMUL3Q(operand.U8(odd), c.stride, c.multiple)
		}
		at.Index = c.multiple
	}
	return at
}

func (k kernel) printAVX2(t *target) {
	used := k.needs()
	t.function(k.name, "(w *walk)")
	f := t.newFrame()
	w := t.integer("w")
	field := func(name string) operand.Mem { return operand.Mem{Symbol: operand.Symbol{Name: name}, Base: w} }
	of := func(c *cursor, name string) operand.Mem { return field("(walk_" + c.name + "+stream_" + name + ")") }
	if used["scale"] {
		f.setParameter("scale", field("walk_scale"))
	}

	temp := t.GP64()
	var cursors []*cursor
	byName := map[string]*cursor{}
	for _, name := range []string{"src", "dst", "table"} {
		c := &cursor{name: name, pointers: []reg.Register{t.GP64()}, stride: t.GP64(), multiple: t.GP64()}
		if used[name+"Im"] {
			c.pointers = append(c.pointers, t.GP64())
		}
		if name != "table" || used[name] {
			cursors, byName[name[:3]] = append(cursors, c), c
		}
	}
	move := func(mnemonic, by string) {
		for _, c := range cursors {
			for _, pointer := range c.pointers {
				t.emit(mnemonic, of(c, by), pointer)
			}
		}
	}

	outer, left := t.counter(), t.GP64()
	t.Label("outer")
	for _, c := range cursors {
		t.MOVQ(of(c, "jump"), temp)
		t.IMULQ(outer, temp)
		for part, pointer := range c.pointers {
			t.MOVQ(of(c, []string{"re", "im"}[part]), pointer)
			t.ADDQ(temp, pointer)
		}
		if c.name != "table" {
			t.MOVQ(of(c, "stride"), c.stride)
		}
	}
	t.MOVQ(field("walk_inner"), left)
	t.CMPQ(left, operand.U8(1))
	t.JG(operand.LabelRef("turn"))
	t.Label("last")
	move("SUBQ", "back")

	t.Label("turn")
	shift := func(mnemonic string) {
		for _, pointer := range byName["src"].pointers {
			t.emit(mnemonic, operand.Mem{Base: byName["tab"].pointers[0]}, pointer)
		}
	}
	if k.gathers {
		shift("ADDQ")
	}
	f.printAVX2(k.body, false, func(at place) operand.Mem {
		part := 0
		if strings.HasSuffix(at.array, "Im") {
			part = 1
		}
		return byName[at.array[:3]].point(t, part, at.point).Offset(at.offset * floatBytes)
	})
	if k.gathers {
		shift("SUBQ")
	}
	move("ADDQ", "step")
	if k.converges {
		t.SUBQ(operand.U8(2*vectorBytes), byName["src"].stride)
		t.SUBQ(operand.U8(2*vectorBytes), byName["dst"].stride)
	}
	t.DECQ(left)
	t.CMPQ(left, operand.U8(1))
	t.JG(operand.LabelRef("turn"))
	t.JE(operand.LabelRef("last"))
	t.INCQ(outer)
	t.CMPQ(outer, field("walk_outer"))
	t.JL(operand.LabelRef("outer"))
	t.ret()
}
