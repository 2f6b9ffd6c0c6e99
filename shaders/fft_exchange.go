package shaders

import (
	"fmt"

	"github.com/spectro/spectro/internal/recipe"
)

// tile declares the workgroup memory.
func (g *generator) tile() {
	t := g.Tile
	switch {
	case t.Len() == 0:
	case g.flatTile():
		g.text.linef("\nvar<workgroup> tile: array<f32, %d>;", t.Len())
	default:
		gap := ""
		if n := t.Pitches[0] - t.Dims[1]*t.Pitches[1]; n > 0 {
			gap = fmt.Sprintf(", gap: array<f32, %d>", n)
		}
		g.text.linef("\n// Each side of an exchange has a constant index in one dimension, which needs no clamp.")
		g.text.linef("struct Plane { rows: array<array<f32, %d>, %d>%s }", t.Pitches[1], t.Dims[1], gap)
		g.text.linef("var<workgroup> tile: array<Plane, %d>;", t.Dims[0])
	}
}

func (g *generator) flatTile() bool { return g.Tile.Dims == [2]int{1, 1} }

// A move is one point on its way into or out of the tile.
type move struct{ cell, value string }

// exchange carries points through the tile, from the slots of the pass before i
// to those of pass i.
func (g *generator) exchange(i int, from, to []slot) {
	writes, reads := g.tileWrites(i, from), g.tileReads(i, to)
	t := &g.text
	dirty := g.Exchanges(i-1) || i > 1 && g.Exchanges(i-2)
	for _, part := range []string{"x", "y"} {
		for round := range g.Rounds {
			if dirty {
				t.linef("workgroupBarrier();")
			}
			for n, s := range from {
				if condition, ever := g.inRound(i, s, round); ever {
					g.guarded(func() {
						for _, w := range writes[n] {
							t.linef("%s = %s.%s;", w.cell, w.value, part)
						}
					}, s.busy, condition)
				}
			}
			t.linef("workgroupBarrier();")
			for _, r := range reads[round] {
				if part == "x" {
					t.linef("let %s_re = %s;", r.value, r.cell)
				} else {
					t.linef("let %s = vec2f(%[1]s_re, %s);", r.value, r.cell)
				}
			}
			dirty = true
		}
	}
}

// inRound returns the condition on which a slot writes for pass i in a round,
// and whether any thread meets it.
func (g *generator) inRound(i int, s slot, round int) (condition string, ever bool) {
	if g.Rounds == 1 {
		return "", true
	}
	p, e := g.Passes[i-1], g.Passes[i].Exchange
	each := e.Rest * e.Reader.Radix
	first, last := s.least/each, min((s.least+g.Lanes*p.Width-1)/each, g.Rounds-1)
	if p.Turn > 0 {
		first, last = 0, g.Rounds-1
	}
	if first == last {
		return "", round == first
	}
	return fmt.Sprintf("(%s / %du == %du)", s.j, each, round), first <= round && round <= last
}

// tileWrites prints where each slot's results go, and returns them slot by slot.
func (g *generator) tileWrites(i int, slots []slot) [][]move {
	p, next := g.Passes[i-1], g.Passes[i]
	e := next.Exchange
	all := make([][]move, len(slots))
	for n, s := range slots {
		j := index{s.j, p.Count}
		cell := g.tileBase("to"+s.name, s, e, e.Writer, e.Reader, j.over(e.Rest).modulo(e.Reader.Radix), j.modulo(e.Rest))
		for m, v := range s.points {
			if next.Role == recipe.Mirror && g.ChirpOut {
				if s.least+m*p.Count >= g.Points {
					break
				}
				finished := fmt.Sprintf("z%s_%d", s.name, m)
				g.text.linef("let %s = %s;", finished, g.finished(s.line, s.at(p, m), v))
				v = finished
			}
			all[n] = append(all[n], move{cell(m), v})
		}
	}
	return all
}

// tileReads prints where each slot's inputs come from, names them, and returns them round by round.
func (g *generator) tileReads(i int, slots []slot) [][]move {
	p := g.Passes[i]
	e := p.Exchange
	all := make([][]move, g.Rounds)
	for n := range slots {
		s := &slots[n]
		s.namePoints(p.Radix)
		if p.Role == recipe.Mirror {
			all[0] = append(all[0], g.mirrorReads(*s, e)...)
			continue
		}
		j := index{s.j, p.Count}
		rest := index{"(" + sum(j.over(e.Stride*e.Writer.Radix).times(e.Stride), j.modulo(e.Stride).times(1)) + ")", e.Rest}
		cell := g.tileBase("from"+s.name, *s, e, e.Reader, e.Writer, j.over(e.Stride).modulo(e.Writer.Radix), rest)
		for m, x := range s.points {
			all[m/e.Reader.Radix] = append(all[m/e.Reader.Radix], move{cell(m), x})
		}
	}
	return all
}

// mirrorReads returns points k and POINTS − k, from a tile that holds each line in order.
func (g *generator) mirrorReads(s slot, e recipe.Exchange) []move {
	line, high := index{s.local, g.Lines}.times(e.LinePitch), "POINTS - "+s.j
	if s.least == 0 {
		high = fmt.Sprintf("select(%s, 0u, %s == 0u)", high, s.j)
	}
	return []move{{"tile[" + sum(line, s.j) + "]", s.points[0]}, {"tile[" + sum(line, high) + "]", s.points[1]}}
}

// tileBase prints what a slot's points have in common, given its value of the
// other side's digit and the rest of its offset. It returns the cell of each point.
func (g *generator) tileBase(name string, s slot, e recipe.Exchange, own, other recipe.Digit, value, rest index) func(m int) string {
	line := index{s.local, g.Lines}.times(e.LinePitch)
	g.text.linef("let %s = %s;", name, sum(line, value.over(other.Size).times(other.Pitch), rest.turned(e.Turn, e.Step)))
	var dims [2]string
	if !g.flatTile() {
		dims[other.Dim] = name + [...]string{"_plane", "_row"}[other.Dim]
		g.text.linef("let %s = %s;", dims[other.Dim], sum(index{value.modulo(other.Size).text, other.Size}.turned(other.Turn, 1)))
	}
	return func(m int) string {
		at, offset := own.Place(m)
		if g.flatTile() {
			return "tile[" + plus(name, offset) + "]"
		}
		dims[own.Dim] = fmt.Sprint(at)
		return fmt.Sprintf("tile[%s].rows[%s][%s]", dims[0], dims[1], plus(name, offset))
	}
}
