package recipe

import (
	"fmt"
	"strings"
)

// Order is how a pass deals its butterflies to the threads of a workgroup.
// Neighbouring threads should touch neighbouring memory.
type Order int

// The orders.
const (
	Along  Order = iota // Lanes threads to a line, one line after another
	Across              // neighbouring threads take neighbouring lines
	Flat                // all threads walk the lines as one run
)

// Role is what a pass does besides its butterflies.
type Role int

// The roles.
const (
	Plain     Role = iota
	Product        // multiply by a spectrum, and begin the way back, with no exchange
	Mirror         // no butterflies: untangle points k and N−k of a real transform
	Paired         // a thread takes butterflies j and Count−j, and untangles them with no exchange
	Reflected      // a thread takes butterflies j and Count−1−j, whose points a Shuffled sink stores together
)

// InPairs reports whether a thread takes its butterflies two at a time.
func (r Role) InPairs() bool { return r == Paired || r == Reflected }

// Pass is one Stockham step in registers. Butterfly j reads the points
// j + m·Count and writes the points (j − j%Stride)·Radix + j%Stride + m·Stride.
// A pass of radix 1 only moves points, for the sake of coalesced access.
type Pass struct {
	Role          Role
	Radix, Stride int
	Count         int // butterflies in a line
	Order         Order
	Width         int      // adjacent butterflies that a thread takes together
	Exchange      Exchange // where its input waits in the tile
	Twiddles      int      // where its part of Core.Twiddles begins

	// The twiddles of butterfly j depend on its phase, j / PhaseStep % Phases. In one
	// dimension that is j % Stride; in two, only the passes along the same axis count.
	Phases, PhaseStep int
	// Turn, when set, is the length of a plane's rows. The first and last pass work down
	// its columns, so the butterfly at place u in memory is turned(u, Count, Turn).
	Turn int
}

// Core is how one workgroup transforms lines of N points.
type Core struct {
	N      int
	Lines  int // at a time
	Lanes  int // threads to a line
	Passes []Pass

	// An exchange carries the reals and then the imaginaries through the Tile,
	// each in a few Rounds. In a round every butterfly reads a share of its
	// points, so the tile holds only that share of a line.
	Rounds int
	Tile   Tile
	// Alternate says that consecutive exchanges swap the tile's dimensions.
	Alternate bool
	// Conflicts is the cycles that an access to the tile loses to bank conflicts, once the tile is laid out.
	Conflicts float64
}

// Threads returns the size of the workgroup.
func (c Core) Threads() int { return c.Lines * c.Lanes }

// Slots returns how many butterflies of a pass fall to each thread.
func (c Core) Slots(p Pass) int {
	if p.Role.InPairs() {
		return 2 * ceilDiv(p.Count, 2*c.Lanes)
	}
	return ceilDiv(p.Count, c.Lanes*p.Width) * p.Width
}

// Exchanges reports whether the input of pass i comes through workgroup memory.
func (c Core) Exchanges(i int) bool { return i > 0 && c.Passes[i].Role != Product }

// tileFloats returns the size of the tile without its gaps.
func (c Core) tileFloats() int {
	most := 0
	for i := range c.Passes {
		if p := &c.Passes[i]; c.Exchanges(i) && p.Role == Mirror {
			most = c.N
		} else if c.Exchanges(i) {
			most = max(most, p.Count*c.readRadix(p))
		}
	}
	return c.Lines * most
}

// place returns the line and butterfly of a thread's first slot in a pass.
func (c Core) place(p Pass, thread int) (line, j int) {
	switch p.Order {
	case Across:
		return thread % c.Lines, thread / c.Lines * p.Width
	case Flat:
		return thread * p.Width / p.Count, thread * p.Width % p.Count
	default:
		line, j = thread/c.Lanes, thread%c.Lanes*p.Width
		if p.Turn > 0 && j < p.Count {
			j = turned(j, p.Count, p.Turn)
		}
		return line, j
	}
}

// String gives the radices and the shape of the workgroup.
func (c Core) String() string {
	if len(c.Passes) == 0 {
		return "untangle"
	}
	var radices strings.Builder
	join := ""
	for _, p := range c.Passes {
		switch {
		case p.Role == Mirror:
			radices.WriteString(", untangle")
		case p.Role == Paired:
			fmt.Fprintf(&radices, "·%d, untangle", p.Radix)
		case p.Role == Product:
			fmt.Fprintf(&radices, ", product, %d", p.Radix)
		case p.Radix > 1 || c.N == 1:
			fmt.Fprintf(&radices, "%s%d", join, p.Radix)
			join = "·"
		}
	}
	return fmt.Sprintf("FFT %d = %s (%d lines × %d threads)", c.N, radices.String(), c.Lines, c.Lanes)
}
