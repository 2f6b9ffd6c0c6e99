package audio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/internal/tagtext"
	"github.com/spectro/spectro/spectral/wavio"
)

var aiffTags = map[string]string{"NAME": "title", "AUTH": "artist", "(c)": "copyright", "ANNO": "comment"}

// An aiffFile is what the chunks of an AIFF or AIFF-C file have told so far.
type aiffFile struct {
	*Reader
	src         *source.Source
	format      pcm.Format
	bits        int
	frames      int64 // by the COMM chunk's word
	first, size int64 // of the audio; first is 0 until it is found
	declared    int64 // its size by the header's word, or -1
}

func (r *Reader) openAIFF(s *source.Source) error {
	// The codec is refused before a pipe is copied, since FFmpeg then needs the pipe.
	head := s.Peek(4096)
	if at := bytes.Index(head, []byte("COMM")); at >= 0 && len(head) >= at+30 && head[11] == 'C' {
		if _, err := aiffFormat(string(head[at+26:at+30]), 16); err != nil {
			return err
		}
	}
	s, err := r.seekable(s)
	if err != nil {
		return err
	}
	f := &aiffFile{Reader: r, src: s}
	if r.info.Container = "AIFF"; s.Has(8, "AIFC") {
		r.info.Container = "AIFF-C"
	}
	for s.Skip(12); f.atChunk(); {
		h := s.Take(8)
		id, size := strings.TrimSpace(string(h[:4])), int64(binary.BigEndian.Uint32(h[4:]))
		if id == "SSND" && f.first == 0 {
			f.passAudio(size)
			continue
		}
		if id == "FORM" || id == "SSND" {
			r.warn(wavio.Unread, "another AIFF file or audio chunk follows the first, and was not read")
			break
		}
		if err := f.chunk(id, size); err != nil {
			return err
		}
		s.Skip(size + size%2)
	}
	if f.format.Width == 0 || f.first == 0 {
		return invalid("it ends after %d bytes without its format (COMM) or audio (SSND) chunk", s.Pos)
	}
	frameSize := int64(f.format.Width * r.info.Channels)
	if extra := f.size - f.frames*frameSize; extra == 1 {
		f.size-- // a pad byte was counted
	}
	frames := f.size / frameSize
	if f.declared > f.size+1 {
		frames = f.declared / frameSize // which warns
	} else if f.declared < 0 && f.first+f.size == s.Size && f.size%frameSize > 1 {
		frames = -1
	}
	s.MoveTo(f.first)
	err = r.startSamples(s, f.format, frames)
	if f.format.Kind == pcm.Signed {
		r.info.Bits = min(r.info.Bits, f.bits)
	}
	return err
}

// atChunk tells a chunk's header from samples.
func (f *aiffFile) atChunk() bool {
	h := f.src.Peek(8)
	if len(h) < 8 || bytes.ContainsFunc(h[:4], func(r rune) bool { return r < ' ' || r > '~' }) {
		return false
	}
	return f.first == 0 || int64(binary.BigEndian.Uint32(h[4:])) <= f.src.Size-f.src.Pos-8 || string(h[:4]) == "ID3 "
}

func (f *aiffFile) chunk(id string, size int64) (err error) {
	body := func() []byte { return f.src.Peek(int(min(size, tagtext.MostParsed))) }
	switch {
	case aiffTags[id] != "":
		f.metadata.Add(aiffTags[id], string(body()))
	case strings.EqualFold(id, "ID3"):
		tagtext.ID3(body(), f.metadata.Add)
	case id == "COMM" && f.format.Width == 0:
		b, codec, be := body(), "NONE", binary.BigEndian
		if len(b) < 18 {
			return invalid("its format (COMM) chunk has only %d bytes; want at least 18", len(b))
		}
		f.info.Channels, f.frames, f.bits = int(be.Uint16(b)), int64(be.Uint32(b[2:])), int(be.Uint16(b[6:]))
		// The rate is an 80-bit float.
		f.info.Rate = math.Ldexp(float64(be.Uint64(b[10:])), int(be.Uint16(b[8:]))-16383-63)
		if err := checkShape(f.info.Rate, f.info.Channels); err != nil {
			return invalid("its header says %v", err)
		}
		if len(b) >= 22 && f.info.Container == "AIFF-C" {
			codec = string(b[18:22])
		}
		f.format, err = aiffFormat(codec, f.bits)
	}
	return err
}

func aiffFormat(codec string, bits int) (pcm.Format, error) {
	width := (bits + 7) / 8
	switch strings.ToLower(codec) {
	case "none", "twos", "sowt":
		if width < 1 || width > 4 {
			return pcm.Format{}, invalid("its header says %d bits a sample; want 1 to 32", bits)
		}
		return pcm.New(pcm.Signed, width, codec != "sowt"), nil
	case "in24", "42ni":
		return pcm.New(pcm.Signed, 3, codec == "in24"), nil
	case "in32", "23ni":
		return pcm.New(pcm.Signed, 4, codec == "in32"), nil
	case "fl32":
		return pcm.New(pcm.Float, 4, true), nil
	case "fl64":
		return pcm.New(pcm.Float, 8, true), nil
	case "raw ":
		return pcm.New(pcm.Unsigned, 1, true), nil
	case "alaw":
		return pcm.New(pcm.ALaw, 1, true), nil
	case "ulaw":
		return pcm.New(pcm.MuLaw, 1, true), nil
	}
	return pcm.Format{}, foreignError{fmt.Sprintf("AIFF-C with the codec %q", codec)}
}

// passAudio finds the extent of the audio in an SSND chunk, whose header was just read, and moves past it.
func (f *aiffFile) passAudio(size int64) {
	s := f.src
	offset := int64(8)
	if b := s.Peek(4); len(b) == 4 {
		offset += int64(binary.BigEndian.Uint32(b))
	}
	s.Skip(offset)
	f.first, f.declared = s.Pos, size-offset
	// In a pipe FFmpeg declares nothing, and SoX nearly 2 GiB.
	if sox := int64(0x7f000000); f.declared < 0 || f.declared <= sox && f.declared > sox-8192 || size == math.MaxUint32 {
		f.declared = -1
	}
	f.size = s.Size - f.first
	if f.declared == 0 && s.Has(0, "FORM") {
		f.passRepeatedHeaders()
	} else if f.declared >= 0 && f.declared <= f.size {
		s.Skip(f.declared + size%2)
		const mostPadding = 4096
		rest := s.Peek(mostPadding + 1)
		if len(rest) < 8 || len(rest) <= mostPadding && slices.Max(rest) == 0 || s.Has(0, "TAG") || f.atChunk() {
			f.size = f.declared
			return
		}
		f.warn(wavio.Recovered, "more audio follows the %d bytes that the header declares, as when a recorder loses power; all was read", f.declared)
		f.declared = -1
	}
	s.MoveTo(s.Size)
}

// passRepeatedHeaders leaves out the header that libsndfile writes to a pipe again before and after the audio.
func (f *aiffFile) passRepeatedHeaders() {
	s := f.src
	header := int64(bytes.Index(s.Peek(4096), []byte("SSND")) + 16)
	f.first, f.size, f.declared = f.first+header, max(0, f.size-header), -1
	if s.MoveTo(max(f.first, s.Size-header)); s.Has(0, "FORM") {
		f.size = s.Pos - f.first
	}
	f.warn(wavio.Recovered, "the AIFF header is repeated inside the file, as when it is written to a pipe; all the audio was read")
}
