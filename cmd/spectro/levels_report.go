package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/cmd/spectro/internal/picture"
	"github.com/spectro/spectro/cmd/spectro/internal/report"
	"github.com/spectro/spectro/spectral/meter"
	"github.com/spectro/spectro/spectral/specplot"
)

type levelsReport struct {
	in        *input.Input
	units     analysis.Units
	interval  float64
	bands     []meter.Band
	loudness  meter.Loudness
	totals    []meter.Levels   // by channel
	intervals [][]meter.Levels // likewise
}

// levelFigures are the figures of a span, of which the first five make a row over time.
var levelFigures = []struct {
	name string
	of   func(meter.Levels) float64
}{
	{"Leq", func(l meter.Levels) float64 { return l.Leq }},
	{"LAeq", func(l meter.Levels) float64 { return l.LAeq }},
	{"LCeq", func(l meter.Levels) float64 { return l.LCeq }},
	{"LAFmax", func(l meter.Levels) float64 { return l.LAFmax }},
	{"LA90", func(l meter.Levels) float64 { return l.LA90 }},
	{"LA50", func(l meter.Levels) float64 { return l.LA50 }},
	{"LA10", func(l meter.Levels) float64 { return l.LA10 }},
}

func bandLevel(band int) func(meter.Levels) float64 {
	return func(l meter.Levels) float64 { return l.Bands[band] }
}

func nominal(b meter.Band) float64 { return b.Nominal }

func (r *levelsReport) absent(withLoudness bool) (all report.Absences) {
	if withLoudness {
		all.Add(0, r.loudness.Absent)
	}
	for c, l := range r.totals {
		all.Add(r.in.Signals().Number(c), l.Absent)
		seen := slices.Clone(l.Absent)
		for _, span := range r.intervals[c] {
			for _, a := range span.Absent {
				if !slices.Contains(seen, a) {
					seen = append(seen, a)
					all.Add(r.in.Signals().Number(c), []meter.Absence{{Figures: a.Figures + " of some intervals", Reason: a.Reason}})
				}
			}
		}
	}
	return all
}

func (r *levelsReport) Text() string {
	header := []string{r.units.LevelName()}
	for c := range r.totals {
		header = append(header, cmp.Or(r.in.Signals().Label(c), "Level"))
	}
	rows := [][]string{header}
	for _, f := range levelFigures {
		rows = append(rows, report.Row(f.name, 1, report.Figures(r.totals, f.of)))
	}
	for i, b := range r.bands {
		rows = append(rows, report.Row(fmt.Sprint(b.Nominal, " Hz"), 1, report.Figures(r.totals, bandLevel(i))))
	}
	l := r.loudness
	return console.Printable(r.in.Name) + "\n" + report.Table(rows) + fmt.Sprintf("  loudness %s LUFS, range %s LU, true peak %s dBTP\n",
		report.Figure(l.Integrated).Text(1), report.Figure(l.Range).Text(1), report.Figure(l.TruePeak).Text(1)) + r.absent(true).Text(len(r.totals))
}

// spanJSON has a list by channel of each figure of a span.
type spanJSON struct {
	Start    float64           `json:"start"`
	Duration float64           `json:"duration"`
	Leq      []report.Figure   `json:"leq"`
	LAeq     []report.Figure   `json:"laeq"`
	LCeq     []report.Figure   `json:"lceq"`
	LAFmax   []report.Figure   `json:"lafmax"`
	LA90     []report.Figure   `json:"la90"`
	LA50     []report.Figure   `json:"la50"`
	LA10     []report.Figure   `json:"la10"`
	BandLeq  [][]report.Figure `json:"band_leq,omitempty"`
}

func (r *levelsReport) span(channels []meter.Levels) spanJSON {
	s := spanJSON{Start: r.in.Start + channels[0].Start, Duration: channels[0].Duration}
	for i, list := range []*[]report.Figure{&s.Leq, &s.LAeq, &s.LCeq, &s.LAFmax, &s.LA90, &s.LA50, &s.LA10} {
		*list = report.Figures(channels, levelFigures[i].of)
	}
	for c := 0; c < len(channels) && len(r.bands) > 0; c++ {
		s.BandLeq = append(s.BandLeq, report.Figures(channels[c].Bands, func(level float64) float64 { return level }))
	}
	return s
}

