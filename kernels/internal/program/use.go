package program

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spectro/spectro/kernels/internal/memory"
)

// Access says what an op does to a buffer.
type Access uint8

// An op that writes a span overwrites all of it.
const (
	Read Access = iota
	Write
)

// A Use is one buffer that an op declared, cut to the length it uses.
type Use struct {
	Name   string
	Span   memory.Span
	Access Access
	Step   int // which op, counting in the order they start
}

// Gaps finds the temporaries of a run that must start as zeros, because an op
// reads a part that no earlier one wrote. It keeps its memory from run to run.
type Gaps struct {
	Temps []*memory.Store
	parts []memory.Span
}

// Find fills g.Temps. It refuses a run that reads a temporary of which nothing
// has been written: that run most likely expects what an earlier one left.
func (g *Gaps) Find(uses []Use) error {
	g.Reset()
	for i := range uses {
		u := &uses[i]
		if u.Access != Read || !u.Span.Is(memory.Temp) || u.Span.Len == 0 || slices.Contains(g.Temps, u.Span.Store) {
			continue
		}
		switch {
		case g.covered(u, uses[:i]):
		case len(g.parts) == 0:
			return fmt.Errorf("kernels: an op's %s is a Temp that no earlier op of this run writes; to keep data between runs, use Device.Alloc", u.Name)
		default:
			g.Temps = append(g.Temps, u.Span.Store)
		}
	}
	return nil
}

// covered reports whether earlier ops used all of u's span. If not, g.parts holds what they used of its store.
func (g *Gaps) covered(u *Use, earlier []Use) bool {
	clear(g.parts)
	g.parts = g.parts[:0]
	for i := len(earlier) - 1; i >= 0; i-- {
		if e := &earlier[i]; e.Span.Store == u.Span.Store && e.Step < u.Step && e.Span.Len > 0 {
			if e.Span.Covers(u.Span) {
				return true
			}
			g.parts = append(g.parts, e.Span)
		}
	}
	slices.SortFunc(g.parts, byStart)
	reached := u.Span.Start()
	for _, part := range g.parts {
		if part.Start() <= reached {
			reached = max(reached, part.End())
		}
	}
	return reached >= u.Span.End()
}

// Found reports whether g refers to anything of a run.
func (g *Gaps) Found() bool { return len(g.Temps)+len(g.parts) > 0 }

// Reset forgets the run.
func (g *Gaps) Reset() {
	clear(g.Temps)
	clear(g.parts)
	g.Temps, g.parts = g.Temps[:0], g.parts[:0]
}

func byStart(a, b memory.Span) int { return cmp.Compare(a.Start(), b.Start()) }
