package specplot

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"unicode/utf8"

	"gonum.org/v1/plot/vg"
)

// color returns the colour of curve i of so many.
func (c *Chart) color(i, count int) color.RGBA {
	if !c.Ordered || count < 2 {
		return c.Theme.curveColor(i)
	}
	ramp := []int{4, 0, 6, 2, 5, 1, 3} // the distinct colours, from violet through green to magenta
	at := float64(i*(len(ramp)-1)) / float64(count-1)
	from := min(int(at), len(ramp)-2)
	a, b := c.Theme.curveColor(ramp[from]), c.Theme.curveColor(ramp[from+1])
	mix := func(x, y uint8) uint8 { return uint8(float64(x) + (at-float64(from))*(float64(y)-float64(x))) }
	return color.RGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), 255}
}

// legendRows returns the lines that the names of the first graph's curves are likely to take, up to four.
func (c *Chart) legendRows() int {
	const sample, character = 24 + padding, 7
	room, rows, used := cmp.Or(c.Width, defaultWidth)-marginLeft-32, 1, 0
	for _, curve := range c.Graphs[0].Curves {
		width := sample + min(character*utf8.RuneCountInString(curve.Name), room/2)
		if used += width; used > room && used > width {
			rows, used = rows+1, width
		}
	}
	if c.Height > 0 {
		rows = min(rows, 1+c.Height/(150*len(c.Graphs)+100))
	}
	return min(rows, 4)
}

// legend names the curves above the first graph, and counts those for which there is no room.
func (p painter) legend(surf curveSurface, c *Chart) {
	r, curves, below := p.panels[0], c.Graphs[0].Curves, c.legendRows()-1
	at := image.Pt(r.Min.X, r.Min.Y-p.px(7+labelLine*below))
	for i, curve := range curves {
		name := p.label(curve.Name, tickSize, ink)
		width := p.px(24) + min(int(p.width(name)), r.Dx()/2)
		if at.X > r.Min.X && at.X+width > r.Max.X && below > 0 {
			at, below = image.Pt(r.Min.X, at.Y+p.px(labelLine)), below-1
		}
		room := r.Max.X - at.X
		if i > 0 && i < len(curves)-1 && below == 0 && room < width+p.px(90) {
			p.place(p.label(fmt.Sprintf("and %d more", len(curves)-i), tickSize, muted), at, alignStart, room)
			return
		}
		y := vg.Length(at.Y - p.px(4))
		surf.stroke([]vg.Point{{X: vg.Length(at.X), Y: y}, {X: vg.Length(at.X + p.px(18)), Y: y}}, c.color(i, len(curves)), 2*p.zoom)
		at.X += p.px(24)
		at.X += p.place(name, at, alignStart, min(room-p.px(24), r.Dx()/2)) + p.px(padding)
	}
}

// marks draws a ring at each mark within r, and its label above.
func (p painter) marks(surf curveSurface, r image.Rectangle, across, up axis, marks []Mark) {
	var taken []image.Rectangle
	for _, m := range marks {
		if !(m.Frequency >= across.min && m.Frequency <= across.max && m.Value >= up.min && m.Value <= up.max) {
			continue
		}
		x, y := float64(r.Min.X)+across.position(m.Frequency)*float64(r.Dx()), float64(r.Max.Y)-up.position(m.Value)*float64(r.Dy())
		var ring []vg.Point
		for i := range 13 {
			sin, cos := math.Sincos(float64(i) * math.Pi / 6)
			ring = append(ring, vg.Point{X: vg.Length(x + 3.5*p.zoom*cos), Y: vg.Length(y + 3.5*p.zoom*sin)})
		}
		surf.stroke(ring, p.Theme.color(ink), 1.2*p.zoom)
		text := p.label(m.Label, tickSize, ink)
		width := int(p.width(text)) + 1
		at := image.Pt(max(min(int(x)-width/2, r.Max.X-width-2), r.Min.X+2), max(int(y)-p.px(9), r.Min.Y+p.px(tickSize)))
		if box := image.Rect(at.X-2, at.Y-p.px(tickSize), at.X+width+2, at.Y); !slices.ContainsFunc(taken, box.Overlaps) {
			taken = append(taken, box)
			p.place(text, at, alignStart, r.Dx())
		}
	}
}
