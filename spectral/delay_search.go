package spectral

import "github.com/spectro/spectro/kernels"

// A delaySearch collects the ops that find the delays of some rows. As in Delay,
// three correlations compete: the plain one, one in which every frequency has the
// same weight (GCC-PHAT), and one between. The peak that stands out most wins.
type delaySearch struct {
	*DelayEstimator
	rows int
	ops  kernels.Sequence
}

func (s *delaySearch) add(op kernels.Op) { s.ops = append(s.ops, op) }

func (s *delaySearch) set(dst kernels.Buffer, width int, expr string, args ...kernels.Arg) kernels.Buffer {
	s.add(kernels.Map{Dst: dst, Width: width, Expr: expr, Args: args})
	return dst
}

// temp returns scratch of width float32s for each row.
func (s *delaySearch) temp(width int) kernels.Buffer { return kernels.Temp(s.rows * width) }

func (s *delaySearch) reduce(kind kernels.ReduceKind, src kernels.Buffer, width int) kernels.Buffer {
	dst := kernels.Temp(src.Len() / width)
	s.add(kernels.Reduce{Dst: dst, Src: src, Width: width, Kind: kind})
	return dst
}

func (s *delaySearch) run(dst, reference, measured kernels.Buffer) {
	reference, measured = s.normalised(reference), s.normalised(measured)
	best := s.correlation(s.cross(reference, measured))
	heights := s.crests(best)
	prominence, first := s.reduce(kernels.ReduceMax, heights, s.lags), s.reduce(kernels.ReduceArgMax, heights, s.lags)

	bins := s.size/2 + 1
	cross := s.cross(s.faded(reference, first, -1), s.faded(measured, first, 1))
	z := kernels.ComplexArg("z", cross)
	size := s.set(s.temp(bins), bins, "abs(z)", z)
	strongest := s.reduce(kernels.ReduceMax, size, bins)
	for range 2 {
		// The weights and their floor are those of correlate.
		s.set(cross, bins, "z / sqrt(size + (1e-6 + 1e-2/(1 + col*col))*strongest + 1e-30)",
			z, kernels.RealArg("size", size), kernels.RowArg("strongest", strongest))
		rival := s.correlation(cross)
		ours, theirs := kernels.RowArg("ours", prominence), kernels.RowArg("theirs", s.reduce(kernels.ReduceMax, s.crests(rival), s.lags))
		s.set(best, s.lags, "where(theirs > ours, rival, best)", ours, theirs, kernels.RealArg("rival", rival), kernels.RealArg("best", best))
		s.set(prominence, 1, "max(ours, theirs)", ours, theirs)
	}
	s.summit(dst, best, s.reduce(kernels.ReduceArgMax, s.crests(best), s.lags))
}

// normalised returns the rows less their means, at a level whose products stay within range.
func (s *delaySearch) normalised(x kernels.Buffer) kernels.Buffer {
	return s.set(kernels.Temp(x.Len()), s.n, "(x - mean) / (high - low)", kernels.RealArg("x", x),
		kernels.RowArg("mean", s.reduce(kernels.ReduceMean, x, s.n)),
		kernels.RowArg("high", s.reduce(kernels.ReduceMax, x, s.n)),
		kernels.RowArg("low", s.reduce(kernels.ReduceMin, x, s.n)))
}

// faded returns the rows with soft ends. A cut is a click, which has frequencies
// that the sound lacks; weighted up, those would line up the cuts and not the
// sound. Fading leaves a little of that, so the fades are put where the plain
// correlation's crest says that the same sound is: side is 1 for the measured rows and −1 for the reference.
func (s *delaySearch) faded(x, crests kernels.Buffer, side float32) kernels.Buffer {
	const (
		lag  = "min(max(side*(crest - zero), -n/4), n/4)"
		rise = "min(max(min(col - max(" + lag + ", 0) + 0.5, n + min(" + lag + ", 0) - col - 0.5) / (n/8), 0), 1)"
	)
	return s.set(s.temp(s.n), s.n, "x * pow("+rise+", 2) * (3 - 2*"+rise+")", kernels.RealArg("x", x), kernels.RowArg("crest", crests),
		kernels.ScalarArg("side", side), kernels.ScalarArg("zero", float32(delayReach+s.maxLag)), kernels.ScalarArg("n", float32(s.n)))
}

