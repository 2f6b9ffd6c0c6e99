package cpufft

// transpose writes src[r*srcStride+c] to dst[c*dstStride+r].
func (k *kit[T]) transpose(dst []T, dstStride int, src []T, srcStride, rows, columns int) {
	_, _ = dst[(columns-1)*dstStride+rows-1], src[(rows-1)*srcStride+columns-1]
	lanes := k.lanes
	if lanes == 1 || rows < lanes || columns < lanes {
		for r := range rows {
			for c, v := range src[r*srcStride:][:columns] {
				dst[c*dstStride+r] = v
			}
		}
		return
	}
	turns, overlap := k.groups(columns)
	w := walk[T]{outer: rows / lanes, inner: turns}
	w.src.set(split(src, 0), srcStride, lanes, lanes*srcStride, overlap)
	w.dst.set(split(dst, 0), dstStride, lanes*dstStride, lanes, overlap*dstStride)
	k.run(&w, tileKernel, 0, nil)
	if rows%lanes != 0 {
		k.transpose(dst[rows-lanes:], dstStride, src[(rows-lanes)*srcStride:], srcStride, lanes, columns)
	}
}
