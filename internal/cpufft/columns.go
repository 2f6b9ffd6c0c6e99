package cpufft

import "fmt"

// maxColumn is the longest column of which 32, two cache lines of
// each row, about fit a second-level cache. Longer ones are copied into rows.
const maxColumn = 4096

// together returns how many columns go through at once.
func (p *ComplexPlan) together() int {
	if p.columns != nil {
		return lineFloats * min(max(maxColumn/2/p.n, 2), 8)
	}
	const maxPoints = 1 << 22 // 32 MiB of copies
	return min(max(maxPoints/p.n, 1), lineFloats)
}

// ColumnString gives the passes that a column takes.
func (p *ComplexPlan) ColumnString() string {
	if p.columns == nil {
		return fmt.Sprintf("%v, on columns copied into rows", p)
	}
	return fmt.Sprintf("%d = %v down columns", p.n, p.columns[0])
}

// ColumnScratch returns the float32s of scratch that Columns needs.
func (p *ComplexPlan) ColumnScratch() int {
	if p.columns != nil {
		return lineFloats + 2*p.n*p.together()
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
	done := 0
	for _, l := range p.columns {
		for done+l.lanes <= count {
			to := lanesAt[float32]{parts: split(dst[done:], imag).swappedIf(inverse), stride: stride, step: l.lanes}
			from := lanesAt[float32]{parts: split(src[done:], imag).swappedIf(inverse), stride: stride, step: l.lanes}
			if p.n*stride >= farFloats {
				from.ahead, to.ahead = 2*stride, 2*stride // two turns on: each lies in another page
			}
			groups := min(together, count-done) / l.lanes
			l.transform(&to, &from, groups, scale, scratch, nil)
			done += groups * l.lanes
		}
	}
	if done < count {
		p.fewColumns(dst[done:], src[done:], count-done, stride, imag, inverse, scale, scratch)
	}
}

// fewColumns pads the last few columns to the narrowest vector.
func (p *ComplexPlan) fewColumns(dst, src []float32, count, stride, imag int, inverse bool, scale float32, scratch []float32) {
	l := p.columns[len(p.columns)-1]
	lanes, block := l.lanes, l.block()
	padded := scratch[:p.n*block]
	clear(padded)
	for j := range p.n {
		for c := range count {
			padded[j*block+c], padded[j*block+lanes+c] = src[j*stride+c], src[j*stride+imag+c]
		}
	}
	at := lanesAt[float32]{parts: split(padded, lanes).swappedIf(inverse), stride: block}
	l.transform(&at, &at, 1, scale, scratch[len(padded):], nil)
	for j := range p.n {
		for c := range count {
			dst[j*stride+c], dst[j*stride+imag+c] = padded[j*block+c], padded[j*block+lanes+c]
		}
	}
}

func (p *ComplexPlan) columnsAsRows(dst, src []float32, count, stride, imag int, inverse bool, scale float32, scratch []float32) {
	n, k := p.n, p.kits.filledBy(min(p.n, count))
	rows := scratch[p.rows.scratch():][:2*n*count]
	k.transpose(rows, 2*n, src, stride, n, count)
	k.transpose(rows[n:], 2*n, src[imag:], stride, n, count)
	p.rows.transform((&job[float32]{dst: rows, src: rows, scratch: scratch, rows: count, scale: scale, inverse: inverse}).onStack())
	k.transpose(dst, stride, rows, 2*n, count, n)
	k.transpose(dst[imag:], stride, rows[n:], 2*n, count, n)
}
