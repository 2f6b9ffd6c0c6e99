package wavio

import (
	"encoding/binary"
	"fmt"

	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/internal/tagtext"
)

// A run is audio with nothing else in between. Most files have one, of the size that their header says.
// That size is believed unless more audio follows it, the input ends first, or a header or a tag
// stands in its last tailBytes. A run of unknown size ends at the first header or tag. These rules
// need only a bounded look ahead, so a file and a pipe give the same audio.
type audioRun struct {
	start, end int64 // end is provisional until settled
	declared   int64 // the header's size, or unknownSize
	settled    bool
	searched   int64 // no signature starts before here
	mayPad     bool  // an odd size is followed by a pad byte that nothing announces
	zeros      int64 // bytes at the start that were consumed to see what follows them
}

const (
	tailBytes = 64 << 10
	// mostPadding is how many zeros after the audio only round the file's size up.
	mostPadding = 4096
)

func (f *wavFile) startRun(size int64) {
	pos, declared := f.src.Pos, min(size, unknownSize)
	f.run = audioRun{start: pos, end: pos + declared, declared: declared, searched: pos, mayPad: size == placeholderSize}
}

// read implements wavAudio for a pipe.
func (f *wavFile) read(n int) []byte {
	for !f.done {
		if r := &f.run; r.zeros > 0 {
			n = int(min(int64(n), r.zeros))
			r.zeros -= int64(n)
			return make([]byte, n)
		}
		if m := f.ahead(n); m > 0 {
			return f.src.Take(m)
		}
		f.nextRun()
	}
	return nil
}

// seek is never called on a pipe.
func (f *wavFile) seek(int64) int64 { return 0 }

// measure walks a whole file, and returns where its audio is.
func (f *wavFile) measure() *wavIndex {
	s := f.src
	index := &wavIndex{src: s, format: f.format, found: f.found}
	for ; !f.done; f.nextRun() {
		if r := f.run; r.declared != unknownSize {
			s.Skip(min(r.end, s.Size) - tailBytes - s.Pos)
		}
		for n := f.ahead(256 << 10); n > 0; n = f.ahead(256 << 10) {
			s.Take(n)
		}
		index.add(f.run.start, s.Pos-f.run.start)
	}
	return index
}

// ahead returns how many of the next n bytes belong to the run.
func (f *wavFile) ahead(n int) int {
	for s, r := f.src, &f.run; ; {
		if r.settled {
			return len(s.Peek(int(min(int64(n), r.end-s.Pos))))
		}
		// A last byte may be a pad, and an ID3v1 tag is known by its distance from the end.
		const beyond = id3v1Size + 1
		left := r.end - s.Pos
		span := int(min(int64(n), left))
		have := len(s.Peek(span + beyond))
		ended := have < span+beyond
		if ended {
			span = int(min(int64(have), left))
		}
		switch at := f.findEnd(int(min(int64(span)+1, left)), ended); {
		case at >= 0:
			r.mayPad = true
			f.settle(at)
		case ended && int64(have) < left:
			f.settle(have)
			f.checkEarlyEnd()
		case int64(span) < left:
			return n
		case f.audioGoesOn(span):
			f.warnStale()
			r.end, r.declared = unknownSize, unknownSize
		default:
			r.settled = true
		}
	}
}

// findEnd returns where in the next span bytes a header or a tag ends the run, or -1.
func (f *wavFile) findEnd(span int, ended bool) int {
	s, r := f.src, &f.run
	from := int(max(0, r.searched-s.Pos))
	r.searched = max(r.searched, s.Pos+int64(span))
	for {
		at := findSignature(s.Peek(span+longestSignature), from, span)
		if at < 0 {
			break
		}
		if r.declared == unknownSize || r.end-s.Pos-int64(at) <= tailBytes || len(s.Peek(at+tailBytes+1)) <= at+tailBytes {
			return at
		}
		from = at + 1
	}
	if b := s.Peek(span + id3v1Size + 1); ended && len(b) >= id3v1Size && len(b)-id3v1Size < span && isID3v1(b[len(b)-id3v1Size:]) {
		return len(b) - id3v1Size
	}
	return -1
}

