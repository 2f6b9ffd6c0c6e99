package shaders

import (
	"fmt"
	"slices"

	"github.com/spectro/spectro/internal/butterfly"
	"github.com/spectro/spectro/internal/recipe"
)

// A real row of 2N samples is transformed as N complex points, and its bins k
// and N−k then come from those same two points. In a Paired pass one thread has
// both: output m of butterfly j mirrors output Radix−1−m of butterfly Count−j.
//
// Butterfly 0 mirrors itself, and so does butterfly Count/2 if Count is even.
// One thread takes those two, and finds one pair of bins more than the others.

// partner prints and returns the slot that mirrors s.
func (g *generator) partner(p recipe.Pass, s slot, name string) slot {
	j := fmt.Sprintf("%du - %s", p.Count, s.j)
	if p.Role == recipe.Reflected {
		j += " - 1u"
	} else if s.least == 0 {
		middle := p.Count / 2 * (1 - p.Count%2)
		j = fmt.Sprintf("select(%s, %du, %s == 0u)", j, middle, s.j)
		g.text.linef("let upper%s = select(%s, %du, %[2]s == 0u);", s.name, s.j, middle)
	}
	s.name, s.phase, s.j, s.place, s.mirrors = name, name, "j"+name, "j"+name, true
	g.text.linef("let %s = %s;", s.j, j)
	return s
}

// A binPair is the bins k and N−k.
type binPair struct {
	name  string
	k     point
	guard string
}

// binPairs returns what a slot of the last pass untangles.
func binPairs(p recipe.Pass, s slot) []binPair {
	if p.Role == recipe.Mirror {
		return []binPair{{name: "bins" + s.name, k: s.at(p, 0)}}
	}
	if s.mirrors {
		return nil
	}
	pairs := make([]binPair, p.Radix)
	for m := range pairs {
		pairs[m] = binPair{name: fmt.Sprintf("bins%s_%d", s.name, m), k: s.at(p, m)}
		if s.least == 0 && m > p.Radix/2 {
			pairs[m].k.near = "upper" + s.name
		}
	}
	if s.least == 0 && p.Count%2 == 0 {
		pairs = append(pairs, binPair{"middle", point{"upper" + s.name, p.Radix / 2 * p.Count}, "(" + s.j + " == 0u)"})
	}
	return pairs
}

// untangle prints the pairs of bins of the last pass.
func (g *generator) untangle(p recipe.Pass, slots []slot) {
	for n, s := range slots {
		for m, pair := range binPairs(p, s) {
			factor := "mirror(" + pair.k.near + ")"
			if w := butterfly.Root(pair.k.far, 2*g.Points); pair.k.far > 0 {
				factor = fmt.Sprintf("mul(%s, vec2f(%s, %s))", factor, literal(real(w)), literal(imag(w)))
			}
			low, high := s.points[0], s.points[1]
			if p.Role == recipe.Paired {
				low, high = mirrored(p, s, slots[n+1], m)
			}
			g.text.linef("let %s = untangle(%s, %s, %s);", pair.name, factor, low, high)
		}
	}
}

// mirrored returns the two points of pair m of slot a, whose partner is b.
func mirrored(p recipe.Pass, a, b slot, m int) (low, high string) {
	if m == p.Radix {
		return b.points[m/2], b.points[m-1-m/2]
	}
	low, high = a.points[m], b.points[p.Radix-1-m]
	switch {
	case a.least > 0:
	case p.Count%2 == 1 || m <= p.Radix/2:
		high = fmt.Sprintf("select(%s, %s, %s == 0u)", high, a.points[(p.Radix-m)%p.Radix], a.j)
	default:
		low = fmt.Sprintf("select(%s, %s, %s == 0u)", low, b.points[m], a.j)
	}
	return low, high
}

// packedProduct applies a recipe.PackedSpectrum to the points that a Paired pass
// has left in registers, and returns the slots of pass i.
func (g *generator) packedProduct(i int, slots []slot) []slot {
	p, products := g.Passes[i], slices.Clone(slots)
	for n, s := range slots {
		product := &products[n]
		product.name = fmt.Sprintf("%d_%d", i, n)
		product.namePoints(p.Radix)
		for m, v := range s.points {
			mirror, own := slots[n^1].points[p.Radix-1-m], s.points[(p.Radix-m)%p.Radix]
			if s.mirrors && p.Count%2 == 0 {
				own = s.points[p.Radix-1-m]
			}
			if s.least == 0 {
				mirror = fmt.Sprintf("select(%s, %s, %s == 0u)", mirror, own, slots[n&^1].j)
			}
			h := fmt.Sprintf("h%s_%d", product.name, m)
			g.text.linef("let %s = spectrum_at4(%v);", h, s.at(p, m))
			g.text.linef("let %s = (mul(%s, %s.xy) + mul(conj(%s), %[3]s.zw)).yx;", product.points[m], v, h, mirror)
		}
	}
	return products
}
