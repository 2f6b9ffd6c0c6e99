package cpufft

import "fmt"

// halfMethod gives the bins of one real row, as far as the middle.
type halfMethod interface {
	fmt.Stringer
	scratch() int
	halfSpectrum(re, im, src []float32, scale float32, scratch []float32)
}

// odd transforms real rows that cannot be packed.
type odd struct {
	n int
	halfMethod
}

func (o *odd) scratch() int { return wholeBlocks(2*o.n+1) + o.halfMethod.scratch() }

func (o *odd) forward(dst, src []float32, rows int, scale float32, scratch []float32) {
	bins := o.n/2 + 1
	for row := range rows {
		re, im := dst[2*bins*row:][:bins], dst[2*bins*row+bins:][:bins]
		o.halfSpectrum(re, im, src[o.n*row:][:o.n], scale, scratch)
		im[0] = 0
	}
}

// inverse goes by way of Hartley's transform, Re X − Im X, which is its own inverse.
func (o *odd) inverse(dst, src []float32, rows int, scale float32, scratch []float32) {
	bins := o.n/2 + 1
	h, re, im := scratch[:o.n], scratch[o.n:][:bins], scratch[o.n+bins:][:bins]
	scratch = scratch[wholeBlocks(2*o.n+1):]
	for row := range rows {
		hartley(h, src[2*bins*row:][:bins], src[2*bins*row+bins:][:bins])
		o.halfSpectrum(re, im, h, scale, scratch)
		hartley(dst[o.n*row:][:o.n], re, im)
	}
}

func hartley(dst, re, im []float32) {
	dst[0] = re[0]
	for k := 1; k < len(re); k++ {
		dst[k], dst[len(dst)-k] = re[k]-im[k], re[k]+im[k]
	}
}

type halfGrid struct{ *grid }

func (g *halfGrid) scratch() int { return wholeBlocks(2*g.n) + g.grid.scratch() }

func (g *halfGrid) halfSpectrum(re, im, src []float32, scale float32, scratch []float32) {
	row := scratch[:2*g.n]
	clear(row[copy(row, src):])
	g.transform(row, row, 1, false, scale, scratch[wholeBlocks(2*g.n):])
	copy(re, row)
	copy(im, row[g.n:])
}
