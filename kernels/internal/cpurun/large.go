package cpurun

import (
	"math/bits"
	"sync"

	"github.com/spectro/spectro/kernels/internal/memory"
)

// largeLen is the float32s from which a block does not stay with a worker or a
// run. Small work would keep those, and so the block, alive for ever.
const largeLen = 1 << 22

// largeBlocks holds large blocks by the bits in their length. One that nobody
// asks for goes at the second garbage collection.
var largeBlocks [bits.UintSize]sync.Pool

// newBlock returns at least n dirty float32s that start on a cache line.
func newBlock(n int) []float32 {
	if n >= largeLen {
		if block, ok := largeBlocks[bits.Len(uint(n))].Get().(*[]float32); ok && len(*block) >= n {
			return *block
		}
	}
	return memory.Aligned(n)
}

// giveUp takes a block if it is large, and reports whether it did.
func giveUp(block []float32) bool {
	if len(block) < largeLen {
		return false
	}
	large := block
	largeBlocks[bits.Len(uint(len(block)))].Put(&large)
	return true
}
