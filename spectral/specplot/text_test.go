package specplot

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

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

func TestTitlesStayText(t *testing.T) {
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
