package kernels_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

// tensorTolerance is a few float32 epsilons, for results that sum up to some hundreds of terms.
const tensorTolerance = 1e-6

// A tensorBench is a device with one way of laying out buffers.
type tensorBench struct {
	*testing.T
	dev   *kernels.Device
	place func([]float32) kernels.Buffer
	rng   *rand.Rand
}

// eachBench runs f on both back ends with aligned and unaligned guarded
// buffers, and on a GPU held to WebGPU's default limits.
func eachBench(t *testing.T, f func(b tensorBench)) {
	t.Helper()
	rng := rand.New(rand.NewPCG(7, 7))
	run := func(t *testing.T, dev *kernels.Device, offset int) {
		t.Helper()
		f(tensorBench{t, dev, func(x []float32) kernels.Buffer { return devtest.GuardedAt(t, dev, offset, x) }, rng})
	}
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		t.Helper()
		run(t, dev, 0)
		run(t, dev, 1)
	})
	t.Run("default limits", func(t *testing.T) { run(t, devtest.GPU(t, kernels.Config{DefaultLimits: true}), 0) })
}

// trials is n, or a fifth of it in a short run.
func trials(n int) int {
	if testing.Short() {
		return n / 5
	}
	return n
}

// noise returns n fresh random values, and a buffer that holds them.
func (b tensorBench) noise(n int) ([]float32, kernels.Buffer) {
	x := devtest.Noise(b.rng.IntN(1<<30), n)
	return x, b.place(x)
}

// maybeNoise is noise half the time, and otherwise nil and the zero Buffer.
func (b tensorBench) maybeNoise(n int) ([]float32, kernels.Buffer) {
	if b.flip() {
		return nil, kernels.Buffer{}
	}
	return b.noise(n)
}

func (b tensorBench) output(n int) kernels.Buffer { return b.place(devtest.NaNs(n)) }

// outputOr returns src half the time, so that the op runs in place.
func (b tensorBench) outputOr(src kernels.Buffer) kernels.Buffer {
	if b.flip() {
		return src
	}
	return b.output(src.Len())
}

func (b tensorBench) flip() bool { return b.rng.IntN(2) == 0 }

// size is from 1 to most, and half the time rounded up to whole quads.
func (b tensorBench) size(most int) int {
	n := 1 + b.rng.IntN(most)
	if b.flip() {
		return (n + 3) &^ 3
	}
	return n
}

func (b tensorBench) run(ops ...kernels.Op) {
	b.Helper()
	devtest.Run(b, b.dev, ops...)
}

func (b tensorBench) wantBits(what string, got kernels.Buffer, want []float32) {
	b.Helper()
	for i, v := range devtest.Read(b, got) {
		if math.Float32bits(v) != math.Float32bits(want[i]) {
			b.Errorf("%s: element %d has the bits %#x, want %#x", what, i, math.Float32bits(v), math.Float32bits(want[i]))
			return
		}
	}
}

// anyBits returns n arbitrary bit patterns: NaNs of both kinds and subnormals among them.
func (b tensorBench) anyBits(n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = math.Float32frombits(b.rng.Uint32() | []uint32{0, 0x7f800000}[i%2])
		if i%5 == 0 {
			x[i] = math.Float32frombits(b.rng.Uint32() & 0x807fffff)
		}
	}
	return x
}

