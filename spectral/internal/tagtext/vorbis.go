package tagtext

import (
	"encoding/binary"
	"strings"
)

// Vorbis gives add the comments of FLAC, Vorbis or Opus: a vendor, a count, and
// "key=value" strings, each after its length. Pictures are left out.
func Vorbis(b []byte, add func(key, value string)) {
	next := func() string {
		size := int(min(binary.LittleEndian.Uint32(b), uint32(len(b)-4)))
		s := string(b[4 : 4+size])
		b = b[4+size:]
		return s
	}
	if len(b) < 4 {
		return
	}
	if next(); len(b) < 4 {
		return
	}
	count := binary.LittleEndian.Uint32(b)
	for b = b[4:]; len(b) >= 4 && count > 0; count-- {
		if key, value, _ := strings.Cut(next(), "="); !strings.EqualFold(key, "metadata_block_picture") {
			add(key, value)
		}
	}
}

// AppendVorbis appends comments made of pairs of a key and its value. A key may
// only be printable ASCII with no equals sign, so anything else becomes an underscore.
func AppendVorbis(dst []byte, vendor string, pairs [][2]string) []byte {
	put := func(s string) { dst = append(binary.LittleEndian.AppendUint32(dst, uint32(len(s))), s...) }
	put(vendor)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(pairs)))
	for _, p := range pairs {
		put(strings.Map(func(r rune) rune {
			if r < ' ' || r > '~' || r == '=' {
				return '_'
			}
			return r
		}, p[0]) + "=" + p[1])
	}
	return dst
}
