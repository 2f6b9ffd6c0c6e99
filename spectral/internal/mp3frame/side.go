package mp3frame

import "encoding/binary"

// A bitReader reads most significant bit first, and zeros past the end.
type bitReader struct {
	b   []byte
	pos uint // in bits
}

// window returns the next 57 bits or more at the top of a word.
func window(b []byte, pos uint) uint64 {
	if at := pos / 8; at+8 <= uint(len(b)) {
		return binary.BigEndian.Uint64(b[at:]) << (pos % 8)
	}
	return tailWindow(b, pos)
}

func tailWindow(b []byte, pos uint) uint64 {
	var tail [8]byte
	copy(tail[:], b[min(pos/8, uint(len(b))):])
	return binary.BigEndian.Uint64(tail[:]) << (pos % 8)
}

func (r *bitReader) read(n uint) int {
	w := window(r.b, r.pos)
	r.pos += n
	return int(w >> (64 - n))
}

const shortBlock = 2

// A granule is half an MPEG-1 frame, or a whole later one, of one channel.
type granule struct {
	bits       int // of its scale factors and Huffman codes
	pairs      int
	gain       int
	compress   int // says how wide the scale factors are
	block      int // the shape of the window
	mixed      bool
	tables     [3]int
	regionEnds [2]int // in bands
	windowGain [3]int
	emphasis   bool
	coarse     bool // a scale factor's step is 6 dB, not 3
	quadTable  int
	reuse      int // a bit for each group of scale factors that is the first granule's

	// bands are the widths of the long bands, and then of each short one three times.
	bands   []uint8
	long    int // how many are long
	factors [39]uint8
	highest [39]uint8 // the factor that means no intensity position

	lines [granuleLen]float32
	used  int // lines from here on are zero
}

// readSide reads a frame's side information, and reports whether it is valid.
func readSide(h Header, b []byte, granules *[2][2]granule) bool {
	r := bitReader{b: b, pos: uint(8 + h.Channels)}
	if h.mpeg1() {
		r.pos = uint(9 + 7 - 2*h.Channels)
		for c := range h.Channels {
			granules[1][c].reuse = r.read(4)
		}
	}
	for i := range h.Samples / granuleLen {
		for c := range h.Channels {
			if !granules[i][c].readSide(h, &r) {
				return false
			}
		}
	}
	return true
}

func (g *granule) readSide(h Header, r *bitReader) bool {
	g.bits, g.pairs, g.gain = r.read(12), r.read(9), r.read(8)
	if h.mpeg1() {
		g.compress = r.read(4)
	} else {
		g.compress = r.read(9)
	}
	valid := 2*g.pairs <= granuleLen
	g.block, g.mixed = 0, false
	if switched := r.read(1) == 1; switched {
		g.block, g.mixed = r.read(2), r.read(1) == 1
		g.tables, g.windowGain = [3]int{r.read(5), r.read(5)}, [3]int{r.read(3), r.read(3), r.read(3)}
		g.regionEnds, valid = [2]int{8, len(g.factors)}, valid && g.block != 0
	} else {
		g.tables = [3]int{r.read(5), r.read(5), r.read(5)}
		first := r.read(4) + 1
		g.regionEnds = [2]int{first, first + r.read(3) + 1}
	}
	g.emphasis = h.mpeg1() && r.read(1) == 1
	g.coarse, g.quadTable = r.read(1) == 1, 32+r.read(1)

	layout := layouts[h.rate][g.form()]
	if g.bands, g.long = layout.bands, layout.long; g.block == shortBlock {
		g.regionEnds[0] = max(g.long, 9*(1-g.form()/2))
	}
	return valid
}

// form returns 0, 1 or 2 for a long, short or mixed block.
func (g *granule) form() int {
	switch {
	case g.block != shortBlock:
		return 0
	case g.mixed:
		return 2
	}
	return 1
}

type layout struct {
	bands []uint8
	long  int
}

var layouts = func() (all [len(rates)][3]layout) {
	for rate := range all {
		var short []uint8
		for _, width := range shortBands[rate] {
			short = append(short, width, width, width)
		}
		long := longBands[rate][:]
		start := 8
		if rate >= 3 {
			start = 6
		}
		all[rate] = [3]layout{{long, len(long)}, {short, 0}, {append(long[:start:start], short[9:]...), start}}
	}
	return all
}()

// readFactors reads the scale factors, which for the right channel of intensity stereo are also its positions.
func (g *granule) readFactors(h Header, r *bitReader, first *granule, positions bool) {
	var widths [4]int
	form, c := 0, g.compress
	if positions {
		c >>= 1
	}
	switch {
	case h.mpeg1():
		a, b := int(factorBits[g.compress][0]), int(factorBits[g.compress][1])
		widths = [4]int{a, a, b, b}
	case positions && c < 180:
		form, widths = 4, [4]int{c / 36, c % 36 / 6, c % 6}
	case positions && c < 244:
		form, widths = 5, [4]int{(c - 180) >> 4, (c - 180) >> 2 & 3, (c - 180) & 3}
	case positions:
		form, widths = 6, [4]int{(c - 244) / 3, (c - 244) % 3}
	case c < 400:
		form, widths = 1, [4]int{c >> 4 / 5, c >> 4 % 5, c >> 2 & 3, c & 3}
	case c < 500:
		form, widths = 2, [4]int{(c - 400) >> 2 / 5, (c - 400) >> 2 % 5, (c - 400) & 3}
	default:
		form, widths, g.emphasis = 3, [4]int{(c - 500) / 3, (c - 500) % 3}, true
	}
	at := 0
	for group, size := range groupSizes[form][g.form()] {
		reused := h.mpeg1() && g.block != shortBlock && g.reuse&(8>>group) != 0
		for range size {
			if g.highest[at] = 1<<widths[group] - 1; h.mpeg1() {
				g.highest[at] = 7
			}
			if reused {
				g.factors[at] = first.factors[at]
			} else {
				g.factors[at] = uint8(r.read(uint(widths[group])))
			}
			at++
		}
	}
	clear(g.factors[at:])
}
