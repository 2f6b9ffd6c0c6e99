//go:build fftw

package main

/*
#cgo LDFLAGS: -lfftw3f -lfftw3 -lm
#include <fftw3.h>
#include <stdlib.h>

static const char *version(void) { return fftwf_version; }

// Repeating in C spares FFTW the cost of a call from Go for each row.
static void repeat(fftw_plan plan, int calls) {
	while (calls--) fftw_execute(plan);
}
*/
import "C"

import "unsafe"

func fftwVersion() string { return C.GoString(C.version()) }

// floats returns n floats that begin a page, outside Go's heap, and a function
// to free them.
func floats[T float32 | float64](n int) ([]T, func()) {
	const page = 4096
	p := C.aligned_alloc(page, C.size_t((int(unsafe.Sizeof(T(0)))*n+page-1)/page*page))
	return unsafe.Slice((*T)(p), n), func() { C.free(p) }
}

// planFFTW plans forward transforms of rows, out of place and with complex
// values interleaved. Planning overwrites dst and src.
func planFFTW(c size, rows int, dst, src []float32) (run, destroy func()) {
	n, out, in := C.int(c.n), (*C.fftwf_complex)(unsafe.Pointer(&dst[0])), unsafe.Pointer(&src[0])
	var plan C.fftwf_plan
	if c.real {
		plan = C.fftwf_plan_many_dft_r2c(1, &n, C.int(rows), (*C.float)(in), nil, 1, n, out, nil, 1, n/2+1, C.FFTW_MEASURE)
	} else {
		plan = C.fftwf_plan_many_dft(1, &n, C.int(rows), (*C.fftwf_complex)(in), nil, 1, n, out, nil, 1, n, C.FFTW_FORWARD, C.FFTW_MEASURE)
	}
	return func() { C.fftwf_execute(plan) }, func() { C.fftwf_destroy_plan(plan) }
}

// planDouble is planFFTW for one row in float64.
func planDouble(c size, dst, src []float64) (run, destroy func()) {
	n, out, in := C.int(c.n), (*C.fftw_complex)(unsafe.Pointer(&dst[0])), unsafe.Pointer(&src[0])
	var plan C.fftw_plan
	if c.real {
		plan = C.fftw_plan_many_dft_r2c(1, &n, 1, (*C.double)(in), nil, 1, n, out, nil, 1, n/2+1, C.FFTW_MEASURE)
	} else {
		plan = C.fftw_plan_many_dft(1, &n, 1, (*C.fftw_complex)(in), nil, 1, n, out, nil, 1, n, C.FFTW_FORWARD, C.FFTW_MEASURE)
	}
	return func() { C.repeat(plan, C.int(c.calls())) }, func() { C.fftw_destroy_plan(plan) }
}
