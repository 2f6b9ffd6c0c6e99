package shaders

import (
	"fmt"

	"github.com/spectro/spectro/internal/recipe"
)

// A slot is one of a thread's butterflies in one pass. Its fields are WGSL expressions.
type slot struct {
	name    string // the suffix of its variables
	local   string // its line within the workgroup
	line    string // its line within the batch
	j       string // its number in the line
	place   string // where its first point lies at the ends: j, unless the pass is turned
	least   int    // a lower bound of place
	busy    string // whether the thread has this butterfly at all; empty if always
	phase   string // slots of a pass with equal phases have equal twiddles
	mirrors bool   // it is the second of a pair
	points  []string
}

// A point is a place in a line: a WGSL expression plus a constant.
type point struct {
	near string
	far  int
}

// String returns the two as arguments.
func (t point) String() string { return fmt.Sprintf("%s, %du", t.near, t.far) }

// at returns the place in the line of the slot's point m, going into the pass.
func (s slot) at(p recipe.Pass, m int) point { return point{s.place, m * p.Count} }

// namePoints gives the slot's inputs their names.
func (s *slot) namePoints(radix int) {
	s.points = make([]string, radix)
	for m := range s.points {
		s.points[m] = fmt.Sprintf("x%s_%d", s.name, m)
	}
}

// deal prints which butterflies of pass i fall to the thread. One without a butterfly
// of its own works on whatever lies past the last, so that only stores need a guard.
//
// It must not be given min(j, last) instead. NVIDIA's driver 580 recomputes that value to
// save a register, and in a kernel for 15625 points was seen to read it from a stale one.
func (g *generator) deal(i int) []slot {
	p, t := g.Passes[i], &g.text
	lane := "lid % " + fmt.Sprint(g.Lanes, "u")
	switch p.Order {
	case recipe.Along:
		t.linef("let line%d = lid / %du;", i, g.Lanes)
	case recipe.Across:
		t.linef("let line%d = lid %% LINES;", i)
		lane = "lid / LINES"
	case recipe.Flat:
		lane = "lid"
	}
	if p.Width > 1 {
		lane += fmt.Sprintf(" * %du", p.Width)
	}
	t.linef("let j%d = %s;", i, lane)

	step, count := g.Lanes*p.Width, p.Count
	if p.Order == recipe.Flat {
		step, count = step*g.Lines, count*g.Lines
	}
	if p.Role.InPairs() {
		count = (count + 1) / 2
	}
	var slots []slot
	for offset := 0; offset < count; offset += step {
		s := slot{local: fmt.Sprint("line", i), j: plus(fmt.Sprint("j", i), offset), least: offset}
		name := fmt.Sprintf("%d_%d", i, len(slots))
		if offset+step > count {
			s.busy = fmt.Sprintf("(%s < %du)", s.j, count)
		}
		if p.Order == recipe.Flat {
			t.linef("let line%s = (%s) / %du;", name, s.j, p.Count)
			s.local, s.j, s.least = "line"+name, fmt.Sprintf("(%s) %% %du", s.j, p.Count), 0
		}
		s.line = "first + " + s.local
		for v := range p.Width {
			each := s
			each.name = fmt.Sprintf("%d_%d", i, len(slots))
			each.phase = each.name
			if p.Order != recipe.Flat && s.busy == "" {
				each.phase = fmt.Sprint((offset + v) % p.Stride)
			}
			if each.j = plus(s.j, v); each.j != fmt.Sprint("j", i) {
				t.linef("let j%s = %s;", each.name, each.j)
				each.j = "j" + each.name
			}
			if each.place = each.j; p.Turn > 0 {
				each.j, each.phase = "turned"+each.name, fmt.Sprint(offset)
				t.linef("let %s = %s;", each.j, index{each.place, p.Count}.turned(p.Turn, 1))
			}
			if slots = append(slots, each); p.Role.InPairs() {
				slots = append(slots, g.partner(p, each, fmt.Sprintf("%d_%d", i, len(slots))))
			}
		}
	}
	return slots
}

// guarded prints body under the conditions that are not empty.
func (g *generator) guarded(body func(), conditions ...string) {
	all := ""
	for _, c := range conditions {
		if all != "" && c != "" {
			all += " & "
		}
		all += c
	}
	if all == "" {
		body()
		return
	}
	g.text.open("if " + all + " {")
	body()
	g.text.close()
}
