package kernels

import "math"

// The sizes that resample_tiles.wgsl is written for.
const (
	resampleTileOutputs = 32
	resampleTilePeriods = 128
	resampleSlab        = 16
)

type resampleTileParams struct {
	dst, src, table Buffer
	laid            Buffer // the taps as resample_table.wgsl lays them out
	n, len, rows    int
	up, down        int
	whole, fraction int // the first output's position; whole wraps round if negative
	phases, taps    int
	period, step    int // the outputs and the samples after which the taps repeat
	tiles, stacks   int // across a period, and along a row
	span            int // the samples that a tile reads in each period
}

// inTiles lowers o as a product of matrices, and reports whether that suits it: the taps must
// repeat often in a row, and the outputs of a tile must have a fair part of their samples in common.
func (o Resample) inTiles(g *gpuPlan) bool {
	const threads, fewestPeriods, mostWaste = 256, 24, 8
	if o.Up > o.Len/fewestPeriods || int64(o.Up)*int64(o.phases()) > math.MaxInt32 {
		return false
	}
	period := o.Up
	for roundUp(period, resampleTileOutputs) > period+period/10 {
		period += o.Up
	}
	if o.Len/period < fewestPeriods || int64(period+resampleTileOutputs)*int64(o.Down) > math.MaxInt32 {
		return false
	}
	p := resampleTileParams{
		dst: o.Dst, src: o.Src, table: o.Table, n: o.N, len: o.Len, rows: o.rows(), up: o.Up, down: o.Down,
		phases: o.phases(), taps: o.Taps, period: period, step: period / o.Up * o.Down,
		tiles: ceilDiv(period, resampleTileOutputs), stacks: ceilDiv(ceilDiv(o.Len, period), resampleTilePeriods),
		span: roundUp(o.Taps+ceilDiv((resampleTileOutputs-1)*o.Down, o.Up), resampleSlab),
	}
	if p.span/mostWaste > o.Taps || p.span > maxLoopTurns/2 || p.tiles > g.pieceLen/(p.span*resampleTileOutputs) {
		return false
	}
	p.whole, p.fraction = o.position(0)
	p.laid = Temp(p.tiles * p.span * resampleTileOutputs)
	dispatch(g, loadKernel("resample_table", define("THREADS", threads)), ceilDiv(p.laid.Len(), threads), p)
	dispatch(g, loadKernel("tensor resample_tiles", wideDefine(false), view(4, "laid")), p.rows*p.stacks*p.tiles, p)
	return true
}
