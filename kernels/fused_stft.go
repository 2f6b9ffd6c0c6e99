package kernels

import (
	"cmp"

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
	f := g.ffts.plan(o.transform(g))
	if len(f.plan) == 0 || o.Bank != nil && o.Bank.turns(f.plan[0].Core) > maxBankTurns {
		return false, nil
	}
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
		p.bank, p.bands = o.Bank.table, len(o.Bank.bands)
	}
	if o.pool() > 1 {
		return true, o.fusePool(g, f, p)
	}
	return true, g.transform(f, o.signals()*o.Frames, p)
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

// turns bounds the loop turns of one thread that applies the bank to a workgroup's lines.
func (b *Bank) turns(c recipe.Core) int {
	widest := 0
	for _, band := range b.bands {
		widest = max(widest, len(band.Weights))
	}
	return ceilDiv(len(b.bands), c.Threads()) * (widest + 2) * (c.Lines + 1)
}
