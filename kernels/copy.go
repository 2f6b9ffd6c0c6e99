package kernels

// Copy is an Op that copies Src to Dst. They must have the same length, and
// must either be the same span or not overlap.
type Copy struct {
	Dst, Src Buffer
}

func (op Copy) check(c *checker) error {
	c.reads("Src", op.Src, op.Src.Len())
	c.writes("Dst", op.Dst, op.Dst.Len())
	c.inPlace("Dst", "Src")
	if op.Dst.Len() != op.Src.Len() {
		return c.failf("Dst holds %d float32s and Src %d; they must be equal", op.Dst.Len(), op.Src.Len())
	}
	return c.err()
}

func (op Copy) onCPU(c *cpuRun) error {
	const cost = 8 // moving a float to or from memory takes as long as several flops
	return spread(c, copyTask{c.floats(op.Dst), c.floats(op.Src)}, op.Src.Len(), cost, copyTask.run)
}

type copyTask struct{ dst, src []float32 }

func (t copyTask) run(_ *worker, from, to int) { copy(t.dst[from:to], t.src[from:to]) }

type copyParams struct {
	dst, src Buffer
	n        int
}

func (op Copy) onGPU(g *gpuPlan) error {
	const threads = 256
	pass := func(from, to, width int) {
		k := loadKernel("copy", define("THREADS", threads), define("WIDTH", width), view(width, "dst", "src"))
		dispatch(g, k, ceilDiv(to-from, threads*width), copyParams{dst: op.Dst.Slice(from, to), src: op.Src.Slice(from, to), n: to - from})
	}
	n, wide := op.Src.Len(), 0
	if g.aligned(4, op.Dst, op.Src) {
		wide = n &^ 3
	}
	pass(0, wide, 4)
	pass(wide, n, 1)
	return nil
}
