package flacframe

import "slices"

// A Decoder holds the scratch for decoding packets one after another.
type Decoder struct {
	in bitReader
	// Samples are worked on in 64 bits, since the difference of two 32-bit channels has 33.
	work [2][]int64
}

// Decode decodes the packet that starts b, whose header is h with Bits filled in.
// It puts channel after channel in dst, with the top bit of a sample at bit 31,
// and returns the packet's size, or false if it is damaged or cut short.
func (d *Decoder) Decode(dst []int32, h Header, b []byte) (size int, ok bool) {
	d.in.reset(b, h.Size)
	n, up := h.Frames, uint(32-h.Bits)
	for c := range h.Channels {
		x := slices.Grow(d.work[c%2][:0], longestOrder+n)[:longestOrder+n]
		d.work[c%2] = x
		bits := h.Bits
		if h.stereo == sideRight && c == 0 || (h.stereo == leftSide || h.stereo == midSide) && c == 1 {
			bits++
		}
		if !d.subframe(x, bits) || d.in.overrun() {
			return 0, false
		}
		if h.stereo == 0 {
			out := dst[c*n:][:n]
			for i, v := range x[longestOrder:][:n] {
				out[i] = int32(v) << (up & 31)
			}
		}
	}
	if h.stereo != 0 {
		restoreStereo(dst[:n], dst[n:2*n], d.work[0][longestOrder:], d.work[1][longestOrder:], h.stereo, up)
	}
	size = int(d.in.pos+7)/8 + 2
	return size, size <= len(b) && checksumHolds(b[:size])
}

func restoreStereo(left, right []int32, a, b []int64, stereo byte, up uint) {
	right, a, b, scale := right[:len(left)], a[:len(left)], b[:len(left)], int64(1)<<up
	switch stereo {
	case leftSide:
		for i := range left {
			left[i], right[i] = int32(a[i]*scale), int32((a[i]-b[i])*scale)
		}
	case sideRight:
		for i := range left {
			left[i], right[i] = int32((a[i]+b[i])*scale), int32(b[i]*scale)
		}
	default:
		for i := range left {
			r := a[i] - b[i]>>1
			left[i], right[i] = int32((r+b[i])*scale), int32(r*scale)
		}
	}
}

// subframe decodes one channel into padded[longestOrder:].
func (d *Decoder) subframe(padded []int64, bits int) bool {
	const constant, verbatim, fixed, linear = 0, 1, 8, 32
	in, x := &d.in, padded[longestOrder:]
	kind, wasted := int(in.unsigned(7)), 0
	if in.unsigned(1) == 1 {
		wasted = int(in.unary()) + 1
	}
	if bits -= wasted; bits < 1 {
		return false
	}
	order := kind - linear + 1
	switch {
	case kind == constant:
		v := in.signed(uint(bits))
		for i := range x {
			x[i] = v
		}
	case kind == verbatim:
		in.plain(x, uint(bits))
	case kind >= fixed && kind <= fixed+4 && kind-fixed <= len(x):
		order = kind - fixed
		if in.plain(x[:order], uint(bits)); !in.residual(x, order) {
			return false
		}
		integrate(x, order)
	case kind >= linear && kind < 2*linear && order <= len(x):
		in.plain(x[:order], uint(bits))
		precision, shift := uint(in.unsigned(4))+1, in.signed(5)
		var weights [longestOrder]int64
		if in.plain(weights[:order], precision); precision == 16 || shift < 0 || !in.residual(x, order) {
			return false
		}
		predict(padded, &weights, order, uint(shift))
	default:
		return false
	}
	if wasted > 0 {
		for i := range x {
			x[i] <<= wasted & 63
		}
	}
	return true
}
