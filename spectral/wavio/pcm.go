package wavio

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/spectro/spectro/internal/vec"
)

// A pcmDecoder reads the encodings that give every sample its own bytes.
type pcmDecoder struct {
	*wavFile
	table       *[256]float32 // for encodings of one byte
	raw         []byte
	interleaved []float32
}

func newPCMDecoder(f *wavFile) *pcmDecoder {
	d := &pcmDecoder{wavFile: f}
	if f.format.Encoding.width() == 1 {
		d.table = new([256]float32)
		for b := range d.table {
			d.table[b] = float32(expandByte(f.format.Encoding, b)) / (1 << 15)
		}
	}
	return d
}

func (d *pcmDecoder) decode(dst [][]float32) (int, error) {
	channels, frameSize := len(dst), d.format.blockSize
	size := min(len(dst[0]), pieceFrames(channels)) * frameSize
	d.raw = d.read(slices.Grow(d.raw[:0], size)[:size])
	n := len(d.raw) / frameSize
	switch {
	case n == 0:
		return 0, io.EOF
	case channels == 1:
		d.convert(dst[0][:n], d.raw[:n*frameSize])
	default:
		d.interleaved = slices.Grow(d.interleaved[:0], n*channels)[:n*channels]
		d.convert(d.interleaved, d.raw[:n*frameSize])
		deinterleave(dst, d.interleaved)
	}
	return n, nil
}

// deinterleave parts the frames in src into the start of each channel of dst.
func deinterleave(dst [][]float32, src []float32) {
	n := len(src) / len(dst)
	if len(dst) == 2 {
		vec.Deinterleave(dst[0][:n], dst[1][:n], src)
		return
	}
	for c, x := range dst {
		for i := range x[:n] {
			x[i] = src[i*len(dst)+c]
		}
	}
}

// convert decodes src, which it may change, into dst.
func (d *pcmDecoder) convert(dst []float32, src []byte) {
	if width := d.format.Encoding.width(); d.format.bigEndian && width > 1 {
		for sample := range slices.Chunk(src, width) {
			slices.Reverse(sample)
		}
	}
	switch d.format.Encoding {
	case PCM16:
		vec.Int16(dst, src)
	case PCM24:
		vec.Int24(dst, src)
	case PCM32:
		vec.Int32(dst, src)
	case Float32:
		d.found.nonFinite += decodeFloat32(dst, src)
	case Float64:
		d.found.nonFinite += decodeFloat64(dst, src)
	default:
		for i, b := range src {
			dst[i] = d.table[b]
		}
	}
}

// decodeFloat32 reads NaN and infinities as 0, since one would spread through
// every transform that touches it, and counts them.
func decodeFloat32(dst []float32, src []byte) (nonFinite int64) {
	const exponent = 0xff << 23
	// Four at a time, until one has an exponent of all ones, which carries into its sign.
	const exponents, ones, signs = exponent<<32 | exponent, 1<<55 | 1<<23, 1<<63 | 1<<31
	for ; len(dst) >= 4 && len(src) >= 16; dst, src = dst[4:], src[16:] {
		a, b := binary.LittleEndian.Uint64(src), binary.LittleEndian.Uint64(src[8:])
		if ((a&exponents+ones)|(b&exponents+ones))&signs != 0 {
			break
		}
		dst[0], dst[1] = math.Float32frombits(uint32(a)), math.Float32frombits(uint32(a>>32))
		dst[2], dst[3] = math.Float32frombits(uint32(b)), math.Float32frombits(uint32(b>>32))
	}
	for i := range dst {
		bits := binary.LittleEndian.Uint32(src[4*i : 4*i+4])
		if bits&exponent == exponent {
			bits = 0
			nonFinite++
		}
		dst[i] = math.Float32frombits(bits)
	}
	return nonFinite
}

// decodeFloat64 is like decodeFloat32. Values beyond float32's range count as infinite.
func decodeFloat64(dst []float32, src []byte) (nonFinite int64) {
	for i := range dst {
		x := math.Float64frombits(binary.LittleEndian.Uint64(src[8*i : 8*i+8]))
		if !(math.Abs(x) <= math.MaxFloat32) {
			x = 0
			nonFinite++
		}
		dst[i] = float32(x)
	}
	return nonFinite
}

// expandByte returns the 16-bit value of a one-byte sample. A-law and mu-law
// (ITU-T G.711) are a sign, a 3-bit exponent and a 4-bit mantissa, with some or
// all bits inverted.
func expandByte(e Encoding, b int) int {
	var x int
	switch e {
	case ALaw:
		code := b ^ 0x55
		x = code&15<<4 + 8
		if exponent := code >> 4 & 7; exponent > 0 {
			x = (x + 256) << (exponent - 1)
		}
	case MuLaw:
		const bias = 0x84
		code := ^b
		x = (code&15<<3+bias)<<(code>>4&7) - bias
	default:
		return (b - 128) << 8
	}
	if b < 0x80 {
		return -x
	}
	return x
}
