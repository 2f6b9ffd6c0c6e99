package kernels

import (
	"math"

	"github.com/spectro/spectro/internal/recipe"
)

// STFTBatch is an [STFT] of real signals of unequal length, in a number of passes
// that does not depend on how many there are. Signal i has Lengths[i] samples and
// Frames[i] frames, each at least 1. The signals lie end to end in Src, and their
// frames likewise in Dst. The STFT's own Signals, Frames, Imag and Pool must be zero.
//
// A compiled Program refers to Lengths and Frames, so leave them as they are.
type STFTBatch struct {
	STFT            STFT
	Lengths, Frames []int
}

// whole returns the STFT with the frames of all the signals, as if they were one's.
func (b STFTBatch) whole() STFT {
	o := b.STFT
	for _, frames := range b.Frames {
		o.Frames += frames
	}
	return o
}

func (b STFTBatch) check(c *checker) error {
	o := b.STFT
	switch {
	case o.Signals != 0 || o.Frames != 0 || o.twoSided() || o.Pool != 0:
		return c.failf("the STFT has Signals, Frames, Imag or Pool; want none of them")
	case len(b.Lengths) != len(b.Frames):
		return c.failf("there are %d Lengths and %d Frames; want as many of each", len(b.Lengths), len(b.Frames))
	}
	left := o.Src.Len()
	for i, n := range b.Lengths {
		if n < 1 || n > left || b.Frames[i] < 1 || b.Frames[i] > o.Dst.Len() {
			return c.failf("signal %d has %d samples and %d frames; want at least 1 of each, within Src and Dst", i, n, b.Frames[i])
		}
		left -= n
	}
	if left != 0 {
		return c.failf("Src holds %d float32s, and the signals %d", o.Src.Len(), o.Src.Len()-left)
	}
	return b.whole().check(c)
}

// joined returns the batch as the STFT of one signal, in which each of them is padded
// and begins on a frame. The frames that straddle two are computed too, and dropped.
func (b STFTBatch) joined() Op {
	o, straddling := b.STFT, (b.STFT.N-1)/b.STFT.Hop
	pad, trim := Gather{Src: o.Src}, Gather{Dst: o.Dst.Slice(0, b.whole().Frames*o.width()), Width: o.width()}
	if o.Reflect {
		pad.Edge = EdgeReflect
	}
	at, slots := 0, 0
	for i, frames := range b.Frames {
		pad.Cuts = append(pad.Cuts, Cut{From: at, N: b.Lengths[i], Start: o.Start, Len: (frames + straddling) * o.Hop})
		trim.Cuts = append(trim.Cuts, Cut{From: slots, N: frames, Len: frames})
		at, slots = at+b.Lengths[i], slots+frames+straddling
	}
	o.Start, o.Frames, o.Reflect = 0, slots-straddling, false
	o.Dst, o.Src = Temp(o.Frames*o.width()), Temp(slots*o.Hop)
	pad.Dst, trim.Src = o.Src, o.Dst
	return Sequence{pad, o, trim}
}

func (b STFTBatch) onCPU(c *cpuRun) error { return c.run(b.joined()) }

// onGPU lets the FFT's load find each frame's signal in a table, where it can.
// That spares a copy of the samples and one of the result, a third of log-mel's time.
func (b STFTBatch) onGPU(g *gpuPlan) error {
	o := b.whole()
	if o.Detrend > 0 || o.Emphasis > 0 || o.N%2 == 1 || !g.aligned(2, o.Window) || 4*o.Frames > g.Limits.BufferLen ||
		checkReach("", o.N, o.Hop, o.Frames, o.Start) != nil {
		return g.lower(b.joined())
	}
	t := o.transform(g)
	t.Source = recipe.End{Form: recipe.Frames, Padding: t.Source.Padding, Packed: true, Align: 1, Clips: true}
	f := o.planFused(g, t)
	if f == nil {
		return g.lower(b.joined())
	}
	table, repeat := make([]float32, 0, 4*len(b.Frames)), Gather{Dst: Temp(4 * o.Frames), Width: 4, Edge: EdgeNearest}
	at, row := 0, 0
	for i, frames := range b.Frames {
		table = append(table, word(at), word(b.Lengths[i]), word(row), 0)
		repeat.Cuts = append(repeat.Cuts, Cut{From: i, N: 1, Len: frames})
		at, row = at+b.Lengths[i], row+frames
	}
	repeat.Src = g.upload(table)
	if err := repeat.onGPU(g); err != nil {
		return err
	}
	p := o.fusedParams(g)
	p.clips = repeat.Dst
	return g.transform(f, o.Frames, p)
}

// word returns the float32 that a kernel reads as the integer v.
func word(v int) float32 { return math.Float32frombits(uint32(v)) }
