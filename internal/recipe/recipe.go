// Package recipe plans FFTs for a GPU, as plain data.
//
// A [Transform] says what is wanted. A [Planner] turns it into [Kernel]s, one
// for each trip through device memory, and gives each a [Core]: the register
// passes by which one workgroup transforms its lines. Package shaders prints a
// Kernel as WGSL. Planning times nothing, so the same transform and limits
// always give the same plan.
package recipe

import (
	"fmt"
	"strings"
)

// Form is how the rows at one end of a transform lie in memory, and what is
// done to a point as it is loaded or stored.
type Form int

// The forms. Each has a file in shaders/fft.
const (
	Split      Form = iota // complex rows: reals, then imaginaries
	Columns                // columns of an array of such rows
	Pairs                  // real rows, two samples to a point
	Reals                  // real rows, one sample to a point
	Bins                   // split rows of the first End.Bins bins
	Tangled                // source: the bins of 2N reals, folded into N points
	Hermitian              // source: the bins of N reals, N odd, unfolded
	Frames                 // source: windowed frames of signals
	Blocks                 // overlap-save blocks of signals
	Levels                 // sink: power or magnitude
	Pooled                 // sink: levels summed or maximised over rows
	Banded                 // sink: levels through a sparse filter bank
	Work                   // interleaved scratch between the kernels of a plan
	Shuffled               // real rows as a cosine transform takes them: the even samples, then the odd ones backwards
	Cosines                // rows of a cosine transform, made from or into the bins of Shuffled rows
	Overlapped             // sink: real frames, windowed and added where they overlap
	Halved                 // source: sums and differences of Split rows, a first step of radix 2 down their columns
)

// String returns the form's name, which is also that of its WGSL file.
func (f Form) String() string {
	return [...]string{"split", "columns", "pairs", "reals", "bins", "tangled", "hermitian",
		"frames", "blocks", "levels", "pooled", "banded", "work", "shuffled", "cosines", "overlapped", "halved"}[f]
}

// Padding is what a signal holds outside its length.
type Padding int

// The paddings.
const (
	Zeros Padding = iota
	Reflection
	Repetition
)

// End is the source or the sink of a transform. Each form reads only some fields.
type End struct {
	Form  Form
	Align int // Split, Pairs, Frames: 1, 2 or 4 floats that rows are aligned to; Shuffled: 1 or 4

	Width, Inner int // Columns: points in a row, and rows between a column's points
	Bins         int // Bins, Levels, Pooled, Banded, Cosines: bins in a row
	Hop          int // Overlapped: points from one frame to the next

	Padding Padding // Frames, Blocks
	Complex bool    // Frames, Blocks: the signals are split complex rows
	Packed  bool    // Frames, Shuffled, Cosines: two real samples to a point

	Emphasised bool // packed Frames: each loses its mean, and is pre-emphasised
	Clips      bool // packed Frames: the signals differ in length, and a table has each row's

	Magnitude, Log, Maximum bool // Levels, Pooled, Banded
}

// Parts returns the floats in a sample of a signal.
func (e End) Parts() int {
	if e.Complex {
		return 2
	}
	return 1
}

// PerPoint returns the real samples in a point.
func (e End) PerPoint() int {
	if e.Packed {
		return 2
	}
	return 1
}

// Transform is a batch of forward DFTs of N complex points with their two ends.
type Transform struct {
	N            int
	Source, Sink End

	// Plane, when set, makes the transform one of two dimensions, of Split rows of that many points.
	Plane int
	// Inverse exchanges real and imaginary parts after the source and before the sink.
	Inverse bool
	// Untangle takes the points as 2N reals, and gives the sink their N+1 bins.
	Untangle bool
	// Convolve multiplies by a spectrum and transforms back. N must be [Smooth].
	// With Bank, rows use different spectra. With Untangle, the points are 2N reals
	// at both ends, and the spectrum is a [PackedSpectrum].
	Convolve, Bank bool
}

// Twiddle says when a kernel applies the twiddles that join it to its neighbours.
type Twiddle int

// The times at which to twiddle.
const (
	Never  Twiddle = iota
	Before         // decimation in time
	After          // decimation in frequency
)

// Kernel is one dispatch. It cuts each row of Size points into lines of Core.N
// points that lie Stride apart, and transforms every line.
type Kernel struct {
	Core
	Need         Need // that the core meets
	Points       int  // in a row at the ends; under Size in Bluestein's algorithm
	Size, Stride int
	Adjacent     int // rows whose lines are neighbours, because they are so in memory
	Source, Sink End
	Twiddle      Twiddle

	// Reorder holds the lengths of the kernels that follow. Lines are then stored
	// whole, in digit-reversed order, which lets those kernels work in place.
	Reorder []int

	// Chirped, when set, is the true length of a line, which Bluestein's algorithm
	// pads to Core.N within this kernel.
	Chirped int
	// Folded ends a real transform. It takes only half the lines, since the others
	// are their conjugates. With Unpack, the scratch holds the transforms of reals
	// taken in pairs, and each is parted into two points of a line.
	Folded, Unpack bool

	SwapIn, SwapOut   bool // exchange the parts after the source, before the sink
	ChirpIn, ChirpOut bool // Bluestein's products
	Unswap            bool // finish a convolution's inverse transform
	Bank              bool
}

// LinesPerRow returns how many lines the kernel makes of a row.
func (k Kernel) LinesPerRow() int {
	switch {
	case k.Chirped > 0:
		return k.Size / k.Chirped
	case k.Folded:
		return k.Stride/2 + 1
	case k.N == 0:
		return k.Points/2 + 1
	default:
		return k.Size / k.N
	}
}

// Chirp returns the length of Bluestein's chirp, and the size that it is padded to.
func (k Kernel) Chirp() (points, size int) {
	if k.Chirped > 0 {
		return k.Chirped, k.N
	}
	return k.Points, k.Size
}

// LineCount returns how many lines the kernel makes of a batch of rows.
func (k Kernel) LineCount(rows int) int { return roundUp(rows, k.Adjacent) * k.LinesPerRow() }

// String describes the kernel on one line.
func (k Kernel) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%v → ", k.Source.Form)
	if k.ChirpIn {
		points, size := k.Chirp()
		fmt.Fprintf(&b, "Bluestein chirp, %d in %d → ", points, size)
	}
	if k.Need.Plane > 0 {
		fmt.Fprintf(&b, "%d × %d → ", k.N/k.Need.Plane, k.Need.Plane)
	}
	fmt.Fprintf(&b, "%v → %v", k.Core, k.Sink.Form)
	return b.String()
}

// Plan is the kernels of a transform, in order.
type Plan []Kernel

// WorkLen returns the floats of scratch that a batch of rows needs.
func (p Plan) WorkLen(rows int) int {
	if len(p) == 1 {
		return 0
	}
	return 2 * p[0].Size * roundUp(rows, p[0].Adjacent)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, b int) int { return ceilDiv(a, b) * b }
