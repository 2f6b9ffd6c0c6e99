package main

import (
	"fmt"
	"slices"
	"strings"
)

// kernel is a body inside the two loops that cpufft's walk describes. Its
// arrays are "table", "fixed", "srcRe", "srcIm", "dstRe" and "dstIm".
type kernel struct {
	name, doc string
	// radices says for which a shape has the kernel. One that has no radix has 0.
	radices func(shape) []int
	body    func(p *program, radix int)
	// gathers: the table holds an int for each turn, a further offset of src.
	gathers bool
	// fetches names the streams whose ahead the assembly heeds, and opposed those
	// whose im moves down, with spaces between.
	fetches, opposed string
}

// A member is a kernel of one radix and shape.
type member struct {
	kernel
	shape
	radix int
}

func (m member) program(p *program) { m.body(p, m.radix) }

// stream returns the stream of an array.
func stream(array string) string {
	return strings.TrimSuffix(strings.TrimSuffix(array, "Re"), "Im")
}

// needs says what a kernel asks of an array or a parameter.
type needs struct {
	used     bool
	strided  bool // it has more than one point
	backward bool
}

func (m member) needs() map[string]needs {
	all := map[string]needs{"table": {used: m.gathers}}
	for _, n := range m.describe(m.program) {
		array := n.at.array
		all[array] = needs{true, all[array].strided || n.at.point > 0, strings.HasSuffix(array, "Im") && strings.Contains(m.opposed, stream(array))}
	}
	return all
}

// printKernels prints every kernel for every shape, and a kit of them for each.
func printKernels(t *target, kernels []kernel) {
	const importVec = "import \"github.com/spectro/spectro/internal/vec\"\n"
	t.other.line(importVec)
	for _, l := range t.listings {
		l.inGo.line(importVec)
	}
	t.common.line("const (\n_ kernel = iota")
	for _, k := range kernels {
		t.common.line("// ", k.name, "Kernel ", k.doc, "\n", k.name, "Kernel")
	}
	t.common.line("kernels\n)\n")
	for _, size := range []int{single, double} {
		t.common.line(fmt.Sprintf("var plain%d = kit[float%[1]d]%s\n", 8*size, printKit(t, shape{plain, size}, kernels)))
		kits := map[string]string{}
		for _, s := range vectorSets {
			kits[s.arch] += "vec." + s.name + ": " + printKit(t, shape{s, size}, kernels) + ",\n"
		}
		variable := fmt.Sprintf("var vector%d = [vec.Sets]*kit[float%[1]d]", 8*size)
		for arch, l := range t.listings {
			l.inGo.line(variable, "{\n", kits[arch], "}\n")
			l.inGo.line(fmt.Sprintf("// The assembly finds fields by these names.\ntype (\nwalk%d walk[float%[1]d]\nstream%[1]d stream[float%[1]d]\nparts%[1]d parts[float%[1]d]\n)\n", 8*size))
		}
		t.other.line(variable, "{}\n")
	}
}

// printKit prints a shape's kernels, and returns the literal that lists them.
// Plain Go is generic, so one function serves both precisions.
func printKit(t *target, s shape, kernels []kernel) string {
	var kit source
	kit.line(fmt.Sprintf("{\nlanes: %d,\nloops: [kernels][]loop[%s]{", s.lanes(), s.float()))
	for _, k := range kernels {
		var entries source
		for _, radix := range k.radices(s) {
			m, name, cycles := member{k, s, radix}, strings.TrimSuffix(fmt.Sprint(k.name, "R", radix), "R0")+s.name, 0.0
			if s.set == plain {
				if cycles = m.plainCycles(); s.size == double || !slices.Contains(k.radices(shape{plain, double}), radix) {
					m.printPlain(&t.common, name)
				}
				name += "[" + s.float() + "]"
			} else {
				name += fmt.Sprint("F", 8*s.size)
				t.assemble(name, "w *walk["+s.float()+"]", []shape{s}, func(f *function) { cycles = m.printAssembly(f) })
			}
			entries.line(fmt.Sprintf("%d: {%s, %.1f},", radix, name, cycles))
		}
		if entries.Len() > 0 {
			kit.line(k.name, "Kernel: {\n", entries.String(), "},")
		}
	}
	return kit.String() + "},\n}"
}

// plainCycles estimates a turn, allowing for what the compiler adds to a large one.
func (m member) plainCycles() float64 {
	return 6 + float64(len(m.describe(m.program)))*(0.4+0.02*float64(m.radix))
}

func (m member) printPlain(out *source, name string) {
	needs := m.needs()
	out.line("func ", name, "[T float](w *walk[T]) {")
	for _, parameter := range []string{"scale", "flip"} {
		if needs[parameter].used {
			out.line(parameter, " := w.", parameter)
		}
	}
	streams := []string{"src", "dst"}
	if needs["table"].used {
		streams = append(streams, "table")
	}
	each := func(statement string) {
		for _, s := range streams {
			out.line(strings.ReplaceAll(statement, "#", s))
		}
	}
	out.line("for o := range w.outer {")
	each("#At := o * w.#.jump")
	out.line("for range w.inner {") // one lane always comes out even, so nothing is pulled back
	for _, array := range []string{"table", "srcRe", "srcIm", "dstRe", "dstIm"} {
		s, pointer := stream(array), "unsafe.Add(w.#.re, #At)"
		switch {
		case !needs[array].used:
			continue
		case needs[array].backward:
			pointer = "unsafe.Add(w.#.im, 2*o*w.#.jump-#At)"
		case strings.HasSuffix(array, "Im"):
			pointer = "unsafe.Add(w.#.im, #At)"
		case array == "srcRe" && m.gathers:
			pointer = "unsafe.Add(w.#.re, #At+*(*int)(table))"
		}
		out.line(array, " := ", strings.ReplaceAll(pointer, "#", s))
		if needs[array].strided && !strings.HasSuffix(array, "Im") {
			out.line(s, "Stride := w.", s, ".stride")
		}
	}
	each("#At += w.#.step")
	out.printPlain(m.describe(m.program), spell)
	out.line("}\n}\n}\n")
}

// spell gives a place in Go. It calls no function, since each would cost a generic one a dictionary.
func spell(at place) string {
	var terms []string
	for _, term := range []struct {
		factor int
		of     string
	}{{at.point, stream(at.array) + "Stride"}, {at.offset, "int(unsafe.Sizeof(w.scale))"}} {
		if term.factor != 0 {
			terms = append(terms, strings.TrimPrefix(fmt.Sprint(term.factor, "*", term.of), "1*"))
		}
	}
	if terms == nil {
		return "*(*T)(" + at.array + ")"
	}
	return fmt.Sprintf("*(*T)(unsafe.Add(%s, %s))", at.array, strings.Join(terms, "+"))
}

// Lists of radices.

func everywhere(shape) []int { return []int{0} }

// only gives radices to the shapes that satisfy a condition.
func only(condition func(shape) bool, radices ...int) func(shape) []int {
	return func(s shape) []int {
		if condition(s) {
			return radices
		}
		return nil
	}
}

func singleOnly(radices func(shape) []int) func(shape) []int {
	return func(s shape) []int { return only(func(s shape) bool { return s.size == single }, radices(s)...)(s) }
}

func isVector(s shape) bool { return s.set != plain }
func isDouble(s shape) bool { return s.size == double }

func isWidest(s shape) bool { return s == shape{avx512, single} }

// isNarrow says whether a shape takes batches of short rows.
func isNarrow(s shape) bool { return isVector(s) && s.set != avx512 && s.size == single }
