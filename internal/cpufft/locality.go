package cpufft

// cachedBlocks is how many blocks go through all their passes together: half of
// a first-level cache.
const cachedBlocks = 256

// heldBlocks is how many blocks a second-level cache is sure to hold.
const heldBlocks = 4096

// farFloats is the capacity from which a source is taken to be part of a batch
// that no near cache holds.
const farFloats = 1 << 19

// leafAhead has a leaf prefetch its own blocks if there are too many for the
// cache: the processor cannot foresee their order.
func leafAhead(blocks int) int {
	if blocks > heldBlocks {
		return 1
	}
	return 0
}

// rowsInCache is how many complex rows of n points go through their steps
// together. It leaves room for their source and destination.
func rowsInCache(n int) int { return max(1, cachedBlocks/2*lanes/n) }
