//go:build fftw

package main

import (
	"github.com/spectro/spectro/fft"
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
