package pcm

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/spectro/spectro/internal/vec"
)

// A Block is where decoded frames go, one slice a channel: Exact if it is not nil, and otherwise Narrow.
type Block struct {
	Narrow [][]float32
	Exact  [][]float64
}

// Channels returns how many slices the block has.
func (b Block) Channels() int { return max(len(b.Narrow), len(b.Exact)) }

// Len returns how many frames the block has room for.
func (b Block) Len() int {
	if b.Exact != nil {
		return len(b.Exact[0])
	}
	return len(b.Narrow[0])
}

// Slice returns the block's frames from..to.
func (b Block) Slice(from, to int) Block {
	return Block{Cut(b.Narrow, from, to), Cut(b.Exact, from, to)}
}

// Put copies as much of src as fits to the start of channel c, and returns how much.
func (b Block) Put(c int, src []float32) int {
	if b.Exact == nil {
		return copy(b.Narrow[c], src)
	}
	n := min(len(src), len(b.Exact[c]))
	for i, x := range src[:n] {
		b.Exact[c][i] = float64(x)
	}
	return n
}

// Clear fills the block with silence.
func (b Block) Clear() {
	for _, x := range b.Narrow {
		clear(x)
	}
	for _, x := range b.Exact {
		clear(x)
	}
}

// Cut returns frames from..to of each channel.
func Cut[T float32 | float64](x [][]T, from, to int) [][]T {
	part := slices.Clone(x)
	for c := range part {
		part[c] = part[c][from:to]
	}
	return part
}

// Make returns silent channels.
func Make[T float32 | float64](channels, frames int) [][]T {
	x := make([][]T, channels)
	for c := range x {
		x[c] = make([]T, frames)
	}
	return x
}

// PieceFrames is how many frames are converted at a time: 32 Ki samples, so that
// the bytes and the floats made from them stay in the second-level cache.
func PieceFrames(channels int) int { return (32 << 10) / channels }

// A Decoder converts interleaved frames. As float32 it reads NaN and infinities
// as 0, since one would spread through every transform that touches it.
type Decoder struct {
	Format
	NonFinite int64 // how many samples were read as 0

	table   *[256]float32 // for formats of one byte
	swapped []byte
	narrow  []float32
	exact   []float64
}

// Decode converts the whole frames in src to the start of dst, and returns how many they were.
func (d *Decoder) Decode(dst Block, src []byte) int {
	channels := dst.Channels()
	n := len(src) / d.Width / channels
	src = src[:n*channels*d.Width]
	switch {
	case dst.Exact != nil:
		d.exact = slices.Grow(d.exact[:0], n*channels)[:n*channels]
		d.Exact(d.exact, src)
		scatter(dst.Exact, d.exact)
	case channels == 1:
		d.convert(dst.Narrow[0][:n], src)
	default:
		d.narrow = slices.Grow(d.narrow[:0], n*channels)[:n*channels]
		d.convert(d.narrow, src)
		Deinterleave(dst.Narrow, d.narrow)
	}
	return n
}

// Deinterleave parts the frames in src into the start of each channel of dst.
func Deinterleave(dst [][]float32, src []float32) {
	if n := len(src) / 2; len(dst) == 2 {
		vec.Deinterleave(dst[0][:n], dst[1][:n], src)
		return
	}
	scatter(dst, src)
}

func scatter[T float32 | float64](dst [][]T, src []T) {
	for c, x := range dst {
		for i := range x[:len(src)/len(dst)] {
			x[i] = src[i*len(dst)+c]
		}
	}
}

func (d *Decoder) convert(dst []float32, src []byte) {
	if d.Width == 1 {
		d.lookUp(dst, src)
		return
	}
	f := d.Format
	if f.BigEndian {
		f.BigEndian, src = false, d.swap(src)
	}
	switch f {
	case New(Signed, 2, false):
		vec.Int16(dst, src)
	case New(Signed, 3, false):
		vec.Int24(dst, src)
	case New(Signed, 4, false):
		vec.Int32(dst, src)
	case New(Float, 4, false):
		d.NonFinite += decodeFloat32(dst, src)
	case New(Float, 8, false):
		for i := range dst {
			dst[i] = d.Narrow(math.Float64frombits(binary.LittleEndian.Uint64(src[8*i : 8*i+8])))
		}
	default:
		d.exact = slices.Grow(d.exact[:0], len(dst))[:len(dst)]
		f.Exact(d.exact, src)
		for i, x := range d.exact {
			dst[i] = d.Narrow(x)
		}
	}
}

// Narrow rounds x to float32. A value beyond that range counts as infinite.
func (d *Decoder) Narrow(x float64) float32 {
	if !(math.Abs(x) <= math.MaxFloat32) {
		d.NonFinite++
		return 0
	}
	return float32(x)
}

func (d *Decoder) lookUp(dst []float32, src []byte) {
	if d.table == nil {
		d.table = new([256]float32)
		for b := range d.table {
			var x [1]float64
			d.Exact(x[:], []byte{byte(b)})
			d.table[b] = float32(x[0])
		}
	}
	table := d.table
	for i, b := range src[:len(dst)] {
		dst[i] = table[b]
	}
}

// swap returns a copy of src with each sample's bytes reversed.
func (d *Decoder) swap(src []byte) []byte {
	d.swapped = append(d.swapped[:0], src...)
	b := d.swapped
	const even = 0x00ff00ff00ff00ff
	for ; d.Width == 2 && len(b) >= 8; b = b[8:] {
		x := binary.LittleEndian.Uint64(b)
		binary.LittleEndian.PutUint64(b, x&even<<8|x>>8&even)
	}
	for ; d.Width == 3 && len(b) >= 3; b = b[3:] {
		b[0], b[2] = b[2], b[0]
	}
	for ; d.Width == 4 && len(b) >= 4; b = b[4:] {
		binary.LittleEndian.PutUint32(b, binary.BigEndian.Uint32(b))
	}
	for ; len(b) >= d.Width; b = b[d.Width:] {
		slices.Reverse(b[:d.Width])
	}
	return d.swapped
}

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
