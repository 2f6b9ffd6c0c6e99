package kernels

import (
	"github.com/spectro/spectro/internal/cpufft"
	"github.com/spectro/spectro/internal/vec"
)

func (o Convolve) onCPU(c *cpuRun) error {
	if o.rows() == 0 || o.Len == 0 {
		return nil
	}
	return o.inBlocks(c, o.cheapestBlocking())
}

func (o Convolve) inBlocks(c *cpuRun, b blocking) error {
	t := convolveTask{Convolve: o, blocking: b, dst: c.floats(o.Dst), src: c.floats(o.Src)}
	body := convolveTask.direct
	if b.size == 0 {
		t.runLen = directRunLen
	} else {
		body = convolveTask.overlapSaveRuns
		t.fft = newBlockFFT(b.size, o.Filter.parts)
		t.spectra = o.Filter.blockSpectra(b, t.fft)
		// A run first transforms the partitions-1 blocks before it.
		t.runLen = b.hop * max(1, 4*(b.partitions-1))
	}
	t.runs, t.groups = ceilDiv(o.Len, t.runLen), ceilDiv(o.Filter.count, filterGroup)
	items := o.rows() * t.runs * t.groups
	const flopsPerNanosecond = 10
	return spread(c, t, items, 1+int(min(flopsPerNanosecond*o.nanoseconds(b)/float64(items), 1<<30)), body)
}

const (
	directRunLen = 2048 // outputs that stay in the first-level cache with their inputs
	filterGroup  = 16   // filters that share one transform of the input
)

// A convolveTask is cut into items, each a run of outputs of one row for a
// group of filters.
type convolveTask struct {
	Convolve
	blocking
	dst, src             []float32
	runLen, runs, groups int
	fft                  blockFFT
	spectra              []float32 // [filter][partition][spectrum]
}

type convolveItem struct {
	row                    int
	from, to               int // outputs
	firstFilter, endFilter int
}

func (t *convolveTask) item(i int) convolveItem {
	from, first := i/t.groups%t.runs*t.runLen, i%t.groups*filterGroup
	return convolveItem{i / t.groups / t.runs, from, min(from+t.runLen, t.Len), first, min(first+filterGroup, t.Filter.count)}
}

// input and output return the real (part 0) or imaginary half of a row.
func (t *convolveTask) input(row, part int) []float32 {
	return t.src[(row*t.Filter.parts+part)*t.N:][:t.N]
}

func (t *convolveTask) output(row, filter, part int) []float32 {
	return t.dst[((row*t.Filter.count+filter)*t.Filter.parts+part)*t.Len:][:t.Len]
}

// extend fills dst with x from index at on, taking x to be zero outside its
// bounds or else periodic.
func extend(dst, x []float32, at int, periodic bool) {
	if periodic {
		for at = (at%len(x) + len(x)) % len(x); len(dst) > 0; at = 0 {
			dst = dst[copy(dst, x[at:]):]
		}
		return
	}
	before := min(max(-at, 0), len(dst))
	clear(dst[:before])
	inside := copy(dst[before:], x[min(max(at, 0), len(x)):])
	clear(dst[before+inside:])
}

// extended is extend, except that it returns x's own memory where it can.
func extended(spare, x []float32, at int, periodic bool) []float32 {
	if at >= 0 && at <= len(x)-len(spare) {
		return x[at:][:len(spare)]
	}
	extend(spare, x, at, periodic)
	return spare
}

func (t convolveTask) direct(w *worker, from, to int) {
	history := t.Filter.n - 1
	spareRe, spareIm := w.Scratch(t.runLen+history), w.Scratch(t.runLen+history)
	for i := from; i < to; i++ {
		it := t.item(i)
		at, n := t.Start+it.from-history, it.to-it.from+history
		re := extended(spareRe[:n], t.input(it.row, 0), at, t.Circular)
		var im []float32
		if t.Filter.parts == 2 {
			im = extended(spareIm[:n], t.input(it.row, 1), at, t.Circular)
		}
		for f := it.firstFilter; f < it.endFilter; f++ {
			tapsRe, tapsIm := t.Filter.at(f)
			dstRe := t.output(it.row, f, 0)[it.from:it.to]
			clear(dstRe)
			vec.FIR(dstRe, re, tapsRe, 1)
			if im != nil {
				dstIm := t.output(it.row, f, 1)[it.from:it.to]
				clear(dstIm)
				vec.FIR(dstRe, im, tapsIm, -1)
				vec.FIR(dstIm, re, tapsIm, 1)
				vec.FIR(dstIm, im, tapsRe, 1)
			}
		}
	}
}

