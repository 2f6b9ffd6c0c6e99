package kernels

import (
	"fmt"
	"slices"
	"sync"
)

// MaxTaps is the length of the longest Filter: over eleven minutes at 48 kHz.
const MaxTaps = 1 << 25

// A Filter holds the taps of one FIR filter, or of a bank of filters of equal
// length, for Convolve. It is immutable, works on any device and is safe for
// concurrent use. It keeps the spectra that convolutions derive from it, so
// reusing a Filter saves computing them again.
type Filter struct {
	taps  []float32 // [count][parts][n]
	n     int       // taps in each filter
	count int       // filters in the bank
	parts int       // 1 for real taps, 2 for complex ones

	onHost   memo[[]float32]
	onDevice memo[Buffer]
}

// NewFilter returns a bank of real filters of n taps each, which lie one after
// another in taps. It copies taps.
func NewFilter(taps []float32, n int) (*Filter, error) { return newFilter(taps, n, 1) }

// NewComplexFilter is NewFilter for complex filters, each of which is a row of
// n reals and then n imaginaries.
func NewComplexFilter(taps []float32, n int) (*Filter, error) { return newFilter(taps, n, 2) }

func newFilter(taps []float32, n, parts int) (*Filter, error) {
	switch {
	case len(taps) == 0 || n < 1:
		return nil, fmt.Errorf("kernels: the filter is empty (%d values, %d taps); it needs at least one tap", len(taps), n)
	case n > MaxTaps:
		return nil, fmt.Errorf("kernels: a filter of %d taps is past the limit of %d", n, MaxTaps)
	case len(taps)%(parts*n) != 0:
		return nil, fmt.Errorf("kernels: %d values do not make whole filters of %d taps; want a multiple of %d", len(taps), n, parts*n)
	}
	return &Filter{taps: slices.Clone(taps), n: n, count: len(taps) / (parts * n), parts: parts}, nil
}

// at returns the taps of filter i of the bank. im is nil if they are real.
func (f *Filter) at(i int) (re, im []float32) {
	row := f.taps[i*f.parts*f.n:]
	if f.parts == 2 {
		im = row[f.n : 2*f.n]
	}
	return row[:f.n], im
}

// A filterKey names one form of a filter, such as its spectrum at one block size.
type filterKey struct {
	kind string
	n    int
}

// derived returns a Constant of size float32s, which fill makes on the first
// call with key. fill receives zeros.
func (f *Filter) derived(key filterKey, size int, fill func([]float32)) Buffer {
	return f.onDevice.get(key, func() Buffer {
		x := make([]float32, size)
		fill(x)
		return Constant(x)
	})
}

// A memo computes a value once for each key.
type memo[T any] struct {
	mu     sync.Mutex
	values map[filterKey]T
}

// memoKeys bounds a memo, for a filter that meets rows of ever new lengths.
const memoKeys = 32

func (m *memo[T]) get(key filterKey, compute func() T) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	v, ok := m.values[key]
	if !ok {
		if m.values == nil || len(m.values) == memoKeys {
			m.values = make(map[filterKey]T)
		}
		v = compute()
		m.values[key] = v
	}
	return v
}
