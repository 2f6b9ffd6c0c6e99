package main

import (
	"fmt"
	"runtime"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/vec"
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

func besideGonum(n int) {
	rows := batchFloats / (2 * n)
	src := fill(make([]float32, batchFloats))
	run := planOurs(size{n: n}, 1, make([]float32, batchFloats), src)
	plain := func() {
		defer func(before vec.Set) { vec.Active = before }(vec.Active)
		vec.Active = vec.Plain
		run()
	}
	plan, x, y := fourier.NewCmplxFFT(n), make([]complex128, n), make([]complex128, n)
	for j := range x {
		x[j] = complex128(complex(src[j], src[n+j]))
	}
	best := race(run, plain, func() { plan.Coefficients(y, x) })
	ours, inGo, gonum := best[0]/float64(rows), best[1]/float64(rows), best[2]
	fmt.Printf("\nn = %d, ns a transform: gonum %.0f; spectro %.0f, %.1f×; in plain Go %.0f, %.1f×\n", n, gonum, ours, gonum/ours, inGo, gonum/inGo)
}

func threads(n, points int) {
	rows := points / n
	dst, src := make([]float32, 2*n*rows), fill(make([]float32, 2*n*rows))
	counts := []int{1}
	for count := 2; count <= runtime.GOMAXPROCS(0); count *= 2 {
		counts = append(counts, count)
	}
	var sides []func()
	for _, count := range counts {
		sides = append(sides, planOurs(size{n: n}, count, dst, src))
	}
	fmt.Printf("\n| threads | ms for %d rows of %d | speed |\n|---|---|---|\n", rows, n)
	best := race(sides...)
	for i, count := range counts {
		fmt.Printf("| %d | %.2f | %.2f× |\n", count, best[i]/1e6, best[0]/best[i])
	}
}
