package survey

import (
	"math"
	"slices"

	"github.com/spectro/spectro/internal/vec"
)

// A background follows the mean power of blocks, bin by bin, with what is brief taken
// out. It is a morphological opening: a block's background is the greatest of the
// minima of all windows that hold it. So it follows a ramp or a step without lag,
// which an average or a median of the past would not, and is blind to any sound that
// is shorter than the window. A window may hang over either end by half its length.
type background struct {
	window      int
	added, step int        // blocks so far, and the last block of the next window
	minima      slidingMax // of the negated blocks in that window
	maxima      slidingMax // of the minima of the latest windows
	silent      []bool     // for each block in that window
	row         []float32
}

func newBackground(window, width int) background {
	return background{window: window, row: make([]float32, width)}
}

// add takes the next block. Digital silence, as at a file's start or in a dropout,
// says nothing of the noise, and counts only where it fills half a window.
func (b *background) add(power []float32, silent bool) {
	vec.Scale(b.row, power, -1)
	if silent {
		for i := range b.row {
			b.row[i] = -math.MaxFloat32
		}
	}
	b.minima.push(b.row)
	b.silent = append(b.silent, silent)
	b.added++
}

// next moves the window on by a block, after each add and then past the end. It
// returns the background of the block that is a window behind, or nil before the first.
func (b *background) next() []float32 {
	if b.step >= b.window && len(b.silent) > 0 {
		b.minima.pop()
		b.silent = b.silent[1:]
	}
	least, sounding := b.window/2, 0
	if b.step >= b.added {
		least = min(least, b.added)
	}
	for _, silent := range b.silent {
		if !silent {
			sounding++
		}
	}
	if clear(b.row); len(b.silent) >= least && 2*sounding > len(b.silent) {
		b.minima.greatest(b.row)
		vec.Scale(b.row, b.row, -1)
	}
	// A window more on each side lets the block that holds a step have the higher level.
	if b.maxima.push(b.row); b.step >= b.window+2 {
		b.maxima.pop()
	}
	if b.step++; b.step <= b.window {
		return nil
	}
	b.maxima.greatest(b.row)
	vec.Scale(b.row, b.row, float32(1/openedNoise(min(b.window, b.added))))
	return b.row
}

// openedNoise returns what the opening of that many blocks of Gaussian noise reads, relative
// to its power. It is a low quantile of a gamma distribution, after Wilson and Hilferty.
func openedNoise(blocks int) float64 {
	// Overlap makes the frames of a block, and the three bins that are summed, worth fewer than they are.
	const shape = blockFrames * 0.95 * 1.85
	z := math.Sqrt2 * math.Erfinv(2*min(0.5, 1.3/float64(blocks+1))-1)
	return math.Pow(1-1/(9*shape)+z/(3*math.Sqrt(shape)), 3)
}

// A slidingMax is a queue of rows that gives their greatest values in constant time
// for each row. The newer rows have a running maximum; each older one has been
// replaced by the maximum of itself and the older ones that follow it.
type slidingMax struct {
	older, newer [][]float32 // the oldest row ends older, and the newest ends newer
	running      []float32
	spare        [][]float32
}

func (q *slidingMax) push(row []float32) {
	var kept []float32
	if n := len(q.spare); n > 0 {
		kept, q.spare = q.spare[n-1], q.spare[:n-1]
	}
	if len(q.newer) == 0 {
		q.running = append(q.running[:0], row...)
	}
	vec.Max(q.running, q.running, row)
	q.newer = append(q.newer, append(kept[:0], row...))
}

// pop drops the oldest row.
func (q *slidingMax) pop() {
	if len(q.older) == 0 {
		q.older, q.newer = q.newer, q.older
		slices.Reverse(q.older)
		for i := 1; i < len(q.older); i++ {
			vec.Max(q.older[i], q.older[i], q.older[i-1])
		}
	}
	last := len(q.older) - 1
	q.spare, q.older = append(q.spare, q.older[last]), q.older[:last]
}

// greatest needs a row in the queue.
func (q *slidingMax) greatest(dst []float32) {
	switch last := len(q.older) - 1; {
	case last < 0:
		copy(dst, q.running)
	case len(q.newer) == 0:
		copy(dst, q.older[last])
	default:
		vec.Max(dst, q.running, q.older[last])
	}
}
