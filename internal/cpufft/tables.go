package cpufft

import (
	"unsafe"

	"github.com/spectro/spectro/internal/butterfly"
)

// aligned drops the floats of x that lie before a cache line begins: fewer than
// a block. Nothing but speed depends on it.
func aligned(x []float32) []float32 {
	return x[-uintptr(unsafe.Pointer(&x[0]))/floatBytes%block:]
}

func wholeBlocks(floats int) int { return (floats + block - 1) / block * block }

// newTable returns n aligned floats.
func newTable(n int) []float32 { return aligned(make([]float32, n+block))[:n] }

// setLane writes one lane of a table's block.
func setLane(table []float32, index, lane int, w complex128) {
	table[index*block+lane], table[index*block+lanes+lane] = float32(real(w)), float32(imag(w))
}

// firstLane returns the first of count things that a turn takes.
func firstLane(turn, count int) int { return min(turn*lanes, count-lanes) }

// laneTwiddles returns, for each turn over so many columns, a block of
// Root(column·bin, n) for each of the bins.
func laneTwiddles(n, columns int, bins []int) []float32 {
	turns, _ := groups(columns)
	table, root := newTable(turns*len(bins)*block), newRoots(n)
	for turn := range turns {
		first := firstLane(turn, columns)
		for b, bin := range bins {
			for l := range lanes {
				setLane(table, turn*len(bins)+b, l, root.at((first+l)*bin))
			}
		}
	}
	return table
}

// upTo returns the numbers from 1 to last.
func upTo(last int) []int {
	numbers := make([]int, last)
	for i := range numbers {
		numbers[i] = i + 1
	}
	return numbers
}

// roots gives every n-th root of unity as a product from two tables of about
// √n entries, which is far quicker than a sine and nearly as exact.
type roots struct {
	shift        uint8
	coarse, fine []complex128
}

func newRoots(n int) *roots {
	r := &roots{}
	for n>>r.shift > 1<<r.shift {
		r.shift++
	}
	r.coarse, r.fine = make([]complex128, n>>r.shift+1), make([]complex128, 1<<r.shift)
	for j := range r.coarse {
		r.coarse[j] = butterfly.Root(j<<r.shift, n)
	}
	for j := range r.fine {
		r.fine[j] = butterfly.Root(j, n)
	}
	return r
}

// at returns exp(−2πi·j/n) for j from 0 to n.
func (r *roots) at(j int) complex128 {
	return r.coarse[j>>(r.shift&63)] * r.fine[j&(len(r.fine)-1)]
}
