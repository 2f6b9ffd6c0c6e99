package main

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	gonum "gonum.org/v1/gonum/dsp/fourier"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/fft/fourier"
	"github.com/spectro/spectro/kernels"
)

// planOurs plans forward transforms of the rows of src through the public API.
func planOurs(c size, threads int, dst, src []float32) (run func()) {
	dev, err := kernels.Open(kernels.Config{Backend: kernels.CPU, Threads: threads})
	check(err)
	newPlan := fft.New
	if c.real {
		newPlan = fft.NewReal
	}
	plan, err := newPlan(dev, c.n)
	check(err)
	return func() { check(plan.Forward(dst, src)) }
}

// transforms are the constructors that package fourier shares with gonum.
type transforms struct {
	real    func(n int) func(dst []complex128, seq []float64) []complex128
	complex func(n int) func(dst, seq []complex128) []complex128
}

var (
	ofFourier = transforms{
		func(n int) func([]complex128, []float64) []complex128 { return fourier.NewFFT(n).Coefficients },
		func(n int) func(_, _ []complex128) []complex128 { return fourier.NewCmplxFFT(n).Coefficients },
	}
	ofGonum = transforms{
		func(n int) func([]complex128, []float64) []complex128 { return gonum.NewFFT(n).Coefficients },
		func(n int) func(_, _ []complex128) []complex128 { return gonum.NewCmplxFFT(n).Coefficients },
	}
)

func pairs(x []float64) []complex128 {
	return unsafe.Slice((*complex128)(unsafe.Pointer(&x[0])), len(x)/2)
}

// plan returns a run of transforms of one row.
func (t transforms) plan(c size, dst, src []float64) (run func()) {
	to, calls := pairs(dst), c.calls()
	if c.real {
		transform := t.real(c.n)
		return func() {
			for range calls {
				transform(to, src)
			}
		}
	}
	transform, from := t.complex(c.n), pairs(src)
	return func() {
		for range calls {
			transform(to, from)
		}
	}
}

// besideFourier returns the times for a row of package fourier and of a peer's
// run on the same memory, and the distance between the results.
func besideFourier(c size, dst, src []float64, peer func()) (ours, theirs, difference float64) {
	run := ofFourier.plan(c, dst, fill(src))
	peer()
	want := slices.Clone(dst)
	run()
	difference = distance(dst, want)
	best := race(run, peer)
	return best[0] / float64(c.calls()), best[1] / float64(c.calls()), difference
}

func besideGonum(sizes []size) {
	compare("gonum, float64", "gonum", 1e-12, sizes, func(c size) (ours, theirs, difference float64) {
		in, out := c.lengths()
		dst, src := make([]float64, out), make([]float64, in)
		return besideFourier(c, dst, src, ofGonum.plan(c, dst, src))
	})
}

// threads prints the speed of several threads over one, and the most that the
// cores allow: that of as many one-thread plans, each busy with its own share.
func threads(n, points int) {
	rows := points / n
	dst, src := make([]float32, 2*n*rows), fill(make([]float32, 2*n*rows))
	one := planOurs(size{n: n}, 1, dst, src)
	fmt.Printf("\n| threads | ms for %d rows of %d | speed | the cores' limit |\n|---|---|---|---|\n", rows, n)
	for count := 2; count <= runtime.GOMAXPROCS(0); count *= 2 {
		// Each share is the whole batch where that is one row.
		share := max(1, rows/count) * 2 * n
		var shares []func()
		for range count {
			shares = append(shares, planOurs(size{n: n}, 1, make([]float32, share), fill(make([]float32, share))))
		}
		best := race(one, planOurs(size{n: n}, count, dst, src), func() {
			var wg sync.WaitGroup
			for _, run := range shares {
				wg.Go(run)
			}
			wg.Wait()
		})
		fmt.Printf("| %d | %.2f | %.2f× | %.2f× |\n", count, best[1]/1e6, best[0]/best[1], best[0]/best[2]*float64(count*share)/float64(len(src)))
	}
}
