package flacframe

import (
	"encoding/binary"
	"math/bits"
)

// residual reads the prediction's errors into x[order:]. They come in equal parts, each with its own Rice code.
func (r *bitReader) residual(x []int64, order int) bool {
	width, parts := 4+uint(r.unsigned(2)), 1<<r.unsigned(4)
	size := len(x) / parts
	if width > 5 || size*parts != len(x) || size < order {
		return false
	}
	for from, to := order, size; to <= len(x) && !r.overrun(); from, to = to, to+size {
		if k := uint(r.unsigned(width)); k == 1<<width-1 {
			r.plain(x[from:to], uint(r.unsigned(5)))
		} else {
			r.rice(x[from:to], k)
		}
	}
	return true
}

// rice reads numbers whose high part is unary, and whose k low bits are plain with the sign last.
func (r *bitReader) rice(dst []int64, k uint) {
	group := uint(3) // the codes that usually fit a window
	if k > 11 {
		group = 2
	}
	for len(dst) > 0 {
		var done int
		switch {
		case hasRiceAssembly():
			done, r.pos = riceAssembly(dst, r.b, r.pos, k, group)
		case group == 3:
			done, r.pos = riceTriples(dst, r.b, r.pos, k)
		default:
			done, r.pos = ricePairs(dst, r.b, r.pos, k)
		}
		if dst = dst[done:]; len(dst) > 0 {
			high := r.unary()
			dst[0] = unfold(high<<k | r.unsigned(k))
			dst = dst[1:]
		}
	}
}

func unfold(v uint64) int64 { return int64(v>>1) ^ -int64(v&1) }

// riceStep takes the code at the top of w. It returns its value, its length, and w without
// it. The length exceeds windowBits if the code does.
func riceStep(w, unit uint64, k uint) (value int64, length uint, rest uint64) {
	zeros := uint(bits.LeadingZeros64(w | 1))
	length = zeros + k + 1
	// The rotation brings the stop bit and the low bits to the bottom, below zeros or the stream.
	turned := bits.RotateLeft64(w, int(length))
	low := turned & (2*unit - 1)
	return unfold((uint64(zeros)-1)*unit + low), length, turned ^ low
}

// riceTriples reads three codes from each window, until three do not fit in one.
func riceTriples(dst []int64, b []byte, pos, k uint) (done int, end uint) {
	unit := uint64(1) << k
	for ; done+3 <= len(dst) && pos/8+8 <= uint(len(b)); done += 3 {
		out := (*[3]int64)(dst[done:])
		w := binary.BigEndian.Uint64(b[pos/8:pos/8+8]) << (pos % 8)
		var n0, n1, n2 uint
		out[0], n0, w = riceStep(w, unit, k)
		out[1], n1, w = riceStep(w, unit, k)
		out[2], n2, _ = riceStep(w, unit, k)
		if n0+n1+n2 > windowBits {
			break
		}
		pos += n0 + n1 + n2
	}
	return done, pos
}

// ricePairs is riceTriples for longer codes.
func ricePairs(dst []int64, b []byte, pos, k uint) (done int, end uint) {
	unit := uint64(1) << k
	for ; done+2 <= len(dst) && pos/8+8 <= uint(len(b)); done += 2 {
		out := (*[2]int64)(dst[done:])
		w := binary.BigEndian.Uint64(b[pos/8:pos/8+8]) << (pos % 8)
		var n0, n1 uint
		out[0], n0, w = riceStep(w, unit, k)
		out[1], n1, _ = riceStep(w, unit, k)
		if n0+n1 > windowBits {
			break
		}
		pos += n0 + n1
	}
	return done, pos
}
