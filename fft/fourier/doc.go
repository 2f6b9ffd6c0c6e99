// Package fourier computes Fourier transforms in float64, on the CPU. It has the
// names, results, scaling and panics of gonum.org/v1/gonum/dsp/fourier, and takes
// its place when the import is changed.
//
// Every length takes O(n log n) time. The relative L2 error of a result is under
// 1e-14. Transforms are unnormalised, and the forward sign is exp(−2πi·jk/n).
//
// A method allocates its result if dst is nil, and otherwise allocates nothing. It
// panics if a slice has the wrong length.
//
// A value of one of these types owns its scratch, so goroutines cannot share it.
// Values of one length share their tables, so that another is cheap to make. Each
// transform runs on the calling goroutine.
//
// The package needs no cgo and links no GPU code. For float32, batches, threads
// or a GPU, see package fft.
package fourier
