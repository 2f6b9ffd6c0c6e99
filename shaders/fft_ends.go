package shaders

import (
	"fmt"

	"github.com/spectro/spectro/internal/recipe"
)

// ends prints the source and the sink, which know rows and their points, and
// the functions by which the passes reach them, which know lines.
func (g *generator) ends() {
	if g.width() > 1 {
		g.include("wide", number("WIDE", g.width()))
		g.text.linef("\nalias Wide = vec%df;", g.width())
	} else {
		g.end("source", g.Source, flag("SOURCE_ALIGNED", g.Source.Align > 1))
		g.end("sink", g.Sink, flag("SINK_ALIGNED", g.Sink.Align > 1))
	}
	if g.untangles() {
		g.include("untangle")
	}
	if len(g.Passes) == 0 {
		return
	}
	if g.width() == 1 {
		g.load()
		g.store()
	}
	if g.Twiddle != recipe.Never {
		g.uses("joins")
		g.text.linef("\n// One of the two factors of a twiddle that joins this kernel to its neighbour.")
		g.text.linef("fn join(line: u32, j: u32, far: u32) -> vec2f { return joins_at2(j * STRIDE + place_of(line) %% STRIDE, far * STRIDE); }")
	}
	if g.ChirpIn || g.ChirpOut {
		g.uses("chirps")
		g.text.linef("\nfn chirp(line: u32, t: u32, far: u32) -> vec2f { return chirps_at2(point_of(line, t), far * STRIDE); }")
	}
}

// width returns the points that one store moves. If it is above 1, both ends are split rows.
func (g *generator) width() int {
	if len(g.Passes) == 0 {
		return 1
	}
	return g.Passes[len(g.Passes)-1].Width
}

func (g *generator) untangles() bool {
	return len(g.Passes) == 0 || g.Passes[len(g.Passes)-1].Role >= recipe.Mirror
}

// end includes the file of a source or sink, after those that it relies on.
func (g *generator) end(side string, e recipe.End, aligned string) {
	var constants []string
	switch e.Form {
	case recipe.Columns:
		g.include("columns", number("WIDTH", e.Width), number("INNER", e.Inner))
	case recipe.Work:
		g.include("work")
	case recipe.Pairs:
		constants = []string{aligned}
	case recipe.Frames:
		g.include("signal", number("PADDING", int(e.Padding)))
		if e.Emphasised {
			g.include("source_emphasised", aligned)
			return
		}
		constants = []string{aligned, flag("COMPLEX", e.Complex), flag("PACKED", e.Packed)}
	case recipe.Blocks:
		g.include("blocks", flag("COMPLEX", e.Complex), number("PARTS", e.Parts()))
		if side == "source" {
			g.include("signal", number("PADDING", int(e.Padding)))
		}
	case recipe.Bins, recipe.Levels, recipe.Pooled, recipe.Banded:
		nyquist := 0
		if g.untangles() {
			nyquist = g.Points
		}
		g.include("gain", number("BINS", e.Bins), number("NYQUIST", nyquist))
		if e.Form != recipe.Bins {
			g.include("levels", flag("MAGNITUDE", e.Magnitude), flag("LOG", e.Log), flag("MAXIMUM", e.Maximum))
		}
	case recipe.Split, recipe.Reals, recipe.Tangled, recipe.Hermitian:
	}
	g.include(side+"_"+e.Form.String(), constants...)
}

// load prints the function that fetches point t of a line.
func (g *generator) load() {
	swap := ""
	if g.SwapIn {
		swap = ".yx"
	}
	g.text.linef("")
	g.text.open("fn load(line: u32, t: u32, far: u32, inside: bool) -> vec2f {")
	value := "source(row_of(line), point_of(line, t), far * STRIDE, inside)" + swap
	if g.ChirpIn {
		g.text.linef("// What is read past the end of the row gives way to zeros.")
		value = fmt.Sprintf("select(vec2f(), mul(%s, chirp(line, t, far)), %s)", value, below(g.Passes[0], g.Points))
	}
	g.text.linef("return %s;", value)
	g.text.close()
}

// store prints the function that delivers point t of a line.
func (g *generator) store() {
	if g.Sink.Form == recipe.Pooled || g.untangles() {
		return
	}
	g.text.linef("")
	g.text.open("fn store(line: u32, t: u32, far: u32, v: vec2f) {")
	switch {
	case g.Reorder != nil:
		g.text.linef("// Lines are stored whole, with the digits of their places reversed.")
		at, under, above := "t", g.Size/g.N, g.N
		for _, n := range g.Reorder {
			under /= n
			at += fmt.Sprintf(" + place_of(line) / %du %% %du * %du", under, n, above)
			above *= n
		}
		g.text.linef("sink(row_of(line), %s, far, v);", at)
	case g.wanted() < g.Size:
		g.text.linef("if %s { sink(row_of(line), point_of(line, t), far * STRIDE, v); }", below(g.Passes[len(g.Passes)-1], g.wanted()))
	default:
		g.text.linef("sink(row_of(line), point_of(line, t), far * STRIDE, v);")
	}
	g.text.close()
}

// below returns the condition that a point of pass p lies among the first n of
// its row. For most points the constant half decides it.
func below(p recipe.Pass, n int) string {
	return fmt.Sprintf("((far + %du) * STRIDE <= %du) | (point_of(line, t + far) < %[2]du)", p.Count, n)
}

// wanted returns how many of a row's points the sink takes.
func (g *generator) wanted() int {
	switch {
	case g.Sink.Bins > 0:
		return g.Sink.Bins
	case g.ChirpOut:
		return g.Points
	default:
		return g.Size
	}
}

// finished returns what becomes of the value v at point t after the last butterfly.
func (g *generator) finished(line string, t point, v string) string {
	if g.Unswap {
		v += ".yx"
	}
	if g.ChirpOut {
		v = fmt.Sprintf("mul(%s, chirp(%s, %v))", v, line, t)
	}
	if g.SwapOut {
		v += ".yx"
	}
	return v
}
