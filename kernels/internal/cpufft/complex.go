// Package cpufft computes float32 FFTs of any length on one thread.
package cpufft

import (
	"fmt"
	"math/cmplx"
	"sync"
	"unsafe"

	"github.com/spectro/spectro/internal/butterfly"
)

// ComplexPlan transforms complex rows of one length. It is immutable.
type ComplexPlan struct {
	n, m          int
	roots         *roots
	chirp, filter []complex128
}

var (
	mu    sync.Mutex
	plans = map[int]*ComplexPlan{}
)

// Complex returns the plan for rows of n points, n ≥ 1.
func Complex(n int) *ComplexPlan {
	mu.Lock()
	defer mu.Unlock()
	if p := plans[n]; p != nil {
		return p
	}
	p := &ComplexPlan{n: n, m: n}
	if n&(n-1) != 0 {
		for p.m = 1; p.m < 2*n-1; {
			p.m *= 2
		}
		p.chirp, p.filter = make([]complex128, n), make([]complex128, p.m)
		for j := range n {
			p.chirp[j] = butterfly.Chirp(j, n)
			p.filter[j] = cmplx.Conj(p.chirp[j]) / complex(float64(p.m), 0)
			p.filter[(p.m-j)%p.m] = p.filter[j]
		}
		p.filter = Spectrum64(p.filter)
	}
	p.roots = newRoots(p.m)
	if len(plans) > 64 {
		clear(plans)
	}
	plans[n] = p
	return p
}

func (p *ComplexPlan) String() string { return fmt.Sprintf("%d by radix 2 of %d", p.n, p.m) }

// Scratch returns the float32s of scratch that Transform needs.
func (p *ComplexPlan) Scratch() int { return 8*p.m + 2 }

// ColumnScratch returns the float32s of scratch that Columns needs.
func (p *ComplexPlan) ColumnScratch() int { return p.Scratch() }

func (p *ComplexPlan) work(scratch []float32) (x, y []complex128) {
	_ = scratch[p.Scratch()-1]
	skip := uintptr(unsafe.Pointer(&scratch[0])) / 4 % 2
	w := unsafe.Slice((*complex128)(unsafe.Pointer(&scratch[skip])), 2*p.m)
	return w[:p.m], w[p.m:]
}

func (p *ComplexPlan) run(y, x []complex128) {
	if p.chirp == nil {
		p.roots.dft(y, x, 1)
		return
	}
	for j, c := range p.chirp {
		x[j] *= c
	}
	clear(x[p.n:])
	p.roots.dft(y, x, 1)
	for j, f := range p.filter {
		x[j] = cmplx.Conj(y[j] * f)
	}
	p.roots.dft(y, x, 1)
	for j, c := range p.chirp {
		y[j] = cmplx.Conj(y[j]) * c
	}
}

// Transform writes scale times the unnormalised DFT of each split row of src to dst.
func (p *ComplexPlan) Transform(dst, src []float32, inverse bool, scale float32, scratch []float32) {
	for at := 0; at < len(src); at += 2 * p.n {
		p.Columns(dst[at:], src[at:], 1, 1, p.n, inverse, scale, scratch)
	}
}

// Columns transforms count adjacent columns: point j of column c has its real
// part at j*stride+c and its imaginary part imag further on.
func (p *ComplexPlan) Columns(dst, src []float32, count, stride, imaginary int, inverse bool, scale float32, scratch []float32) {
	x, y := p.work(scratch)
	for c := range count {
		re, im := c, c+imaginary
		if inverse {
			re, im = im, re
		}
		for j := range p.n {
			x[j] = complex(float64(src[re+j*stride]), float64(src[im+j*stride]))
		}
		p.run(y, x)
		for j := range p.n {
			dst[re+j*stride], dst[im+j*stride] = scale*float32(real(y[j])), scale*float32(imag(y[j]))
		}
	}
}

// RealPlan transforms real rows of one length. It is immutable.
type RealPlan ComplexPlan

// Real returns the plan for rows of n reals, n ≥ 1.
func Real(n int) *RealPlan { return (*RealPlan)(Complex(n)) }

func (p *RealPlan) String() string { return "real " + (*ComplexPlan)(p).String() }

// Scratch returns the float32s of scratch that Forward and Inverse need.
func (p *RealPlan) Scratch() int { return (*ComplexPlan)(p).Scratch() }

// Forward turns rows of n reals into split rows of n/2+1 bins, times scale.
func (p *RealPlan) Forward(dst, src []float32, scale float32, scratch []float32) {
	c, bins := (*ComplexPlan)(p), p.n/2+1
	x, y := c.work(scratch)
	for ; len(src) > 0; dst, src = dst[2*bins:], src[p.n:] {
		for j, v := range src[:p.n] {
			x[j] = complex(float64(v), 0)
		}
		c.run(y, x)
		for k, v := range y[:bins] {
			dst[k], dst[bins+k] = scale*float32(real(v)), scale*float32(imag(v))
			if 2*k%p.n == 0 {
				dst[bins+k] = 0
			}
		}
	}
}

// Inverse turns split rows of n/2+1 bins into rows of n reals, unnormalised,
// times scale. It ignores the imaginary parts of DC and Nyquist.
func (p *RealPlan) Inverse(dst, src []float32, scale float32, scratch []float32) {
	c, bins := (*ComplexPlan)(p), p.n/2+1
	x, y := c.work(scratch)
	for ; len(src) > 0; dst, src = dst[p.n:], src[2*bins:] {
		for k := range bins {
			v := complex(float64(src[k]), float64(src[bins+k]))
			if 2*k%p.n == 0 {
				v = complex(real(v), 0)
			}
			x[k], x[(p.n-k)%p.n] = cmplx.Conj(v), v
		}
		c.run(y, x)
		for j, v := range y[:p.n] {
			dst[j] = scale * float32(real(v))
		}
	}
}
