package wavio

import (
	"bytes"
	"fmt"
)

// maxHeldAudio bounds the audio kept in memory when a pipe gives it before its format.
const maxHeldAudio = 64 << 20

// A wavFile is the structure of a WAV file, and the reader of its audio's bytes.
type wavFile struct {
	chunks   *chunkWalker
	found    *findings
	format   *wavFormat
	ds64Size int64 // the audio's size according to RF64's ds64 chunk

	audio    *source // the file itself, or a copy of audio that came too early
	start    int64   // of the audio in that source
	size     int64   // of the audio in bytes, or unknownSize
	declared int64   // size as the header has it
	finished bool    // the audio's end and what follows it were examined

	// padsStream marks a header like SoX's in a pipe, whose audio is followed by
	// a pad byte if its size is odd.
	padsStream bool
}

func openWAV(s *source, container string, found *findings) (Info, decoder, error) {
	f := &wavFile{chunks: newChunkWalker(s, container), found: found, ds64Size: unknownSize}
	if err := f.findAudio(); err != nil {
		return Info{}, nil, err
	}
	if f.audio.seeker != nil {
		f.size = min(f.size, f.audio.end-f.start)
		if !f.finished {
			if f.size > 0 {
				s.seek(f.start + f.size - 1)
				if f.endsInPad(s.read(make([]byte, 1))) {
					f.size--
				}
			}
			f.finish()
		}
		f.audio.seek(f.start)
	}
	info := f.format.Info
	info.Container, info.Frames = container, -1
	if f.size != unknownSize {
		info.Frames = f.format.frames(f.size)
	}
	if info.Encoding.width() == 0 {
		return info, newADPCMDecoder(f), nil
	}
	return info, newPCMDecoder(f), nil
}

// findAudio walks the chunks until it has both the format and the audio's place.
func (f *wavFile) findAudio() error {
	s := f.chunks.src
	for f.format == nil || f.audio == nil {
		id, size, ok := f.chunks.next()
		switch {
		case !ok && f.format == nil:
			return invalid("it ends after %d bytes with no format (fmt) chunk", s.pos)
		case !ok:
			return invalid("it ends after %d bytes with no audio (data) chunk", s.pos)
		case id == "\x00\x00\x00\x00" && size == 0 && allZero(s.peek(peekLimit), peekLimit):
			return invalid("its header gives way to zeros at byte %d, before any audio", s.pos)
		case id == "data" && f.audio == nil:
			f.audio, f.start = s, s.pos
			f.declared = f.audioSize(size)
			f.size, size = f.declared, f.declared
			if f.format != nil {
				return nil
			}
			if err := f.passEarlyAudio(); err != nil {
				return err
			}
		case id == "fmt " && f.format == nil:
			var err error
			if f.format, err = parseFormat(f.chunks.body(size), f.chunks.order, f.found); err != nil {
				return err
			}
		case id == "ds64":
			if b := f.chunks.body(size); len(b) >= 16 {
				f.chunks.end = f.chunks.start + 8 + int64(min(f.chunks.order.Uint64(b), unknownSize))
				f.ds64Size = int64(min(f.chunks.order.Uint64(b[8:]), unknownSize))
			}
		default:
			f.otherChunk(id, size)
		}
		if !f.chunks.align(size) {
			f.found.warn(Recovered, "a chunk of odd size lacks its pad byte; the audio after it was found")
		}
	}
	f.readTrailer()
	return nil
}

func allZero(b []byte, n int) bool { return bytes.Count(b, []byte{0}) == n }

// audioSize interprets the size field of the data chunk, whose header was just read.
func (f *wavFile) audioSize(size int64) int64 {
	w, s := f.chunks, f.chunks.src
	const wrap = 1 << 32
	switch {
	case f.ds64Size == 0 && size == unknownSize && w.end == w.start+8:
		// RF64 written to a pipe, with nothing in its ds64 chunk.
	case f.ds64Size != unknownSize && (size == unknownSize || f.ds64Size > size):
		size = f.ds64Size
	case w.wave64 || size == unknownSize:
	case isPlaceholder(size) && (w.end <= s.pos+size+1 || w.end > unknownSize):
		// A real size of about 2 GiB with chunks after it does not come here.
		f.padsStream = true
		return unknownSize
	case s.seeker != nil && s.end-w.end >= wrap && (s.end-w.end)%wrap == 0 && size > 0:
		f.found.warn(Recovered, "the header's sizes overflowed at 4 GiB; the file's own size was used")
		size += (s.end - s.pos - size) / wrap * wrap
		w.end = s.end
	}
	if size == 0 && !w.atChunk() && !w.atEnd() {
		f.found.warn(Recovered, "the header says there is no audio, as when a recorder loses power; all that follows it was read")
		return unknownSize
	}
	return size
}

