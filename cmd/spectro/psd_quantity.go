package main

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/report"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/meter"
	"github.com/spectro/spectro/spectral/specplot"
)

// A psdQuantity is what a spectrum's values are, and what they are called.
type psdQuantity struct {
	amplitude  bool
	unit       meter.Unit // whose decibels the picture shows
	tone       meter.Unit // whose decibels a table of peaks gives
	kind       string     // for the caption
	columnUnit string
	graph      specplot.Graph
}

func (c *psdCommand) quantity() psdQuantity {
	q := psdQuantity{amplitude: c.scale == "amplitude", unit: c.units.Unit}
	for range c.integrate {
		q.unit = q.unit.Integrated()
	}
	q.tone, q.unit.Name = q.unit, cmp.Or(q.unit.Name, "FS")
	if q.kind = [...]string{"", "integrated", "integrated twice"}[c.integrate]; c.enveloped() {
		q.kind = fmt.Sprintf("envelope of %s to %s", input.Hertz(c.envelope[0]), input.Hertz(c.envelope[1]))
	}
	square := q.unit.Name + "²"
	if strings.ContainsAny(q.unit.Name, "/·²") {
		square = "(" + q.unit.Name + ")²"
	}
	reference := "dB re 1 " + square
	switch c.scale {
	case "amplitude":
		name := cmp.Or(map[string]string{"m/s": "Velocity", "mm/s": "Velocity", "m": "Displacement", "mm": "Displacement"}[q.unit.Name], "Amplitude")
		q.columnUnit, q.graph = q.unit.Name, specplot.Graph{Title: name + ", peak (" + q.unit.Name + ")", FromZero: true}
		_, q.graph.Max, _ = c.Levels.Limits()
	case "spectrum":
		if q.unit.Name == "Pa" {
			reference = "dB SPL"
		}
		q.columnUnit, q.graph = square, c.LevelGraph("Power ("+reference+")")
	default:
		if reference += "/Hz"; q.unit.Name == "Pa" {
			reference = "dB SPL in 1 Hz"
		}
		q.columnUnit, q.graph = square+"/Hz", c.LevelGraph("Power density ("+reference+")")
	}
	return q
}

// values returns a spectrum's bins as numbers and as a picture shows them.
func (q psdQuantity) values(s *spectral.PowerSpectrum) (numbers []float64, drawn []float32) {
	k := q.unit.Scale()
	if q.amplitude {
		numbers = analysis.Mapped[float64](s.Amplitudes(), func(a float64) float64 { return k * a })
		return numbers, analysis.Narrowed(numbers)
	}
	return analysis.Mapped[float64](s.Power, func(p float64) float64 { return k * k * p }), analysis.Decibels(s.Power, q.unit.Level(1))
}

func (q psdQuantity) marks(peaks []spectral.Peak, centre float64) (marks []specplot.Mark) {
	for _, p := range peaks {
		m := specplot.Mark{Frequency: centre + p.Frequency, Value: q.unit.Level(p.Power)}
		if q.amplitude {
			m.Value = q.unit.Scale() * p.Amplitude
		}
		// Four figures of the offset from the centre.
		step := math.Pow(10, math.Floor(math.Log10(max(math.Abs(p.Frequency), 1e-3)))-3)
		m.Label = input.Hertz(math.Round(m.Frequency/step) * step)
		marks = append(marks, m)
	}
	return marks
}

// tabulate writes the table of a signal's peaks.
func (q psdQuantity) tabulate(b *strings.Builder, name string, peaks []spectral.Peak, centre float64, sig input.Signals) {
	fmt.Fprintln(b, console.Printable(name))
	if len(peaks) == 0 {
		fmt.Fprintln(b, "  no peak stands out")
		return
	}
	rows := [][]string{{"Frequency (Hz)", "Amplitude (" + q.unit.Name + ")", "Level (" + q.tone.LevelName() + ")"}}
	for _, p := range peaks {
		meanSquare := p.Amplitude * p.Amplitude / 2
		if sig.IQ && q.tone.Name != "" {
			meanSquare *= 2
		}
		digits := max(3, 4-int(math.Log10(max(math.Abs(p.Frequency), 1e-9))))
		rows = append(rows, []string{
			fmt.Sprintf("%.*f", digits, centre+p.Frequency), fmt.Sprintf("%.4g", q.unit.Scale()*p.Amplitude), fmt.Sprintf("%.2f", q.tone.Level(meanSquare)),
		})
	}
	b.WriteString(report.Table(rows))
}
