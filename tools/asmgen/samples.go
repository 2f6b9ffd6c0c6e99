package main

import "fmt"

// pcmLoops convert whole vectors of little-endian samples to ±1. They may read a
// quad of bytes for each four samples, and so up to eight bytes past the last.
func pcmLoops(t *target) {
	for _, width := range []int{2, 3, 4} {
		t.vectorLoop(fmt.Sprint("int", 8*width), "dst *float32, src *byte, n int", func(f *function) {
			s, src := f.newSweep(f.integer("n")), f.integer("src")
			all := arrays{"dst": f.element(f.integer("dst"), s.i), "src": {base: src}}
			s.strips(f.lanes(), func() {
				f.print(all.locate, func(p *program) {
					v, scale := p.samples(width)
					p.put("dst", p.mul(p.do(opIntToReal, v), p.constant(scale)))
				})
				f.compute(add, src, immediate(width*f.lanes()))
			})
		})
	}
}

// samples reads an integer for each lane, and returns what 1 stands for.
func (p *program) samples(width int) (v *node, scale float64) {
	if width == single {
		return p.get("src"), 0x1p-31
	}
	if width == 2 && p.set != neon {
		return p.push(node{op: opLoadShorts, at: in("src", 0)}), 0x1p-15
	}
	// Each sample goes to the top of its lane, above zero bytes.
	bytes := p.loadQuads(func(q int) place { return in("src", 0).plus(q * width) })
	return p.do(opBytes, bytes, p.integers(1, func(i int) int {
		if b := i%single - (single - width); b >= 0 {
			return i%quadBytes/single*width + b
		}
		return 0x80
	})), 0x1p-31
}

// stereoLoops part and join whole vectors of pairs.
func stereoLoops(t *target) {
	stereo(t, "deinterleave", func(p *program) { p.setComplex("x", p.loadPairs(in("pairs", 0))) })
	stereo(t, "interleave", func(p *program) { p.storePairs(in("pairs", 0), p.getComplex("x")) })
}

func stereo(t *target, name string, body func(*program)) {
	t.vectorLoop(name, "left, right, pairs *float32, n int", func(f *function) {
		s := f.newSweep(f.integer("n"))
		all := arrays{
			"xRe":   f.element(f.integer("left"), s.i),
			"xIm":   f.element(f.integer("right"), s.i),
			"pairs": {base: f.integer("pairs"), index: s.i, scale: 2 * f.size},
		}
		s.strips(f.lanes(), func() { f.print(all.locate, body) })
	})
}
