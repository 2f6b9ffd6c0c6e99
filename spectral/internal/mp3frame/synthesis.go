package mp3frame

import (
	"math"
	"slices"

	"github.com/spectro/spectro/internal/vec"
)

// The filter bank has 32 subbands. A granule has 18 lines of each, which become 18 of its
// samples, or slots, and overlap the next 18. Every stage is a matrix or an FIR filter that
// runs along time, so that the vector loops do all the arithmetic.
const (
	subbands = 32
	slots    = granuleLen / subbands
	taps     = 16
	// spanned is the 36 slots that a granule adds to, rounded up to whole vectors.
	spanned = 48
)

type synthesis struct {
	alias   [8][2]float32 // cosine and sine
	inverse [4]vec.Matrix // lines × slots: the windowed inverse MDCT of each kind of block
	cosines vec.Matrix    // row m is cos(m·(2k+1)·π/64) over the subbands k
	phases  [subbands][2]phase
}

// A phase is one of the two filters that make sample j of each 32, from a row of the cosine transform.
type phase struct {
	row  int
	taps [taps]float32
}

func matrix(rows, cols int, f func(i, j float64) float64) vec.Matrix {
	m := vec.Matrix{Data: make([]float32, rows*cols), Rows: rows, Cols: cols, Stride: cols}
	for i := range m.Data {
		m.Data[i] = float32(f(float64(i/cols), float64(i%cols)))
	}
	return m
}

func newSynthesis() (s synthesis) {
	for i, slope := range aliasSlopes {
		s.alias[i] = [2]float32{float32(1 / math.Hypot(1, slope)), float32(slope / math.Hypot(1, slope))}
	}
	for block := range s.inverse {
		s.inverse[block] = matrix(slots, spanned, func(k, t float64) float64 { return inverseMDCT(block, k, t) })
	}
	s.cosines = matrix(subbands, subbands, func(m, k float64) float64 { return math.Cos(m * (2*k + 1) * math.Pi / 64) })
	for j := range s.phases {
		for odd := range 2 {
			// The cosine of row 64 ± m is minus that of row m, and row 32 is zero.
			p, m, sign := &s.phases[j][odd], 16+32*odd+j, float32(1)
			if p.row = m; m > subbands {
				p.row, sign = max(64-m, m-64), -1
			} else if m == subbands {
				p.row, sign = 0, 0
			}
			for i := odd; i < taps; i += 2 {
				n := subbands*i + j
				p.taps[i] = sign * float32(1-i&2) * float32(prototype[min(n, 512-n)]) / (1 << 16)
			}
		}
	}
	return s
}

// inverseMDCT returns what line k adds to slot t. A short block has three windows, whose lines take turns.
func inverseMDCT(block int, k, t float64) float64 {
	const starting, stopping = 1, 3
	n, shape := 36.0, t
	if block == shortBlock {
		n, k, t = 12, math.Floor(k/3), t-6-6*math.Mod(k, 3)
	}
	if t < 0 || t >= n {
		return 0
	}
	w := math.Sin(math.Pi / n * (t + 0.5))
	if block == stopping {
		shape = 35 - t
	}
	if (block == starting || block == stopping) && shape >= 18 {
		w = math.Sin(math.Pi / 12 * min(max(shape-17.5, 6), 12))
	}
	return w * math.Cos(math.Pi/(2*n)*(2*t+1+n/2)*(2*k+1))
}

// A Decoder holds the scratch for decoding runs of frames.
type Decoder struct {
	granules  [2][2]granule
	subbands  [2]vec.Matrix // subbands × slots, of each channel
	mixed     vec.Matrix
	alternate []float32
}

// Lead is how many frames at the start of a run only lead up to the rest.
const Lead = 2

// Decode decodes consecutive frames of one rate, and puts all but the first Lead
// of them in dst, which has one or two channels. The result does not depend on how
// a recording is divided into runs. It returns the first of those frames that is
// damaged, or -1. Such a frame is silent.
func (d *Decoder) Decode(dst [][]float32, frames []Frame) (damaged int) {
	t, each := tables(), frames[len(frames)-1].Samples/subbands
	for c := range dst {
		resize(&d.subbands[c], len(frames)*each+spanned)
	}
	damaged = -1
	for i, f := range frames {
		if len(f.data) > 0 && !d.frame(t, f, i*each, len(dst)) && i >= Lead && damaged < 0 {
			damaged = i
		}
	}
	n := (len(frames) - Lead) * each
	for c, out := range dst {
		d.synthesise(t, out[:n*subbands], d.subbands[c], Lead*each)
	}
	return damaged
}

