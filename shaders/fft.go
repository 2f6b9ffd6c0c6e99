package shaders

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/spectro/spectro/internal/recipe"
)

// FFT returns the WGSL of a planned kernel, and the names of the fields of its
// uniform struct, in order.
//
// A kernel is a source, register passes and a sink. The source and the sink are
// files in the fft folder; the butterflies and the passes are printed.
func FFT(k recipe.Kernel) (source string, params []string) {
	g := &generator{Kernel: k}
	g.constants()
	g.include("common")
	g.ends()
	if len(k.Passes) == 0 {
		g.include("untangle_main")
	} else {
		g.butterflies()
		g.main()
	}
	body := g.text.String()

	var head text
	head.linef("// %v", k)
	head.linef("")
	head.open("struct Params {")
	for _, use := range paramUse.FindAllStringSubmatch(body, -1) {
		if name := use[1]; !slices.Contains(params, name) {
			params = append(params, name)
			head.linef("%s: %s,", name, paramType(name))
		}
	}
	head.close()
	head.linef("")
	return head.String() + body, params
}

var paramUse = regexp.MustCompile(`\bp\.(\w+)`)

func paramType(name string) string {
	switch name {
	case "scale", "edge_scale", "log_factor", "log_floor":
		return "f32"
	case "start":
		return "i32"
	default:
		return "u32"
	}
}

// A generator prints one kernel.
type generator struct {
	recipe.Kernel
	text     text
	included []string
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
	g.text.Write(body)
}

func number(name string, value int) string { return fmt.Sprintf("%s = %du", name, value) }

func flag(name string, value bool) string { return fmt.Sprintf("%s = %t", name, value) }
