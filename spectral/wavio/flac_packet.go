package wavio

import (
	"bytes"
	"errors"
	"io"
	"math/bits"
	"slices"
	"strings"

	"github.com/mewkiz/flac/frame"
)

const longestFLACHeader = 16

// A flacHeader is what finding a packet needs of its header (RFC 9639, section 9.1).
type flacHeader struct {
	size     int   // in bytes, of which the last is a checksum
	frames   int   // in the packet
	number   int64 // of the packet, or of its first frame if variable
	variable bool  // packets differ in length
}

func hasFLACSync(b []byte) bool { return len(b) > 1 && b[0] == 0xff && b[1]&^1 == 0xf8 }

// parseFLACHeader reads the header at the start of b, if a valid one is there.
func parseFLACHeader(b []byte) (h flacHeader, ok bool) {
	if !hasFLACSync(b) {
		return flacHeader{}, false
	}
	var p [longestFLACHeader + 1]byte
	copy(p[:], b)
	// Four fixed bytes are followed by the number, coded like UTF-8.
	ones := bits.LeadingZeros8(^p[4])
	h = flacHeader{size: 4 + max(1, ones), number: int64(p[4] & (0x7f >> ones)), variable: p[1]&1 == 1}
	for _, c := range p[5:h.size] {
		h.number = h.number<<6 | int64(c&0x3f)
	}
	switch code := int(p[2] >> 4); {
	case code == 1:
		h.frames = 192
	case code < 6:
		h.frames = 144 << code
	case code == 6:
		h.frames, h.size = int(p[h.size])+1, h.size+1
	case code == 7:
		h.frames, h.size = int(p[h.size])<<8+int(p[h.size+1])+1, h.size+2
	default:
		h.frames = 1 << code
	}
	// An unusual sample rate is spelled out.
	h.size += [16]int{12: 1, 13: 2, 14: 2}[p[2]&15] + 1
	if h.size > len(b) || flacHeaderCRC.update(0, p[:h.size]) != 0 {
		return flacHeader{}, false
	}
	return h, true
}

func (h flacHeader) precedes(next flacHeader) bool {
	if h.variable {
		return next.number == h.number+int64(h.frames)
	}
	return next.number == h.number+1
}

// A flacWindow holds the bytes ahead, and finds where packets end. A packet does
// not state its size, but ends in a checksum that the next one's header follows.
type flacWindow struct {
	src      *source
	channels int
	held     []byte
}

// bytes returns those from..to, or as many as there are. They stay valid.
func (w *flacWindow) bytes(from, to int) []byte {
	const step = 64 << 10
	for len(w.held) < to && len(w.src.peek(1)) > 0 {
		if cap(w.held)-len(w.held) < step {
			w.held = slices.Grow(w.held, 4*step+len(w.held))
		}
		n := len(w.held)
		w.held = w.held[:n+len(w.src.read(w.held[n:n+step]))]
	}
	return w.held[min(from, len(w.held)):min(to, len(w.held))]
}

func (w *flacWindow) drop(n int) { w.held = w.held[n:] }

func (w *flacWindow) seek(pos int64) {
	w.src.seek(pos)
	w.held = nil
}

// packet returns the packet that starts at the given byte. If its end was not
// found, as for the last one, exact is false and b runs on past it.
func (w *flacWindow) packet(at int) (h flacHeader, b []byte, exact bool) {
	h, ok := parseFLACHeader(w.bytes(at, at+longestFLACHeader))
	// Stored as they are, samples take about 3 bytes each, and encoders fall back on that.
	b = w.bytes(at, at+8*h.frames*w.channels+1024)
	var sum uint16
	for summed, end := 0, h.size; ok; end++ {
		n := bytes.IndexByte(b[end:], 0xff)
		if n < 0 {
			break
		}
		end += n
		if next, ok := parseFLACHeader(b[end:]); ok && h.precedes(next) {
			if sum, summed = flacPacketCRC.update(sum, b[summed:end]), end; sum == 0 {
				return h, b[:end], true
			}
		}
	}
	return h, b, false
}

// find drops bytes up to the next packet whose end can be found, but no more than most.
func (w *flacWindow) find(most int64) (h flacHeader, dropped int64, ok bool) {
	for ; dropped < most && len(w.bytes(0, 2)) == 2; dropped++ {
		if hasFLACSync(w.held) {
			if h, _, exact := w.packet(0); exact {
				return h, dropped, true
			}
		}
		w.drop(1)
	}
	return h, dropped, false
}

// parseFLACPacket decodes the packet at the start of b.
//
// The parser writes to the standard logger for every header with the code for 24
// or 176.4 kHz. Such a header is shown to it with the code for "as in the stream's
// header" instead. The packet's checksum then fails there, so it is verified
// here, over the true bytes.
func parseFLACPacket(b []byte, sampleBits int) (p flacPacket) {
	const code176400, code24000 = 2, 7
	h, ok := parseFLACHeader(b)
	if !ok && len(b) < longestFLACHeader {
		return flacPacket{size: len(b), err: io.ErrUnexpectedEOF}
	} else if !ok {
		return flacPacket{err: errors.New("a packet has no valid header")}
	}
	shown, altered := b, b[2]&15 == code176400 || b[2]&15 == code24000
	if altered {
		shown = slices.Clone(b)
		shown[2] &^= 15
		shown[h.size-1] = byte(flacHeaderCRC.update(0, shown[:h.size-1]) >> 8)
	}
	in := bytes.NewReader(shown)
	if p.frame, p.err = frame.New(in); p.err == nil {
		if p.frame.BitsPerSample == 0 {
			p.frame.BitsPerSample = uint8(sampleBits)
		}
		p.err = p.frame.Parse()
	}
	p.size = len(b) - in.Len()
	if altered && p.err != nil && strings.Contains(p.err.Error(), "CRC-16") && flacPacketCRC.update(0, b[:p.size]) == 0 {
		p.err = nil
	}
	return p
}

// A crcTable computes a checksum, most significant bit first. A polynomial of
// fewer than 16 bits, and so its result, is shifted to the top.
type crcTable [256]uint16

var flacHeaderCRC, flacPacketCRC = newCRCTable(0x07 << 8), newCRCTable(0x8005)

func newCRCTable(polynomial uint16) *crcTable {
	var t crcTable
	for i := range t {
		t[i] = uint16(i) << 8
		for range 8 {
			t[i] = t[i]<<1 ^ polynomial&-(t[i]>>15)
		}
	}
	return &t
}

func (t *crcTable) update(sum uint16, data []byte) uint16 {
	for _, b := range data {
		sum = sum<<8 ^ t[byte(sum>>8)^b]
	}
	return sum
}
