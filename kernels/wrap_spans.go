package kernels

import (
	"cmp"
	"slices"
	"sort"
)

// A wrapSpan is a stretch of Go memory, made of overlapping wrapped slices,
// that has one place in the arena for the length of a run.
type wrapSpan struct{ start, end int }

// wrapSpans is a set of spans, sorted and separate.
type wrapSpans []wrapSpan

// mergeWraps returns the spans that the wrapped slices among uses cover.
func mergeWraps(uses []bufferUse) wrapSpans {
	var all wrapSpans
	for _, u := range uses {
		if u.buf.is(wrappedBuffer) && u.buf.host != nil {
			all = append(all, wrapSpan{u.buf.start(), u.buf.start() + u.buf.n})
		}
	}
	slices.SortFunc(all, func(a, b wrapSpan) int { return cmp.Compare(a.start, b.start) })
	merged := all[:0]
	for _, s := range all {
		if last := len(merged) - 1; last >= 0 && (s.start < merged[last].end || s.start == merged[last].start) {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// find returns the index of the span in which b starts, or -1.
func (w wrapSpans) find(b Buffer) int {
	if !b.is(wrappedBuffer) {
		return -1
	}
	i := sort.Search(len(w), func(i int) bool { return w[i].start > b.start() }) - 1
	if i < 0 || b.start() > w[i].end {
		return -1
	}
	return i
}
