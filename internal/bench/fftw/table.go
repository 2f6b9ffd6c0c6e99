//go:build fftw

package main

import (
	"fmt"
	"log"
	"math"
	"strconv"

	"github.com/spectro/spectro/internal/vec"
)

// table prints both sides' times, and how many times as fast as FFTW we are.
func table(sizes []size) {
	fmt.Printf("\n%s, FFTW_MEASURE, one thread; ns a transform\n", fftwVersion())
	fmt.Println("\n| n | spectro | FFTW | speed | difference |\n|---|---|---|---|---|")
	logSum, least := 0.0, math.Inf(1)
	for _, c := range sizes {
		ours, theirs, difference := besideFFTW(c)
		if !(difference < 2e-6) {
			log.Fatalf("at n = %d the results differ by %.2g", c.n, difference)
		}
		name := strconv.Itoa(c.n)
		if c.real {
			name += ", real"
		}
		fmt.Printf("| %s | %.0f | %.0f | %.2f× | %.1e |\n", name, ours, theirs, theirs/ours, difference)
		logSum, least = logSum+math.Log(theirs/ours), min(least, theirs/ours)
	}
	fmt.Printf("\nGeometric mean %.2f×, least %.2f×\n", math.Exp(logSum/float64(len(sizes))), least)
}

// besideFFTW returns both times for a row, and the relative L2 distance between
// the results. Both sides use the same memory.
func besideFFTW(c size) (ours, theirs, difference float64) {
	in, out := c.lengths()
	rows := max(1, batchFloats/in)
	src, freeSrc := floats(rows * in)
	defer freeSrc()
	dst, freeDst := floats(rows * out)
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
	var miss, norm float64
	for i, w := range want {
		miss, norm = miss+math.Pow(float64(dst[i]-w), 2), norm+math.Pow(float64(w), 2)
	}
	best := race(runOurs, runFFTW)
	return best[0] / float64(rows), best[1] / float64(rows), math.Sqrt(miss / norm)
}

func splitRows(interleaved []float32, length int) []float32 {
	split := make([]float32, len(interleaved))
	for at := 0; at < len(split); at += length {
		vec.Deinterleave(split[at:at+length/2], split[at+length/2:at+length], interleaved[at:at+length])
	}
	return split
}

// lengths returns the floats in a row of input and of output.
func (c size) lengths() (in, out int) {
	if c.real {
		return c.n, 2 * (c.n/2 + 1)
	}
	return 2 * c.n, 2 * c.n
}
