package shaders

import (
	"fmt"
	"strings"

	"github.com/spectro/spectro/internal/recipe"
)

// main prints the entry point: load, the passes with their exchanges, store.
func (g *generator) main() {
	t := &g.text
	g.tile()
	t.linef("\n@compute @workgroup_size(THREADS)")
	t.open("fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) lid: u32) {")
	t.linef("let first = (wid.x + wid.y * grid.x) * LINES;")
	t.linef("if first >= p.lines { return; }")
	switch g.Sink.Form {
	case recipe.Pooled:
		g.pooledMain()
	case recipe.Overlapped:
		g.overlappedMain()
	default:
		g.stores(g.passes(nil))
	}
	if g.Sink.Form == recipe.Banded {
		t.linef("workgroupBarrier();")
		t.linef("apply_bank(first, lid);")
	}
	t.close()
}

// passes prints every pass and returns the slots of the last, which it deals
// itself unless they are given.
func (g *generator) passes(last []slot) []slot {
	var slots []slot
	for i, p := range g.Passes {
		g.text.linef("")
		g.text.linef("// %s", describe(p))
		before := slots
		switch {
		case p.Role == recipe.Product:
			slots = g.product(i, before)
		case i == len(g.Passes)-1 && last != nil:
			slots = last
		default:
			slots = g.deal(i)
		}
		if i == 0 {
			g.loads(slots)
		} else if g.Exchanges(i) {
			g.exchange(i, before, slots)
		}
		if p.Role != recipe.Mirror {
			g.compute(i, slots)
		}
	}
	if g.untangles() {
		g.untangle(g.lastPass(), slots)
	}
	return slots
}

func describe(p recipe.Pass) string {
	switch {
	case p.Role == recipe.Mirror:
		return "Untangle the real transform."
	case p.Role.InPairs():
		return fmt.Sprintf("Radix %d at stride %d, in pairs that mirror each other.", p.Radix, p.Stride)
	case p.Role == recipe.Product:
		return fmt.Sprintf("The product, with its parts exchanged so that the way back is a forward transform. Radix %d.", p.Radix)
	case p.Radix == 1:
		return "Move points in long runs."
	default:
		return fmt.Sprintf("Radix %d at stride %d.", p.Radix, p.Stride)
	}
}

// product multiplies the points that a pass has left in registers by the spectrum.
func (g *generator) product(i int, slots []slot) []slot {
	p := g.Passes[i]
	g.uses("spectrum")
	if g.Passes[i-1].Role == recipe.Paired {
		return g.packedProduct(i, slots)
	}
	for n := range slots {
		s := &slots[n]
		s.name = fmt.Sprintf("%d_%d", i, n)
		base := fmt.Sprintf("place_of(%s) * N + %s", s.line, s.j)
		if g.Chirped > 0 {
			base = s.j
		}
		if g.Bank {
			base = fmt.Sprintf("row_of(%s) / p.blocks %% p.filters * SIZE + %s", s.line, base)
		}
		g.text.linef("let h%s = %s;", s.name, base)
		for m, v := range s.points {
			s.points[m] = fmt.Sprintf("x%s_%d", s.name, m)
			g.text.linef("let %s = mul(%s, spectrum_at2(%v)).yx;", s.points[m], v, point{"h" + s.name, m * p.Count})
		}
	}
	return slots
}

// compute prints the twiddles and butterflies of pass i.
func (g *generator) compute(i int, slots []slot) {
	p := g.Passes[i]
	twiddles := map[string][]string{}
	for _, s := range slots {
		if i == 0 && g.Twiddle == recipe.Before {
			g.joins(p, s)
		}
		if p.Radix > 1 && p.Phases > 1 {
			if twiddles[s.phase] == nil {
				twiddles[s.phase] = g.twiddles(p, s)
			}
			for m := 1; m < p.Radix; m++ {
				s.points[m] = fmt.Sprintf("mul(%s, %s)", s.points[m], twiddles[s.phase][m])
			}
		}
		if p.Radix > 1 {
			g.text.linef("let y%s = dft%d(%s);", s.name, p.Radix, strings.Join(s.points, ", "))
			for m := range s.points {
				s.points[m] = fmt.Sprintf("y%s[%d]", s.name, m)
			}
		}
		if i == len(g.Passes)-1 && g.Twiddle == recipe.After {
			g.joins(p, s)
		}
	}
}

// twiddles prints a slot's twiddles and returns their names.
func (g *generator) twiddles(p recipe.Pass, s slot) []string {
	g.uses("twiddles")
	base, loaded := p.TwiddleBase(), 0
	w := make([]string, p.Radix)
	for m := 1; m < p.Radix; m++ {
		if m > base && m%base != 0 {
			w[m] = fmt.Sprintf("w%s_%d", s.name, m)
			g.text.linef("let %s = mul(%s, %s);", w[m], w[m-m%base], w[m%base])
			continue
		}
		both := fmt.Sprintf("roots%s_%d", s.name, loaded/2)
		if loaded%2 == 0 {
			at := point{index{s.j, p.Count}.over(p.PhaseStep).modulo(p.Phases).text, p.Twiddles/2 + loaded/2*p.Phases}
			g.text.linef("let %s = twiddles_at4(%v);", both, at)
		}
		w[m] = both + [...]string{".xy", ".zw"}[loaded%2]
		loaded++
	}
	return w
}

// joins multiplies a slot's points by the twiddles between kernels.
func (g *generator) joins(p recipe.Pass, s slot) {
	shared := "u" + s.name
	if p.Count > 1 {
		g.text.linef("let %s_0 = join(%s, %s / 2u, 0u);", shared, s.line, s.j)
		g.text.linef("let %s = select(%[1]s_0.xy, %[1]s_0.zw, %s %% 2u == 1u);", shared, s.j)
	}
	for m, v := range s.points {
		both := fmt.Sprintf("u%s_%d", s.name, (m+1)/2)
		if m%2 == 1 {
			g.text.linef("let %s = join(%s, 0u, %du);", both, s.line, (p.Count+1)/2+m/2)
		}
		w := both + [...]string{".zw", ".xy"}[m%2]
		switch {
		case m == 0 && p.Count == 1:
			continue
		case m == 0:
			w = shared
		case p.Count > 1:
			w = fmt.Sprintf("mul(%s, %s)", shared, w)
		}
		s.points[m] = fmt.Sprintf("z%s_%d", s.name, m)
		g.text.linef("let %s = mul(%s, %s);", s.points[m], v, w)
	}
}
