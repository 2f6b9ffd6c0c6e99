package cpufft

import "fmt"

// halved transforms a real row of n = radix·m points, both odd. A first pass of
// decimation in frequency leaves radix complex rows of m, and row k gives bins
// k + radix·j. Since X[n−k] = conj X[k], only the rows up to the middle are needed.
type halved struct {
	radix, m int
	kept     int // rows of m
	inner    method
	twiddles []float32
}

// minHalved is the least m: it fills the lanes with the bins before the middle.
const minHalved = 2*lanes + 1

func newHalved(n, radix int) *halved {
	m := n / radix
	return &halved{radix, m, radix/2 + 1, newMethod(m), laneTwiddles(n, m, upTo(radix/2))}
}

func (h *halved) String() string {
	return fmt.Sprintf("%d of %d rows, %v", h.kept, h.radix, h.inner)
}

// batch gives inner whole groups of lanes, if its lanes are rows.
func (h *halved) batch() int {
	if _, ok := h.inner.(*across); ok {
		return lanes / min(h.kept&-h.kept, lanes)
	}
	return max(1, h.inner.batch()/h.kept)
}

func (h *halved) held() int    { return wholeBlocks(2 * h.m * h.kept * h.batch()) }
func (h *halved) scratch() int { return h.held() + h.inner.scratch() }

func (h *halved) forward(dst, src []float32, rows int, scale float32, scratch []float32) {
	m, n, together := h.m, h.radix*h.m, h.batch()
	bins, zRow := n/2+1, 2*m*h.kept
	z, scratch := scratch[:h.held()], scratch[h.held():]
	for row := 0; row < rows; row += together {
		count, to := min(together, rows-row), dst[2*bins*row:]
		turns, overlap := groups(m)
		w := walk{outer: count, inner: turns}
		w.src.set(split(src[n*row:], 0), m, lanes, n, overlap)
		w.dst.set(split(z, m), 2*m, lanes, zRow, overlap)
		w.table.set(split(h.twiddles, 0), 0, (h.kept-1)*block, 0, 0)
		w.run(halveKernel, h.radix)

		h.inner.transform(z, z, count*h.kept, false, scale, scratch)

		w.inner, overlap = groups(m / 2)
		w.src.set(split(z, m-1), m, lanes, zRow, overlap)
		w.src.opposed, w.table = true, stream{}
		w.dst.set(split(to, bins), 0, lanes*h.radix, 2*bins, overlap*h.radix)
		w.run(weaveKernel, h.radix)
		for r := range count {
			x, middle := to[2*bins*r:][:2*bins], z[zRow*r+m/2:]
			for k := range h.kept {
				x[bins-h.kept+k], x[2*bins-h.kept+k] = middle[2*m*k], middle[2*m*k+m]
			}
			x[bins] = 0
		}
	}
}
