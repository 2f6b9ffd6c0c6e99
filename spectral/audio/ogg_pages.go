package audio

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"github.com/spectro/spectro/spectral/internal/source"
)

// An oggPage is a checked page of an Ogg file (RFC 3533). Its slices last until the source's next call.
type oggPage struct {
	continued, first, last bool
	granule                int64 // the frames up to the last packet that ends here, or -1
	serial, number         uint32
	lacing, body           []byte
}

const oggHeaderSize, oggChecksumAt = 27, 22

// An oggPager finds pages.
type oggPager struct {
	src     *source.Source
	flipped []byte
}

// next returns the next sound page, and how many bytes came before it or before the end.
func (o *oggPager) next() (p oggPage, skipped int64, ok bool) {
	for s := o.src; !s.AtEnd(); {
		if b := o.whole(); b != nil {
			le, lacing := binary.LittleEndian, b[oggHeaderSize:][:b[oggHeaderSize-1]]
			s.Take(len(b))
			return oggPage{
				continued: b[5]&1 != 0, first: b[5]&2 != 0, last: b[5]&4 != 0, granule: int64(le.Uint64(b[6:])),
				serial: le.Uint32(b[14:]), number: le.Uint32(b[18:]), lacing: lacing, body: b[oggHeaderSize+len(lacing):],
			}, skipped, true
		}
		b := s.Peek(4096)
		n := bytes.Index(b[1:], []byte("OggS")) + 1
		if n == 0 {
			n = max(1, len(b)-3)
		}
		skipped += int64(len(s.Take(n)))
	}
	return p, skipped, false
}

// whole returns the page that starts here, if it is all there and its checksum holds.
func (o *oggPager) whole() []byte {
	s := o.src
	b := s.Peek(oggHeaderSize)
	if len(b) < oggHeaderSize || !source.HasAt(b, 0, "OggS\x00") {
		return nil
	}
	size := oggHeaderSize + int(b[oggHeaderSize-1])
	for _, n := range s.Peek(size)[oggHeaderSize:] {
		size += int(n)
	}
	if b = s.Peek(size); len(b) < size || o.checksum(b) != binary.LittleEndian.Uint32(b[oggChecksumAt:]) {
		return nil
	}
	return b
}

// checksum is IEEE's with the bits in the other order and none inverted, over the page without its own.
func (o *oggPager) checksum(page []byte) uint32 {
	o.flipped = append(append(o.flipped[:0], page...), make([]byte, 7)...)
	clear(o.flipped[oggChecksumAt:][:4])
	for b := o.flipped; len(b) >= 8; b = b[8:] {
		binary.BigEndian.PutUint64(b, bits.Reverse64(binary.LittleEndian.Uint64(b)))
	}
	return bits.Reverse32(^crc32.Update(^uint32(0), crc32.IEEETable, o.flipped[:len(page)]))
}

// packets returns copies of those that end on the page. partial is the start of
// one from earlier pages, or nil if that is lost, and rest that of the next.
func (p oggPage) packets(partial []byte, longest int) (whole [][]byte, rest []byte) {
	lost := p.continued && partial == nil
	if p.continued {
		rest = partial
	}
	for _, n := range p.lacing {
		if !lost {
			rest = append(rest, p.body[:min(int(n), max(0, longest-len(rest)))]...)
		}
		if p.body = p.body[n:]; n < 255 {
			if !lost {
				whole = append(whole, rest)
			}
			rest, lost = nil, false
		}
	}
	return whole, rest
}
