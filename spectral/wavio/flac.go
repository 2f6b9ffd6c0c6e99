package wavio

import (
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"strings"

	"github.com/mewkiz/flac/frame"
)

// A flacDecoder hands FLAC's audio frames to github.com/mewkiz/flac. The metadata
// is parsed here, since that package's parser shares a buffer between goroutines
// and allocates whatever a header asks for.
type flacDecoder struct {
	info  Info
	found *findings
	in    flacInput
	start int64 // of the first audio frame, in bytes
	pos   int64 // frames decoded
	block block
}

func openFLAC(s *source, found *findings) (Info, decoder, error) {
	const streamInfo, comments, last = 0, 4, 0x80
	info := Info{Container: "FLAC", Encoding: FLAC}
	s.skip(4)
	for h := make([]byte, 4); h[0]&last == 0; {
		if len(s.read(h)) < len(h) {
			return info, nil, invalid("it ends inside its FLAC header, after %d bytes", s.pos)
		}
		size := int64(binary.BigEndian.Uint32(h) & 0xffffff)
		end := s.pos + size
		switch h[0] &^ last {
		case streamInfo:
			if b := s.take(min(size, 18)); len(b) == 18 {
				x := binary.BigEndian.Uint64(b[10:])
				info.Rate, info.Channels, info.Bits = int(x>>44), int(x>>41&7)+1, int(x>>36&31)+1
				info.Frames = int64(x & (1<<36 - 1))
			}
		case comments:
			found.addVorbisTags(s.take(min(size, maxParsedChunk)))
		}
		s.skip(end - s.pos)
	}
	if err := checkShape(info.Rate, info.Channels); err != nil {
		return info, nil, invalid("its FLAC header says %v", err)
	}
	if info.Bits > 24 {
		return info, nil, unsupported("this is %d-bit FLAC, wider than 24 bits", info.Bits)
	}
	if info.Frames == 0 {
		info.Frames = -1
	}
	d := &flacDecoder{info: info, found: found, in: flacInput{src: s}, start: s.pos}
	d.block.channels = make([][]float32, info.Channels)
	return info, d, nil
}

func (d *flacDecoder) decode(dst [][]float32) (int, error) { return d.block.drain(dst, d.refill) }

func (d *flacDecoder) seek(int64) int64 {
	d.in.src.seek(d.start)
	d.block.reset(0)
	d.pos = 0
	return 0
}

func (d *flacDecoder) refill() error {
	head := d.in.src.peek(3)
	atFrame := len(head) > 1 && head[0] == 0xff && head[1]&^1 == 0xf8
	if !atFrame && (len(head) < 2 || hasAt(head, 0, "TAG") || d.pos == d.info.Frames) {
		if hasAt(head, 0, "fLa") {
			d.found.warn(Unread, "a second FLAC stream follows the first, and was not read")
		}
		return d.end(d.pos < d.info.Frames)
	}
	f, err := d.in.parseFrame(d.info.Bits)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return d.end(true)
	case err != nil:
		return invalid("the FLAC audio is damaged after %s: %v", describeLength(d.pos, d.info.Rate), err)
	case len(f.Subframes) != d.info.Channels || f.BlockSize == 0 || f.SampleRate != 0 && int(f.SampleRate) != d.info.Rate:
		return invalid("the FLAC audio changes its format after %s", describeLength(d.pos, d.info.Rate))
	}
	d.block.reset(int(f.BlockSize))
	scale := 2 / float32(uint64(1)<<f.BitsPerSample)
	for c, dst := range d.block.channels {
		for i, x := range f.Subframes[c].Samples {
			dst[i] = float32(x) * scale
		}
	}
	d.pos += int64(f.BlockSize)
	return nil
}

func (d *flacDecoder) end(early bool) error {
	if early {
		d.found.warn(Truncated, "the recording is cut short after %s", describeLength(d.pos, d.info.Rate))
	} else if d.info.Frames >= 0 && d.pos > d.info.Frames {
		d.found.warn(Inconsistent, "the header declares %d frames, but there are %d; all were read", d.info.Frames, d.pos)
	}
	return io.EOF
}

// A flacInput feeds one audio frame at a time to the parser.
//
// That parser writes to the standard logger for every frame whose header has the
// code for 24 or 176.4 kHz. Such a header is shown to it with the code for "as in
// the stream's header" instead. The frame's checksum then fails there, so it is
// verified here, over the true bytes.
type flacInput struct {
	src     *source
	header  []byte // what remains to be shown in place of the true header
	altered bool
	sum     uint16
}

const flacHeaderPoly, flacFramePoly = 0x07 << 8, 0x8005

func (in *flacInput) parseFrame(sampleBits int) (*frame.Frame, error) {
	in.hideRate()
	f, err := frame.New(in)
	if err != nil {
		return nil, err
	}
	if f.BitsPerSample == 0 {
		f.BitsPerSample = uint8(sampleBits)
	}
	err = f.Parse()
	if in.altered && err != nil && in.sum == 0 && strings.Contains(err.Error(), "CRC-16") {
		err = nil
	}
	return f, err
}

func (in *flacInput) hideRate() {
	const code176400, code24000, longest = 2, 7, 16
	in.header, in.altered = nil, false
	h := in.src.peek(longest)
	if len(h) < 6 || h[2]&15 != code176400 && h[2]&15 != code24000 {
		return
	}
	// Four fixed bytes, a frame number coded like UTF-8, perhaps a block size, and a checksum.
	n := 4 + max(1, bits.LeadingZeros8(^h[4])) + 1
	if code := int(h[2] >> 4); code == 6 || code == 7 {
		n += code - 5
	}
	if n > len(h) {
		return
	}
	h = in.src.read(make([]byte, n))
	in.altered, in.sum = true, crc(0, flacFramePoly, h)
	before := crc(0, flacHeaderPoly, h[:n-1])
	h[2] &^= 15
	h[n-1] ^= byte((before ^ crc(0, flacHeaderPoly, h[:n-1])) >> 8)
	in.header = h
}

func (in *flacInput) Read(p []byte) (int, error) {
	if len(in.header) > 0 {
		n := copy(p, in.header)
		in.header = in.header[n:]
		return n, nil
	}
	b := in.src.read(p)
	if in.altered {
		in.sum = crc(in.sum, flacFramePoly, b)
	}
	if len(b) == 0 {
		return 0, io.EOF
	}
	return len(b), nil
}

// crc continues a checksum, most significant bit first. A polynomial of fewer
// than 16 bits, and so its result, is shifted to the top.
func crc(sum, poly uint16, data []byte) uint16 {
	for _, b := range data {
		sum ^= uint16(b) << 8
		for range 8 {
			sum = sum<<1 ^ poly&-(sum>>15)
		}
	}
	return sum
}
