package kernels

import (
	"cmp"
	"math"

	"github.com/spectro/spectro/kernels/internal/program"
)

// Attention is an Op that sets Dst = softmax(Q·Kᵀ/sqrt(HeadDim))·V for each
// head. It keeps a running softmax, so no matrix of scores is ever in memory.
//
// K and V may be a cache with room to spare: only their first KVLen positions
// are used, and the rest may hold anything. Query head h uses key head
// h/(QHeads/KVHeads). Dst may be Q, and may not overlap K or V.
//
// A value of V that is not finite may spoil its column for every query, even
// those from which Causal hides it.
type Attention struct {
	Dst, Q Buffer // [Batch][Seq][QHeads][HeadDim]
	K, V   Buffer // [Batch][Capacity][KVHeads][HeadDim]

	Batch, Seq      int // Batch 0 means 1
	QHeads, KVHeads int // KVHeads must divide QHeads
	HeadDim         int // at most 1024

	StartPos int  // the position of the first query
	KVLen    int  // the positions filled in K and V; 0 means StartPos + Seq
	Capacity int  // the positions that K and V have room for; 0 means KVLen
	Causal   bool // query i sees only positions up to StartPos + i
}

const (
	// maxHeadDim bounds the sums that a GPU thread holds.
	maxHeadDim = 1024
	// largestScore is where scores saturate, so that their differences are finite.
	largestScore = 1e38
)

func (op Attention) withDefaults() Attention {
	op.Batch = cmp.Or(op.Batch, 1)
	op.KVLen = cmp.Or(op.KVLen, op.StartPos+op.Seq)
	op.Capacity = cmp.Or(op.Capacity, op.KVLen)
	return op
}

func (op Attention) check(c *checker) error {
	if err := c.counts(field{"Batch", op.Batch}, field{"Seq", op.Seq}, field{"QHeads", op.QHeads},
		field{"KVHeads", op.KVHeads}, field{"HeadDim", op.HeadDim}, field{"StartPos", op.StartPos},
		field{"KVLen", op.KVLen}, field{"Capacity", op.Capacity}); err != nil {
		return err
	}
	switch op = op.withDefaults(); {
	case op.QHeads > 0 && (op.KVHeads == 0 || op.QHeads%op.KVHeads != 0):
		return c.failf("KVHeads is %d; it must divide QHeads, %d", op.KVHeads, op.QHeads)
	case op.HeadDim > maxHeadDim:
		return c.failf("HeadDim is %d; the limit is %d", op.HeadDim, maxHeadDim)
	case op.KVLen > op.Capacity:
		return c.failf("%d positions are more than the Capacity of %d", op.KVLen, op.Capacity)
	case op.Causal && op.StartPos+op.Seq > op.KVLen:
		return c.failf("StartPos %d and Seq %d go past the KVLen of %d", op.StartPos, op.Seq, op.KVLen)
	}
	n, cache := c.size(op.Batch, op.Seq, op.QHeads, op.HeadDim), c.size(op.Batch, op.Capacity, op.KVHeads, op.HeadDim)
	c.reads("Q", op.Q, n)
	c.reads("K", op.K, cache)
	c.reads("V", op.V, cache)
	c.writes("Dst", op.Dst, n)
	c.inPlace("Dst", "Q")
	return c.err()
}

// The methods below expect withDefaults.

func (op Attention) heads() int { return op.Batch * op.Seq * op.QHeads }

// share is the query heads to a key head. Both back ends number the queries of
// a key head position·share + head, so that those heads read their keys together.
func (op Attention) share() int { return op.QHeads / op.KVHeads }

// reach is the keys that the first position sees. Each later one sees one more, up to KVLen.
func (op Attention) reach() int {
	if op.Causal {
		return op.StartPos + 1
	}
	return op.KVLen
}

type attentionParams struct {
	dst, q, k, v, stats                 Buffer
	batch, seq, kvHeads, share, headDim int
	kvLen, capacity, reach              int
	splits, splitLen                    int
	scale                               float32 // log₂e / sqrt(headDim)
}

type attentionMergeParams struct {
	dst                    Buffer
	sums                   Buffer // [heads][splits][headDim]
	stats                  Buffer // [heads][splits][peak, total]
	heads, headDim, splits int
	scale                  float32
}

// An attentionShape is how a kernel shares out its work.
type attentionShape struct {
	file     string
	defines  [2]setting
	groups   int // for each stretch of the keys
	splitLen int // the keys in a stretch
	teams    int // in a workgroup, each of which is a split
}

