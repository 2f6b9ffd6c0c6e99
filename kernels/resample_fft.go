package kernels

import (
	"math/bits"

	"github.com/spectro/spectro/internal/cpufft"
	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/kernels/internal/cpurun"
)

// A decimateTask is a Resample with Up 1, done on the CPU by overlap-save.
// Keeping every Down-th point of a block is the same as adding up the Down
// stretches of its spectrum, so the inverse FFT is only as long as the output.
// The filter is real, so two neighbouring blocks go as the parts of one complex
// row. Each item is such a pair.
type decimateTask struct {
	Resample
	dst, src         []float32
	forward, inverse *cpufft.ComplexPlan
	bins             int       // the inverse's length; the forward's is Down times that
	hop, pairs       int       // outputs that a block gives, and items in a row
	spectrum         []float32 // the filter's, conjugated and scaled
}

// decimationBins returns the inverse FFT's length, or 0 if direct sums are
// quicker: for few taps an output, few outputs, or blocks beyond the cache.
func (o Resample) decimationBins() int {
	const leastOverlap, mostPoints = 32, 1 << 17
	overlap := o.Taps / o.Down
	bins := 4 << bits.Len(uint(overlap)) // twice this measured a fifth slower
	if o.Up != 1 || !isSmooth(o.Down) || overlap < leastOverlap || bins > mostPoints/o.Down || o.Len < bins {
		return 0
	}
	return bins
}

func (o Resample) decimateOnCPU(c *cpuRun, bins int) error {
	n := o.Down * bins
	t := decimateTask{
		Resample: o, dst: c.floats(o.Dst), src: c.floats(o.Src),
		forward: cpufft.Complex(n), inverse: cpufft.Complex(bins), bins: bins, hop: (n-o.Taps)/o.Down + 1,
	}
	t.pairs = ceilDiv(o.Len, 2*t.hop)

	w := cpurun.TakeWorker()
	defer w.Release()
	t.spectrum = w.Scratch(2 * n)
	clear(t.spectrum[copy(t.spectrum, c.floats(o.Table)[:o.Taps]):])
	t.forward.Transform(t.spectrum, t.spectrum, true, 1/float32(n), w.Scratch(t.forward.Scratch()))
	return spread(c, t, o.rows()*t.pairs, 8*n*bits.Len(uint(n)), decimateTask.run)
}

func (t decimateTask) run(w *worker, from, to int) {
	n, bins := t.Down*t.bins, t.bins
	block, sum := w.Scratch(2*n), w.Scratch(2*bins)
	scratch := w.Scratch(max(t.forward.Scratch(), t.inverse.Scratch()))
	for item := from; item < to; item++ {
		row, j := item/t.pairs, item%t.pairs*2*t.hop
		x, y := t.src[row*t.N:][:t.N], t.dst[row*t.Len:][j:t.Len]
		at, _ := t.position(j)
		extend(block[:n], x, at, false)
		extend(block[n:], x, at+t.hop*t.Down, false)
		t.forward.Transform(block, block, false, 1, scratch)
		product := vec.ComplexMulParts
		for k := 0; k < n; k += bins {
			product(sum[:bins], sum[bins:], block[k:][:bins], block[n+k:][:bins], t.spectrum[k:][:bins], t.spectrum[n+k:][:bins])
			product = vec.ComplexMulAddParts
		}
		t.inverse.Transform(sum, sum, true, 1, scratch)
		copy(y[copy(y, sum[:t.hop]):], sum[bins:][:t.hop])
	}
}
