// Package sniff names a file's format from its first bytes, for messages.
package sniff

import (
	"bytes"

	"github.com/spectro/spectro/spectral/internal/source"
)

// HeadSize is how many bytes the functions here look at.
const HeadSize = 512

// MP4 is the name of the format that cannot be read without seeking.
const MP4 = "MP4 (M4A, AAC)"

var signatures = []struct {
	offset      int
	magic, name string
}{
	{8, "AIFF", "AIFF"}, {8, "AIFC", "AIFF-C"}, {8, "AVI ", "AVI"},
	{4, "ftyp", MP4}, {4, "moov", MP4}, {4, "mdat", MP4},
	{28, "OpusHead", "Ogg Opus"}, {29, "vorbis", "Ogg Vorbis"}, {29, "FLAC", "Ogg FLAC"}, {0, "OggS", "Ogg"},
	{0, "\x1a\x45\xdf\xa3", "WebM or Matroska"}, {0, "\x30\x26\xb2\x75", "WMA"},
	{0, "caff", "Core Audio (CAF)"}, {0, ".snd", "Sun AU"}, {0, "#!AMR", "AMR"},
	{0, "wvpk", "WavPack"}, {0, "MAC ", "Monkey's Audio"}, {0, "TTA1", "True Audio"},
	{0, "DSD ", "DSD"}, {0, "FRM8", "DSD"}, {0, "NIST_1A", "NIST SPHERE"},
	{0, "FLV\x01", "Flash video"}, {0, "\x00\x00\x01\xba", "MPEG video"},
	{0, "\x93NUMPY", "a NumPy array"}, {0, "\x0b\x77", "AC-3"},
}

// Audio names the format that head starts, if it is one with audio other than WAV and FLAC.
func Audio(head []byte) string {
	for _, f := range signatures {
		if source.HasAt(head, f.offset, f.magic) {
			return f.name
		}
	}
	if len(head) > 2 && head[0] == 0xff && head[1] >= 0xe0 && head[1] < 0xfe {
		return [4]string{"AAC", "MP3", "MP2", "MP1"}[head[1]>>1&3]
	}
	if source.HasAt(head, 0, "G") && source.HasAt(head, 188, "G") && source.HasAt(head, 376, "G") && !Text(head) {
		return "an MPEG transport stream"
	}
	return ""
}

// Mishap says what a file that starts with head is, if it is a usual mistake for a recording.
func Mishap(head []byte) string {
	text := bytes.ToLower(bytes.TrimLeft(head, "\ufeff \t\r\n"))
	switch has := func(b []byte, magic string) bool { return source.HasAt(b, 0, magic) }; {
	case len(head) == 0:
		return "it is empty"
	case has(text, "<!doctype html") || has(text, "<html"):
		return "this is an HTML page, not audio; did a download fail?"
	case has(text, "version https://git-lfs"):
		return "this is a Git LFS pointer, not audio; fetch the file with git lfs pull"
	case has(head, "\x1f\x8b\x08") || has(head, "PK\x03\x04"):
		return "this is a gzip or zip archive, not audio; unpack it first"
	case has(head, "\x89PNG") || has(head, "\xff\xd8\xff") || has(head, "%PDF"):
		return "this is a picture, not audio"
	case has(head, "RIFF") && len(head) < 12:
		return "it ends inside its header"
	}
	return ""
}

// Text reports whether head has none of the control characters that text lacks.
func Text(head []byte) bool {
	if source.HasAt(head, 0, "\xff\xfe") || source.HasAt(head, 0, "\xfe\xff") { // UTF-16
		return bytes.Count(head, []byte{0}) > len(head)/3
	}
	for _, c := range head {
		if c < '\t' || c > '\r' && c < 0x1a {
			return false
		}
	}
	return true
}
