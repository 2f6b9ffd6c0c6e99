package cpufft

import (
	"slices"

	"github.com/spectro/spectro/internal/vec"
)

// Output says what becomes of the spectra X of some frames.
type Output uint8

// The outputs.
const (
	Spectra   Output = iota // a split row of scale·X for each frame
	Powers                  // a row of scale·|X|² for each frame
	SumPowers               // each |X|² is added to one row
	MaxPowers               // one row, of values that are +0 or more, keeps the greatest |X|², or NaN
)

// Row returns the floats from one frame's output to the next's.
func (o Output) Row(bins int) int { return [...]int{2 * bins, bins, 0, 0}[o] }

// Take gives dst the powers of one split row, in the way of this output.
func (o Output) Take(dst, spectrum []float32, scale float32) {
	bins := len(spectrum) / 2
	switch re, im := spectrum[:bins], spectrum[bins:]; o {
	case Powers:
		vec.Power(dst[:bins], re, im, scale)
	case SumPowers:
		vec.AddPower(dst[:bins], re, im)
	case MaxPowers:
		vec.MaxPower(dst[:bins], re, im)
	}
}

// An Analyser transforms windowed frames of a real signal. Where the length
// allows, the first pass reads the frames as they lie and applies the window, and
// the last takes the powers. It belongs to one goroutine.
type Analyser struct {
	plan   *RealPlan
	packed *packed[float32] // nil for another method
	framed bool             // the first pass applies the window, which is then split into even and odd samples
	window []float32

	frames, spectra, scratch []float32
}

// Batch returns how many frames make a call efficient.
func (p *RealPlan) Batch() int { return p.rows.batch() }

// AnalyserScratch returns the float32s of scratch that an Analyser needs.
func (p *RealPlan) AnalyserScratch() int {
	return p.scratch + wholeLines(p.n) + wholeLines(p.Batch()*p.n) + wholeLines(p.Batch()*2*p.bins)
}

// Analyser returns one for a window of n values. It keeps both slices.
func (p *RealPlan) Analyser(window, scratch []float32) Analyser {
	require(len(window) == p.n && len(scratch) >= p.AnalyserScratch(), "a length does not fit the plan")
	scratch = aligned(scratch)
	take := func(n int) []float32 {
		taken := scratch[:n]
		scratch = scratch[wholeLines(n):]
		return taken
	}
	a := Analyser{plan: p, window: window, frames: take(p.Batch() * p.n), spectra: take(p.Batch() * 2 * p.bins)}
	if a.packed, _ = p.rows.(*packed[float32]); a.packed != nil && a.packed.inner.takes()&framed != 0 {
		a.framed, a.window = true, take(p.n)
		vec.Deinterleave(a.window[:p.n/2], a.window[p.n/2:], window)
	}
	a.scratch = scratch
	return a
}

// Analyse gives dst an output of count frames, which begin hop apart in samples.
// A frame's result does not depend on the others.
func (a *Analyser) Analyse(dst []float32, out Output, scale float32, samples []float32, hop, count int) {
	n, bins, dstRow := a.plan.n, a.plan.bins, out.Row(a.plan.bins)
	require(count > 0 && hop >= 0 && len(samples) >= n && (count == 1 || hop <= (len(samples)-n)/(count-1)), "the frames must lie within the samples")
	require(len(dst) >= max(bins, count*dstRow), "dst is too short")
	direct := out == Spectra || a.packed != nil && a.packed.gives(out)
	together := a.plan.Batch()
	if direct && a.framed {
		together = count
	}
	for done := 0; done < count; done += together {
		j := job[float32]{dst: dst[done*dstRow:], src: samples[done*hop:], scratch: a.scratch, rows: min(together, count-done), scale: 1}
		if a.framed {
			j.form, j.window, j.hop = framed, a.window, hop
		} else {
			for r := range j.rows {
				vec.Mul(a.frames[r*n:][:n], j.src[r*hop:][:n], a.window)
			}
			j.src = a.frames
		}
		switch {
		case out == Spectra:
			j.scale = scale
		case direct:
			j.output, j.gain = out, scale
		default:
			j.dst = a.spectra
		}
		if a.plan.rows.forward(j.onStack()); direct {
			continue
		}
		to := dst[done*dstRow:]
		for spectrum := range slices.Chunk(a.spectra[:j.rows*2*bins], 2*bins) {
			out.Take(to, spectrum, scale)
			to = to[dstRow:]
		}
	}
}
