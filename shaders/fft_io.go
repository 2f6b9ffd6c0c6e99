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
		if g.Need.Loops {
			return fmt.Sprintf("looped_row(%s, turn)", s.line)
		}
		return s.line
	}
	each := func(keyword string, inside bool) {
		for _, s := range slots {
			for m, x := range s.points {
				if g.isPadding(s, m) {
					t.linef("%s%s = vec2f();", keyword, x)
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
	g.paddedLoads(slots, line(slots[0]))
	t.close()
}

// paddedLoads fetches the points of a row that reaches past its signal. Few do, so
// this is a loop, which takes far less time to compile than a load for each point.
func (g *generator) paddedLoads(slots []slot, line string) {
	p, t := g.Passes[0], &g.text
	t.linef("var padded = array<vec2f, %d>();", p.Radix)
	for _, s := range slots {
		t.linef("for (var m = 0u; m < %du; m++) { padded[m] = load(%s, %s, m * %du, false); }", p.Radix, line, s.place, p.Count)
		for m, x := range s.points {
			if !g.isPadding(s, m) {
				t.linef("%s = padded[%d];", x, m)
			}
		}
	}
}

// isPadding reports whether point m of a slot of the first pass is one of Bluestein's zeros in every thread.
func (g *generator) isPadding(s slot, m int) bool {
	points, _ := g.Chirp()
	return g.ChirpIn && g.leastPoint(g.Passes[0], s, m) >= points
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
	p := g.lastPass()
	var all []output
	if g.untangles() {
		for _, pair := range binPairs(p, s) {
			high := point{"LAST_SPAN - " + pair.k.near, g.Points - g.lastSpan() - pair.k.far}
			all = append(all, output{pair.k, pair.name + ".low", pair.guard}, output{high, pair.name + ".high", pair.guard})
		}
		return all
	}
	for m := 0; m < p.Radix && g.leastPoint(p, s, m) < g.wanted(); m++ {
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
				case g.lastPass().Role == recipe.Reflected:
					others := g.outputs(slots[n+1])
					g.text.linef("sink_reflected(row_of(%s), %v, %s, %s);", s.line, o.t, o.value, others[len(others)-1-m].value)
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
