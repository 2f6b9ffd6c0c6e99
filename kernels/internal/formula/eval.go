package formula

import (
	"slices"

	"github.com/spectro/spectro/internal/vec"
)

// assignSlots gives each step a block of scratch, reusing those whose value is
// dead, so that a long formula stays in the first-level cache.
func (p *Program) assignSlots() {
	lastUse := make([]int, len(p.steps))
	for i, s := range p.steps {
		for _, r := range s.in {
			if r != absent {
				lastUse[r] = i
				p.steps[r].filled = p.steps[r].filled || p.steps[r].uniform && !s.uniform
			}
		}
	}
	var free []int
	for i := range p.steps {
		s := &p.steps[i]
		for j, r := range s.in {
			if r != absent && lastUse[r] == i && !p.steps[r].uniform && !slices.Contains(p.results, r) && !slices.Contains(s.in[:j], r) {
				free = append(free, p.steps[r].slot)
			}
		}
		if s.uniform || len(free) == 0 {
			s.slot = p.slots
			p.slots++
		} else {
			s.slot, free = free[len(free)-1], free[:len(free)-1]
		}
	}
}

// An Operand is the data of an argument.
type Operand struct {
	Data   []float32
	Stride int     // from row to row in Data; 0 repeats one row
	Value  float32 // of a Scalar
}

// A Grid is the points of a Map, cut into blocks: pieces of a row, or runs of short rows.
type Grid struct {
	width, rows           int
	blockWidth, blockRows int
	perRow                int // blocks
}

const (
	// maxBlock is the most points in a block: enough to hide the cost of
	// starting a loop, and few enough that ten values fit 32 KiB of cache.
	maxBlock = 768
	// Rows shorter than gatherBelow are gathered into longer blocks.
	gatherBelow = 128
	line        = 16 // float32s in a cache line
)

