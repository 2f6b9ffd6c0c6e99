package spectral

import (
	"slices"

	"github.com/spectro/spectro/kernels"
)

// The ops here work on clips of unequal length that lie end to end, in a number
// of passes that does not depend on how many there are.

func mapInts(x []int, f func(int) int) []int {
	y := make([]int, len(x))
	for i, v := range x {
		y[i] = f(v)
	}
	return y
}

func sum(x []int) int {
	total := 0
	for _, v := range x {
		total += v
	}
	return total
}

func allEqual(x []int) bool { return slices.Min(x) == slices.Max(x) }

// cutsOf returns the cuts that take from each clip its wanted number of rows, from start on.
func cutsOf(lengths []int, start int, wanted []int) []kernels.Cut {
	cuts, at := make([]kernels.Cut, len(lengths)), 0
	for i, n := range lengths {
		cuts[i], at = kernels.Cut{From: at, N: n, Start: start, Len: wanted[i]}, at+n
	}
	return cuts
}

// batchOp returns the op that runs the job on each clip. Unless the job takes them
// as they are, they are padded and joined into one signal, in which each begins on a frame. The frames that
// straddle two of them are computed too, and dropped.
func (j frameJob) batchOp(dst, src kernels.Buffer, lengths []int) kernels.Op {
	frames := mapInts(lengths, func(n int) int { return j.frames(j.samples(n)) })
	switch {
	case !j.takesRows || j.paired:
	case allEqual(lengths):
		return j.op(dst, frameBlock{a: src, start: -j.lead, frames: frames[0], signals: len(lengths)})
	default:
		return j.op(dst, frameBlock{a: src, start: -j.lead, lengths: slices.Clone(lengths), counts: frames})
	}
	straddling := (j.n + j.overrun - 1) / j.hop
	slots := mapInts(frames, func(n int) int { return n + straddling })
	cuts := cutsOf(lengths, -j.lead, mapInts(slots, func(n int) int { return n * j.hop }))
	b := frameBlock{a: kernels.Temp(sum(slots) * j.hop), frames: sum(slots) - straddling}
	var ops kernels.Sequence
	if j.paired {
		imaginary := slices.Clone(cuts)
		for i := range cuts {
			cuts[i].N /= 2
			imaginary[i].From, imaginary[i].N = cuts[i].From+cuts[i].N, cuts[i].N
		}
		b.b = kernels.Temp(b.a.Len())
		ops = append(ops, kernels.Gather{Dst: b.b, Src: src, Cuts: imaginary, Edge: j.edge})
	}
	rows := kernels.Temp(b.frames * j.width)
	slots[len(slots)-1] -= straddling
	return append(ops,
		kernels.Gather{Dst: b.a, Src: src, Cuts: cuts, Edge: j.edge},
		j.op(rows, b),
		kernels.Gather{Dst: dst, Src: rows, Cuts: cutsOf(slots, 0, frames), Width: j.width})
}

// poolGroup is the rows that poolClips makes one in a pass.
const poolGroup = 32

// poolClips returns the op that writes to dst a row for each clip: the sum of
// its rows, or their maximum.
func poolClips(dst, src kernels.Buffer, rows []int, byMax bool) kernels.Op {
	width := dst.Len() / len(rows)
	if allEqual(rows) {
		return kernels.Pool{Dst: dst, Src: src, Width: width, Group: rows[0], Max: byMax}
	}
	edge := kernels.EdgeZero
	if byMax {
		edge = kernels.EdgeNearest
	}
	groups := mapInts(rows, func(n int) int { return ceilDiv(n, poolGroup) })
	padded, pooled := kernels.Temp(sum(groups)*poolGroup*width), kernels.Temp(sum(groups)*width)
	cuts := cutsOf(rows, 0, mapInts(groups, func(n int) int { return n * poolGroup }))
	return kernels.Sequence{
		kernels.Gather{Dst: padded, Src: src, Cuts: cuts, Width: width, Edge: edge},
		kernels.Pool{Dst: pooled, Src: padded, Width: width, Group: poolGroup, Max: byMax},
		poolClips(dst, pooled, groups, byMax),
	}
}

// repeatForClips returns the op that fills the rows of each clip in dst with that clip's one row of src.
func repeatForClips(dst, src kernels.Buffer, rows []int) kernels.Op {
	cuts := cutsOf(slices.Repeat([]int{1}, len(rows)), 0, rows)
	return kernels.Gather{Dst: dst, Src: src, Cuts: cuts, Width: src.Len() / len(rows), Edge: kernels.EdgeNearest}
}

// limitClips is LimitRange, in place, on each clip of the given frames.
func limitClips(levels kernels.Buffer, frames []int, depth float32) kernels.Op {
	if allEqual(frames) {
		return kernels.LimitRange{Dst: levels, Src: levels, Rows: len(frames), Range: depth}
	}
	width := levels.Len() / sum(frames)
	ofFrames, ofClips := kernels.Temp(sum(frames)), kernels.Temp(len(frames))
	return kernels.Sequence{
		kernels.Reduce{Dst: ofFrames, Src: levels, Width: width, Kind: kernels.ReduceMax},
		poolClips(ofClips, ofFrames, frames, true),
		repeatForClips(ofFrames, ofClips, frames),
		kernels.Map{Dst: levels, Expr: "max(x, top - depth)", Width: width, Args: []kernels.Arg{
			kernels.RealArg("x", levels), kernels.RowArg("top", ofFrames), kernels.ScalarArg("depth", depth),
		}},
	}
}
