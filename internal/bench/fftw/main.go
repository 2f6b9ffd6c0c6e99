// Fftw times package fft on the CPU: beside FFTW, beside gonum, and on several
// threads. It needs FFTW's float32 library and headers (libfftw3-dev on Debian):
//
//	go run -tags fftw ./internal/bench/fftw
//
// Arguments choose among the tables complex, real, gonum and threads, of which
// the last two need neither FFTW nor the tag. Lengths, with an r before a real
// one, make a table of their own. Each figure is the best of many short rounds,
// which the sides take in turn.
package main

import (
	"flag"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

// batchFloats is the input of one call, unless a row is longer: 256 KiB.
const batchFloats = 1 << 16

var patience = flag.Duration("time", time.Second, "how long to measure each line for")

type size struct {
	n    int
	real bool
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

var tables = map[string]func(){
	"complex": func() {
		var sizes []size
		for n := 64; n <= 1<<20; n *= 2 {
			sizes = append(sizes, size{n: n})
		}
		table(append(sizes, size{n: 400}, size{n: 1000}, size{n: 44100}, size{n: 1009}, size{n: 10007}))
	},
	"real":  func() { table([]size{{400, true}, {1024, true}, {4096, true}}) },
	"gonum": func() { besideGonum(1024) },
	"threads": func() {
		threads(1024, 1<<23) // many threads wait for memory here
		threads(1009, 1<<23) // and for arithmetic here
	},
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	args := flag.Args()
	if len(args) == 0 {
		args = []string{"complex", "real", "gonum", "threads"}
	}
	var sizes []size
	for _, arg := range args {
		if run, ok := tables[arg]; ok {
			run()
			continue
		}
		digits, isReal := strings.CutPrefix(arg, "r")
		n, err := strconv.Atoi(digits)
		if err != nil || n < 1 {
			log.Fatalf("%q is not complex, real, gonum, threads or a length, such as 1024 or r400", arg)
		}
		sizes = append(sizes, size{n, isReal})
	}
	if sizes != nil {
		table(sizes)
	}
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
