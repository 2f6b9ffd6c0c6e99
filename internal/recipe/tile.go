package recipe

// Tile lays lines out in workgroup memory, Pitch elements apart, with a gap of
// Gap elements after every Run points. The gaps spread threads over the banks.
type Tile struct {
	Run, Gap, Pitch int
}

// Index returns where a point lies within its line.
func (t Tile) Index(point int) int { return point + point/t.Run*t.Gap }

const warp = 32

// arrange gives every exchange the tile with the fewest bank conflicts among
// those that fit in bytes.
func (c *Core) arrange(bytes int) {
	room := min(bytes/c.elementBytes()/c.Lines, c.N+c.N/4+8)
	for i := range c.Passes {
		if c.Exchanges(i) {
			c.Passes[i].Tile = c.bestTile(c.Passes[i-1], c.Passes[i], room)
		}
	}
}

// bestTile tries every run that keeps a butterfly's points a fixed distance
// apart, for the writer and for the reader: the kernel then computes one
// address a butterfly.
func (c Core) bestTile(writer, reader Pass, room int) Tile {
	writes, reads := c.touches(writer, true), c.touches(reader, false)
	best := Tile{Run: c.N, Pitch: c.N}
	fewest := c.conflicts(best, writes) + c.conflicts(best, reads)
	ideal := len(writes) + len(reads)
	try := func(run, gap int) {
		t := Tile{Run: run, Gap: gap}
		least := t.Index(c.N-1) + 1
		for t.Pitch = least; t.Pitch <= min(room, least+(warp-1)*min(c.Lines-1, 1)); t.Pitch++ {
			n := c.conflicts(t, writes) + c.conflicts(t, reads)
			if n < fewest || n == fewest && t.Pitch < best.Pitch {
				best, fewest = t, n
			}
		}
	}
	try(c.N, 0)
	block := writer.Stride * writer.Radix
	for run := block; reader.Role != Mirror && run <= min(reader.Count, 8*block) && fewest > ideal; run += block {
		for gap := 1; gap < warp && reader.Count%run == 0; gap++ {
			try(run, gap)
		}
	}
	return best
}

// touch is one thread's access to the tile.
type touch struct{ line, point int }

// touches returns the first accesses of a pass, for a few of the sets of threads
// that workgroup memory serves together: a warp, or half of one for 8-byte elements.
func (c Core) touches(p Pass, writing bool) [][]touch {
	together := warp * 4 / c.elementBytes()
	var sets [][]touch
	for first := 0; first < min(c.Threads(), 4*together); first += together {
		var set []touch
		for thread := first; thread < min(first+together, c.Threads()); thread++ {
			line, j := c.place(p, thread)
			if j >= p.Count || line >= c.Lines {
				continue
			}
			if writing {
				j = (j-j%p.Stride)*p.Radix + j%p.Stride
			}
			set = append(set, touch{line, j})
		}
		sets = append(sets, set)
	}
	return sets
}

// conflicts returns the cycles that the accesses take: for each set, the most
// that fall in one bank.
func (c Core) conflicts(t Tile, sets [][]touch) int {
	mask := warp*4/c.elementBytes() - 1
	cycles := 0
	for _, set := range sets {
		var banks [warp]uint8
		most := uint8(1)
		for _, a := range set {
			bank := (a.line*t.Pitch + t.Index(a.point)) & mask
			banks[bank]++
			most = max(most, banks[bank])
		}
		cycles += int(most)
	}
	return cycles
}
