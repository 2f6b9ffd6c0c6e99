package cpufft

import (
	"fmt"

	"github.com/spectro/spectro/internal/vec"
)

// across transforms rows too short for a grid, by making a lane of each row.
type across struct {
	*ladder
	width int // groups of rows that go through together
}

func newAcross(radices []int) *across {
	l := newLadder(radices)
	return &across{l, max(1, cachedBlocks/2/l.n)}
}

func (a *across) String() string { return fmt.Sprintf("%v across rows", a.ladder) }

func (a *across) batch() int { return a.width * lanes }

func (a *across) scratch() int { return 2 * a.ladder.scratch(a.width) }

func (a *across) transform(dst, src []float32, rows int, inverse bool, scale float32, scratch []float32) {
	for row := 0; row < rows; row += a.width * lanes {
		count := min(a.width*lanes, rows-row)
		table, stride := a.load(src[2*a.n*row:], count, 2*a.n, scratch)
		a.inPlace(table, stride, inverse, scale, scratch)
		transpose(dst[2*a.n*row:], 2*a.n, table, stride, 2*a.n, count)
	}
}

func (a *across) transformPairs(dst, src []float32, rows int, scale float32, _, scratch []float32) {
	for row := 0; row < rows; row += a.width * lanes {
		count := min(a.width*lanes, rows-row)
		table, stride := a.load(src[2*a.n*row:], count, 2*a.n, scratch)
		to := lanesAt{parts: split(table, a.n*stride), stride: stride, step: lanes}
		from := lanesAt{parts: split(table, stride), stride: 2 * stride, step: lanes}
		a.ladder.transform(&to, &from, stride/lanes, scale, scratch[len(table):])
		transpose(dst[2*a.n*row:], 2*a.n, table, stride, 2*a.n, count)
	}
}

// load transposes count rows of the given length to the top of a table of 2n
// lines, at the start of scratch. The rest of the table is zero.
func (a *across) load(src []float32, count, length int, scratch []float32) (table []float32, stride int) {
	turns, overlap := groups(count)
	stride = turns * lanes
	table = scratch[:2*a.n*stride]
	if overlap != 0 {
		clear(table) // subnormal leftovers would slow some processors
	} else {
		clear(table[length*stride:])
	}
	transpose(table, stride, src, length, count, length)
	return table, stride
}

func (a *across) inPlace(table []float32, stride int, inverse bool, scale float32, scratch []float32) {
	at := lanesAt{parts: split(table, a.n*stride).swappedIf(inverse), stride: stride, step: lanes}
	a.ladder.transform(&at, &at, stride/lanes, scale, scratch[len(table):])
}

// forward transforms real rows as complex ones: at this size the transposes,
// which do halve, cost more than the butterflies.
func (a *across) forward(dst, src []float32, rows int, scale float32, scratch []float32) {
	bins := a.n/2 + 1
	for row := 0; row < rows; row += a.width * lanes {
		count := min(a.width*lanes, rows-row)
		table, stride := a.load(src[a.n*row:], count, a.n, scratch)
		a.inPlace(table, stride, false, scale, scratch)
		copy(table[bins*stride:2*bins*stride], table[a.n*stride:])
		a.clearEnds(table[bins*stride:], stride)
		transpose(dst[2*bins*row:], 2*bins, table, stride, 2*bins, count)
	}
}

// inverse leaves out the mirrored bins and doubles the others, which gives the
// same real part.
func (a *across) inverse(dst, src []float32, rows int, scale float32, scratch []float32) {
	bins := a.n/2 + 1
	for row := 0; row < rows; row += a.width * lanes {
		count := min(a.width*lanes, rows-row)
		table, stride := a.load(src[2*bins*row:], count, 2*bins, scratch)
		re, im := table[:a.n*stride], table[a.n*stride:]
		copy(im, table[bins*stride:2*bins*stride])
		clear(re[bins*stride:])
		a.clearEnds(im, stride)
		for _, part := range [...][]float32{re, im} {
			mirrored := part[stride : (a.n+1)/2*stride]
			vec.Add(mirrored, mirrored, mirrored)
		}
		a.inPlace(table, stride, true, scale, scratch)
		transpose(dst[a.n*row:], a.n, table, stride, a.n, count)
	}
}

// clearEnds zeroes the imaginary parts of DC and Nyquist.
func (a *across) clearEnds(im []float32, stride int) {
	clear(im[:stride])
	if a.n%2 == 0 {
		clear(im[a.n/2*stride:][:stride])
	}
}
