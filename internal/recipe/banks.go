package recipe

import (
	"math"
	"slices"
)

// warp is the threads that workgroup memory serves together, and its banks.
const warp = 32

// arrange gives the core the tile and the exchanges with the fewest bank
// conflicts among those that fit in bytes.
func (c *Core) arrange(bytes int) {
	if c.tileFloats() == 0 {
		c.Tile = Tile{}
		return
	}
	room := min(bytes/4, c.tileFloats()*5/4+warp)
	best := c.bestLayout(c.Tile.Dims, room)
	if best.excess > 0 && best.tile.Dims != [2]int{1, 1} {
		// Clamped indices cost about as much as a conflict in every other access.
		if flat := c.bestLayout([2]int{1, 1}, room); flat.excess+0.5 < best.excess {
			best = flat
		}
	}
	c.Tile, c.Conflicts = best.tile, best.excess
	for i := range c.Passes {
		if c.Exchanges(i) {
			c.Passes[i].Exchange, best.exchanges = best.exchanges[0], best.exchanges[1:]
		}
	}
}

// A layout is a tile with its exchanges.
type layout struct {
	tile      Tile
	exchanges []Exchange
	excess    float64 // cycles lost to conflicts, for each access
}

// bestLayout tries rows from the shortest up, and every gap between planes.
func (c Core) bestLayout(dims [2]int, room int) layout {
	rows := dims[0] * dims[1]
	var options [][]option
	for i := range c.Passes {
		if c.Exchanges(i) {
			options = append(options, c.options(i, dims, c.writerDim(len(options)), room/rows))
		}
	}
	best := layout{excess: math.Inf(1)}
	for _, row := range rowLens(options, rows > 1, room/rows) {
		for gap := 0; gap < min(warp, 1+(dims[0]-1)*warp) && dims[0]*(dims[1]*row+gap) <= room; gap++ {
			if l := fit(Tile{dims, [2]int{dims[1]*row + gap, row}}, options); l.excess < best.excess {
				if best = l; best.excess == 0 {
					return best
				}
			}
		}
	}
	return best
}

// rowLens returns the lengths worth trying, in order: those that some option
// needs and, if there are several rows, those that shift the next row's banks.
func rowLens(options [][]option, several bool, longest int) []int {
	var lens []int
	for _, list := range options {
		for _, o := range list {
			lens = append(lens, o.rowLen)
			for pad := 1; several && pad < warp && o.rowLen+pad <= longest; pad++ {
				lens = append(lens, o.rowLen+pad)
			}
		}
	}
	slices.Sort(lens)
	return slices.Compact(lens)
}

// fit picks the best option of each exchange for a tile.
func fit(t Tile, options [][]option) layout {
	l := layout{tile: t}
	for _, list := range options {
		best, fewest := Exchange{}, math.Inf(1)
		for i := range list {
			o := &list[i]
			if o.rowLen > t.Pitches[1] {
				continue
			}
			write, read := o.writes.at(t.Pitches[o.Reader.Dim]), o.reads.at(t.Pitches[o.Writer.Dim])
			if excess := (write.cycles+read.cycles)/2 - 1; excess < fewest {
				best, fewest = o.Exchange, excess
				best.Reader.Turn, best.Writer.Turn = write.turn, read.turn
			}
		}
		l.exchanges, l.excess = append(l.exchanges, best), l.excess+fewest/float64(len(options))
	}
	return l
}

// An option is one way to lay out the rows of an exchange.
type option struct {
	Exchange
	rowLen        int
	writes, reads access
}