// settle ends the run n bytes ahead. As a sample, a pad byte would be a click at full scale.
func (f *wavFile) settle(n int) {
	s, r := f.src, &f.run
	r.end, r.settled = s.Pos+int64(n), true
	if r.mayPad && f.format.blockSize == 1 && n > 0 && (r.end-r.start)%2 == 0 && s.Peek(n)[n-1] == 0 {
		r.end--
	}
}

// checkEarlyEnd warns if the input has ended where a recording does not.
func (f *wavFile) checkEarlyEnd() {
	r := f.run
	size := r.end - r.start
	partial := size % int64(f.format.blockSize)
	if padded := partial == 1 && size%2 == 0; r.declared == unknownSize && partial > 0 && !padded && f.format.blockFrames == 1 {
		f.found.warn(Truncated, "the recording is cut short inside a frame, after %s", f.length(size))
	}
}

// length describes the audio up to size bytes into this run.
func (f *wavFile) length(size int64) string {
	return describeLength(f.frames+f.format.frames(size), f.format.Rate)
}

// audioGoesOn reports whether samples follow the run's declared end, which is offset bytes ahead.
func (f *wavFile) audioGoesOn(offset int) bool {
	w := f.chunks
	if w.structureAt(offset) || w.structureAt(offset+w.padding(f.run.declared)) {
		return false
	}
	b := w.ahead(offset, mostPadding+1)
	zeros := leadingZeros(b)
	switch {
	case len(b) < w.headerSize() || zeros == len(b) && zeros <= mostPadding:
		return false
	case zeros > mostPadding:
		// Whether these are silence or room that a recorder reserved shows only after them.
		return f.run.declared == 0 || f.run.declared%int64(f.format.blockSize) != 0
	case f.format.Encoding.width() != 1 && len(b) >= 32 && printable(string(b[:min(len(b), 256)])):
		return false
	}
	return zeros == 0 || !w.structureAt(offset+zeros)
}

func (f *wavFile) warnStale() {
	if f.run.declared == 0 {
		f.recover("the header says there is no audio, as when a recorder loses power; all that follows it was read")
		return
	}
	f.recover(fmt.Sprintf("more audio follows the %s that the header declares, as when a recorder stops before it updates the header; all was read",
		f.length(f.run.declared)))
}

// nextRun goes from the end of a run to the start of the next, or to the end of the audio.
func (f *wavFile) nextRun() {
	s, r := f.src, f.run
	size := r.end - r.start
	if short := r.declared != unknownSize && f.format.frames(size) < f.format.frames(r.declared); short && len(s.Peek(2)) < 2 {
		f.found.warn(Truncated, "the recording is cut short: it has %s of the %s that the header declares", f.length(size), f.length(r.declared))
		f.done = true
		return
	} else if short {
		f.recover(fmt.Sprintf("the header declares %s, but a tag or another header follows the first %s", f.length(r.declared), f.length(size)))
	}
	if r.declared == size && size%int64(f.format.blockSize) == 0 && leadingZeros(s.Peek(mostPadding+1)) > mostPadding && f.passZeros() {
		return
	}
	f.frames += f.format.frames(size)
	if r.declared == size {
		f.chunks.align(size)
	}
	f.done = !f.passStructure(r.declared == unknownSize)
}

// passZeros consumes the many zeros after a declared end, and reports whether they start another run.
func (f *wavFile) passZeros() bool {
	s, start, block := f.src, f.src.Pos, f.format.blockSize
	for n := block; n >= block; {
		n = leadingZeros(s.Peek(256 << 10))
		s.Take(n - n%block)
	}
	if rest := leadingZeros(s.Peek(block)); len(s.Peek(rest+1)) == rest || f.chunks.structureAt(rest) {
		f.found.warn(Unread, "%d bytes of zeros follow the audio that the header declares, and were not read", s.Pos-start)
		return false
	}
	f.warnStale()
	f.frames += f.format.frames(f.run.declared)
	f.startRun(unknownSize)
	f.run.start, f.run.zeros = start, s.Pos-start
	return true
}

