package cpufft

// transpose writes src[r*srcStride+c] to dst[c*dstStride+r].
func transpose(dst []float32, dstStride int, src []float32, srcStride, rows, columns int) {
	_, _ = dst[(columns-1)*dstStride+rows-1], src[(rows-1)*srcStride+columns-1]
	if rows < lanes || columns < lanes {
		for r := range rows {
			for c, v := range src[r*srcStride:][:columns] {
				dst[c*dstStride+r] = v
			}
		}
		return
	}
	turns, overlap := groups(columns)
	w := walk{outer: rows / lanes, inner: turns}
	w.src.set(split(src, 0), srcStride, lanes, lanes*srcStride, overlap)
	w.dst.set(split(dst, 0), dstStride, lanes*dstStride, lanes, overlap*dstStride)
	w.run(tileKernel, 0)
	if rows%lanes != 0 {
		transpose(dst[rows-lanes:], dstStride, src[(rows-lanes)*srcStride:], srcStride, lanes, columns)
	}
}
