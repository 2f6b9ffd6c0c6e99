package specplot

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"strings"
)

// Distances, in pixels of a picture of the default size.
const (
	marginLeft   = 76
	marginBottom = 54
	padding      = 16
	titleHeight  = 26
	captionLine  = 20
	majorTick    = 5
	minorTick    = 3

	titleSize = 17
	labelSize = 14
	tickSize  = 13

	// The least distances between labelled ticks.
	tickGapX = 80
	tickGapY = 34

	// The least size of a panel.
	leastColumns = 32
	leastRows    = 16
)

// A page is the layout that all pictures share: a heading, and panels of one
// size above one another.
type page struct {
	Style
	size   image.Point
	zoom   float64
	panels []image.Rectangle
}

// A stack describes the panels of a page.
type stack struct {
	count int
	rows  int // of each panel, unless the style gives a height
	above int // room above each panel
	gap   int // further room between panels
	left  int // further room for labels
	right int // margin
	top   int // further room above the first panel
}

func newPage(style Style, st stack) (page, error) {
	if err := style.check(); err != nil {
		return page{}, err
	}
	p := page{Style: style, size: image.Pt(cmp.Or(style.Width, defaultWidth), style.Height)}
	p.zoom = max(1, min(float64(p.size.X)/defaultWidth, float64(p.size.Y)/float64(max(720, 240*st.count))))
	top := p.px(padding + st.top)
	if style.Title != "" {
		top += p.px(titleHeight)
	}
	if style.Caption != "" {
		top += p.px(captionLine)
	}
	spare := top + st.count*p.px(st.above) + (st.count-1)*p.px(st.gap) + p.px(marginBottom)
	p.size.Y = cmp.Or(style.Height, spare+st.count*st.rows)
	if err := checkSize(p.size.X, p.size.Y); err != nil {
		return page{}, fmt.Errorf("%w (%d panels)", err, st.count)
	}
	left, right, rows := p.px(marginLeft+st.left), p.size.X-p.px(st.right), (p.size.Y-spare)/st.count
	if right-left < leastColumns || rows < leastRows {
		return page{}, fmt.Errorf("%w: %d×%d pixels; the axes and %d panel(s) need at least %d×%d",
			ErrSize, p.size.X, p.size.Y, st.count, left+leastColumns+p.px(st.right), spare+st.count*leastRows)
	}
	for range st.count {
		top += p.px(st.above)
		p.panels = append(p.panels, image.Rect(left, top, right, top+rows))
		top += rows + p.px(st.gap)
	}
	return p, nil
}

// px scales a distance to the size of this page.
func (p page) px(distance int) int { return int(math.Round(float64(distance) * p.zoom)) }

// labels returns how many labels fit a length, a gap apart.
func (p page) labels(length, gap int) float64 { return float64(length) / float64(p.px(gap)) }

// A painter draws a page's heading, frames and axes.
type painter struct {
	page
	surface
}

// Where a label stands relative to its point, as a share of its length.
const (
	alignStart  = 0
	alignCentre = 0.5
	alignEnd    = 1
)

func (p painter) label(text string, size int, s shade) label {
	return label{typeface: typeface{size: p.px(size)}, text: text, shade: s}
}

// place writes a label, shortened to the room it has, and returns its length.
func (p painter) place(l label, at image.Point, align float64, room int) int {
	if l.text == "" {
		return 0
	}
	l = l.fit(room, p.width)
	length := p.width(l)
	if shift := int(math.Round(align * length)); l.upright {
		at.Y += shift
	} else {
		at.X -= shift
	}
	p.write(at, l)
	return int(math.Ceil(length))
}

