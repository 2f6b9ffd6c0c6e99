package mp3frame

import (
	"math"
	"strconv"
	"sync"
)

// A codeBook is looked up by the next rootBits bits. An entry is a word's value and, above
// that, its length; or for longer words where their own table starts, and its negated depth.
type codeBook []int32

const rootBits = 9

// derived holds the tables that are worked out when the first frame is decoded.
type derived struct {
	books   [len(codeBooks)]codeBook
	powers  [15 + 1<<13]float32 // x^(4/3)
	quarter [1024]float32       // 2^((45 − i)/4)
	synthesis
}

var tables = sync.OnceValue(func() *derived {
	t := &derived{synthesis: newSynthesis()}
	for i, words := range codeBooks {
		if t.books[i] = newCodeBook(words); i > 16 && words == "" {
			t.books[i] = t.books[i-1]
		}
	}
	for i := range t.powers {
		t.powers[i] = float32(float64(i) * math.Cbrt(float64(i)))
	}
	for i := range t.quarter {
		t.quarter[i] = float32(math.Exp2(float64(45-i) / 4))
	}
	return t
})

func newCodeBook(words string) codeBook {
	const longest, rest = 19, 19 - rootBits
	if words == "" {
		return nil
	}
	each := func(f func(code, length int, value int32)) {
		for code, w := 0, words; w != ""; w = w[3:] {
			length := int(w[0]-'A') + 1
			value, _ := strconv.ParseInt(w[1:3], 16, 32) // the tables are tested
			f(code, length, int32(value))
			code += 1 << (longest - length)
		}
	}
	book := make(codeBook, 1<<rootBits)
	var depths [1 << rootBits]int
	each(func(code, length int, _ int32) { depths[code>>rest] = max(depths[code>>rest], length-rootBits) })
	for root, depth := range depths {
		if depth > 0 {
			book[root] = int32(-depth<<16 | len(book))
			book = append(book, make(codeBook, 1<<depth)...)
		}
	}
	each(func(code, length int, value int32) {
		at, depth := code>>rest, depths[code>>rest]
		if depth > 0 {
			at = int(book[at]&0xffff) + code&(1<<rest-1)>>(rest-depth)
		}
		for i := range 1 << (rootBits + depth - length) {
			book[at+i] = int32(length<<16) | value
		}
	})
	return book
}

// readLines decodes the spectrum, whose codes end at the given bit. It reports false if they overrun that.
func (g *granule) readLines(t *derived, b []byte, pos, end uint) bool {
	clear(g.lines[:g.used])
	g.used = granuleLen
	at, bandEnd := 0, 0
	for band, width := range g.bands {
		gain := t.quarter[g.attenuation(band)]
		bandEnd += int(width)
		if stop := min(bandEnd, 2*g.pairs); at < stop {
			table := g.tables[2]
			if band < g.regionEnds[0] {
				table = g.tables[0]
			} else if band < g.regionEnds[1] {
				table = g.tables[1]
			}
			if book := t.books[table]; book != nil {
				pos = readPairs(g.lines[at:stop], t, book, uint(escapeBits[table]), gain, b, pos)
			}
			if at = stop; pos > end {
				return false
			}
		}
		for at < bandEnd && at+4 <= granuleLen {
			// Four lines of at most 1, of which the last two may be in the next band.
			w := window(b, pos)
			entry := t.books[g.quadTable][w>>(64-rootBits)]
			length := uint(entry >> 16)
			for i := range 4 {
				if at+i == bandEnd {
					gain = t.quarter[g.attenuation(band+1)]
				}
				set := uint32(entry) >> (3 - i) & 1
				g.lines[at+i] = math.Float32frombits((math.Float32bits(gain) | uint32(w<<(length&63)>>63)<<31) & -set)
				length += uint(set)
			}
			if pos += length; pos > end {
				clear(g.lines[at : at+4])
				g.used = at
				return true
			}
			at += 4
		}
	}
	return true
}