func TestTensorOpsRefuseBadInput(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		before := devtest.Noise(1, 5*64)
		all := devtest.GuardedAt(t, dev, 0, before)
		a, b, c, d, e := all.Slice(0, 64), all.Slice(64, 128), all.Slice(128, 192), all.Slice(192, 256), all.Slice(256, 320)
		short, shifted, none := e.Slice(0, 3), all.Slice(1, 65), kernels.Buffer{}
		rope := func(change func(*kernels.RoPE)) kernels.Op {
			op := kernels.RoPE{Q: a, K: b, Cos: c, Sin: d, Seq: 4, QHeads: 2, KVHeads: 1, HeadDim: 8}
			change(&op)
			return op
		}
		attention := func(change func(*kernels.Attention)) kernels.Op {
			op := kernels.Attention{Dst: d, Q: a, K: b, V: c, Seq: 2, QHeads: 4, KVHeads: 2, HeadDim: 4, Causal: true}
			change(&op)
			return op
		}
		for _, bad := range []struct {
			op   kernels.Op
			want string
		}{
			{kernels.Permute{Dst: a, Src: b, Shape: []int{8, 8}, Axes: []int{1, 1}}, "must be a permutation"},
			{kernels.Permute{Dst: a, Src: b, Shape: []int{8, 8}, Axes: []int{0, 2}}, "must be a permutation"},
			{kernels.Permute{Dst: a, Src: b, Shape: []int{8, 8}, Axes: []int{0, -3}}, "must be a permutation"},
			{kernels.Permute{Dst: a, Src: b, Shape: []int{8, 8}, Axes: []int{0}}, "Axes has 1"},
			{kernels.Permute{Dst: a, Src: b, Shape: slices.Repeat([]int{1}, 9)}, "rank is 9"},
			{kernels.Permute{Dst: a, Src: b, Shape: []int{-8, -8}}, "negative"},
			{kernels.Permute{Dst: a, Src: b, Shape: slices.Repeat([]int{1 << 16}, 4)}, "too large"},
			{kernels.Permute{Dst: short, Src: b, Shape: []int{8, 8}}, "Dst holds 3"},
			{kernels.Permute{Dst: a, Src: a, Shape: []int{8, 8}}, "overlaps"},
			{rope(func(o *kernels.RoPE) { o.RotaryDim = 3 }), "RotaryDim is 3"},
			{rope(func(o *kernels.RoPE) { o.HeadDim = 7 }), "RotaryDim is 7"},
			{rope(func(o *kernels.RoPE) { o.RotaryDim = 10 }), "RotaryDim is 10"},
			{rope(func(o *kernels.RoPE) { o.PairSpan = 6 }), "PairSpan is 6"},
			{rope(func(o *kernels.RoPE) { o.PairSpan = 10 }), "PairSpan is 10"},
			{rope(func(o *kernels.RoPE) { o.RotaryDim, o.PairSpan = 4, 5 }), "PairSpan is 5"},
			{rope(func(o *kernels.RoPE) { o.StartPos = 13 }), "Cos holds 16 positions"},
			{rope(func(o *kernels.RoPE) { o.StartPos = -1 }), "StartPos is -1"},
			{rope(func(o *kernels.RoPE) { o.StartPos = math.MaxInt }), "too large"},
			{rope(func(o *kernels.RoPE) { o.Sin = none }), "Sin: buffer is missing"},
			{rope(func(o *kernels.RoPE) { o.Base = 10000 }), "2 sources"},
			{rope(func(o *kernels.RoPE) { o.Cos, o.Sin = none, none }), "0 sources"},
			{rope(func(o *kernels.RoPE) { o.Cos, o.Sin, o.Base = none, none, math.NaN() }), "Base is NaN"},
			{rope(func(o *kernels.RoPE) { o.Cos, o.Sin, o.Base, o.StartPos = none, none, 2, math.MaxInt32 }), "StartPos"},
			{rope(func(o *kernels.RoPE) { o.FreqDim = 16 }), "FreqDim is 16"},
			{rope(func(o *kernels.RoPE) { o.KVHeads = 0 }), "KVHeads is 0"},
			{rope(func(o *kernels.RoPE) { o.K, o.DstK = none, e }), "without K"},
			{rope(func(o *kernels.RoPE) { o.K = short }), "K holds 3"},
			{rope(func(o *kernels.RoPE) { o.K = a }), "overlaps"},
			{rope(func(o *kernels.RoPE) { o.DstQ = c }), "overlaps"},
			{rope(func(o *kernels.RoPE) { o.K, o.DstQ = none, shifted }), "partly overlaps"},
			{rope(func(o *kernels.RoPE) { o.HeadDim, o.RotaryDim, o.Float16 = 7, 4, true }), "with Float16"},
			{kernels.Add{Dst: a, A: b, B: short}, "must be equal"},
			{kernels.Mul{Dst: shifted, A: a, B: c}, "partly overlaps"},
			{kernels.SiLU{Dst: a}, "Src: buffer is missing"},
			{kernels.SwiGLU{Dst: a, Src: a, Rows: 4, Width: 8}, "overlaps"},
			{kernels.SwiGLU{Dst: a, Src: b, Rows: 8, Width: 8}, "Src holds 64"},
			{kernels.RMSNorm{Dst: a, Src: b, Weight: short, Rows: 8, Width: 8}, "Weight holds 3"},
			{kernels.RMSNorm{Dst: a, Src: b, Factor: short, Rows: 8, Width: 8}, "Factor holds 3"},
			{kernels.RMSNorm{Dst: a, Src: b, Weight: a, Rows: 8, Width: 8}, "overlaps"},
			{kernels.RMSNorm{Dst: a, Src: b, Rows: 8, Width: 8, Eps: -1}, "Eps is -1"},
			{kernels.RMSNorm{Dst: a, Src: b, Rows: 1, Width: 1<<24 + 1}, "the limit is"},
			{kernels.Linear{Dst: a, Src: a, Weight: c, Rows: 8, In: 8, Out: 8}, "overlaps"},
			{kernels.Linear{Dst: shifted, Src: d, Weight: c, Residual: a, Rows: 8, In: 8, Out: 8}, "partly overlaps"},
			{kernels.Linear{Dst: a, Src: b, Weight: short, Rows: 8, In: 8, Out: 8}, "Weight holds 3"},
			{kernels.Linear{Dst: a, Src: b, Weight: c, Bias: short, Rows: 8, In: 8, Out: 8}, "Bias holds 3"},
			{kernels.Linear{Dst: a, Src: b, Weight: c, Rows: 8, In: -8, Out: 8}, "In is -8"},
			{attention(func(o *kernels.Attention) { o.KVHeads = 3 }), "must divide"},
			{attention(func(o *kernels.Attention) { o.KVHeads = 0 }), "must divide"},
			{attention(func(o *kernels.Attention) { o.StartPos, o.Capacity = 3, 4 }), "Capacity of 4"},
			{attention(func(o *kernels.Attention) { o.StartPos, o.KVLen = 3, 4 }), "KVLen of 4"},
			{attention(func(o *kernels.Attention) { o.Capacity = 9 }), "K holds 64"},
			{attention(func(o *kernels.Attention) { o.HeadDim = 1025 }), "the limit is 1024"},
			{attention(func(o *kernels.Attention) { o.Dst = c }), "overlaps"},
		} {
			err := dev.Run(t.Context(), kernels.Add{Dst: e, A: e, B: e}, bad.op)
			if err == nil || !strings.Contains(err.Error(), bad.want) {
				t.Errorf("%T: got the error %v, want one with %q", bad.op, err, bad.want)
			}
		}
		if !slices.Equal(devtest.Read(t, all), before) {
			t.Error("a refused run wrote something")
		}
	})
}

