package kernels_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

// A ropeCase is a RoPE without its buffers. Its Base gives the tables too.
type ropeCase struct {
	kernels.RoPE
	angles string // "tables", "pairs" or "base"
}

func (c ropeCase) rotary() int { return cmp.Or(c.RotaryDim, c.HeadDim) }

// reference returns x turned, and NaN for the elements that no pair holds.
func (c ropeCase) reference(x []float32, heads int) []float64 {
	want := slices.Repeat([]float64{math.NaN()}, len(x))
	for head := range len(x) / c.HeadDim {
		position := float64(c.StartPos + head/heads%c.Seq)
		for p := range c.rotary() / 2 {
			i, j := p, p+cmp.Or(c.PairSpan, c.rotary())/2
			if c.Interleaved {
				i, j = 2*p, 2*p+1
			}
			i, j = i+head*c.HeadDim, j+head*c.HeadDim
			sin, cos := math.Sincos(position * math.Pow(cmp.Or(c.Base, 10000), -2*float64(p)/float64(cmp.Or(c.FreqDim, c.rotary()))))
			want[i], want[j] = float64(x[i])*cos-float64(x[j])*sin, float64(x[i])*sin+float64(x[j])*cos
		}
	}
	return want
}

func (c ropeCase) withAngles(b tensorBench) kernels.RoPE {
	op := c.RoPE
	if c.angles == "base" {
		op.Base = cmp.Or(c.Base, 10000)
		return op
	}
	op.Base, op.FreqDim = 0, 0
	table := kernels.RoPETable{Positions: c.StartPos + c.Seq, RotaryDim: c.rotary(), Base: c.Base, FreqDim: c.FreqDim}
	cos, sin, err := table.Build()
	pairs, pairsErr := table.BuildCosSin()
	if err := cmp.Or(err, pairsErr); err != nil {
		b.Fatal(err)
	}
	if c.angles == "pairs" {
		op.CosSin = b.place(pairs)
	} else {
		op.Cos, op.Sin = b.place(cos), b.place(sin)
	}
	return op
}

// tensor makes Q or K and perhaps a destination, and returns a check of both for after the run.
func (c ropeCase) tensor(b tensorBench, heads int) (src, dst kernels.Buffer, check func()) {
	stored := devtest.Noise(b.rng.IntN(1<<30), max(c.Batch, 1)*c.Seq*heads*c.HeadDim)
	values, tolerance := slices.Clone[[]float32], 1e-6
	if c.Float16 {
		// A GPU may round to either neighbour.
		stored, values, tolerance = kernels.PackFloat16(stored), kernels.UnpackFloat16, 0x1p-10
	}
	want := c.reference(values(stored), heads)
	for i, v := range b.anyBits(len(stored)) {
		if per := len(want) / len(stored); math.IsNaN(want[per*i]) && math.IsNaN(want[per*i+per-1]) {
			stored[i] = v
		}
	}
	if src = b.place(stored); b.flip() {
		dst = b.output(len(stored))
	}
	return src, dst, func() {
		what := fmt.Sprintf("%s, head %d, rotary %d, span %d, interleaved %v, float16 %v", c.angles, c.HeadDim, c.RotaryDim, c.PairSpan, c.Interleaved, c.Float16)
		if dst != (kernels.Buffer{}) {
			b.wantBits(what+": the input", src, stored)
		}
		before := values(stored)
		for i, got := range values(devtest.Read(b, cmp.Or(dst, src))) {
			if math.IsNaN(want[i]) && math.Float32bits(got) != math.Float32bits(before[i]) ||
				!math.IsNaN(want[i]) && !(math.Abs(float64(got)-want[i]) <= tolerance) {
				b.Fatalf("%s: element %d went from %v to %v, want %v", what, i, before[i], got, want[i])
			}
		}
	}
}

func (c ropeCase) check(b tensorBench) {
	op := c.withAngles(b)
	q, dstQ, checkQ := c.tensor(b, c.QHeads)
	op.Q, op.DstQ = q, dstQ
	checkK := func() {}
	if c.KVHeads > 0 {
		op.K, op.DstK, checkK = c.tensor(b, c.KVHeads)
	}
	b.run(op)
	checkQ()
	checkK()
}

func TestRoPEShapesOfRealModels(t *testing.T) {
	eachBench(t, func(b tensorBench) {
		for _, op := range []kernels.RoPE{
			{HeadDim: 128},
			{HeadDim: 64, Interleaved: true, Base: 500000},
			{HeadDim: 512, RotaryDim: 128, PairSpan: 512, Base: 1e6, FreqDim: 512},
			{HeadDim: 80, RotaryDim: 32},
			{HeadDim: 256, RotaryDim: 64, Interleaved: true},
		} {
			op.Batch, op.Seq, op.QHeads, op.KVHeads, op.StartPos = 2, 5, 7, 2, 11
			for _, angles := range []string{"tables", "pairs", "base"} {
				for _, op.Float16 = range []bool{false, true} {
					ropeCase{op, angles}.check(b)
				}
			}
		}
	})
}

func TestRoPERandomShapes(t *testing.T) {
	eachBench(t, func(b tensorBench) {
		for i := range trials(90) {
			unit := []int{2, 4, 8}[b.rng.IntN(3)]
			op := kernels.RoPE{
				Batch: b.rng.IntN(3), Seq: b.size(9), QHeads: b.size(5), KVHeads: b.rng.IntN(4), StartPos: b.rng.IntN(40),
				RotaryDim: unit * b.size(5), Interleaved: b.flip(), Float16: b.flip(),
			}
			op.PairSpan = op.RotaryDim + unit*b.rng.IntN(3)
			if op.HeadDim = op.PairSpan + unit*b.rng.IntN(3); !op.Float16 && i%4 == 0 {
				op.HeadDim++
			}
			ropeCase{op, []string{"tables", "pairs", "base"}[i%3]}.check(b)
		}
	})
}

func TestRoPEWithoutTablesAtLatePositions(t *testing.T) {
	eachBench(t, func(b tensorBench) {
		for _, start := range []int{1_000_000, 1<<24 + 1, math.MaxInt32 - 16} {
			ropeCase{kernels.RoPE{Seq: 16, QHeads: 2, KVHeads: 1, HeadDim: 128, StartPos: start}, "base"}.check(b)
		}
	})
}

func TestRoPETableRefusesBadFields(t *testing.T) {
	for want, table := range map[string]kernels.RoPETable{
		"RotaryDim is 0":  {Positions: 4},
		"RotaryDim is 5":  {Positions: 4, RotaryDim: 5},
		"Positions is -1": {Positions: -1, RotaryDim: 4},
		"Base is -2":      {Positions: 4, RotaryDim: 4, Base: -2},
		"FreqDim is -4":   {Positions: 4, RotaryDim: 4, FreqDim: -4},
		"memory":          {Positions: math.MaxInt, RotaryDim: 4},
	} {
		_, _, err := table.Build()
		_, pairsErr := table.BuildCosSin()
		for _, err := range []error{err, pairsErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%+v: got the error %v, want one with %q", table, err, want)
			}
		}
	}
}
