// Package tagtext parses the tags that several audio formats share: ID3v2 and Vorbis comments.
package tagtext

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"

	"github.com/spectro/spectro/spectral/internal/source"
)

// MostParsed bounds how much of a tag is held in memory.
const MostParsed = 1 << 20

const id3HeaderSize = 10

// id3Names has the text frames of versions 2.3 and 2.4, and those of 2.2.
var id3Names = map[string]string{
	"TIT2": "title", "TPE1": "artist", "TALB": "album", "TRCK": "tracknumber", "TDRC": "date", "TYER": "date",
	"TCON": "genre", "TCOP": "copyright", "TSSE": "software", "TPE2": "albumartist", "TCOM": "composer",
	"TPOS": "discnumber", "TPUB": "publisher", "TENC": "encodedby", "TLAN": "language", "TSRC": "isrc", "COMM": "comment",
	"TT2": "title", "TP1": "artist", "TAL": "album", "TRK": "tracknumber", "TYE": "date", "TCO": "genre", "COM": "comment",
}

// ID3Size returns the size of the ID3v2 tag that starts b, or 0 if none does.
func ID3Size(b []byte) int64 {
	const hasFooter = 0x10
	if len(b) < id3HeaderSize || string(b[:3]) != "ID3" || b[3] < 2 || b[3] > 4 || b[4] != 0 || b[5]&15 != 0 || (b[6]|b[7]|b[8]|b[9]) > 0x7f {
		return 0
	}
	size := id3HeaderSize + int64(sevenBits(b[6:]))
	if b[5]&hasFooter != 0 {
		size += id3HeaderSize
	}
	return size
}

// sevenBits reads a size whose four bytes each hold seven bits.
func sevenBits(b []byte) int {
	return int(b[0]&0x7f)<<21 | int(b[1]&0x7f)<<14 | int(b[2]&0x7f)<<7 | int(b[3]&0x7f)
}

// SkipID3 passes the ID3v2 tags that taggers put in front of any kind of file,
// gives their text to add, and reports whether there were any.
func SkipID3(s *source.Source, add func(key, value string)) (found bool) {
	for size := ID3Size(s.Peek(id3HeaderSize)); size > 0; size = ID3Size(s.Peek(id3HeaderSize)) {
		ID3(s.Peek(int(min(size, MostParsed))), add)
		s.Skip(size)
		found = true
	}
	return found
}

// ID3 gives add the text of the ID3v2 tag in b.
func ID3(b []byte, add func(key, value string)) {
	const unsynchronised, extended = 0x80, 0x40
	if ID3Size(b) == 0 {
		return
	}
	version, flags := b[3], b[5]
	if b = b[id3HeaderSize:]; flags&unsynchronised != 0 && version < 4 {
		b = resynchronise(b)
	}
	if flags&extended != 0 && len(b) >= 4 {
		b = b[min(len(b), sevenBits(b)+4*int(4-version)):]
	}
	for len(b) >= id3HeaderSize && b[0] != 0 {
		id, size, header, format := string(b[:4]), sevenBits(b[4:]), id3HeaderSize, b[9]
		switch version {
		case 2:
			id, size, header, format = id[:3], int(binary.BigEndian.Uint32(b[2:])&0xffffff), 6, 0
		case 3:
			size = int(binary.BigEndian.Uint32(b[4:]) & (1<<31 - 1))
		}
		body := b[header:][:min(size, len(b)-header)]
		b = b[header+len(body):]
		if version == 4 && format&1 != 0 { // the length stands first
			body = body[min(4, len(body)):]
		}
		if version == 4 && format&2 != 0 {
			body = resynchronise(body)
		}
		if len(body) > 1 && format&^3 == 0 { // not compressed or encrypted
			id3Frame(id, body, add)
		}
	}
}

func resynchronise(b []byte) []byte { return bytes.ReplaceAll(b, []byte{0xff, 0}, []byte{0xff}) }

func id3Frame(id string, body []byte, add func(key, value string)) {
	key, named, text := id3Names[id], id == "TXXX" || id == "TXX", body[1:]
	if key == "" && !named {
		return
	}
	if key == "comment" {
		named, text = true, text[min(3, len(text)):] // a language comes first
	}
	values := strings.Split(id3Text(body[0], text), "\x00")
	if named {
		if values[0] != "" {
			key = values[0]
		}
		values = values[1:]
	}
	for _, value := range values {
		add(key, value)
	}
}

// id3Text returns UTF-16 as UTF-8, and the other encodings as they are.
func id3Text(encoding byte, b []byte) string {
	if encoding != 1 && encoding != 2 {
		return string(b)
	}
	return UTF16(b, encoding == 2)
}

// UTF16 decodes text whose byte order is the given one until a mark says otherwise.
func UTF16(b []byte, bigEndian bool) string {
	units := make([]uint16, 0, len(b)/2)
	for ; len(b) >= 2; b = b[2:] {
		switch u := binary.BigEndian.Uint16(b); {
		case u == 0xfeff || u == 0xfffe:
			bigEndian = u == 0xfeff
		case bigEndian:
			units = append(units, u)
		default:
			units = append(units, u>>8|u<<8)
		}
	}
	return string(utf16.Decode(units))
}

// AppendID3 appends an ID3v2.4 tag in which each pair, of a key and its value, is a user-defined text.
func AppendID3(dst []byte, pairs [][2]string) []byte {
	size := func(b []byte, n int) []byte {
		return append(b, byte(n>>21&0x7f), byte(n>>14&0x7f), byte(n>>7&0x7f), byte(n&0x7f))
	}
	const inUTF8 = "\x03"
	var frames []byte
	for _, p := range pairs {
		body := inUTF8 + p[0] + "\x00" + p[1]
		frames = append(append(size(append(frames, "TXXX"...), len(body)), 0, 0), body...)
	}
	return append(size(append(dst, "ID3\x04\x00\x00"...), len(frames)), frames...)
}
