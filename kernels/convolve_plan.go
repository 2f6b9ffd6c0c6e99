package kernels

import (
	"iter"
	"math"
)

// A blocking says how the CPU cuts a convolution into FFTs. Block b transforms
// the size points from Start + b·hop - skip, and keeps hop points of the result
// from skip on. With several partitions, each is hop taps of the filter, and
// partition p meets the spectrum of block b-p.
//
// The zero blocking stands for direct convolution.
type blocking struct {
	size, hop, skip, partitions int
}

const (
	minBlockSize = 64
	maxBlockSize = 1 << 20
)

// blockings yields every way in which the CPU can do o.
func (o Convolve) blockings() iter.Seq[blocking] {
	return func(yield func(blocking) bool) {
		taps := o.Filter.n
		if taps <= maxDirectTaps && !yield(blocking{}) {
			return
		}
		if o.Circular && isSmooth(o.N) && o.N <= maxBlockSize && !yield(blocking{o.N, o.N, 0, 1}) {
			return
		}
		for size := minBlockSize; size <= maxBlockSize; size *= 2 {
			var b blocking
			switch {
			case !o.Circular && taps <= size && o.Start+o.Len <= size && o.N+taps-1-size <= o.Start:
				// Whatever wraps round lands before the first output.
				yield(blocking{size, o.Len, o.Start, 1})
				return
			case taps <= size-size/8:
				hop := (size - taps + 1) &^ 7 // keeps the blocks' alignment alike
				b = blocking{size, hop, size - hop, 1}
			default:
				b = blocking{size, size / 2, size / 2, ceilDiv(taps, size/2)}
			}
			if b.partitions <= maxPartitions && !yield(b) {
				return
			}
			if b.partitions == 1 && b.hop >= o.Len {
				return
			}
		}
	}
}

// Longer float32 sums than these would spend the error budget.
const (
	maxDirectTaps = 4096
	maxPartitions = 2 * MaxTaps / maxBlockSize
)

// cheapestBlocking chooses from the shapes alone, so that results depend
// neither on the number of threads nor on what has been cached.
func (o Convolve) cheapestBlocking() blocking {
	var best blocking
	lowest := math.Inf(1)
	for b := range o.blockings() {
		if cost := o.nanoseconds(b); cost < lowest {
			best, lowest = b, cost
		}
	}
	return best
}

// nanoseconds estimates one thread's time for o. The constants fit timings of
// every blocking for 8 to 600,000 taps, on a 2.6 GHz Xeon with AVX2.
func (o Convolve) nanoseconds(b blocking) float64 {
	rows, filters, parts := float64(o.rows()), float64(o.Filter.count), float64(o.Filter.parts)
	if b.size == 0 {
		return rows * filters * parts * parts * float64(o.Len) * (0.2 + 0.03*float64(o.Filter.n))
	}
	points, partitions := parts*float64(b.size), float64(b.partitions)
	stages := math.Log2(points)
	// Past 2¹⁵ points, ever more of a transform misses the second-level cache.
	transform, product := 0.08*stages*points*(1+0.3*max(0, stages-15))+60, 0.25*points
	if points*partitions > 1<<16 {
		product *= 2
	}
	outputs := float64(ceilDiv(o.Len, b.hop))
	inputs, met := outputs+partitions-1, partitions
	if !o.Circular { // blocks of padding are skipped
		filled := float64(ceilDiv(o.N, b.hop) + 1)
		inputs, met = min(inputs, filled), min(met, filled)
	}
	return filters*partitions*transform + rows*(inputs*transform+outputs*filters*(met*product+transform))
}

// isSmooth reports whether n has no prime factor above 7.
func isSmooth(n int) bool {
	for _, p := range [...]int{2, 3, 5, 7} {
		for n%p == 0 {
			n /= p
		}
	}
	return n == 1
}
