package cpufft

import "fmt"

// halved transforms a real row of n = radix·m points, both odd. A first pass of
// decimation in frequency leaves radix complex rows of m, and row k gives bins
// k + radix·j. Since X[n−k] = conj X[k], only the rows up to the middle are needed.
// The bins of a row before its middle must fill the lanes.
type halved[T float] struct {
	*kit[T]
	radix, m int
	kept     int // rows of m
	together int // rows of n
	inner    method[T]
	twiddles []T
}

func newHalved[T float](k *kit[T], n, radix int, inner method[T]) *halved[T] {
	m, kept := n/radix, radix/2+1
	together := max(1, inner.batch()/kept)
	if a, ok := inner.(*across[T]); ok { // whose lanes are rows, and want filling
		together = a.along.lanes / min(kept&-kept, a.along.lanes)
	}
	return &halved[T]{k, radix, m, kept, together, inner, k.laneTwiddles(n, m, upTo(radix/2))}
}

func (h *halved[T]) String() string {
	return fmt.Sprintf("%d of %d rows, %v", h.kept, h.radix, h.inner)
}

func (h *halved[T]) batch() int   { return h.together }
func (h *halved[T]) held() int    { return wholeLines(2 * h.m * h.kept * h.together) }
func (h *halved[T]) scratch() int { return h.held() + h.inner.scratch() }

func (h *halved[T]) forward(j *job[T]) {
	m, n, lanes := h.m, h.radix*h.m, h.lanes
	bins, zRow := n/2+1, 2*m*h.kept
	z, scratch := j.scratch[:h.held()], j.scratch[h.held():]
	for row := 0; row < j.rows; row += h.together {
		count, to := min(h.together, j.rows-row), j.dst[2*bins*row:]
		turns, overlap := h.groups(m)
		w := walk[T]{outer: count, inner: turns}
		w.src.set(split(j.src[n*row:], 0), m, lanes, n, overlap)
		w.dst.set(split(z, m), 2*m, lanes, zRow, overlap)
		w.table.set(split(h.twiddles, 0), 0, (h.kept-1)*h.block(), 0, 0)
		h.run(&w, halveKernel, h.radix, j.team)

		h.inner.transform(j.inner(new(job[T]), z, z, count*h.kept, 0, scratch))

		w.inner, overlap = h.groups(m / 2)
		w.src.set(split(z, m-1), m, lanes, zRow, overlap)
		w.src.opposed, w.table = true, stream[T]{}
		w.dst.set(split(to, bins), 0, lanes*h.radix, 2*bins, overlap*h.radix)
		h.run(&w, weaveKernel, h.radix, j.team)
		for r := range count {
			x, middle := to[2*bins*r:][:2*bins], z[zRow*r+m/2:]
			for k := range h.kept {
				x[bins-h.kept+k], x[2*bins-h.kept+k] = middle[2*m*k], middle[2*m*k+m]
			}
			x[bins] = 0
		}
	}
}
