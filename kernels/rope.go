package kernels

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spectro/spectro/kernels/internal/program"
)

// RoPE is an Op that applies rotary position embedding to Q and K, on a GPU in
// one dispatch.
//
// In every head, each pair (a, b) becomes (a·cos − b·sin, a·sin + b·cos). Pair p,
// for p under RotaryDim/2, takes its angle from row StartPos + position and
// column p of the tables. It is elements 2p and 2p+1 if Interleaved, and
// otherwise p and p + PairSpan/2. Other elements keep their bits.
//
// The angles come from exactly one of Cos with Sin, CosSin, and Base.
// [RoPETable] makes the tables.
type RoPE struct {
	// Q is [Batch][Seq][QHeads][HeadDim] and K is [Batch][Seq][KVHeads][HeadDim].
	// A zero destination means in place, and a zero K means Q alone.
	Q, K, DstQ, DstK Buffer
	Cos, Sin         Buffer // [positions][RotaryDim/2]

	Batch, Seq, QHeads, KVHeads, HeadDim int // Batch 0 means 1
	// RotaryDim 0 means HeadDim, and PairSpan 0 means RotaryDim. Both are even,
	// and RotaryDim ≤ PairSpan ≤ HeadDim.
	RotaryDim, PairSpan, StartPos int
	Interleaved                   bool

	CosSin Buffer // [positions][RotaryDim/2][cos, sin]
	// Base gives the angles of a [RoPETable] with that Base and FreqDim, with no
	// table. They are good to 1e-6 at every position below 2^31.
	Base    float64
	FreqDim int
	// Float16 says that Q, K and their destinations hold float16s as
	// [PackFloat16] packs them. HeadDim must then be even. Tables and arithmetic
	// are float32 all the same.
	Float16 bool
}

// ropeAngles says where the angles come from, numbered as in rope.wgsl.
type ropeAngles int

const (
	anglesFromTables ropeAngles = iota
	anglesFromPairs
	anglesFromBase
)

func (op RoPE) angles() ropeAngles {
	switch {
	case op.Base != 0:
		return anglesFromBase
	case op.CosSin.present():
		return anglesFromPairs
	}
	return anglesFromTables
}

func (op RoPE) withDefaults() RoPE {
	op.DstQ, op.DstK = cmp.Or(op.DstQ, op.Q), cmp.Or(op.DstK, op.K)
	op.Batch = cmp.Or(op.Batch, 1)
	op.RotaryDim = cmp.Or(op.RotaryDim, op.HeadDim)
	op.PairSpan = cmp.Or(op.PairSpan, op.RotaryDim)
	if !op.K.present() {
		op.KVHeads = 0
	}
	return op
}

func (op RoPE) table() RoPETable {
	return RoPETable{RotaryDim: op.RotaryDim, Base: op.Base, FreqDim: op.FreqDim}
}

// headLen is the float32s that hold a head.
func (op RoPE) headLen() int { return op.HeadDim >> flag(op.Float16) }

func (op RoPE) empty() bool { return op.Seq == 0 || op.HeadDim == 0 || op.QHeads+op.KVHeads == 0 }

func (op RoPE) check(c *checker) error {
	if err := c.counts(field{"Batch", op.Batch}, field{"Seq", op.Seq}, field{"QHeads", op.QHeads},
		field{"KVHeads", op.KVHeads}, field{"HeadDim", op.HeadDim}, field{"StartPos", op.StartPos}); err != nil {
		return err
	}
	op = op.withDefaults()
	if err := op.table().checkAngles(); err != nil {
		return c.failf("%w", err)
	}
	switch {
	case op.RotaryDim > op.HeadDim:
		return c.failf("RotaryDim is %d; it cannot exceed HeadDim, %d", op.RotaryDim, op.HeadDim)
	case op.PairSpan < op.RotaryDim || op.PairSpan > op.HeadDim || op.PairSpan%2 != 0:
		return c.failf("PairSpan is %d; it must be even, from RotaryDim, %d, to HeadDim, %d", op.PairSpan, op.RotaryDim, op.HeadDim)
	case op.Float16 && op.HeadDim%2 != 0:
		return c.failf("HeadDim is %d; with Float16 it must be even", op.HeadDim)
	case op.DstK.present() && !op.K.present():
		return c.failf("DstK is given without K")
	case op.K.Len() > 0 && op.KVHeads == 0 && !op.empty():
		return c.failf("K is given but KVHeads is 0; set it, or leave K zero for Q alone")
	}
	c.reads("Q", op.Q, c.size(op.Batch, op.Seq, op.QHeads, op.headLen()))
	c.writes("DstQ", op.DstQ, c.size(op.Batch, op.Seq, op.QHeads, op.headLen()))
	c.inPlace("DstQ", "Q")
	if op.K.present() {
		c.reads("K", op.K, c.size(op.Batch, op.Seq, op.KVHeads, op.headLen()))
		c.writes("DstK", op.DstK, c.size(op.Batch, op.Seq, op.KVHeads, op.headLen()))
		c.inPlace("DstK", "K")
	}
	if !op.empty() {
		op.checkAngles(c)
	}
	return c.err()
}

