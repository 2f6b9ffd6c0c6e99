package kernels

import (
	"fmt"
	"slices"

	"github.com/spectro/spectro/kernels/internal/lru"
	"github.com/spectro/spectro/kernels/internal/program"
)

// maxLoopTurns bounds the turns of all of one invocation's loops together.
// Mesa's software adapter stops them there, without a word.
const maxLoopTurns = 65535

// A gpuPlan is a program that ops are being lowered to.
type gpuPlan struct {
	program.Program
	checker checker
	ffts    *fftLibrary
	// pieceLen is the float32s of Temp that an op should stay within, by taking its batch in pieces.
	pieceLen int
	err      error // the first bad dispatch
}

// planGPU checks ops and lowers them. dev only says whose buffers they may use.
func planGPU(dev *Device, limits program.Limits, ops ...Op) (*gpuPlan, error) {
	g := &gpuPlan{checker: checker{dev: dev}, ffts: fftLibraryFor(limits), pieceLen: scratchLen(limits.Room)}
	if err := g.checker.all(ops); err != nil {
		return nil, err
	}
	g.Program = program.New(limits, g.checker.uses)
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

// dispatch adds a pass of groups workgroups, unless there are none. params is a
// struct, which becomes the kernel's Params as internal/program/params.go says.
func dispatch[P any](g *gpuPlan, k *program.Kernel, groups int, params P) {
	if g.err == nil {
		g.err = program.Dispatch(&g.Program, k, groups, params)
	}
}

// aligned reports whether each buffer that is present will start on a multiple of floats, which is 1, 2 or 4.
func (g *gpuPlan) aligned(floats int, buffers ...Buffer) bool {
	for _, b := range buffers {
		if _, off := g.Locate(b.span); off%floats != 0 {
			return false
		}
	}
	return true
}

// alignment returns the widest vector, of 1, 2 or 4 floats, that divides n and the start of every buffer.
func (g *gpuPlan) alignment(n int, buffers ...Buffer) int {
	width := 4
	for n%width != 0 || !g.aligned(width, buffers...) {
		width /= 2
	}
	return width
}

// upload returns a table for this program alone, which each run sends with its
// wrapped slices. Nothing else may refer to x.
func (g *gpuPlan) upload(x []float32) Buffer { return Buffer{g.Upload(x)} }

// tables holds what gpuPlan.table has made, for all devices. Its budget is in float32s.
var tables = lru.Cache[string, Buffer]{Budget: 1 << 26}

// table returns a Constant of n float32s, which fill computes unless the same key was seen lately.
func (g *gpuPlan) table(key string, n int, fill func([]float32)) Buffer {
	if err := g.Limits.CheckBuffer(n); err != nil {
		return unusable(fmt.Errorf("a table: %w", err))
	}
	if b, ok := tables.Get(key); ok {
		return b
	}
	data := make([]float32, n)
	fill(data)
	return tables.Add(key, constantOf(data), max(n, 1<<14)) // the floor bounds the number of small tables
}

type clearParams struct {
	dst   Buffer
	quads int
}

// clearAtFirstUse fills a whole Temp with zeros just before the first pass that
// uses it, since until then its room may be another's.
func (g *gpuPlan) clearAtFirstUse(temp Buffer) {
	const threads = 256
	first := slices.IndexFunc(g.Passes, func(p program.Pass) bool { return slices.Contains(p.Buffers, temp.span) })
	if first < 0 {
		return
	}
	quads := ceilDiv(temp.Len(), 4)
	dispatch(g, loadKernel("clear", define("THREADS", threads), view(4, "dst")), ceilDiv(quads, threads), clearParams{temp, quads})
	if last := len(g.Passes) - 1; g.err == nil {
		g.Passes = slices.Insert(g.Passes[:last], first, g.Passes[last])
	}
}
