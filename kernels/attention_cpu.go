package kernels

import (
	"math"
	"slices"

	"github.com/spectro/spectro/internal/vec"
)

// The CPU takes the queries of a key head, and their keys, in blocks of these sizes.
const (
	attentionQueries = 96
	attentionKeys    = 128
)

// attentionOnes sums a block's weights as a dot product.
var attentionOnes = slices.Repeat([]float32{1}, attentionKeys)

func (op Attention) onCPU(c *cpuRun) error {
	if op = op.withDefaults(); op.heads()*op.HeadDim == 0 {
		return nil
	}
	queries := op.Seq * op.share()
	task := attentionTask{op, c.floats(op.Dst), c.floats(op.Q), c.floats(op.K), c.floats(op.V)}
	return spread(c, task, op.Batch*op.KVHeads*ceilDiv(queries, attentionQueries),
		4*min(queries, attentionQueries)*op.KVLen*op.HeadDim, attentionTask.run)
}

type attentionTask struct {
	op           Attention
	dst, q, k, v []float32
}

// attentionScratch is what a block of queries works in.
type attentionScratch struct {
	q, sums, scores, keys []float32
	peaks, totals         []float32
}

func (t attentionTask) run(w *worker, from, to int) {
	dim := t.op.HeadDim
	s := attentionScratch{
		q: w.Scratch(attentionQueries * dim), sums: w.Scratch(attentionQueries * dim),
		scores: w.Scratch(attentionQueries * attentionKeys), keys: w.Scratch(attentionKeys * dim),
		peaks: w.Scratch(attentionQueries), totals: w.Scratch(attentionQueries),
	}
	blocks := ceilDiv(t.op.Seq*t.op.share(), attentionQueries)
	for i := from; i < to; i++ {
		t.block(&s, i/blocks/t.op.KVHeads, i/blocks%t.op.KVHeads, i%blocks*attentionQueries)
	}
}

// block makes the outputs of the block of queries that starts at first.
func (t *attentionTask) block(s *attentionScratch, batch, kvHead, first int) {
	op, dim, share := &t.op, t.op.HeadDim, t.op.share()
	rows := min(attentionQueries, op.Seq*share-first)
	headAt := func(row int) int {
		return ((batch*op.Seq+(first+row)/share)*op.QHeads + kvHead*share + (first+row)%share) * dim
	}
	reach := op.reach()
	sees := func(row int) int { return min(reach+(first+row)/share, op.KVLen) }

	q, sums := dense(s.q, rows, dim), dense(s.sums, rows, dim)
	for row := range rows {
		copy(q.Row(row), t.q[headAt(row):])
		clear(sums.Row(row))
		s.peaks[row], s.totals[row] = -largestScore, 0
	}
	at := (batch*op.Capacity*op.KVHeads + kvHead) * dim
	k := vec.Matrix{Data: t.k[at:], Rows: sees(rows - 1), Cols: dim, Stride: op.KVHeads * dim}
	v := k
	v.Data = t.v[at:]
	for key := 0; key < k.Rows; key += attentionKeys {
		keys := min(attentionKeys, k.Rows-key)
		scores := dense(s.scores[:rows*keys], rows, keys)
		clear(scores.Data)
		addProductT(scores, q, k.Block(key, 0, keys, dim), s.keys)
		for row := range rows {
			seen := min(max(sees(row)-key, 0), keys)
			s.weigh(row, scores.Row(row)[:seen], sums.Row(row))
			clear(scores.Row(row)[seen:])
		}
		vec.MatMulAdd(sums, scores, v.Block(key, 0, keys, dim))
	}
	for row := range rows {
		vec.Scale(t.dst[headAt(row):][:dim], sums.Row(row), 1/s.totals[row])
	}
}

// weigh turns a query's next scores into weights relative to its largest score
// so far. If that has risen, it scales down what has been summed.
func (s *attentionScratch) weigh(row int, scores, sum []float32) {
	scale := 1 / math.Sqrt(float64(len(sum)))
	top := vec.MaxOf(scores)
	if top > largestScore || top < -largestScore {
		for i, x := range scores {
			scores[i] = min(max(x, -largestScore), largestScore)
		}
		top = min(top, largestScore)
	}
	if top > s.peaks[row] {
		fade := float32(math.Exp(float64(s.peaks[row]-top) * scale))
		vec.Scale(sum, sum, fade)
		s.peaks[row], s.totals[row] = top, s.totals[row]*fade
	}
	vec.Exp(scores, scores, s.peaks[row], float32(scale))
	s.totals[row] += vec.Dot(scores, attentionOnes[:len(scores)])
}
