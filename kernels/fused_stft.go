package kernels

import (
	"github.com/spectro/spectro/internal/recipe"
)

// maxBankTurns bounds the loop turns that a thread of the fused kernel spends on a filter bank.
const maxBankTurns = 1 << 14

// fuse lowers o with its framing in the FFT's load and its other steps in the
// store, and reports whether it could.
func (o STFT) fuse(g *gpuPlan) (bool, error) {
	if o.Detrend > 0 {
		return false, nil
	}
	f := g.planFFT(o.transform(g))
	if len(f.plan) == 0 || o.Bank != nil && o.Bank.turns(f.plan[0].Core) > maxBankTurns {
		return false, nil
	}
	gain, edge := o.gains()
	args := fftArgs{
		"dst": o.Dst, "src": o.Src, "src_im": o.Imag, "window": o.Window,
		"length": u32(o.samples()), "frames": u32(o.Frames), "hop": u32(o.Hop), "start": u32(o.Start),
		"scale": f32(gain), "edge_scale": f32(edge), "log_factor": o.Log.factorArg(), "log_floor": f32(o.Log.Floor),
	}
	if o.Bank != nil {
		args["bank"], args["bands"] = o.Bank.table, u32(len(o.Bank.bands))
	}
	if o.pool() > 1 {
		return true, o.fusePool(g, f, args)
	}
	return true, g.transform(f, o.signals()*o.Frames, args)
}

// transform describes o to the planner.
func (o STFT) transform(g *gpuPlan) recipe.Transform {
	t := recipe.Transform{
		N:      o.N,
		Source: recipe.End{Form: recipe.Frames, Complex: o.twoSided()},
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
func (o STFT) fusePool(g *gpuPlan, f *gpuFFT, args fftArgs) error {
	parts := ceilDiv(o.pool(), poolRun)
	lines := o.signals() * o.rows() * parts
	args["first"], args["rows"] = u32(0), u32(o.signals()*o.Frames)
	args["pool"], args["groups"], args["parts"], args["turns"] = u32(o.pool()), u32(o.rows()), u32(parts), u32(ceilDiv(o.pool(), parts))
	if parts == 1 {
		g.dispatchFFT(f, 0, lines, args)
		return nil
	}
	partial := Temp(lines * o.bins())
	args["dst"] = partial
	g.dispatchFFT(f, 0, lines, args)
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
