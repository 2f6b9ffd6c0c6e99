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
		slots[n].namePoints(p.Radix)
	}
	if g.width() > 1 {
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
					t.linef("%s%s = load(%s, %v, %t);", keyword, x, line(s), s.at(p, m), inside)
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
	if p.Width > 1 {
		g.doubleLoads(slots, line(slots[0]))
	} else {
		each("", true)
	}
	t.depth--
	t.open("} else {")
	each("", false)
	t.close()
}

// doubleLoads fetches the points of two adjacent slots together.
func (g *generator) doubleLoads(slots []slot, line string) {
	for n := 0; n < len(slots); n += 2 {
		s := slots[n]
		for m, x := range s.points {
			g.text.linef("let v%s_%d = source2(row_of(%s), %v);", s.name, m, line, s.at(g.Passes[0], m))
			g.text.linef("%s = v%s_%d.xy; %s = v%[2]s_%[3]d.zw;", x, s.name, m, slots[n+1].points[m])
		}
	}
}

// wideLoads fetches the points of adjacent slots together, from split rows.
func (g *generator) wideLoads(slots []slot) {
	p := g.Passes[0]
	for n := 0; n < len(slots); n += p.Width {
		s := slots[n]
		for m := range p.Radix {
			wide := fmt.Sprintf("v%s_%d", s.name, m)
			g.text.linef("let %s = load(%s, %v);", wide, s.line, s.at(p, m))
			for v, each := range slots[n : n+p.Width] {
				g.text.linef("let %s = vec2f(%s.re[%d], %[2]s.im[%[3]d]);", each.points[m], wide, v)
			}
		}
	}
}

// An output is a finished value and its place in the line.
type output struct {
	t            point
	value, guard string
}

// outputs returns what a slot of the last pass has for the sink.
func (g *generator) outputs(s slot) []output {
	p := g.Passes[len(g.Passes)-1]
	var all []output
	if g.untangles() {
		for _, pair := range binPairs(p, s) {
			high := point{"0u - " + pair.k.near, g.Points - pair.k.far}
			all = append(all, output{pair.k, pair.name + ".low", pair.guard}, output{high, pair.name + ".high", pair.guard})
		}
		return all
	}
	for m := 0; m < p.Radix && (g.Reorder != nil || (s.least+m*p.Count)*g.Stride < g.wanted()); m++ {
		all = append(all, output{t: s.at(p, m), value: g.finished(s.line, s.at(p, m), s.points[m])})
	}
	return all
}

// stores prints the last pass's writes to the arena.
func (g *generator) stores(slots []slot) {
	width := g.width()
	g.text.linef("")
	for n := 0; n < len(slots); n += width {
		s := slots[n]
		if s.mirrors {
			continue
		}
		g.guarded(func() {
			for m, o := range g.outputs(s) {
				switch {
				case g.untangles():
					g.guarded(func() { g.text.linef("sink(row_of(%s), %v, %s);", s.line, o.t, o.value) }, o.guard)
				case width == 1:
					g.text.linef("store(%s, %v, %s);", s.line, o.t, o.value)
				default:
					var re, im []string
					for _, each := range slots[n : n+width] {
						v := g.outputs(each)[m].value
						re, im = append(re, v+".x"), append(im, v+".y")
					}
					g.text.linef("store(%s, %v, Wide(%s), Wide(%s));", s.line, o.t, strings.Join(re, ", "), strings.Join(im, ", "))
				}
			}
		}, "is_live("+s.line+")", s.busy)
	}
}

// pooledMain prints the loop in which each line transforms its frames in turn,
// with the totals in registers.
func (g *generator) pooledMain() {
	t, last := &g.text, g.Passes[len(g.Passes)-1]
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
				t.linef("total%d_%d = pool(total%[1]d_%[2]d, %v, %s);", n, m, o.t, o.value)
			}
		}, "is_pooled("+s.line+", turn)")
	}
	t.linef("workgroupBarrier();")
	t.close()
	for n, s := range slots {
		g.guarded(func() {
			for m, o := range g.outputs(s) {
				g.guarded(func() { t.linef("keep(%s, %s, total%d_%d);", s.line, plus(o.t.near, o.t.far), n, m) }, o.guard)
			}
		}, "("+s.line+" < p.lines)", s.busy)
	}
}
