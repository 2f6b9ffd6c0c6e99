package kernels

import "github.com/spectro/spectro/internal/vec"

// CrossPower takes split rows of Bins points from X and Y, and for each pair
// writes four rows of Bins values: |X|², |Y|², and the real and imaginary
// parts of conj(X)·Y.
type CrossPower struct {
	Dst, X, Y Buffer
	Bins      int
}

// countRows declares that b is read, and returns how many rows of n points,
// each of parts float32s, it holds.
func countRows(c *checker, name string, b Buffer, n, parts int) int {
	c.reads(name, b, b.Len())
	if n < 1 || n > MaxFFT {
		c.failf("a row has %d points; want 1 to %d", n, MaxFFT)
		return 0
	}
	if b.Len()%(n*parts) != 0 {
		c.failf("%s holds %d float32s; want whole rows of %d", name, b.Len(), n*parts)
	}
	return b.Len() / (n * parts)
}

func (o CrossPower) check(c *checker) error {
	rows := countRows(c, "X", o.X, o.Bins, 2)
	c.reads("Y", o.Y, o.X.Len())
	c.writes("Dst", o.Dst, c.size(rows, 4, o.Bins))
	return c.err()
}

type crossPowerTask struct {
	dst, x, y []float32
	bins      int
}

func (o CrossPower) onCPU(c *cpuRun) error {
	task := crossPowerTask{c.floats(o.Dst), c.floats(o.X), c.floats(o.Y), o.Bins}
	return spread(c, task, o.X.Len()/(2*o.Bins), 32*o.Bins, crossPowerTask.run)
}

func (t crossPowerTask) run(w *worker, from, to int) {
	n := t.bins
	conj := w.scratch(2 * n)
	for r := from; r < to; r++ {
		dst, x, y := t.dst[4*r*n:][:4*n], t.x[2*r*n:][:2*n], t.y[2*r*n:][:2*n]
		vec.Power(dst[:n], x[:n], x[n:], 1)
		vec.Power(dst[n:2*n], y[:n], y[n:], 1)
		copy(conj, x[:n])
		vec.Scale(conj[n:], x[n:], -1)
		vec.ComplexMul(dst[2*n:], conj, y)
	}
}

func (o CrossPower) onGPU(g *gpuPlan) error {
	count := o.X.Len() / 2
	dispatchEach(g, "cross_power", count, o.Dst, o.X, o.Y, u32(count), u32(o.Bins))
	return nil
}
