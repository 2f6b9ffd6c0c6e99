package specplot

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"sync"

	"golang.org/x/image/math/fixed"
)

// A palettedSurface is a PNG of one byte a pixel, which is all that a
// spectrogram needs and several times quicker to draw and compress than
// gonum's true-colour canvas.
type palettedSurface struct{ img *image.Paletted }

func newPalettedSurface(size image.Point, p color.Palette) palettedSurface {
	return palettedSurface{image.NewPaletted(image.Rectangle{Max: size}, p)}
}

func (s palettedSurface) fill(r image.Rectangle, sh shade) {
	r = r.Intersect(s.img.Rect)
	if r.Empty() {
		return
	}
	first := s.img.Pix[s.img.PixOffset(r.Min.X, r.Min.Y):][:r.Dx()]
	for x := range first {
		first[x] = uint8(sh)
	}
	for y := r.Min.Y + 1; y < r.Max.Y; y++ {
		copy(s.img.Pix[s.img.PixOffset(r.Min.X, y):], first)
	}
}

func (s palettedSurface) paste(r image.Rectangle, img *image.Paletted) {
	for y := range r.Dy() {
		copy(s.img.Pix[s.img.PixOffset(r.Min.X, r.Min.Y+y):], img.Pix[y*img.Stride:][:r.Dx()])
	}
}

func (s palettedSurface) write(at image.Point, l label) {
	var pen fixed.Int26_6
	for _, run := range l.runs() {
		if run.outline != nil {
			s.stamp(run.outline.mask(l.size), at, pen.Round(), l)
			pen += fixed.Int26_6(64 * l.advance(run))
			continue
		}
		for _, r := range run.text {
			g := glyphFor(glyphKey{l.typeface, r, pen & 63 &^ 15})
			s.stamp(g.mask, at, pen.Floor(), l)
			pen += g.advance
		}
	}
}

// stamp draws a glyph some way along a label's baseline.
func (s palettedSurface) stamp(mask *image.Alpha, at image.Point, along int, l label) {
	for y := mask.Rect.Min.Y; y < mask.Rect.Max.Y; y++ {
		for x := mask.Rect.Min.X; x < mask.Rect.Max.X; x++ {
			p := image.Pt(along+x, y)
			if l.upright {
				p = image.Pt(p.Y, -1-p.X)
			}
			p = p.Add(at)
			covered := uint8((int(mask.AlphaAt(x, y).A)*int(l.shade) + 160) / 255)
			s.img.SetColorIndex(p.X, p.Y, max(covered, s.img.ColorIndexAt(p.X, p.Y)))
		}
	}
}

func (palettedSurface) width(l label) float64 { return l.advance(l.runs()...) }

func (s palettedSurface) encode(w io.Writer) error { return pngEncoder.Encode(w, s.img) }

type glyphKey struct {
	typeface
	char   rune
	offset fixed.Int26_6 // a whole number of quarter pixels
}

type glyph struct {
	mask    *image.Alpha // placed relative to the pen
	advance fixed.Int26_6
}

// glyphs maps each glyphKey drawn so far to its glyph.
var glyphs sync.Map

func glyphFor(key glyphKey) glyph {
	cached, _ := glyphs.Load(key)
	if g, ok := cached.(glyph); ok {
		return g
	}
	face := key.face()
	bounds, mask, from, advance, ok := face.FontFace(72).Glyph(fixed.Point26_6{X: key.offset}, key.char)
	g := glyph{image.NewAlpha(bounds), advance}
	if ok {
		draw.Draw(g.mask, bounds, mask, from, draw.Src)
	}
	glyphs.Store(key, g)
	return g
}

// Spectrograms are mostly noise, in which a search for matches finds little.
var pngEncoder = png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: &encoderBuffers{}}

type encoderBuffers struct{ pool sync.Pool }

func (e *encoderBuffers) Get() *png.EncoderBuffer {
	b, _ := e.pool.Get().(*png.EncoderBuffer)
	return b
}

func (e *encoderBuffers) Put(b *png.EncoderBuffer) { e.pool.Put(b) }
