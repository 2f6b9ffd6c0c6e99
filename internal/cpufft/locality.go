package cpufft

const (
	lineBytes = 64
	// Bytes a page apart share a set of the first-level cache, which holds so many lines.
	pageBytes, cacheWays = 4096, 8
)

// cachedBytes is how much goes through all its passes together: half of a first-level cache.
const cachedBytes = 16 << 10

// heldBytes is how much a second-level cache is sure to hold.
const heldBytes = 256 << 10

// The capacities from which a slice is taken to be part of a batch that the first
// cache does not hold, and that no near cache does.
const nearFloats, farFloats = 1 << 13, 1 << 19

// leafAhead has a leaf prefetch its own blocks if there are too many for the
// cache: the processor cannot foresee their order.
func leafAhead(bytes int) int {
	if bytes > heldBytes {
		return 1
	}
	return 0
}
