package cpufft

import "fmt"

// maxColumn is the longest column whose four groups of lanes, two cache lines of
// each row, about fit a second-level cache. Longer ones are copied into rows.
const maxColumn = 4096

// together returns how many columns go through at once.
func (p *ComplexPlan) together() int {
	if p.columns != nil {
		return lanes * min(max(maxColumn/p.n, 4), 16)
	}
	const maxPoints = 1 << 22 // 32 MiB of copies
	return min(max(maxPoints/p.n, 1), block)
}

// ColumnString gives the passes that a column takes.
func (p *ComplexPlan) ColumnString() string {
	if p.columns == nil {
		return fmt.Sprintf("%v, on columns copied into rows", p)
	}
	return fmt.Sprintf("%d = %v down columns", p.n, p.columns)
}

// ColumnScratch returns the float32s of scratch that Columns needs.
func (p *ComplexPlan) ColumnScratch() int {
	if p.columns != nil {
		return block + 2*p.n*p.together()
	}
	return p.scratch + 2*p.n*p.together()
}

// Columns is Transform for count adjacent columns. Point j of column c has its
// real part at j*stride+c, and its imaginary part imag further on.
func (p *ComplexPlan) Columns(dst, src []float32, count, stride, imag int, inverse bool, scale float32, scratch []float32) {
	if count == 0 {
		return
	}
	size := min(len(dst), len(src))
	require(count > 0 && imag >= 0 && imag <= size-count, "the first points must lie within dst and src")
	require(p.n == 1 || stride >= 0 && stride <= (size-count-imag)/(p.n-1), "the last points must lie within dst and src")
	require(len(scratch) >= p.ColumnScratch(), "scratch is too short")
	scratch = aligned(scratch)
	together := p.together()
	if p.columns == nil {
		for c := 0; c < count; c += together {
			p.columnsAsRows(dst[c:], src[c:], min(together, count-c), stride, imag, inverse, scale, scratch)
		}
		return
	}
	whole := count &^ (lanes - 1)
	for c := 0; c < whole; c += together {
		to := lanesAt{parts: split(dst[c:], imag).swappedIf(inverse), stride: stride, step: lanes}
		from := lanesAt{parts: split(src[c:], imag).swappedIf(inverse), stride: stride, step: lanes}
		if p.n*stride >= farFloats {
			from.ahead, to.ahead = 2*stride, 2*stride // two turns on: each lies in another page
		}
		p.columns.transform(&to, &from, min(together, whole-c)/lanes, scale, scratch)
	}
	if whole < count {
		p.fewColumns(dst[whole:], src[whole:], count-whole, stride, imag, inverse, scale, scratch)
	}
}

// fewColumns pads fewer than eight columns to a group of lanes.
func (p *ComplexPlan) fewColumns(dst, src []float32, count, stride, imag int, inverse bool, scale float32, scratch []float32) {
	padded := scratch[:p.n*block]
	clear(padded)
	for j := range p.n {
		for c := range count {
			padded[j*block+c], padded[j*block+lanes+c] = src[j*stride+c], src[j*stride+imag+c]
		}
	}
	at := lanesAt{parts: split(padded, lanes).swappedIf(inverse), stride: block}
	p.columns.transform(&at, &at, 1, scale, scratch[len(padded):])
	for j := range p.n {
		for c := range count {
			dst[j*stride+c], dst[j*stride+imag+c] = padded[j*block+c], padded[j*block+lanes+c]
		}
	}
}

func (p *ComplexPlan) columnsAsRows(dst, src []float32, count, stride, imag int, inverse bool, scale float32, scratch []float32) {
	n := p.n
	rows := scratch[p.rows.scratch():][:2*n*count]
	transpose(rows, 2*n, src, stride, n, count)
	transpose(rows[n:], 2*n, src[imag:], stride, n, count)
	p.rows.transform(rows, rows, count, inverse, scale, scratch)
	transpose(dst, stride, rows, 2*n, count, n)
	transpose(dst[imag:], stride, rows[n:], 2*n, count, n)
}
