package kernels

import (
	"cmp"
	"math"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/kernels/internal/cpufft"
)

// A frameFFT transforms one frame, real or complex, on the CPU.
type frameFFT struct {
	real    *cpufft.RealPlan
	complex *cpufft.ComplexPlan
}

func newFrameFFT(n int, twoSided bool) frameFFT {
	if twoSided {
		return frameFFT{complex: cpufft.Complex(n)}
	}
	return frameFFT{real: cpufft.Real(n)}
}

func (f frameFFT) scratch() int {
	if f.complex != nil {
		return f.complex.Scratch()
	}
	return f.real.Scratch()
}

func (f frameFFT) transform(dst, src []float32, inverse bool, scale float32, scratch []float32) {
	switch {
	case f.complex != nil:
		f.complex.Transform(dst, src, inverse, scale, scratch)
	case inverse:
		f.real.Inverse(dst, src, scale, scratch)
	default:
		f.real.Forward(dst, src, scale, scratch)
	}
}

// frameCost is the rough number of operations in a frame of n samples.
func frameCost(n int) int { return n * (4 + 3*math.Ilogb(float64(n))) }

// An stftTask is an STFT with its buffers resolved. Its items are runs of at
// most poolRun frames, each of which gives a row of dst.
type stftTask struct {
	op                  STFT
	dst, re, im, window []float32
	fft                 frameFFT
	parts               int // items in a group of pooled frames
}

func (o STFT) onCPU(c *cpuRun) error {
	if o.Frames == 0 {
		return nil
	}
	if parts := ceilDiv(o.pool(), poolRun); parts > 1 {
		// Long groups are pooled in parts, which threads can share and whose sums stay accurate.
		partial := stftParts{o, parts}
		partial.Dst, partial.Log = Temp(o.signals()*o.rows()*parts*o.bins()), Log{}
		return c.run(Sequence{partial, Pool{Dst: o.Dst, Src: partial.Dst, Width: o.bins(), Group: parts, Max: o.Max, Log: o.Log}})
	}
	return stftParts{o, 1}.onCPU(c)
}

// stftParts is an STFT that writes several rows for each group of frames.
// Only the CPU back end makes one.
type stftParts struct {
	STFT
	parts int
}

func (o stftParts) check(c *checker) error {
	c.writes("Dst", o.Dst, o.Dst.Len())
	return nil
}

func (o stftParts) onCPU(c *cpuRun) error {
	t := stftTask{
		op: o.STFT, parts: o.parts, fft: newFrameFFT(o.N, o.twoSided()),
		dst: c.floats(o.Dst), re: c.floats(o.Src), window: c.floats(o.Window)[:o.N],
	}
	if o.twoSided() {
		t.im = c.floats(o.Imag)
	}
	return spread(c, t, o.signals()*o.rows()*o.parts, min(o.pool(), poolRun)*frameCost(o.N), stftTask.run)
}

// An stftWorker takes frames through every step in scratch that stays in cache.
type stftWorker struct {
	stftTask
	samples, bins         int
	gain, edge            float32
	frame, spectrum, work []float32
}

func (t stftTask) run(w *worker, from, to int) {
	o := &t.op
	s := stftWorker{stftTask: t, samples: o.samples(), bins: o.bins()}
	s.gain, s.edge = o.gains()
	if t.im != nil {
		s.frame = w.scratch(2 * o.N)
	} else {
		s.frame = w.scratch(o.N)
	}
	s.spectrum, s.work = w.scratch(2*s.bins), w.scratch(t.fft.scratch())
	levels := w.scratch(s.bins)

	width, pool, items := o.width(), o.pool(), o.rows()*t.parts
	for item := from; item < to; item++ {
		dst := t.dst[item*width:][:width]
		signal, row := item/items, item%items
		group := row / t.parts * pool
		first := group + row%t.parts*poolRun
		end := min(first+poolRun, group+pool, o.Frames)
		switch {
		case first >= end: // past the end of a short last group; no level is below 0
			clear(dst)
		case o.Output == OutputComplex:
			s.transform(dst, signal, first, s.gain)
			s.scaleEdges(dst[:s.bins])
		case o.Bank != nil:
			s.levels(levels, signal, first)
			o.Bank.sum(dst, levels)
		default:
			s.levels(dst, signal, first)
			for f := first + 1; f < end; f++ {
				s.levels(levels, signal, f)
				poolInto(dst, levels, o.Max)
			}
		}
		o.Log.apply(dst)
	}
}

// levels writes the magnitudes or powers of a frame, with their gains.
func (s *stftWorker) levels(dst []float32, signal, frame int) {
	if s.op.Output == OutputPower {
		s.transform(s.spectrum, signal, frame, 1)
		vec.Power(dst, s.spectrum[:s.bins], s.spectrum[s.bins:], s.gain)
	} else {
		s.transform(s.spectrum, signal, frame, s.gain)
		vec.Power(dst, s.spectrum[:s.bins], s.spectrum[s.bins:], 1)
		vec.Sqrt(dst, dst)
	}
	s.scaleEdges(dst)
}

// scaleEdges exchanges the gain of the DC and Nyquist bins for the edge gain.
// Their imaginary parts are zero.
func (s *stftWorker) scaleEdges(bins []float32) {
	if s.edge == s.gain {
		return
	}
	bins[0] *= s.edge / s.gain
	if s.op.N%2 == 0 {
		bins[len(bins)-1] *= s.edge / s.gain
	}
}

func (s *stftWorker) transform(dst []float32, signal, frame int, scale float32) {
	n, start := s.op.N, s.op.Start+frame*s.op.Hop
	s.load(s.frame[:n], s.re[signal*s.samples:][:s.samples], start)
	if s.im != nil {
		s.load(s.frame[n:], s.im[signal*s.samples:][:s.samples], start)
	}
	s.fft.transform(dst, s.frame, false, scale, s.work)
}

// load writes the detrended and windowed samples of x from start on.
func (s *stftWorker) load(dst, x []float32, start int) {
	src := dst
	if start >= 0 && start+len(dst) <= len(x) {
		src = x[start:][:len(dst)]
	} else {
		padFrame(dst, x, start, s.op.Reflect)
	}
	if s.op.Detrend > 0 {
		detrend(dst, src, s.op.Detrend, cmp.Or(s.op.DetrendLen, len(dst)))
		src = dst
	}
	vec.Mul(dst, src, s.window)
}

// padFrame copies the samples of x from start on, some of which lie outside it.
func padFrame(dst, x []float32, start int, reflect bool) {
	if !reflect {
		clear(dst)
		if from := max(start, 0); from < len(x) && from-start < len(dst) {
			copy(dst[from-start:], x[from:])
		}
		return
	}
	period := max(1, 2*(len(x)-1))
	for i := range dst {
		at := max(start+i, -start-i) % period
		dst[i] = x[min(at, period-at)]
	}
}

// detrend subtracts from src the least-squares polynomial, of one or two
// terms, through its first n values.
func detrend(dst, src []float32, terms, n int) {
	centre := float64(n-1) / 2
	var sum, moment float64
	for i, v := range src[:n] {
		sum += float64(v)
		moment += float64(v) * (float64(i) - centre)
	}
	mean, slope := sum/float64(n), 0.0
	if terms == 2 && n > 1 {
		slope = 12 * moment / (float64(n-1) * float64(n) * float64(n+1))
	}
	for i, v := range src {
		dst[i] = float32(float64(v) - mean - slope*(float64(i)-centre))
	}
}
