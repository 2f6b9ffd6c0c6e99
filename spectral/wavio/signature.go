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

// signaturePairs is 1 for each pair of bytes among the first four of a signature.
var signaturePairs [1 << 16]byte

func init() {
	starts := []string{"RIFF", "RIFX", "RF64", "BW64", "riff", "APET", "cue ", "ID3\x02", "ID3\x03", "ID3\x04"}
	for _, c := range signatureChunks {
		starts = append(starts, c[0])
	}
	for _, s := range starts {
		for i := range 3 {
			signaturePairs[binary.LittleEndian.Uint16([]byte(s[i:]))] = 1
		}
	}
}

// findSignature returns where the first signature that starts in b[from:to] does, or -1.
// Any four bytes hold a pair that starts at a multiple of three, so only those are looked at.
func findSignature(b []byte, from, to int) int {
	for i, stop := from, min(to+2, len(b)-1); i < stop; i += 3 {
		if i += withoutPairs(b[i:stop]); i >= stop || pairAt(b, i) == 0 {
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

func pairAt(b []byte, i int) byte { return signaturePairs[binary.LittleEndian.Uint16(b[i:])] }

// withoutPairs returns how many bytes at the start of b can be passed, in steps of 24.
func withoutPairs(b []byte) (n int) {
	for ; len(b) > 24; b, n = b[24:], n+24 {
		if pairAt(b, 0)|pairAt(b, 3)|pairAt(b, 6)|pairAt(b, 9)|pairAt(b, 12)|pairAt(b, 15)|pairAt(b, 18)|pairAt(b, 21) != 0 {
			break
		}
	}
	return n
}
