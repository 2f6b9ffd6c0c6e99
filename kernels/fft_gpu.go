package kernels

import (
	"errors"
	"fmt"

	"github.com/spectro/spectro/internal/cpufft"
	"github.com/spectro/spectro/internal/recipe"
	"github.com/spectro/spectro/kernels/internal/lru"
	"github.com/spectro/spectro/kernels/internal/program"
	"github.com/spectro/spectro/shaders"
)

// fftParams serves every generated kernel, which reads only the fields that its ends need.
type fftParams struct {
	dst, dstIm, src, srcIm Buffer
	scale, edgeScale       float32

	// Planes whose columns are halved: the rows in a half, and a root of unity for each.
	half  int
	roots Buffer

	// Frames and blocks of signals.
	window                   Buffer
	length, hop              int
	start                    int32
	frames                   int // in a signal
	firstFrame               int32
	blocks, filters, outputs int
	emphasis                 float32
	means                    Buffer // one for each frame
	clips                    Buffer // four words for each frame

	// Levels, and what becomes of them.
	logParams
	bank                       Buffer
	bands                      int
	pool, groups, parts, turns int

	// A convolution gives the spectrum. gpuPlan.transform sees to the rest.
	spectrum, twiddles, joins, mirrors, chirps Buffer
	shifts, unshifts                           Buffer
	work                                       Buffer
	first, rows, lines                         int // of this piece of the batch
}

// A gpuFFT is a planned transform with its kernels.
type gpuFFT struct {
	plan    recipe.Plan
	kernels []*program.Kernel
	buffers [][]string // that each uses
}

// An fftLibrary keeps the transforms that one planner has planned lately.
type fftLibrary struct {
	planner recipe.Planner
	choose  func(recipe.Transform) recipe.Plan // the planner's Plan, but for the sweep in tune_test.go
	recent  lru.Cache[recipe.Transform, *gpuFFT]
}

func newFFTLibrary(planner recipe.Planner) *fftLibrary {
	return &fftLibrary{planner: planner, choose: planner.Plan, recent: lru.Cache[recipe.Transform, *gpuFFT]{Budget: 256}}
}

var fftLibraries = lru.Cache[recipe.Limits, *fftLibrary]{Budget: 8}

// fftLibraryFor returns the library that all devices with these limits share.
func fftLibraryFor(limits program.Limits) *fftLibrary {
	key := recipe.Limits{WorkgroupBytes: limits.WorkgroupBytes, Invocations: limits.Invocations, Software: limits.Software}
	if l, ok := fftLibraries.Get(key); ok {
		return l
	}
	return fftLibraries.Add(key, newFFTLibrary(recipe.Planner{Limits: key}), 1)
}

// plan plans a transform and generates its kernels. The plan is empty when the
// transform cannot be had: see recipe.Planner.Plan.
func (l *fftLibrary) plan(t recipe.Transform) *gpuFFT {
	if f, ok := l.recent.Get(t); ok {
		return f
	}
	return l.recent.Add(t, generateFFT(l.choose(t)), 1)
}

func generateFFT(plan recipe.Plan) *gpuFFT {
	f := &gpuFFT{plan: plan}
	for _, k := range f.plan {
		source, buffers := shaders.FFT(k)
		widths := make(map[string]int)
		for _, name := range buffers {
			widths[name] = shaders.FFTWidth(k, name)
		}
		f.kernels, f.buffers = append(f.kernels, program.NewKernel(k.String(), source, widths)), append(f.buffers, buffers)
	}
	return f
}

func (g *gpuPlan) complexTable(t recipe.Table) Buffer { return g.table(t.Key, 2*t.Len, t.Fill) }

// transform dispatches a batch of rows, in pieces that bound the scratch. p
// holds what the two ends need.
func (g *gpuPlan) transform(f *gpuFFT, rows int, p fftParams) error {
	if rows == 0 {
		return nil
	}
	if err := g.checkRoom(f.plan); err != nil {
		return err
	}
	piece := rows
	if adjacent := f.plan[0].Adjacent; len(f.plan) > 1 {
		piece = min(rows, adjacent*max(g.workLen()/f.plan.WorkLen(adjacent), 1))
		p.work = Temp(f.plan.WorkLen(piece))
	}
	for first := 0; first < rows; first += piece {
		p.first, p.rows = first, min(piece, rows-first)
		for i, k := range f.plan {
			g.dispatchFFT(f, i, k.LineCount(p.rows), p)
		}
	}
	return nil
}

// workLen bounds the scratch between the kernels of a transform. The GPU idles between
// pieces: on an H100, four of 128 MiB take 6 to 10% longer than one of 512 MiB.
func (g *gpuPlan) workLen() int { return max(g.pieceLen, min(g.Limits.Room/2, 1<<28)) }

// checkRoom refuses a plan whose scratch and tables alone exceed the arena,
// before any time goes into computing the tables.
func (g *gpuPlan) checkRoom(plan recipe.Plan) error {
	if len(plan) == 0 {
		return errors.New("kernels: found no way to fit this transform to the GPU's workgroups")
	}
	k := plan[0]
	need := plan.WorkLen(1)
	if points, size := k.Chirp(); k.ChirpIn {
		need += 2 * (size + points)
	}
	if plan.WorkLen(1) > g.Limits.BufferLen || need+k.Points > g.Limits.ArenaLen {
		return fmt.Errorf("kernels: %w: a transform of %d points needs %d bytes beside its data, and the limit is %d bytes, or %d in one buffer",
			ErrArenaFull, k.Points, 4*need, 4*g.Limits.ArenaLen, 4*g.Limits.BufferLen)
	}
	return nil
}

// dispatchFFT adds kernel i of a transform, with the tables that it asks for.
func (g *gpuPlan) dispatchFFT(f *gpuFFT, i, lines int, p fftParams) {
	k := f.plan[i]
	for _, name := range f.buffers[i] {
		switch name {
		case "twiddles":
			p.twiddles = g.complexTable(k.Twiddles())
		case "joins":
			p.joins = g.complexTable(k.Joins())
		case "mirrors":
			p.mirrors = g.complexTable(recipe.Mirrors(k.Points))
		case "chirps":
			points, _ := k.Chirp()
			p.chirps = g.complexTable(recipe.Chirps(points))
		case "shifts":
			p.shifts = g.complexTable(recipe.Shifts(k.Points * k.Sink.PerPoint()))
		case "unshifts":
			p.unshifts = g.complexTable(recipe.Unshifts(k.Points * k.Source.PerPoint()))
		case "spectrum":
			if !p.spectrum.present() {
				p.spectrum = g.chirpFilter(f.plan)
			}
		}
	}
	p.lines = lines
	dispatch(g, f.kernels[i], ceilDiv(lines, k.Lines), p)
}

// chirpFilter returns the spectrum that Bluestein's algorithm multiplies by.
func (g *gpuPlan) chirpFilter(plan recipe.Plan) Buffer {
	_, size := plan[0].Chirp()
	return g.table("chirp filter"+plan.SpectrumKey(), 2*size, func(dst []float32) {
		plan.Spectrum(cpufft.Spectrum64(plan.ChirpFilter())).Fill(dst)
	})
}