// attenuation returns the index of a band's gain in the table of quarter powers of two.
func (g *granule) attenuation(band int) int {
	factor, steps := int(g.factors[band]), 255-g.gain
	if band >= g.long {
		steps += 8 * g.windowGain[(band-g.long)%3]
	} else if g.emphasis {
		factor += int(preemphasis[band])
	}
	if g.coarse {
		factor *= 2
	}
	return steps + 2*factor
}

// readPairs fills dst, and returns the position after it. A pair takes at most 19 + 2·14 bits.
func readPairs(dst []float32, t *derived, book codeBook, escape uint, gain float32, b []byte, pos uint) uint {
	for ; len(dst) >= 2; dst = dst[2:] {
		w := window(b, pos)
		entry := book[w>>(64-rootBits)]
		if entry < 0 {
			entry = book[uint64(entry&0xffff)+w<<rootBits>>(uint(64+entry>>16)&63)]
		}
		length, x, y := uint(entry>>16), uint(entry>>4&15), uint(entry&15)
		if x == 15 {
			x += uint(w << (length & 63) >> 1 >> ((63 - escape) & 63))
			length += escape
		}
		// A zero has no sign bit, and is none the worse for taking the next one's.
		dst[0] = math.Float32frombits(math.Float32bits(t.powers[x]*gain) | uint32(w<<(length&63)>>63)<<31)
		length += (x + 1<<14 - 1) >> 14
		if y == 15 {
			y += uint(w << (length & 63) >> 1 >> ((63 - escape) & 63))
			length += escape
		}
		dst[1] = math.Float32frombits(math.Float32bits(t.powers[y]*gain) | uint32(w<<(length&63)>>63)<<31)
		pos += length + (y+1<<14-1)>>14
	}
	return pos
}

// restoreStereo turns joint stereo into left and right.
func restoreStereo(h Header, left, right *granule) {
	left.used = max(left.used, right.used)
	right.used = left.used
	if !h.intensity {
		unmix(left.lines[:left.used], right.lines[:left.used])
		return
	}
	// Above its last line, in each window, the right channel holds only a position for the left's.
	g := right
	var stopped [3]bool
	for band, to := len(g.bands)-1, granuleLen; band >= 0; band, to = band-1, to-int(g.bands[band]) {
		l, r := left.lines[to-int(g.bands[band]):to], right.lines[to-int(g.bands[band]):to]
		stop, own := &stopped[0], min(band, 20) // the last band has no factor, and takes the one's before
		if band >= g.long {
			if stop, own = &stopped[(band-g.long)%3], band; band >= len(g.bands)-3 {
				own -= 3
			}
		} else {
			stopped[0] = stopped[0] || stopped[1] || stopped[2]
		}
		for _, x := range r {
			*stop = *stop || x != 0
		}
		position, highest := g.factors[own], g.highest[own]
		if *stop || position >= highest && (h.mpeg1() || highest > 0) {
			if h.midSide {
				unmix(l, r)
			}
			continue
		}
		toLeft, toRight := pan(h, int(position), g.compress&1)
		for i, x := range l {
			l[i], r[i] = x*toLeft, x*toRight
		}
	}
}

func pan(h Header, position, coarse int) (left, right float32) {
	if h.mpeg1() {
		sin, cos := math.Sincos(float64(position) * math.Pi / 12)
		return float32(sin / (sin + cos)), float32(cos / (sin + cos))
	}
	quieter := float32(math.Exp2(-float64((position+1)/2<<coarse) / 4))
	if position%2 == 1 {
		return quieter, 1
	}
	return 1, quieter
}

func unmix(mid, side []float32) {
	side = side[:len(mid)]
	for i, m := range mid {
		mid[i], side[i] = (m+side[i])*(1/math.Sqrt2), (m-side[i])*(1/math.Sqrt2)
	}
}
