package wavio

import (
	"encoding/binary"
	"math"
	"slices"
)

// wavContainer names the member of the WAV family that starts with head, if any.
func wavContainer(head []byte) string {
	if hasAt(head, 0, "riff\x2e\x91\xcf\x11\xa5\xd6\x28\xdb") {
		return "Wave64"
	}
	for _, name := range []string{"RIFF", "RIFX", "RF64", "BW64"} {
		if hasAt(head, 0, name) && hasAt(head, 8, "WAVE") {
			return name
		}
	}
	return ""
}

const (
	// unknownSize stands for a chunk that runs to the end of the input. It is
	// larger than any file, and small enough to add an offset to.
	unknownSize = math.MaxInt64 / 4
	// maxParsedChunk bounds how much of a chunk other than the audio is held in memory.
	maxParsedChunk = 1 << 20
)

// A chunkWalker steps through the chunks of a RIFF-like container.
type chunkWalker struct {
	src    *source
	order  binary.ByteOrder
	wave64 bool  // identifiers of 16 bytes, sizes of 8, and chunks aligned to 8
	start  int64 // where the container starts
	end    int64 // where its header says that it ends, which is often wrong
}

func newChunkWalker(s *source, container string) *chunkWalker {
	w := &chunkWalker{src: s, order: binary.LittleEndian, wave64: container == "Wave64", start: s.pos}
	if container == "RIFX" {
		w.order = binary.BigEndian
	}
	_, size, _ := w.next()
	w.end = s.pos + size
	if w.wave64 {
		s.skip(16)
	} else {
		s.skip(4)
	}
	return w
}

func (w *chunkWalker) headerSize() int {
	if w.wave64 {
		return 24
	}
	return 8
}

// parse decodes the chunk header at the start of b. The size is that of the body.
func (w *chunkWalker) parse(b []byte) (id string, size int64, ok bool) {
	switch {
	case len(b) < w.headerSize():
		return "", 0, false
	case w.wave64:
		size = max(0, int64(min(w.order.Uint64(b[16:]), unknownSize+24))-24)
	default:
		if size = int64(w.order.Uint32(b[4:])); size == math.MaxUint32 {
			size = unknownSize
		}
	}
	return string(b[:4]), size, true
}

// next consumes a chunk header.
func (w *chunkWalker) next() (id string, size int64, ok bool) {
	var b [24]byte
	return w.parse(w.src.read(b[:w.headerSize()]))
}

// body consumes a chunk's body and returns its start.
func (w *chunkWalker) body(size int64) []byte {
	b := w.src.take(min(size, maxParsedChunk))
	w.src.skip(size - int64(len(b)))
	return b
}

// align passes the padding after a body of the given size. It reports false
// when the writer left the padding out.
func (w *chunkWalker) align(size int64) bool {
	switch {
	case w.wave64:
		w.src.skip(-size & 7)
	case size%2 == 1:
		if b := w.src.peek(9); w.isChunk(b) && !w.isChunk(b[1:]) {
			return false
		}
		w.src.skip(1)
	}
	return true
}

var commonChunks = []string{
	"fmt ", "data", "fact", "LIST", "JUNK", "junk", "PAD ", "FLLR", "PEAK", "bext", "iXML", "axml",
	"cue ", "smpl", "inst", "acid", "cart", "id3 ", "ID3 ", "guan", "wamd", "_PMX",
}

// isChunk tells a chunk header at the start of b from samples. Samples spell
// four letters now and then, but seldom follow them with a size that fits.
func (w *chunkWalker) isChunk(b []byte) bool {
	id, size, ok := w.parse(b)
	if !ok {
		return false
	}
	if slices.Contains(commonChunks, id) {
		return true
	}
	for _, c := range b[:4] {
		if c < ' ' || c > '~' {
			return false
		}
	}
	const largest = 1 << 26
	return size < largest && w.src.pos+size < w.end
}

// atChunk reports whether a chunk starts here.
func (w *chunkWalker) atChunk() bool { return w.isChunk(w.src.peek(w.headerSize())) }

// atEnd reports whether only an ID3 or APE tag, or zeros that round the file's size up, remain.
func (w *chunkWalker) atEnd() bool {
	b := w.src.peek(peekLimit)
	if hasAt(b, 0, "TAG") && len(b) <= 355 || hasAt(b, 0, "ID3") || hasAt(b, 0, "APETAGEX") {
		return true
	}
	return len(b) < w.headerSize() || len(b) <= 4096 && slices.Max(b) == 0
}