func (op RoPE) checkAngles(c *checker) {
	end := op.StartPos + op.Seq
	table := func(name string, b Buffer, width int) {
		if b.Err() == nil && b.Len()/width < end {
			c.failf("%s holds %d positions of %d values; StartPos %d and Seq %d need %d",
				name, b.Len()/width, width, op.StartPos, op.Seq, end)
		}
		c.reads(name, b, c.size(end, width))
	}
	sources := flag(op.Cos.present() || op.Sin.present()) + flag(op.CosSin.present()) + flag(op.Base != 0)
	switch {
	case sources != 1:
		c.failf("the angles have %d sources; give either Cos and Sin, or CosSin, or a Base such as 10000", sources)
	case op.FreqDim != 0 && op.Base == 0:
		c.failf("FreqDim is %d, but applies only with Base; give it to RoPETable instead", op.FreqDim)
	case op.angles() == anglesFromTables:
		table("Cos", op.Cos, op.RotaryDim/2)
		table("Sin", op.Sin, op.RotaryDim/2)
	case op.angles() == anglesFromPairs:
		table("CosSin", op.CosSin, op.RotaryDim)
	case end-1 > math.MaxInt32:
		c.failf("StartPos %d and Seq %d go past the last position, %d", op.StartPos, op.Seq, math.MaxInt32)
	}
}

// ropeHeads is the heads that a thread turns with the same angles, and twice as
// many of float16. On an H200, 2 reach 96% of the copy rate, and 1 or 4 reach 92%.
const ropeHeads = 2

type ropeParams struct {
	q, k, dstQ, dstK                                Buffer
	anglesA, anglesB                                Buffer // as ANGLES says
	tokens, seq, startPos, qHeads, kvHeads, headDim int
	pairs                                           int // rotary pairs in a head
	halfSpan                                        int // equal to pairs when interleaved
	interleaved                                     bool
	headThreads                                     int
}

// widths returns the elements, in words, by which the kernel reaches the tensors and the angles.
func (op RoPE) widths(wide bool) (tensors, angles int) {
	switch {
	case !wide && op.Float16:
		return program.Atomic, 1
	case !wide:
		return 1, 1
	}
	return 4 >> flag(op.Float16), 4 >> flag(op.Interleaved && op.angles() != anglesFromPairs)
}

func (op RoPE) onGPU(g *gpuPlan) error {
	if op = op.withDefaults(); op.empty() {
		return nil
	}
	pairs := op.RotaryDim / 2
	a, b := op.Cos, op.Sin
	switch op.angles() {
	case anglesFromPairs:
		a = op.CosSin
	case anglesFromBase:
		steps := g.table(fmt.Sprint("rope ", op.table()), 2*pairs, op.fillPhaseSteps)
		a, b = steps, steps.Slice(pairs, steps.Len())
	case anglesFromTables:
	}
	covered, halfSpan := op.RotaryDim, op.PairSpan/2
	if op.DstQ != op.Q || op.DstK != op.K {
		covered = op.HeadDim
	}
	if op.Interleaved {
		halfSpan = pairs
	}
	wide := pairs%4 == 0 && halfSpan%4 == 0 && covered%8 == 0 && op.HeadDim%4 == 0 &&
		g.aligned(4, a, b) && g.aligned(4>>flag(op.Float16), op.Q, op.K, op.DstQ, op.DstK)
	headThreads := ceilDiv(covered, 2)
	if wide {
		headThreads /= 4
	}
	tokens, heads := op.Batch*op.Seq, ropeHeads<<flag(op.Float16)
	tensorWidth, angleWidth := op.widths(wide)
	k := loadKernel("tensor rope", wideDefine(wide), define("THREADS", tensorThreads), define("HEADS", heads),
		define("HALF", flag(op.Float16)), define("ANGLES", int(op.angles())),
		view(tensorWidth, "q", "k", "dst_q", "dst_k"), view(angleWidth, "angles_a", "angles_b"))
	dispatch(g, k, ceilDiv(tokens*ceilDiv(op.QHeads+op.KVHeads, heads)*headThreads, tensorThreads), ropeParams{
		q: op.Q, k: op.K, dstQ: op.DstQ, dstK: op.DstK, anglesA: a, anglesB: b,
		tokens: tokens, seq: op.Seq, startPos: op.StartPos, qHeads: op.QHeads, kvHeads: op.KVHeads, headDim: op.HeadDim,
		pairs: pairs, halfSpan: halfSpan, interleaved: op.Interleaved, headThreads: headThreads,
	})
	return nil
}

// fillPhaseSteps gives each pair's step in 2^−32 turns: first the whole parts,
// as the bits of integers, and then the fractions.
func (op RoPE) fillPhaseSteps(table []float32) {
	for p, radians := range op.table().steps() {
		whole, fraction := math.Modf(radians / (2 * math.Pi) * (1 << 32))
		table[p], table[len(table)/2+p] = math.Float32frombits(uint32(whole)), float32(fraction)
	}
}
