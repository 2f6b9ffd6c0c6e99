package shaders

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spectro/spectro/internal/recipe"
)

// An FFTKernel is one planned dispatch of a transform. [PlanFFT] makes them.
// Its String method describes it, and its fields may change in any release.
type FFTKernel = recipe.Kernel

// PlanFFT returns the kernels that transform split rows of n points, from 1 to
// 2^26, on a GPU with WebGPU's default limits. For any other n it returns none.
func PlanFFT(n int) []FFTKernel {
	if n < 1 || n > 1<<26 {
		return nil
	}
	end := recipe.End{Form: recipe.Split, Align: 1}
	planner := recipe.Planner{Limits: recipe.Limits{WorkgroupBytes: 16 << 10, Invocations: 256}}
	return planner.Plan(recipe.Transform{N: n, Source: end, Sink: end})
}

// FFT returns the WGSL of a planned kernel, and the names of the buffers that it
// uses. The zero kernel has neither.
//
// A kernel is a source, register passes and a sink. The source and the sink are
// files in the fft folder; the butterflies and the passes are printed.
func FFT(k FFTKernel) (source string, buffers []string) {
	if k.Points == 0 {
		return "", nil
	}
	g := &generator{Kernel: k}
	g.text.linef("// %v", k)
	g.text.linef("")
	g.constants()
	g.include("common")
	g.ends()
	if len(k.Passes) == 0 {
		g.include("untangle_main")
	} else {
		g.butterflies()
		g.main()
	}
	return g.text.String(), g.buffers
}

// FFTWidth returns the floats, 1, 2 or 4, by which a kernel mostly reaches one of its buffers.
func FFTWidth(k FFTKernel, buffer string) int {
	g := generator{Kernel: k}
	switch buffer {
	case "src", "src_im", "window":
		if k.Source.Form == recipe.Shuffled && k.Source.Align > 1 {
			return 4
		}
		if (k.Sink.Form == recipe.Overlapped || k.Source.Clips) && buffer == "window" {
			return 2
		}
		if k.Source.Form == recipe.Frames && k.Source.Align > 1 && len(k.Passes) > 0 && k.Passes[0].Order != recipe.Flat {
			return 2 * k.Passes[0].Width
		}
		return g.endWidth(k.Source)
	case "dst", "dst_im":
		if g.lastPass().Role == recipe.Reflected {
			return 4
		}
		return g.endWidth(k.Sink)
	case "unshifts":
		return 2 * k.Source.PerPoint()
	case "twiddles", "joins", "bank", "clips":
		return 4
	case "spectrum":
		if slices.ContainsFunc(k.Passes, func(p recipe.Pass) bool { return p.Role == recipe.Paired }) && k.Sink.Form == recipe.Pairs {
			return 4
		}
	case "means":
		return 1
	}
	return 2 // complex values
}

func (g *generator) endWidth(e recipe.End) int {
	if e.Form == recipe.Pairs && e.Align > 1 {
		return 2
	}
	return g.width()
}

// A generator prints one kernel.
type generator struct {
	recipe.Kernel
	text     text
	included []string
	buffers  []string
}

// uses notes buffers that the kernel reaches.
func (g *generator) uses(buffers ...string) {
	for _, name := range buffers {
		if !slices.Contains(g.buffers, name) {
			g.buffers = append(g.buffers, name)
		}
	}
}

func (g *generator) constants() {
	g.text.linef("const POINTS = %du; // in a row", g.Points)
	g.text.linef("const SIZE = %du; // of the transform", g.Size)
	g.text.linef("const N = %du; // points in a line", max(g.N, 1))
	g.text.linef("const STRIDE = %du;", g.Stride)
	g.text.linef("const PER_ROW = %du;", g.LinesPerRow())
	g.text.linef("const ADJACENT = %du;", g.Adjacent)
	g.text.linef("const LINES = %du; // in a workgroup at a time", g.Lines)
	g.text.linef("const THREADS = %du;", g.Threads())
	if len(g.Passes) > 0 {
		g.text.linef("const FIRST_SPAN = %du;", min(g.Passes[0].Count*g.Stride, g.Points))
	}
	g.text.linef("const LAST_SPAN = %du;", g.lastSpan())
}

// fileBuffers holds the buffers that each file of the fft folder reaches.
var fileBuffers = map[string][]string{
	"wide": {"src", "src_im", "dst", "dst_im"}, "work": {"work"}, "signal": {"src"}, "untangle": {"mirrors"},

	"source_split": {"src", "src_im"}, "source_columns": {"src", "src_im"}, "source_frames": {"src_im", "window"},
	"source_pairs": {"src"}, "source_reals": {"src"}, "source_hermitian": {"src"}, "source_tangled": {"src", "mirrors"},
	"source_emphasised": {"window", "means"}, "source_clips": {"src", "window", "clips"},
	"source_halved": {"src", "src_im", "roots"}, "source_shuffled": {"src"}, "source_cosines": {"src", "unshifts"},

	"sink_split": {"dst", "dst_im"}, "sink_columns": {"dst", "dst_im"}, "sink_banded": {"dst", "bank"},
	"sink_pairs": {"dst"}, "sink_reals": {"dst"}, "sink_bins": {"dst"}, "sink_blocks": {"dst"},
	"sink_levels": {"dst"}, "sink_pooled": {"dst"}, "sink_shuffled": {"dst"},
	"sink_cosines": {"dst", "shifts"}, "sink_overlapped": {"dst", "window"},
}

// include copies in a file of the fft folder, once, after its constants.
func (g *generator) include(name string, constants ...string) {
	if slices.Contains(g.included, name) {
		return
	}
	g.included = append(g.included, name)
	g.text.linef("")
	for _, c := range constants {
		g.text.linef("const %s;", c)
	}
	body, _ := files.ReadFile("fft/" + name + ".wgsl") // a missing one shows as a compile error
	g.text.WriteString(strings.ReplaceAll(string(body), "_wide(", fmt.Sprint(g.width(), "(")))
	g.uses(fileBuffers[name]...)
}

func number(name string, value int) string { return fmt.Sprintf("%s = %du", name, value) }

func flag(name string, value bool) string { return fmt.Sprintf("%s = %t", name, value) }
