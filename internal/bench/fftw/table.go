//go:build fftw

package main

import "github.com/spectro/spectro/internal/vec"

// table prints both sides' times in float32, and how many times as fast as FFTW we are.
func table(sizes []size) {
	compare(fftwVersion()+", FFTW_MEASURE, float32", "FFTW", 2e-6, sizes, besideFFTW)
}

// doubleTable is table for package fourier.
func doubleTable(sizes []size) {
	compare(fftwVersion()+", FFTW_MEASURE, float64", "FFTW", 1e-14, sizes, func(c size) (ours, theirs, difference float64) {
		in, out := c.lengths()
		src, freeSrc := floats[float64](in)
		defer freeSrc()
		dst, freeDst := floats[float64](out)
		defer freeDst()
		runFFTW, destroy := planDouble(c, dst, src)
		defer destroy()
		return besideFourier(c, dst, src, runFFTW)
	})
}

// besideFFTW returns both times for a row, and the relative L2 distance between
// the results. Both sides use the same memory.
func besideFFTW(c size) (ours, theirs, difference float64) {
	in, out := c.lengths()
	rows := max(1, batchFloats/in)
	src, freeSrc := floats[float32](rows * in)
	defer freeSrc()
	dst, freeDst := floats[float32](rows * out)
	defer freeDst()
	runFFTW, destroy := planFFTW(c, rows, dst, src)
	defer destroy()
	runOurs := planOurs(c, 1, dst, src)

	fill(src)
	runFFTW()
	want := splitRows(dst, out)
	if !c.real {
		copy(src, splitRows(src, in))
	}
	runOurs()
	difference = distance(dst, want)
	best := race(runOurs, runFFTW)
	return best[0] / float64(rows), best[1] / float64(rows), difference
}

func splitRows(interleaved []float32, length int) []float32 {
	split := make([]float32, len(interleaved))
	for at := 0; at < len(split); at += length {
		vec.Deinterleave(split[at:at+length/2], split[at+length/2:at+length], interleaved[at:at+length])
	}
	return split
}
