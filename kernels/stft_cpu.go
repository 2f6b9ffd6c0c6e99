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
	samples, bins         int
	rows, pool            int
	gain, edge            float32
	trend                 trend
	earlier               []float32 // room for a frame, delayed by a sample; nil without Emphasis
	next, end             int       // the frames still to transform
	frames, spectra, work []float32
	taken, ready          int // the part of spectra that has not been taken
}

// batchSamples is about how many samples a worker transforms at once. Short
// frames need company to fill a vector's lanes.
const batchSamples = 2048

func (t stftTask) run(w *worker, from, to int) {
	o := &t.op
	s := stftWorker{stftTask: t, samples: o.samples(), bins: o.bins(), rows: o.rows(), pool: o.pool()}
	s.gain, s.edge = o.gains()
	s.trend = newTrend(w, o)
	if o.Emphasis > 0 {
		s.earlier = w.Scratch(o.N)
	}
	s.next, s.end = s.firstFrame(from), s.firstFrame(to)
	batch := max(1, batchSamples/o.N)
	if t.im != nil {
		s.frames = w.Scratch(batch * 2 * o.N)
	} else {
		s.frames = w.Scratch(batch * o.N)
	}
	s.spectra, s.work = w.Scratch(batch*2*s.bins), w.Scratch(t.fft.scratch())
	levels := w.Scratch(s.bins)

	width := o.width()
	if o.Output == OutputComplex {
		for s.next < s.end {
			for row := range slices.Chunk(s.transform(t.dst[s.next*width:], s.gain), width) {
				s.scaleEdges(row[:s.bins])
			}
		}
		return
	}
	least, checked := o.leastTop()
	for item := from; item < to; item++ {
		dst := t.dst[item*width:][:width]
		switch {
		case o.Bank != nil:
			s.levels(levels)
			o.Bank.sums.Apply(dst, levels)
		case s.pool > 1:
			s.pooledLevels(dst, levels, s.firstFrame(item+1)-s.firstFrame(item))
		default:
			s.levels(dst)
		}
		if checked {
			if top := vec.MaxOf(dst); !(top > least && top <= math.MaxFloat32) && s.exactRow(dst, item) {
				continue
			}
		}
		o.Log.apply(dst)
	}
}

// firstFrame returns the frame at which an item begins.
func (s *stftWorker) firstFrame(item int) int {
	row := item / s.parts
	return row/s.rows*s.op.Frames + min(s.op.Frames, row%s.rows*s.pool+item%s.parts*poolRun)
}

// levels writes the magnitudes or powers of the next frame, with their gains.
func (s *stftWorker) levels(dst []float32) {
	if re, im := s.take(); s.op.Output == OutputPower {
		vec.Power(dst, re, im, s.gain)
	} else {
		vec.Power(dst, re, im, 1)
		vec.Sqrt(dst, dst)
		if s.gain != 1 {
			vec.Scale(dst, dst, s.gain)
		}
	}
	s.scaleEdges(dst)
}

// pooledLevels pools the levels of the next frames. No level is below 0, so
// that is the result of no frames.
func (s *stftWorker) pooledLevels(dst, scratch []float32, frames int) {
	clear(dst)
	if s.op.Output != OutputPower {
		for range frames {
			s.levels(scratch)
			poolInto(dst, scratch, s.op.Max)
		}
		return
	}
	for range frames {
		if re, im := s.take(); s.op.Max {
			vec.MaxPower(dst, re, im)
		} else {
			vec.AddPower(dst, re, im)
		}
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

// take returns the spectrum of the next frame.
func (s *stftWorker) take() (re, im []float32) {
	if s.taken == s.ready {
		s.taken, s.ready = 0, len(s.transform(s.spectra, 1))
	}
	row := s.spectra[s.taken:][:2*s.bins]
	s.taken += len(row)
	return row[:s.bins], row[s.bins:]
}

// transform writes the spectra of the next few frames to the start of dst, and returns that part.
func (s *stftWorker) transform(dst []float32, scale float32) []float32 {
	n, first, filled := s.op.N, s.next, 0
	signal, frame := first/s.op.Frames*s.samples, first%s.op.Frames
	for ; s.next < s.end && filled < len(s.frames); s.next, frame = s.next+1, frame+1 {
		if frame == s.op.Frames {
			signal, frame = signal+s.samples, 0
		}
		start := s.op.Start + frame*s.op.Hop
		s.load(s.frames[filled:][:n], s.re[signal:][:s.samples], start)
		if filled += n; s.im != nil {
			s.load(s.frames[filled:][:n], s.im[signal:][:s.samples], start)
			filled += n
		}
	}
	dst = dst[:(s.next-first)*2*s.bins]
	s.fft.transform(dst, s.frames[:filled], false, scale, s.work)
	return dst
}

// load writes the detrended, emphasised and windowed samples of x from start on.
func (s *stftWorker) load(dst, x []float32, start int) {
	src := dst
	if start >= 0 && start+len(dst) <= len(x) {
		src = x[start:][:len(dst)]
	} else {
		padFrame(dst, x, start, s.op.Reflect)
	}
	if s.op.Detrend > 0 {
		copy(dst, src)
		s.trend.remove(dst)
		src = dst
	}
	if s.earlier != nil {
		s.earlier[0] = src[0]
		copy(s.earlier[1:], src)
		copy(dst, src)
		vec.AddScaled(dst, s.earlier, -s.op.Emphasis)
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
