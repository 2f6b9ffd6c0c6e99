package shaders

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spectro/spectro/internal/butterfly"
	"github.com/spectro/spectro/internal/recipe"
)

// butterflies prints a function for each radix that the passes use.
func (g *generator) butterflies() {
	var done []int
	for _, p := range g.Passes {
		if p.Role != recipe.Mirror && p.Radix > 1 && !slices.Contains(done, p.Radix) {
			done = append(done, p.Radix)
			g.butterfly(butterfly.New(p.Radix))
		}
	}
}

func (g *generator) butterfly(b butterfly.Program) {
	name := func(value int) string {
		if value < b.Radix {
			return fmt.Sprint("x", value)
		}
		return fmt.Sprint("t", value-b.Radix)
	}
	inputs, outputs := make([]string, b.Radix), make([]string, b.Radix)
	for m := range b.Radix {
		inputs[m], outputs[m] = name(m)+": vec2f", name(b.Out[m])
	}
	g.text.linef("")
	g.text.open(fmt.Sprintf("fn dft%d(%s) -> array<vec2f, %[1]d> {", b.Radix, strings.Join(inputs, ", ")))
	for i, s := range b.Steps {
		term := name(s.B)
		if s.Turn {
			term = "times_i(" + term + ")"
		}
		if k := math.Abs(s.K); k != 1 {
			term = literal(k) + " * " + term
		}
		switch {
		case s.A != butterfly.None && s.K < 0:
			term = name(s.A) + " - " + term
		case s.A != butterfly.None:
			term = name(s.A) + " + " + term
		case s.K < 0:
			term = "-" + term
		}
		g.text.linef("let t%d = %s;", i, term)
	}
	g.text.linef("return array<vec2f, %d>(%s);", b.Radix, strings.Join(outputs, ", "))
	g.text.close()
}
