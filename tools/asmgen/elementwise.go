package main

import (
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// elementwise is an exported function of package vec that runs a body over
// slices of one length. The last few elements take the same instructions as the
// rest, a lane at a time, so that a result does not depend on its position.
type elementwise struct {
	name, doc  string
	slices     string // the names of the []float32 arguments, with spaces between
	parameters string // the names of the float32 arguments that follow
	body       func(*program)
}

// get and set read and write the current element of a slice.
func (p *program) get(slice string) *node    { return p.load(in(slice, 0)) }
func (p *program) set(slice string, v *node) { p.store(in(slice, 0), v) }

// unrollBelow is the size of body, in operations, whose loop overhead matters.
const unrollBelow = 8

func (e elementwise) print(t *target) {
	slices, parameters := strings.Fields(e.slices), strings.Fields(e.parameters)
	list, floats, passed := strings.Join(slices, ", "), "", ""
	if len(parameters) > 0 {
		passed = ", " + strings.Join(parameters, ", ")
		floats = passed + " float32"
	}
	name := strings.ToLower(e.name[:1]) + e.name[1:]

	t.printf("// %[1]s %s\nfunc %[1]s(%[3]s []float32%s) {", e.name, e.doc, list, floats)
	for _, s := range slices[1:] {
		t.printf("mustMatch(len(%s), len(%s))", slices[0], s)
	}
	t.printf("if AVX2 {\nfor i := 0; i < len(%s); i += piece {", slices[0])
	t.printf("%sAVX2(&%s[i], min(piece, len(%s)-i)%s)\n}\nreturn\n}", name, strings.Join(slices, "[i], &"), slices[0], passed)
	t.printf("for i := range %s {", slices[0])
	t.printPlain(e.body, func(at place) string { return at.array + "[i]" })
	t.printf("}\n}\n")

	t.function(name, "("+list+" *float32, n int"+floats+")")
	f := t.newFrame()
	for _, parameter := range parameters {
		f.setParameter(parameter, t.Load(t.Param(parameter), reg.X0))
	}
	base := map[string]reg.Register{}
	for _, s := range slices {
		base[s] = t.integer(s)
	}
	i, n := t.counter(), t.integer("n")
	widths := []int{4 * lanes, lanes, 1}
	if len(describe(e.body, true)) >= unrollBelow {
		widths = widths[1:]
	}
	for _, width := range widths {
		t.strips(i, n, width, func() {
			for first := 0; first < width; first += lanes {
				f.printAVX2(e.body, width == 1, func(at place) operand.Mem {
					return element(base[at.array], i).Offset(first * floatBytes)
				})
			}
		})
	}
	t.ret()
}
