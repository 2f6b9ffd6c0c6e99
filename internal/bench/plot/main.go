// Plot draws the complex FFT's throughput against its length, beside cuFFT's
// and the copy rate, from the results that peers/gpu.py --save wrote.
//
//	go run ./internal/bench/plot results.jsonl docs/fft-throughput.svg
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image/color"
	"log"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/spectro/spectro/internal/bench"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: plot RESULTS.jsonl PICTURE.svg|png|pdf")
	}
	saved, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	r, err := parse(saved)
	if err != nil {
		log.Fatalf("%s: %v", os.Args[1], err)
	}
	if err := r.chart().Save(9*vg.Inch, 4.75*vg.Inch, os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

// rates holds GB/s, by length.
type rates struct {
	device               string
	copy                 float64
	ours, theirs, radix2 map[int]float64
}

func parse(saved []byte) (rates, error) {
	r := rates{ours: map[int]float64{}, theirs: map[int]float64{}, radix2: map[int]float64{}}
	for lines := json.NewDecoder(bytes.NewReader(saved)); lines.More(); {
		var c struct {
			bench.Result
			Peers []struct{ MS float64 }
		}
		if err := lines.Decode(&c); err != nil {
			return r, err
		}
		if c.Millis == 0 { // it failed
			continue
		}
		r.device = c.Device
		switch kind, _, _ := strings.Cut(c.Name, "/"); kind {
		case "copy":
			r.copy = c.GBPerSecond()
		case "radix2":
			r.radix2[c.Params["n"]] = c.GBPerSecond()
		case "fft", "other":
			r.ours[c.Params["n"]] = c.GBPerSecond()
			if len(c.Peers) > 0 && c.Peers[0].MS > 0 {
				c.Millis = c.Peers[0].MS
				r.theirs[c.Params["n"]] = c.GBPerSecond()
			}
		}
	}
	if r.copy == 0 || len(r.ours) == 0 {
		return r, errors.New("want the results of the case copy and of at least one complex FFT")
	}
	return r, nil
}

var (
	blue   = color.RGBA{0x00, 0x72, 0xb2, 0xff}
	orange = color.RGBA{0xe6, 0x9f, 0x00, 0xff}
	grey   = color.Gray{0x70}
	pale   = color.Gray{0xe0}
)

// chart has log₂ n across. Powers of two are joined, and other lengths stand alone.
func (r rates) chart() *plot.Plot {
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	p := plot.New()
	p.Title.Text, p.Title.Padding = "Batched complex FFT in float32 on "+r.device, 8
	p.X.Label.Text, p.Y.Label.Text = "Length n", "GB/s read and written"
	p.X.Tick.Marker = plot.TickerFunc(lengthTicks)
	p.Legend.Left, p.Legend.XOffs, p.Legend.YOffs, p.Legend.TextStyle.Font.Size = true, 6, 4, 10
	p.Legend.Padding = 3
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = pale, nil
	p.Add(grid)

	ceiling := plotter.NewFunction(func(float64) float64 { return r.copy })
	ceiling.Color, ceiling.Dashes = grey, []vg.Length{4, 3}
	p.Add(ceiling)
	p.Legend.Add("copy rate", ceiling)

	r.addTies(p)
	for _, s := range []struct {
		name   string
		color  color.Color
		joined draw.GlyphDrawer
		alone  draw.GlyphDrawer
		rates  map[int]float64
	}{
		{"cuFFT", orange, draw.BoxGlyph{}, draw.SquareGlyph{}, r.theirs},
		{"spectro", blue, draw.CircleGlyph{}, draw.RingGlyph{}, r.ours},
		{"plain radix 2", grey, draw.PyramidGlyph{}, nil, r.radix2},
	} {
		powers, others := points(s.rates)
		if len(powers) > 0 {
			line := &plotter.Line{XYs: powers, LineStyle: draw.LineStyle{Color: s.color, Width: 1.5}}
			marks := &plotter.Scatter{XYs: powers, GlyphStyle: draw.GlyphStyle{Color: s.color, Radius: 2.5, Shape: s.joined}}
			p.Add(line, marks)
			p.Legend.Add(s.name, line, marks)
		}
		if len(others) > 0 {
			marks := &plotter.Scatter{XYs: others, GlyphStyle: draw.GlyphStyle{Color: s.color, Radius: 3.5, Shape: s.alone}}
			p.Add(marks)
			p.Legend.Add(s.name+", n not 2^k", marks)
		}
	}
	p.Y.Min, p.Y.Max = 0, 1.06*max(p.Y.Max, r.copy)
	p.X.Min, p.X.Max = p.X.Min-0.3, p.X.Max+0.3
	return p
}

// addTies links the two marks of each length that stands alone, and names it.
func (r rates) addTies(p *plot.Plot) {
	style := p.Legend.TextStyle
	style.Color, style.Font.Size, style.XAlign = grey, 8, draw.XCenter
	for _, n := range slices.Sorted(maps.Keys(r.ours)) {
		if isPowerOfTwo(n) {
			continue
		}
		x, ours, theirs := math.Log2(float64(n)), r.ours[n], cmp.Or(r.theirs[n], r.ours[n])
		tie := plotter.XYs{{X: x, Y: min(ours, theirs)}, {X: x, Y: max(ours, theirs)}}
		p.Add(&plotter.Line{XYs: tie, LineStyle: draw.LineStyle{Color: pale, Width: 1.5}},
			&plotter.Labels{XYs: tie[:1], Labels: []string{strconv.Itoa(n)}, TextStyle: []text.Style{style}, Offset: vg.Point{Y: -12}})
	}
}

func isPowerOfTwo(n int) bool { return n&(n-1) == 0 }

// points returns the rates in order of length.
func points(rates map[int]float64) (powers, others plotter.XYs) {
	for _, n := range slices.Sorted(maps.Keys(rates)) {
		if point := (plotter.XY{X: math.Log2(float64(n)), Y: rates[n]}); isPowerOfTwo(n) {
			powers = append(powers, point)
		} else {
			others = append(others, point)
		}
	}
	return powers, others
}

func lengthTicks(from, to float64) []plot.Tick {
	var ticks []plot.Tick
	for k := int(math.Ceil(from)); float64(k) <= to; k++ {
		tick := plot.Tick{Value: float64(k)}
		switch {
		case k%2 == 1:
		case k <= 16:
			tick.Label = strconv.Itoa(1 << k)
		default:
			tick.Label = fmt.Sprintf("2^%d", k)
		}
		ticks = append(ticks, tick)
	}
	return ticks
}
