package recipe

import "math/bits"

// Block is how overlap-save cuts a signal: into Count transforms of Size points.
// Each yields Hop outputs, or twice as many if the signal is real.
type Block struct {
	Size, Hop, Count int
}

// Block returns the cheapest way to get outputs samples of parts floats from a
// filter of some taps. It stays within largest points if the filter allows.
func (p Planner) Block(taps, outputs, parts, largest int) Block {
	overlap := roundUp(taps-1, 8) // keeps every block's loads and stores aligned alike
	var best Block
	for size := max(64, 1<<bits.Len(uint(overlap))); best.Count != 1; size *= 2 {
		b := Block{Size: size, Hop: size - overlap}
		b.Count = ceilDiv(outputs, b.Hop*2/parts)
		if best.Size > 0 && (size > largest && 4*best.Hop >= best.Size || b.Count == 1 && p.blockCost(b) > p.blockCost(best)) {
			break
		}
		if best.Size == 0 || p.blockCost(b) <= p.blockCost(best) {
			best = b
		}
	}
	return best
}

// CircularBlock returns a whole period of n points as one block, if that is
// cheaper than b, which reads the period repeated.
func (p Planner) CircularBlock(b Block, n int) Block {
	if whole := (Block{Size: n, Hop: n, Count: 1}); Smooth(n) && p.blockCost(whole) <= p.blockCost(b) {
		return whole
	}
	return b
}

// blockCost returns the time of all the blocks, in units of one point of a
// short block. The weights are an H100's.
func (p Planner) blockCost(b Block) float64 {
	var each float64
	switch {
	case b.Size <= p.longestLine():
		each = 1 + 0.13*float64(max(bits.Len(uint(b.Size-1))-11, 0))
	case b.Size <= 2048*2048:
		each = 3 + 0.15*float64(max(bits.Len(uint(b.Size-1))-19, 0)) // longer lines cost more
	default:
		each = 5
	}
	return each * float64(b.Size) * float64(b.Count)
}