// NewGrid returns the grid of rows of width points, where width is at least 1.
func NewGrid(rows, width int) Grid {
	g := Grid{width: width, rows: rows, blockWidth: width, blockRows: 1, perRow: 1}
	switch {
	case width < gatherBelow:
		g.blockRows = max(1, min(rows, maxBlock/width))
	case width > maxBlock:
		g.blockWidth = line * ceilDiv(width, line*ceilDiv(width, maxBlock))
		g.perRow = ceilDiv(width, g.blockWidth)
	}
	return g
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// Blocks returns the number of blocks.
func (g Grid) Blocks() int { return ceilDiv(g.rows, g.blockRows) * g.perRow }

func (g Grid) slotLen() int { return line * ceilDiv(g.blockRows*g.blockWidth, line) }

// Scratch returns the float32s of scratch that Eval needs.
func (p *Program) Scratch(g Grid) int { return p.slots * g.slotLen() }

// Cost returns a block's work, in flops.
func (p *Program) Cost(g Grid) int { return (8 + len(p.steps)) * g.slotLen() }

// A block is rows × width points, from a row and a column on.
type block struct{ row, col, rows, width int }

func (g Grid) block(i int) block {
	row, col := i/g.perRow*g.blockRows, i%g.perRow*g.blockWidth
	return block{row, col, min(g.blockRows, g.rows-row), min(g.blockWidth, g.width-col)}
}

// Eval computes the blocks from..to of dst. An argument of dst's own shape may
// be dst, and inPlace says whether one is.
func (p *Program) Eval(dst []float32, args []Operand, inPlace bool, g Grid, from, to int, scratch []float32) {
	// Where each slot's value lies now: in scratch, or in an argument or dst.
	var few [64][]float32
	values := few[:]
	if p.slots > len(few) {
		values = make([][]float32, p.slots)
	}
	slotLen, stride := g.slotLen(), len(p.results)*g.width
	p.evalUniform(args, values, scratch, slotLen)

	// The parts of a complex result go through scratch if one would overwrite what
	// the other has yet to read, or if their rows alternate within a block.
	direct := len(p.results) == 1 || !inPlace && g.blockRows == 1
	for i := from; i < to; i++ {
		b := g.block(i)
		n, dst := b.rows*b.width, dst[b.row*stride+b.col:]
		for j := range p.steps {
			s := &p.steps[j]
			if s.uniform {
				continue
			}
			out := scratch[s.slot*slotLen:][:n]
			switch part := slices.Index(p.results, ref(j)); {
			case s.op == opArg && p.args[s.arg].Kind == PerRow:
				b.spread(out, args[s.arg].Data[b.row:])
			case s.op == opArg:
				a := &args[s.arg]
				out = b.gather(out, a.Data[b.row*a.Stride+s.part*g.width+b.col:], a.Stride)
			case s.op == opRow || s.op == opCol:
				b.positions(out, s.op)
			case part >= 0 && direct:
				out = dst[part*g.width:][:n]
				fallthrough
			default:
				p.apply(s, out, values)
			}
			values[s.slot] = out
		}
		for part, r := range p.results {
			if !direct {
				copyRows(dst[part*g.width:], stride, values[p.steps[r].slot], b.width, b)
			}
		}
	}
}

// evalUniform computes, once, the values that are the same at every point.
func (p *Program) evalUniform(args []Operand, values [][]float32, scratch []float32, slotLen int) {
	for i := range p.steps {
		s := &p.steps[i]
		if !s.uniform {
			continue
		}
		out := scratch[s.slot*slotLen:][:slotLen]
		switch s.op {
		case opConstant:
			out[0] = float32(s.constant())
		case opArg:
			out[0] = args[s.arg].Value
		default:
			p.apply(s, out[:1], values)
		}
		if values[s.slot] = out; s.filled {
			fill(out, out[0])
		}
	}
}

// apply runs one step over a block.
func (p *Program) apply(s *step, dst []float32, values [][]float32) {
	in := func(i int) []float32 { return values[p.steps[s.in[i]].slot][:len(dst)] }
	switch s.op {
	case opCopy:
		copy(dst, in(0))
	case opAdd:
		vec.Add(dst, in(0), in(1))
	case opSub:
		vec.Sub(dst, in(0), in(1))
	case opMul:
		vec.Mul(dst, in(0), in(1))
	case opDiv:
		vec.Quotient(dst, in(0), in(1))
	case opSqrt:
		vec.Sqrt(dst, in(0))
	case opHypot:
		vec.Hypot(dst, in(0), in(1))
	case opFloor:
		vec.Floor(dst, in(0))
	case opMulAdd, opMulAddNow:
		vec.ProductPlus(dst, in(0), in(1), in(2))
	case opCopySign:
		vec.CopySign(dst, in(0), in(1))
	case opIfLess:
		vec.IfLess(dst, in(0), in(1), in(2), in(3))
	case opIfAtMost:
		vec.IfAtMost(dst, in(0), in(1), in(2), in(3))
	case opUnit:
		vec.Unit(dst, in(0))
	case opExponent:
		vec.Exponent(dst, in(0))
	case opPower2:
		vec.Power2(dst, in(0))
	case opWrap:
		wrap(dst, in(0))
	}
}

// gather returns the block of src, where it lies if its rows are adjacent, and else copied to spare.
func (b block) gather(spare, src []float32, stride int) []float32 {
	if b.rows == 1 || stride == b.width {
		return src[:len(spare)]
	}
	copyRows(spare, b.width, src, stride, b)
	return spare
}

// callFrom is the least length for which calling copy beats a loop.
const callFrom = 8

func copyRows(dst []float32, dstStride int, src []float32, srcStride int, b block) {
	if b.width >= callFrom {
		for r := range b.rows {
			copy(dst[r*dstStride:][:b.width], src[r*srcStride:])
		}
		return
	}
	for c := range b.width {
		for r := range b.rows {
			dst[r*dstStride+c] = src[r*srcStride+c]
		}
	}
}

// spread repeats each row's value along the row.
func (b block) spread(dst, perRow []float32) {
	for r, v := range perRow[:b.rows] {
		fill(dst[r*b.width:][:b.width], v)
	}
}

// counting holds 0, 1, 2, …
var counting = func() (x [maxBlock]float32) {
	for i := range x {
		x[i] = float32(i)
	}
	return x
}()

// positions fills dst with each point's row or column, rounded to a float32.
func (b block) positions(dst []float32, which op) {
	switch {
	case which == opRow:
		for r := range b.rows {
			fill(dst[r*b.width:][:b.width], float32(b.row+r))
		}
	case b.rows > 1:
		copyRows(dst, b.width, counting[:], 0, b)
	default:
		fill(dst, float32(b.col)) // exact, as a multiple of line, up to 2^28
		vec.Add(dst, dst, counting[:len(dst)])
	}
}

func fill(x []float32, v float32) {
	n := min(len(x), 4*callFrom)
	for i := range n {
		x[i] = v
	}
	for n < len(x) {
		n += copy(x[n:], x[:n])
	}
}
