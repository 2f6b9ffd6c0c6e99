package kernels

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/internal/cpufft"
	"github.com/spectro/spectro/internal/vec"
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
	t := stftTask{
		op: o, parts: ceilDiv(o.pool(), poolRun), fft: newFrameFFT(o.N, o.twoSided()),
		re: c.floats(o.Src), im: c.floats(o.Imag), window: c.floats(o.Window)[:o.N],
	}
	items := o.signals() * o.rows() * t.parts
	if t.parts > 1 {
		// Long groups are pooled in parts, which threads can share and whose sums stay accurate.
		t.op.Dst, t.op.Log = Temp(items*o.bins()), Log{}
		if err := t.op.Dst.Err(); err != nil {
			return fmt.Errorf("kernels: STFT: %w", err)
		}
	}
	t.dst = c.floats(t.op.Dst)
	if err := spread(c, t, items, min(o.pool(), poolRun)*frameCost(o.N), stftTask.run); err != nil || t.parts == 1 {
		return err
	}
	return c.run(Pool{Dst: o.Dst, Src: t.op.Dst, Width: o.bins(), Group: t.parts, Max: o.Max, Log: o.Log})
}

// An stftWorker takes consecutive frames through every step, a few at a time,
// in scratch that stays in cache. It counts frames through the whole batch.
type stftWorker struct {
	stftTask
	samples, bins int
	rows, pool    int
	width         int // of a row of dst
	gain, edge    float32
	least         float32 // with checked, from leastTop
	checked       bool
	trend         trend
	earlier       []float32 // room for a frame, delayed by a sample; nil without Emphasis
	next, batch   int       // the next frame, and how many go together
	frames, work  []float32
	analyser      cpufft.Analyser // for real frames
	spectra       []float32       // for complex ones
}

// batchSamples is about how many samples of complex frames a worker transforms at
// once. Short frames need company to fill a vector's lanes.
const batchSamples = 2048

func (t stftTask) run(w *worker, from, to int) {
	o := &t.op
	s := stftWorker{stftTask: t, samples: o.samples(), bins: o.bins(), rows: o.rows(), pool: o.pool(), width: o.width()}
	s.gain, s.edge = o.gains()
	s.least, s.checked = o.leastTop()
	s.trend, s.work = newTrend(w, o), w.Scratch(t.fft.scratch())
	if o.Emphasis > 0 {
		s.earlier = w.Scratch(o.N)
	}
	if plan := t.fft.real; plan != nil {
		s.batch, s.analyser = plan.Batch(), plan.Analyser(t.window, w.Scratch(plan.AnalyserScratch()))
		s.frames = w.Scratch(s.batch * o.N)
	} else {
		s.batch = max(1, batchSamples/o.N)
		s.frames, s.spectra = w.Scratch(s.batch*2*o.N), w.Scratch(s.batch*2*o.N)
	}
	s.next = s.firstFrame(from)
	dst, levels := t.dst[from*s.width:to*s.width], w.Scratch(s.batch*s.bins)

	switch {
	case o.Output == OutputComplex:
		s.analyse(dst, cpufft.Spectra, s.gain, to-from)
		for row := range slices.Chunk(dst, s.width) {
			s.scaleEdges(row[:s.bins])
		}
	case s.pool > 1:
		for item := from; item < to; item++ {
			row := dst[(item-from)*s.bins:][:s.bins]
			s.pooledLevels(row, levels, s.firstFrame(item+1)-s.next)
			s.finish(row, item)
		}
	default:
		for item := from; item < to; item += s.batch {
			rows := dst[(item-from)*s.width:][:min(s.batch, to-item)*s.width] // with the capacity that has the FFT prefetch
			if o.Bank == nil {
				s.levels(rows)
			} else {
				s.bands(rows, levels)
			}
			s.finish(rows, item)
		}
	}
}

// finish takes the Log of the rows from an item on, or makes a row again if it is out of range.
func (s *stftWorker) finish(rows []float32, item int) {
	done := 0
	for at := 0; s.checked && at < len(rows); at, item = at+s.width, item+1 {
		row := rows[at:][:s.width]
		if top := vec.MaxOf(row); !(top > s.least && top <= math.MaxFloat32) && s.exactRow(row, item) {
			s.op.Log.apply(rows[done:at])
			done = at + s.width
		}
	}
	s.op.Log.apply(rows[done:])
}

// firstFrame returns the frame at which an item begins.
func (s *stftWorker) firstFrame(item int) int {
	row := item / s.parts
	return row/s.rows*s.op.Frames + min(s.op.Frames, row%s.rows*s.pool+item%s.parts*poolRun)
}

// levels fills dst with the magnitudes or powers of the next frames, with their gains.
func (s *stftWorker) levels(dst []float32) {
	if frames := len(dst) / s.bins; s.op.Output == OutputPower {
		s.analyse(dst, cpufft.Powers, s.gain, frames)
	} else {
		s.analyse(dst, cpufft.Powers, 1, frames)
		vec.Sqrt(dst, dst)
		if s.gain != 1 {
			vec.Scale(dst, dst, s.gain)
		}
	}
	for row := range slices.Chunk(dst, s.bins) {
		s.scaleEdges(row)
	}
}

// bands fills dst with the bank's sums of the next frames' levels.
func (s *stftWorker) bands(dst, scratch []float32) {
	width := s.width
	frames := len(dst) / width
	s.levels(scratch[:frames*s.bins])
	for f := range frames {
		s.op.Bank.sums.Apply(dst[f*width:][:width], scratch[f*s.bins:][:s.bins])
	}
}

