package kernels

import (
	"cmp"
	"math/bits"

	"github.com/spectro/spectro/internal/cpufft"
	"github.com/spectro/spectro/internal/recipe"
	"github.com/spectro/spectro/kernels/internal/cpurun"
)

// MaxFFT is the greatest length of a transform.
const MaxFFT = 1 << 26

const maxRadix2 = 1024

// FFT is an Op that takes the DFT of each complex row of Src, of any length.
// A row is N reals and then N imaginaries. Dst has the length of Src, and may
// be Src. Package fft offers the same with plans and named scalings.
type FFT struct {
	Dst, Src Buffer
	N        int

	// When Width is set the transform runs across rows: the data is
	// [outer][N][Inner] complex rows of Width points. Inner 0 means 1.
	Width, Inner int
	// Planes also transforms along those rows, which makes a transform of two
	// dimensions of each N × Width array. Inner must then be 0 or 1.
	Planes bool

	Inverse bool    // exp(+2πi·jk/N) in place of exp(−2πi·jk/N)
	Scale   float32 // multiplies the unnormalised result; 0 means 1

	// Radix2 makes a GPU use its textbook kernel, which is several times slower
	// and takes only rows whose length is a power of two up to 1024.
	Radix2 bool
}

// checkFFTLength validates the length of a transform.
func checkFFTLength(c *checker, n int) error {
	if n < 1 || n > MaxFFT {
		return c.failf("N is %d; it must be from 1 to %d", n, MaxFFT)
	}
	return nil
}

// fftCost returns the rough flops of a complex transform.
func fftCost(n int) int { return min(5*bits.Len(uint(n)), 1<<30/n) * n }

func (op FFT) check(c *checker) error {
	if err := checkFFTLength(c, op.N); err != nil {
		return err
	}
	c.reads("Src", op.Src, op.Src.Len())
	c.writes("Dst", op.Dst, op.Dst.Len())
	c.inPlace("Dst", "Src")
	unit := c.size(2, op.N, cmp.Or(op.Width, 1), cmp.Or(op.Inner, 1))
	switch {
	case c.err() != nil:
	case op.Width == 0 && op.Inner > 1:
		return c.failf("Inner is %d, but it has a meaning only when Width is set", op.Inner)
	case op.Planes && (op.Width < 1 || op.Width > MaxFFT || op.Inner > 1):
		return c.failf("Width is %d and Inner %d; Planes needs a Width from 1 to %d, and an Inner of 0 or 1", op.Width, op.Inner, MaxFFT)
	case op.Radix2 && (op.Width > 0 || op.N > maxRadix2 || op.N&(op.N-1) != 0):
		return c.failf("N is %d and Width %d; Radix2 takes only rows whose length is a power of two up to %d", op.N, op.Width, maxRadix2)
	case op.Src.Len()%unit != 0:
		return c.failf("Src holds %d float32s; it must hold a multiple of %d", op.Src.Len(), unit)
	case op.Dst.Len() != op.Src.Len():
		return c.failf("Dst holds %d float32s and Src %d; they must be equal", op.Dst.Len(), op.Src.Len())
	}
	return c.err()
}

// byAxes returns a transform of planes as one of their rows, and then one of their columns.
func (op FFT) byAxes() (rows, columns FFT) {
	return FFT{Dst: op.Dst, Src: op.Src, N: op.Width, Inverse: op.Inverse, Scale: op.Scale},
		FFT{Dst: op.Dst, Src: op.Dst, N: op.N, Width: op.Width, Inverse: op.Inverse}
}

type fftTask struct {
	plan            *cpufft.ComplexPlan
	dst, src        []float32
	n, width, inner int
	inverse         bool
	scale           float32
}

// columnStrip is the columns that one thread takes together: two cache lines of each part.
const columnStrip = 32

func (op FFT) onCPU(c *cpuRun) error {
	if op.Src.Len() == 0 {
		return nil
	}
	if op.Planes {
		rows, columns := op.byAxes()
		if err := rows.onCPU(c); err != nil {
			return err
		}
		return columns.onCPU(c)
	}
	t := fftTask{cpufft.Complex(op.N), c.floats(op.Dst), c.floats(op.Src), op.N, op.Width, max(op.Inner, 1), op.Inverse, cmp.Or(op.Scale, 1)}
	if op.Width == 0 {
		return spreadRows(c, t, len(t.src)/(2*op.N), op.N, fftTask.rows)
	}
	strips := len(t.src) / (2 * op.N * op.Width) * ceilDiv(op.Width, columnStrip)
	return spread(c, t, strips, fftCost(min(op.N*min(op.Width, columnStrip), MaxFFT)), fftTask.strips)
}

// hugeRow is the length from which a row takes too long to wait for when a run
// is cancelled, and too much scratch for each thread to have its own.
const hugeRow = 1 << 21

