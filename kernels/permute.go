package kernels

import (
	"slices"

	"github.com/spectro/spectro/internal/vec"
)

// Permute is an Op that reorders the axes of a row-major tensor, moving values
// bit for bit. Dst may not overlap Src.
//
// Shape is the shape of Src, of rank at most 8. Axis i of Dst is axis Axes[i] of
// Src. As in numpy.transpose, a negative axis counts from the end, and nil Axes
// reverse the order. A compiled Program refers to Shape and Axes, so leave them as they are.
type Permute struct {
	Dst, Src    Buffer
	Shape, Axes []int
}

const maxRank = 8

// source returns the axis of Src that is axis i of Dst.
func (op Permute) source(i int) int {
	if op.Axes == nil {
		return len(op.Shape) - 1 - i
	}
	if op.Axes[i] < 0 {
		return op.Axes[i] + len(op.Shape)
	}
	return op.Axes[i]
}

func (op Permute) check(c *checker) error {
	rank := len(op.Shape)
	if rank > maxRank {
		return c.failf("the rank is %d; the limit is %d", rank, maxRank)
	}
	if op.Axes != nil && len(op.Axes) != rank {
		return c.failf("Shape has %d axes and Axes has %d; they must be equal", rank, len(op.Axes))
	}
	var seen [maxRank]bool
	for i, size := range op.Shape {
		axis := op.source(i)
		if axis < 0 || axis >= rank || seen[axis] {
			return c.failf("Axes is %v; it must be a permutation, naming each axis from 0 to %d once", op.Axes, rank-1)
		}
		if size < 0 {
			return c.failf("Shape is %v; a size cannot be negative", op.Shape)
		}
		seen[axis] = true
	}
	n := c.size(op.Shape...)
	if rank == 0 {
		n = min(n, op.Src.Len())
	}
	c.reads("Src", op.Src, n)
	c.writes("Dst", op.Dst, n)
	return c.err()
}

// A permuteAxis is an axis with its strides on both sides.
type permuteAxis struct{ size, src, dst int }

// A permutation is a Permute reduced to the fewest axes, Dst's innermost first.
// It has at least one.
type permutation struct {
	axes    [maxRank]permuteAxis
	rank, n int
}

// reduce drops axes of size 1 and merges those that are neighbours on both sides.
func (op Permute) reduce() permutation {
	var strides [maxRank]int
	n := 1
	for axis, size := range slices.Backward(op.Shape) {
		strides[axis] = n
		n *= size
	}
	p := permutation{n: min(n, op.Src.Len())}
	p.axes[0] = permuteAxis{1, 1, 1}
	dst := 1
	for i := len(op.Shape) - 1; i >= 0; i-- {
		axis := permuteAxis{op.Shape[op.source(i)], strides[op.source(i)], dst}
		dst *= axis.size
		switch last := &p.axes[max(p.rank-1, 0)]; {
		case axis.size == 1:
		case p.rank > 0 && axis.src == last.src*last.size:
			last.size *= axis.size
		default:
			p.axes[p.rank] = axis
			p.rank++
		}
	}
	p.rank = max(p.rank, 1)
	return p
}

// srcInner returns the index of Src's innermost axis.
func (p *permutation) srcInner() int {
	return slices.IndexFunc(p.axes[:p.rank], func(a permuteAxis) bool { return a.src == 1 })
}

// pairInner moves Src's innermost axis next to Dst's, when they differ.
func (p *permutation) pairInner() {
	for i := p.srcInner(); i > 1; i-- {
		p.axes[i], p.axes[i-1] = p.axes[i-1], p.axes[i]
	}
}

