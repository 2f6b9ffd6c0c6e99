// Package report words measured figures, as tables and as JSON, with the reasons for those that are absent.
package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/spectral/meter"
)

// A Figure is a measured value, or NaN if it is absent.
type Figure float64

// MarshalJSON gives six digits, or null.
func (f Figure) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(f)) || math.IsInf(float64(f), 0) {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(f), 'g', 6, 64), nil
}

// Text gives so many decimals, or a dash.
func (f Figure) Text(decimals int) string {
	if math.IsNaN(float64(f)) {
		return "-"
	}
	unit := math.Pow10(decimals)
	return strconv.FormatFloat(math.Round(float64(f)*unit)/unit+0, 'f', decimals, 64) // the sum drops the sign of −0
}

// Figures returns a figure of each item.
func Figures[T meter.Levels | meter.RoomBand | meter.Band | float64](items []T, of func(T) float64) []Figure {
	figures := make([]Figure, len(items))
	for i, item := range items {
		figures[i] = Figure(of(item))
	}
	return figures
}

// Row returns a table's row of a name and some figures.
func Row(name string, decimals int, figures []Figure) []string {
	row := []string{name}
	for _, f := range figures {
		row = append(row, f.Text(decimals))
	}
	return row
}

// Table returns rows as indented lines, with their cells aligned at the right.
func Table(rows [][]string) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(w, console.Printable(cell), "\t")
		}
		fmt.Fprintln(w)
	}
	_ = w.Flush() // a Builder takes all
	return b.String()
}

// An Absence says why some figures are absent.
type Absence struct {
	Channels []int     `json:"channels,omitempty"`
	Bands    []float64 `json:"bands,omitempty"`
	Figures  string    `json:"figures"`
	Reason   string    `json:"reason"`
}

// Absences is a list in which each reason stands once for all the channels that it holds for.
type Absences []Absence

// Add adds the absences of a channel, or with 0 those of all, which may be those of some bands.
func (all *Absences) Add(channel int, absent []meter.Absence, bands ...float64) {
	for _, a := range absent {
		i := slices.IndexFunc(*all, func(b Absence) bool {
			return b.Figures == a.Figures && b.Reason == a.Reason && slices.Equal(b.Bands, bands)
		})
		if i < 0 {
			i, *all = len(*all), append(*all, Absence{Bands: bands, Figures: a.Figures, Reason: a.Reason})
		}
		if b := &(*all)[i]; channel > 0 && !slices.Contains(b.Channels, channel) {
			b.Channels = append(b.Channels, channel)
		}
	}
}

// Lines words the absences in a recording of so many channels.
func (all Absences) Lines(channels int) (lines []string) {
	for _, a := range all {
		line := a.Figures
		if len(a.Bands) > 0 {
			line += " at " + strings.Trim(strings.ReplaceAll(fmt.Sprint(a.Bands), " ", ", "), "[]") + " Hz"
		}
		if len(a.Channels) > 0 && len(a.Channels) < channels {
			line += " in channel " + strings.Trim(strings.ReplaceAll(fmt.Sprint(a.Channels), " ", ", "), "[]")
		}
		lines = append(lines, "not measured: "+line+": "+a.Reason)
	}
	return lines
}

// Text returns the lines as they follow a table.
func (all Absences) Text(channels int) (text string) {
	for _, line := range all.Lines(channels) {
		text += "  " + line + "\n"
	}
	return text
}