// passStructure consumes chunks, tags and headers, and reports whether it has started another run.
// After a run of unknown size, whatever is none of those is more audio.
func (f *wavFile) passStructure(open bool) bool {
	s := f.src
	for {
		head := s.Peek(32)
		switch container := wavContainer(head); {
		case container != "":
			f.chunks, open = newChunkWalker(s, container), false
			f.joined = f.frames > 0
			f.repeated = true
		case tagtext.ID3Size(head) > 0:
			tagtext.SkipID3(s, f.found.metadata.Add)
		case source.HasAt(head, 0, "APETAGEX") && len(head) == 32:
			// A header gives the size of what follows it, and a footer ends the tag.
			const isHeader = 1 << 29
			size := int64(32)
			if binary.LittleEndian.Uint32(head[20:])&isHeader != 0 {
				size += int64(binary.LittleEndian.Uint32(head[12:]))
			}
			s.Skip(size)
		case source.HasAt(head, 0, "TAG") && (s.Has(id3v1Size, "RIFF") || len(s.Peek(356)) < 356):
			s.Skip(id3v1Size)
			if len(s.Peek(228)) < 228 && !s.Has(0, "RIFF") {
				return false // the rest of an extended one
			}
		case f.chunks.chunkAt(0):
			if started, ok := f.passChunk(); started || !ok {
				return started
			}
		default:
			if started, ok := f.passOther(open); started || !ok {
				return started
			}
		}
	}
}

const repeatedHeader = "the WAV header is repeated inside the file, as when files are joined or written to a pipe; all the audio was read"

// passChunk consumes a chunk after the first audio. It reports whether that starts a run, or else whether to go on.
func (f *wavFile) passChunk() (started, ok bool) {
	s := f.src
	id, size, _ := f.chunks.next()
	switch {
	case id == "data" && f.repeated && f.run.declared == unknownSize && len(s.Peek(2)) < 2:
		// In a pipe, the header that was meant to replace the first lands at the end.
		f.recover(repeatedHeader)
		return false, false
	case id == "data" && (size > 0 || !s.AtEnd()):
		if f.repeated {
			f.recover(repeatedHeader)
		} else if f.frames > 0 {
			f.recover("the audio is in several chunks; all were read")
		}
		f.startRun(f.audioSize(size))
		return true, true
	case id == "fmt ":
		if format, err := parseFormat(f.chunks.body(size), f.chunks.order, f.found); err != nil || !format.same(f.format) {
			f.found.warn(Unread, "after %s a header with another format follows; that part was not read", describeLength(f.frames, f.format.Rate))
			return false, false
		}
	default:
		f.otherChunk(id, size)
	}
	if !s.Skip(size) {
		f.warnCutAfterAudio()
		return false, false
	}
	f.chunks.align(size)
	return false, true
}

// passOther deals with bytes that are no structure. Its results are passChunk's.
func (f *wavFile) passOther(open bool) (started, ok bool) {
	s := f.src
	b := s.Peek(mostPadding + 1)
	zeros, rest := leadingZeros(b), len(b)
	switch {
	case zeros > 0 && zeros < rest && f.chunks.structureAt(zeros):
		s.Skip(int64(zeros))
		return false, true
	case rest < f.chunks.headerSize() || zeros == rest && (rest <= mostPadding || !open):
		// A wrong container size alone is common. It counts with part of a chunk's header, or where audio comes in many chunks.
		short := rest <= mostPadding && f.chunks.end < unknownSize && f.chunks.end-s.Pos-int64(rest) > 8 && !open && !f.joined
		if several := f.frames > f.format.frames(f.run.end-f.run.start); short && (several || zeros < rest) {
			f.warnCutAfterAudio()
		}
	case open:
		f.recover("tags stand inside the audio; they were skipped")
		// One that came in the middle of a frame spoils only that frame. With frames of an odd size, the rest may be a pad byte.
		if block := int64(f.format.blockSize); block%2 == 0 && f.format.blockFrames == 1 {
			s.Skip((block - (f.run.end-f.run.start)%block) % block)
		}
		f.startRun(unknownSize)
		return true, true
	default:
		f.found.warn(Unread, "bytes that are neither audio nor a chunk follow the %s of audio, and were not read", describeLength(f.frames, f.format.Rate))
	}
	return false, false
}

func (f *wavFile) warnCutAfterAudio() {
	f.found.warn(Truncated, "the file is cut short in what follows its %s of audio", describeLength(f.frames, f.format.Rate))
}
