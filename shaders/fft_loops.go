package shaders

import (
	"fmt"

	"github.com/spectro/spectro/internal/recipe"
)

// With a Pooled or Overlapped sink each line transforms several frames in turn,
// and keeps its sums in registers.

// pooledMain prints the loop that sums or maximises levels.
func (g *generator) pooledMain() {
	t := &g.text
	slots := g.deal(len(g.Passes) - 1)
	for n := range slots {
		slots[n].points = make([]string, g.lastPass().Radix)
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

// overlappedMain prints the loop that adds frames where they overlap. A hop is a
// multiple of the last pass's Count, so the points that meet are all one butterfly's.
func (g *generator) overlappedMain() {
	t, last := &g.text, g.lastPass()
	slots := g.deal(len(g.Passes) - 1)
	for _, s := range slots {
		for m := range last.Radix {
			t.linef("var sum%s_%d = vec2f();", s.name, m)
		}
	}
	t.open("for (var turn = 0u; turn < p.turns + OVERLAP - 1u; turn++) {")
	slots = g.passes(slots)
	t.linef("")
	t.linef("let frame = looped_frame(%s, turn);", slots[0].line)
	for _, s := range slots {
		g.overlapAdd(last, s)
	}
	t.linef("workgroupBarrier();")
	t.close()
}

// overlapAdd adds a slot's points to its sums, stores those that are complete, and moves the others on by a hop.
func (g *generator) overlapAdd(p recipe.Pass, s slot) {
	t, hop := &g.text, g.Sink.Hop/p.Count
	sum := func(m int) string {
		if m >= p.Radix {
			return "vec2f()"
		}
		return fmt.Sprintf("sum%s_%d", s.name, m)
	}
	for m := range p.Radix {
		t.linef("let window%s_%d = window_at2(%v);", s.name, m, s.at(p, m))
	}
	g.guarded(func() {
		for m, o := range g.outputs(s) {
			t.linef("%s += window%s_%d * %s;", sum(m), s.name, m, o.value)
		}
	}, "is_frame(frame)")
	g.guarded(func() {
		for m := range hop {
			weight := fmt.Sprintf("weight_of(frame, window%s_%d)", s.name, m)
			for back := 1; m+back*hop < p.Radix; back++ {
				weight += fmt.Sprintf(" + weight_of(frame - %d, window%s_%d)", back, s.name, m+back*hop)
			}
			t.linef("emit(%s, frame, %v, %s, %s);", s.line, s.at(p, m), sum(m), weight)
		}
	}, "(turn + 1u >= OVERLAP)", "("+s.line+" < p.lines)", s.busy)
	for m := range p.Radix {
		t.linef("%s = %s;", sum(m), sum(m+hop))
	}
}
