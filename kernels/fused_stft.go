package kernels

import (
	"cmp"
	"math"

	"github.com/spectro/spectro/internal/recipe"
)

// maxBankTurns bounds the loop turns that a thread of the fused kernel spends on a filter bank.
const maxBankTurns = maxLoopTurns / 4

// fuse lowers o with its framing in the FFT's load and its other steps in the
// store, and reports whether it could.
func (o STFT) fuse(g *gpuPlan) (bool, error) {
	if (o.Detrend > 0 || o.Emphasis > 0) && !o.fusesEmphasis() {
		return false, nil
	}
	f := o.planFused(g, o.transform(g))
	if f == nil {
		return false, nil
	}
	p := o.fusedParams(g)
	if o.pool() > 1 {
		return true, o.fusePool(g, f, p)
	}
	return true, g.transform(f, o.signals()*o.Frames, p)
}

// planFused plans o's transform, or returns nil if it cannot be fused.
func (o STFT) planFused(g *gpuPlan, t recipe.Transform) *gpuFFT {
	f := g.ffts.plan(t)
	if len(f.plan) == 0 || o.Bank != nil && o.Bank.turns(f.plan[0].Core) > maxBankTurns {
		return nil
	}
	return f
}

func (o STFT) fusedParams(g *gpuPlan) fftParams {
	gain, edge := o.gains()
	p := fftParams{
		dst: o.Dst, src: o.Src, srcIm: cmp.Or(o.Imag, o.Src), window: o.Window,
		length: o.samples(), frames: o.Frames, hop: o.Hop, start: int32(o.Start),
		scale: gain, edgeScale: edge, logParams: o.Log.params(),
	}
	if o.Emphasis > 0 {
		p.emphasis, p.means = o.Emphasis, o.frameMeans(g)
	}
	if o.Bank != nil {
		p.bank, p.bands = o.Bank.woven(), len(o.Bank.bands)
	}
	return p
}

// transform describes o to the planner.
func (o STFT) transform(g *gpuPlan) recipe.Transform {
	t := recipe.Transform{
		N:      o.N,
		Source: recipe.End{Form: recipe.Frames, Complex: o.twoSided(), Emphasised: o.Emphasis > 0},
		Sink:   recipe.End{Form: recipe.Levels, Bins: o.bins(), Magnitude: o.Output == OutputMagnitude, Log: o.Log != Log{}},
	}
	if o.Reflect {
		t.Source.Padding = recipe.Reflection
	}
	if !o.twoSided() && o.N%2 == 0 {
		t.N, t.Untangle, t.Source.Packed = o.N/2, true, true
		offsets := o.Start | o.Hop
		if o.signals() > 1 {
			offsets |= o.samples()
		}
		t.Source.Align = g.alignment(offsets, o.Src, o.Window)
	}
	switch {
	case o.Output == OutputComplex:
		t.Sink.Form = recipe.Bins
	case o.Bank != nil:
		t.Sink.Form = recipe.Banded
	case o.pool() > 1:
		t.Sink.Form, t.Sink.Maximum = recipe.Pooled, o.Max
		t.Sink.Log = t.Sink.Log && o.pool() <= poolRun
	}
	return t
}

// fusePool pools up to poolRun frames in registers, and leaves the rest of a
// larger group's tree to a Pool op.
func (o STFT) fusePool(g *gpuPlan, f *gpuFFT, p fftParams) error {
	parts := ceilDiv(o.pool(), poolRun)
	lines := o.signals() * o.rows() * parts
	p.rows = o.signals() * o.Frames
	p.pool, p.groups, p.parts, p.turns = o.pool(), o.rows(), parts, ceilDiv(o.pool(), parts)
	if parts == 1 {
		g.dispatchFFT(f, 0, lines, p)
		return nil
	}
	partial := Temp(lines * o.bins())
	p.dst = partial
	g.dispatchFFT(f, 0, lines, p)
	return g.lower(Pool{Dst: o.Dst, Src: partial, Width: o.bins(), Group: parts, Max: o.Max, Log: o.Log})
}

// wovenBands is how many bands have their weights side by side, as sink_banded.wgsl expects.
const wovenBands = 32

// weave lays out a bank so that neighbouring threads load neighbouring weights. The last
// bands come first: as a rule they are the widest, and a turn is as long as its widest band.
func weave(bands []Band) Buffer {
	table := make([]float32, 4*roundUp(len(bands), wovenBands))
	for first := 0; first < len(bands); first += wovenBands {
		base := len(table)
		for i := range min(wovenBands, len(bands)-first) {
			band := len(bands) - 1 - first - i
			b := bands[band]
			quads := ceilDiv(b.Start%4+len(b.Weights), 4) * min(len(b.Weights), 1)
			for j, word := range [...]int{b.Start / 4, quads, base/4 + i, band} {
				table[4*(first+i)+j] = math.Float32frombits(uint32(word))
			}
			table = append(table, make([]float32, max(0, base+4*wovenBands*quads-len(table)))...)
			for j, w := range b.Weights {
				at := b.Start%4 + j
				table[base+4*(at/4*wovenBands+i)+at%4] = w
			}
		}
	}
	return constantOf(table)
}

// turns bounds the loop turns of one thread that applies the bank to a workgroup's lines.
func (b *Bank) turns(c recipe.Core) int {
	widest := 0
	for _, band := range b.bands {
		widest = max(widest, len(band.Weights))
	}
	return ceilDiv(len(b.bands), c.Threads()) * (widest/4 + 4) * (c.Lines + 1)
}

// istftRun is the most hops that one line makes for each frame that it has to repeat.
const istftRun = 8

// fuse lowers o as one kernel that adds the frames up in its registers, and reports whether it could.
func (o ISTFT) fuse(g *gpuPlan) bool {
	if o.twoSided() || o.N%2 == 1 || o.Hop%2 == 1 || o.Hop > o.N || !g.aligned(2, o.Window) || o.samples() > maxFrameReach {
		return false
	}
	f := g.ffts.plan(recipe.Transform{N: o.N / 2, Inverse: true,
		Source: recipe.End{Form: recipe.Tangled}, Sink: recipe.End{Form: recipe.Overlapped, Hop: o.Hop / 2}})
	if len(f.plan) == 0 {
		return false
	}
	// The hops that cover a signal, counted from its first frame.
	first := (-o.Start - (-o.Start%o.Hop+o.Hop)%o.Hop) / o.Hop
	hops := ceilDiv(o.samples()-o.Start-first*o.Hop, o.Hop)
	const busyLines = 16 * busyGroups
	repeated := max(ceilDiv(o.N, o.Hop)-1, 1)
	turns := min(max(o.signals()*hops/busyLines, repeated), istftRun*repeated)
	parts := ceilDiv(hops, turns)
	g.dispatchFFT(f, 0, o.signals()*parts, fftParams{
		dst: o.Dst, src: o.Src, window: o.Window, rows: o.signals() * o.frames(), frames: o.frames(), length: o.samples(),
		hop: o.Hop, start: int32(o.Start), firstFrame: int32(first), parts: parts, turns: ceilDiv(hops, parts),
	})
	return true
}