// isPlaceholder recognises the sizes, just under or at 2 or 4 GiB, that programs
// write to a pipe before they know the length.
func isPlaceholder(size int64) bool {
	const slack = 1 << 17
	return size > 1<<31-slack && size <= 1<<31 || size > 1<<32-slack
}

// passEarlyAudio moves past audio that precedes its format, so that it can be read later.
func (f *wavFile) passEarlyAudio() error {
	s := f.chunks.src
	f.found.warn(Recovered, "the audio stands before its format chunk")
	f.finished = true
	switch {
	case s.seeker != nil:
		s.skip(f.size)
	case f.size <= maxHeldAudio:
		f.audio, f.start = newSource(bytes.NewReader(s.take(f.size))), 0
	default:
		return invalid("the audio stands before its format chunk; read it from a file, not a pipe")
	}
	return nil
}

// read fills p with audio, or as much of it as remains, and returns the filled part.
func (f *wavFile) read(p []byte) []byte {
	left := max(0, f.start+f.size-f.audio.pos)
	b := f.audio.read(p[:min(int64(len(p)), left)])
	if f.finished {
		return b
	}
	size := f.audio.pos - f.start
	if f.endsInPad(b) {
		b, size = b[:len(b)-1], size-1
	}
	if len(b) < len(p) {
		f.size = size
		f.finish()
	}
	return b
}

// endsInPad reports whether b, which was just read, ends the input with a pad byte
// that has the size of a frame. As a sample it would be a click at full scale.
func (f *wavFile) endsInPad(b []byte) bool {
	return f.padsStream && f.format.blockSize == 1 && bytes.HasSuffix(b, []byte{0}) &&
		(f.audio.pos-f.start)%2 == 0 && len(f.audio.peek(1)) == 0
}

// seek goes to the start of the block that holds frame, or of the last block, and returns its first frame.
func (f *wavFile) seek(frame int64) int64 {
	size, frames := int64(f.format.blockSize), int64(f.format.blockFrames)
	blocks := min(frame/frames, f.size/size)
	f.audio.seek(f.start + blocks*size)
	return blocks * frames
}

// finish compares the audio that was there with what the header declared, and
// reads on from its end.
func (f *wavFile) finish() {
	f.finished = true
	partial := f.size % int64(f.format.blockSize)
	padded := partial == 1 && f.size%2 == 0
	switch {
	case f.declared == f.size:
		f.chunks.align(f.size)
		if !f.chunks.atChunk() && !f.chunks.atEnd() {
			f.found.warn(Unread, "more data follows the %s that the header declares, and was not read; the recorder may have stopped before it updated the header",
				f.length(f.size))
		}
		f.readTrailer()
	case f.declared != unknownSize:
		if f.format.frames(f.size) < f.format.frames(f.declared) {
			f.found.warn(Truncated, "the recording is cut short: it has %s of the %s that the header declares",
				f.length(f.size), f.length(f.declared))
		}
	case partial > 0 && !padded && f.format.blockFrames == 1:
		f.found.warn(Truncated, "the recording is cut short inside a frame, after %s", f.length(f.size))
	}
}

func (f *wavFile) length(size int64) string {
	return describeLength(f.format.frames(size), f.format.Rate)
}

func describeLength(frames int64, rate int) string {
	return fmt.Sprintf("%d frames (%.3f s)", frames, float64(frames)/float64(rate))
}

// readTrailer collects the tags that follow the audio.
func (f *wavFile) readTrailer() {
	for f.chunks.atChunk() {
		id, size, _ := f.chunks.next()
		if id == "data" && size > 0 {
			f.found.warn(Unread, "the file has a second audio chunk, which was not read")
		}
		f.otherChunk(id, size)
		f.chunks.align(size)
	}
}

func (f *wavFile) otherChunk(id string, size int64) {
	switch id {
	case "LIST":
		f.found.addInfoTags(f.chunks.body(size), f.chunks.order)
	case "bext":
		f.found.addBroadcastTags(f.chunks.body(size))
	case "guan":
		f.found.addGuanoTags(f.chunks.body(size))
	default:
		f.chunks.src.skip(size)
	}
}
