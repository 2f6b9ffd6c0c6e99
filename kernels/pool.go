package kernels

import (
	"cmp"
	"math"

	"github.com/spectro/spectro/internal/vec"
)

// Pool makes one row of each Group consecutive rows: their sum or their
// maximum, times Scale, through Log. Src is [Signals][rows][Width], and the
// last group of each signal may be short. Sums are taken as a tree, so a group
// of any size keeps float32's accuracy.
type Pool struct {
	Dst, Src     Buffer
	Width, Group int
	Signals      int // 0 means 1
	Max          bool
	Scale        float32 // 0 means 1
	Log          Log
}

// poolRun is the most values that are pooled one after another. A float32 sum
// of k equal terms can be wrong by k/4 units in the last place.
const poolRun = 32

func (o Pool) signals() int { return cmp.Or(o.Signals, 1) }
func (o Pool) rows() int    { return o.Src.Len() / o.signals() / o.Width }
func (o Pool) group() int   { return max(1, min(o.Group, o.rows())) }
func (o Pool) groups() int  { return ceilDiv(o.rows(), o.group()) }

func (o Pool) check(c *checker) error {
	c.reads("Src", o.Src, o.Src.Len())
	switch {
	case o.Width < 1 || o.Group < 1 || o.Signals < 0:
		c.failf("Width is %d, Group is %d and Signals is %d; want each at least 1", o.Width, o.Group, o.signals())
	case o.Src.Len()%o.Width != 0 || o.Src.Len()/o.Width%o.signals() != 0:
		c.failf("Src has %d values; want a multiple of Signals, %d, times Width, %d", o.Src.Len(), o.signals(), o.Width)
	default:
		c.writes("Dst", o.Dst, o.signals()*o.groups()*o.Width)
	}
	o.Log.check(c)
	return c.err()
}

// A poolLevel is one level of a Pool's tree: it writes a row for each of the
// parts, of poolRun rows, that a group has.
type poolLevel struct {
	Pool
	parts int
}

// tree returns the levels, from the leaves to the root.
func (o Pool) tree() Op {
	parts := ceilDiv(o.group(), poolRun)
	if parts == 1 {
		return poolLevel{o, 1}
	}
	leaves, rest := poolLevel{o, parts}, o
	leaves.Dst, leaves.Scale, leaves.Log = Temp(o.signals()*o.groups()*parts*o.Width), 1, Log{}
	rest.Src, rest.Group, rest.Signals = leaves.Dst, parts, 1
	return Sequence{leaves, rest.tree()}
}

func (o Pool) onCPU(c *cpuRun) error {
	if o.group() <= poolRun {
		return poolLevel{o, 1}.onCPU(c)
	}
	return c.run(o.tree())
}

func (o Pool) onGPU(g *gpuPlan) error { return g.lower(o.tree()) }

func (o poolLevel) outputRows() int { return o.signals() * o.groups() * o.parts }

// empty is the value of a part that lies past the end of a short group.
func (o poolLevel) empty() float32 {
	if o.Max {
		return float32(math.Inf(-1))
	}
	return 0
}

func (o poolLevel) check(c *checker) error {
	c.reads("Src", o.Src, o.Src.Len())
	c.writes("Dst", o.Dst, o.outputRows()*o.Width)
	return c.err()
}

type poolTask struct {
	poolLevel
	dst, src []float32
}

func (o poolLevel) onCPU(c *cpuRun) error {
	return spread(c, poolTask{o, c.floats(o.Dst), c.floats(o.Src)}, o.outputRows(), min(o.group(), poolRun)*o.Width, poolTask.run)
}

func (t poolTask) run(_ *worker, from, to int) {
	rows, group, items := t.rows(), t.group(), t.groups()*t.parts
	for item := from; item < to; item++ {
		dst, src := t.dst[item*t.Width:][:t.Width], t.src[item/items*rows*t.Width:]
		start := item % items / t.parts * group
		first := start + item%t.parts*poolRun
		end := min(first+poolRun, start+group, rows)
		if first >= end {
			for i := range dst {
				dst[i] = t.empty()
			}
			continue
		}
		copy(dst, src[first*t.Width:])
		for r := first + 1; r < end; r++ {
			poolInto(dst, src[r*t.Width:][:t.Width], t.Max)
		}
		if t.Scale != 0 && t.Scale != 1 {
			vec.Scale(dst, dst, t.Scale)
		}
		t.Log.apply(dst)
	}
}

func poolInto(dst, row []float32, byMax bool) {
	if byMax {
		vec.Max(dst, dst, row)
	} else {
		vec.Add(dst, dst, row)
	}
}

type poolParams struct {
	grid
	dst, src                                    Buffer
	srcRows, groupRows, groups, parts, partRows int
	byMax                                       bool
	empty                                       float32 // the result of no rows
	scale                                       float32
	logParams
}

func (o poolLevel) onGPU(g *gpuPlan) error {
	dispatchEach(g, "pool", poolParams{
		grid: grid{o.outputRows(), o.Width}, dst: o.Dst, src: o.Src,
		srcRows: o.rows(), groupRows: o.group(), groups: o.groups(), parts: o.parts, partRows: min(o.group(), poolRun),
		byMax: o.Max, empty: o.empty(), scale: cmp.Or(o.Scale, 1), logParams: o.Log.params(),
	})
	return nil
}