func TestEmptyTensorsDoNothing(t *testing.T) {
	eachBench(t, func(b tensorBench) {
		before, x := b.noise(64)
		_, y := b.noise(64)
		none := kernels.Wrap(nil)
		b.run(
			kernels.Permute{Dst: x, Src: y, Shape: []int{4, 0, 4}},
			kernels.Permute{Dst: x, Src: y, Shape: []int{0, 4}, Axes: []int{0, 1}},
			kernels.Permute{Dst: none, Src: none},
			kernels.RoPE{Q: x, K: y, QHeads: 2, KVHeads: 1, HeadDim: 8},
			kernels.RoPE{Q: x, Seq: 4, HeadDim: 8, Base: 10000},
			kernels.RoPE{Q: x, Seq: 4, QHeads: 2, Base: 10000},
			kernels.Add{Dst: none, A: none, B: none},
			kernels.Mul{Dst: none, A: none, B: none},
			kernels.SiLU{Dst: none, Src: none},
			kernels.SwiGLU{Dst: x, Src: y, Rows: 4},
			kernels.SwiGLU{Dst: x, Src: y, Width: 4},
			kernels.RMSNorm{Dst: x, Src: y, Rows: 4},
			kernels.RMSNorm{Dst: x, Src: y, Width: 4},
			kernels.Linear{Dst: x, Src: y, Weight: y, In: 4, Out: 4},
			kernels.Linear{Dst: x, Src: y, Weight: y, Rows: 4, In: 4},
			kernels.Attention{Dst: x, Q: y, K: y, V: y, QHeads: 2, KVHeads: 1, HeadDim: 4},
			kernels.Attention{Dst: x, Q: y, K: y, V: y, Seq: 2, HeadDim: 4},
			kernels.Attention{Dst: x, Q: y, K: y, V: y, Seq: 2, QHeads: 2, KVHeads: 1},
		)
		b.wantBits("after empty ops", x, before)
	})
}
