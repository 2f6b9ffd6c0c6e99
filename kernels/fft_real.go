package kernels

import (
	"cmp"

	"github.com/spectro/spectro/internal/cpufft"
	"github.com/spectro/spectro/internal/recipe"
)

// RealFFT is an Op that turns each row of N reals into a complex row of its
// first N/2+1 bins, or back. The inverse ignores the imaginary parts of the
// bins that are real in any real row's spectrum. Dst and Src must not overlap.
type RealFFT struct {
	Dst, Src Buffer
	N        int
	Inverse  bool
	Scale    float32 // multiplies the unnormalised result; 0 means 1
}

// rowLens returns the float32s in a row of Dst and of Src.
func (op RealFFT) rowLens() (dst, src int) {
	if op.Inverse {
		return op.N, 2 * (op.N/2 + 1)
	}
	return 2 * (op.N/2 + 1), op.N
}

func (op RealFFT) check(c *checker) error {
	if err := checkFFTLength(c, op.N); err != nil {
		return err
	}
	c.reads("Src", op.Src, op.Src.Len())
	c.writes("Dst", op.Dst, op.Dst.Len())
	dstRow, srcRow := op.rowLens()
	if op.Src.Len()%srcRow != 0 {
		return c.failf("Src holds %d float32s; it must hold a multiple of %d", op.Src.Len(), srcRow)
	}
	if want := c.size(op.Src.Len()/srcRow, dstRow); op.Dst.Len() != want {
		return c.failf("Dst holds %d float32s; it must hold %d", op.Dst.Len(), want)
	}
	return c.err()
}

type realFFTTask struct {
	plan           *cpufft.RealPlan
	dst, src       []float32
	dstRow, srcRow int
	inverse        bool
	scale          float32
}

func (op RealFFT) onCPU(c *cpuRun) error {
	if op.Src.Len() == 0 {
		return nil
	}
	dstRow, srcRow := op.rowLens()
	t := realFFTTask{cpufft.Real(op.N), c.floats(op.Dst), c.floats(op.Src), dstRow, srcRow, op.Inverse, cmp.Or(op.Scale, 1)}
	return spreadRows(c, t, len(t.src)/srcRow, op.N/2+1, realFFTTask.rows)
}

func (t realFFTTask) rows(w *worker, from, to int) {
	dst, src := t.dst[from*t.dstRow:to*t.dstRow], t.src[from*t.srcRow:to*t.srcRow]
	if scratch := w.Scratch(t.plan.Scratch()); t.inverse {
		t.plan.InverseWith(w.Team, dst, src, t.scale, scratch)
	} else {
		t.plan.ForwardWith(w.Team, dst, src, t.scale, scratch)
	}
}

// onGPU takes a row of even length as half as many complex points. One of odd
// length gets a complex transform whose ends move only half the data.
func (op RealFFT) onGPU(g *gpuPlan) error {
	bins := recipe.End{Form: recipe.Bins, Bins: op.N/2 + 1}
	t := recipe.Transform{N: op.N, Inverse: op.Inverse}
	switch odd := op.N%2 == 1; {
	case odd && op.Inverse:
		t.Source.Form, t.Sink.Form = recipe.Hermitian, recipe.Reals
	case odd:
		t.Source.Form, t.Sink = recipe.Reals, bins
	case op.Inverse:
		t.N, t.Source.Form = op.N/2, recipe.Tangled
		t.Sink = recipe.End{Form: recipe.Pairs, Align: g.alignment(2, op.Dst)}
	default:
		t.N, t.Sink, t.Untangle = op.N/2, bins, true
		t.Source = recipe.End{Form: recipe.Pairs, Align: g.alignment(2, op.Src)}
	}
	_, srcRow := op.rowLens()
	scale := cmp.Or(op.Scale, 1)
	return g.transform(g.ffts.plan(t), op.Src.Len()/srcRow, fftParams{dst: op.Dst, src: op.Src, scale: scale, edgeScale: scale})
}
