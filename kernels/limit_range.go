package kernels

import (
	"cmp"

	"github.com/spectro/spectro/internal/vec"
)

// LimitRange raises the values of each row of Src to no less than Range below
// the row's largest, top:
//
//	Dst = (max(Src, top − Range) + Offset) · Scale
//
// Dst may be Src.
type LimitRange struct {
	Dst, Src      Buffer
	Rows          int // 0 means 1
	Range, Offset float32
	Scale         float32 // 0 means 1
}

func (o LimitRange) rows() int { return cmp.Or(o.Rows, 1) }

func (o LimitRange) check(c *checker) error {
	c.reads("Src", o.Src, o.Src.Len())
	c.writes("Dst", o.Dst, o.Src.Len())
	c.inPlace("Dst", "Src")
	switch {
	case o.Rows < 0 || o.Src.Len()%o.rows() != 0:
		c.failf("Src holds %d float32s and Rows is %d; want rows of equal length", o.Src.Len(), o.Rows)
	case !(o.Range >= 0):
		c.failf("Range is %g; want 0 or more", o.Range)
	}
	return c.err()
}

type limitRangeTask struct {
	LimitRange
	dst, src []float32
}

func (o LimitRange) onCPU(c *cpuRun) error {
	if o.Src.Len() == 0 {
		return nil
	}
	return spread(c, limitRangeTask{o, c.floats(o.Dst), c.floats(o.Src)}, o.rows(), 8*(o.Src.Len()/o.rows()), limitRangeTask.run)
}

func (t limitRangeTask) run(_ *worker, from, to int) {
	n, scale := len(t.src)/t.rows(), cmp.Or(t.Scale, 1)
	for r := from; r < to; r++ {
		dst, src := t.dst[r*n:][:n], t.src[r*n:][:n]
		least := vec.MaxOf(src) - t.Range
		for i, v := range src {
			dst[i] = (max(v, least) + t.Offset) * scale
		}
	}
}

type limitRangeParams struct {
	grid
	dst, src             Buffer
	tops                 Buffer // the largest value of each run
	run                  int
	depth, offset, scale float32
}

func (o LimitRange) onGPU(g *gpuPlan) error {
	count := o.Src.Len()
	if count == 0 {
		return nil
	}
	n, tops := count/o.rows(), Temp(o.rows())
	if err := g.lower(Pool{Dst: tops, Src: o.Src, Width: 1, Group: n, Max: true}); err != nil {
		return err
	}
	dispatchEach(g, "limit_range", limitRangeParams{
		grid: grid{count, 1}, dst: o.Dst, src: o.Src, tops: tops, run: n, depth: o.Range, offset: o.Offset, scale: cmp.Or(o.Scale, 1),
	})
	return nil
}
