package program

import (
	"slices"
	"sort"

	"github.com/spectro/spectro/kernels/internal/memory"
)

// Wraps is stretches of Go memory, sorted and separate. Each is made of wrapped
// slices that overlap, and has one place in the arena for the length of a run.
type Wraps []memory.Span

// mergeWraps returns the stretches that the wrapped slices among uses cover.
func mergeWraps(uses []Use) Wraps {
	var all Wraps
	for _, u := range uses {
		if u.Span.Is(memory.Wrapped) && u.Span.Start() != 0 {
			all = append(all, u.Span)
		}
	}
	slices.SortFunc(all, byStart)
	merged := all[:0]
	for _, s := range all {
		if last := len(merged) - 1; last >= 0 && (s.Start() < merged[last].End() || s.Start() == merged[last].Start()) {
			merged[last].Len = max(merged[last].Len, s.End()-merged[last].Start())
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// after returns the index of the first stretch that starts after s does.
func (w Wraps) after(s memory.Span) int {
	return sort.Search(len(w), func(i int) bool { return w[i].Start() > s.Start() })
}

// Find returns the index of the stretch in which a wrapped slice starts, or -1.
func (w Wraps) Find(s memory.Span) int {
	i := w.after(s) - 1
	if i < 0 || s.Start() > w[i].End() {
		return -1
	}
	return i
}

// Transfers returns the Go memory that must go to the arena before a run, and come back after it.
func (p *Program) Transfers() (up, down Wraps) {
	const lookBack = 64 // missing an older write costs only a needless upload
	var reads, writes []Use
	for _, u := range p.Uses {
		supplies := func(w Use) bool { return w.Step < u.Step && w.Span.Covers(u.Span) }
		switch {
		case !u.Span.Is(memory.Wrapped) || u.Span.Len == 0:
		case u.Access == Write:
			writes = append(writes, u)
		case !slices.ContainsFunc(writes[max(0, len(writes)-lookBack):], supplies):
			reads = append(reads, u)
		}
	}
	return mergeWraps(reads), mergeWraps(writes)
}
