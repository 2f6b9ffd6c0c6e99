package vec

import "encoding/binary"

// Int16 converts 16-bit little-endian PCM to ±1.
func Int16(dst []float32, src []byte) {
	for i := convert(dst, src, 2, int16Vector); i < len(dst); i++ {
		dst[i] = float32(int16(binary.LittleEndian.Uint16(src[2*i:]))) * 0x1p-15
	}
}

// Int24 converts 24-bit little-endian PCM to ±1.
func Int24(dst []float32, src []byte) {
	for i := convert(dst, src, 3, int24Vector); i < len(dst); i++ {
		b := src[3*i : 3*i+3]
		dst[i] = float32(int32(b[0])<<8|int32(b[1])<<16|int32(b[2])<<24) * 0x1p-31
	}
}

// Int32 converts 32-bit little-endian PCM to ±1.
func Int32(dst []float32, src []byte) {
	for i := convert(dst, src, 4, int32Vector); i < len(dst); i++ {
		dst[i] = float32(int32(binary.LittleEndian.Uint32(src[4*i:]))) * 0x1p-31
	}
}

// convert has assembly convert what it can, and returns how many samples that was.
func convert(dst []float32, src []byte, width int, assembly func(*float32, *byte, int)) int {
	mustMatch(width*len(dst), len(src))
	const overrun = 4 // the assembly reads the bytes of so many more samples
	whole := vectorised(max(0, len(dst)-overrun))
	for i := 0; i < whole; i += piece {
		assembly(&dst[i], &src[width*i], min(piece, whole-i))
	}
	return whole
}

// Deinterleave parts pairs, such as stereo frames. The slices must not overlap.
func Deinterleave(left, right, src []float32) {
	mustMatch(len(left), len(right))
	mustMatch(2*len(left), len(src))
	whole := vectorised(len(left))
	for i := 0; i < whole; i += piece {
		deinterleaveVector(&left[i], &right[i], &src[2*i], min(piece, whole-i))
	}
	for i := whole; i < len(left); i++ {
		left[i], right[i] = src[2*i], src[2*i+1]
	}
}

// Interleave undoes Deinterleave.
func Interleave(dst, left, right []float32) {
	mustMatch(len(left), len(right))
	mustMatch(2*len(left), len(dst))
	whole := vectorised(len(left))
	for i := 0; i < whole; i += piece {
		interleaveVector(&left[i], &right[i], &dst[2*i], min(piece, whole-i))
	}
	for i := whole; i < len(left); i++ {
		dst[2*i], dst[2*i+1] = left[i], right[i]
	}
}
