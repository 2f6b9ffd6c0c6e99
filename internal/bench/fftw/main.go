//go:build fftw

// Fftw times package fft on the CPU beside FFTW and gonum. It needs FFTW's
// float32 library and headers (libfftw3-dev on Debian):
//
//	go run -tags fftw ./internal/bench/fftw
//
// Lengths as arguments, with an r before a real one, replace the usual tables.
// Each figure is the best of many short rounds, which the sides take in turn.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/spectro/spectro/internal/vec"
)

// batchFloats is the input of one call, unless a row is longer: 256 KiB.
const batchFloats = 1 << 16

var patience = flag.Duration("time", time.Second, "how long to measure each line for")

type size struct {
	n    int
	real bool
}

// lengths returns the floats in a row of input and of output.
func (c size) lengths() (in, out int) {
	if c.real {
		return c.n, 2 * (c.n/2 + 1)
	}
	return 2 * c.n, 2 * c.n
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	flag.Parse()
	fmt.Printf("%s, FFTW_MEASURE, one thread; ns a transform\n", fftwVersion())
	if flag.NArg() > 0 {
		var sizes []size
		for _, arg := range flag.Args() {
			digits, isReal := strings.CutPrefix(arg, "r")
			n, err := strconv.Atoi(digits)
			if err != nil || n < 1 {
				log.Fatalf("%q is not a length, such as 1024 or r400", arg)
			}
			sizes = append(sizes, size{n, isReal})
		}
		table(sizes)
		return
	}
	var sizes []size
	for n := 64; n <= 1<<20; n *= 2 {
		sizes = append(sizes, size{n: n})
	}
	table(append(sizes, size{n: 400}, size{n: 1000}, size{n: 44100}, size{n: 1009}, size{n: 10007}))
	table([]size{{400, true}, {1024, true}, {4096, true}})
	besideGonum(1024)
	threads(1024, 1<<23)
}

// race returns each side's best time for a run, in nanoseconds.
func race(sides ...func()) []float64 {
	const minRounds = 10
	best := slices.Repeat([]float64{math.Inf(1)}, len(sides))
	for round, start := 0, time.Now(); round < minRounds || time.Since(start) < *patience; round++ {
		for i, run := range sides {
			run() // to take the caches back
			began := time.Now()
			run()
			best[i] = min(best[i], float64(time.Since(began)))
		}
	}
	return best
}

func fill(x []float32) []float32 {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range x {
		x[i] = 2*rng.Float32() - 1
	}
	return x
}

func table(sizes []size) {
	fmt.Println("\n| n | spectro | FFTW | speed | difference |\n|---|---|---|---|---|")
	logSum, least := 0.0, math.Inf(1)
	for _, c := range sizes {
		ours, theirs, difference := besideFFTW(c)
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
	if difference = math.Sqrt(miss / norm); !(difference < 2e-6) {
		log.Fatalf("at n = %d the results differ by %.2g", c.n, difference)
	}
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

func besideGonum(n int) {
	rows := batchFloats / (2 * n)
	src := fill(make([]float32, batchFloats))
	run := planOurs(size{n: n}, 1, make([]float32, batchFloats), src)
	plain := func() {
		defer func(before bool) { vec.AVX2 = before }(vec.AVX2)
		vec.AVX2 = false
		run()
	}
	plan, x, y := fourier.NewCmplxFFT(n), make([]complex128, n), make([]complex128, n)
	for j := range x {
		x[j] = complex128(complex(src[j], src[n+j]))
	}
	best := race(run, plain, func() { plan.Coefficients(y, x) })
	ours, inGo, gonum := best[0]/float64(rows), best[1]/float64(rows), best[2]
	fmt.Printf("\nn = %d: gonum %.0f; spectro %.0f, %.1f×; in plain Go %.0f, %.1f×\n", n, gonum, ours, gonum/ours, inGo, gonum/inGo)
}

func threads(n, points int) {
	dst, src := make([]float32, 2*points), fill(make([]float32, 2*points))
	counts := []int{1}
	for count := 2; count <= runtime.GOMAXPROCS(0); count *= 2 {
		counts = append(counts, count)
	}
	var sides []func()
	for _, count := range counts {
		sides = append(sides, planOurs(size{n: n}, count, dst, src))
	}
	fmt.Printf("\n| threads | ms for %d rows of %d | speed |\n|---|---|---|\n", points/n, n)
	best := race(sides...)
	for i, count := range counts {
		fmt.Printf("| %d | %.2f | %.2f× |\n", count, best[i]/1e6, best[0]/best[i])
	}
}