func (op Permute) onGPU(g *gpuPlan) error {
	p := op.reduce()
	if p.n == 0 {
		return nil
	}
	if p.rank == 1 {
		return g.lower(Copy{Dst: op.Dst.Slice(0, p.n), Src: op.Src.Slice(0, p.n)})
	}
	x, y := p.axes[p.srcInner()].size, p.axes[0].size
	wide := x%4 == 0 && y%4 == 0 && g.aligned(4, op.Dst, op.Src)
	// Gathering beats tiles where those would be mostly empty, or where few rows
	// of Src interleave: on an H200, 6 rows reach 92% of the copy rate against 25%.
	const tileLen = 16 * sharingThreads
	if stays := p.srcInner() == 0; stays || x*y < tileLen || y < 16 {
		wide = wide && stays
		k := loadKernel("tensor permute_gather", wideDefine(wide), define("THREADS", tensorThreads), view(1+3*flag(wide), "src"), storeView(wide, "dst"))
		dispatch(g, k, ceilDiv(p.n, 4*tensorThreads), p.params(op, p.n, 0))
		return nil
	}
	// A tile is 32 × 32 values, unless Src's rows are too short to fill that. Rows
	// of Dst that straddle memory's 32-byte sectors go better in longer runs: on an
	// H100, 8191 × 16383 reaches 79% of the copy rate in tiles of 64 × 16, against 66%.
	across := teamSize(x, 4, 8)
	if y%8 != 0 && y > 32 {
		across = min(across, 4)
	}
	tiles := p.n / (x * y) * ceilDiv(x, 4*across) * ceilDiv(y, tileLen/(4*across))
	p.pairInner()
	k := loadKernel("tensor permute_tile", wideDefine(wide), define("THREADS", sharingThreads), view(1+3*flag(wide), "dst", "src"))
	dispatch(g, k, tiles, p.params(op, tiles, across))
	return nil
}

type permuteParams struct {
	axes     [maxRank][4]int // size, stride in src, stride in dst
	rank     int
	dst, src Buffer
	count    int // the values to gather, or the tiles
	across   int // blocks along a tile's rows in src: a power of two
}

func (p *permutation) params(op Permute, count, across int) permuteParams {
	params := permuteParams{rank: p.rank, dst: op.Dst, src: op.Src, count: count, across: across}
	for i, a := range p.axes {
		params.axes[i] = [4]int{a.size, a.src, a.dst}
	}
	return params
}

// permuteBlock is the side of the blocks that the CPU transposes.
const permuteBlock = 64

func (op Permute) onCPU(c *cpuRun) error {
	t := permuteTask{op.reduce(), c.floats(op.Dst), c.floats(op.Src)}
	if t.n == 0 {
		return nil
	}
	if t.srcInner() == 0 {
		return spread(c, t, t.n, moveCost, permuteTask.copyRows)
	}
	t.pairInner()
	x, y := t.axes[1].size, t.axes[0].size
	return spread(c, t, t.n/(x*y)*ceilDiv(x, permuteBlock)*ceilDiv(y, permuteBlock),
		2*moveCost*min(x, permuteBlock)*min(y, permuteBlock), permuteTask.transposeBlocks)
}

type permuteTask struct {
	permutation
	dst, src []float32
}

// offsets returns where item i of the axes from first on lies in src and dst.
func (p *permutation) offsets(first, i int) (src, dst int) {
	for _, a := range p.axes[first:p.rank] {
		src, dst, i = src+i%a.size*a.src, dst+i%a.size*a.dst, i/a.size
	}
	return src, dst
}

// copyRows finds a place in src by division only once for each walk along the second axis.
func (t permuteTask) copyRows(_ *worker, from, to int) {
	width, next := t.axes[0].size, t.axes[1]
	for from < to {
		skip := from % width
		row, _ := t.offsets(0, from-skip)
		for end := min(to, roundUp(from+1, width*max(next.size, 1))); from < end; row, skip = row+next.src, 0 {
			from += copy(t.dst[from:end], t.src[row+skip:row+width])
		}
	}
}

func (t permuteTask) transposeBlocks(_ *worker, from, to int) {
	y, x := t.axes[0], t.axes[1]
	down, across := ceilDiv(y.size, permuteBlock), ceilDiv(x.size, permuteBlock)
	for block := from; block < to; block++ {
		src, dst := t.offsets(2, block/down/across)
		i, j := block%down*permuteBlock, block/down%across*permuteBlock
		vec.Transpose(
			vec.Matrix{Data: t.dst[dst:], Rows: x.size, Cols: y.size, Stride: x.dst}.Block(j, i, permuteBlock, permuteBlock),
			vec.Matrix{Data: t.src[src:], Rows: y.size, Cols: x.size, Stride: y.src}.Block(i, j, permuteBlock, permuteBlock))
	}
}
