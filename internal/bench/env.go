package bench

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"github.com/spectro/spectro/kernels"
)

// An Env gives a case its device and data. Its buffers are freed when the case
// ends, and the first error in making one becomes the case's failure.
type Env struct {
	Dev *kernels.Device

	ctx       context.Context
	shrink    int
	noise     []float32
	block     kernels.Buffer // noise, on the device
	rng       *rand.Rand
	lastTimed *time.Time // when the last case's rounds ended
	buffers   []kernels.Buffer
	err       error
}

// Fit returns n on a hardware GPU, and n divided by a power of two, but at
// least 1, on a device that is slower or has a small arena.
func (e *Env) Fit(n int) int { return max(1, n/e.shrink) }

// Alloc returns a resident buffer of n zeros.
func (e *Env) Alloc(n int) kernels.Buffer {
	b, err := e.Dev.Alloc(n)
	e.buffers, e.err = append(e.buffers, b), cmp.Or(e.err, err)
	return b
}

// Random returns a resident buffer of n values, uniform in [-1, 1).
func (e *Env) Random(n int) kernels.Buffer {
	b := e.Alloc(n)
	var copies kernels.Sequence
	e.tile(n, func(at, from, count int) {
		copies = append(copies, kernels.Copy{Dst: b.Slice(at, at+count), Src: e.block.Slice(from, from+count)})
	})
	e.err = cmp.Or(e.err, e.Dev.Run(e.ctx, copies))
	return b
}

// Noise is Random in Go memory.
func (e *Env) Noise(n int) []float32 {
	x := make([]float32, n)
	e.tile(n, func(at, from, count int) { copy(x[at:], e.noise[from:from+count]) })
	return x
}

// tile covers n values with runs from random places in the noise, which is far
// quicker than drawing and uploading them all.
func (e *Env) tile(n int, put func(at, from, count int)) {
	half := len(e.noise) / 2
	for at := 0; at < n; at += half {
		put(at, e.rng.IntN(half), min(half, n-at))
	}
}

// release frees the case's buffers and returns its first error.
func (e *Env) release() error {
	for _, b := range e.buffers {
		e.err = cmp.Or(e.err, b.Free())
	}
	return e.err
}
