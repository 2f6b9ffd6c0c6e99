package main

import "strings"

// elementwise is an exported function of package vec that runs a body over
// slices of one length.
type elementwise struct {
	name, doc  string
	slices     string // the names of the []float32 arguments, with spaces between
	parameters string // the names of the float32 arguments that follow
	body       func(*program)
}

// get and put read and write the current element of a slice.
func (p *program) get(slice string) *node    { return p.load(in(slice, 0)) }
func (p *program) put(slice string, v *node) { p.store(in(slice, 0), v) }

// unrollBelow is the size of body, in operations, whose loop overhead matters.
const unrollBelow = 8

func (e elementwise) print(t *target) {
	slices, parameters := strings.Fields(e.slices), strings.Fields(e.parameters)
	list, floats, passed := strings.Join(slices, ", "), "", ""
	if len(parameters) > 0 {
		passed = ", " + strings.Join(parameters, ", ")
		floats = passed + " float32"
	}
	name, length, out := strings.ToLower(e.name[:1])+e.name[1:], "len("+slices[0]+")", &t.common

	out.line("// ", e.name, " ", e.doc, "\nfunc ", e.name, "(", list, " []float32", floats, ") {")
	for _, s := range slices[1:] {
		out.line("mustMatch(", length, ", len(", s, "))")
	}
	out.line("if Active != Plain {\nfor i := 0; i < ", length, "; i += piece {")
	out.line(name, "Vector(&", strings.Join(slices, "[i], &"), "[i], min(piece, ", length, "-i)", passed, ")\n}\nreturn\n}")
	out.line("for i := range ", slices[0], " {")
	out.printPlain(shape{plain, single}.describe(e.body), func(at place) string { return at.array + "[i]" })
	out.line("}\n}\n")

	t.vectorLoop(name, list+" *float32, n int"+floats, func(f *function) {
		for _, parameter := range parameters {
			f.setParameter(parameter, f.arguments[parameter])
		}
		s, all := f.newSweep(f.integer("n")), arrays{}
		for _, slice := range slices {
			all[slice] = f.element(f.integer(slice), s.i)
		}
		if len(f.describe(e.body)) < unrollBelow {
			const vectors = 4
			s.strips(vectors*f.lanes(), func() {
				for v := range vectors {
					f.print(func(at place) address { return all.locate(at).plus(v * f.bytes) }, e.body)
				}
			})
		}
		s.rest(func() { f.print(all.locate, e.body) })
	})
}
