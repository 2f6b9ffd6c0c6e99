package fft

import (
	"fmt"
	"slices"

	"github.com/spectro/spectro/internal/vec"
)

// Split writes the rows of n complex points in src to dst as split rows, and
// returns dst. A nil dst is allocated; any other must hold 2·len(src) float32s.
func Split[C complex64 | complex128](dst []float32, src []C, n int) ([]float32, error) {
	if n < 1 || len(src)%n != 0 {
		return nil, fmt.Errorf("fft: src holds %d points, which are not whole rows of %d", len(src), n)
	}
	dst, err := destination(dst, 2*len(src))
	if err != nil {
		return nil, err
	}
	src = apartFrom(dst, src)
	for at := 0; at < len(src); at += n {
		re, im := dst[2*at:][:n], dst[2*at+n:][:n]
		for j, v := range src[at:][:n] {
			c := complex64(v)
			re[j], im[j] = real(c), imag(c)
		}
	}
	return dst, nil
}

// Join undoes [Split]: it writes the split rows of n points in src to dst as
// complex values, and returns dst. A nil dst is allocated; any other must hold
// len(src)/2 values.
func Join[C complex64 | complex128](dst []C, src []float32, n int) ([]C, error) {
	if n < 1 || len(src)%2 != 0 || len(src)/2%n != 0 {
		return nil, fmt.Errorf("fft: src holds %d float32s, which are not whole split rows of %d points", len(src), n)
	}
	dst, err := destination(dst, len(src)/2)
	if err != nil {
		return nil, err
	}
	src = apartFrom(dst, src)
	for at := 0; at < len(dst); at += n {
		re, im, row := src[2*at:][:n], src[2*at+n:][:n], dst[at:][:n]
		for j := range row {
			row[j] = C(complex(re[j], im[j]))
		}
	}
	return dst, nil
}

// Convert copies src to dst at dst's precision, and returns dst. A nil dst is
// allocated; any other must be as long as src, and may overlap it.
func Convert[D, S float32 | float64](dst []D, src []S) ([]D, error) {
	dst, err := destination(dst, len(src))
	if err != nil {
		return nil, err
	}
	for i, v := range apartFrom(dst, src) {
		dst[i] = D(v)
	}
	return dst, nil
}

// apartFrom returns src, or a copy if it shares memory with dst.
func apartFrom[D, S float32 | float64 | complex64 | complex128](dst []D, src []S) []S {
	if vec.Overlap(dst, src) {
		return slices.Clone(src)
	}
	return src
}

// destination returns dst if it holds n values, and a new slice if it is nil.
func destination[T any](dst []T, n int) ([]T, error) {
	if dst == nil {
		return make([]T, n), nil
	}
	if len(dst) != n {
		return nil, fmt.Errorf("fft: dst holds %d values; it must hold %d, or be nil", len(dst), n)
	}
	return dst, nil
}
