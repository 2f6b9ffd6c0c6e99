package wavio

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"github.com/spectro/spectro/spectral/internal/flacframe"
	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/internal/tagtext"
)

// A flacScanner divides FLAC's audio into packets, and gives each its place in
// time. A packet does not state its size, but is followed by the header with the
// next number. Only where that fails is a packet decoded here, to learn whether
// it is sound and where it ends. Reading and seeking both go through the scanner,
// and so agree on files whose numbers jump or start again.
type flacScanner struct {
	src   *source.Source
	info  Info
	found *findings
	flacPlace
	origin int64       // the frame that the first packet says it starts at
	marks  []flacPlace // the start, and places on the way, in order

	trial   flacframe.Decoder
	samples []int32
}

// A flacPlace is the scanner's state between packets.
type flacPlace struct {
	pos, frame int64
	last       flacframe.Header // of the packet before; zero at the start
	broken     bool             // the numbers have jumped, so the header's length says nothing
}

// A flacPacket is the next stretch of audio. One that was lost has no header or bytes.
type flacPacket struct {
	start, frames int64
	header        flacframe.Header
	bytes         []byte // valid until the scanner's next call
}

func newFLACScanner(s *source.Source, info Info, found *findings) *flacScanner {
	start := flacPlace{pos: s.Pos}
	h, _ := flacframe.ParseHeader(s.Peek(flacframe.LongestHeader))
	return &flacScanner{src: s, info: info, found: found, origin: h.Start(), flacPlace: start, marks: []flacPlace{start}}
}

// seek goes to the packet that holds frame, or to the end, and returns its first frame.
func (f *flacScanner) seek(frame int64) int64 {
	i := sort.Search(len(f.marks), func(i int) bool { return f.marks[i].frame > frame })
	if mark := f.marks[i-1]; f.frame > frame || f.frame < mark.frame {
		f.flacPlace = mark
	}
	for {
		f.src.MoveTo(f.pos)
		before := f.flacPlace
		if _, ok := f.next(); !ok || f.frame > frame {
			f.flacPlace = before
			f.src.MoveTo(f.pos)
			return f.frame
		}
	}
}

// next returns the next packet, or false at the end.
func (f *flacScanner) next() (p flacPacket, ok bool) {
	// Marks cost 80 bytes for this many of the file.
	const markEvery = 256 << 10
	if f.src.Seekable() && f.pos >= f.marks[len(f.marks)-1].pos+markEvery {
		f.marks = append(f.marks, f.flacPlace)
	}
	h, ok := f.header(f.src.Peek(flacframe.LongestHeader))
	size := 0
	if ok && f.fits(h) && f.follows(f.last, h) {
		if size = f.sizeByNumbers(h); size == 0 {
			size, _ = f.try(h)
		}
	}
	if size == 0 {
		return f.recover()
	}
	return f.take(h, size), true
}

func (f *flacScanner) take(h flacframe.Header, size int) flacPacket {
	p := flacPacket{f.frame, int64(h.Frames), h, f.src.Take(size)}
	f.pos, f.frame, f.last = f.src.Pos, f.frame+p.frames, h
	return p
}

// header parses the header that starts b, and fills in what it leaves to the stream's.
func (f *flacScanner) header(b []byte) (flacframe.Header, bool) {
	h, ok := flacframe.ParseHeader(b)
	h.Rate, h.Bits = cmp.Or(h.Rate, f.info.Rate), cmp.Or(h.Bits, f.info.Bits)
	return h, ok
}

func (f *flacScanner) fits(h flacframe.Header) bool {
	return h.Rate == f.info.Rate && h.Channels == f.info.Channels
}

func (f *flacScanner) follows(h, next flacframe.Header) bool {
	return h.Frames == 0 || h.FramesUntil(next) == int64(h.Frames)
}

// sizeByNumbers returns the distance to the next header if that has the next number, and otherwise 0.
func (f *flacScanner) sizeByNumbers(h flacframe.Header) int {
	const step = 16 << 10
	for at := h.Size; at < h.MostBytes(); {
		b := f.src.Peek(at + step + flacframe.LongestHeader)
		stop := min(len(b), at+step)
		if at >= stop {
			break
		}
		for at < stop {
			n := bytes.IndexByte(b[at:stop], 0xff)
			if n < 0 {
				at = stop
				break
			}
			if at += n; flacframe.HasSync(b[at:]) {
				if next, ok := f.header(b[at:]); ok && f.fits(next) && f.follows(h, next) {
					return at
				} else if ok {
					return 0
				}
			}
			at++
		}
	}
	return 0
}