// begin draws the paper, the title and the caption.
func (p painter) begin() {
	p.fill(image.Rectangle{Max: p.size}, paper)
	at := image.Pt(p.panels[0].Min.X, p.px(padding))
	room := p.panels[0].Dx()
	if p.Title != "" {
		title := p.label(p.Title, titleSize, ink)
		title.bold = true
		p.place(title, at.Add(image.Pt(0, p.px(15))), alignStart, room)
		at.Y += p.px(titleHeight)
	}
	caption := p.label(printable(p.Caption), tickSize, muted)
	if parts := strings.Split(caption.text, " · "); len(parts) < 16 { // a list loses whole items first
		for n := len(parts) - 1; n > 0 && p.width(caption) > 1.2*float64(room); n-- {
			caption.text = strings.Join(parts[:n], " · ") + " …"
		}
	}
	p.place(caption, at.Add(image.Pt(0, p.px(10))), alignStart, room)
}

// line returns the thickness of frames and ticks.
func (p page) line() int { return int(p.zoom) }

// frame outlines r from the outside, so that it hides no cell.
func (p painter) frame(r image.Rectangle) {
	o := r.Inset(-p.line())
	p.fill(image.Rect(o.Min.X, o.Min.Y, o.Max.X, r.Min.Y), medium)
	p.fill(image.Rect(o.Min.X, r.Max.Y, o.Max.X, o.Max.Y), medium)
	p.fill(image.Rect(o.Min.X, r.Min.Y, r.Min.X, r.Max.Y), medium)
	p.fill(image.Rect(r.Max.X, r.Min.Y, o.Max.X, r.Max.Y), medium)
}

// offset returns the pixel, of length in all, that holds a position. The very
// ends belong to the frame.
func (p page) offset(position float64, length int) int {
	if position < 1e-6 {
		return -p.line()
	}
	return min(int(position*float64(length)+1e-3), length)
}

func (p page) tickX(r image.Rectangle, a axis, v float64) int {
	return r.Min.X + p.offset(a.position(v), r.Dx())
}

func (p page) tickY(r image.Rectangle, a axis, v float64) int {
	return r.Max.Y - p.line() - p.offset(a.position(v), r.Dy())
}

func (p page) tickLength(minor bool) int {
	if minor {
		return p.line() + p.px(minorTick)
	}
	return p.line() + p.px(majorTick)
}

// bottomAxis draws ticks below r and, if labelled, their values and the title.
func (p painter) bottomAxis(r image.Rectangle, a axis, labelled bool) {
	for _, t := range a.ticks {
		x := p.tickX(r, a, t.Value)
		p.fill(image.Rect(x, r.Max.Y, x+p.line(), r.Max.Y+p.tickLength(t.IsMinor())), medium)
		if labelled {
			p.place(p.label(t.Label, tickSize, strong), image.Pt(x+1, r.Max.Y+p.px(20)), alignCentre, p.size.X)
		}
	}
	if labelled {
		p.place(p.label(a.title, labelSize, ink), image.Pt((r.Min.X+r.Max.X)/2, r.Max.Y+p.px(41)), alignCentre, p.size.X)
	}
}

// sideAxis draws ticks and their values to the left of r, or to its right.
func (p painter) sideAxis(r image.Rectangle, a axis, right bool) {
	edge, outward, align := r.Min.X, -1, float64(alignEnd)
	if right {
		edge, outward, align = r.Max.X, 1, alignStart
	}
	for _, t := range a.ticks {
		y := p.tickY(r, a, t.Value)
		p.fill(image.Rect(edge, y, edge+outward*p.tickLength(t.IsMinor()), y+p.line()), medium)
		l := p.label(t.Label, tickSize, strong)
		p.place(l, image.Pt(edge+outward*p.px(9), y+(l.capHeight()+1)/2), align, p.size.X)
	}
}

// sideTitle writes upright text in the left margin, centred on a span of rows.
func (p painter) sideTitle(text string, top, bottom int) {
	l := p.label(text, labelSize, ink)
	l.upright = true
	p.place(l, image.Pt(p.px(24), (top+bottom)/2), alignCentre, bottom-top+2*p.px(padding))
}