// cross returns the spectra of the rows' correlations.
func (s *delaySearch) cross(reference, measured kernels.Buffer) kernels.Buffer {
	bins := s.size/2 + 1
	spectra := func(x kernels.Buffer) kernels.Buffer {
		dst := kernels.Temp(x.Len() / s.n * 2 * bins)
		s.add(kernels.STFT{Dst: dst, Src: x, Window: s.window, Signals: x.Len() / s.n, N: s.size, Hop: s.size, Frames: 1})
		return dst
	}
	x, y := spectra(reference), spectra(measured)
	return s.set(y, bins, "y * conj(x)", kernels.ComplexArg("x", x), kernels.ComplexArg("y", y))
}

// correlation returns the lags to search, in units of the whole correlation's RMS value.
func (s *delaySearch) correlation(cross kernels.Buffer) kernels.Buffer {
	whole, part := s.temp(s.size), s.temp(s.lags)
	s.add(kernels.RealFFT{Dst: whole, Src: cross, N: s.size, Inverse: true, Scale: 1 / float32(s.size)})
	s.add(kernels.RMSNorm{Dst: whole, Src: whole, Rows: s.rows, Width: s.size, Eps: 1e-36})
	s.add(kernels.Convolve{Dst: part, Src: whole, Filter: s.identity, N: s.size, Circular: true, Start: s.size - s.maxLag - delayReach, Len: s.lags})
	return part
}

// crests returns each lag's magnitude, raised at a crest to the top of the sinusoid
// through it and its neighbours: a narrow band has many crests of nearly one
// height, and the highest need not have the highest sample.
func (s *delaySearch) crests(correlation kernels.Buffer) kernels.Buffer {
	// The neighbours are the same values, a place along. A row's ends are not searched.
	n := correlation.Len()
	heights := kernels.Temp(n)
	s.set(heights.Slice(1, n-1), n-2, "abs(b) * where(abs(b) >= max(abs(a), abs(c)), sqrt(1 + min(1.5, (c-a)*(c-a) / max(4*b*b - (a+c)*(a+c), 1e-30))), 1)",
		kernels.RealArg("a", correlation.Slice(0, n-2)), kernels.RealArg("b", correlation.Slice(1, n-1)), kernels.RealArg("c", correlation.Slice(2, n)))
	return s.set(heights, s.lags, "where(col >= first && col <= last, height, 0)", kernels.RealArg("height", heights),
		kernels.ScalarArg("first", delayReach), kernels.ScalarArg("last", float32(delayReach+2*s.maxLag)))
}

// summit writes the lag at which the band-limited curve through the samples round each crest is greatest.
func (s *delaySearch) summit(dst, correlation, crests kernels.Buffer) {
	// No op fetches from a place that differs by row. But zeroing all else and adding
	// up stretches leaves those samples in rotated order, which a phase ramp undoes.
	const width, bins = 2 * delayReach, delayReach + 1
	crest, reach := kernels.RowArg("crest", crests), kernels.ScalarArg("reach", delayReach)
	s.set(correlation, s.lags, "where(abs(col - crest) < reach, x, 0)", kernels.RealArg("x", correlation), crest, reach)
	samples, spectrum := s.temp(width), s.temp(2*bins)
	s.add(kernels.Pool{Dst: samples, Src: correlation, Width: width, Group: s.lags / width, Signals: s.rows})
	s.add(kernels.RealFFT{Dst: spectrum, Src: samples, N: width})
	turns := "(col * (crest/(2*reach) - floor(crest/(2*reach))))"
	s.set(spectrum, bins, "z * exp(2i*pi*("+turns+" - floor"+turns+"))", kernels.ComplexArg("z", spectrum), crest, reach)
	s.add(kernels.RealFFT{Dst: samples, Src: spectrum, N: width, Inverse: true})

	onGrid := func(matrix kernels.Buffer) kernels.Buffer {
		values := s.temp(delayGrid)
		s.add(kernels.Linear{Dst: values, Src: samples, Weight: matrix, Rows: s.rows, In: width, Out: delayGrid})
		return values
	}
	curve, slope, bend := onGrid(s.curve), onGrid(s.slope), onGrid(s.bend)
	s.set(curve, delayGrid, "abs(x)", kernels.RealArg("x", curve))
	s.set(slope, delayGrid, "where(col == top, (col - middle)*step - where(bend == 0, 0, min(max(slope/bend, -step), step)), 0)",
		kernels.RowArg("top", s.reduce(kernels.ReduceArgMax, curve, delayGrid)), kernels.RealArg("slope", slope), kernels.RealArg("bend", bend),
		kernels.ScalarArg("middle", delayGrid/2), kernels.ScalarArg("step", delayStep))
	s.set(dst, 1, "min(max(crest - reach - most + fraction, -most), most)", crest, reach,
		kernels.RowArg("fraction", s.reduce(kernels.ReduceSum, slope, delayGrid)), kernels.ScalarArg("most", float32(s.maxLag)))
}
