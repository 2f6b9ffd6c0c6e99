package wavio

import (
	"encoding/binary"
	"math"
	"slices"
)

func (w *Writer) wavHeader(frames int64) []byte {
	le := binary.LittleEndian
	m := w.cfg.Metadata.corrected(w.cfg.ExactRate, w.cfg.Channels, frames)
	tags := appendTagChunks(nil, m, w.cfg.Rate)
	if w.cfg.Mark {
		tags = appendChunk(tags, markChunk, nil)
	}
	size := frames * int64(w.cfg.frameSize())
	const longestWithoutTags = 128
	rf64 := size > math.MaxUint32-longestWithoutTags-int64(len(tags))
	size32 := func(n int64) uint32 {
		if frames < 0 || rf64 {
			return math.MaxUint32
		}
		return uint32(n)
	}
	tag := w.cfg.Encoding.formatTag()
	chunks := appendChunk(nil, "fmt ", w.cfg.formatChunk(tag, m))
	if tag != tagPCM && (w.seeker != nil || frames >= 0) {
		chunks = appendChunk(chunks, "fact", le.AppendUint32(nil, size32(frames)))
	}
	chunks = le.AppendUint32(append(append(chunks, tags...), "data"...), size32(size))

	// A file that may yet pass 4 GiB keeps the ds64 chunk's place with a JUNK chunk (EBU Tech 3306).
	magic, total := "RIFF", 4+int64(len(chunks))+size+size%2
	if rf64 || w.seeker != nil {
		id, body := "JUNK", make([]byte, 28)
		total += 8 + int64(len(body))
		if rf64 {
			magic, id = "RF64", "ds64"
			for i, n := range []int64{total, size, frames} {
				le.PutUint64(body[8*i:], uint64(n))
			}
		}
		chunks = append(appendChunk(nil, id, body), chunks...)
	}
	return slices.Concat(le.AppendUint32([]byte(magic), size32(total)), []byte("WAVE"), chunks)
}

// appendChunk pads the body to an even size.
func appendChunk(dst []byte, id string, body []byte) []byte {
	dst = append(binary.LittleEndian.AppendUint32(append(dst, id...), uint32(len(body))), body...)
	return append(dst, make([]byte, len(body)%2)...)
}

func (e Encoding) formatTag() uint16 {
	switch e {
	case Float32, Float64:
		return tagFloat
	case ALaw:
		return tagALaw
	case MuLaw:
		return tagMuLaw
	}
	return tagPCM
}

// usualSpeakers reports whether a mask says nothing that mono or stereo does not.
func usualSpeakers(mask uint32, channels int) bool {
	const centre, leftRight = 4, 3
	return channels == 1 && (mask == 0 || mask == centre) || channels == 2 && (mask == 0 || mask == leftRight)
}

// formatChunk uses the plain form, which every program reads, for mono and
// stereo, and the extensible form for more channels or other speakers.
func (cfg WriterConfig) formatChunk(tag uint16, m *Metadata) []byte {
	le := binary.LittleEndian
	bits := uint16(cfg.bits())
	b := le.AppendUint16(le.AppendUint16(nil, tag), uint16(cfg.Channels))
	b = le.AppendUint32(le.AppendUint32(b, uint32(cfg.Rate)), uint32(cfg.Rate)*uint32(cfg.frameSize()))
	b = le.AppendUint16(le.AppendUint16(b, uint16(cfg.frameSize())), bits)
	switch {
	case !usualSpeakers(m.Speakers, cfg.Channels):
		le.PutUint16(b, tagExtensible)
		guid := "\x00\x00\x10\x00" + guidStandard
		if m.Ambisonic {
			guid = "\x21\x07\xd3\x11" + guidAmbisonic
		}
		b = le.AppendUint32(le.AppendUint16(le.AppendUint16(b, 22), bits), m.Speakers)
		b = append(le.AppendUint32(b, uint32(tag)), guid...)
	case tag != tagPCM:
		b = le.AppendUint16(b, 0)
	}
	return b
}
