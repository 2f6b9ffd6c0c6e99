package kernels

import (
	"cmp"

	"github.com/spectro/spectro/internal/vec"
)

// ISTFT is the least-squares inverse of [STFT]. It transforms each frame back,
// windows it again, adds the frames where they overlap and divides by the sum
// of the squared windows there. A sample that no window reaches is 0.
type ISTFT struct {
	// Dst receives Signals signals of equal length, at least 1, one after
	// another, and is filled. If Imag is present they are complex, and it
	// receives their imaginary parts.
	Dst, Imag Buffer
	// Src is [Signals][frames] split rows of N/2+1 bins or, with Imag, of N.
	Src     Buffer
	Window  Buffer // N values
	Signals int    // 0 means 1
	// Frame f covers the N samples of its signal from Start + f·Hop.
	// N is at most 32768 times Hop.
	N, Hop, Start int
}

// maxOverlap bounds the frames that cover a sample, which one GPU invocation loops over.
const maxOverlap = (maxLoopTurns + 1) / 2

func (o ISTFT) twoSided() bool { return o.Imag != Buffer{} }
func (o ISTFT) signals() int   { return cmp.Or(o.Signals, 1) }
func (o ISTFT) samples() int   { return o.Dst.Len() / o.signals() }
func (o ISTFT) bins() int      { return frameBins(o.N, o.twoSided()) }
func (o ISTFT) frames() int    { return o.Src.Len() / o.signals() / (2 * o.bins()) }

// parts returns the float32s in a sample.
func (o ISTFT) parts() int {
	if o.twoSided() {
		return 2
	}
	return 1
}

// covering returns the range of frames that reach the samples from..to.
func (o ISTFT) covering(from, to int) (first, end int) {
	end = min(o.frames(), ceilDiv(max(0, to-o.Start), o.Hop))
	return min(end, max(0, from-o.Start-o.N+o.Hop)/o.Hop), end
}

func (o ISTFT) check(c *checker) error {
	if err := checkFrames(c, o.N, o.Hop, 0, o.Start); err != nil {
		return err
	}
	if err := checkSignals(c, (*checker).writes, "Dst", o.Dst, o.Imag, o.signals()); err != nil {
		return err
	}
	c.reads("Src", o.Src, o.Src.Len())
	c.reads("Window", o.Window, o.N)
	switch {
	case o.frames() == 0 || o.Src.Len() != o.signals()*o.frames()*2*o.bins():
		c.failf("Src has %d values; want a positive multiple of Signals, %d, times a frame's %d", o.Src.Len(), o.signals(), 2*o.bins())
	case (o.N-1)/o.Hop >= maxOverlap:
		c.failf("Hop is %d; with N %d want at least %d", o.Hop, o.N, ceilDiv(o.N, maxOverlap))
	}
	return c.err()
}

// An istftTask's items are tiles of output. A frame that reaches two tiles is
// transformed for each, so that no two threads write the same sample.
type istftTask struct {
	ISTFT
	dst         [2][]float32 // real and imaginary parts
	src, window []float32
	fft         frameFFT
	tile, tiles int
}

func (o ISTFT) onCPU(c *cpuRun) error {
	t := istftTask{ISTFT: o, src: c.floats(o.Src), window: c.floats(o.Window)[:o.N], fft: newFrameFFT(o.N, o.twoSided())}
	t.dst[0] = c.floats(o.Dst)
	if o.twoSided() {
		t.dst[1] = c.floats(o.Imag)
	}
	t.tile = min(o.samples(), max(32*o.N, 1<<12)) // repeats one frame in 32
	t.tiles = ceilDiv(o.samples(), t.tile)
	return spread(c, t, o.signals()*t.tiles, (t.tile/o.Hop+1)*frameCost(o.N), istftTask.run)
}

func (t istftTask) run(w *worker, fromItem, toItem int) {
	n, row, samples, frames := t.N, 2*t.bins(), t.samples(), t.frames()
	frame, weights, work := w.Scratch(t.parts()*n), w.Scratch(t.tile), w.Scratch(t.fft.scratch())
	parts := t.dst[:t.parts()]
	for item := fromItem; item < toItem; item++ {
		signal, from := item/t.tiles, item%t.tiles*t.tile
		to, base := min(from+t.tile, samples), signal*samples
		weights := weights[:to-from]
		clear(weights)
		for _, dst := range parts {
			clear(dst[base+from : base+to])
		}
		first, end := t.covering(from, to)
		for f := first; f < end; f++ {
			t.fft.transform(frame, t.src[(signal*frames+f)*row:][:row], true, 1/float32(n), work)
			start := t.Start + f*t.Hop
			a, b := max(start, from), min(start+n, to)
			window := t.window[a-start : b-start]
			vec.MulAdd(weights[a-from:b-from], window, window)
			for i, dst := range parts {
				vec.MulAdd(dst[base+a:base+b], window, frame[i*n+a-start:][:b-a])
			}
		}
		for _, dst := range parts {
			dst = dst[base+from:][:len(weights)]
			vec.Div(dst, dst, weights, minNormal)
		}
	}
}

type overlapAddParams struct {
	grid
	dst, src, window Buffer
	samples, frames  int // in each signal
	n, hop           int
	start            int32 // the first sample of the first frame
	part, parts      int   // part is 0 for the reals, 1 for the imaginaries
}

func (o ISTFT) onGPU(g *gpuPlan) error {
	if err := checkReach("ISTFT", o.N, o.Hop, o.frames(), o.Start); err != nil {
		return err
	}
	if o.fuse(g) {
		return nil
	}
	samples, frames, row := o.samples(), o.frames(), 2*o.bins()
	// A piece is the samples whose frames fit in scratch, but no fewer than a frame's.
	limit := max(o.N, min(maxFrameReach, g.pieceLen/row*o.Hop)-o.N)
	if frames*row <= g.pieceLen {
		limit = samples * (g.pieceLen / (frames * row))
	} else {
		limit = min(limit, samples)
	}
	for p := range signalPieces(o.signals(), samples, limit) {
		first, end := 0, frames
		if p.signals == 1 {
			first, end = o.covering(p.row, p.row+p.rows)
		}
		var blocks Buffer // absent if no frame reaches the piece
		if end > first {
			blocks = Temp(p.signals * (end - first) * o.parts() * o.N)
			spectra := signalPiece{p.signal, p.signals, first, end - first}.rowsOf(o.Src, frames, row)
			if err := g.lower(frameTransform(blocks, spectra, o.N, o.twoSided(), true)); err != nil {
				return err
			}
		}
		for part, dst := range []Buffer{o.Dst, o.Imag}[:o.parts()] {
			dispatchEach(g, "overlap_add", overlapAddParams{
				grid: grid{p.signals * p.rows, 1}, dst: p.rowsOf(dst, samples, 1), src: blocks, window: o.Window,
				samples: p.rows, frames: end - first, n: o.N, hop: o.Hop, start: int32(o.Start + first*o.Hop - p.row),
				part: part, parts: o.parts(),
			})
		}
	}
	return nil
}
