package cpufft

import "fmt"

// across transforms rows too short for a grid, by making a lane of each row.
type across[T float] struct {
	along *ladder[T]
	width int // groups of rows that go through together
}

func newAcross[T float](k *kit[T], radices []int) *across[T] {
	l := newLadder(k, radices, 1)
	return &across[T]{l, max(1, cachedBytes/2/k.blockBytes()/l.n)}
}

func (a *across[T]) String() string { return fmt.Sprintf("%v across rows", a.along) }
func (a *across[T]) batch() int     { return a.width * a.along.lanes }
func (a *across[T]) scratch() int   { return 2 * a.along.scratch(a.width) }
func (a *across[T]) takes() form    { return allPairs }

func (a *across[T]) transform(j *job[T]) {
	n := a.along.n
	for row := 0; row < j.rows; row += a.batch() {
		count := min(a.batch(), j.rows-row)
		table, stride := a.load(j.src[2*n*row:], count, 2*n, j.scratch)
		a.inPlace(table, stride, j.inverse, j.scale, j)
		a.along.transpose(j.dst[2*n*row:], 2*n, table, stride, 2*n, count)
	}
}

// load transposes count rows of the given length to the top of a table of 2n
// lines, at the start of scratch. The rest of the table is zero.
func (a *across[T]) load(src []T, count, length int, scratch []T) (table []T, stride int) {
	_, overlap := a.along.groups(count)
	stride = count + overlap
	table = scratch[:2*a.along.n*stride]
	if overlap != 0 {
		clear(table) // subnormal leftovers would slow some processors
	} else {
		clear(table[length*stride:])
	}
	a.along.transpose(table, stride, src, length, count, length)
	return table, stride
}

func (a *across[T]) inPlace(table []T, stride int, inverse bool, scale T, j *job[T]) {
	l := a.along
	side := func(which form) lanesAt[T] {
		if j.form&which != 0 {
			return lanesAt[T]{parts: split(table, stride).swappedIf(inverse), stride: 2 * stride, step: l.lanes}
		}
		return lanesAt[T]{parts: split(table, l.n*stride).swappedIf(inverse), stride: stride, step: l.lanes}
	}
	to, from := side(dstPairs), side(srcPairs)
	l.transform(&to, &from, stride/l.lanes, scale, j.scratch[len(table):], nil)
}

// forward transforms real rows as complex ones: at this size the transposes,
// which do halve, cost more than the butterflies.
func (a *across[T]) forward(j *job[T]) {
	n := a.along.n
	bins := n/2 + 1
	for row := 0; row < j.rows; row += a.batch() {
		count := min(a.batch(), j.rows-row)
		table, stride := a.load(j.src[n*row:], count, n, j.scratch)
		a.inPlace(table, stride, false, j.scale, j)
		copy(table[bins*stride:2*bins*stride], table[n*stride:])
		a.clearEnds(table[bins*stride:], stride)
		a.along.transpose(j.dst[2*bins*row:], 2*bins, table, stride, 2*bins, count)
	}
}

// inverse leaves out the mirrored bins and halves the others, which gives half of
// the same real part.
func (a *across[T]) inverse(j *job[T]) {
	n := a.along.n
	bins := n/2 + 1
	for row := 0; row < j.rows; row += a.batch() {
		count := min(a.batch(), j.rows-row)
		table, stride := a.load(j.src[2*bins*row:], count, 2*bins, j.scratch)
		re, im := table[:n*stride], table[n*stride:]
		copy(im, table[bins*stride:2*bins*stride])
		clear(re[bins*stride:])
		a.clearEnds(im, stride)
		for i := range stride {
			if re[i] /= 2; n%2 == 0 {
				re[n/2*stride+i] /= 2
			}
		}
		a.inPlace(table, stride, true, 2*j.scale, j)
		a.along.transpose(j.dst[n*row:], n, table, stride, n, count)
	}
}

// clearEnds zeroes the imaginary parts of DC and Nyquist.
func (a *across[T]) clearEnds(im []T, stride int) {
	clear(im[:stride])
	if n := a.along.n; n%2 == 0 {
		clear(im[n/2*stride:][:stride])
	}
}
