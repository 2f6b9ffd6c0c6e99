package cpufft

import "fmt"

// halfMethod turns real rows into split rows of their bins as far as the middle.
type halfMethod interface {
	fmt.Stringer
	scratch() int
	batch() int
	forward(dst, src []float32, rows int, scale float32, scratch []float32)
}

// odd transforms real rows of an odd length of at least 17. Its inverse goes by
// way of Hartley's transform, Re X − Im X, which is its own inverse.
type odd struct {
	n int
	halfMethod
}

// held is the floats for a batch of rows and their spectra.
func (o *odd) held() int { return wholeBlocks((2*o.n + 1) * o.batch()) }

func (o *odd) scratch() int { return o.held() + o.halfMethod.scratch() }

func (o *odd) inverse(dst, src []float32, rows int, scale float32, scratch []float32) {
	together := o.batch()
	h, spectra, scratch := scratch[:o.n*together], scratch[o.n*together:o.held()], scratch[o.held():]
	for row := 0; row < rows; row += together {
		count := min(together, rows-row)
		o.hartley(h, src[(o.n+1)*row:], count)
		o.forward(spectra, h, count, scale, scratch)
		o.hartley(dst[o.n*row:], spectra, count)
	}
}

// hartley turns half spectra into rows of Re X − Im X.
func (o *odd) hartley(dst, src []float32, rows int) {
	bins := o.n/2 + 1
	turns, overlap := groups(bins - 1)
	w := walk{outer: rows, inner: turns}
	w.src.set(split(src[1:], bins), 0, lanes, 2*bins, overlap)
	w.dst.set(split(dst[1:], o.n-2), 0, lanes, o.n, overlap)
	w.dst.opposed = true
	w.run(unfoldKernel, 0)
	for row := range rows {
		dst[o.n*row] = src[2*bins*row]
	}
}
