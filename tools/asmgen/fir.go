package main

// chains is how many sums a loop keeps going, which hides the latency of a multiply-add.
const chains = 8

// firLoops are the direct filters.
func firLoops(t *target) {
	t.vectorLoop("fir", "dst, src, taps *float32, n, count int, gain float32", firLoop)
	t.vectorLoop("dots", "dst, src, taps *float32, srcStride, n int", dotsLoop)
}

// steady returns a vector of an array that the body does not write.
func (p *program) steady(array string, point, vector int) *node {
	return p.load(place{array: array, point: point, offset: vector * p.lanes(), pitch: 1, steady: true})
}

// firLoop multiplies a tap at a time into adjacent outputs.
func firLoop(f *function) {
	f.setParameter("gain", f.arguments["gain"])
	dst, src, taps, x, k := f.integer("dst"), f.integer("src"), f.integer("taps"), f.register(), f.register()
	s, pinned := f.newSweep(f.integer("n")), f.pin(chains)
	all := arrays{"dst": f.element(dst, s.i), "x": {base: x}, "tap": f.element(taps, k).plus(-f.size)}
	strip := func(sums []*node) {
		f.fill(sums, 0)
		f.locate(x, f.element(src, s.i))
		f.compute(move, k, f.arguments["count"])
		f.loop(k, func() {
			f.print(all.locate, func(p *program) {
				tap := p.load(place{array: "tap"})
				for j, sum := range sums {
					p.keep(sum, p.mulAdd(sum, tap, p.steady("x", 0, j)))
				}
			})
			f.compute(add, x, immediate(f.size))
		})
		f.print(all.locate, func(p *program) {
			for j, sum := range sums {
				at := in("dst", 0).plus(j * p.lanes())
				p.store(at, p.mulAdd(p.load(at), sum, p.parameter("gain")))
			}
		})
	}
	s.strips(chains*f.lanes(), func() { strip(pinned) })
	s.rest(func() { strip(pinned[:1]) })
}

// dotsLoop multiplies a vector of taps at a time into eight windows, which are stride apart.
func dotsLoop(f *function) {
	src, s, sums := f.rowsOf("src"), f.newSweep(f.integer("n")), f.pin(chains)
	taps := f.element(f.integer("taps"), s.i)
	f.fill(sums, 0)
	s.rest(func() {
		f.print(func(at place) address { return map[string]address{"src": src.row(at.point), "taps": taps}[at.array] }, func(p *program) {
			h := p.get("taps")
			for j, sum := range sums {
				p.keep(sum, p.mulAdd(sum, h, p.load(in("src", j))))
			}
		})
		step := immediate(f.bytes)
		if f.extent == firstLane {
			step = immediate(f.size)
		}
		f.compute(add, src.first, step)
		f.compute(add, src.fifth, step)
	})
	f.print(arrays{"dst": {base: f.integer("dst")}}.locate, func(p *program) { p.storeFolded(in("dst", 0), sums, p.add) })
}
