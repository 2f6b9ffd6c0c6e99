package specplot

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A surface is a picture in the making. Coordinates are pixels from the top
// left corner.
type surface interface {
	fill(r image.Rectangle, s shade)
	// paste draws an image of r's size, whose palette begins with the shades.
	paste(r image.Rectangle, img *image.Paletted)
	// write draws a label whose baseline starts at a point.
	write(at image.Point, l label)
	width(l label) float64
	encode(w io.Writer) error
}

// A curveSurface can also draw lines, in any colour.
type curveSurface interface {
	surface
	stroke(line []vg.Point, c color.RGBA, width float64)
}

func newCurveSurface(f Format, size image.Point, theme Theme) (curveSurface, error) {
	w, h := vg.Length(size.X), vg.Length(size.Y)
	switch f {
	case PNG:
		c := vgimg.NewWith(vgimg.UseWH(w, h), vgimg.UseDPI(int(vg.Inch)))
		return imageSurface{vgSurface{draw.New(c), theme}, c}, nil
	case SVG:
		c := vgsvg.New(w, h)
		return svgSurface{vgSurface{draw.New(c), theme}, c}, nil
	case PDF:
		return newPDFSurface(size, theme), nil
	}
	return nil, fmt.Errorf("specplot: unknown format %v; want PNG, SVG or PDF", f)
}

// A vgSurface draws on a gonum canvas, one point to a pixel.
type vgSurface struct {
	canvas draw.Canvas
	theme  Theme
}

func (s vgSurface) point(p image.Point) vg.Point {
	return vg.Point{X: vg.Length(p.X), Y: s.canvas.Max.Y - vg.Length(p.Y)}
}

func (s vgSurface) rectangle(r image.Rectangle) vg.Rectangle {
	return vg.Rectangle{Min: s.point(image.Pt(r.Min.X, r.Max.Y)), Max: s.point(image.Pt(r.Max.X, r.Min.Y))}
}

func (s vgSurface) fill(r image.Rectangle, sh shade) {
	s.canvas.SetColor(s.theme.color(sh))
	s.canvas.Fill(s.rectangle(r).Path())
}

func (s vgSurface) paste(r image.Rectangle, img *image.Paletted) {
	s.canvas.DrawImage(s.rectangle(r), img)
}

// writeRuns draws the runs of a label one after another.
func (s vgSurface) writeRuns(at image.Point, l label, runs ...run) {
	s.canvas.SetColor(s.theme.color(l.shade))
	pen := s.point(at)
	if l.upright {
		s.canvas.Push()
		defer s.canvas.Pop()
		s.canvas.Translate(pen)
		s.canvas.Rotate(math.Pi / 2)
		pen = vg.Point{}
	}
	for _, r := range runs {
		if r.outline == nil {
			s.canvas.FillString(l.face(), pen, r.text)
		} else {
			var path vg.Path
			r.outline.trace(pen, float64(l.size), float64(l.size), path.Move, path.CubeTo)
			s.canvas.Fill(path)
		}
		pen.X += vg.Length(l.advance(r))
	}
}

func (s vgSurface) stroke(line []vg.Point, c color.RGBA, width float64) {
	flipped := make([]vg.Point, len(line))
	for i, p := range line {
		flipped[i] = vg.Point{X: p.X, Y: s.canvas.Max.Y - p.Y}
	}
	s.canvas.StrokeLines(draw.LineStyle{Color: c, Width: vg.Length(width)}, flipped)
}

// An imageSurface is a true-colour PNG.
type imageSurface struct {
	vgSurface
	image *vgimg.Canvas
}

func (s imageSurface) write(at image.Point, l label) { s.writeRuns(at, l, l.runs()...) }

func (imageSurface) width(l label) float64 { return l.advance(l.runs()...) }

func (s imageSurface) encode(w io.Writer) error { return pngEncoder.Encode(w, s.image.Image()) }

type svgSurface struct {
	vgSurface
	svg *vgsvg.Canvas
}

func (s svgSurface) write(at image.Point, l label) { s.writeRuns(at, l, run{text: l.text}) }

// width allows a full em for each character that the viewer will take from
// another font.
func (svgSurface) width(l label) float64 {
	var known strings.Builder
	others := 0
	for _, r := range l.text {
		if l.builtIn(r) {
			known.WriteRune(r)
		} else {
			others++
		}
	}
	return l.width(known.String()) + float64(others*l.size)
}

// svgRepairs sizes vgsvg's output in pixels, rounds the joins of its curves,
// gives its PNG images their true media type and names fonts of the same
// metrics for systems without Liberation. Each pattern holds a quotation mark,
// which escaped text cannot.
var svgRepairs = strings.NewReplacer(
	`pt" height="`, `" height="`,
	`pt" viewBox="`, `" stroke-linejoin="round" viewBox="`,
	`"data:image/jpg;`, `"data:image/png;`,
	`"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;white-space:pre;`,
)

func (s svgSurface) encode(w io.Writer) error {
	var buf bytes.Buffer
	if _, err := s.svg.WriteTo(&buf); err != nil {
		return err
	}
	_, err := io.WriteString(w, svgRepairs.Replace(buf.String()))
	return err
}
