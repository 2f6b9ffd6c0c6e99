package kernels

import "github.com/spectro/spectro/shaders"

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

func (op Copy) onGPU(g *gpuPlan) error {
	const threads = 256
	pass := func(from, to, width int) {
		source := shaders.Source("copy",
			shaders.Define{Name: "THREADS", Value: threads},
			shaders.Define{Name: "WIDTH", Value: width})
		g.dispatch(gpuKernel{"copy", source}, ceilDiv(to-from, threads*width),
			op.Dst.Slice(from, to), op.Src.Slice(from, to), u32(to-from))
	}
	n, wide := op.Src.Len(), 0
	if g.aligned(op.Dst, 4) && g.aligned(op.Src, 4) {
		wide = n &^ 3
	}
	pass(0, wide, 4)
	pass(wide, n, 1)
	return nil
}
