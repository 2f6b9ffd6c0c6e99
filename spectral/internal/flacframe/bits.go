package flacframe

import (
	"encoding/binary"
	"math/bits"
)

// A bitReader reads most significant bit first. Past the end it reads ones, which end any unary number.
type bitReader struct {
	b   []byte
	pos uint // in bits
}

// windowBits is how many bits of a window are certain to be the stream's.
const windowBits = 57

func (r *bitReader) reset(b []byte, at int) { r.b, r.pos = b, 8*uint(at) }

func (r *bitReader) overrun() bool { return r.pos > 8*uint(len(r.b)) }

// window returns the next bits at the top of a word.
func (r *bitReader) window() uint64 {
	at := r.pos / 8
	if at+8 <= uint(len(r.b)) {
		return binary.BigEndian.Uint64(r.b[at:]) << (r.pos % 8)
	}
	tail := [8]byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff}
	copy(tail[:], r.b[min(at, uint(len(r.b))):])
	return binary.BigEndian.Uint64(tail[:]) << (r.pos % 8)
}

func (r *bitReader) unsigned(n uint) uint64 {
	w := r.window()
	r.pos += n
	return w >> (64 - n)
}

func (r *bitReader) signed(n uint) int64 {
	w := r.window()
	r.pos += n
	return int64(w) >> (64 - n)
}

// plain reads signed numbers of n bits each.
func (r *bitReader) plain(dst []int64, n uint) {
	if n == 0 {
		clear(dst)
		return
	}
	for i := range dst {
		dst[i] = r.signed(n)
	}
}

// unary reads zeros and the one after them, and returns how many zeros.
func (r *bitReader) unary() (n uint64) {
	for {
		zeros := uint(min(bits.LeadingZeros64(r.window()), windowBits))
		n, r.pos = n+uint64(zeros), r.pos+zeros
		if zeros < windowBits {
			r.pos++
			return n
		}
	}
}
