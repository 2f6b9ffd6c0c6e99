package specplot

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/spectro/spectro/spectral"
)

// noiseGrid returns ten seconds of cells round −70 dBFS, up to 24 kHz.
func noiseGrid(columns, rows int) *spectral.Grid {
	g := &spectral.Grid{Columns: columns, Rows: rows, Duration: 10}
	rng := rand.New(rand.NewPCG(1, 2))
	for range columns * rows {
		g.Cells = append(g.Cells, float32(-70+10*math.Log10(rng.ExpFloat64())))
	}
	for row := range rows + 1 {
		g.Edges = append(g.Edges, 24000*float64(row)/float64(rows))
	}
	for range columns {
		g.Low, g.High = append(g.Low, -0.1), append(g.High, 0.1)
	}
	return g
}

type encoder interface {
	Encode(io.Writer, Format) error
}

func encode(t *testing.T, picture encoder, f Format) []byte {
	t.Helper()
	var buf bytes.Buffer
	if err := picture.Encode(&buf, f); err != nil {
		t.Fatal(err)
	}
	return buf.Bytes()
}

func render(t *testing.T, picture encoder) image.Image {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(encode(t, picture, PNG)))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

// levelAt returns the place of a pixel's colour on the bar, from 0 to 1.
func levelAt(img image.Image, x, y int) float64 {
	return float64(int(img.(*image.Paletted).ColorIndexAt(x, y))-shadeLen) / float64(levels-1)
}

func TestCellsLandOnTheirPixels(t *testing.T) {
	s := &Spectrogram{Style: Style{Width: 700, Height: 500, Title: "t", Caption: "c"}, Panels: []Panel{{Label: "L"}, {Label: "R"}}, Waveform: true, Min: -100}
	columns, rows, err := s.GridSize()
	if err != nil {
		t.Fatal(err)
	}
	s.Panels[0].Grid, s.Panels[1].Grid = noiseGrid(columns, rows), noiseGrid(columns, rows)
	s.Panels[1].Grid.Cells[3*rows+5] = -10
	img := render(t, s)
	if got := img.Bounds().Size(); got != image.Pt(700, 500) {
		t.Fatalf("size %v", got)
	}
	p, _ := s.layout()
	for i, r := range p.panels {
		for j, v := range s.Panels[i].Grid.Cells {
			got, want := levelAt(img, r.Min.X+j/rows, r.Max.Y-1-j%rows), max(0, 1+float64(v)/100)
			if math.Abs(got-want) > 1.0/200 {
				t.Fatalf("panel %d, cell %d of %g dB is drawn at %g of the bar; want %g", i, j, v, got, want)
			}
		}
	}
}

