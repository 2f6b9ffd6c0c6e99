package audio

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"

	"github.com/jfreymuth/vorbis"

	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/internal/tagtext"
)

// A vorbisCodec is the headers of Ogg Vorbis.
type vorbisCodec struct {
	oggFormat
	decoder vorbis.Decoder
	blocks  [64]int // the window's length for the six bits that may name a packet's mode; 0 if none
}

// vorbisOrders has the stored channel for each of WAV's, and vorbisSpeakers their speakers.
var (
	vorbisOrders = [9][]int{
		3: {0, 2, 1}, 5: {0, 2, 1, 3, 4}, 6: {0, 2, 1, 5, 3, 4}, 7: {0, 2, 1, 6, 5, 3, 4}, 8: {0, 2, 1, 7, 5, 6, 3, 4},
	}
	vorbisSpeakers = [9]uint32{3: 0x7, 4: 0x33, 5: 0x37, 6: 0x3f, 7: 0x70f, 8: 0x63f}
)

func openVorbis(headers [][]byte, addTag func(key, value string)) (oggCodec, error) {
	h := headers[0]
	if len(h) < 30 || !source.HasAt(headers[1], 0, "\x03vorbis") || !source.HasAt(headers[2], 0, "\x05vorbis") {
		return nil, invalid("its Vorbis header is damaged")
	}
	short, long := 1<<(h[28]&15), 1<<(h[28]>>4)
	c := &vorbisCodec{oggFormat: oggFormat{name: "vorbis", rate: int(binary.LittleEndian.Uint32(h[12:])), channels: int(h[11]), settling: 16 << 10}}
	if err := checkShape(float64(c.rate), c.channels); err != nil || short < 64 || long < short || long > 8192 {
		return nil, invalid("its Vorbis header is damaged")
	}
	if c.channels < len(vorbisOrders) {
		c.order, c.speakers = vorbisOrders[c.channels], vorbisSpeakers[c.channels]
	}
	tagtext.Vorbis(headers[1][7:], addTag)
	_, err := guarded(func(setup []byte) (bool, error) {
		if !modestCodeBooks(setup[7:]) {
			return false, errors.New("code books")
		}
		return true, errors.Join(c.decoder.ReadHeader(h), c.decoder.ReadHeader(setup))
	}, headers[2])
	if err != nil {
		return nil, foreignError{"Ogg Vorbis with unusual code books, as for 5.1 channels, or damaged ones"}
	}
	// The library keeps the modes to itself, but a silent packet of each shows its length.
	for mode := range c.blocks {
		decode, packet := c.newDecoder(), []byte{byte(mode << 1)}
		_, _ = guarded(decode, packet) // the next fails too
		if x, err := guarded(decode, packet); err == nil && len(x) > c.channels*short/2 {
			c.blocks[mode] = long
		} else if err == nil {
			c.blocks[mode] = short
		}
	}
	return c, nil
}

func (c *vorbisCodec) format() oggFormat { return c.oggFormat }

// frames is from the middle of the last packet's window, whose length is the state, to the middle of this one's.
func (c *vorbisCodec) frames(packet []byte, last *int) (n int) {
	if len(packet) == 0 || packet[0]&1 == 1 {
		return 0
	}
	size := c.blocks[packet[0]>>1&63]
	if *last > 0 {
		n = (*last + size) / 4
	}
	*last = size
	return n
}

func (c *vorbisCodec) newDecoder() func([]byte) ([]float32, error) {
	c.decoder.Clear()
	out := make([]float32, c.decoder.BufferSize())
	return func(packet []byte) ([]float32, error) {
		if len(packet) == 0 {
			return nil, nil
		}
		return c.decoder.DecodeInto(packet, out)
	}
}

// modestCodeBooks walks the code books of a setup header, since the library allocates
// whatever they ask for, and loops for ever on an empty one.
func modestCodeBooks(b []byte) bool {
	const mostValues = 1 << 23 // libvorbis needs under a tenth
	pos, budget := 0, mostValues
	read := func(n int) (x int) {
		for i := 0; i < n && pos/8 < len(b); i, pos = i+1, pos+1 {
			x |= int(b[pos/8]>>(pos%8)&1) << i
		}
		return x
	}
	for range read(8) + 1 {
		_, dimensions, entries := read(24), read(16), read(24)
		if dimensions == 0 || entries == 0 || entries > budget/dimensions {
			return false
		}
		budget -= entries * dimensions
		used := 0
		if ordered := read(1) == 1; ordered {
			for length := read(5) + 1; used < entries && length <= 32; length++ {
				used += read(bits.Len(uint(entries - used)))
			}
			if used != entries {
				return false
			}
		} else {
			sparse := read(1) == 1
			for range entries {
				if !sparse || read(1) == 1 {
					used, pos = used+1, pos+5
				}
			}
		}
		if kind := read(4); kind != 0 {
			pos += 64
			width, values := read(4)+1, entries*dimensions
			if kind == 1 {
				values = int(math.Pow(float64(entries), 1/float64(dimensions)) + 1e-9)
			}
			pos += 1 + width*values
		}
		if used == 0 || pos/8 >= len(b) {
			return false
		}
	}
	return true
}
