// Package cpufft computes FFTs of any length, in float32 and float64.
//
// Every butterfly works on a vector of independent lanes, so the one algorithm here
// is a ladder: a transform in each lane, in place, by decimation in frequency. A
// kit (kit.go) has its kernels for one instruction set and precision; plain Go's
// has one lane. The rest is ways of finding as many transforms as lanes, among
// which planner.go chooses:
//
//   - Adjacent columns are lanes as they lie (columns.go).
//   - Short rows are transposed, a row to a lane: in registers (short.go) or
//     through scratch (across.go). AVX-512 also shuffles a single row (whole.go).
//   - A longer row is read as a grid, whose columns and then whose rows are the
//     lanes (grid.go; spread.go and twins.go for heights that one kernel does).
//   - A length with a prime factor over 19 becomes a convolution of a better
//     length (bluestein.go).
//   - A real row is packed into half as many points if its length is even
//     (packed.go). If not, half of its first pass's results are dropped
//     (folded.go, halved.go).
//
// No lane ever meets another row's, and the method depends on the length and the
// instruction set alone, so a row's result does not depend on its neighbours or on
// how a batch is cut. An inverse transform is a forward one with the parts
// exchanged, or conjugated.
//
// Work runs on the calling goroutine unless it is given a [Team]. Goroutines can
// share a plan. Scratch belongs to the caller, and may be dirty and unaligned. A
// source of great capacity is taken for a piece of a large batch, and what follows
// it is prefetched. Lengths that do not fit are the caller's bug, and panic before
// any assembly runs. The files named *_gen* come from tools/asmgen.
package cpufft