func TestResizingKeepsEveryCell(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {5, 3}, {12, 6}, {13, 7}, {14, 8}, {40, 3}} {
		for cell := range 13 * 7 {
			g := &spectral.Grid{Columns: 13, Rows: 7, Cells: make([]float32, 13*7)}
			g.Cells[cell] = 1
			img := render(t, &Spectrogram{Style: Style{Width: size.X, Height: size.Y}, Raw: true, Max: 1, Panels: []Panel{{Grid: g}}})
			x, y := (2*(cell/7)+1)*size.X/26, (2*(6-cell%7)+1)*size.Y/14
			if img.Bounds().Size() != size || levelAt(img, x, y) != 1 {
				t.Fatalf("at %v, cell %d is missing from pixel %d, %d", size, cell, x, y)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, c := range []struct {
		cells  []float32
		s      Spectrogram
		lo, hi float64
	}{
		{[]float32{-90, -23}, Spectrogram{}, -100, -20},
		{[]float32{-90, 0.001}, Spectrogram{}, -80, 0},
		{[]float32{-90, 7}, Spectrogram{Range: 60}, -50, 10},
		{[]float32{-200, -200}, Spectrogram{}, -80, 0},
		{[]float32{nan, inf, -inf, -31}, Spectrogram{}, -110, -30},
		{[]float32{nan, -inf}, Spectrogram{}, -80, 0},
		{[]float32{-90, -23}, Spectrogram{Min: -120}, -120, 0},
	} {
		c.s.Panels = []Panel{{Grid: &spectral.Grid{Columns: 1, Rows: len(c.cells), Cells: c.cells, Duration: 1}}}
		if lo, hi, err := c.s.limits(); err != nil || lo != c.lo || hi != c.hi {
			t.Errorf("%v: from %g to %g, %v; want %g to %g", c.cells, lo, hi, err, c.lo, c.hi)
		}
		render(t, &c.s)
	}
}

func TestColormapsAreLinearInLightness(t *testing.T) {
	lightness := func(c color.Color) float64 {
		r, g, b, _ := c.RGBA()
		linear := func(v uint32) float64 {
			if x := float64(v) / 0xffff; x > 0.04045 {
				return math.Pow((x+0.055)/1.055, 2.4)
			}
			return float64(v) / 0xffff / 12.92
		}
		y := 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
		return min(116*math.Cbrt(max(y, 0.008856))-16, 903.3*y)
	}
	for _, m := range []Colormap{Ember, Ocean, Grey, Rainbow} {
		p, err := m.palette(Dark)
		if err != nil {
			t.Fatal(err)
		}
		p = p[shadeLen:]
		first, last := lightness(p[0]), lightness(p[levels-1])
		if last-first < 90 {
			t.Errorf("%v spans lightness %.1f to %.1f", m, first, last)
		}
		for i, c := range p {
			if got, want := lightness(c), first+(last-first)*float64(i)/float64(levels-1); math.Abs(got-want) > 1 {
				t.Fatalf("%v: colour %d has lightness %.1f; want %.1f", m, i, got, want)
			}
		}
	}
}

func TestBadSpectrograms(t *testing.T) {
	for want, spoil := range map[string]func(s *Spectrogram){
		"at least one panel":  func(s *Spectrogram) { s.Panels = nil },
		"no grid":             func(s *Spectrogram) { s.Panels = append(s.Panels, Panel{}) },
		"width of -1":         func(s *Spectrogram) { s.Width = -1 },
		"height of 40000":     func(s *Spectrogram) { s.Height, s.Raw = 40000, true },
		"30000×30000":         func(s *Spectrogram) { s.Width, s.Height = 30000, 30000 },
		"need at least":       func(s *Spectrogram) { s.Width = 100 },
		"(1000 panels)":       func(s *Spectrogram) { s.Panels = make([]Panel, 1000) },
		"Theme(7)":            func(s *Spectrogram) { s.Theme = 7 },
		"Colormap(-1)":        func(s *Spectrogram) { s.Colormap = -1 },
		"range of NaN":        func(s *Spectrogram) { s.Range = math.NaN() },
		"from 3 to 1":         func(s *Spectrogram) { s.Min, s.Max = 3, 1 },
		"from +Inf s":         func(s *Spectrogram) { s.Start = math.Inf(1) },
		"lasts 0 s":           func(s *Spectrogram) { s.Panels[0].Grid.Duration = 0 },
		"12 cells for 5":      func(s *Spectrogram) { s.Panels[0].Grid.Columns = 5 },
		"edge of 0 Hz":        func(s *Spectrogram) { s.Panels[0].Grid.Edges[2] = 0 },
		"2 edges":             func(s *Spectrogram) { s.Panels[0].Grid.Edges = []float64{0, 1} },
		"envelope of 0":       func(s *Spectrogram) { s.Waveform, s.Panels[0].Grid.Low = true, nil },
		"differs from panel ": func(s *Spectrogram) { s.Panels = append(s.Panels, Panel{Grid: noiseGrid(4, 4)}) },
	} {
		s := &Spectrogram{Panels: []Panel{{Grid: noiseGrid(4, 3)}}}
		spoil(s)
		var buf bytes.Buffer
		if err := s.Encode(&buf, PNG); err == nil || !strings.Contains(err.Error(), want) || buf.Len() > 0 {
			t.Errorf("error %v and %d bytes; want %q and none", err, buf.Len(), want)
		}
	}
	s := &Spectrogram{Style: Style{Width: MaxSide + 1}, Panels: []Panel{{}}}
	if _, _, err := s.GridSize(); !errors.Is(err, ErrSize) {
		t.Errorf("got %v; want ErrSize", err)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestFormatsConcurrently(t *testing.T) {
	s := &Spectrogram{Style: Style{Width: 300, Height: 200, Title: "Всё"}, Panels: []Panel{{Grid: noiseGrid(40, 30)}}}
	var wg sync.WaitGroup
	for f, magic := range map[Format]string{PNG: "\x89PNG", SVG: "<?xml", PDF: "%PDF"} {
		for range 2 {
			wg.Go(func() {
				var buf bytes.Buffer
				if err := s.Encode(&buf, f); err != nil || !strings.HasPrefix(buf.String(), magic) {
					t.Errorf("%v: %v, %.5q", f, err, buf.String())
				}
				if err := s.Encode(fullDisk{}, f); !errors.Is(err, io.ErrShortWrite) {
					t.Errorf("%v to a full disk: %v", f, err)
				}
			})
		}
	}
	wg.Wait()
	if err := s.Encode(io.Discard, 9); err == nil {
		t.Error("format 9 was accepted")
	}
}

func BenchmarkSpectrogram(b *testing.B) {
	s := &Spectrogram{Style: Style{Title: "noise.wav", Caption: "48 kHz · FFT 1024 · hop 256 · Hann"}, Panels: make([]Panel, 1), Min: -100, Max: -20}
	columns, rows, _ := s.GridSize()
	s.Panels[0].Grid = noiseGrid(columns, rows)
	for _, f := range []Format{PNG, SVG, PDF} {
		b.Run(f.String(), func(b *testing.B) {
			for b.Loop() {
				if err := s.Encode(io.Discard, f); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
