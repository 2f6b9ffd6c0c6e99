package cpufft

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/spectro/spectro/internal/vec"
)

type float interface{ float32 | float64 }

func sizeOf[T float]() int { return int(unsafe.Sizeof(T(0))) }

// kernel names one of the generated loops.
type kernel int

// loop is a kernel of one radix, and an estimate of the cycles that a turn takes.
type loop[T float] struct {
	run    func(*walk[T])
	cycles float64
}

// A kit is the kernels of one instruction set and precision. Plain Go has one lane.
type kit[T float] struct {
	lanes int
	loops [kernels][]loop[T] // by radix, which is 0 for a kernel that has none
}

// kits are those that the processor runs, the widest first and plain Go last.
type kits[T float] []*kit[T]

func activeKits[T float](vector *[vec.Sets]*kit[T], plain *kit[T]) (all kits[T]) {
	for _, set := range vec.Supported {
		if set <= vec.Active && set != vec.Plain {
			all = append(all, vector[set])
		}
	}
	return append(all, plain)
}

// filledBy returns the widest kit whose lanes so many things fill.
func (all kits[T]) filledBy(count int) *kit[T] {
	for len(all) > 1 && all[0].lanes > count {
		all = all[1:]
	}
	return all[0]
}

func (k *kit[T]) has(which kernel, radix int) bool {
	return radix < len(k.loops[which]) && k.loops[which][radix].run != nil
}

// cycles is infinite for a kernel that the kit lacks.
func (k *kit[T]) cycles(which kernel, radix int) float64 {
	if !k.has(which, radix) {
		return math.Inf(1)
	}
	return k.loops[which][radix].cycles
}

// block returns the floats of one point in scratch: a vector of reals, then one of imaginaries.
func (k *kit[T]) block() int { return 2 * k.lanes }

func (k *kit[T]) blockBytes() int { return k.block() * sizeOf[T]() }

// groups returns the turns that count lanes take, and by how many lanes the
// last turn overlaps the one before.
func (k *kit[T]) groups(count int) (turns, overlap int) {
	overlap = -count & (k.lanes - 1)
	return (count + overlap) >> bits.TrailingZeros(uint(k.lanes)), overlap
}

// firstLane returns the first of count things that a turn takes.
func (k *kit[T]) firstLane(turn, count int) int { return min(turn*k.lanes, count-k.lanes) }

// A Team calls body for each piece from 0 to pieces, on any goroutines, and
// waits for them. Once its work is cancelled it skips pieces, and returns false.
type Team func(pieces int, body func(piece int)) bool

// alone is the team of the calling goroutine.
func alone(pieces int, body func(piece int)) bool {
	for piece := range pieces {
		body(piece)
	}
	return true
}

// LongRow is the length from which a team speeds one row up.
const LongRow = 1 << 17

const (
	// callCycles keeps a call of assembly, which Go cannot preempt, to about 0.1 ms.
	callCycles = 1 << 18
	// teamCycles is a piece of a walk that threads share.
	teamCycles = 1 << 14
)

// run runs a kernel. team may be nil.
func (k *kit[T]) run(w *walk[T], which kernel, radix int, team Team) {
	l := &k.loops[which][radix]
	switch {
	case team != nil:
		w.share(l, team)
	case float64(w.outer*w.inner)*l.cycles > callCycles:
		turns := int(callCycles / l.cycles)
		for i := range w.pieces(turns) {
			w.runPiece(l, i, turns)
		}
	default:
		l.run(hidden(w))
	}
}
