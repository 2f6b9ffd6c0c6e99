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
	Plain   Role = iota
	Product      // multiply by a spectrum, and begin the way back, with no exchange
	Mirror       // no butterflies: untangle points k and N−k of a real transform
)

// Pass is one Stockham step in registers. Butterfly j reads the points
// j + m·Count and writes the points (j − j%Stride)·Radix + j%Stride + m·Stride.
// A pass of radix 1 only moves points, for the sake of coalesced access.
type Pass struct {
	Role          Role
	Radix, Stride int
	Count         int // butterflies in a line
	Order         Order
	Width         int  // adjacent butterflies that a thread takes together
	Tile          Tile // where its input waits in workgroup memory
	Twiddles      int  // where its part of Core.Twiddles begins
}

// Core is how one workgroup transforms lines of N points.
type Core struct {
	N      int
	Lines  int // at a time
	Lanes  int // threads to a line
	Turns  int // sets of Lines that a workgroup takes one after another
	Passes []Pass

	// Halved exchanges the reals and then the imaginaries, in half the memory.
	Halved bool
	// Derived loads only some twiddles, and multiplies two of those for each other one.
	Derived bool
}

// Threads returns the size of the workgroup.
func (c Core) Threads() int { return c.Lines * c.Lanes }

// Slots returns how many butterflies of a pass fall to each thread.
func (c Core) Slots(p Pass) int { return ceilDiv(p.Count, c.Lanes*p.Width) * p.Width }

// Exchanges reports whether the input of pass i comes through workgroup memory.
func (c Core) Exchanges(i int) bool { return i > 0 && c.Passes[i].Role != Product }

// TileLen returns the elements of workgroup memory that the exchanges need.
func (c Core) TileLen() int {
	n := 0
	for i, p := range c.Passes {
		if c.Exchanges(i) {
			n = max(n, (c.Lines-1)*p.Tile.Pitch+p.Tile.Index(c.N-1)+1)
		}
	}
	return n
}

// elementBytes is the size of what an exchange moves at a time.
func (c Core) elementBytes() int {
	if c.Halved {
		return 4
	}
	return 8
}

// place returns the line and butterfly of a thread's first slot in a pass.
func (c Core) place(p Pass, thread int) (line, j int) {
	switch p.Order {
	case Across:
		return thread % c.Lines, thread / c.Lines * p.Width
	case Flat:
		return thread * p.Width / p.Count, thread * p.Width % p.Count
	default:
		return thread / c.Lanes, thread % c.Lanes * p.Width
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
		case p.Role == Product:
			fmt.Fprintf(&radices, ", product, %d", p.Radix)
		case p.Radix > 1 || c.N == 1:
			fmt.Fprintf(&radices, "%s%d", join, p.Radix)
			join = "·"
		}
	}
	return fmt.Sprintf("FFT %d = %s (%d lines × %d threads)", c.N, radices.String(), c.Lines, c.Lanes)
}
