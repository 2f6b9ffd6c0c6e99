package kernels

import (
	"github.com/spectro/spectro/internal/recipe"
)

// WithCores is an op whose transforms take, for each kernel, the first core that
// Wanted accepts, in place of the cheapest. Kernels that have none keep theirs.
type WithCores struct {
	Op
	Wanted func(recipe.Core) bool
	Found  *int // counts the kernels that had one
}

func (o WithCores) onGPU(g *gpuPlan) error {
	planner := g.ffts.planner
	g.ffts = newFFTLibrary(planner)
	g.ffts.choose = func(t recipe.Transform) recipe.Plan {
		plan := planner.Plan(t)
		for i, k := range plan {
			for c := range planner.Candidates(k.Need) {
				if o.Wanted(c.Core) {
					plan[i] = planner.Finish(k, c.Core)
					*o.Found++
					break
				}
			}
		}
		return plan
	}
	return o.Op.onGPU(g)
}

// AsOnHardware is an op whose transforms are planned for speed even on a software adapter.
type AsOnHardware struct{ Op }

func (o AsOnHardware) onGPU(g *gpuPlan) error {
	planner := g.ffts.planner
	planner.Software = false
	g.ffts = newFFTLibrary(planner)
	return o.Op.onGPU(g)
}
