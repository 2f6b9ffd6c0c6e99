// Fftw times the FFT on the CPU: beside FFTW, beside gonum, and on several
// threads. It needs FFTW's libraries and headers (libfftw3-dev on Debian):
//
//	go run -tags fftw ./internal/bench/fftw
//
// Arguments choose among the tables complex, real, awkward, double, gonum and
// threads, of which the last two need neither FFTW nor the tag. Lengths, with an
// r before a real one, make a table of their own. Each figure is the best of many
// short rounds, which the sides take in turn. LD_PRELOAD puts another build of
// FFTW in the place of the system's, or MKL, which has the same interface.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spectro/spectro/internal/vec"
)

// batchFloats is the input of one call, unless a row is longer: 256 KiB.
const batchFloats = 1 << 16

var (
	patience = flag.Duration("time", time.Second, "how long to measure each line for")
	double   = flag.Bool("double", false, "time the lengths given in float64")
)

type size struct {
	n    int
	real bool
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// lengths returns the floats in a row of input and of output.
func (c size) lengths() (in, out int) {
	if c.real {
		return c.n, 2 * (c.n/2 + 1)
	}
	return 2 * c.n, 2 * c.n
}

// calls returns how many transforms of one row make a run.
func (c size) calls() int { return max(1, batchFloats/2/c.n) }

func complexSizes() (sizes []size) {
	for n := 64; n <= 1<<20; n *= 2 {
		sizes = append(sizes, size{n: n})
	}
	return append(sizes, size{n: 400}, size{n: 1000}, size{n: 44100}, size{n: 1009}, size{n: 10007})
}

var realSizes = []size{{400, true}, {1024, true}, {4096, true}}

var tables = map[string]func(){
	"complex": func() { table(complexSizes()) },
	"real":    func() { table(realSizes) },
	"awkward": func() {
		table([]size{{n: 17 * 16}, {n: 17 * 19}, {n: 19 * 256}, {255, true}, {441, true}, {1001, true}, {1009, true}, {11025, true}})
	},
	"double": func() { doubleTable(append(complexSizes(), realSizes...)) },
	"gonum":  func() { besideGonum(append(complexSizes(), realSizes...)) },
	"threads": func() {
		threads(1024, 1<<23) // many threads wait for memory here
		threads(1009, 1<<23) // and for arithmetic here
		threads(1<<22, 1<<22)
	},
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	args := flag.Args()
	if len(args) == 0 {
		args = []string{"complex", "real", "awkward", "double", "gonum", "threads"}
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
			log.Fatalf("%q is not complex, real, awkward, double, gonum, threads or a length, such as 1024 or r400", arg)
		}
		sizes = append(sizes, size{n, isReal})
	}
	if sizes != nil && *double {
		doubleTable(sizes)
	} else if sizes != nil {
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

func fill[T float32 | float64](x []T) []T {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range x {
		x[i] = T(2*rng.Float64() - 1)
	}
	return x
}

// distance returns the relative L2 distance.
func distance[T float32 | float64](got, want []T) float64 {
	var miss, norm float64
	for i, w := range want {
		miss, norm = miss+math.Pow(float64(got[i]-w), 2), norm+math.Pow(float64(w), 2)
	}
	return math.Sqrt(miss / norm)
}

// compare prints both sides' times for a row, and how many times as fast as the
// peer we are. It stops if the results differ by the tolerance.
func compare(title, peer string, tolerance float64, sizes []size, measure func(size) (ours, theirs, difference float64)) {
	fmt.Printf("\n%s, one thread, %v; ns a transform\n", title, vec.Active)
	fmt.Printf("\n| n | spectro | %s | speed | difference |\n|---|---|---|---|---|\n", peer)
	logSum, least := 0.0, math.Inf(1)
	for _, c := range sizes {
		ours, theirs, difference := measure(c)
		if !(difference < tolerance) {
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
