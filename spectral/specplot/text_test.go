package specplot

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	findfont "github.com/flopp/go-findfont"
	"github.com/go-text/typesetting/font"
	"rsc.io/pdf"
)

// svgTexts parses an SVG strictly and returns the content of its text elements.
func svgTexts(t *testing.T, picture encoder) []string {
	t.Helper()
	var texts []string
	d := xml.NewDecoder(bytes.NewReader(encode(t, picture, SVG)))
	for {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return texts
		}
		if err != nil {
			t.Fatal(err)
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "text" {
			var text string
			if err := d.DecodeElement(&text, &start); err != nil {
				t.Fatal(err)
			}
			texts = append(texts, text)
		}
	}
}

// pdfPage returns the drawing commands of a PDF's page.
func pdfPage(t *testing.T, picture encoder) string {
	t.Helper()
	file := encode(t, picture, PDF)
	r, err := pdf.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	page, err := io.ReadAll(r.Page(1).V.Key("Contents").Reader())
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func titled(title string) *Spectrogram {
	return &Spectrogram{Style: Style{Width: 600, Height: 200, Title: title}, Panels: []Panel{{Grid: noiseGrid(4, 4)}}}
}

// withoutSystemFonts makes a test independent of the fonts that are installed.
func withoutSystemFonts(t *testing.T) {
	installed := systemFonts
	systemFonts = func() []*font.Font { return nil }
	t.Cleanup(func() { systemFonts = installed })
}

func TestSystemFontsDrawEastAsianTitles(t *testing.T) {
	if _, err := findfont.Find("wqy-microhei.ttc"); err != nil && len(systemFonts()) == 0 {
		t.Skip("needs a Chinese or Japanese font, such as Debian's fonts-wqy-microhei")
	}
	const title = "鳥の声（1）.wav"
	var drawn strings.Builder
	for _, r := range (label{typeface: typeface{size: titleSize}, text: title}).runs() {
		drawn.WriteString(r.text)
	}
	if drawn.String() != title {
		t.Errorf("drawn as %q", drawn.String())
	}
	chart := func(title string) *Chart {
		return &Chart{Style: Style{Title: title}, Frequencies: []float64{1, 2}, Graphs: []Graph{{Curves: []Curve{{Values: []float32{1, 2}}}}}}
	}
	for _, f := range []Format{PNG, PDF} {
		// The characters are equally wide, so only their shapes can differ.
		if bytes.Equal(encode(t, titled("鳥"), f), encode(t, titled("声"), f)) || bytes.Equal(encode(t, chart("鳥"), f), encode(t, chart("声"), f)) {
			t.Errorf("%v shows two characters alike", f)
		}
	}
	if page := pdfPage(t, titled("鳥")); !strings.Contains(page, "/ActualText <FEFF9CE5>") || strings.Count(page, " c\n") < 10 {
		t.Errorf("the PDF lacks the character or its outline:\n%s", page)
	}
}

func TestDamagedFontsArePassedOver(t *testing.T) {
	damaged := filepath.Join(t.TempDir(), "sans.ttc")
	if err := os.WriteFile(damaged, append([]byte("ttcf\x00\x01"), make([]byte, 1<<20)...), 0o600); err != nil {
		t.Fatal(err)
	}
	if found := eastAsianFonts([]string{damaged, damaged + ".gone"}); len(found) != 0 {
		t.Errorf("found %d fonts", len(found))
	}
}

func TestTitlesStayText(t *testing.T) {
	withoutSystemFonts(t)
	for _, c := range []struct{ title, svg, drawn string }{
		{title: `</text><b>R&D "1" $x^2$ ]]>`},
		{title: `a) Tj (\b {nb} 100%s`},
		{title: `"data:image/jpg; pt" height="`},
		{title: "Žába Ωμέγα Сова"},
		{"cafe\u0301", "café", "café"},
		{"鳥 🐦", "鳥 🐦", `\u9ce5 \U0001f426`},
		{"a\x1b[31m\n\x00\xff\u202e\ufffe", `a\x1b[31m\n\x00\xff\u202e\ufffe`, `a\x1b[31m\n\x00\xff\u202e\ufffe`},
	} {
		if c.svg == "" {
			c.svg, c.drawn = c.title, c.title
		}
		if texts := svgTexts(t, titled(c.title)); !slices.Contains(texts, c.svg) {
			t.Errorf("SVG of %q holds %q", c.title, texts)
		}
		var utf16 []byte
		for _, r := range c.drawn {
			utf16 = append(utf16, byte(r>>8), byte(r))
		}
		operand := strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`).Replace(string(utf16))
		if !strings.Contains(pdfPage(t, titled(c.title)), "("+operand+") Tj") {
			t.Errorf("PDF of %q does not show %q", c.title, c.drawn)
		}
		if got := encode(t, titled(c.title), PNG); !bytes.Equal(got, encode(t, titled(c.drawn), PNG)) || bytes.Equal(got, encode(t, titled(" "), PNG)) {
			t.Errorf("PNG of %q does not show %q", c.title, c.drawn)
		}
	}
	if !strings.Contains(pdfPage(t, titled("鳥 🐦")), "/ActualText <FEFF9CE50020D83DDC26>") {
		t.Error("the PDF lacks the title's true characters")
	}
}

func TestLongTitlesKeepTheirEnds(t *testing.T) {
	for _, n := range []int{20, 100_000} {
		title := svgTexts(t, titled(fmt.Sprintf("start%send", strings.Repeat("WWWW", n))))[0]
		if !strings.HasPrefix(title, "start") || !strings.HasSuffix(title, "end") || !strings.Contains(title, "…") {
			t.Errorf("shortened to %q", title)
		}
		if w := (typeface{12, true}).width(title); w < 380 || w > 600-marginLeft {
			t.Errorf("%q is %g pixels wide", title, w)
		}
	}
}
