// Package cpufft computes float32 FFTs of any length, on the calling goroutine.
//
// Every butterfly works on eight independent lanes, so the one algorithm here
// is a ladder: eight transforms side by side, in place, by decimation in
// frequency. The rest is ways of finding eight transforms:
//
//   - Adjacent columns are lanes as they lie (columns.go).
//   - Short rows are transposed, eight rows at a time: in registers (short.go)
//     or through scratch (across.go).
//   - A longer row is read as a grid, whose columns and then whose rows are
//     the lanes (grid.go, and octets.go for a multiple of eight).
//   - A length with a prime factor over 13 becomes a convolution of a better
//     length (bluestein.go).
//   - A real row is packed into half as many points if its length is even
//     (packed.go). If not, half of its first pass's results are dropped (halved.go).
//
// No lane ever meets another row's, and the method depends on the length alone,
// so a row's result does not depend on its neighbours or on how a batch is cut.
// An inverse transform is a forward one with the parts exchanged.
//
// Plans are immutable. Scratch belongs to the caller, and may be dirty and
// unaligned. A source of great capacity is taken for a piece of a large batch,
// and what follows it is prefetched. Lengths that do not fit are the caller's
// bug, and panic before any assembly runs. The files named *_gen* come from
// tools/asmgen.
package cpufft
