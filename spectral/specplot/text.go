package specplot

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	stdfont "golang.org/x/image/font"
	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/font/liberation"
	"gonum.org/v1/plot/vg"
)

// fonts is apart from font.DefaultCache, which a program may have changed.
var fonts = font.NewCache(liberation.Collection())

// A typeface is a size, in pixels, and a weight of Liberation Sans.
type typeface struct {
	size int
	bold bool
}

func (t typeface) face() font.Face {
	f := font.Font{Typeface: "Liberation", Variant: "Sans"}
	if t.bold {
		f.Weight = stdfont.WeightBold
	}
	return fonts.Lookup(f, vg.Length(t.size))
}

func (t typeface) width(s string) float64 {
	face := t.face()
	return float64(face.Width(s))
}

// capHeight is the height of digits and capitals.
func (t typeface) capHeight() int { return (t.size*7 + 5) / 10 }

// A label is one line of text, ready to be placed.
type label struct {
	typeface
	text    string
	shade   shade
	upright bool // reading from the bottom to the top
}

// printable returns s with control characters and invalid bytes as escapes.
// Accents are composed, since macOS keeps them apart in file names.
func printable(s string) string {
	return escape(norm.NFC.String(s), func(r rune) bool {
		const zeroWidthNonJoiner, zeroWidthJoiner = '\u200c', '\u200d' // part of Persian and Indic spelling
		return unicode.IsGraphic(r) || r == zeroWidthNonJoiner || r == zeroWidthJoiner
	})
}

// builtIn reports whether Liberation Sans draws r. It has Hebrew, but that would
// come out backwards.
func (t typeface) builtIn(r rune) bool {
	glyph, err := t.face().Face.GlyphIndex(nil, r)
	return err == nil && glyph != 0 && !unicode.Is(unicode.Hebrew, r)
}

// A run is text in the built-in font, or one character with its outline.
type run struct {
	text    string
	outline *outline
}

// runs returns a label as it is drawn, with escapes for the characters that no
// font has.
func (l label) runs() (runs []run) {
	for _, r := range escape(l.text, func(r rune) bool { return l.builtIn(r) || systemOutline(r) != nil }) {
		switch n := len(runs); {
		case !l.builtIn(r):
			runs = append(runs, run{string(r), systemOutline(r)})
		case n > 0 && runs[n-1].outline == nil:
			runs[n-1].text += string(r)
		default:
			runs = append(runs, run{text: string(r)})
		}
	}
	return runs
}

// advance returns the width of some runs.
func (t typeface) advance(runs ...run) (sum float64) {
	for _, r := range runs {
		if r.outline != nil {
			sum += r.outline.advance * float64(t.size)
		} else {
			sum += t.width(r.text)
		}
	}
	return sum
}

func escape(s string, keep func(rune) bool) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if invalid := r == utf8.RuneError && size == 1; !invalid && keep(r) {
			b.WriteRune(r)
		} else {
			quoted := strconv.QuoteToASCII(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		}
		s = s[size:]
	}
	return b.String()
}

// fit makes a user's text printable and no wider than room: by smaller type,
// down to three quarters of its size, and then by an ellipsis in its middle.
func (l label) fit(room int, width func(label) float64) label {
	l.text = printable(l.text)
	runes := []rune(l.text)
	shorten := func(keep int) { l.text = string(runes[:keep-keep/2]) + "…" + string(runes[len(runes)-keep/2:]) }
	keep := min(len(runes), max(room, 0))
	if keep < len(runes) {
		shorten(keep)
	}
	for least := max(l.size*3/4, 10); l.size > least && width(l) > float64(room); {
		l.size--
	}
	for w := width(l); w > float64(room) && keep > 0; w = width(l) {
		keep = min(keep-1, int(float64(keep)*(1+float64(room)/w)/2))
		shorten(max(keep, 0))
	}
	return l
}
