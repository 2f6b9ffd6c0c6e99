package kernels_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func cacheShape(op kernels.Attention) (filled, capacity int) {
	filled = cmp.Or(op.KVLen, op.StartPos+op.Seq)
	return filled, cmp.Or(op.Capacity, filled)
}

func attentionReference(op kernels.Attention, q, k, v []float32) []float64 {
	filled, capacity := cacheShape(op)
	want, dim := make([]float64, len(q)), op.HeadDim
	for head := range len(q) / dim {
		token := head / op.QHeads
		scores := make([]float64, filled)
		if op.Causal {
			scores = scores[:op.StartPos+token%op.Seq+1]
		}
		at := func(key int) int {
			return ((token/op.Seq*capacity+key)*op.KVHeads + head%op.QHeads/(op.QHeads/op.KVHeads)) * dim
		}
		for key := range scores {
			scores[key] = dotReference(q[head*dim:][:dim], k[at(key):]) / math.Sqrt(float64(dim))
		}
		peak, total := slices.Max(scores), 0.0
		for key, score := range scores {
			scores[key] = math.Exp(score - peak)
			total += scores[key]
		}
		for key, weight := range scores {
			for i, value := range v[at(key):][:dim] {
				want[head*dim+i] += weight / total * float64(value)
			}
		}
	}
	return want
}

// checkAttention fills op's buffers, with NaNs in the unused part of the cache.
// edit may change Q and K first.
func checkAttention(b tensorBench, op kernels.Attention, tolerance float64, edit func(q, k []float32)) {
	what := fmt.Sprintf("batch %d, seq %d, heads %d/%d of %d, start %d, cache %d/%d, causal %v",
		op.Batch, op.Seq, op.QHeads, op.KVHeads, op.HeadDim, op.StartPos, op.KVLen, op.Capacity, op.Causal)
	filled, capacity := cacheShape(op)
	batch, row := max(op.Batch, 1), op.KVHeads*op.HeadDim
	cache := func(seed int) []float32 {
		x := devtest.NaNs(batch * capacity * row)
		for i := range batch {
			copy(x[i*capacity*row:], devtest.Noise(seed+i, filled*row))
		}
		return x
	}
	q, k, v := devtest.Noise(1, batch*op.Seq*op.QHeads*op.HeadDim), cache(100), cache(200)
	edit(q, k)
	op.Q, op.K, op.V = b.place(q), b.place(k), b.place(v)
	op.Dst = b.outputOr(op.Q)
	b.run(op)
	checkClose(b.T, what, op.Dst, attentionReference(op, q, k, v), tolerance)
}

// scaleQueries by 6 gives scores a spread of 2, so that the weights are far from even.
func scaleQueries(by float32) func(q, k []float32) {
	return func(q, _ []float32) {
		for i := range q {
			q[i] *= by
		}
	}
}

// Each weight carries the rounding error of its score, which is several times larger than 1.
const attentionTolerance = 3 * tensorTolerance

func TestAttention(t *testing.T) {
	eachBench(t, func(b tensorBench) {
		for _, op := range []kernels.Attention{
			{Seq: 1, QHeads: 1, KVHeads: 1, HeadDim: 1},
			{Seq: 270, QHeads: 1, KVHeads: 1, HeadDim: 64, Causal: true},
			{Seq: 20, QHeads: 4, KVHeads: 1, HeadDim: 128, StartPos: 61, Capacity: 140, Causal: true},
			{Batch: 2, Seq: 1, QHeads: 8, KVHeads: 2, HeadDim: 64, StartPos: 1500, Capacity: 1600, Causal: true},
			{Seq: 40, QHeads: 3, KVHeads: 3, HeadDim: 64, KVLen: 333},
			{Seq: 50, QHeads: 2, KVHeads: 1, HeadDim: 32, KVLen: 7, Capacity: 9},
			{Seq: 3, QHeads: 2, KVHeads: 1, HeadDim: 160, StartPos: 40, Causal: true},
			{Seq: 2, QHeads: 1, KVHeads: 1, HeadDim: 4, KVLen: 100000},
		} {
			checkAttention(b, op, attentionTolerance, scaleQueries(6))
		}
	})
}