// pooledLevels pools the levels of the next frames. No level is below 0, so
// that is the result of no frames.
func (s *stftWorker) pooledLevels(dst, scratch []float32, frames int) {
	clear(dst)
	if s.op.Output != OutputPower {
		for ; frames > 0; frames -= s.batch {
			levels := scratch[:min(frames, s.batch)*s.bins]
			s.levels(levels)
			for row := range slices.Chunk(levels, s.bins) {
				poolInto(dst, row, s.op.Max)
			}
		}
		return
	}
	if s.op.Max {
		s.analyse(dst, cpufft.MaxPowers, 1, frames)
	} else {
		s.analyse(dst, cpufft.SumPowers, 1, frames)
	}
	vec.Scale(dst, dst, s.gain)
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

// analyse gives dst an output of the next frames.
func (s *stftWorker) analyse(dst []float32, out cpufft.Output, scale float32, frames int) {
	for n, end := s.op.N, s.next+frames; s.next < end; {
		samples, count := s.inPlace(end)
		switch {
		case count > 0:
			s.analyser.Analyse(dst, out, scale, samples, s.op.Hop, count)
		case s.fft.real != nil:
			count = s.gather(end)
			s.analyser.Analyse(dst, out, scale, s.frames, n, count)
		default:
			count = s.gather(end)
			s.analyseComplex(dst, out, scale, count)
		}
		s.next, dst = s.next+count, dst[count*out.Row(s.bins):]
	}
}

// inPlace returns how many of the frames before end can be read where they lie,
// and the samples from the first on.
func (s *stftWorker) inPlace(end int) (samples []float32, count int) {
	o := &s.op
	frame := s.next % o.Frames
	start := o.Start + frame*o.Hop
	if s.fft.real == nil || o.Detrend > 0 || s.earlier != nil || start < 0 || start > s.samples-o.N {
		return nil, 0
	}
	return s.re[s.next/o.Frames*s.samples:][start:s.samples], min(end-s.next, o.Frames-frame, (s.samples-o.N-start)/o.Hop+1)
}

// gather copies up to a batch of the frames before end, and returns how many.
func (s *stftWorker) gather(end int) (count int) {
	count = min(s.batch, end-s.next)
	for f, to := 0, s.frames; f < count; f++ {
		to = to[len(s.loadFrame(to, s.next+f)):]
	}
	return count
}

func (s *stftWorker) analyseComplex(dst []float32, out cpufft.Output, scale float32, count int) {
	row := 2 * s.op.N
	if out == cpufft.Spectra {
		s.fft.transform(dst, s.frames[:count*row], false, scale, s.work)
		return
	}
	s.fft.transform(s.spectra, s.frames[:count*row], false, 1, s.work)
	for f := range count {
		out.Take(dst[f*out.Row(s.bins):], s.spectra[f*row:][:row], scale)
	}
}

// loadFrame writes frame f of the batch to the start of dst, for I/Q as a split row, and returns that part.
func (s *stftWorker) loadFrame(dst []float32, f int) []float32 {
	n, signal, start := s.op.N, f/s.op.Frames*s.samples, s.op.Start+f%s.op.Frames*s.op.Hop
	s.load(dst[:n], s.re[signal:][:s.samples], start)
	if s.im == nil {
		return dst[:n]
	}
	s.load(dst[n:2*n], s.im[signal:][:s.samples], start)
	return dst[:2*n]
}

// load writes the detrended and emphasised samples of x from start on. It windows
// those of a complex frame, and leaves a real one to the analyser.
func (s *stftWorker) load(dst, x []float32, start int) {
	src := dst
	if start >= 0 && start+len(dst) <= len(x) {
		src = x[start:][:len(dst)]
	} else {
		padFrame(dst, x, start, s.op.Reflect)
	}
	if s.fft.real != nil || s.op.Detrend > 0 || s.earlier != nil {
		copy(dst, src)
		src = dst
	}
	if s.op.Detrend > 0 {
		s.trend.remove(dst)
	}
	if s.earlier != nil {
		s.earlier[0] = dst[0]
		copy(s.earlier[1:], dst)
		vec.AddScaled(dst, s.earlier, -s.op.Emphasis)
	}
	if s.fft.real == nil {
		vec.Mul(dst, src, s.window)
	}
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

// A trend is the orthogonal terms of a polynomial over a frame's first samples.
type trend struct {
	terms  [2][]float32 // a constant, and a ramp through 0 in the middle; nil if unused
	norms  [2]float32   // their sums of squares
	fitted int
}

func newTrend(w *worker, o *STFT) trend {
	t := trend{fitted: cmp.Or(o.DetrendLen, o.N)}
	n := float64(t.fitted)
	t.norms = [2]float32{float32(n), float32((n - 1) * n * (n + 1) / 12)}
	for degree := range min(o.Detrend, t.fitted) {
		term := w.Scratch(o.N)
		for i := range term {
			if term[i] = 1; degree == 1 {
				term[i] = float32(2*i+1-t.fitted) / 2
			}
		}
		t.terms[degree] = term
	}
	return t
}

// remove subtracts the least-squares fit from frame. A second fit removes the
// first's rounding error, which is large beside a small signal on a large offset.
func (t *trend) remove(frame []float32) {
	for range 2 {
		for degree, term := range t.terms {
			if term != nil {
				vec.AddScaled(frame, term, -vec.Dot(frame[:t.fitted], term[:t.fitted])/t.norms[degree])
			}
		}
	}
}
