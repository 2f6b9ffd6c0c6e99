package kernels

import "cmp"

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

func (o LimitRange) onCPU(c *cpuRun) error  { return c.run(o.ops()) }
func (o LimitRange) onGPU(g *gpuPlan) error { return g.lower(o.ops()) }

func (o LimitRange) ops() Sequence {
	if o.Src.Len() == 0 {
		return nil
	}
	width, tops := o.Src.Len()/o.rows(), Temp(o.rows())
	return Sequence{
		Reduce{Dst: tops, Src: o.Src, Width: width, Kind: ReduceMax},
		Map{Dst: o.Dst.Slice(0, o.Src.Len()), Width: width, Expr: "(max(x, top - depth) + offset) * scale", Args: []Arg{RealArg("x", o.Src),
			RowArg("top", tops), ScalarArg("depth", o.Range), ScalarArg("offset", o.Offset), ScalarArg("scale", cmp.Or(o.Scale, 1))}},
	}
}
