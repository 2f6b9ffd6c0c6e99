package wavio

import (
	"encoding/binary"

	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/internal/tagtext"
)

// A signature is the start of a header or a tag, long enough that samples do not spell it by chance.
const (
	longestSignature = 16
	id3v1Size        = 128
)

// signatureChunks gives the start of the body of each chunk that is known by it.
var signatureChunks = [][2]string{
	{"LIST", "INFO"}, {"LIST", "adtl"}, {"id3 ", "ID3"}, {"ID3 ", "ID3"}, {"guan", "GUANO"}, {"iXML", "<?xml"},
}

func isSignature(b []byte) bool {
	for _, c := range signatureChunks {
		if source.HasAt(b, 0, c[0]) && source.HasAt(b, 8, c[1]) {
			return true
		}
	}
	if tagtext.ID3Size(b) > 0 {
		return len(b) >= 13 && printable(string(b[10:13])) // a frame's name
	}
	if source.HasAt(b, 0, "cue ") && len(b) >= 12 {
		return int64(binary.LittleEndian.Uint32(b[4:])) == 4+24*int64(binary.LittleEndian.Uint32(b[8:]))
	}
	return wavContainer(b) != "" || source.HasAt(b, 0, "APETAGEX")
}

// isID3v1 reports whether b, the rest of the input, is that tag.
func isID3v1(b []byte) bool {
	return len(b) == id3v1Size && source.HasAt(b, 0, "TAG") && (b[93] == 0 || printable(string(b[93:97]))) // the year
}

// signaturePairs has a bit for each pair of bytes among the first four of a signature.
var signaturePairs = func() (set [1 << 10]uint64) {
	starts := []string{"RIFF", "RIFX", "RF64", "BW64", "riff", "APET", "cue ", "ID3\x02", "ID3\x03", "ID3\x04"}
	for _, c := range signatureChunks {
		starts = append(starts, c[0])
	}
	for _, s := range starts {
		for i := range 3 {
			pair := binary.LittleEndian.Uint16([]byte(s[i:]))
			set[pair>>6] |= 1 << (pair & 63)
		}
	}
	return set
}()

// findSignature returns where the first signature that starts in b[from:to] does, or -1.
// Any four bytes hold a pair that starts at a multiple of three, so only those are looked at.
func findSignature(b []byte, from, to int) int {
	for i := from; i < to+2 && i+1 < len(b); i += 3 {
		for ; i+8 <= len(b) && i+6 < to; i += 9 {
			x := binary.LittleEndian.Uint64(b[i:])
			if (signaturePairs[x>>6&1023]>>(x&63)|signaturePairs[x>>30&1023]>>(x>>24&63)|signaturePairs[x>>54]>>(x>>48&63))&1 != 0 {
				break
			}
		}
		if i+1 >= len(b) {
			break
		}
		if pair := binary.LittleEndian.Uint16(b[i:]); signaturePairs[pair>>6]>>(pair&63)&1 == 0 {
			continue
		}
		for at := max(from, i-2); at <= i && at < to; at++ {
			if isSignature(b[at:]) {
				return at
			}
		}
	}
	return -1
}
