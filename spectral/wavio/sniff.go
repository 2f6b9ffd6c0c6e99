package wavio

import (
	"bytes"
	"unicode/utf8"
)

// foreign lists the signatures of audio formats that are refused by name.
var foreign = []struct {
	offset      int
	magic, name string
}{
	{8, "AIFF", "AIFF"}, {8, "AIFC", "AIFF-C"}, {8, "AVI ", "AVI"},
	{4, "ftyp", "MP4 (M4A, AAC)"},
	{28, "OpusHead", "Ogg Opus"}, {29, "vorbis", "Ogg Vorbis"}, {0, "OggS", "Ogg"},
	{0, "\x1a\x45\xdf\xa3", "WebM or Matroska"},
	{0, "\x30\x26\xb2\x75", "WMA"},
	{0, "caff", "Core Audio (CAF)"}, {0, ".snd", "Sun AU"}, {0, "#!AMR", "AMR"},
	{0, "wvpk", "WavPack"}, {0, "MAC ", "Monkey's Audio"}, {0, "TTA1", "True Audio"},
	{0, "DSD ", "DSD"}, {0, "FRM8", "DSD"}, {0, "NIST_1A", "NIST SPHERE"},
	{0, "\x0b\x77", "AC-3"},
}

// refuse explains why input that starts with head is not read.
func refuse(head []byte, afterID3 bool) error {
	for _, f := range foreign {
		if hasAt(head, f.offset, f.magic) {
			return unsupported("this is %s, not WAV or FLAC", f.name)
		}
	}
	text := bytes.ToLower(bytes.TrimLeft(head, "\ufeff \t\r\n"))
	mpeg := len(head) > 2 && head[0] == 0xff && head[1] >= 0xe0 && head[1] < 0xfe
	switch {
	case mpeg && head[1]&0x06 == 0:
		return unsupported("this is AAC, not WAV or FLAC")
	case mpeg || afterID3 && len(head) > 0:
		return unsupported("this is MP3, not WAV or FLAC")
	case len(head) == 0:
		return invalid("it is empty")
	case hasAt(text, 0, "<!doctype html") || hasAt(text, 0, "<html"):
		return invalid("this is an HTML page, not audio; did a download fail?")
	case hasAt(text, 0, "version https://git-lfs"):
		return invalid("this is a Git LFS pointer, not audio; fetch the file with git lfs pull")
	case hasAt(head, 0, "\x1f\x8b") || hasAt(head, 0, "PK\x03\x04"):
		return invalid("this is a gzip or zip archive, not audio; unpack it first")
	case hasAt(head, 0, "RIFF") && len(head) < 12:
		return invalid("it ends inside its header, after %d bytes", len(head))
	case utf8.Valid(head) && !bytes.Contains(head, []byte{0}):
		return invalid("this is text, not audio: it starts with %q", head[:min(len(head), 24)])
	}
	return invalid("not WAV or FLAC: it starts with %q", head[:min(len(head), 12)])
}

func hasAt(b []byte, offset int, magic string) bool {
	return len(b) >= offset+len(magic) && string(b[offset:offset+len(magic)]) == magic
}

// skipID3 passes the ID3v2 tags that taggers put in front of any kind of file,
// and reports whether there were any.
func skipID3(s *source) (found bool) {
	const headerSize, hasFooter = 10, 0x10
	for {
		h := s.peek(headerSize)
		if len(h) < headerSize || !hasAt(h, 0, "ID3") {
			return found
		}
		size := int64(h[6]&0x7f)<<21 | int64(h[7]&0x7f)<<14 | int64(h[8]&0x7f)<<7 | int64(h[9]&0x7f)
		if h[5]&hasFooter != 0 {
			size += headerSize
		}
		s.skip(headerSize + size)
		found = true
	}
}
