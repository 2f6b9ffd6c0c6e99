// Package flacframe decodes FLAC's packets, which the format calls frames (RFC 9639, section 9).
package flacframe

import "math/bits"

// LongestHeader is the most bytes in a packet's header.
const LongestHeader = 16

// The ways in which two channels are stored as one and their difference.
const (
	leftSide = 8 + iota
	sideRight
	midSide
)

// A Header starts a packet.
type Header struct {
	Size     int   // in bytes, of which the last is a checksum
	Frames   int   // in the packet
	Number   int64 // of the packet, or of its first frame if Variable
	Variable bool  // packets differ in length
	Channels int
	Rate     int // 0 leaves it to the stream's header
	Bits     int // likewise

	stereo byte
}

// HasSync reports whether b starts as a header does.
func HasSync(b []byte) bool { return len(b) > 1 && b[0] == 0xff && b[1]&^1 == 0xf8 }

var (
	rates  = [16]int{0, 88200, 176400, 192000, 8000, 16000, 22050, 24000, 32000, 44100, 48000, 96000}
	depths = [8]int{0, 8, 12, -1, 16, 20, 24, 32}
)

// ParseHeader reads the header at the start of b, if a valid one is there.
func ParseHeader(b []byte) (h Header, ok bool) {
	if !HasSync(b) {
		return Header{}, false
	}
	var p [LongestHeader + 1]byte
	copy(p[:], b)
	sizeCode, rateCode, layout := int(p[2]>>4), p[2]&15, p[3]>>4
	// Four fixed bytes are followed by the number, coded like UTF-8.
	ones := bits.LeadingZeros8(^p[4])
	h = Header{
		Size: 4 + max(1, ones), Number: int64(p[4] & (0x7f >> ones)), Variable: p[1]&1 == 1,
		Channels: int(layout) + 1, Rate: rates[rateCode], Bits: depths[p[3]>>1&7],
	}
	if sizeCode == 0 || rateCode == 15 || layout > midSide || h.Bits < 0 || p[3]&1 == 1 || ones == 1 || ones == 8 {
		return Header{}, false
	}
	if layout >= leftSide {
		h.Channels, h.stereo = 2, layout
	}
	for _, c := range p[5:h.Size] {
		h.Number = h.Number<<6 | int64(c&0x3f)
	}
	spelled := func(bytes int) (n int) {
		for range bytes {
			n, h.Size = n<<8|int(p[h.Size]), h.Size+1
		}
		return n
	}
	switch {
	case sizeCode == 1:
		h.Frames = 192
	case sizeCode < 6:
		h.Frames = 144 << sizeCode
	case sizeCode < 8:
		h.Frames = spelled(sizeCode-5) + 1
	default:
		h.Frames = 1 << sizeCode
	}
	switch rateCode {
	case 12:
		h.Rate = 1000 * spelled(1)
	case 13:
		h.Rate = spelled(2)
	case 14:
		h.Rate = 10 * spelled(2)
	}
	if h.Size++; h.Size > len(b) || crc8(p[:h.Size]) != 0 {
		return Header{}, false
	}
	return h, true
}

// FramesUntil returns how many frames the numbers put between the starts of h
// and next. Unless packets vary, all but a stream's last are as long as h.
func (h Header) FramesUntil(next Header) int64 {
	if h.Variable {
		return next.Number - h.Number
	}
	return (next.Number - h.Number) * int64(h.Frames)
}

// Start returns the frame that the number says the packet starts at, unless it is a stream's shorter last one.
func (h Header) Start() int64 { return Header{Frames: h.Frames, Variable: h.Variable}.FramesUntil(h) }

// MostBytes bounds the packet's size. Stored as they are, samples take up to 4
// bytes each, and encoders fall back on that.
func (h Header) MostBytes() int { return 8*h.Frames*h.Channels + 1024 }
