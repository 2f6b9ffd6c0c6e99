package kernels

import (
	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/kernels/internal/program"
)

// Linear is an Op that sets Dst = Src·Weightᵀ + Bias + Residual, for any sizes.
// Dst may be Residual, and may not overlap the others.
type Linear struct {
	Dst           Buffer // [Rows][Out]
	Src           Buffer // [Rows][In]
	Weight        Buffer // [Out][In]
	Bias          Buffer // [Out], optional
	Residual      Buffer // [Rows][Out], optional
	Rows, In, Out int
}

const (
	// matvecRows is the most rows that go without tiles. On an H200, the two
	// kernels draw level there with 32768 × 4096 weights.
	matvecRows = 32
	// linearDepth is the terms that one pass adds. A thread takes at least four in a turn.
	linearDepth = maxLoopTurns + 1
)

func (op Linear) check(c *checker) error {
	if err := c.counts(field{"Rows", op.Rows}, field{"In", op.In}, field{"Out", op.Out}); err != nil {
		return err
	}
	n := c.size(op.Rows, op.Out)
	c.reads("Src", op.Src, c.size(op.Rows, op.In))
	c.reads("Weight", op.Weight, c.size(op.Out, op.In))
	c.readsOptional("Bias", op.Bias, op.Out)
	c.readsOptional("Residual", op.Residual, n)
	c.writes("Dst", op.Dst, n)
	c.inPlace("Dst", "Residual")
	return c.err()
}

type linearParams struct {
	dst, src, weight, bias, residual Buffer
	rows, outs                       int
	depth, stride                    int // the terms of this pass, and those in a row
	hasBias, hasResidual             bool
	team                             int
}

func (op Linear) onGPU(g *gpuPlan) error {
	if op.Rows*op.Out == 0 {
		return nil
	}
	kernel, groups, team := op.kernel(g)
	src, weight := op.Src.Slice(0, op.Rows*op.In), op.Weight.Slice(0, op.Out*op.In)
	bias, residual := op.Bias, op.Residual
	for k := 0; k < max(op.In, 1); k += linearDepth {
		dispatch(g, kernel, groups, linearParams{
			dst: op.Dst, src: src.Slice(k, src.Len()), weight: weight.Slice(k, weight.Len()), bias: bias, residual: residual,
			rows: op.Rows, outs: op.Out, depth: min(linearDepth, op.In-k), stride: op.In,
			hasBias: bias.present(), hasResidual: residual.present(), team: team,
		})
		bias, residual = Buffer{}, op.Dst
	}
	return nil
}

// kernel chooses teams of threads when there are few rows, and otherwise the
// largest tiles that keep the device busy.
func (op Linear) kernel(g *gpuPlan) (k *program.Kernel, groups, team int) {
	wide := op.In%4 == 0 && op.Out%4 == 0 && g.aligned(4, op.Src, op.Weight, op.Dst, op.Bias, op.Residual)
	loads, stores := view(4, "src", "weight", "bias", "residual"), storeView(wide, "dst")
	if op.Rows <= matvecRows {
		rows := 4
		if op.Rows == 1 {
			rows = 1
		}
		team = teamSize(op.In, 16, sharingThreads)
		k, groups = teamKernel("matvec", team, ceilDiv(op.Rows, rows)*ceilDiv(op.Out, 4), wideDefine(wide), define("ROWS", rows), loads, stores)
		return k, groups, team
	}
	tiles := func(blocks int) int { return ceilDiv(op.Rows, 64*blocks) * ceilDiv(op.Out, 64*blocks) }
	blocks := 1
	if min(op.Rows, op.Out) > 64 && tiles(2) >= busyGroups/2 {
		blocks = 2
	}
	return loadKernel("tensor linear", wideDefine(wide), define("BLOCKS", blocks), peekView(wide, "src", "weight", "bias", "residual"), stores), tiles(blocks), 0
}

// The CPU makes Dst in blocks of linearRows × linearOuts, adding linearTerms
// terms at a time, so that the transposed weights stay in the first-level cache.
const (
	linearRows  = 192
	linearOuts  = 32
	linearTerms = 192
)

func (op Linear) onCPU(c *cpuRun) error {
	task := linearTask{
		dst: dense(c.floats(op.Dst), op.Rows, op.Out), src: dense(c.floats(op.Src), op.Rows, op.In),
		weight: dense(c.floats(op.Weight), op.Out, op.In), bias: c.floats(op.Bias), residual: c.floats(op.Residual),
	}
	blocks := ceilDiv(op.Rows, linearRows) * ceilDiv(op.Out, linearOuts)
	return spread(c, task, blocks, 2*min(op.Rows, linearRows)*linearOuts*(op.In+1), linearTask.run)
}

type linearTask struct {
	dst, src, weight vec.Matrix
	bias, residual   []float32
}

func (t linearTask) run(w *worker, from, to int) {
	sums, scratch := w.Scratch(linearRows*linearOuts), w.Scratch(linearOuts*linearTerms)
	across := ceilDiv(t.dst.Cols, linearOuts)
	for block := from; block < to; block++ {
		row, out := block/across*linearRows, block%across*linearOuts
		dst := t.dst.Block(row, out, linearRows, linearOuts)
		sum := dense(sums[:dst.Rows*dst.Cols], dst.Rows, dst.Cols)
		clear(sum.Data)
		terms := linearTerms
		if dst.Rows < fewRows {
			terms = t.src.Cols // nothing is transposed
		}
		for k := 0; k < t.src.Cols; k += terms {
			addProductT(sum, t.src.Block(row, k, dst.Rows, terms), t.weight.Block(out, k, dst.Cols, terms), scratch)
		}
		for i := range dst.Rows {
			y := sum.Row(i)
			if t.bias != nil {
				vec.Add(y, y, t.bias[out:][:len(y)])
			}
			if t.residual != nil {
				vec.Add(y, y, t.residual[(row+i)*t.dst.Cols+out:][:len(y)])
			}
			copy(dst.Row(i), y)
		}
	}
}
