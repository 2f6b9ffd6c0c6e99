package shaders

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spectro/spectro/internal/recipe"
)

// ends prints the source and the sink, which know rows and their points, and
// the functions by which the passes reach them, which know lines.
func (g *generator) ends() {
	if g.width() > 1 {
		g.includeSplit()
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
		g.text.linef("\n// Factors of the twiddles that join this kernel to its neighbour.")
		g.text.linef("fn join(line: u32, j: u32, far: u32) -> vec4f { return joins_at4(j * STRIDE + place_of(line) %% STRIDE, far * STRIDE); }")
	}
	if g.ChirpIn || g.ChirpOut {
		g.uses("chirps")
		at := "point_of(line, t), far * STRIDE"
		if g.Chirped > 0 {
			at = "t, far"
		}
		g.text.linef("\nfn chirp(line: u32, t: u32, far: u32) -> vec2f { return chirps_at2(%s); }", at)
	}
}

// width returns the points that one store moves. If it is above 1, both ends are split rows.
func (g *generator) width() int {
	return g.lastPass().Width
}

// lastPass returns the pass that stores. A kernel that has none only untangles.
func (g *generator) lastPass() recipe.Pass {
	if len(g.Passes) == 0 {
		return recipe.Pass{Role: recipe.Mirror, Width: 1}
	}
	return g.Passes[len(g.Passes)-1]
}

// lastSpan bounds the part of a stored point's place that is not constant.
func (g *generator) lastSpan() int {
	if p := g.lastPass(); p.Role != recipe.Mirror {
		return p.Count * g.Stride
	}
	return g.Points
}

func (g *generator) untangles() bool {
	return g.lastPass().Role == recipe.Mirror || g.lastPass().Role == recipe.Paired
}

func (g *generator) includeSplit() {
	g.include("split", number("WIDTH", cmp.Or(g.Need.Plane, g.Points)))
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
		if e.Clips {
			g.include("source_clips", number("PADDING", int(e.Padding)))
			return
		}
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
		nyquist := math.MaxInt32
		if g.untangles() || g.Unpack {
			nyquist = g.Points
		}
		g.include("gain", number("BINS", e.Bins), number("NYQUIST", nyquist))
		if e.Form != recipe.Bins {
			g.include("levels", flag("MAGNITUDE", e.Magnitude), flag("LOG", e.Log), flag("MAXIMUM", e.Maximum))
		}
	case recipe.Split, recipe.Halved:
		g.includeSplit()
	case recipe.Shuffled, recipe.Cosines:
		g.include("shuffled", flag("PACKED", e.Packed), number("PER_POINT", e.PerPoint()))
		if constants = []string{aligned}; e.Bins > 0 {
			g.include("gain", number("NYQUIST", math.MaxInt32))
		}
	case recipe.Overlapped:
		constants = []string{number("OVERLAP", (g.Points+e.Hop-1)/e.Hop)}
	case recipe.Reals, recipe.Tangled, recipe.Hermitian:
	}
	g.include(side+"_"+e.Form.String(), constants...)
}

// load prints the function that fetches point t of a line.
func (g *generator) load() {
	if g.Unpack {
		g.include("unpack")
		return
	}
	swap := ""
	if g.SwapIn {
		swap = ".yx"
	}
	g.text.linef("")
	g.text.open("fn load(line: u32, t: u32, far: u32, inside: bool) -> vec2f {")
	value := "source(row_of(line), point_of(line, t), far * STRIDE, inside)" + swap
	if points, _ := g.Chirp(); g.ChirpIn {
		g.text.linef("// What is read past the end of the row gives way to zeros.")
		value = fmt.Sprintf("select(vec2f(), mul(%s, chirp(line, t, far)), %s)", value, g.below(g.Passes[0], points))
	}
	g.text.linef("return %s;", value)
	g.text.close()
}

// store prints the function that delivers point t of a line.
func (g *generator) store() {
	if g.Need.Loops || g.untangles() || g.lastPass().Role == recipe.Reflected {
		return
	}
	if g.Folded {
		g.include("folded", number("COUNT", g.lastPass().Count))
		return
	}
	g.text.linef("")
	g.text.open("fn store(line: u32, t: u32, far: u32, v: vec2f) {")
	at, wanted := "point_of(line, t), far * STRIDE", ""
	if g.Reorder != nil {
		g.text.linef("// Lines are stored whole, with the digits of their places reversed.")
		under := g.LinesPerRow()
		above := g.Size / under
		at = "t"
		for _, n := range g.Reorder {
			under /= n
			at += fmt.Sprintf(" + place_of(line) / %du %% %du * %du", under, n, above)
			above *= n
		}
		at += ", far"
	}
	if g.wanted() < g.Size || g.Chirped > 0 {
		wanted = g.below(g.lastPass(), g.wanted())
	}
	g.guarded(func() { g.text.linef("sink(row_of(line), %s, v);", at) }, wanted)
	g.text.close()
}

// Points are counted along the row or, where Bluestein's algorithm pads each line, along the line.

// leastPoint returns a lower bound of the count of a slot's point m.
func (g *generator) leastPoint(p recipe.Pass, s slot, m int) int {
	if g.Chirped > 0 {
		return s.least + m*p.Count
	}
	return (s.least + m*p.Count) * g.Stride
}

// below returns the condition that a point of pass p is among the first n. For
// most points the constant half decides it.
func (g *generator) below(p recipe.Pass, n int) string {
	if g.Chirped > 0 {
		return fmt.Sprintf("(far + %du <= %du) | (t + far < %[2]du)", p.Count, n)
	}
	return fmt.Sprintf("((far + %du) * STRIDE <= %du) | (point_of(line, t + far) < %[2]du)", p.Count, n)
}

// wanted returns how many points the sink takes.
func (g *generator) wanted() int {
	switch {
	case g.Folded:
		return g.N * g.Stride
	case g.Sink.Bins > 0:
		return g.Sink.Bins
	case g.ChirpOut:
		points, _ := g.Chirp()
		return points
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
