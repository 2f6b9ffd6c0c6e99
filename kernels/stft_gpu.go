package kernels

import (
	"cmp"
	"fmt"
	"iter"
)

// A signalPiece is part of a batch: some rows of one signal, or all rows of several.
type signalPiece struct{ signal, signals, row, rows int }

// signalPieces cuts a batch into pieces of at most limit rows in all.
func signalPieces(signals, rows, limit int) iter.Seq[signalPiece] {
	return func(yield func(signalPiece) bool) {
		together := max(1, limit/rows)
		for s := 0; s < signals; s += together {
			for r := 0; r < rows; r += limit {
				if !yield(signalPiece{s, min(together, signals-s), r, min(limit, rows-r)}) {
					return
				}
			}
		}
	}
}

// signalsOf returns the piece's signals, of n values each, from b if it is present.
func (p signalPiece) signalsOf(b Buffer, n int) Buffer {
	if b == (Buffer{}) {
		return b
	}
	return b.Slice(p.signal*n, (p.signal+p.signals)*n)
}

// rowsOf returns the piece's rows from b, which is [signals][rows][width], if it is present.
func (p signalPiece) rowsOf(b Buffer, rows, width int) Buffer {
	if b == (Buffer{}) {
		return b
	}
	first := p.signal*rows + p.row
	return b.Slice(first*width, (first+p.signals*p.rows)*width)
}

// checkReach refuses frames whose positions a kernel cannot hold.
func checkReach(name string, n, hop, frames, start int) error {
	if end := max(start, 0) + (frames-1)*hop + n; end > maxFrameReach {
		return fmt.Errorf("kernels: %s: the frames reach sample %d; a GPU takes at most %d in one op", name, end, maxFrameReach)
	}
	return nil
}

func (o STFT) onGPU(g *gpuPlan) error {
	if o.Frames == 0 {
		return nil
	}
	if err := checkReach("STFT", o.N, o.Hop, o.Frames, o.Start); err != nil {
		return err
	}
	if fused, err := o.fuse(g); fused {
		return err
	}
	// A frame needs room for its samples and its spectrum, and then for its levels.
	limit, pool := max(1, g.pieceLen/(4*o.bins())), o.pool()
	for p := range signalPieces(o.signals(), o.rows(), max(1, limit/pool)) {
		part := o
		part.Dst = p.rowsOf(o.Dst, o.rows(), o.width())
		part.Src, part.Imag, part.Signals = p.signalsOf(o.Src, o.samples()), p.signalsOf(o.Imag, o.samples()), p.signals
		part.Start += p.row * pool * o.Hop
		part.Frames = min(p.rows*pool, o.Frames-p.row*pool)
		var err error
		if part.Frames > limit {
			err = part.poolInParts(g, limit)
		} else {
			err = part.stepByStep(g)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// poolInParts pools a single group that has more than limit frames.
func (o STFT) poolInParts(g *gpuPlan, limit int) error {
	parts := o
	parts.Pool, parts.Log = limit, Log{}
	parts.Dst = Temp(parts.rows() * o.bins())
	return g.lower(Sequence{parts, Pool{Dst: o.Dst, Src: parts.Dst, Width: o.bins(), Group: parts.rows(), Max: o.Max, Log: o.Log}})
}

type levelsParams struct {
	grid
	dst, src       Buffer
	nyquist        int // the bin besides 0 that takes edgeGain
	output         Output
	gain, edgeGain float32
	logParams
}

// stepByStep makes a pass over all the frames for each step.
func (o STFT) stepByStep(g *gpuPlan) error {
	rows, bins := o.signals()*o.Frames, o.bins()
	gain, edge := o.gains()
	spectra := Temp(rows * 2 * bins)
	if o.Output == OutputComplex && gain == 1 && edge == 1 {
		spectra = o.Dst.Slice(0, rows*2*bins)
	}
	if err := g.lower(frameTransform(spectra, o.cutFrames(g), o.N, o.twoSided(), false)); err != nil {
		return err
	}
	if o.Output == OutputComplex && gain == 1 && edge == 1 {
		return nil
	}

	levels, log, rest := o.Dst, o.Log, Op(nil)
	switch {
	case o.Bank != nil:
		levels, log = Temp(rows*bins), Log{}
		rest = Bands{Dst: o.Dst, Src: levels, Bank: o.Bank, Log: o.Log}
	case o.pool() > 1:
		levels, log = Temp(rows*bins), Log{}
		rest = Pool{Dst: o.Dst, Src: levels, Width: bins, Group: o.pool(), Signals: o.Signals, Max: o.Max, Log: o.Log}
	}
	nyquist := 0
	if o.N%2 == 0 {
		nyquist = o.N / 2
	}
	dispatchEach(g, "levels", levelsParams{
		grid: grid{rows, bins}, dst: levels, src: spectra, nyquist: nyquist, output: o.Output,
		gain: gain, edgeGain: edge, logParams: log.params(),
	})
	if rest == nil {
		return nil
	}
	return g.lower(rest)
}

type framesParams struct {
	grid
	dst, re, im, window Buffer
	paired              bool // there are two parts
	frames, samples     int  // in each signal
	hop                 int
	start               int32 // the first sample of the first frame
	mirror              bool  // outside the signal lies its reflection, not zeros
	windowed            bool
}

type detrendParams struct {
	data, window Buffer
	rows, n      int
	fitted       int // values that the fit covers
	sloped       bool
}

// cutFrames returns the padded, detrended and windowed frames.
func (o STFT) cutFrames(g *gpuPlan) Buffer {
	if o.Emphasis > 0 {
		return o.emphasisedFrames(g)
	}
	rows := o.signals() * o.Frames << flag(o.twoSided())
	frames := Temp(rows * o.N)
	dispatchEach(g, "frames", framesParams{
		grid: grid{rows, o.N}, dst: frames, re: o.Src, im: o.Imag, window: o.Window, paired: o.twoSided(),
		frames: o.Frames, samples: o.samples(), hop: o.Hop, start: int32(o.Start), mirror: o.Reflect, windowed: o.Detrend == 0,
	})
	if o.Detrend > 0 {
		dispatch(g, loadKernel("detrend", define("THREADS", eachThreads)), rows, detrendParams{
			data: frames, window: o.Window, rows: rows, n: o.N, fitted: cmp.Or(o.DetrendLen, o.N), sloped: o.Detrend == 2,
		})
	}
	return frames
}

// frameTransform returns the unnormalised transform of real or complex frames.
func frameTransform(dst, src Buffer, n int, twoSided, inverse bool) Op {
	if twoSided {
		return FFT{Dst: dst, Src: src, N: n, Inverse: inverse}
	}
	return RealFFT{Dst: dst, Src: src, N: n, Inverse: inverse}
}