func TestAttentionRandomShapes(t *testing.T) {
	eachBench(t, func(b tensorBench) {
		for range trials(25) {
			op := kernels.Attention{
				Batch: b.rng.IntN(3), Seq: b.size(40), KVHeads: 1 + b.rng.IntN(3), HeadDim: b.size(64),
				StartPos: b.rng.IntN(2) * b.size(200), Causal: b.flip(),
			}
			op.QHeads = op.KVHeads * (1 + b.rng.IntN(3))
			op.KVLen = op.StartPos + op.Seq + b.rng.IntN(2)*b.size(9)
			op.Capacity = op.KVLen + b.rng.IntN(2)*b.size(9)
			checkAttention(b, op, attentionTolerance, scaleQueries(6))
		}
	})
}

func TestAttentionWithHugeScores(t *testing.T) {
	op := kernels.Attention{Seq: 20, QHeads: 2, KVHeads: 1, HeadDim: 16, StartPos: 280, Causal: true}
	// Where all scores are equal, the result is the mean of the values, however large they are.
	level := func(query, key float32) func(q, k []float32) {
		return func(q, k []float32) {
			copy(q, slices.Repeat([]float32{query}, len(q)))
			copy(k, slices.Repeat([]float32{key}, len(k)))
		}
	}
	eachBench(t, func(b tensorBench) {
		for _, edit := range []func(q, k []float32){scaleQueries(1e9), level(-1e4, 1e4), level(-1e30, 1e30), level(1e30, 1e30)} {
			checkAttention(b, op, attentionTolerance, edit)
		}
	})
}

func TestDecodingTokenByTokenMatchesTheWholeSequence(t *testing.T) {
	const seq, capacity, qHeads, kvHeads, dim, hidden = 37, 48, 4, 2, 16, 40
	const width, kvWidth = qHeads * dim, kvHeads * dim
	eachBench(t, func(b tensorBench) {
		weights := func(out, in int) kernels.Buffer {
			w := devtest.Noise(b.rng.IntN(1<<30), out*in)
			scaleQueries(2/float32(math.Sqrt(float64(in))))(w, nil)
			return b.place(w)
		}
		_, x := b.noise(seq * width)
		_, gain := b.noise(width)
		wq, wk, wv, wo := weights(width, width), weights(kvWidth, width), weights(kvWidth, width), weights(width, width)
		up, down := weights(2*hidden, width), weights(width, hidden)

		inSteps := func(step int) kernels.Buffer {
			dst, keys, values := b.output(seq*width), b.output(capacity*kvWidth), b.output(capacity*kvWidth)
			for from := 0; from < seq; from += step {
				rows := min(step, seq-from)
				part := func(b kernels.Buffer, n int) kernels.Buffer { return b.Slice(from*n, (from+rows)*n) }
				normed, q := kernels.Temp(rows*width), kernels.Temp(rows*width)
				pairs, gated := kernels.Temp(2*rows*hidden), kernels.Temp(rows*hidden)
				y := part(dst, width)
				b.run(
					kernels.RMSNorm{Dst: normed, Src: part(x, width), Weight: gain, Rows: rows, Width: width},
					kernels.Linear{Dst: q, Src: normed, Weight: wq, Rows: rows, In: width, Out: width},
					kernels.Linear{Dst: part(keys, kvWidth), Src: normed, Weight: wk, Rows: rows, In: width, Out: kvWidth},
					kernels.Linear{Dst: part(values, kvWidth), Src: normed, Weight: wv, Rows: rows, In: width, Out: kvWidth},
					kernels.RoPE{Q: q, K: part(keys, kvWidth), Base: 10000, Seq: rows, QHeads: qHeads, KVHeads: kvHeads, HeadDim: dim, StartPos: from},
					kernels.Attention{
						Dst: q, Q: q, K: keys, V: values, Seq: rows, QHeads: qHeads, KVHeads: kvHeads, HeadDim: dim,
						StartPos: from, Capacity: capacity, Causal: true,
					},
					kernels.Linear{Dst: y, Src: q, Weight: wo, Residual: part(x, width), Rows: rows, In: width, Out: width},
					kernels.Linear{Dst: pairs, Src: y, Weight: up, Rows: rows, In: width, Out: 2 * hidden},
					kernels.SwiGLU{Dst: gated, Src: pairs, Rows: rows, Width: hidden},
					kernels.Linear{Dst: y, Src: gated, Weight: down, Residual: y, Rows: rows, In: hidden, Out: width},
				)
			}
			return dst
		}
		whole := toFloat64s(devtest.Read(b, inSteps(seq)))
		for _, step := range []int{1, 10} {
			checkClose(b.T, fmt.Sprint(step, " tokens at a time"), inSteps(step), whole, attentionTolerance)
		}
	})
}
