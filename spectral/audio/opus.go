package audio

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/pion/opus"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/internal/tagtext"
)

// An opusCodec is the header of Ogg Opus (RFC 7845).
type opusCodec struct {
	channels int
	delay    int64
	gain     float32
	speech   bool // some packet so far was coded as that
}

const opusRate, longestOpusPacket = 48000, 5760

func openOpus(headers [][]byte, addTag func(key, value string)) (oggCodec, error) {
	h, le := headers[0], binary.LittleEndian
	if len(h) < 19 || h[9] == 0 || !source.HasAt(headers[1], 0, "OpusTags") {
		return nil, invalid("its Opus header is damaged")
	}
	if version, family := h[8], h[18]; version > 15 || family != 0 || h[9] > 2 {
		return nil, foreignError{"Ogg Opus with several streams, as for surround sound"}
	}
	tagtext.Vorbis(headers[1][8:], addTag)
	decibels := float64(int16(le.Uint16(h[16:]))) / 256
	return &opusCodec{channels: int(h[9]), delay: int64(le.Uint16(h[10:])), gain: float32(math.Pow(10, decibels/20))}, nil
}

// Opus predicts each packet from the last, so its state only fades. That of music is below float32's
// rounding in two seconds. Speech is decoded in integers, and their rounding can last until the speaker stops.
func (c *opusCodec) format() oggFormat {
	f := oggFormat{name: "opus", rate: opusRate, channels: c.channels, delay: c.delay, settling: 2 * opusRate}
	if c.speech {
		f.settling = 8 * opusRate
	}
	return f
}

// frames reads a packet's table of contents (RFC 6716, section 3.1).
func (c *opusCodec) frames(packet []byte, _ *int) int {
	if len(packet) == 0 {
		return 0
	}
	config, count := packet[0]>>3, [4]int{1, 2, 2, 0}[packet[0]&3]
	if count == 0 && len(packet) > 1 {
		count = int(packet[1] & 63)
	}
	c.speech = c.speech || config < 16
	each := 120 << (config & 3)
	if config < 12 {
		each = [4]int{480, 960, 1920, 2880}[config&3]
	} else if config < 16 {
		each = 480 << (config & 1)
	}
	return min(count*each, longestOpusPacket)
}

// newDecoder gives the library one frame at a time, since it makes loud noise of the
// empty frames that stand for a pause in transmission.
func (c *opusCodec) newDecoder() func([]byte) ([]float32, error) {
	d, broken := opus.NewDecoderWithOutput(opusRate, c.channels)
	out := make([]float32, longestOpusPacket*c.channels)
	var single []byte
	return func(packet []byte) ([]float32, error) {
		if broken != nil || len(packet) == 0 {
			return nil, broken
		}
		frames, each := splitOpus(packet), c.frames([]byte{packet[0] &^ 3}, nil)*c.channels
		if len(frames) == 0 || len(frames)*each > len(out) {
			return nil, errors.New("its frames do not fit")
		}
		for i, frame := range frames {
			if single = append(append(single[:0], packet[0]&^3), frame...); len(frame) <= 1 {
				fillPause(&d, out[i*each:][:each], c.channels)
			} else if _, err := d.DecodeToFloat32(single, out[i*each:]); err != nil {
				return nil, err
			}
		}
		samples := out[:len(frames)*each]
		vec.Scale(samples, samples, c.gain)
		return samples, nil
	}
}

// fillPause carries the sound on into comfort noise, as libopus does. The library
// cannot do that for 10 ms of speech, which is left silent.
func fillPause(d *opus.Decoder, out []float32, channels int) {
	const longest = opusRate / 50
	var room [2 * longest]int16
	for piece := range slices.Chunk(out, longest*channels) {
		noise := room[:len(piece)]
		if d.DecodePLC(noise) != nil {
			clear(noise)
		}
		for i, x := range noise {
			piece[i] = float32(x) / (1 << 15)
		}
	}
}

// splitOpus returns a packet's frames (RFC 6716, section 3.2), or none if their sizes do not fit.
func splitOpus(packet []byte) (frames [][]byte) {
	const varies, padded = 0x80, 0x40
	b, short := packet[1:], false
	next := func() (n int) {
		if short = short || len(b) == 0; !short {
			n, b = int(b[0]), b[1:]
		}
		return n
	}
	form, padding := [4]int{1, 2, varies | 2}[packet[0]&3], 0
	if packet[0]&3 == 3 {
		form = next()
	}
	for more := form&padded != 0; more; {
		n := next()
		padding, more = padding+min(n, 254), n == 255
	}
	count := form & 63
	var sizes []int // of all but the last
	for form&varies != 0 && len(sizes) < count-1 {
		n := next()
		if n >= 252 {
			n += 4 * next()
		}
		sizes = append(sizes, n)
	}
	if short || count == 0 || padding > len(b) {
		return nil
	}
	if b = b[:len(b)-padding]; form&varies == 0 {
		sizes = slices.Repeat([]int{len(b) / count}, count-1)
	}
	for _, n := range sizes {
		if n > len(b) {
			return nil
		}
		frames, b = append(frames, b[:n]), b[n:]
	}
	return append(frames, b)
}
