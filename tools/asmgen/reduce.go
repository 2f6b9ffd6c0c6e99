package main

import "math"

// reductions fold slices to one value, which they store at dst.
func reductions(t *target) {
	t.vectorLoop("dot", "dst, a, b *float32, n int", func(f *function) {
		f.reduce([]string{"a", "b"}, 0, (*program).add, func(p *program, sum *node) *node {
			return p.mulAdd(sum, p.get("a"), p.get("b"))
		})
	})
	// It takes whole vectors only, since the lanes past the end read as zero.
	t.vectorLoop("maxOf", "dst, x *float32, n int", func(f *function) {
		f.reduce([]string{"x"}, math.Inf(-1), (*program).max, func(p *program, largest *node) *node {
			return p.max(largest, p.get("x"))
		})
	})
}

// reduce takes a step for each vector of the slices. Four partial results hide its latency.
func (f *function) reduce(slices []string, start float64, combine func(p *program, a, b *node) *node, step func(p *program, partial *node) *node) {
	s, partials, all := f.newSweep(f.integer("n")), f.pin(4), arrays{"dst": {base: f.integer("dst")}}
	for _, slice := range slices {
		all[slice] = f.element(f.integer(slice), s.i)
	}
	f.fill(partials, start)
	steps := func(partials []*node) {
		for j, partial := range partials {
			f.print(func(at place) address { return all.locate(at).plus(j * f.bytes) }, func(p *program) { p.keep(partial, step(p, partial)) })
		}
	}
	s.strips(len(partials)*f.lanes(), func() { steps(partials) })
	s.rest(func() { steps(partials[:1]) })
	f.print(all.locate, func(p *program) {
		both := func(a, b *node) *node { return combine(p, a, b) }
		p.storeFolded(in("dst", 0), []*node{both(both(partials[0], partials[1]), both(partials[2], partials[3]))}, both)
	})
}
