package fft

import (
	"context"
	"fmt"
	"sync/atomic"
)

// Forward returns the transform of x, of any length, computed on the CPU.
// Plans for recent lengths are kept, so repeating a length is cheap.
func Forward(x []complex64, opts ...Option) ([]complex64, error) {
	return transformComplex(forward, x, opts)
}

// Inverse returns the inverse transform of x, like [Forward].
func Inverse(x []complex64, opts ...Option) ([]complex64, error) {
	return transformComplex(inverse, x, opts)
}

// ForwardReal returns the len(x)/2+1 bins of the spectrum of x, like [Forward].
func ForwardReal(x []float32, opts ...Option) ([]complex64, error) {
	row, err := transformOnce(realKind, len(x), forward, x, opts)
	if err != nil {
		return nil, err
	}
	return Join[complex64](nil, row, len(row)/2)
}

// InverseReal returns the n reals whose spectrum has the n/2+1 bins x, like
// [Forward]. It needs n because an even length and the odd one after it have
// the same number of bins.
func InverseReal(x []complex64, n int, opts ...Option) ([]float32, error) {
	if err := checkLen(n); err != nil {
		return nil, err
	}
	if len(x) != n/2+1 {
		return nil, fmt.Errorf("fft: x holds %d bins; the spectrum of %d reals has %d", len(x), n, n/2+1)
	}
	row, err := Split(nil, x, len(x))
	if err != nil {
		return nil, err
	}
	return transformOnce(realKind, n, inverse, row, opts)
}

// ForwardDCT returns the DCT-II of x as [NewDCT] defines it, like [Forward].
func ForwardDCT(x []float32, opts ...Option) ([]float32, error) {
	return transformOnce(cosineKind, len(x), forward, x, opts)
}

// InverseDCT undoes [ForwardDCT].
func InverseDCT(x []float32, opts ...Option) ([]float32, error) {
	return transformOnce(cosineKind, len(x), inverse, x, opts)
}

func transformComplex(dir direction, x []complex64, opts []Option) ([]complex64, error) {
	p, err := cachedPlan(complexKind, len(x), opts)
	if err != nil {
		return nil, err
	}
	row, err := Split(nil, x, len(x))
	if err != nil {
		return nil, err
	}
	if err := p.run(context.Background(), dir, row, row); err != nil {
		return nil, err
	}
	return Join[complex64](nil, row, len(x))
}

func transformOnce(k kind, n int, dir direction, src []float32, opts []Option) ([]float32, error) {
	p, err := cachedPlan(k, n, opts)
	if err != nil {
		return nil, err
	}
	dst := make([]float32, p.srcLen[1-dir])
	if err := p.run(context.Background(), dir, dst, src); err != nil {
		return nil, err
	}
	return dst, nil
}

// recentPlans holds a plan in the slot that its length hashes to, until another
// takes its place. The count is a prime, which spreads the powers of two.
var recentPlans [cosineKind + 1][61]atomic.Pointer[Plan]

func cachedPlan(k kind, n int, opts []Option) (*Plan, error) {
	s := settingsOf(opts)
	slot := &recentPlans[k][(n+int(s.scaling&3))%len(recentPlans[k])]
	if p := slot.Load(); p != nil && p.shape[0] == n && p.scaling == s.scaling && p.radix2 == s.radix2 && s.axes == nil {
		return p, nil
	}
	p, err := newPlan(nil, k, []int{n}, s)
	if err == nil {
		slot.Store(p)
	}
	return p, err
}
