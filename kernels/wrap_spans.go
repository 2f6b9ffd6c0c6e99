package kernels

import (
	"cmp"
	"slices"
	"sort"
	"unsafe"
)

// A wrapSpan is a stretch of Go memory, made of overlapping wrapped slices,
// that has one place in the arena for the length of a run.
type wrapSpan struct {
	host       *float32
	start, end int // as Buffer.start counts
}

func (s wrapSpan) floats() []float32 { return unsafe.Slice(s.host, s.end-s.start) }

// wrapSpans is a set of spans, sorted and separate.
type wrapSpans []wrapSpan

// mergeWraps returns the spans that the wrapped slices among uses cover.
func mergeWraps(uses []bufferUse) wrapSpans {
	var all wrapSpans
	for _, u := range uses {
		if u.buf.is(wrappedBuffer) && u.buf.host != nil {
			all = append(all, wrapSpan{u.buf.host, u.buf.start(), u.buf.start() + u.buf.n})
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

// wrapTransfers returns the Go memory that must go to the arena before a run
// with these uses, and come back after it.
func wrapTransfers(uses []bufferUse) (up, down wrapSpans) {
	const lookBack = 64 // missing an older write costs only a needless upload
	var reads, writes []bufferUse
	for _, u := range uses {
		if !u.buf.is(wrappedBuffer) || u.buf.n == 0 {
			continue
		}
		supplies := func(w bufferUse) bool {
			return w.step < u.step && w.buf.start() <= u.buf.start() && u.buf.start()+u.buf.n <= w.buf.start()+w.buf.n
		}
		if u.access&readAccess != 0 && !slices.ContainsFunc(writes[max(0, len(writes)-lookBack):], supplies) {
			reads = append(reads, u)
		}
		if u.access&writeAccess != 0 {
			writes = append(writes, u)
		}
	}
	return mergeWraps(reads), mergeWraps(writes)
}
