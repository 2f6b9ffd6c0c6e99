package shaders

import (
	"fmt"

	"github.com/spectro/spectro/internal/recipe"
)

// A move is one point on its way into or out of the tile.
type move struct{ index, value string }

// exchange carries points through workgroup memory, from the slots of the pass
// before i to those of pass i.
func (g *generator) exchange(i int, from, to []slot) {
	writes, reads := g.tileWrites(i, from), g.tileReads(i, to)
	t := &g.text
	round := func(part string, read func(move)) {
		for n, s := range from {
			g.guarded(func() {
				for _, w := range writes[n] {
					t.linef("tile[%s] = %s%s;", w.index, w.value, part)
				}
			}, s.busy)
		}
		t.linef("workgroupBarrier();")
		for _, r := range reads {
			read(r)
		}
	}
	if g.Exchanges(i-1) || i > 1 && g.Exchanges(i-2) {
		t.linef("workgroupBarrier();") // the last exchange may still be being read
	}
	if !g.Halved {
		round("", func(r move) { t.linef("let %s = tile[%s];", r.value, r.index) })
		return
	}
	round(".x", func(r move) { t.linef("let %s_re = tile[%s];", r.value, r.index) })
	t.linef("workgroupBarrier();")
	round(".y", func(r move) { t.linef("let %s = vec2f(%[1]s_re, tile[%s]);", r.value, r.index) })
}

// tileWrites prints where each slot's results go, and returns them slot by slot.
func (g *generator) tileWrites(i int, slots []slot) [][]move {
	p, next := g.Passes[i-1], g.Passes[i]
	all := make([][]move, len(slots))
	for n, s := range slots {
		point := fmt.Sprintf("%s / %du * %du + %[1]s %% %[2]du", s.j, p.Stride, p.Stride*p.Radix)
		switch p.Stride {
		case p.Count:
			point = s.j
		case 1:
			point = fmt.Sprintf("%s * %du", s.j, p.Radix)
		}
		g.tileBase("to"+s.name, s, point, next.Tile, p.Stride*p.Radix, p.Stride)
		for m, v := range s.points {
			if next.Role == recipe.Mirror && g.ChirpOut {
				if s.least+m*p.Count >= g.Points {
					break
				}
				finished := fmt.Sprintf("z%s_%d", s.name, m)
				g.text.linef("let %s = %s;", finished, g.finished(s.line, s.at(p, m), v))
				v = finished
			}
			all[n] = append(all[n], move{plus("to"+s.name, m*p.Stride), v})
		}
	}
	return all
}

// tileReads prints where each slot's inputs come from, and names them.
func (g *generator) tileReads(i int, slots []slot) []move {
	p := g.Passes[i]
	var all []move
	for n := range slots {
		s := &slots[n]
		g.tileBase("from"+s.name, *s, s.j, p.Tile, 1, 1)
		s.points = make([]string, p.Radix)
		for m := range s.points {
			s.points[m] = fmt.Sprintf("x%s_%d", s.name, m)
			index := plus("from"+s.name, p.Tile.Index(m*p.Count))
			if p.Role == recipe.Mirror && m == 1 {
				mirror := "POINTS - " + s.j
				if s.least == 0 {
					mirror = fmt.Sprintf("select(%s, 0u, %s == 0u)", mirror, s.j)
				}
				index = fmt.Sprintf("%s * %du + %s", s.local, p.Tile.Pitch, mirror)
			}
			all = append(all, move{index, s.points[m]})
		}
	}
	return all
}

// tileBase prints the index in the tile of a slot's first point. Every stride
// butterflies cover block points.
func (g *generator) tileBase(name string, s slot, point string, tile recipe.Tile, block, stride int) {
	if tile.Gap > 0 {
		point += fmt.Sprintf(" + %s / %du * %du", s.j, tile.Run/block*stride, tile.Gap)
	}
	if g.Lines > 1 {
		point = fmt.Sprintf("%s * %du + %s", s.local, tile.Pitch, point)
	}
	g.text.linef("let %s = %s;", name, point)
}
