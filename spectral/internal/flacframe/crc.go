package flacframe

import "encoding/binary"

// crc8 is the header's checksum, with the polynomial x⁸ + x² + x + 1.
func crc8(b []byte) (sum byte) {
	for _, c := range b {
		sum ^= c
		for range 8 {
			sum = sum<<1 ^ 7&-(sum>>7)
		}
	}
	return sum
}

// crcTable has the packet checksum of each byte. The polynomial is x¹⁶ + x¹⁵ + x² + 1.
var crcTable = func() (t [256]uint16) {
	for i := range t {
		t[i] = uint16(i) << 8
		for range 8 {
			t[i] = t[i]<<1 ^ 0x8005&-(t[i]>>15)
		}
	}
	return t
}()

// checksumHolds reports whether b, which ends with its checksum, is a multiple of the polynomial.
//
// That is (x + 1)(x¹⁵ + x + 1), and so b must be a multiple of both. Of the first it is if its
// bits are even in number. Squaring the second three times gives its multiple x¹²⁰ + x⁸ + 1,
// by which a remainder of 128 bits takes in 64 more with a few shifts and no table.
func checksumHolds(b []byte) bool {
	var high, low, parity uint64
	for ; len(b) >= 8; b = b[8:] {
		next := binary.BigEndian.Uint64(b)
		parity ^= next
		// high·x¹²⁸ = high·(x¹⁶ + x⁸)
		high, low = low^high>>48^high>>56, next^high<<16^high<<8
	}
	// Adding x¹⁵ + x + 1 changes only the parity, which is thereby put back.
	parity ^= high ^ low
	for shift := 32; shift > 0; shift /= 2 {
		parity ^= parity >> shift
	}
	low ^= 0x8003 & -(parity & 1)
	var rest [24]byte
	binary.BigEndian.PutUint64(rest[:], high)
	binary.BigEndian.PutUint64(rest[8:], low)
	var sum uint16
	for _, c := range rest[:16+copy(rest[16:], b)] {
		sum = sum<<8 ^ crcTable[byte(sum>>8)^c]
	}
	return sum == 0
}