func (op Attention) onGPU(g *gpuPlan) error {
	if op = op.withDefaults(); op.heads()*op.HeadDim == 0 {
		return nil
	}
	keys := min(op.reach()+op.Seq-1, op.KVLen)
	shape := op.inTiles(g.Limits, keys)
	if op.Seq*op.share() <= 8 && op.HeadDim <= 4*sharingThreads {
		shape = op.inTeams(keys)
	}
	stretches := ceilDiv(keys, shape.splitLen)
	splits := stretches * shape.teams

	sums, stats := op.Dst, Buffer{}
	if splits > 1 {
		sums, stats = Temp(op.heads()*splits*op.HeadDim), Temp(op.heads()*splits*2)
	}
	wide := op.HeadDim%4 == 0 && g.aligned(4, op.Dst, op.Q, op.K, op.V)
	scale := float32(math.Log2E / math.Sqrt(float64(op.HeadDim)))
	k := loadKernel("tensor softmax "+shape.file, wideDefine(wide), shape.defines[0], shape.defines[1],
		peekView(wide, "q", "k", "v"), storeView(wide, "dst"))
	dispatch(g, k, shape.groups*stretches, attentionParams{
		dst: sums, q: op.Q, k: op.K, v: op.V, stats: stats,
		batch: op.Batch, seq: op.Seq, kvHeads: op.KVHeads, share: op.share(), headDim: op.HeadDim,
		kvLen: op.KVLen, capacity: op.Capacity, reach: op.reach(), splits: splits, splitLen: shape.splitLen, scale: scale,
	})
	if splits > 1 {
		parts := 2
		if splits > 16 {
			parts = 64
		}
		k = loadKernel("tensor attention_merge", wideDefine(wide), define("THREADS", tensorThreads), define("PARTS", parts),
			peekView(wide, "sums"), storeView(wide, "dst"))
		dispatch(g, k, ceilDiv(op.heads()*ceilDiv(op.HeadDim, 4), tensorThreads/parts), attentionMergeParams{
			dst: op.Dst, sums: sums, stats: stats, heads: op.heads(), headDim: op.HeadDim, splits: splits, scale: scale,
		})
	}
	return nil
}

// attentionGroups is the workgroups of 64 threads that splitting aims for. On an
// H100, a token over 65,536 keys takes much the same time with half or twice as many.
const attentionGroups = 1024

// inTeams shapes the kernel for few queries.
func (op Attention) inTeams(keys int) attentionShape {
	const leastTurns = 8
	lanes := max(teamSize(op.HeadDim, 4, sharingThreads), 16)
	s := attentionShape{file: "attention_few", defines: [2]setting{define("THREADS", sharingThreads), define("LANES", lanes)},
		groups: op.Batch * op.KVHeads * ceilDiv(op.Seq*op.share(), 4), teams: sharingThreads / lanes}
	turns := ceilDiv(keys, 4*s.teams*max(1, attentionGroups/s.groups))
	s.splitLen = 4 * s.teams * min(max(turns, leastTurns), maxLoopTurns/(lanes+3))
	return s
}

// inTiles shapes the kernel for many.
func (op Attention) inTiles(limits program.Limits, keys int) attentionShape {
	side := op.gridSide(limits)
	groups := op.Batch * op.KVHeads * ceilDiv(op.Seq*op.share(), 4*side)
	return attentionShape{file: "attention", defines: [2]setting{define("SIDE", side), define("CHUNKS", ceilDiv(op.HeadDim, 4*side))},
		groups: groups, splitLen: op.splitLen(limits, side, groups, keys), teams: 1}
}

// gridSide returns the side of a workgroup's square of threads, each of which
// covers four queries, keys and columns. Large tiles serve where they fit and are filled.
func (op Attention) gridSide(limits program.Limits) int {
	const largeTileBytes = 2 * 64 * 64 * 4
	if limits.WorkgroupBytes >= largeTileBytes && op.Seq*op.share() > 32 && roundUp(op.HeadDim, 32)%64 == 0 {
		return 16
	}
	return 8
}

// splitLen returns the keys that one workgroup walks. Few queries
// keep a device busy only if their keys are shared out.
func (op Attention) splitLen(limits program.Limits, side, groups, keys int) int {
	const leastTiles, mostSplits = 4, 64 // beyond these, merging costs more than splitting saves
	tile := 4 * side
	splits := min(max(1, attentionGroups*64/(side*side)/groups), mostSplits)
	tiles := max(ceilDiv(ceilDiv(keys, tile), splits), leastTiles)
	if limits.Software {
		turns := (2*ceilDiv(op.HeadDim, tile) + 2) * (side + 2)
		tiles = min(tiles, maxLoopTurns*9/10/turns)
	}
	return tiles * tile
}
