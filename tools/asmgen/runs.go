package main

// runsLoop multiplies a vector by the blocks of a vec.Runs. A block is eight
// rows. Each of its steps adds a vector of products to each row's partial sums,
// which are then folded into the results.
func runsLoop(t *target) {
	const wordBytes = 4
	t.narrowLoop("runs", "dst, x, weights *float32, index *uint32, blocks int", func(f *function) {
		dst, x, weights, index := f.integer("dst"), f.integer("x"), f.integer("weights"), f.integer("index")
		steps, column, sums := f.register(), f.register(), f.pin(chains)
		locate := func(at place) address {
			if at.array == "x" {
				f.loadUint32(column, address{base: index, disp: at.point * wordBytes})
			}
			return arrays{"dst": {base: dst}, "x": f.element(x, column), "weights": {base: weights}}.locate(at)
		}
		f.loop(f.integer("blocks"), func() {
			f.fill(sums, 0)
			f.loadUint32(steps, address{base: index})
			f.compute(add, index, immediate(wordBytes))
			f.loop(steps, func() {
				f.print(locate, func(p *program) {
					for i, sum := range sums {
						p.keep(sum, p.mulAdd(sum, p.load(in("x", i)), p.steady("weights", 0, i)))
					}
				})
				f.compute(add, index, immediate(chains*wordBytes))
				f.compute(add, weights, immediate(chains*f.bytes))
			})
			f.print(locate, func(p *program) { p.storeFolded(in("dst", 0), sums, p.add) })
			f.compute(add, dst, immediate(chains*f.size))
		})
	})
}
