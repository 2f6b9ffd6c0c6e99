// Package mp3frame decodes the frames of MPEG-1, 2 and 2.5 Layer III (ISO/IEC 11172-3 and 13818-3).
package mp3frame

// HeaderSize is the bytes in a frame's header.
const HeaderSize = 4

const granuleLen = 576

var (
	rates = [9]int{44100, 48000, 32000, 22050, 24000, 16000, 11025, 12000, 8000}
	// kilobits has the bit rates of MPEG-1, and of the later two.
	kilobits = [2][15]int{
		{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320},
		{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160},
	}
)

// A Header starts a frame.
type Header struct {
	Rate, Channels int
	Samples        int // of each channel
	Size           int // of the whole frame, in bytes
	MainAt         int // where the frame's room for main data starts

	rate               int // index in rates
	midSide, intensity bool
}

// ParseHeader reads the header at the start of b, if one of Layer III with a stated bit rate is there.
func ParseHeader(b []byte) (h Header, ok bool) {
	const layer3, jointStereo, mono = 1, 1, 3
	if len(b) < HeaderSize || b[0] != 0xff || b[1] < 0xe0 || b[1]>>1&3 != layer3 {
		return h, false
	}
	version, bitRate, rate, mode := [4]int{2, -1, 1, 0}[b[1]>>3&3], b[2]>>4, int(b[2]>>2&3), b[3]>>6
	if version < 0 || bitRate == 0 || bitRate == 15 || rate == 3 {
		return h, false
	}
	low := min(version, 1)
	h = Header{rate: 3*version + rate, Rate: rates[3*version+rate], Channels: 2, Samples: 2 * granuleLen >> low}
	if mode == mono {
		h.Channels = 1
	}
	h.midSide, h.intensity = mode == jointStereo && b[3]&0x20 != 0, mode == jointStereo && b[3]&0x10 != 0
	h.Size = h.Samples/8*1000*kilobits[low][bitRate]/h.Rate + int(b[2]>>1&1)
	checksum := 2 * int(^b[1]&1)
	h.MainAt = HeaderSize + checksum + h.SideSize()
	return h, h.MainAt <= h.Size
}

func (h Header) mpeg1() bool { return h.rate < 3 }

// SideSize returns the bytes of side information, which end at MainAt.
func (h Header) SideSize() int {
	if h.mpeg1() {
		return 2 + 15*h.Channels
	}
	return 1 + 8*h.Channels
}

// mostBorrowed is how far back a frame's main data may start.
const mostBorrowed = 511

// A Reservoir is the end of the main data of the frames so far. The zero value is empty.
type Reservoir struct {
	bytes [mostBorrowed]byte
	n     int
}

// A Frame is all that is needed to decode one, but for the two frames before it.
// One with no data is silent.
type Frame struct {
	Header
	data    []byte // side information, and then main data
	missing int    // bytes at the start of the main data that are lost
}

// Take makes f the frame in b, whose header is h, and keeps what later frames may borrow. f may be nil.
func (r *Reservoir) Take(f *Frame, h Header, b []byte) {
	side, main := b[h.MainAt-h.SideSize():h.MainAt], b[h.MainAt:h.Size]
	if f != nil {
		back := int(side[0])
		if h.mpeg1() {
			back = back<<1 | int(side[1]>>7)
		}
		f.Header, f.missing = h, max(0, back-r.n)
		f.data = append(append(append(f.data[:0], side...), r.bytes[r.n-(back-f.missing):r.n]...), main...)
	}
	main = main[max(0, len(main)-mostBorrowed):]
	kept := copy(r.bytes[:], r.bytes[max(0, r.n+len(main)-mostBorrowed):r.n])
	r.n = kept + copy(r.bytes[kept:], main)
}