// spreadRows is spread for transforms of n complex points. Threads share each
// row if the rows are huge, or long and too few to go round.
func spreadRows[T any](c *cpuRun, task T, rows, n int, body func(task T, w *worker, from, to int)) error {
	if n >= hugeRow || n >= cpufft.LongRow && 2*rows <= c.Threads() {
		return cpurun.Share(&c.Run, task, rows, body)
	}
	return spread(c, task, rows, fftCost(n), body)
}

func (t fftTask) rows(w *worker, from, to int) {
	from, to = from*2*t.n, to*2*t.n
	t.plan.TransformWith(w.Team, t.dst[from:to], t.src[from:to], t.inverse, t.scale, w.Scratch(t.plan.Scratch()))
}

func (t fftTask) strips(w *worker, from, to int) {
	scratch := w.Scratch(t.plan.ColumnScratch())
	perRow, stride := ceilDiv(t.width, columnStrip), 2*t.width*t.inner
	for strip := from; strip < to; strip++ {
		row, column := strip/perRow, strip%perRow*columnStrip
		at := row/t.inner*t.n*stride + row%t.inner*2*t.width + column
		t.plan.Columns(t.dst[at:], t.src[at:], min(columnStrip, t.width-column), stride, t.width, t.inverse, t.scale, scratch)
	}
}

func (op FFT) onGPU(g *gpuPlan) error {
	rows := op.Src.Len() / (2 * op.N)
	if rows == 0 {
		return nil
	}
	if op.Planes {
		return op.planesOnGPU(g)
	}
	end := recipe.End{Form: recipe.Split, Align: g.alignment(op.N, op.Dst, op.Src)}
	if op.Width > 0 {
		end = recipe.End{Form: recipe.Columns, Width: op.Width, Inner: max(op.Inner, 1)}
	}
	p := splitParams(op.Dst, op.Src, cmp.Or(op.Width, op.N), op.Inverse)
	p.scale = cmp.Or(op.Scale, 1)
	if op.Radix2 {
		op.radix2(g, rows, p)
		return nil
	}
	return g.transform(g.ffts.plan(recipe.Transform{N: op.N, Source: end, Sink: end}), rows, p)
}

// planesOnGPU takes each plane whole in a workgroup, if one can hold it, and otherwise its
// rows and then its columns. Columns that are too long for one kernel are halved with the rows.
func (op FFT) planesOnGPU(g *gpuPlan) error {
	end := recipe.End{Form: recipe.Split, Align: g.alignment(op.Width, op.Dst, op.Src)}
	p, scale := splitParams(op.Dst, op.Src, op.Width, op.Inverse), cmp.Or(op.Scale, 1)
	if f := g.ffts.plan(recipe.Transform{N: op.N * op.Width, Plane: op.Width, Source: end, Sink: end}); len(f.plan) > 0 {
		p.scale = scale
		return g.transform(f, op.Src.Len()/(2*op.N*op.Width), p)
	}
	rows, columns := op.byAxes()
	inPlace := op.Dst.Overlaps(op.Src)
	if !g.ffts.planner.HalvesColumns(op.N) || inPlace && op.Src.Len() > g.workLen() {
		return g.lower(Sequence{rows, columns})
	}
	if columns.N, columns.Inner = op.N/2, 2; inPlace {
		columns.Src = Temp(op.Src.Len())
		p = splitParams(columns.Src, op.Src, op.Width, op.Inverse)
	}
	p.scale, p.half, p.roots = scale, op.N/2, g.complexTable(recipe.Roots(op.N))
	f := g.ffts.plan(recipe.Transform{N: op.Width, Source: recipe.End{Form: recipe.Halved}, Sink: recipe.End{Form: recipe.Split, Align: 1}})
	if err := g.transform(f, op.Src.Len()/(2*op.Width), p); err != nil {
		return err
	}
	return g.lower(columns)
}

// splitParams addresses the two parts of complex rows of n points. Exchanging
// them at both ends turns a forward kernel into an inverse one.
func splitParams(dst, src Buffer, n int, exchange bool) fftParams {
	dstIm, srcIm := dst.Slice(n, dst.Len()), src.Slice(n, src.Len())
	if exchange {
		dst, dstIm, src, srcIm = dstIm, dst, srcIm, src
	}
	return fftParams{dst: dst, dstIm: dstIm, src: src, srcIm: srcIm}
}

type radix2Params struct {
	dst, dstIm, src, srcIm Buffer
	roots                  Buffer // exp(−2πi·k/N) for k under N/2, interleaved
	rows                   int
	scale                  float32
}

func (op FFT) radix2(g *gpuPlan, rows int, p fftParams) {
	k := loadKernel("radix2", define("N", op.N), define("LOG2_N", bits.Len(uint(op.N))-1), define("THREADS", min(max(op.N/2, 1), 256)))
	roots := g.complexTable(recipe.Roots(op.N))
	dispatch(g, k, rows, radix2Params{dst: p.dst, dstIm: p.dstIm, src: p.src, srcIm: p.srcIm, roots: roots, rows: rows, scale: p.scale})
}
