package wavio

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/internal/tagtext"
)

// wavContainer names the member of the WAV family that starts with head, if any.
func wavContainer(head []byte) string {
	if source.HasAt(head, 0, "riff\x2e\x91\xcf\x11\xa5\xd6\x28\xdb") {
		return "Wave64"
	}
	for _, name := range []string{"RIFF", "RIFX", "RF64", "BW64"} {
		if source.HasAt(head, 0, name) && source.HasAt(head, 8, "WAVE") {
			return name
		}
	}
	return ""
}

// unknownSize stands for a chunk that runs to the end of the input. It is
// larger than any file, and small enough to add an offset to.
const unknownSize = math.MaxInt64 / 4

// A chunkWalker steps through the chunks of a RIFF-like container.
type chunkWalker struct {
	src    *source.Source
	order  binary.ByteOrder
	wave64 bool  // identifiers of 16 bytes, sizes of 8, and chunks aligned to 8
	start  int64 // where the container starts
	end    int64 // where its header says that it ends, which is often wrong
	ds64   int64 // the audio's size according to RF64's ds64 chunk
}

func newChunkWalker(s *source.Source, container string) *chunkWalker {
	w := &chunkWalker{src: s, order: binary.LittleEndian, wave64: container == "Wave64", start: s.Pos, ds64: unknownSize}
	if container == "RIFX" {
		w.order = binary.BigEndian
	}
	_, size, _ := w.next()
	w.end = s.Pos + size
	if w.wave64 {
		s.Skip(16)
	} else {
		s.Skip(4)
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
	return w.parse(w.src.Take(w.headerSize()))
}

// body returns the start of the body that lies ahead, without consuming it.
func (w *chunkWalker) body(size int64) []byte { return w.src.Peek(int(min(size, tagtext.MostParsed))) }

func (w *chunkWalker) readDS64(size int64) {
	if b := w.body(size); len(b) >= 16 {
		w.end = w.start + 8 + int64(min(w.order.Uint64(b), unknownSize))
		w.ds64 = int64(min(w.order.Uint64(b[8:]), unknownSize))
	}
}

// padding returns how many bytes should follow a body of the given size.
func (w *chunkWalker) padding(size int64) int {
	if w.wave64 {
		return int(-size & 7)
	}
	return int(size % 2)
}

// align passes the padding after a body of the given size. It reports false
// when the writer left the padding out.
func (w *chunkWalker) align(size int64) bool {
	pad := w.padding(size)
	if pad > 0 && w.structureAt(0) && !w.structureAt(pad) {
		return false
	}
	w.src.Skip(int64(pad))
	return true
}

var commonChunks = []string{
	"fmt ", "data", "fact", "LIST", "JUNK", "junk", "PAD ", "FLLR", "PEAK", "bext", "iXML", "axml",
	"cue ", "smpl", "inst", "acid", "cart", "id3 ", "ID3 ", "guan", "wamd", "_PMX", "auxi", "kiwi", markChunk,
}

// chunkAt tells a chunk header, offset bytes ahead, from samples. Samples spell
// four letters now and then, but seldom follow them with a size that fits.
func (w *chunkWalker) chunkAt(offset int) bool {
	id, size, ok := w.parse(w.ahead(offset, w.headerSize()))
	switch {
	case !ok || !printable(id):
		return false
	case slices.Contains(commonChunks, id) || size < 1<<26 && w.src.Pos+int64(offset)+size < w.end:
		return true
	case size > tailBytes:
		return false
	}
	// The container's size does not count it, so it must end the input or lead to another.
	after := w.ahead(offset+w.headerSize()+int(size)-1, 1+w.padding(size)+w.headerSize())
	id, _, ok = w.parse(after[min(len(after), 1+w.padding(size)):])
	return ok && slices.Contains(commonChunks, id) || len(after) > 0 && len(after) <= 1+w.padding(size)
}

// ahead returns up to n bytes from offset on.
func (w *chunkWalker) ahead(offset, n int) []byte {
	b := w.src.Peek(offset + n)
	return b[min(offset, len(b)):]
}

// structureAt reports whether a chunk, a header or a tag starts offset bytes ahead.
func (w *chunkWalker) structureAt(offset int) bool {
	b := w.ahead(offset, id3v1Size+1)
	return isSignature(b) || isID3v1(b) || w.chunkAt(offset)
}

func printable(s string) bool {
	for _, c := range []byte(s) {
		if (c < ' ' || c > '~') && c != '\n' && c != '\r' && c != '\t' {
			return false
		}
	}
	return true
}
