package cpufft

import (
	"unsafe"

	"github.com/spectro/spectro/internal/butterfly"
)

// lineFloats is the most floats in a cache line.
const lineFloats = lineBytes / 4

// aligned drops the floats of x that lie before a cache line begins: fewer than
// lineFloats. Nothing but speed depends on it.
func aligned[T float](x []T) []T {
	return x[-uintptr(unsafe.Pointer(&x[0]))%lineBytes/unsafe.Sizeof(x[0]):]
}

func wholeLines(floats int) int { return ceilDiv(floats, lineFloats) * lineFloats }

// newTable returns n aligned floats.
func newTable[T float](n int) []T { return aligned(make([]T, n+lineFloats))[:n] }

func appendPair[T float](table []T, w complex128) []T { return append(table, T(real(w)), T(imag(w))) }

// laneTable returns, for each turn over so many columns, a block of value(column, bin) for each of the bins.
func (k *kit[T]) laneTable(columns int, bins []int, value func(column, bin int) complex128) []T {
	turns, _ := k.groups(columns)
	table := newTable[T](turns * len(bins) * k.block())
	rest := table
	for turn := range turns {
		first := k.firstLane(turn, columns)
		for _, bin := range bins {
			for l := range k.lanes {
				w := value(first+l, bin)
				rest[l], rest[k.lanes+l] = T(real(w)), T(imag(w))
			}
			rest = rest[k.block():]
		}
	}
	return table
}

// laneTwiddles is the laneTable of Root(column·bin, n).
func (k *kit[T]) laneTwiddles(n, columns int, bins []int) []T {
	root := newRoots(n)
	return k.laneTable(columns, bins, func(column, bin int) complex128 { return root.at(column * bin) })
}

// binTwiddles returns, for each turn over so many columns and each vector of the
// bins, a block of Root(column·bin, n) for each of the turn's first columns. Its
// lanes are the bins, which come again if they are too few to fill it.
func (k *kit[T]) binTwiddles(n, columns, bins, first int) []T {
	turns, _ := k.groups(columns)
	groups, _ := k.groups(bins)
	table, root := newTable[T](turns*groups*first*k.block()), newRoots(n)
	rest := table
	for turn := range turns {
		for group := range groups {
			for c := range first {
				column, bin := k.firstLane(turn, columns)+c, max(0, k.firstLane(group, bins))
				for l := range k.lanes {
					w := root.at(column * bin)
					rest[l], rest[k.lanes+l] = T(real(w)), T(imag(w))
					if bin++; bin == bins {
						bin = 0
					}
				}
				rest = rest[k.block():]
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
