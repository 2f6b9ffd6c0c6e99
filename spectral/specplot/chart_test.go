package specplot

import (
	"image"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
)

// peakChart has a floor of −90 up to 24 kHz, and one bin of −10 at 6 kHz.
func peakChart(bins int) *Chart {
	c := &Chart{Style: Style{Width: 508, Height: 300}}
	values := make([]float32, bins+1)
	for i := range values {
		c.Frequencies = append(c.Frequencies, 24000*float64(i)/float64(bins))
		values[i] = -90
	}
	values[bins/4] = -10
	c.Graphs = []Graph{{Title: "Density (dB)", Min: -100, Curves: []Curve{{Values: values}}}}
	return c
}

func TestChartKeepsANarrowPeak(t *testing.T) {
	img := render(t, peakChart(1<<17))
	var top image.Point
	for y := img.Bounds().Dy() - 1; y >= 0; y-- {
		for x := range img.Bounds().Dx() {
			if r, _, b, _ := img.At(x, y).RGBA(); b > r+0x3000 {
				top = image.Pt(x, y)
			}
		}
	}
	const first, rows = padding + 6, 300 - padding - 6 - marginBottom
	if want := image.Pt(marginLeft+100, first+rows/10); !top.In(image.Rectangle{want, want}.Inset(-2)) {
		t.Errorf("the peak is at %v; want %v", top, want)
	}
}

func TestChartText(t *testing.T) {
	c := peakChart(64)
	c.LogFrequency = true
	c.Graphs[0].Min = 0
	c.Graphs[0].Curves[0].Name = "<left>"
	c.Graphs = append(c.Graphs, Graph{Title: "Phase (°)", Degrees: true, Curves: c.Graphs[0].Curves})
	c.Height = 0
	texts := svgTexts(t, c)
	for _, want := range []string{"<left>", "Density (dB)", "Phase (°)", "Frequency (Hz)", "10k", "−100", "0", "−180", "90"} {
		if !slices.Contains(texts, want) {
			t.Errorf("%q is not among %q", want, texts)
		}
	}
	if page := pdfPage(t, c); strings.Count(page, " l\n") < 120 {
		t.Errorf("the PDF has %d line segments; want two curves of 63", strings.Count(page, " l\n"))
	}
}

func TestCurvesBreakAtGapsAndWraps(t *testing.T) {
	across, up := axis{max: 7, scale: plot.LinearScale{}}, axis{min: -180, max: 180, scale: plot.LinearScale{}}
	values := []float32{-100, -170, 170, 100, float32(math.NaN()), 0, 10, float32(math.Inf(-1))}
	for wraps, want := range map[bool]int{false: 2, true: 3} {
		if lines := trace(image.Rect(0, 0, 70, 360), across, up, []float64{0, 1, 2, 3, 4, 5, 6, 7}, values, wraps); len(lines) != want {
			t.Errorf("wraps %v: %v; want %d pieces", wraps, lines, want)
		}
	}
}

func TestBadCharts(t *testing.T) {
	for want, spoil := range map[string]func(c *Chart){
		"at least one graph": func(c *Chart) { c.Graphs = nil },
		"1 frequencies":      func(c *Chart) { c.Frequencies = c.Frequencies[:1] },
		"NaN Hz follows":     func(c *Chart) { c.Frequencies[2] = math.NaN() },
		"has 9 values":       func(c *Chart) { c.Frequencies = c.Frequencies[:4] },
		"from 30000 to":      func(c *Chart) { c.MinFreq = 30000 },
		"from -5 Hz":         func(c *Chart) { c.MinFreq, c.LogFrequency = -5, true },
		"from 5 to 0":        func(c *Chart) { c.Graphs[0].Min = 5 },
		"need at least":      func(c *Chart) { c.Height = 20 },
	} {
		c := peakChart(8)
		spoil(c)
		if err := c.Encode(io.Discard, SVG); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v; want %q", err, want)
		}
	}
}
