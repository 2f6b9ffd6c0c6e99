package kernels

import (
	"math/bits"

	"github.com/spectro/spectro/internal/vec"
)

// A ReduceKind says what a [Reduce] makes of a row.
type ReduceKind int

// The kinds of Reduce. A row with a NaN gives NaN, or for ReduceArgMax the index of its first NaN.
const (
	ReduceSum    ReduceKind = iota // pairwise, so that a row of any length keeps float32's accuracy
	ReduceMean                     // that sum over Width
	ReduceMin                      // the least value
	ReduceMax                      // the largest value
	ReduceArgMax                   // the first index of the largest value, as a float32; Width is at most 2²⁴
)

// Reduce is an Op that makes one value of each row of Src. Dst may not overlap Src.
// To combine rows with one another, see [Pool].
type Reduce struct {
	Dst, Src Buffer
	Width    int // the values in a row
	Kind     ReduceKind
}

// maxArgMaxWidth keeps every index exact as a float32.
const maxArgMaxWidth = 1 << 24

func (op Reduce) check(c *checker) error {
	c.reads("Src", op.Src, op.Src.Len())
	c.writes("Dst", op.Dst, op.Dst.Len())
	switch {
	case op.Kind < ReduceSum || op.Kind > ReduceArgMax:
		c.failf("Kind is %d; want ReduceSum, ReduceMean, ReduceMin, ReduceMax or ReduceArgMax", int(op.Kind))
	case op.Width < 1:
		c.failf("Width is %d; want at least one value in a row", op.Width)
	case op.Kind == ReduceArgMax && op.Width > maxArgMaxWidth:
		c.failf("Width is %d; ReduceArgMax takes at most %d, past which a float32 cannot hold an index", op.Width, maxArgMaxWidth)
	case op.Src.Len()%op.Width != 0:
		c.failf("Src holds %d float32s; want whole rows of %d", op.Src.Len(), op.Width)
	case op.Dst.Len() != op.Src.Len()/op.Width:
		c.failf("Dst holds %d float32s; want one for each of Src's %d rows", op.Dst.Len(), op.Src.Len()/op.Width)
	}
	return c.err()
}

const (
	reduceThreads = 256
	// reduceShare is the most values that one thread of reduce.wgsl takes.
	reduceShare = 32
	// reducePart is the most values that one level makes one of: a workgroup's
	// share, and on the CPU what the first-level cache holds.
	reducePart = reduceThreads * reduceShare
)

// A reduceLevel is one level of a Reduce's tree. It makes a value of each part of each row.
type reduceLevel struct {
	kind                 ReduceKind
	dst, src             Buffer // at the root of an arg max, dst is not written
	dstPlaces, srcPlaces Buffer // of an arg max: the index that each value had. The leaves have no srcPlaces
	rows, width, parts   int
	divisor              float32 // of a sum
}

// levels yields the levels, from the leaves to the root.
func (op Reduce) levels(yield func(reduceLevel) bool) {
	l := reduceLevel{kind: op.Kind, src: op.Src, rows: op.Dst.Len(), width: op.Width, divisor: 1}
	for l.width > reducePart {
		l.parts = ceilDiv(l.width, reducePart)
		if l.dst = Temp(l.rows * l.parts); op.Kind == ReduceArgMax {
			l.dstPlaces = Temp(l.rows * l.parts)
		}
		if !yield(l) {
			return
		}
		l.src, l.srcPlaces, l.width = l.dst, l.dstPlaces, l.parts
	}
	if op.Kind == ReduceMean {
		l.divisor = float32(op.Width)
	}
	l.dst, l.dstPlaces, l.parts = op.Dst, op.Dst, 1
	yield(l)
}

func (l reduceLevel) partLen() int { return min(l.width, reducePart) }

type reduceTask struct {
	reduceLevel
	to, from, toPlaces, fromPlaces []float32
}

func (op Reduce) onCPU(c *cpuRun) error {
	for l := range op.levels {
		t := reduceTask{l, c.floats(l.dst), c.floats(l.src), c.floats(l.dstPlaces), c.floats(l.srcPlaces)}
		if err := spread(c, t, l.rows*l.parts, 4*l.partLen()+32, reduceTask.run); err != nil {
			return err
		}
	}
	return nil
}

func (t reduceTask) run(w *worker, from, to int) {
	spare := w.Scratch(t.partLen())
	for item := from; item < to; item++ {
		start, col := item/t.parts*t.width, item%t.parts*reducePart
		x := t.from[start+col : start+min(col+reducePart, t.width)]
		switch t.kind {
		case ReduceSum, ReduceMean:
			t.to[item] = vec.Sum(x, spare) / t.divisor
		case ReduceMin:
			t.to[item] = vec.MinOf(x, spare)
		case ReduceMax:
			t.to[item] = vec.MaxOf(x)
		case ReduceArgMax:
			at := vec.ArgMax(x)
			t.to[item], t.toPlaces[item] = x[at], float32(col+at)
			if t.fromPlaces != nil {
				t.toPlaces[item] = t.fromPlaces[start+col+at]
			}
		}
	}
}

// team returns the threads that share a part: as few as can take it, but
// enough for neighbours to read neighbouring values.
func (l reduceLevel) team() int {
	least := max(ceilDiv(l.partLen(), reduceShare), min(8, ceilDiv(l.partLen(), 8)))
	return 1 << bits.Len(uint(least-1))
}

type reduceParams struct {
	dst, src, dstPlaces, srcPlaces Buffer
	items                          int // rows × parts
	width, parts, partLen, team    int
	leaves                         bool
	divisor                        float32
}

func (op Reduce) onGPU(g *gpuPlan) error {
	for l := range op.levels {
		wide := flag(l.width%4 == 0 && g.aligned(4, l.src))
		kernel := loadKernel("reduce", define("THREADS", reduceThreads), define("KIND", int(max(op.Kind, ReduceMean))), define("WIDE", wide), view(1+3*wide, "src"))
		dispatch(g, kernel, ceilDiv(l.rows*l.parts, reduceThreads/l.team()), reduceParams{
			dst: l.dst, src: l.src, dstPlaces: l.dstPlaces, srcPlaces: l.srcPlaces, items: l.rows * l.parts,
			width: l.width, parts: l.parts, partLen: l.partLen(), team: l.team(), leaves: l.src == op.Src, divisor: l.divisor})
	}
	return nil
}
