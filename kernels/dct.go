package kernels

import (
	"cmp"
	"math"
	"slices"

	"github.com/spectro/spectro/internal/butterfly"
	"github.com/spectro/spectro/internal/cpufft"
	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/kernels/internal/lru"
)

// DCT is an Op that takes the cosine transform of each row of N reals in Src.
// Forward it is the DCT-II, and inverse the DCT-III, both as scipy defines them:
//
//	X[k] = 2·Σ x[j]·cos(π·k·(2j+1)/2N)
//	x[j] = X[0] + 2·Σ X[k]·cos(π·k·(2j+1)/2N), for k from 1
//
// so a round trip multiplies by 2N. Dst is as long as Src, and may be Src.
// Package fft has plans that set the scaling.
type DCT struct {
	Dst, Src Buffer
	N        int // from 1 to MaxFFT
	Inverse  bool
	Scale    float32 // multiplies the result; 0 means 1
	// Orthogonal divides X[0] by √2 forward, and multiplies it by √2 inverse.
	Orthogonal bool
}

// The method is Makhoul's. Let v be the even samples of x followed by the odd
// ones backwards, and V its real FFT. Then, with w = exp(−πi/2N),
//
//	X[k] − i·X[N−k] = 2·wᵏ·V[k]
//
// for k up to N/2, taking X[N] as 0. The inverse solves this for V.

func (op DCT) check(c *checker) error {
	if err := checkFFTLength(c, op.N); err != nil {
		return err
	}
	c.reads("Src", op.Src, op.Src.Len())
	c.writes("Dst", op.Dst, op.Dst.Len())
	c.inPlace("Dst", "Src")
	switch {
	case op.Src.Len()%op.N != 0:
		return c.failf("Src holds %d float32s; it must hold a multiple of %d", op.Src.Len(), op.N)
	case op.Dst.Len() != op.Src.Len():
		return c.failf("Dst holds %d float32s and Src %d; they must be equal", op.Dst.Len(), op.Src.Len())
	}
	return c.err()
}

func (op DCT) bins() int { return op.N/2 + 1 }

// gains returns the factor on bin 0 alone, and that on every bin.
func (op DCT) gains() (weight, scale float32) {
	weight, scale = math.Sqrt2, cmp.Or(op.Scale, 1)
	if !op.Inverse {
		weight, scale = 1/math.Sqrt2, 2*scale
	}
	if !op.Orthogonal {
		weight = 1
	}
	return weight, scale
}

// dctTables serves both back ends. Its budget is in float32s.
var dctTables = lru.Cache[int, Buffer]{Budget: 1 << 22}

// table returns wᵏ as a split row.
func (op DCT) table() Buffer {
	if b, ok := dctTables.Get(op.N); ok {
		return b
	}
	bins := op.bins()
	row := make([]float32, 2*bins)
	for k := range bins {
		w := butterfly.Root(k, 4*op.N)
		row[k], row[bins+k] = float32(real(w)), float32(imag(w))
	}
	return dctTables.Add(op.N, constantOf(row), max(len(row), 1<<14))
}

type dctReorderParams struct {
	x, v    Buffer
	n       int
	samples int // in all rows
}

type dctTwiddleParams struct {
	cosines         Buffer // rows of X
	spectrum        Buffer // split rows of V
	table           Buffer // a split row of wᵏ
	firstGain, gain float32
	n               int
	bins            int // in all rows
}

