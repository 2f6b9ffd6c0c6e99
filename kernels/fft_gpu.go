package kernels

import (
	"fmt"
	"sync"

	"github.com/spectro/spectro/internal/cpufft"
	"github.com/spectro/spectro/internal/recipe"
	"github.com/spectro/spectro/shaders"
)

// A gpuFFT is a planned transform with the text of its kernels.
type gpuFFT struct {
	plan    recipe.Plan
	kernels []gpuKernel
	params  [][]string // of each kernel
}

// fftArgs gives generated kernels their parameters by name.
type fftArgs map[string]arg

var gpuFFTs = struct {
	sync.Mutex
	lru[*gpuFFT]
}{lru: lru[*gpuFFT]{budget: 256}}

// planFFT plans a transform and generates its kernels, or finds them in the cache.
// The plan is empty when the transform cannot be had: see recipe.Planner.Plan.
func (g *gpuPlan) planFFT(t recipe.Transform) *gpuFFT {
	if g.planner != nil {
		return generateFFT(g.planner.Plan(t))
	}
	planner := g.fftPlanner()
	key := fmt.Sprint(planner.Limits, t)
	gpuFFTs.Lock()
	defer gpuFFTs.Unlock()
	f, ok := gpuFFTs.get(key)
	if !ok {
		f = generateFFT(planner.Plan(t))
		gpuFFTs.put(key, f, 1)
	}
	return f
}

func (g *gpuPlan) fftPlanner() recipe.Planner {
	if g.planner != nil {
		return *g.planner
	}
	return recipe.Planner{Limits: recipe.Limits{WorkgroupBytes: g.limits.WorkgroupBytes, Invocations: g.limits.Invocations}}
}

func generateFFT(plan recipe.Plan) *gpuFFT {
	f := &gpuFFT{plan: plan}
	for _, k := range plan {
		source, params := shaders.FFT(k)
		f.kernels, f.params = append(f.kernels, gpuKernel{k.String(), source}), append(f.params, params)
	}
	return f
}

// alignment returns the widest vector, of 1, 2 or 4 floats, that divides n and
// the address of every buffer.
func (g *gpuPlan) alignment(n int, buffers ...Buffer) int {
	width := 4
	for _, b := range buffers {
		for width > 1 && (n%width != 0 || !g.aligned(b, width)) {
			width /= 2
		}
	}
	return width
}

func (g *gpuPlan) complexTable(t recipe.Table) Buffer { return g.table(t.Key, 2*t.Len, t.Fill) }

// transform dispatches a batch of rows, in pieces that bound the scratch. args
// holds what the two ends need.
func (g *gpuPlan) transform(f *gpuFFT, rows int, args fftArgs) error {
	if rows == 0 {
		return nil
	}
	if err := g.checkRoom(f.plan); err != nil {
		return err
	}
	piece := rows
	if adjacent := f.plan[0].Adjacent; len(f.plan) > 1 {
		piece = min(rows, adjacent*max(g.workLen()/f.plan.WorkLen(adjacent), 1))
		args["work"] = Temp(f.plan.WorkLen(piece))
	}
	for first := 0; first < rows; first += piece {
		count := min(piece, rows-first)
		args["first"], args["rows"] = u32(first), u32(count)
		for i, k := range f.plan {
			g.dispatchFFT(f, i, k.LineCount(count), args)
		}
	}
	return nil
}

// workLen returns the float32s of scratch between the kernels of a plan.
func (g *gpuPlan) workLen() int {
	if g.planner != nil && g.planner.WorkLen > 0 {
		return g.planner.WorkLen
	}
	return g.pieceLen()
}

// checkRoom refuses a plan whose scratch and tables alone exceed the arena,
// before any time goes into computing the tables.
func (g *gpuPlan) checkRoom(plan recipe.Plan) error {
	k := plan[0]
	need := plan.WorkLen(1)
	if k.ChirpIn {
		need += 2 * (k.Size + k.Points)
	}
	if need+k.Points > g.limits.ArenaLen {
		return fmt.Errorf("kernels: %w: a transform of %d points needs %d bytes beside its data, and the limit is %d bytes",
			ErrArenaFull, k.Points, 4*need, 4*g.limits.ArenaLen)
	}
	return nil
}

// dispatchFFT adds kernel i of a transform, with the tables that it asks for.
func (g *gpuPlan) dispatchFFT(f *gpuFFT, i, lines int, args fftArgs) {
	k := f.plan[i]
	args["lines"] = u32(lines)
	words := make([]arg, len(f.params[i]))
	for w, name := range f.params[i] {
		if words[w] = args[name]; words[w] == nil {
			words[w] = g.fftTable(f.plan, k, name)
		}
	}
	g.dispatch(f.kernels[i], ceilDiv(lines, k.Lines), words...)
}

func (g *gpuPlan) fftTable(plan recipe.Plan, k recipe.Kernel, name string) Buffer {
	switch name {
	case "twiddles":
		return g.complexTable(k.Twiddles())
	case "joins":
		return g.complexTable(k.Joins())
	case "mirrors":
		return g.complexTable(recipe.Mirrors(k.Points))
	case "chirps":
		return g.complexTable(recipe.Chirps(k.Points))
	case "spectrum":
		return g.table(fmt.Sprint("chirp filter", k.Points, plan.SpectrumKey()), 2*k.Size, func(dst []float32) {
			plan.Spectrum(cpufft.Spectrum64(plan.ChirpFilter())).Fill(dst)
		})
	default:
		return unusable(fmt.Errorf("the parameter %s was not given", name))
	}
}
