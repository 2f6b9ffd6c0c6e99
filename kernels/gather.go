package kernels

import (
	"cmp"
	"fmt"
	"sort"
)

// Gather is an Op that lays cuts from the signals in Src end to end in Dst. It
// pads, trims, repeats and joins signals of unequal length, however many, in
// one pass. Values move bit for bit. Dst may not overlap Src.
//
// A compiled Program refers to Cuts, so leave them as they are.
type Gather struct {
	Dst, Src Buffer
	Cuts     []Cut
	Width    int // the float32s in a row; 0 means 1
	Edge     Edge
}

// A Cut is rows Start to Start+Len of a signal, which may reach past its ends.
// The signal is the N rows, at least 1, from row From of a [Gather]'s Src.
type Cut struct{ From, N, Start, Len int }

// Edge says what lies outside a signal.
type Edge int

// The edges, as they extend the signal a b c.
const (
	EdgeZero      Edge = iota // 0 0 | a b c | 0 0
	EdgeReflect               // c b | a b c | b a
	EdgeSymmetric             // b a | a b c | c b
	EdgeNearest               // a a | a b c | c c
)

// String returns "zero", "reflect", "symmetric" or "nearest".
func (e Edge) String() string {
	if e < EdgeZero || e > EdgeNearest {
		return fmt.Sprintf("Edge(%d)", int(e))
	}
	return [...]string{"zero", "reflect", "symmetric", "nearest"}[e]
}

// inside returns the row that stands for row i of a signal of n, or −1 for zeros.
func (e Edge) inside(i, n int) int {
	switch {
	case i >= 0 && i < n:
		return i
	case e == EdgeReflect:
		period := max(1, 2*(n-1))
		i = max(i, -i) % period
		return min(i, period-i)
	case e == EdgeSymmetric:
		i = max(i, -1-i) % (2 * n)
		return min(i, 2*n-1-i)
	case e == EdgeNearest:
		return min(max(i, 0), n-1)
	}
	return -1
}

func (o Gather) width() int { return cmp.Or(o.Width, 1) }

func (o Gather) check(c *checker) error {
	c.reads("Src", o.Src, o.Src.Len())
	c.writes("Dst", o.Dst, o.Dst.Len())
	switch {
	case c.err() != nil:
		return c.err()
	case o.Width < 0:
		return c.failf("Width is %d; want at least 1", o.Width)
	case o.Edge < EdgeZero || o.Edge > EdgeNearest:
		return c.failf("Edge is %d; want EdgeZero, EdgeReflect, EdgeSymmetric or EdgeNearest", int(o.Edge))
	}
	rows, room := o.Src.Len()/o.width(), o.Dst.Len()
	for i, cut := range o.Cuts {
		switch {
		case cut.From < 0 || cut.N < 1 || cut.N > rows-cut.From:
			return c.failf("the signal of cut %d has %d rows from row %d; want at least 1, within the %d of Src", i, cut.N, cut.From, rows)
		case cut.Len < 0 || cut.Len > room/o.width():
			return c.failf("cut %d has %d rows; Dst has room for %d more", i, cut.Len, room/o.width())
		case cut.Start < -maxFrameReach || cut.Start > maxFrameReach:
			return c.failf("cut %d starts at row %d; want at most %d either way", i, cut.Start, maxFrameReach)
		}
		room -= cut.Len * o.width()
	}
	if room != 0 {
		return c.failf("Dst holds %d float32s; the cuts fill %d", o.Dst.Len(), o.Dst.Len()-room)
	}
	return nil
}

type gatherTask struct {
	Gather
	dst, src []float32
	ends     []int // the row of dst after each cut
}

func (o Gather) onCPU(c *cpuRun) error {
	const cost = 8 // as for Copy
	t := gatherTask{o, c.floats(o.Dst), c.floats(o.Src), make([]int, len(o.Cuts))}
	rows := 0
	for i, cut := range o.Cuts {
		rows += cut.Len
		t.ends[i] = rows
	}
	return spread(c, t, rows, cost*o.width(), gatherTask.run)
}

func (t gatherTask) run(_ *worker, from, to int) {
	width := t.width()
	for i := sort.SearchInts(t.ends, from+1); from < to; i++ {
		cut, end := t.Cuts[i], min(to, t.ends[i])
		signal, shift := t.src[cut.From*width:][:cut.N*width], cut.Start+cut.Len-t.ends[i]
		for from < end {
			row, dst := from+shift, t.dst[from*width:end*width]
			switch inside := t.Edge.inside(row, cut.N); {
			case inside == row && row >= 0:
				from += copy(dst, signal[row*width:]) / width
			case inside >= 0:
				copy(dst[:width], signal[inside*width:])
				from++
			default:
				if row < 0 {
					dst = dst[:min(end-from, -row)*width]
				}
				clear(dst)
				from += len(dst) / width
			}
		}
	}
}

// table returns the cuts as gather.wgsl reads them.
func (o Gather) table() []float32 {
	table, at := make([]float32, 0, 4*len(o.Cuts)+1), 0
	for _, cut := range o.Cuts {
		table = append(table, word(at), word(cut.From*o.width()), word(cut.N), word(cut.Start))
		at += cut.Len * o.width()
	}
	return append(table, word(at))
}

type gatherParams struct {
	dst, src, table Buffer
	n, cuts, width  int
	edge            Edge
}

func (o Gather) onGPU(g *gpuPlan) error {
	const tile = 8 * eachThreads
	if o.Dst.Len() == 0 {
		return nil
	}
	dispatch(g, loadKernel("gather", define("THREADS", eachThreads), define("TILE", tile)), ceilDiv(o.Dst.Len(), tile), gatherParams{
		dst: o.Dst, src: o.Src, table: g.upload(o.table()), n: o.Dst.Len(), cuts: len(o.Cuts), width: o.width(), edge: o.Edge,
	})
	return nil
}
