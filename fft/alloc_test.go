//go:build !race

// The race detector makes pools drop items at random.

package fft_test

import (
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func TestOneThreadAllocatesNothing(t *testing.T) {
	dev := devtest.Open(t, kernels.Config{Backend: kernels.CPU, Threads: 1})
	for _, c := range []transform{
		of(complexFFT, 1024), of(complexFFT, 1009), of(complexFFT, 1024).times(2100),
		of(realFFT, 400), of(realFFT, 441), of(dct, 400), of(complexFFT, 5, 6, 8),
		of(realFFT, 6, 15), of(realFFT, 5, 6, 8).along(0, 1),
	} {
		if testing.Short() && c.rows > 0 {
			continue
		}
		p, x := c.plan(t, dev), c.signal()
		spectrum := forward(t, p, x)
		if allocs := testing.AllocsPerRun(5, func() {
			must(t, p.Forward(spectrum, x))
			must(t, p.Inverse(x, spectrum))
		}); allocs != 0 {
			t.Errorf("%v of %d float32s: %v allocations", c, len(x), allocs)
		}
	}
}