// resize makes m a matrix of zeros, with a row for each subband.
func resize(m *vec.Matrix, cols int) {
	stride := (cols+15)&^15 | 16 // an odd number of cache lines
	*m = vec.Matrix{Data: slices.Grow(m.Data[:0], subbands*stride)[:subbands*stride], Rows: subbands, Cols: cols, Stride: stride}
	clear(m.Data)
}

// frame adds a frame to the subbands, from the given slot on.
func (d *Decoder) frame(t *derived, f Frame, slot, channels int) (sound bool) {
	if !readSide(f.Header, f.data, &d.granules) {
		return false
	}
	main, start := f.data[f.SideSize():], -8*f.missing
	sound = true
	for i := range f.Samples / granuleLen {
		pair := &d.granules[i]
		for c := range f.Channels {
			g, r, end := &pair[c], bitReader{main, uint(max(start, 0))}, start+pair[c].bits
			g.readFactors(f.Header, &r, &d.granules[0][c], c == 1 && f.intensity)
			// A recording that was split may start by borrowing from frames that it lacks.
			if lacking := start < 0 || g.bits == 0; lacking || end > 8*len(main) || !g.readLines(t, main, r.pos, uint(end)) {
				sound = sound && lacking
				g.lines, g.used = [granuleLen]float32{}, 0
			}
			start = end
		}
		if f.midSide || f.intensity {
			restoreStereo(f.Header, &pair[0], &pair[1])
		}
		for c := range f.Channels {
			g := &pair[c]
			if f.Channels > channels {
				vec.Scale(g.lines[:], g.lines[:], 0.5)
			}
			g.prepare(t)
			for to := range channels {
				if to == c || f.Channels != channels {
					g.addTo(t, d.subbands[to].Block(0, slot+i*slots, subbands, spanned))
				}
			}
		}
	}
	return sound
}

// prepare puts short windows' lines in turn, and undoes the aliasing between long subbands.
func (g *granule) prepare(t *derived) {
	at := 0
	for band := 0; g.block == shortBlock && band < len(g.bands) && at < g.used; band++ {
		width := int(g.bands[band])
		if band >= g.long {
			var sorted [granuleLen / 2]float32
			for i := range width {
				sorted[3*i], sorted[3*i+1], sorted[3*i+2] = g.lines[at+i], g.lines[at+width+i], g.lines[at+2*width+i]
			}
			band, width = band+2, copy(g.lines[at:], sorted[:3*width])
		}
		at += width
	}
	g.used = max(g.used, at)
	last := [3]int{min(g.used+7, granuleLen-1), 0, slots}[g.form()]
	for edge := slots; edge <= last; edge += slots {
		x := (*[16]float32)(g.lines[edge-8:])
		for i, r := range &t.alias {
			x[7-i], x[8+i] = x[7-i]*r[0]-x[8+i]*r[1], x[8+i]*r[0]+x[7-i]*r[1]
		}
		g.used = max(g.used, edge+8)
	}
}

// addTo adds the granule's inverse MDCT to dst.
func (g *granule) addTo(t *derived, dst vec.Matrix) {
	lines := vec.Matrix{Data: g.lines[:], Rows: subbands, Cols: slots, Stride: slots}
	from, to := 0, (g.used+slots-1)/slots
	if g.mixed {
		from = 2
		vec.MatMulAdd(dst.Block(0, 0, from, spanned), lines.Block(0, 0, from, slots), t.inverse[0])
	}
	if from < to {
		vec.MatMulAdd(dst.Block(from, 0, to-from, spanned), lines.Block(from, 0, to-from, slots), t.inverse[g.block])
	}
}

// synthesise fills dst with the samples of the subbands from the given slot on. It spoils x.
func (d *Decoder) synthesise(t *derived, dst []float32, x vec.Matrix, first int) {
	n := len(dst) / subbands
	wide := (taps + n + 15) &^ 15 // whole vectors, so that every slot is rounded alike
	x = x.Block(0, first-taps, subbands, wide)
	// Odd subbands lie upside down, which negating every other sample puts right.
	for len(d.alternate) < wide {
		d.alternate = append(d.alternate, 1, -1)
	}
	for k := 1; k < subbands; k += 2 {
		vec.Mul(x.Row(k), x.Row(k), d.alternate[:wide])
	}
	resize(&d.mixed, wide)
	for at, piece := 0, 128; at < wide; at += piece {
		vec.MatMulAdd(d.mixed.Block(0, at, subbands, piece), t.cosines, x.Block(0, at, subbands, piece))
	}
	for j := range t.phases {
		out := x.Row(j)[:n]
		clear(out)
		for i := range t.phases[j] {
			p := &t.phases[j][i]
			vec.FIR(out, d.mixed.Row(p.row)[1:taps+n], p.taps[:], 1)
		}
	}
	vec.Transpose(vec.Matrix{Data: dst, Rows: n, Cols: subbands, Stride: subbands}, x.Block(0, 0, subbands, n))
}
