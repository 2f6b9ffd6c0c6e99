package wavio

import (
	"encoding/binary"
	"errors"
	"io"
	"runtime"

	"github.com/mewkiz/flac/frame"
	"golang.org/x/sync/errgroup"
)

// A flacDecoder hands FLAC's packets, which the format calls frames, to
// github.com/mewkiz/flac, several at once. The metadata is parsed here, since that
// package's parser shares a buffer between goroutines and allocates whatever a
// header asks for.
type flacDecoder struct {
	info   Info
	found  *findings
	in     flacWindow
	start  int64      // of the first packet, in bytes
	first  flacHeader // of that packet, or zero if there is none
	pos    int64      // frames decoded
	parsed []flacPacket
	block  block
}

// A flacPacket is what the parser made of some bytes.
type flacPacket struct {
	frame *frame.Frame
	size  int // in bytes
	err   error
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
	d := &flacDecoder{info: info, found: found, in: flacWindow{src: s, channels: info.Channels}, start: s.pos}
	d.first, _ = parseFLACHeader(s.peek(longestFLACHeader))
	d.block.channels = make([][]float32, info.Channels)
	return info, d, nil
}

func (d *flacDecoder) decode(dst [][]float32) (int, error) { return d.block.drain(dst, d.refill) }

// seek bisects the file, since every packet says where in the audio it stands.
func (d *flacDecoder) seek(frame int64) int64 {
	const closeEnough = 32 << 10
	low, high := d.start, d.in.src.end
	d.pos, d.parsed = 0, nil
	d.block.reset(0)
	for d.first.frames > 0 && high-low > closeEnough {
		middle := low + (high-low)/2
		d.in.seek(middle)
		h, skipped, ok := d.in.find(high - middle)
		at := h.number - d.first.number
		if !h.variable {
			at *= int64(d.first.frames)
		}
		if ok && at > d.pos && at <= frame {
			low, d.pos = middle+skipped, at
		} else {
			high = middle
		}
	}
	d.in.seek(low)
	return d.pos
}

// parseAhead parses the next packets, enough to occupy every processor.
func (d *flacDecoder) parseAhead() {
	processors := runtime.GOMAXPROCS(0)
	var pieces [][]byte
	for at, samples := 0, 0; samples < min(processors, 16)<<16 && len(pieces) < 1024; {
		h, b, exact := d.in.packet(at)
		pieces = append(pieces, b)
		if !exact {
			break
		}
		at, samples = at+len(b), samples+h.frames*d.info.Channels
	}
	d.parsed = make([]flacPacket, len(pieces))
	var g errgroup.Group
	g.SetLimit(processors)
	for i, b := range pieces {
		g.Go(func() error {
			d.parsed[i] = parseFLACPacket(b, d.info.Bits)
			return nil
		})
	}
	_ = g.Wait() // each packet has its own error
	for i, p := range d.parsed {
		if p.size != len(pieces[i]) {
			d.parsed = d.parsed[:i+1] // the later ones were cut in the wrong place
			break
		}
	}
}

func (d *flacDecoder) refill() error {
	head := d.in.bytes(0, 3)
	if !hasFLACSync(head) && (len(head) < 2 || hasAt(head, 0, "TAG") || d.pos == d.info.Frames) {
		if hasAt(head, 0, "fLa") {
			d.found.warn(Unread, "a second FLAC stream follows the first, and was not read")
		}
		return d.end(d.pos < d.info.Frames)
	}
	if len(d.parsed) == 0 {
		d.parseAhead()
	}
	f, size, err := d.parsed[0].frame, d.parsed[0].size, d.parsed[0].err
	d.parsed = d.parsed[1:]
	d.in.drop(size)
	switch {
	case (errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)) && len(d.in.bytes(0, 1)) == 0:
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
