package fft

import "github.com/spectro/spectro/kernels"

// steps turns a plan into ops. The ops point into it, so that one that is reset
// and used again allocates nothing.
type steps struct {
	ops     kernels.Sequence
	complex []kernels.FFT
	real    []kernels.RealFFT
	cosine  []kernels.DCT
	permute []kernels.Permute
	dims    []int // the shapes that permute refers to
	temps   map[tempKey]kernels.Buffer
}

// A tempKey is the part that scratch plays in a real transform, and its length.
type tempKey struct{ role, n int }

const (
	spectrumTemp = iota // transformed along all but the halved axis
	sourceTemp          // with the halved axis moved last
	resultTemp          // likewise
)

// temp returns scratch. A Temp holds no memory between runs, so keeping some costs little.
func (s *steps) temp(role, n int) kernels.Buffer {
	b, ok := s.temps[tempKey{role, n}]
	if !ok {
		if s.temps == nil || len(s.temps) > 64 {
			s.temps = map[tempKey]kernels.Buffer{}
		}
		b = kernels.Temp(n)
		s.temps[tempKey{role, n}] = b
	}
	return b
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
	clear(s.permute)
	s.ops, s.complex, s.real, s.cosine = s.ops[:0], s.complex[:0], s.real[:0], s.cosine[:0]
	s.permute, s.dims = s.permute[:0], s.dims[:0]
}

// build returns the ops that transform the rows of src.
func (s *steps) build(p *Plan, dir direction, dst, src kernels.Buffer) kernels.Sequence {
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
		for dst, src := range p.batches(dir, dst, src, p.pieceRows()) {
			s.addPiece(p, dir, dst, src)
		}
	}
	return s.ops
}

// addComplex transforms arrays of the spectrum's shape along the axes, first
// from src to dst and then in place.
func (s *steps) addComplex(p *Plan, dir direction, dst, src kernels.Buffer, axes []int, scale float32) {
	last := len(p.bins) - 1
	planes := len(axes) > 1 && axes[0] == last && axes[1] == last-1
	if planes {
		axes = axes[1:]
	}
	for _, axis := range axes {
		op := kernels.FFT{Dst: dst, Src: src, N: p.bins[axis], Inverse: dir == inverse, Scale: scale, Radix2: p.radix2, Planes: planes}
		if axis < last {
			op.Width, op.Inner = p.bins[last], product(p.bins[axis+1:last])
		}
		add(s, &s.complex, op)
		src, scale, planes = dst, 1, false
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
		temp := s.temp(spectrumTemp, src.Len())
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
	outer := src.Len() / p.rowLen[dir] * product(p.shape[p.axes[len(p.axes)-1]:axis])
	from, to := s.temp(sourceTemp, src.Len()), s.temp(resultTemp, dst.Len())
	if dir == forward {
		s.addPermute(from, src, transposed, outer, n, inner*width)
		s.addReal(p, dir, to, from)
		s.addPermute(dst, to, binsToColumns, outer, inner, width, 2, bins)
	} else {
		s.addPermute(from, src, binsToRows, outer, bins, inner, 2, width)
		s.addReal(p, dir, to, from)
		s.addPermute(dst, to, transposed, outer, inner*width, n)
	}
}

var (
	transposed    = []int{0, 2, 1}
	binsToColumns = []int{0, 4, 1, 3, 2}
	binsToRows    = []int{0, 2, 4, 3, 1}
)

func (s *steps) addPermute(dst, src kernels.Buffer, axes []int, shape ...int) {
	s.dims = append(s.dims, shape...)
	add(s, &s.permute, kernels.Permute{Dst: dst, Src: src, Shape: s.dims[len(s.dims)-len(shape):], Axes: axes})
}
