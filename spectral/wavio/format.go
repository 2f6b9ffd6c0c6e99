package wavio

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/internal/source"
)

// Format tags of the fmt chunk.
const (
	tagPCM        = 0x0001
	tagMSADPCM    = 0x0002
	tagFloat      = 0x0003
	tagALaw       = 0x0006
	tagMuLaw      = 0x0007
	tagIMAADPCM   = 0x0011
	tagExtensible = 0xfffe
)

// The last eight bytes of an extensible format's GUID, whose first field is a format tag.
const (
	guidStandard  = "\x80\x00\x00\xaa\x00\x38\x9b\x71"
	guidAmbisonic = "\x86\x44\xc8\xc1\xca\x00\x00\x00"
)

var foreignCodecs = map[int]string{
	0x0010: "OKI ADPCM", 0x0020: "Yamaha ADPCM", 0x0022: "TrueSpeech", 0x0031: "GSM 6.10",
	0x0038: "NMS ADPCM", 0x0040: "G.721 ADPCM", 0x0045: "G.726 ADPCM", 0x0064: "G.726 ADPCM",
	0x0050: "MP2", 0x0055: "MP3", 0x0092: "AC-3", 0x2000: "AC-3", 0x2001: "DTS", 0x00ff: "AAC",
	0x0160: "WMA", 0x0161: "WMA", 0x0270: "ATRAC3", 0x028f: "G.722", 0x566f: "Vorbis", 0xf1ac: "FLAC",
}

// A wavFormat is a checked fmt chunk.
type wavFormat struct {
	Info
	samples     pcm.Format
	speakers    uint32
	ambisonic   bool
	blockSize   int        // bytes in a block
	blockFrames int        // frames in a block: 1 unless the encoding is ADPCM
	predictors  [][2]int32 // of Microsoft ADPCM
}

// frames returns how many whole frames size bytes hold.
func (f *wavFormat) frames(size int64) int64 {
	n := size / int64(f.blockSize) * int64(f.blockFrames)
	if f.Encoding.width() == 0 {
		n += int64(min(f.blockFrames, f.adpcmFrames(int(size%int64(f.blockSize)))))
	}
	return n
}

// same reports whether audio in both formats is decoded alike.
func (f *wavFormat) same(g *wavFormat) bool {
	return f.Encoding == g.Encoding && f.Rate == g.Rate && f.Channels == g.Channels && f.samples == g.samples &&
		f.blockSize == g.blockSize && f.blockFrames == g.blockFrames && slices.Equal(f.predictors, g.predictors)
}

func (e Encoding) kind() pcm.Kind {
	switch e {
	case PCM8:
		return pcm.Unsigned
	case Float32, Float64:
		return pcm.Float
	case ALaw:
		return pcm.ALaw
	case MuLaw:
		return pcm.MuLaw
	}
	return pcm.Signed
}

func parseFormat(b []byte, order binary.ByteOrder, found *findings) (*wavFormat, error) {
	if len(b) < 16 {
		return nil, invalid("its format chunk has only %d bytes; want at least 16", len(b))
	}
	u16 := func(at int) int { return int(order.Uint16(b[at:])) }
	f := &wavFormat{blockSize: u16(12), blockFrames: 1}
	f.Channels, f.Rate, f.Bits = u16(2), int(min(order.Uint32(b[4:]), math.MaxInt32)), u16(14)
	if err := checkShape(f.Rate, f.Channels); err != nil {
		return nil, invalid("its header says %v", err)
	}
	tag, bits, extra := u16(0), f.Bits, b[min(18, len(b)):]
	if tag == tagExtensible {
		if len(b) < 40 {
			return nil, invalid("its extensible format chunk has only %d bytes; want 40", len(b))
		}
		// Some writers of big-endian files swap only the GUID's first two bytes.
		if tag = u16(24) | u16(26); !source.HasAt(b, 32, guidStandard) && !source.HasAt(b, 32, guidAmbisonic) {
			return nil, unsupported("this WAV file holds the unknown codec %x", b[24:40])
		}
		if valid := u16(18); tag == tagPCM && valid > 0 && valid < bits {
			f.Bits = valid
		}
		f.speakers, f.ambisonic, extra = order.Uint32(b[20:]), source.HasAt(b, 32, guidAmbisonic), nil
	}
	var err error
	if f.Encoding, err = encodingOf(tag, bits); err != nil {
		return nil, err
	}
	if f.Encoding.width() == 0 {
		return f, f.checkADPCM(extra, order)
	}
	f.samples = pcm.New(f.Encoding.kind(), f.Encoding.width(), order == binary.BigEndian)
	// Cool Edit marks floats whose full scale is 32768 as integers with an extension of 1.
	if f.Encoding == PCM32 && len(extra) >= 2 && u16(16) == 2 && u16(18) == 1 {
		f.Encoding, f.samples.Kind, f.samples.Scale = Float32, pcm.Float, 0x1p-15
	}
	return f, f.checkSizes(order.Uint32(b[8:]), found)
}

func encodingOf(tag, bits int) (Encoding, error) {
	switch {
	case tag == tagPCM && bits == 0:
		return 0, invalid("its header says 0 bits a sample; want 1 to 32")
	case tag == tagPCM && bits <= 32:
		return PCM8 + Encoding((bits-1)/8), nil
	case tag == tagPCM:
		return 0, unsupported("this WAV file holds %d-bit integers, wider than 32 bits", bits)
	case tag == tagFloat && bits == 32:
		return Float32, nil
	case tag == tagFloat && bits == 64:
		return Float64, nil
	case tag == tagFloat:
		return 0, unsupported("this WAV file holds %d-bit floats, not 32 or 64-bit ones", bits)
	case tag == tagALaw:
		return ALaw, nil
	case tag == tagMuLaw:
		return MuLaw, nil
	case tag == tagIMAADPCM && bits == 4:
		return IMAADPCM, nil
	case tag == tagMSADPCM && bits == 4:
		return MSADPCM, nil
	case tag == tagIMAADPCM || tag == tagMSADPCM:
		return 0, unsupported("this WAV file holds %d-bit ADPCM, not the 4-bit kind", bits)
	case foreignCodecs[tag] != "":
		return 0, unsupported("this WAV file holds %s", foreignCodecs[tag])
	}
	return 0, unsupported("this WAV file holds the unknown codec 0x%04x", tag)
}

// checkSizes holds the two redundant fields, block size and byte rate, against the others.
func (f *wavFormat) checkSizes(byteRate uint32, found *findings) error {
	frame := f.Channels * f.Encoding.width()
	rateFitsBlock := byteRate == uint32(f.Rate)*uint32(f.blockSize)
	switch {
	case f.Encoding == PCM24 && f.blockSize == 4*f.Channels && rateFitsBlock:
		return invalid("it keeps %d-bit samples in %d bytes each and does not say in which end; record in a packed format, such as S24_3LE or S32_LE",
			f.Bits, f.blockSize/f.Channels)
	case f.blockSize != frame:
		found.warn(Inconsistent, "the header's frame size of %d bytes contradicts %d channels of %d bits; %d bytes were assumed",
			f.blockSize, f.Channels, f.Bits, frame)
	case !rateFitsBlock:
		found.warn(Inconsistent, "the header's %d bytes a second contradict its sample rate; %d Hz was believed", byteRate, f.Rate)
	}
	f.blockSize = frame
	return nil
}
