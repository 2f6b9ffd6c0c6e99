package specplot

import (
	"cmp"
	"image"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	findfont "github.com/flopp/go-findfont"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"golang.org/x/image/vector"
	"golang.org/x/text/width"
	"gonum.org/v1/plot/vg"
)

// systemFonts returns the installed fonts that draw Chinese, Japanese and Korean.
// go-text reads them, since x/image refuses some common ones.
var systemFonts = sync.OnceValue(func() []*font.Font { return eastAsianFonts(findfont.List()) })

// The files of fonts that suit Liberation Sans, and of weights that do not.
var (
	sansSerif = regexp.MustCompile(`(?i)sans|goth|hei|pingfang|msyh|msjh|malgun|meiryo`)
	oddWeight = regexp.MustCompile(`(?i)thin|light|bold|black|heavy`)
)

// eastAsianFonts returns, for each of the scripts, the most suitable font that has it.
func eastAsianFonts(files []string) (found []*font.Font) {
	rank := func(file string) (r int) {
		if !sansSerif.MatchString(filepath.Base(file)) {
			r += 2
		}
		if oddWeight.MatchString(filepath.Base(file)) {
			r++
		}
		return r
	}
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	wanted := []rune("鳥鸟と새") // traditional and simplified Chinese, kana and hangul
	for _, name := range files {
		if len(wanted) == 0 {
			break
		}
		if f := largeFont(name); f != nil {
			before := len(wanted)
			if wanted = slices.DeleteFunc(wanted, func(r rune) bool { return outlineIn(f, r) != nil }); len(wanted) < before {
				found = append(found, f)
			}
		}
	}
	return found
}

// largeFont returns the first font of a file, or nil if the file is unreadable
// or too small to hold thousands of characters.
func largeFont(name string) *font.Font {
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	if stat, err := file.Stat(); err != nil || stat.Size() < 1<<20 {
		return nil
	}
	loaders, err := opentype.NewLoaders(file)
	if err != nil || len(loaders) == 0 {
		return nil
	}
	f, _ := font.NewFont(loaders[0])
	return f
}

// An outline is a character of a system font, in ems.
type outline struct {
	segments []opentype.Segment
	advance  float64
}

func outlineIn(f *font.Font, r rune) *outline {
	glyph, ok := f.NominalGlyph(r)
	if !ok {
		return nil
	}
	face, em := font.NewFace(f), float32(f.Upem())
	shape, ok := face.GlyphData(glyph).(font.GlyphOutline)
	if !ok {
		return nil
	}
	o := &outline{slices.Clone(shape.Segments), float64(face.HorizontalAdvance(glyph) / em)}
	for i := range o.segments {
		for j, p := range o.segments[i].Args {
			o.segments[i].Args[j] = opentype.SegmentPoint{X: p.X / em, Y: p.Y / em}
		}
	}
	return o
}

// systemOutline returns r from an installed font, or nil. Only East Asian
// characters are looked for: they stand side by side as they are, whereas Arabic
// or Devanagari would be wrong without shaping.
func systemOutline(r rune) *outline {
	switch width.LookupRune(r).Kind() {
	case width.EastAsianWide, width.EastAsianFullwidth, width.EastAsianHalfwidth:
		for _, f := range systemFonts() {
			if o := outlineIn(f, r); o != nil {
				return o
			}
		}
	}
	return nil
}

// trace passes the outline to move and curve, as cubic curves from a pen's
// place. A negative height turns it over, for a surface whose y grows downwards.
func (o *outline) trace(pen vg.Point, width, height float64, move func(to vg.Point), curve func(a, b, to vg.Point)) {
	var last vg.Point
	third := func(from, to vg.Point) vg.Point { return from.Add(to.Scale(2)).Scale(1.0 / 3) }
	for _, segment := range o.segments {
		var p [3]vg.Point
		for i, arg := range segment.Args {
			p[i] = pen.Add(vg.Point{X: vg.Length(float64(arg.X) * width), Y: vg.Length(float64(arg.Y) * height)})
		}
		switch segment.Op {
		case opentype.SegmentOpMoveTo:
			move(p[0])
		case opentype.SegmentOpLineTo:
			curve(last, p[0], p[0])
		case opentype.SegmentOpQuadTo:
			curve(third(last, p[0]), third(p[1], p[0]), p[1])
		case opentype.SegmentOpCubeTo:
			curve(p[0], p[1], p[2])
		}
		last = p[len(segment.ArgsSlice())-1]
	}
}

// mask returns the pixels that the outline covers at a size, relative to the pen.
func (o *outline) mask(size int) *image.Alpha {
	em := float64(size)
	mask := image.NewAlpha(image.Rect(-size, -2*size, int(math.Ceil(o.advance*em))+size, size))
	r := vector.NewRasterizer(mask.Rect.Dx(), mask.Rect.Dy())
	o.trace(vg.Point{X: vg.Length(em), Y: vg.Length(2 * em)}, em, -em, func(to vg.Point) {
		r.ClosePath()
		r.MoveTo(float32(to.X), float32(to.Y))
	}, func(a, b, to vg.Point) {
		r.CubeTo(float32(a.X), float32(a.Y), float32(b.X), float32(b.Y), float32(to.X), float32(to.Y))
	})
	r.ClosePath()
	r.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	return mask
}
