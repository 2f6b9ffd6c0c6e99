// Package program is what ops lower to, as plain data: the buffers that they
// use, and for a GPU the passes, each with its buffers and typed parameters. A
// program holds no addresses, and can be made, printed and tested without a GPU.
package program

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spectro/spectro/kernels/internal/memory"
)

// Limits is what a program must fit. Lengths are in float32s.
type Limits struct {
	WorkgroupBytes int  // workgroup memory
	Invocations    int  // in one workgroup
	Bindings       int  // separate buffers in one pass
	Software       bool // the adapter is a CPU in disguise

	ArenaLen  int
	BufferLen int // of the largest buffer
	Room      int // what allocations leave of the arena, but at most BufferLen
}

// A Pass is one dispatch.
type Pass struct {
	Shader  *Shader
	Groups  int
	Params  []uint32      // the words of the shader's Params
	Buffers []memory.Span // for each binding a whole store, one of Wraps, or the zero Span if it is never touched
}

// A Program is ops lowered for a GPU.
type Program struct {
	Limits Limits
	Uses   []Use // as the ops declared them, not those that they lower to
	Wraps  Wraps
	Passes []Pass
}

// New returns a program with no passes yet.
func New(limits Limits, uses []Use) Program {
	return Program{Limits: limits, Uses: slices.Clip(uses), Wraps: mergeWraps(uses)}
}

// Upload returns x, which nothing else may refer to, as a buffer that each run uploads.
func (p *Program) Upload(x []float32) memory.Span {
	s := memory.Wrap(x)
	if len(x) > 0 {
		p.Uses = append(p.Uses, Use{Name: "table", Span: s, Access: Read})
		p.Wraps = slices.Insert(p.Wraps, p.Wraps.after(s), s)
	}
	return s
}

// Locate returns the span that is bound for s, and where s begins in it. A
// wrapped slice that no op declared is in none.
func (p *Program) Locate(s memory.Span) (bound memory.Span, off int) {
	if s.Len == 0 {
		return memory.Span{}, 0
	}
	if !s.Is(memory.Wrapped) {
		return s.Store.Whole(), s.Off
	}
	if i := p.Wraps.Find(s); i >= 0 {
		return p.Wraps[i], s.Start() - p.Wraps[i].Start()
	}
	return memory.Span{}, 0
}

// String lists the passes, a line each.
func (p *Program) String() string {
	var s strings.Builder
	for _, pass := range p.Passes {
		fmt.Fprintf(&s, "%s: %d workgroups\n", pass.Shader.Name, pass.Groups)
	}
	return s.String()
}
