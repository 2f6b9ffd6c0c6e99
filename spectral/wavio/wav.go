package wavio

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/internal/source"
)

// maxHeldAudio bounds the audio kept in memory when a pipe gives it before its format.
const maxHeldAudio = 64 << 20

// A wavFile walks the structure of a WAV file, and finds its runs of audio.
type wavFile struct {
	src    *source.Source
	chunks *chunkWalker
	found  *findings
	format *wavFormat
	run    audioRun
	frames int64 // in the runs before this one

	recovered bool // the audio is not where the header says, and that was reported
	repeated  bool // another header was met
	joined    bool // another file's header has followed some audio
	done      bool
}

// wavAudio is the bytes of a file's audio.
type wavAudio interface {
	// read returns up to n bytes, a multiple of the block size, from one run.
	// Only a run's end may be a part of a block. It returns none at the end.
	read(n int) []byte
	seek(frame int64) int64
}

func openWAV(s *source.Source, container string, found *findings) (Info, pcm.Stream, error) {
	f := &wavFile{src: s, chunks: newChunkWalker(s, container), found: found}
	index, err := f.findAudio()
	if err != nil {
		return Info{}, nil, err
	}
	info := f.format.Info
	info.Container, info.Frames = container, -1
	found.metadata.Speakers, found.metadata.Ambisonic = f.format.speakers, f.format.ambisonic
	if index == nil && s.Seekable() {
		index = f.measure()
	}
	var audio wavAudio = f
	if index != nil {
		audio, info.Frames = index, index.frames
		index.seek(0)
	} else if f.run.declared > 0 && f.run.declared != unknownSize {
		info.Frames = f.format.frames(f.run.declared)
		info.TagsFollow = f.chunks.end < unknownSize && f.chunks.end > f.run.end+8
	}
	if info.Encoding.width() == 0 {
		return info, &adpcmDecoder{audio: audio, format: f.format, found: found}, nil
	}
	found.samples.Format = f.format.samples
	return info, pcmDecoder{audio, &found.samples, f.format.blockSize}, nil
}

// findAudio walks the chunks until it has both the format and the audio's start.
// If the audio comes first, it returns the index of that.
func (f *wavFile) findAudio() (*wavIndex, error) {
	s := f.src
	var early *source.Source
	var start, size int64
	for f.format == nil || early == nil {
		id, n, ok := f.chunks.next()
		switch {
		case !ok && f.format == nil:
			return nil, invalid("it ends after %d bytes with no format (fmt) chunk", s.Pos)
		case !ok:
			return nil, invalid("it ends after %d bytes with no audio (data) chunk", s.Pos)
		case id == "\x00\x00\x00\x00" && n == 0 && leadingZeros(s.Peek(8192)) == 8192:
			return nil, invalid("its header gives way to zeros at byte %d, before any audio", s.Pos)
		case id == "data" && f.format != nil:
			f.startRun(f.audioSize(n))
			return nil, nil
		case id == "data" && early == nil:
			early, start, size = s, s.Pos, f.audioSize(n)
			if n = size; !s.Seekable() && size > maxHeldAudio {
				return nil, invalid("the audio stands before its format chunk; read it from a file, not a pipe")
			} else if !s.Seekable() {
				early, start = source.New(bytes.NewReader(slices.Clone(s.Peek(int(size))))), 0
			}
			f.found.warn(Recovered, "the audio stands before its format chunk")
		case id == "fmt " && f.format == nil:
			var err error
			if f.format, err = parseFormat(f.chunks.body(n), f.chunks.order, f.found); err != nil {
				return nil, err
			}
		default:
			f.otherChunk(id, n)
		}
		if s.Skip(n); !f.chunks.align(n) {
			f.found.warn(Recovered, "a chunk of odd size lacks its pad byte; the audio after it was found")
		}
	}
	for f.chunks.chunkAt(0) {
		id, n, _ := f.chunks.next()
		f.otherChunk(id, n)
		s.Skip(n)
		f.chunks.align(n)
	}
	index := &wavIndex{src: early, format: f.format, found: f.found}
	index.add(start, size)
	return index, nil
}

// otherChunk takes what it can from the body that lies ahead.
func (f *wavFile) otherChunk(id string, size int64) {
	if id == markChunk {
		f.found.marked = f.found.marked || f.run.start == 0
	} else if id == "ds64" {
		f.chunks.readDS64(size)
	} else if read := tagReaders[id]; read != nil && !f.joined {
		read(&f.found.metadata, f.chunks.body(size), f.chunks.order)
	}
}

// audioSize interprets the size field of the data chunk, whose header was just read.
func (f *wavFile) audioSize(size int64) int64 {
	w, s := f.chunks, f.src
	const wrap = 1 << 32
	switch {
	case w.ds64 == 0 && size == unknownSize && w.end == w.start+8:
		// RF64 written to a pipe, with nothing in its ds64 chunk.
	case w.ds64 != unknownSize && (size == unknownSize || w.ds64 > size):
		size = w.ds64
	case w.wave64 || size == unknownSize:
	case f.isPlaceholder(size) && (w.end <= s.Pos+size+1 || w.end > unknownSize):
		// A real size of about 2 GiB with chunks after it does not come here.
		return placeholderSize
	case s.Size-w.end >= wrap && (s.Size-w.end)%wrap == 0 && size > 0:
		f.recover("the header's sizes overflowed at 4 GiB; the file's own size was used")
		size += (s.Size - s.Pos - size) / wrap * wrap
		w.end = s.Size
	}
	return size
}

// placeholderSize is an unknown size that SoX may have written, whose audio is followed by a pad byte if it is odd.
const placeholderSize = unknownSize + 1

// isPlaceholder recognises the sizes that programs write to a pipe before they know the length.
// Any other size is a claim, so that a large file that was cut short is noticed.
func (f *wavFile) isPlaceholder(size int64) bool {
	block, header := int64(1), f.src.Pos-f.chunks.start
	if f.format != nil {
		block = int64(f.format.blockSize)
	}
	for _, limit := range []int64{0x7fff0000, 0x7ffff000, math.MaxInt32, 1 << 31, math.MaxUint32 - 1, math.MaxUint32} {
		// The limit may be meant for the audio, for the RIFF chunk or for the file.
		for _, most := range []int64{limit, limit - header + 8, limit - header} {
			if size == most || size == most-most%block {
				return true
			}
		}
	}
	return false
}

// recover reports the first way in which the audio is not where the header says.
func (f *wavFile) recover(text string) {
	if !f.recovered {
		f.recovered = true
		f.found.warn(Recovered, "%s", text)
	}
}

func describeLength(frames int64, rate int) string {
	return fmt.Sprintf("%d frames (%.3f s)", frames, float64(frames)/float64(rate))
}

func leadingZeros(b []byte) int { return len(b) - len(bytes.TrimLeft(b, "\x00")) }
