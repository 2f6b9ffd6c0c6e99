// Package fft computes discrete Fourier and cosine transforms of any length in
// float32, on a GPU or on the CPU.
//
// For a single transform on the CPU, call [Forward], [Inverse], [ForwardReal]
// or [InverseReal]. For batches, repeated work or a GPU, make a [Plan] once
// with [New], [NewReal], [NewND], [NewRealND] or [NewDCT], and reuse it.
// [NewZoom] and [NewCZT] plan the spectrum of one band, and the chirp-z transform.
// For float64, see package fourier, which has gonum's API.
//
// # Layout
//
// Plans work on split rows: a row of n complex points is n real parts followed
// by n imaginary parts. [Split] and [Join] convert from and to Go's complex
// types. Rows follow each other, and a call transforms as many as it is given.
//
// The spectrum of n reals is a split row of n/2+1 bins, from zero frequency up.
//
// Arrays of several dimensions are in row-major order with the last axis split,
// so a complex array of shape (h, w) is h split rows of w points.
//
// # Sign and scaling
//
// The forward transform is
//
//	X[k] = Σ x[j]·exp(−2πi·jk/n)
//
// as in gonum and numpy. By default the inverse divides by n, so that a round
// trip returns the input; [WithScaling] chooses otherwise.
//
// # Accuracy
//
// Against float64, the relative L2 error of a row is at most 3e-7 when n has no
// prime factor above 13, and at most 5e-7 for any n. Rows never mix: a NaN, or
// a loud row's rounding error, stays in its own row.
//
// # Errors
//
// Bad arguments are errors, never panics. Lengths must be exact. A destination
// may be nil only if the call returns it. That of a plan may be the very same span
// as its source, but may not overlap it otherwise.
package fft
