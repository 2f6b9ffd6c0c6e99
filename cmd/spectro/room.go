package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/cmd/spectro/internal/picture"
	"github.com/spectro/spectro/cmd/spectro/internal/report"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral/meter"
	"github.com/spectro/spectro/spectral/specplot"
)

func newRoomCommand(a *app) *cobra.Command {
	var c report.Command
	bands := meter.Octave
	cmd := &cobra.Command{
		Use:   "room IR...",
		Short: "Measure reverberation times and clarity in an impulse response",
		Long: `Room prints EDT, T20, T30, C50, C80 and D50 in each band, after ISO 3382-1. The
noise floor is found and compensated for. A figure whose decay has too little
range is left out, with the reason.

With -o the result is a plot of the decays or, as .npy or .csv, a row for each
band: its frequency, then for each channel those six figures.`,
		Example: `  spectro room hall.wav
  spectro room hall.wav --bands third -o decays.png
  spectro room --json positions/ | jq '.t30[0]'`,
		Args: flags.Args("IR..."),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.Run(cmd, args, report.ToFiles(cmd), func(ctx context.Context, in *input.Input, _ *kernels.Device) (report.Report, error) {
				impulses, err := in.ReadAll(ctx, maxImpulseLen)
				r := &roomReport{in, make([][]meter.RoomBand, len(impulses))}
				for i := 0; i < len(impulses) && err == nil; i++ {
					r.channels[i], err = meter.Room(ctx, impulses[i], meter.RoomConfig{Rate: in.Rate, Bands: bands})
				}
				return r, err
			})
		},
	}
	c.AddFlags(a.Env, cmd)
	flags.Enum(cmd, &bands, "bands", []meter.Bandwidth{meter.Octave, meter.ThirdOctave}, "width of the bands")
	return cmd
}

type roomReport struct {
	in       *input.Input
	channels [][]meter.RoomBand
}

// roomFigures are a band's figures, of which the first six make a row of numbers.
var roomFigures = []struct {
	name, unit string
	decimals   int
	of         func(meter.RoomBand) float64
}{
	{"EDT", " (s)", 2, func(b meter.RoomBand) float64 { return b.EDT }},
	{"T20", " (s)", 2, func(b meter.RoomBand) float64 { return b.T20 }},
	{"T30", " (s)", 2, func(b meter.RoomBand) float64 { return b.T30 }},
	{"C50", " (dB)", 1, func(b meter.RoomBand) float64 { return b.C50 }},
	{"C80", " (dB)", 1, func(b meter.RoomBand) float64 { return b.C80 }},
	{"D50", "", 2, func(b meter.RoomBand) float64 { return b.D50 }},
	{"Range", " (dB)", 0, func(b meter.RoomBand) float64 { return math.Floor(b.Range) }},
}

func (r *roomReport) absent() (all report.Absences) {
	for c, bands := range r.channels {
		var order []meter.Absence
		where := map[meter.Absence][]float64{}
		for _, b := range bands {
			for _, a := range b.Absent {
				if where[a] = append(where[a], b.Nominal); len(where[a]) == 1 {
					order = append(order, a)
				}
			}
		}
		for i, a := range order {
			all.Add(r.in.Signals().Number(c), order[i:i+1], where[a]...)
		}
	}
	return all
}

func (r *roomReport) Text() (text string) {
	for c, bands := range r.channels {
		rows := [][]string{{"Band (Hz)"}}
		for _, b := range bands {
			rows = append(rows, []string{fmt.Sprint(b.Nominal)})
		}
		for _, f := range roomFigures {
			for i, cell := range report.Row(f.name+f.unit, f.decimals, report.Figures(bands, f.of)) {
				rows[i] = append(rows[i], cell)
			}
		}
		text += console.Printable(strings.TrimSuffix(r.in.Name+", "+r.in.Signals().Label(c), ", ")) + "\n" + report.Table(rows)
	}
	return text + r.absent().Text(len(r.channels))
}

func (r *roomReport) JSON() (string, error) {
	line := struct {
		File   string            `json:"file"`
		Bands  []report.Figure   `json:"bands"`
		EDT    [][]report.Figure `json:"edt"`
		T20    [][]report.Figure `json:"t20"`
		T30    [][]report.Figure `json:"t30"`
		C50    [][]report.Figure `json:"c50"`
		C80    [][]report.Figure `json:"c80"`
		D50    [][]report.Figure `json:"d50"`
		Range  [][]report.Figure `json:"range"`
		Absent report.Absences   `json:"absent,omitempty"`
	}{File: r.in.Name, Bands: report.Figures(r.channels[0], func(b meter.RoomBand) float64 { return b.Nominal }), Absent: r.absent()}
	for i, list := range []*[][]report.Figure{&line.EDT, &line.T20, &line.T30, &line.C50, &line.C80, &line.D50, &line.Range} {
		for _, bands := range r.channels {
			*list = append(*list, report.Figures(bands, roomFigures[i].of))
		}
	}
	return console.JSONLine(line)
}

func (r *roomReport) Write(out *output.Output, style *picture.Flags) ([]string, error) {
	absent := r.absent().Lines(len(r.channels))
	if out.Drawn() {
		return absent, r.draw(out, style)
	}
	var centres []float64
	for _, b := range r.channels[0] {
		centres = append(centres, b.Nominal)
	}
	var columns []output.Column
	for c, bands := range r.channels {
		for _, f := range roomFigures[:6] {
			column := output.Column{Name: r.in.Signals().ColumnName(strings.ToLower(f.name), c)}
			for _, b := range bands {
				column.Values = append(column.Values, float32(f.of(b)))
			}
			columns = append(columns, column)
		}
	}
	return absent, out.Columns("frequency", centres, columns)
}

// draw shows each band's decay, in a graph for each channel.
func (r *roomReport) draw(out *output.Output, style *picture.Flags) error {
	const depth = 70
	chart, end := &specplot.Chart{Time: true, Ordered: true}, 0.0
	for c, bands := range r.channels {
		graph := specplot.Graph{Title: cmp.Or(r.in.Signals().Label(c), "Energy still to come") + " (dB)", Min: -depth}
		for _, b := range bands {
			curve := specplot.Curve{Name: input.Hertz(b.Nominal), Frequencies: []float64{}, Values: b.Decay}
			if i := slices.IndexFunc(b.Decay, func(level float32) bool { return level < -depth }); i >= 0 {
				curve.Values = b.Decay[:i+1]
			}
			if math.IsNaN(b.EDT) && math.IsNaN(b.C50) { // it is all but noise
				curve.Values = nil
			}
			for i := range curve.Values {
				curve.Frequencies, end = append(curve.Frequencies, float64(i)*b.Step), max(end, float64(i)*b.Step)
			}
			if len(r.channels) == 1 && len(bands) < 12 && !math.IsNaN(b.T20) {
				curve.Name += fmt.Sprintf(": %.2f s", b.T20)
			}
			graph.Curves = append(graph.Curves, curve)
		}
		chart.Graphs = append(chart.Graphs, graph)
	}
	if end == 0 {
		return errors.New("no band has a decay to draw; is it an impulse response?")
	}
	caption := "from the direct sound until it meets the noise"
	if len(r.channels) == 1 && len(r.channels[0]) < 12 {
		caption += " · the times are T20"
	}
	chart.Frequencies, chart.Style = []float64{0, end}, style.Heading(r.in.Title(), r.in.Source(), caption)
	return out.Draw(chart)
}