// options returns the ways to lay out the exchange before pass i in rows of at
// most longest floats: lines one after another or interleaved, with gaps.
func (c Core) options(i int, dims [2]int, dim, longest int) []option {
	writer, reader := c.Passes[i-1], c.Passes[i]
	e := Exchange{
		Writer: Digit{Radix: writer.Radix, Dim: dim, Size: dims[dim], Turn: 1},
		Reader: Digit{Radix: c.readRadix(&reader), Dim: 1 - dim, Size: dims[1-dim], Turn: 1},
		Stride: writer.Stride,
	}
	e.Rest = reader.Count / writer.Radix
	turns := restTurns(writer, reader, e.Rest)
	if reader.Role == Mirror {
		e.Rest, turns = writer.Count, []int{1}
	}
	var all []option
	add := func() bool {
		n := e.rowLen(c.Lines)
		for i := 0; i < len(turns) && n <= longest; i++ {
			e.Turn = turns[i]
			all = append(all, option{e, n, c.access(writer, e, e.Reader, e.writing), c.access(reader, e, e.Writer, e.reading)})
		}
		return n <= longest
	}
	runs, pads := e.Writer.Radix/e.Writer.Size, 1
	if c.Lines > 1 && (c.Lanes%warp != 0 || writer.Order != Along || reader.Order != Along) {
		pads = warp
	}
	for gap := 0; gap == 0 || gap < warp && runs > 1 && reader.Role != Mirror; gap++ {
		e.Step, e.Writer.Pitch = 1, e.Rest+gap
		e.Reader.Pitch = runs * e.Writer.Pitch
		line := e.Reader.Radix / e.Reader.Size * e.Reader.Pitch
		for e.LinePitch = line; e.LinePitch < line+pads && add(); {
			e.LinePitch++
		}
		if pads > 1 && reader.Role != Mirror {
			e.LinePitch, e.Step, e.Writer.Pitch = 1, c.Lines, e.Rest*c.Lines+gap
			e.Reader.Pitch = runs * e.Writer.Pitch
			add()
		}
	}
	return all
}

// restTurns returns the ways worth trying to turn the rest of an exchange. Threads
// whose butterflies are not neighbours would otherwise skip banks.
func restTurns(writer, reader Pass, rest int) []int {
	turns := []int{1}
	for _, p := range []Pass{writer, reader} {
		step := 1
		if p.Turn > 0 {
			step = p.Count / p.Turn
		}
		for turn := step; turn <= step*p.Width && rest%turn == 0; turn *= 2 {
			if !slices.Contains(turns, turn) {
				turns = append(turns, turn)
			}
		}
	}
	return turns
}

// An access is what the first two warps touch on one side of an exchange. Each
// thread has a value of the other side's digit, and an offset within a row.
type access struct {
	digit           Digit
	threads         int
	values, offsets [2 * warp]uint8 // modulo the banks; an idle thread's value is idle
	known           [warp]verdict
}

const idle = math.MaxUint8

// A verdict is the best Digit.Turn for an access, and the cycles that it then takes.
type verdict struct {
	turn   int
	cycles float64
}

func (c Core) access(p Pass, e Exchange, other Digit, digits func(j int) (int, int)) access {
	a := access{digit: other, threads: min(c.Threads(), 2*warp)}
	for thread := range a.threads {
		line, j := c.place(p, thread)
		value, rest := digits(j)
		_, offset := other.Place(value)
		a.values[thread], a.offsets[thread] = uint8(value%other.Size), uint8((e.offset(line, rest)+offset)%warp)
		if j >= p.Count || line >= c.Lines {
			a.values[thread] = idle
		}
	}
	return a
}

// at judges the access for a pitch of the digit's dimension.
func (a *access) at(pitch int) verdict {
	pitch %= min(warp, 1+(a.digit.Size-1)*warp)
	v := &a.known[pitch]
	if v.turn > 0 {
		return *v
	}
	for d := a.digit; v.cycles != 1 && d.Turn <= max(d.Size/2, 1); d.Turn++ {
		if d.Size%d.Turn != 0 {
			continue
		}
		if cycles := a.cycles(d, pitch); v.turn == 0 || cycles < v.cycles {
			*v = verdict{d.Turn, cycles}
		}
	}
	return *v
}

// cycles returns the mean, over the warps, of the most threads that touch one bank.
func (a *access) cycles(d Digit, pitch int) float64 {
	var shifts [maxRadix]int
	for m := range d.Size {
		index, _ := d.Place(m)
		shifts[m] = index * pitch
	}
	total := 0
	for first := 0; first < a.threads; first += warp {
		var banks [warp]int
		most := 1
		for thread := first; thread < min(first+warp, a.threads); thread++ {
			if a.values[thread] != idle {
				bank := (shifts[a.values[thread]] + int(a.offsets[thread])) % warp
				banks[bank]++
				most = max(most, banks[bank])
			}
		}
		total += most
	}
	return float64(total) / float64(ceilDiv(a.threads, warp))
}
