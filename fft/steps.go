package fft

import "github.com/spectro/spectro/kernels"

// steps turns a plan into ops. The ops point into it, so that one that is reset
// and used again allocates nothing.
type steps struct {
	ops     []kernels.Op
	complex []kernels.FFT
	real    []kernels.RealFFT
	cosine  []kernels.DCT
}

// add appends op to a list and, as a pointer, to s.ops. If the list moves,
// earlier pointers still lead to their own copies.
func add[T any, P interface {
	*T
	kernels.Op
}](s *steps, list *[]T, op T) {
	*list = append(*list, op)
	s.ops = append(s.ops, P(&(*list)[len(*list)-1]))
}

// reset forgets the ops, and with them the caller's slices.
func (s *steps) reset() {
	clear(s.ops)
	clear(s.complex)
	clear(s.real)
	clear(s.cosine)
	s.ops, s.complex, s.real, s.cosine = s.ops[:0], s.complex[:0], s.real[:0], s.cosine[:0]
}

// build returns the ops that transform rows rows.
func (s *steps) build(p *Plan, dir direction, dst, src kernels.Buffer, rows int) []kernels.Op {
	switch {
	case p.kind == complexKind:
		s.addComplex(p, dir, dst, src, p.axes, p.scale[dir])
	case p.kind == cosineKind:
		add(s, &s.cosine, kernels.DCT{Dst: dst, Src: src, N: p.shape[0],
			Inverse: dir == inverse, Scale: p.scale[dir], Orthogonal: p.scaling == ScaleOrtho})
	case p.axes[0] == len(p.shape)-1 && (dir == forward || len(p.axes) == 1):
		s.addReal(p, dir, dst, src)
		s.addComplex(p, dir, dst, dst, p.axes[1:], 1)
	default:
		// These need scratch, which taking the batch in pieces keeps bounded.
		dstLen, srcLen := p.srcLen[1-dir], p.srcLen[dir]
		for from := 0; from < max(rows, 1); from += p.pieceRows {
			to := min(from+p.pieceRows, rows)
			s.addPiece(p, dir, dst.Slice(from*dstLen, to*dstLen), src.Slice(from*srcLen, to*srcLen))
		}
	}
	return s.ops
}

// addComplex transforms arrays of the spectrum's shape along the axes, first
// from src to dst and then in place.
func (s *steps) addComplex(p *Plan, dir direction, dst, src kernels.Buffer, axes []int, scale float32) {
	last := len(p.bins) - 1
	for _, axis := range axes {
		op := kernels.FFT{Dst: dst, Src: src, N: p.bins[axis], Inverse: dir == inverse, Scale: scale, Radix2: p.radix2}
		if axis < last {
			op.Width, op.Inner = p.bins[last], product(p.bins[axis+1:last])
		}
		add(s, &s.complex, op)
		src, scale = dst, 1
	}
}

// addReal transforms contiguous rows of the halved axis.
func (s *steps) addReal(p *Plan, dir direction, dst, src kernels.Buffer) {
	add(s, &s.real, kernels.RealFFT{Dst: dst, Src: src, N: p.shape[p.axes[0]], Inverse: dir == inverse, Scale: p.scale[dir]})
}

// addPiece adds a real transform that goes through scratch. The halved axis
// comes first on the way forward, and last on the way back.
func (s *steps) addPiece(p *Plan, dir direction, dst, src kernels.Buffer) {
	if dir == inverse && len(p.axes) > 1 {
		temp := kernels.Temp(src.Len())
		s.addComplex(p, dir, temp, src, p.axes[1:], 1)
		src = temp
	}
	if p.axes[0] == len(p.shape)-1 {
		s.addReal(p, dir, dst, src)
	} else {
		s.addRealAcross(p, dir, dst, src)
	}
	if dir == forward {
		s.addComplex(p, dir, dst, dst, p.axes[1:], 1)
	}
}

// addRealAcross transforms along an axis that is not the last, by moving it there and back.
func (s *steps) addRealAcross(p *Plan, dir direction, dst, src kernels.Buffer) {
	axis, last := p.axes[0], len(p.shape)-1
	n, bins, inner, width := p.shape[axis], p.bins[axis], product(p.shape[axis+1:last]), p.shape[last]
	outer := src.Len() / p.srcLen[dir] * product(p.shape[:axis])
	from, to := kernels.Temp(src.Len()), kernels.Temp(dst.Len())
	before := permute{Dst: from, Src: src, Shape: []int{outer, n, inner * width}, Axes: []int{0, 2, 1}}
	after := permute{Dst: dst, Src: to, Shape: []int{outer, inner, width, 2, bins}, Axes: []int{0, 4, 1, 3, 2}}
	if dir == inverse {
		before.Shape, before.Axes = []int{outer, bins, inner, 2, width}, []int{0, 2, 4, 3, 1}
		after.Shape, after.Axes = []int{outer, inner * width, n}, []int{0, 2, 1}
	}
	s.ops = append(s.ops, before.op())
	s.addReal(p, dir, to, from)
	s.ops = append(s.ops, after.op())
}
