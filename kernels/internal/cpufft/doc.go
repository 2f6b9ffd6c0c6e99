// Package cpufft computes float32 FFTs of any length, on the calling goroutine.
//
// Every butterfly works on eight independent lanes, so the one algorithm here
// is a ladder: eight transforms side by side, in place, by decimation in
// frequency. The rest is ways of finding eight transforms:
//
//   - Adjacent columns are lanes as they lie (columns.go).
//   - Short rows are transposed, eight rows at a time (across.go).
//   - A longer row is read as a grid, whose columns and then whose rows are
//     the lanes (grid.go).
//   - A length with a prime factor over 13 becomes a convolution of a better
//     length (bluestein.go).
//
// No lane ever meets another row's, and the method depends on the length alone,
// so a row's result does not depend on its neighbours or on how a batch is cut.
// An inverse transform is a forward one with the parts exchanged.
//
// Plans are immutable. Scratch belongs to the caller, and may be dirty and
// unaligned. Lengths that do not fit are the caller's bug, and panic before any
// assembly runs. The files named *_gen* come from tools/asmgen.
package cpufft