// try decodes the packet here, and returns its size, or 0 and false.
func (f *flacScanner) try(h flacframe.Header) (int, bool) {
	n := h.Frames * h.Channels
	f.samples = slices.Grow(f.samples[:0], n)[:n]
	if size, ok := f.trial.Decode(f.samples, h, f.src.Peek(h.MostBytes())); ok {
		return size, true
	}
	return 0, false
}

// recover finds the next sound packet where the expected one is not.
func (f *flacScanner) recover() (flacPacket, bool) {
	s := f.src
	head := s.Peek(10)
	cut := len(head) > 0 && head[0] == 0xff && (len(head) == 1 || flacframe.HasSync(head))
	tagged := source.HasAt(head, 0, "TAG") || source.HasAt(head, 0, "APETAGEX") || tagtext.ID3Size(head) > 0
	restart := tagged || source.HasAt(head, 0, "fLaC")
	h, size, filled := f.findSound()
	skipped := s.Pos - f.pos
	switch {
	case size == 0:
		// Written to a pipe, an update of the header lands at the end.
		const longestUpdate = 64
		f.finish(cut, !tagged && filled > longestUpdate)
		return flacPacket{}, false
	case !f.fits(h):
		f.found.warn(Unread, "after %s the FLAC audio changes to %d channels at %d Hz; that part was not read", f.length(), h.Channels, h.Rate)
		return flacPacket{}, false
	}
	missing := f.last.FramesUntil(h) - int64(f.last.Frames)
	if f.last.Frames == 0 {
		missing = h.Start()
	}
	// Silence keeps the time of what follows, if the lost bytes had room for the lost packets.
	const shortestPacket = 10
	switch {
	case missing > 0 && !restart && missing <= skipped/shortestPacket*int64(max(h.Frames, f.last.Frames)):
		p := flacPacket{start: f.frame, frames: missing}
		f.warnDamaged(f.frame)
		f.pos, f.frame, f.last = s.Pos, f.frame+missing, flacframe.Header{}
		return p, true
	case missing > 0 && !restart:
		f.broken = true
		f.found.warn(Recovered, "FLAC packets are missing after %s; what follows them was joined on", f.length())
	case missing != 0:
		f.broken = true
		f.found.warn(Recovered, "the file is several FLAC streams joined, the second after %s; all were read", f.length())
	default:
		f.found.warn(Recovered, "tags or other bytes stand inside the FLAC audio, after %s; they were skipped", f.length())
	}
	return f.take(h, size), true
}

// findSound moves to the next packet that decodes, or to the end, where the size is 0.
// It counts the bytes on the way that are not zero.
func (f *flacScanner) findSound() (h flacframe.Header, size int, filled int64) {
	for s := f.src; !s.AtEnd(); {
		if h, ok := f.header(s.Peek(flacframe.LongestHeader)); ok {
			if size, ok := f.try(h); ok {
				return h, size, filled
			}
		}
		b := s.Peek(4096)
		if n := bytes.IndexByte(b[1:], 0xff); n >= 0 {
			b = b[:1+n]
		}
		filled += int64(len(b) - bytes.Count(b, []byte{0}))
		s.Skip(int64(len(b)))
	}
	return h, 0, filled
}

// finish compares the audio that was there with the header's length.
func (f *flacScanner) finish(cut, junk bool) {
	declared := f.info.Frames
	if f.broken {
		declared = -1
	}
	switch {
	case f.src.Err != nil || f.frame == declared && !cut:
	case !cut && f.origin > 0 && f.frame+f.origin == declared:
		f.found.warn(Inconsistent, "the header counts %s that were cut from the start; the rest was read", describeLength(f.origin, f.info.Rate))
	case cut || f.frame < declared || f.src.Shrunk || junk && declared < 0:
		f.found.warn(Truncated, "the recording is cut short or damaged after %s", f.length())
	case declared >= 0:
		f.found.warn(Inconsistent, "the header declares %d frames, but there are %d; all were read", declared, f.frame)
	}
}

func (f *flacScanner) warnDamaged(frame int64) {
	f.found.warn(Recovered, "damaged FLAC packets were read as silence, the first after %s", describeLength(frame, f.info.Rate))
}

func (f *flacScanner) length() string { return describeLength(f.frame, f.info.Rate) }