func (r *levelsReport) JSON() (string, error) {
	var intervals []spanJSON
	for i := range r.intervals[0] {
		var channels []meter.Levels
		for _, spans := range r.intervals {
			channels = append(channels, spans[i])
		}
		intervals = append(intervals, r.span(channels))
	}
	l := r.loudness
	return console.JSONLine(struct {
		File         string        `json:"file"`
		LUFS         report.Figure `json:"lufs"`
		LRA          report.Figure `json:"lra"`
		TruePeak     report.Figure `json:"true_peak"`
		MaxMomentary report.Figure `json:"max_momentary"`
		MaxShortTerm report.Figure `json:"max_short_term"`
		Unit         string        `json:"unit"`
		spanJSON
		Bands     []report.Figure `json:"bands,omitempty"`
		Intervals []spanJSON      `json:"intervals,omitempty"`
		Absent    report.Absences `json:"absent,omitempty"`
	}{
		r.in.Name, report.Figure(l.Integrated), report.Figure(l.Range), report.Figure(l.TruePeak), report.Figure(l.MaxMomentary), report.Figure(l.MaxShortTerm),
		r.units.LevelName(), r.span(r.totals), report.Figures(r.bands, nominal), intervals, r.absent(true),
	})
}

func (r *levelsReport) Write(out *output.Output, style *picture.Flags) ([]string, error) {
	absent, chart := r.absent(false).Lines(len(r.totals)), &specplot.Chart{}
	key, lay, caption := "time", r.overTime, fmt.Sprintf("intervals of %g s", r.interval)
	if r.interval == 0 {
		key, lay, caption = "frequency", r.overBands, fmt.Sprintf("Leq over %.4g s, unweighted", r.totals[0].Duration)
	}
	keys, columns := lay(chart)
	if !out.Drawn() {
		return absent, out.Columns(key, keys, columns)
	}
	if !slices.ContainsFunc(r.totals, func(l meter.Levels) bool { return !math.IsNaN(l.Leq) }) {
		return nil, errors.New("it is silent, so there are no levels to draw")
	}
	chart.Style = style.Heading(r.in.Title(), r.in.Source(), caption)
	return absent, out.Draw(chart)
}

func (r *levelsReport) column(name string, channel int, values []float32) output.Column {
	return output.Column{Name: r.units.Column(r.in.Signals().ColumnName(name, channel), r.units.LevelName()), Values: values}
}

// stairs returns a curve that holds each value from one edge to the next.
func stairs(name string, edges []float64, values []float32) specplot.Curve {
	c := specplot.Curve{Name: name}
	for i, v := range values {
		c.Frequencies, c.Values = append(c.Frequencies, edges[i], edges[i+1]-(edges[i+1]-edges[i])/1e4), append(c.Values, v, v)
	}
	return c
}

// overTime lays the intervals out as a chart with a graph for each channel, and as columns.
func (r *levelsReport) overTime(chart *specplot.Chart) (starts []float64, columns []output.Column) {
	for _, l := range r.intervals[0] {
		starts = append(starts, math.Round((r.in.Start+l.Start)*1e9)/1e9)
	}
	chart.Time, chart.Frequencies = true, append(slices.Clone(starts), r.in.Start+r.totals[0].Duration)
	for c, spans := range r.intervals {
		series := func(of func(meter.Levels) float64) (values []float32) {
			for _, l := range spans {
				values = append(values, float32(of(l)))
			}
			return values
		}
		graph := specplot.Graph{Title: cmp.Or(r.in.Signals().Label(c), "Level") + " (" + r.units.LevelName() + ")", Range: 100}
		for _, f := range levelFigures[:5] {
			columns = append(columns, r.column(strings.ToLower(f.name), c, series(f.of)))
			graph.Curves = append(graph.Curves, stairs(f.name, chart.Frequencies, series(f.of)))
		}
		for i, b := range r.bands {
			columns = append(columns, r.column(fmt.Sprint("leq_", b.Nominal, "Hz"), c, series(bandLevel(i))))
		}
		chart.Graphs = append(chart.Graphs, graph)
	}
	return starts, columns
}

// overBands lays the bands out as a chart with a curve for each channel, and as columns.
func (r *levelsReport) overBands(chart *specplot.Chart) (centres []float64, columns []output.Column) {
	chart.LogFrequency, chart.Frequencies = true, []float64{r.bands[0].Low}
	for _, b := range r.bands {
		centres, chart.Frequencies = append(centres, b.Nominal), append(chart.Frequencies, b.High)
	}
	graph := specplot.Graph{Title: "Band level (" + r.units.LevelName() + ")", Range: 100}
	for c, l := range r.totals {
		columns = append(columns, r.column("leq", c, analysis.Narrowed(l.Bands)))
		graph.Curves = append(graph.Curves, stairs(r.in.Signals().Label(c), chart.Frequencies, analysis.Narrowed(l.Bands)))
	}
	chart.Graphs = []specplot.Graph{graph}
	return centres, columns
}
