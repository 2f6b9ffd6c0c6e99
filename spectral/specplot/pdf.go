package specplot

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/vg"
)

// pdfPoints is the size of a pixel in a PDF, in points.
const pdfPoints = 72.0 / 96

// A pdfSurface uses the library beneath gonum's vgpdf directly, because vgpdf
// writes text in code page 1252 and so garbles anything beyond ASCII.
type pdfSurface struct {
	doc    *fpdf.Fpdf
	theme  Theme
	images int
}

func newPDFSurface(size image.Point, theme Theme) *pdfSurface {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: points(size.X), Ht: points(size.Y)}})
	doc.SetAutoPageBreak(false, 0)
	doc.SetCreator(creator, false)
	doc.SetCatalogSort(true)
	doc.SetLineJoinStyle("round")
	// Copies, because fpdf pads the tables of the font that it is given in place.
	doc.AddUTF8FontFromBytes("sans", "", bytes.Clone(liberationsansregular.TTF))
	doc.AddUTF8FontFromBytes("sans", "B", bytes.Clone(liberationsansbold.TTF))
	doc.AddPage()
	return &pdfSurface{doc: doc, theme: theme}
}

func points(pixels int) float64 { return float64(pixels) * pdfPoints }

func channels(c color.RGBA) (r, g, b int) { return int(c.R), int(c.G), int(c.B) }

func (s *pdfSurface) fill(r image.Rectangle, sh shade) {
	s.doc.SetFillColor(channels(s.theme.color(sh)))
	s.doc.Rect(points(r.Min.X), points(r.Min.Y), points(r.Dx()), points(r.Dy()), "F")
}

func (s *pdfSurface) paste(r image.Rectangle, img *image.Paletted) {
	var buf bytes.Buffer
	s.doc.SetError(pngEncoder.Encode(&buf, img))
	s.images++
	name := strconv.Itoa(s.images)
	options := fpdf.ImageOptions{ImageType: "png"}
	s.doc.RegisterImageOptionsReader(name, options, &buf)
	s.doc.ImageOptions(name, points(r.Min.X), points(r.Min.Y), points(r.Dx()), points(r.Dy()), false, options, 0, "")
}

func (s *pdfSurface) write(at image.Point, l label) {
	weight := ""
	if l.bold {
		weight = "B"
	}
	s.doc.SetFont("sans", weight, points(l.size))
	s.doc.SetTextColor(channels(s.theme.color(l.shade)))
	x, y := points(at.X), points(at.Y)
	if l.upright {
		s.doc.TransformBegin()
		defer s.doc.TransformEnd()
		s.doc.TransformRotate(90, x, y)
	}
	if strings.ContainsFunc(l.text, func(r rune) bool { return !l.builtIn(r) }) {
		// ActualText is what search and copy see in place of outlines and escapes.
		hex := "FEFF"
		for _, unit := range utf16.Encode([]rune(l.text)) {
			hex += fmt.Sprintf("%04X", unit)
		}
		s.doc.RawWriteStr("/Span <</ActualText <" + hex + ">>> BDC")
		defer s.doc.RawWriteStr("EMC")
	}
	for _, r := range l.runs() {
		if r.outline == nil {
			s.doc.Text(x, y, r.text)
		} else {
			s.doc.Text(x, y, " ") // readers attach ActualText only to text
			s.fillOutline(r.outline, vg.Point{X: vg.Length(x), Y: vg.Length(y)}, l)
		}
		x += l.advance(r) * pdfPoints
	}
}

// fillOutline draws a character as a shape, since fpdf cannot embed the
// collections and CFF fonts that East Asian systems have.
func (s *pdfSurface) fillOutline(o *outline, pen vg.Point, l label) {
	if len(o.segments) == 0 {
		return
	}
	s.doc.SetFillColor(channels(s.theme.color(l.shade)))
	o.trace(pen, points(l.size), -points(l.size), func(to vg.Point) {
		s.doc.MoveTo(to.X.Points(), to.Y.Points())
	}, func(a, b, to vg.Point) {
		s.doc.CurveBezierCubicTo(a.X.Points(), a.Y.Points(), b.X.Points(), b.Y.Points(), to.X.Points(), to.Y.Points())
	})
	s.doc.DrawPath("F")
}

func (*pdfSurface) width(l label) float64 { return l.advance(l.runs()...) }

func (s *pdfSurface) stroke(line []vg.Point, c color.RGBA, width float64) {
	s.doc.SetDrawColor(channels(c))
	s.doc.SetLineWidth(width * pdfPoints)
	s.doc.MoveTo(float64(line[0].X)*pdfPoints, float64(line[0].Y)*pdfPoints)
	for _, p := range line[1:] {
		s.doc.LineTo(float64(p.X)*pdfPoints, float64(p.Y)*pdfPoints)
	}
	s.doc.DrawPath("D")
}

func (s *pdfSurface) encode(w io.Writer) error { return s.doc.Output(w) }
