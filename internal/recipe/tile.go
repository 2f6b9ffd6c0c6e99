package recipe

// Tile is the shape of a kernel's workgroup memory: Dims[0] planes of Dims[1]
// rows of floats. Planes begin Pitches[0] floats apart, and rows Pitches[1].
//
// The WGSL compiler clamps every computed index, which costs two integer
// instructions and a register. A constant index costs nothing. So the writer of
// an exchange tells its points apart by a constant in one of the two outer
// dimensions, and the reader by a constant in the other.
type Tile struct {
	Dims, Pitches [2]int
}

// Len returns the floats in the tile.
func (t Tile) Len() int { return t.Dims[0] * t.Pitches[0] }

// Exchange says where each point waits between two passes. A point's place in
// its line has four digits: ((r·Rest/Stride + middle)·Writer.Radix + w)·Stride + low,
// where w counts the writer's outputs and r the reader's inputs.
// Within its row of the tile the point lies at
//
//	line·LinePitch + rest·Step + the offsets of w and r
//
// where rest is middle·Stride + low, turned.
type Exchange struct {
	Writer, Reader     Digit
	Stride, Rest, Turn int
	LinePitch, Step    int
}

// turned permutes the numbers below size, so that each run of turn neighbours
// lies size/turn apart.
func turned(x, size, turn int) int { return x%turn*(size/turn) + x/turn }

// offset returns the part of a point's place in its row that comes from its line and its rest.
func (e Exchange) offset(line, rest int) int {
	return line*e.LinePitch + turned(rest, e.Rest, e.Turn)*e.Step
}

// Digit places a butterfly's points: as many as it can along one dimension of
// the tile, and the others within a row.
type Digit struct {
	Radix     int
	Dim, Size int // the dimension, and its size, which divides Radix
	Turn      int // of the index in the dimension
	Pitch     int // within a row
}

// Place returns the index in the dimension, and the offset within a row, of point m.
func (d Digit) Place(m int) (index, offset int) {
	return turned(m%d.Size, d.Size, d.Turn), m % d.Radix / d.Size * d.Pitch
}

// writing returns the r digit and the rest of the points that butterfly j writes.
func (e Exchange) writing(j int) (r, rest int) { return j / e.Rest, j % e.Rest }

// reading returns the w digit and the rest of the points that butterfly j reads.
func (e Exchange) reading(j int) (w, rest int) {
	return j / e.Stride % e.Writer.Radix, j/(e.Stride*e.Writer.Radix)*e.Stride + j%e.Stride
}

// rowLen returns the floats that the exchange needs in each row.
func (e Exchange) rowLen(lines int) int {
	_, w := e.Writer.Place(e.Writer.Radix - 1)
	_, r := e.Reader.Place(e.Reader.Radix - 1)
	return (lines-1)*e.LinePitch + (e.Rest-1)*e.Step + w + r + 1
}

// readRadix returns the most points that a butterfly of pass p reads in a round.
// The two that a Mirror reads are found by their places.
func (c Core) readRadix(p *Pass) int {
	if p.Role == Mirror {
		return 1
	}
	return ceilDiv(p.Radix, c.Rounds)
}

// writerDim returns the dimension of the tile along which the writer of the nth exchange lays its points.
func (c Core) writerDim(n int) int {
	if c.Alternate {
		return n % 2
	}
	return 0
}

// dims returns the largest outer dimensions that suit every exchange.
func (c Core) dims() [2]int {
	var dims [2]int
	n := 0
	for i := range c.Passes {
		p := &c.Passes[i]
		if p.Role == Mirror || p.Radix == 1 {
			return [2]int{1, 1}
		}
		if c.Exchanges(i) {
			dim := c.writerDim(n)
			dims[dim], dims[1-dim] = gcd(dims[dim], c.Passes[i-1].Radix), gcd(dims[1-dim], c.readRadix(p))
			n++
		}
	}
	return [2]int{max(dims[0], 1), max(dims[1], 1)}
}

// orient gives the tile the dimensions that leave the fewest indices to be clamped.
func (c *Core) orient() {
	c.Alternate = false
	straight := c.dims()
	c.Alternate = true
	c.Tile.Dims = c.dims()
	if a, b := straight, c.Tile.Dims; (a[0]+a[1])*b[0]*b[1] < (b[0]+b[1])*a[0]*a[1] {
		c.Alternate, c.Tile.Dims = false, straight
	}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
