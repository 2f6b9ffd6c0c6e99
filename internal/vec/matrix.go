package vec

// A Matrix is Rows rows of Cols values, each starting Stride after the last.
type Matrix struct {
	Data               []float32
	Rows, Cols, Stride int
}

// Row returns row i.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// Block returns up to rows × cols of m, starting at row i and column j.
func (m Matrix) Block(i, j, rows, cols int) Matrix {
	return Matrix{m.Data[i*m.Stride+j:], min(rows, m.Rows-i), min(cols, m.Cols-j), m.Stride}
}

// mustFit panics unless all of m, which is not empty, lies within its Data.
func (m Matrix) mustFit() { _ = m.Data[(m.Rows-1)*m.Stride+m.Cols-1] }

type productBlock func(dst, a, b *float32, dstStride, aStride, bStride, terms, columns int)

// productBlocks are tallest first. Six rows of two vectors fill AVX2's registers.
var productBlocks = [...]struct {
	rows       int
	wide, edge productBlock
}{
	{6, product6Vector, product6EdgeVector},
	{2, product2Vector, product2EdgeVector},
	{1, product1Vector, product1EdgeVector},
}

// MatMulAdd is dst += a·b, for a b that fits in the cache. dst may not overlap a or b.
func MatMulAdd(dst, a, b Matrix) {
	mustMatch(dst.Rows, a.Rows)
	mustMatch(a.Cols, b.Rows)
	mustMatch(dst.Cols, b.Cols)
	if dst.Rows == 0 || dst.Cols == 0 || a.Cols == 0 {
		return
	}
	dst.mustFit()
	a.mustFit()
	b.mustFit()
	if Active == Plain {
		matMulAddPlain(dst, a, b)
		return
	}
	i, lanes, edge := 0, Active.lanes(), Active.lanes()
	if Active == NEON {
		edge = 1 // it has no masks
	}
	for _, block := range productBlocks {
		for ; i+block.rows <= dst.Rows; i += block.rows {
			for j := 0; j < dst.Cols; {
				product, width := block.wide, 2*lanes
				if dst.Cols-j < width {
					product, width = block.edge, min(edge, dst.Cols-j)
				}
				product(&dst.Data[i*dst.Stride+j], &a.Data[i*a.Stride], &b.Data[j],
					dst.Stride, a.Stride, b.Stride, a.Cols, width)
				j += width
			}
		}
	}
}

func matMulAddPlain(dst, a, b Matrix) {
	for i := range dst.Rows {
		y, x := dst.Row(i), a.Row(i)
		j := 0
		for ; j+4 <= len(y); j += 4 {
			var s0, s1, s2, s3 float32
			for k, v := range x {
				w := (*[4]float32)(b.Data[k*b.Stride+j:])
				s0, s1, s2, s3 = s0+v*w[0], s1+v*w[1], s2+v*w[2], s3+v*w[3]
			}
			y[j], y[j+1], y[j+2], y[j+3] = y[j]+s0, y[j+1]+s1, y[j+2]+s2, y[j+3]+s3
		}
		for ; j < len(y); j++ {
			var sum float32
			for k, v := range x {
				sum += v * b.Data[k*b.Stride+j]
			}
			y[j] += sum
		}
	}
}

// Transpose is dst = srcᵀ, bit for bit, for blocks that fit in the cache. They may not overlap.
func Transpose(dst, src Matrix) {
	mustMatch(dst.Rows, src.Cols)
	mustMatch(dst.Cols, src.Rows)
	if src.Rows == 0 || src.Cols == 0 {
		return
	}
	dst.mustFit()
	src.mustFit()
	j, whole, lanes := 0, 0, Active.narrowLanes()
	if lanes > 1 {
		whole = src.Rows &^ (lanes - 1)
	}
	for ; whole > 0 && j+lanes <= src.Cols; j += lanes {
		transposeVector(&dst.Data[j*dst.Stride], &src.Data[j], dst.Stride, src.Stride, whole/lanes)
	}
	for column := j; column < src.Cols; column++ {
		for i := range whole {
			dst.Data[column*dst.Stride+i] = src.Data[i*src.Stride+column]
		}
	}
	for i := whole; i < src.Rows; i++ {
		for column, x := range src.Row(i) {
			dst.Data[column*dst.Stride+i] = x
		}
	}
}
