package kernels

import "github.com/spectro/spectro/internal/vec"

// CrossPower takes one or more split rows of Bins points from X, and as many
// from Y. It writes four rows of Bins values, each a sum over those pairs that
// is taken as [Pool] takes it: |X|², |Y|², and the real and imaginary parts of
// conj(X)·Y.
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

// crossRun is the pairs of rows that are summed before the rest is left to a
// Pool. It is short so that a block has work for all of a large GPU.
const crossRun = 8

func (o CrossPower) rows() int { return o.X.Len() / (2 * o.Bins) }
func (o CrossPower) runs() int { return ceilDiv(o.rows(), crossRun) }

func (o CrossPower) check(c *checker) error {
	if countRows(c, "X", o.X, o.Bins, 2) == 0 {
		c.failf("X holds %d float32s; want at least one row", o.X.Len())
	}
	c.reads("Y", o.Y, o.X.Len())
	c.writes("Dst", o.Dst, c.size(4, o.Bins))
	return c.err()
}

// total returns the op that adds up the runs' sums, whose Src is yet to be filled.
func (o CrossPower) total() Pool {
	return Pool{Dst: o.Dst, Src: Temp(o.runs() * 4 * o.Bins), Width: 4 * o.Bins, Group: o.runs()}
}

type crossPowerTask struct {
	dst, x, y []float32
	bins      int
}

func (o CrossPower) onCPU(c *cpuRun) error {
	total := o.total()
	task := crossPowerTask{c.floats(total.Src), c.floats(o.X), c.floats(o.Y), o.Bins}
	if err := spread(c, task, o.runs(), 16*crossRun*o.Bins, crossPowerTask.run); err != nil {
		return err
	}
	return c.run(total)
}

func (t crossPowerTask) run(_ *worker, from, to int) {
	n := t.bins
	for run := from; run < to; run++ {
		dst := t.dst[4*run*n:][:4*n]
		xx, yy, re, im := dst[:n], dst[n:2*n], dst[2*n:3*n], dst[3*n:]
		clear(dst)
		for at := run * crossRun * 2 * n; at < min((run+1)*crossRun*2*n, len(t.x)); at += 2 * n {
			x, y := t.x[at:][:2*n], t.y[at:][:2*n]
			vec.AddPower(xx, x[:n], x[n:])
			vec.AddPower(yy, y[:n], y[n:])
			// Exchanging a number's parts gives i times its conjugate, so this is i·conj(conj(X)·Y), exchanged back.
			vec.ComplexMulAddParts(im, re, y[n:], y[:n], x[:n], x[n:])
		}
	}
}

type crossPowerParams struct {
	grid
	dst, x, y Buffer
	frames    int // split rows in x and in y
	run       int // of them to a row of dst
}

func (o CrossPower) onGPU(g *gpuPlan) error {
	total := o.total()
	dispatchEach(g, "cross_power", crossPowerParams{
		grid: grid{o.runs(), o.Bins}, dst: total.Src, x: o.X, y: o.Y, frames: o.rows(), run: crossRun,
	})
	return g.lower(total)
}
