package kernels

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spectro/spectro/kernels/internal/formula"
	"github.com/spectro/spectro/kernels/internal/lru"
	"github.com/spectro/spectro/kernels/internal/program"
	"github.com/spectro/spectro/shaders"
)

type mapParams struct {
	points, width    int
	rowStep, colStep int // a workgroup's threads, in rows and columns
	dst              Buffer
	args             []Buffer  // by argument
	values           []float32 // likewise, of the scalars
}

// A mapVariant is all that a Map's kernel depends on.
type mapVariant struct {
	program  *formula.Program
	repeated [maxMapArgs]bool
	threads  int
	wide     bool // a thread's four points are neighbours, in one vec4f
}

var mapKernels = lru.Cache[mapVariant, *program.Kernel]{Budget: 512}

func (op Map) onGPU(g *gpuPlan) error {
	p, err := op.plan()
	if err != nil || p.rows == 0 {
		return err
	}
	params := mapParams{points: p.rows * p.width, width: p.width,
		dst: op.Dst, args: make([]Buffer, len(op.Args)), values: make([]float32, len(op.Args))}
	variant := mapVariant{program: p.program}
	for i, a := range op.Args {
		if p.program.Reads(i) {
			params.args[i], params.values[i], variant.repeated[i] = a.buffer, a.value, p.strides[i] == 0
		}
	}
	if err := packSurplus(g, params.args); err != nil {
		return err
	}
	variant.wide = p.width%4 == 0 && g.aligned(4, op.Dst)
	for i, a := range op.Args {
		variant.wide = variant.wide && (a.formula.Kind == formula.PerRow || g.aligned(4, params.args[i]))
	}
	// Points that are a workgroup apart do up to 5% better on an H100 in a larger one.
	if variant.threads = 256; !variant.wide && g.Limits.Invocations >= 512 {
		variant.threads = 512
	}
	params.rowStep, params.colStep = variant.threads/p.width, variant.threads%p.width
	kernel, ok := mapKernels.Get(variant)
	if !ok {
		kernel = mapKernels.Add(variant, variant.kernel(op.Args), 1)
	}
	dispatch(g, kernel, ceilDiv(params.points, 4*variant.threads), params)
	return nil
}

// packSurplus copies the shortest arguments into one Temp, if a pass cannot bind them all and Dst.
func packSurplus(g *gpuPlan, args []Buffer) error {
	var present []*Buffer
	for i := range args {
		if args[i].Len() > 0 {
			present = append(present, &args[i])
		}
	}
	if len(present) < g.Limits.Bindings {
		return nil
	}
	slices.SortStableFunc(present, func(a, b *Buffer) int { return b.Len() - a.Len() })
	surplus, n := present[g.Limits.Bindings-2:], 0
	for _, b := range surplus {
		n += b.Len()
	}
	pack := Temp(n)
	for _, b := range surplus {
		place := pack.Slice(n-b.Len(), n)
		if err := g.lower(Copy{Dst: place, Src: *b}); err != nil {
			return err
		}
		*b, n = place, n-b.Len()
	}
	return nil
}

// kernel prints the function that map.wgsl calls.
func (v mapVariant) kernel(args []Arg) *program.Kernel {
	load, store, widths := "%s_gather(%s)", "    dst_scatter(%s, %s);\n", map[string]int{}
	if v.wide {
		load, store, widths["dst"] = "%s_at4((%s).x / 4u, 0u)", "    dst_set4((%s).x / 4u, 0u, %s);\n", 4
	}
	index := func(parts, part int) string { return fmt.Sprintf("(%du * row + %du) * p.width + col", parts, part) }
	steps, results := v.program.WGSL(func(i, part int) string {
		name, kind := fmt.Sprint("args", i), args[i].formula.Kind
		switch kind {
		case formula.Scalar:
			return fmt.Sprintf("splat(p.values%d)", i)
		case formula.PerRow:
			return name + "_gather(row)"
		}
		if v.wide {
			widths[name] = 4
		}
		if v.repeated[i] {
			return fmt.Sprintf(load, name, index(0, part))
		}
		return fmt.Sprintf(load, name, index(kind.Parts(), part))
	})

	var text strings.Builder
	text.WriteString(shaders.Source("map_steps"))
	text.WriteString(shaders.Source("map", shaders.Define{Name: "THREADS", Value: v.threads},
		shaders.Define{Name: "WIDE", Value: flag(v.wide)}, shaders.Define{Name: "PARTS", Value: len(results)}))
	text.WriteString("\nfn formula(row: vec4u, col: vec4u) {\n" + steps)
	for part, result := range results {
		fmt.Fprintf(&text, store, index(len(results), part), result)
	}
	return program.NewKernel("map", text.String()+"}\n", widths)
}
