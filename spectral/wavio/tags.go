package wavio

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/go-audio/riff"
	"github.com/go-audio/wav"
)

// Bounds on what a file's tags can make the reader keep.
const (
	maxTags    = 256
	maxTagSize = 16 << 10
)

// addTag records a tag unless it is empty or its key is taken.
func (f *findings) addTag(key, value string) {
	key, value = strings.ToLower(cleanText(key)), cleanText(value)
	if key == "" || value == "" || f.tags[key] != "" || len(f.tags) == maxTags {
		return
	}
	if f.tags == nil {
		f.tags = map[string]string{}
	}
	f.tags[key] = value
}

func cleanText(s string) string {
	s, _, _ = strings.Cut(s[:min(len(s), maxTagSize)], "\x00")
	return strings.Clone(strings.TrimSpace(strings.ToValidUTF8(s, "\ufffd")))
}

// addInfoTags reads a LIST chunk. go-audio/wav decodes it, but believes every size
// and pad byte, so it gets a copy in which they are right.
func (f *findings) addInfoTags(b []byte, order binary.ByteOrder) {
	if !hasAt(b, 0, "INFO") {
		return
	}
	list := []byte("INFO")
	for b = b[4:]; len(b) >= 8; {
		size := int(min(order.Uint32(b[4:]), uint32(len(b)-8)))
		list = binary.LittleEndian.AppendUint32(append(list, b[:4]...), uint32(size+size%2))
		list = append(append(list, b[8:8+size]...), make([]byte, size%2)...)
		b = bytes.TrimLeft(b[8+size:], "\x00 ")
	}
	var d wav.Decoder
	if wav.DecodeListChunk(&d, &riff.Chunk{ID: wav.CIDList, Size: len(list), R: bytes.NewReader(list)}) != nil {
		return
	}
	m := d.Metadata
	for _, tag := range [][2]string{
		{"title", m.Title}, {"artist", m.Artist}, {"album", m.Product}, {"tracknumber", m.TrackNbr},
		{"comment", m.Comments}, {"date", m.CreationDate}, {"genre", m.Genre}, {"copyright", m.Copyright},
		{"software", m.Software}, {"engineer", m.Engineer}, {"technician", m.Technician}, {"keywords", m.Keywords},
		{"subject", m.Subject}, {"source", m.Source}, {"medium", m.Medium}, {"location", m.Location},
	} {
		f.addTag(tag[0], tag[1])
	}
}

// addBroadcastTags reads the text fields of a Broadcast Wave bext chunk (EBU Tech 3285).
func (f *findings) addBroadcastTags(b []byte) {
	for _, field := range []struct {
		key  string
		size int
	}{{"description", 256}, {"originator", 32}, {"reference", 32}, {"date", 10}, {"time", 8}} {
		if len(b) < field.size {
			return
		}
		f.addTag("bext."+field.key, string(b[:field.size]))
		b = b[field.size:]
	}
}

// addGuanoTags reads the "key: value" lines that bat detectors write.
func (f *findings) addGuanoTags(b []byte) {
	for line := range strings.Lines(string(b)) {
		key, value, _ := strings.Cut(line, ":")
		f.addTag("guano."+strings.TrimPrefix(strings.TrimSpace(key), "GUANO|"), value)
	}
}

// addVorbisTags reads FLAC's comments: a vendor, a count, and "key=value" strings, each after its length.
func (f *findings) addVorbisTags(b []byte) {
	next := func() string {
		size := int(min(binary.LittleEndian.Uint32(b), uint32(len(b)-4)))
		s := string(b[4 : 4+size])
		b = b[4+size:]
		return s
	}
	if len(b) < 4 {
		return
	}
	next()
	for b = b[min(4, len(b)):]; len(b) >= 4; {
		key, value, _ := strings.Cut(next(), "=")
		f.addTag(key, value)
	}
}
