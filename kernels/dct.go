package kernels

import (
	"cmp"
	"math"
	"slices"

	"github.com/spectro/spectro/internal/butterfly"
	"github.com/spectro/spectro/internal/cpufft"
	"github.com/spectro/spectro/internal/recipe"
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

// dctTables serves the CPU. Its budget is in float32s.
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

// onGPU is a real FFT with the reordering and the shifts in its two ends.
func (op DCT) onGPU(g *gpuPlan) error {
	even := op.N%2 == 0
	samples, cosines := recipe.End{Form: recipe.Shuffled, Packed: even, Align: 1}, recipe.End{Form: recipe.Cosines, Packed: even}
	t := recipe.Transform{N: op.N / samples.PerPoint(), Inverse: op.Inverse}
	weight, scale := op.gains()
	p, rows := fftParams{dst: op.Dst, src: op.Src, scale: scale, edgeScale: weight * scale}, op.Src
	if op.Inverse {
		p.edgeScale, rows = weight, op.Dst
	}
	if g.alignment(op.N, rows) == 4 {
		samples.Align = 4
	}
	if t.Source, t.Sink = cosines, samples; !op.Inverse {
		cosines.Bins = op.bins()
		t.Source, t.Sink, t.Untangle = samples, cosines, even
	}
	return g.transform(g.ffts.plan(t), op.Src.Len()/op.N, p)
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