func (op DCT) onGPU(g *gpuPlan) error {
	if op.Src.Len() == 0 {
		return nil
	}
	const threads = 256
	n, bins := op.N, op.bins()
	table := op.table()
	weight, scale := op.gains()
	settings := []setting{define("THREADS", threads), define("INVERSE", flag(op.Inverse))}
	reorder := func(x, v Buffer) {
		dispatch(g, loadKernel("dct_reorder", settings...), ceilDiv(v.Len(), threads), dctReorderParams{x: x, v: v, n: n, samples: v.Len()})
	}
	twiddle := func(cosines, spectrum Buffer) {
		dispatch(g, loadKernel("dct_twiddle", settings...), ceilDiv(spectrum.Len()/2, threads), dctTwiddleParams{
			cosines: cosines, spectrum: spectrum, table: table, firstGain: weight * scale, gain: scale, n: n, bins: spectrum.Len() / 2,
		})
	}
	piece := max(1, g.pieceLen/(2*(n+2*bins))) * n // half is left for the FFT's own scratch
	for from := 0; from < op.Src.Len(); from += piece {
		to := min(from+piece, op.Src.Len())
		dst, src, rows := op.Dst.Slice(from, to), op.Src.Slice(from, to), (to-from)/n
		v, spectrum := Temp(rows*n), Temp(rows*2*bins)
		var err error
		if op.Inverse {
			twiddle(src, spectrum)
			err = g.lower(RealFFT{Dst: v, Src: spectrum, N: n, Inverse: true})
			reorder(dst, v)
		} else {
			reorder(src, v)
			err = g.lower(RealFFT{Dst: spectrum, Src: v, N: n})
			twiddle(dst, spectrum)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (op DCT) onCPU(c *cpuRun) error {
	if op.Src.Len() == 0 {
		return nil
	}
	t := dctTask{dst: c.floats(op.Dst), src: c.floats(op.Src), n: op.N, plan: cpufft.Real(op.N),
		table: c.floats(op.table())}
	t.weight, t.scale = op.gains()
	body := dctTask.forward
	if op.Inverse {
		body = dctTask.inverse
	}
	return spreadRows(c, t, op.Src.Len()/op.N, op.N, body)
}

type dctTask struct {
	dst, src, table []float32
	n               int
	weight, scale   float32
	plan            *cpufft.RealPlan
}

// batches divides the rows into runs that stay in cache, and calls f on each
// with room for its v and V.
func (t dctTask) batches(w *worker, from, to int, f func(dst, src, v, spectrum, scratch []float32)) {
	n, row := t.n, len(t.table)
	most := min(to-from, max(8, 4096/n))
	v, spectrum, scratch := w.Scratch(most*n), w.Scratch(most*row), w.Scratch(t.plan.Scratch())
	for ; from < to; from += most {
		rows := min(most, to-from)
		f(t.dst[from*n:][:rows*n], t.src[from*n:][:rows*n], v[:rows*n], spectrum[:rows*row], scratch)
	}
}

func (t dctTask) forward(w *worker, from, to int) {
	n, half, bins := t.n, t.n/2, len(t.table)/2
	cos, sin := t.table[:bins], t.table[bins:]
	t.batches(w, from, to, func(dst, src, v, spectrum, scratch []float32) {
		for at := 0; at < len(src); at += n {
			x, v := src[at:][:n], v[at:][:n]
			v[half] = x[n-1] // an odd row's last sample; overwritten in an even row
			vec.Deinterleave(v[:half], v[n-half:], x[:2*half])
			slices.Reverse(v[n-half:])
		}
		t.plan.ForwardWith(w.Team, spectrum, v, t.scale, scratch)
		for ; len(dst) > 0; dst, spectrum = dst[n:], spectrum[2*bins:] {
			re, im := spectrum[:bins], spectrum[bins:][:bins]
			vec.ComplexMulParts(dst[:bins], im, re, im, cos, sin)
			dst[0] *= t.weight
			negateBackwards(dst[bins:n], im[1:])
		}
	})
}

func (t dctTask) inverse(w *worker, from, to int) {
	n, half, bins := t.n, t.n/2, len(t.table)/2
	cos, sin := t.table[:bins], t.table[bins:]
	t.batches(w, from, to, func(dst, src, v, spectrum, scratch []float32) {
		for row := spectrum; len(src) > 0; src, row = src[n:], row[2*bins:] {
			re, im := row[:bins], row[bins:][:bins]
			im[0] = 0
			negateBackwards(im[1:], src[n-half:n])
			// Exchanging the parts makes this a product with the conjugate.
			vec.ComplexMulParts(im, re, im, src[:bins], cos, sin)
			re[0] *= t.weight
		}
		t.plan.InverseWith(w.Team, v, spectrum, t.scale, scratch)
		for at := 0; at < len(dst); at += n {
			x, v := dst[at:][:n], v[at:][:n]
			x[n-1] = v[half]
			slices.Reverse(v[n-half:])
			vec.Interleave(x[:2*half], v[:half], v[n-half:])
		}
	})
}

// negateBackwards sets dst to minus the first len(dst) values of src, last first.
func negateBackwards(dst, src []float32) {
	for i, v := range src[:len(dst)] {
		dst[len(dst)-1-i] = -v
	}
}