func (t convolveTask) overlapSaveRuns(w *worker, from, to int) {
	n, parts := t.fft.spectrumLen, t.Filter.parts
	ring, sum := w.Scratch(t.partitions*n), w.Scratch(n)
	block, scratch := w.Scratch(parts*t.size), w.Scratch(t.fft.scratchLen)
	recent := func(b int) []float32 { return ring[(b+t.partitions)%t.partitions*n:][:n] }
	for i := from; i < to; i++ {
		it := t.item(i)
		first := it.from / t.hop
		if i == from || it.from == 0 || t.groups > 1 { // otherwise the ring holds these already
			for b := first - t.partitions + 1; b < first; b++ {
				t.transformBlock(recent(b), it.row, b, block, scratch)
			}
		}
		for b := first; b*t.hop < it.to; b++ {
			t.transformBlock(recent(b), it.row, b, block, scratch)
			for f := it.firstFilter; f < it.endFilter; f++ {
				product := vec.ComplexMul
				for p := range t.partitions {
					if !t.isPadding(b - p) {
						product(sum, recent(b-p), t.spectra[(f*t.partitions+p)*n:][:n])
						product = vec.ComplexMulAdd
					}
				}
				live := t.liveOutputs(b)
				if live > 0 {
					t.fft.inverse(block, sum, scratch)
				}
				for part := range parts {
					dst := t.output(it.row, f, part)[b*t.hop : min((b+1)*t.hop, t.Len)]
					clear(dst[copy(dst, block[part*t.size+t.skip:][:live]):])
				}
			}
		}
	}
}

func (t *convolveTask) blockStart(b int) int { return t.Start + b*t.hop - t.skip }

// isPadding reports whether block b lies wholly outside the row.
func (t *convolveTask) isPadding(b int) bool {
	return !t.Circular && (t.blockStart(b) >= t.N || t.blockStart(b)+t.size <= 0)
}

// liveOutputs returns how many outputs of block b lie within the full
// convolution. The others are exactly zero.
func (t *convolveTask) liveOutputs(b int) int {
	if t.Circular {
		return t.hop
	}
	return min(max(t.N-(t.Start+b*t.hop)+t.Filter.n-1, 0), t.hop)
}

func (t *convolveTask) transformBlock(dst []float32, row, b int, block, scratch []float32) {
	at := t.blockStart(b)
	switch {
	case t.isPadding(b):
		return
	case t.Filter.parts == 1:
		block = extended(block, t.input(row, 0), at, t.Circular)
	case at == 0 && t.size == t.N:
		block = t.src[row*len(block):][:len(block)]
	default:
		extend(block[:t.size], t.input(row, 0), at, t.Circular)
		extend(block[t.size:], t.input(row, 1), at, t.Circular)
	}
	t.fft.forward(dst, block, 1, scratch)
}

// blockSpectra returns the spectrum of each partition of each filter, scaled
// for an unnormalised inverse.
func (f *Filter) blockSpectra(b blocking, fft blockFFT) []float32 {
	key, taps := filterKey{"whole", b.size}, f.n
	if b.partitions > 1 {
		key.kind, taps = "partitioned", b.hop
	}
	return f.onHost.get(key, func() []float32 {
		spectra := make([]float32, f.count*b.partitions*fft.spectrumLen)
		block, scratch := make([]float32, f.parts*b.size), make([]float32, fft.scratchLen)
		for i := range f.count * b.partitions {
			clear(block)
			re, im := f.at(i / b.partitions)
			from := i % b.partitions * taps
			copy(block[:taps], re[from:])
			if im != nil {
				copy(block[b.size:][:taps], im[from:])
			}
			fft.forward(spectra[i*fft.spectrumLen:][:fft.spectrumLen], block, 1/float32(b.size), scratch)
		}
		return spectra
	})
}

// A blockFFT transforms one block, real or complex.
type blockFFT struct {
	ofReal                  *cpufft.RealPlan
	ofComplex               *cpufft.ComplexPlan
	spectrumLen, scratchLen int
}

func newBlockFFT(size, parts int) blockFFT {
	if parts == 1 {
		p := cpufft.Real(size)
		return blockFFT{ofReal: p, spectrumLen: 2 * (size/2 + 1), scratchLen: p.Scratch()}
	}
	p := cpufft.Complex(size)
	return blockFFT{ofComplex: p, spectrumLen: 2 * size, scratchLen: p.Scratch()}
}

func (p blockFFT) forward(dst, src []float32, scale float32, scratch []float32) {
	if p.ofReal != nil {
		p.ofReal.Forward(dst, src, scale, scratch)
	} else {
		p.ofComplex.Transform(dst, src, false, scale, scratch)
	}
}

func (p blockFFT) inverse(dst, src, scratch []float32) {
	if p.ofReal != nil {
		p.ofReal.Inverse(dst, src, 1, scratch)
	} else {
		p.ofComplex.Transform(dst, src, true, 1, scratch)
	}
}
