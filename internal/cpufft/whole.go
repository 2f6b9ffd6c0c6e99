package cpufft

import "fmt"

// whole transforms a row of a few vectors in registers.
type whole[T float] struct {
	*kit[T]
	vectors, together int
}

var wholeKernels = [...]kernel{0: wholeKernel, srcPairs: wholeFromPairsKernel, dstPairs: wholeToPairsKernel, allPairs: wholePairsKernel}

func (h *whole[T]) String() string { return fmt.Sprintf("%d vectors in registers", h.vectors) }
func (h *whole[T]) batch() int     { return h.together }
func (h *whole[T]) scratch() int   { return 0 }
func (h *whole[T]) takes() form    { return allPairs }

func (h *whole[T]) transform(j *job[T]) {
	n := h.vectors * h.lanes
	dst, src := j.sides(n)
	w := walk[T]{outer: 1, inner: j.rows, scale: j.scale, flip: j.flip()}
	w.src.set(src, 0, 2*n, 0, 0)
	w.dst.set(dst, 0, 2*n, 0, 0)
	h.run(&w, wholeKernels[j.form], h.vectors, nil)
}
