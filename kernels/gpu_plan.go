package kernels

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/spectro/spectro/internal/recipe"
	"github.com/spectro/spectro/kernels/internal/gpu"
)

// gpuLimits is what a plan must fit.
type gpuLimits struct {
	WorkgroupBytes int  // workgroup memory
	Invocations    int  // in one workgroup
	ArenaLen       int  // the float32s that the arena can grow to
	Software       bool // the adapter is a CPU in disguise
}

// A gpuKernel is WGSL text with a name for messages.
type gpuKernel struct{ name, source string }

// An arg is one word of a kernel's uniform struct: a Buffer, which stands for
// its arena index, a u32 or an f32.
type arg interface{ isArg() }

type (
	u32 int // negative values wrap, for i32 fields
	f32 float32
)

func (Buffer) isArg() {}
func (u32) isArg()    {}
func (f32) isArg()    {}

// A gpuPass is one dispatch.
type gpuPass struct {
	kernel gpuKernel
	groups int
	args   []arg
}

// A gpuPlan is ops lowered to passes. It is plain data: it can be made,
// printed and tested without a GPU, and holds no arena addresses.
type gpuPlan struct {
	limits   gpuLimits
	passes   []gpuPass
	declared []bufferUse // by the ops it was given, not those they lower to
	wraps    wrapSpans
	checker  checker
	err      error           // the first bad dispatch
	planner  *recipe.Planner // overrides the FFT planner, for the tuning sweep
}

// planGPU checks ops and lowers them. dev only says whose buffers they may use.
func planGPU(dev *Device, limits gpuLimits, ops ...Op) (*gpuPlan, error) {
	g := &gpuPlan{limits: limits, checker: checker{dev: dev}}
	if err := g.checker.all(ops); err != nil {
		return nil, err
	}
	g.declared = g.checker.uses
	g.wraps = mergeWraps(g.declared)
	for _, op := range ops {
		if err := op.onGPU(g); err != nil {
			return nil, err
		}
	}
	return g, g.err
}

// lower checks another op and adds its passes, as part of the current one.
func (g *gpuPlan) lower(op Op) error {
	if err := g.checker.all([]Op{op}); err != nil {
		return err
	}
	return op.onGPU(g)
}

// dispatch adds a pass of groups workgroups, unless there are none.
func (g *gpuPlan) dispatch(k gpuKernel, groups int, args ...arg) {
	if groups == 0 || g.err != nil {
		return
	}
	if err := g.checkDispatch(groups, args); err != nil {
		g.err = fmt.Errorf("kernels: kernel %s: %w", k.name, err)
		return
	}
	g.passes = append(g.passes, gpuPass{k, groups, slices.Clone(args)})
}

func (g *gpuPlan) checkDispatch(groups int, args []arg) error {
	if groups < 0 || groups > math.MaxInt32 {
		return fmt.Errorf("%d workgroups are out of range", groups)
	}
	if len(args) > gpu.ParamWords {
		return fmt.Errorf("%d arguments are more than the limit of %d", len(args), gpu.ParamWords)
	}
	for _, a := range args {
		switch a := a.(type) {
		case u32:
			if a < math.MinInt32 || int64(a) > math.MaxUint32 {
				return fmt.Errorf("the argument %d does not fit in 32 bits", a)
			}
		case Buffer:
			if a.is(invalidBuffer) {
				return a.store.err
			}
			if a.is(wrappedBuffer) && a.n > 0 && g.wraps.find(a) < 0 {
				return errUndeclared
			}
		}
	}
	return nil
}

// aligned reports whether b's arena index will be a multiple of floats, which is 2 or 4.
func (g *gpuPlan) aligned(b Buffer, floats int) bool {
	off := b.off
	if i := g.wraps.find(b); i >= 0 {
		off = b.start() - g.wraps[i].start
	}
	return off%floats == 0
}

// pieceLen returns the float32s of Temp that an op should stay within, by
// taking its batch in pieces.
func (g *gpuPlan) pieceLen() int { return min(g.limits.ArenaLen/8, 1<<25) }

// tables holds what gpuPlan.table has made, for all devices.
var tables = struct {
	sync.Mutex
	lru[Buffer]
}{lru: lru[Buffer]{budget: 1 << 26}} // float32s

// table returns a Constant of n float32s, which fill computes unless the same key was seen lately.
func (g *gpuPlan) table(key string, n int, fill func([]float32)) Buffer {
	if n > g.limits.ArenaLen {
		return unusable(fmt.Errorf("%w: a table of %d float32s exceeds the limit of %d bytes", ErrArenaFull, n, 4*g.limits.ArenaLen))
	}
	tables.Lock()
	b, ok := tables.get(key)
	tables.Unlock()
	if ok {
		return b
	}
	data := make([]float32, n)
	fill(data)
	tables.Lock()
	defer tables.Unlock()
	if b, ok = tables.get(key); !ok {
		b = constantOf(data)
		tables.put(key, b, max(n, 1<<14)) // the floor bounds the number of small tables
	}
	return b
}

// String lists the passes, a line each.
func (g *gpuPlan) String() string {
	var s strings.Builder
	for _, p := range g.passes {
		fmt.Fprintf(&s, "%s: %d workgroups\n", p.kernel.name, p.groups)
	}
	return s.String()
}
