package shaders

import (
	"fmt"
	"strings"

	"github.com/spectro/spectro/internal/recipe"
)

// loads prints the first pass's reads from the arena.
func (g *generator) loads(slots []slot) {
	p, t := g.Passes[0], &g.text
	for n := range slots {
		slots[n].points = make([]string, p.Radix)
		for m := range p.Radix {
			slots[n].points[m] = fmt.Sprintf("x%s_%d", slots[n].name, m)
		}
	}
	if p.Width > 1 {
		g.wideLoads(slots)
		return
	}
	line := func(s slot) string {
		if g.Sink.Form == recipe.Pooled {
			return fmt.Sprintf("pooled_row(%s, turn)", s.line)
		}
		return s.line
	}
	each := func(keyword string, inside bool) {
		for _, s := range slots {
			for m, x := range s.points {
				if g.ChirpIn && (s.least+m*p.Count)*g.Stride >= g.Points {
					t.linef("%s%s = vec2f();", keyword, x) // Bluestein's padding
				} else {
					t.linef("%s%s = load(%s, %s, %t);", keyword, x, line(s), s.at(p, m), inside)
				}
			}
		}
	}
	if padded := g.Source.Form == recipe.Frames || g.Source.Form == recipe.Blocks; !padded || p.Order == recipe.Flat {
		each("let ", !padded)
		return
	}
	for _, s := range slots {
		for _, x := range s.points {
			t.linef("var %s = vec2f();", x)
		}
	}
	t.open(fmt.Sprintf("if is_inside(row_of(%s)) {", line(slots[0])))
	each("", true)
	t.depth--
	t.open("} else {")
	each("", false)
	t.close()
}

func (g *generator) wideLoads(slots []slot) {
	p := g.Passes[0]
	for n := 0; n < len(slots); n += p.Width {
		s := slots[n]
		for m := range p.Radix {
			wide := fmt.Sprintf("v%s_%d", s.name, m)
			g.text.linef("let %s = load(%s, %s);", wide, s.line, s.at(p, m))
			for v, each := range slots[n : n+p.Width] {
				g.text.linef("let %s = vec2f(%s.re[%d], %[2]s.im[%[3]d]);", each.points[m], wide, v)
			}
		}
	}
}

// An output is a finished value and its place in the line.
type output struct{ t, value string }

// outputs returns what a slot of the last pass has for the sink.
func (g *generator) outputs(s slot) []output {
	p := g.Passes[len(g.Passes)-1]
	if p.Role == recipe.Mirror {
		return []output{{s.j, s.points[0]}, {"POINTS - " + s.j, s.points[1]}}
	}
	var all []output
	for m := 0; m < p.Radix && (g.Reorder != nil || (s.least+m*p.Count)*g.Stride < g.wanted()); m++ {
		all = append(all, output{s.at(p, m), g.finished(s.line, s.at(p, m), s.points[m])})
	}
	return all
}

// stores prints the last pass's writes to the arena.
func (g *generator) stores(slots []slot) {
	width := g.width()
	g.text.linef("")
	for n := 0; n < len(slots); n += width {
		s := slots[n]
		g.guarded(func() {
			for m, o := range g.outputs(s) {
				switch {
				case g.untangles():
					g.text.linef("sink(row_of(%s), %s, %s);", s.line, o.t, o.value)
				case width == 1:
					g.text.linef("store(%s, %s, %s);", s.line, o.t, o.value)
				default:
					var re, im []string
					for _, each := range slots[n : n+width] {
						v := g.outputs(each)[m].value
						re, im = append(re, v+".x"), append(im, v+".y")
					}
					g.text.linef("store(%s, %s, Wide(%s), Wide(%s));", s.line, o.t, strings.Join(re, ", "), strings.Join(im, ", "))
				}
			}
		}, "is_live("+s.line+")", s.busy)
	}
}

// pooledMain prints the loop in which each line transforms its frames in turn,
// with the totals in registers.
func (g *generator) pooledMain() {
	t, last := &g.text, g.Passes[len(g.Passes)-1]
	t.linef("let first = group * LINES;")
	t.linef("if first >= p.lines { return; }")
	slots := g.deal(len(g.Passes) - 1)
	for n := range slots {
		slots[n].points = make([]string, last.Radix)
		for m := range g.outputs(slots[n]) {
			t.linef("var total%d_%d = 0.0;", n, m)
		}
	}
	t.open("for (var turn = 0u; turn < p.turns; turn++) {")
	slots = g.passes(slots)
	for n, s := range slots {
		g.guarded(func() {
			for m, o := range g.outputs(s) {
				t.linef("total%d_%d = pool(total%[1]d_%[2]d, %s, %s);", n, m, o.t, o.value)
			}
		}, "is_pooled("+s.line+", turn)")
	}
	t.linef("workgroupBarrier();")
	t.close()
	for n, s := range slots {
		g.guarded(func() {
			for m, o := range g.outputs(s) {
				t.linef("if %s < BINS { keep(%s, %[1]s, total%[3]d_%[4]d); }", o.t, s.line, n, m)
			}
		}, "("+s.line+" < p.lines)", s.busy)
	}
}
