package main

import (
	"fmt"
	"strings"
)

// kernel is a body inside the two loops that cpufft's walk describes. Its
// arrays are "table", "fixed", "srcRe", "srcIm", "dstRe" and "dstIm".
type kernel struct {
	name, doc string
	body      func(*program)
	// gathers: the table holds an int for each turn, a further offset of src.
	gathers bool
	radix   int // in a family
	// fetches names the streams whose ahead the assembly heeds, with spaces between.
	fetches string
}

// needs says what a kernel asks of an array or a parameter.
type needs struct {
	used     bool
	strided  bool // it has more than one point
	backward bool
}

func (k kernel) needs() map[string]needs {
	all := map[string]needs{"table": {used: k.gathers}}
	for _, n := range describe(k.body, false) {
		old := all[n.at.array]
		all[n.at.array] = needs{true, old.strided || n.at.point > 0 || n.at.across, n.at.pitch < 0}
	}
	return all
}

// print prints a kernel in both languages, and a function that runs the better.
func (k kernel) print(t *target) {
	t.printf("// %s %s", k.name, k.doc)
	t.printf("func %[1]s(w *walk) {\nif vec.AVX2 {\n%[1]sAVX2(w)\n} else {\n%[1]sPlain(w)\n}\n}\n", k.name)
	k.printPlain(t)
	k.printAVX2(t)
}

func (k kernel) printPlain(t *target) {
	needs := k.needs()
	t.printf("func %sPlain(w *walk) {", k.name)
	for _, name := range []string{"scale", "fixed"} {
		if needs[name].used {
			t.printf("%[1]s := w.%[1]s", name)
		}
	}
	streams := []string{"src", "dst"}
	if needs["table"].used {
		streams = append(streams, "table")
	}
	each := func(format string) {
		for _, stream := range streams {
			t.printf(format, stream)
		}
	}
	t.printf("for o := range w.outer {")
	each("%[1]sAt := o * w.%[1]s.jump")
	t.printf("for left := w.inner; left > 0; left-- {\nif left == 1 {")
	each("%[1]sAt -= w.%[1]s.back")
	t.printf("}")
	if needs["table"].used {
		t.printf("table := unsafe.Add(w.table.re, tableAt)")
	}
	for _, side := range streams[:2] {
		t.printf("%[1]sRe := unsafe.Add(w.%[1]s.re, %[1]sAt)", side)
		if im := needs[side+"Im"]; im.backward {
			t.printf("%[1]sIm := unsafe.Add(w.%[1]s.im, 2*o*w.%[1]s.jump-%[1]sAt)", side)
		} else if im.used {
			t.printf("%[1]sIm := unsafe.Add(w.%[1]s.im, %[1]sAt)", side)
		}
		if needs[side+"Re"].strided {
			t.printf("%[1]sStride := w.%[1]s.stride", side)
		}
	}
	each("%[1]sAt += w.%[1]s.step")
	if k.gathers {
		t.printf("srcRe = gather(srcRe, table, %d, w.scale)", k.radix)
	}
	t.printf("for l := range lanes {")
	t.printPlain(k.body, spell)
	t.printf("}\n}\n}\n}\n")
}

// spell gives lane l of a place in Go.
func spell(at place) string {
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
}
