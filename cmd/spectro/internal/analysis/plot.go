package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/cmd/spectro/internal/picture"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

// A Plot holds the flags of a result that is curves against frequency.
type Plot struct {
	Band    Band
	Picture picture.Flags
	Levels  picture.LevelRange
	Axis    spectral.Axis
	Smooth  float64 // in octaves

	overlay bool
}

// AddPlotFlags adds the flags of the band and the picture, with the default of --range.
func (p *Plot) AddPlotFlags(cmd *cobra.Command, defaultRange float64) {
	p.Band.AddFlags(cmd)
	p.Picture.AddFlags(cmd)
	p.Levels.AddFlags(cmd, defaultRange)
	p.Axis = spectral.AxisLog
	flags.Enum(cmd, &p.Axis, "axis", []spectral.Axis{spectral.AxisLinear, spectral.AxisLog}, "spacing of frequencies")
	flags.Group(cmd, flags.Picture, "axis")
}

// AddSmoothFlag adds --smooth.
func (p *Plot) AddSmoothFlag(cmd *cobra.Command) {
	flags.Value(cmd, &p.Smooth, "smooth", "1/N", func(s string) (float64, error) {
		text, fraction := strings.CutPrefix(strings.ReplaceAll(s, " ", ""), "1/")
		n, ok := flags.ParseDecimal(text)
		if !ok || !(n >= 1 && n <= 1000) || !fraction && n != 1 {
			return 0, errors.New("want a fraction of an octave, such as 1/3 or 1/12")
		}
		return 1 / n, nil
	}, "average over this fraction of an octave, as 1/3")
}

// Smoothing words --smooth for a caption.
func (p *Plot) Smoothing() string {
	if p.Smooth == 0 {
		return ""
	}
	return fmt.Sprintf("1/%.4g octave", 1/p.Smooth)
}

// AddOverlayFlag adds --overlay.
func (p *Plot) AddOverlayFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&p.overlay, "overlay", false, "put all the inputs in one result, with a legend")
}

// CheckPlot refuses flags that conflict with each other or with the destination.
func (p *Plot) CheckPlot(d *output.Destination, twoSided bool) error {
	_, err := p.Picture.Drawn(d)
	return cmp.Or(err, p.Band.Check(twoSided))
}

// LevelGraph returns an empty graph of decibels.
func (p *Plot) LevelGraph(title string) specplot.Graph {
	g := specplot.Graph{Title: title}
	g.Min, g.Max, g.Range = p.Levels.Limits()
	return g
}

// Curves are what one recording gives, as columns for numbers and as graphs for a picture.
type Curves struct {
	Name        string // the recording's
	Title       string // in place of that name
	Caption     []string
	Frequencies []float64 // rising
	Low, High   float64   // the band to show
	Linear      bool      // whatever --axis says
	Columns     []Column
	Graphs      []specplot.Graph
	Text        string // to print beside the result
}

// A Column is a named quantity with a value for each frequency.
type Column struct {
	Name   string
	Values []float64
}

// Add appends a curve to a graph.
func (c *Curves) Add(graph int, name string, values []float32) {
	c.Graphs[graph].Curves = append(c.Graphs[graph].Curves, specplot.Curve{Name: name, Values: values})
}

// AddResponse adds the gain and the phase of signal i as columns, and to the first two graphs.
func (c *Curves) AddResponse(sig input.Signals, i int, r *spectral.Response) {
	gain, phase := Mapped[float64](r.H, cmplx.Abs), Mapped[float64](r.H, cmplx.Phase)
	c.Columns = append(c.Columns, Column{sig.ColumnName("gain", i), gain}, Column{sig.ColumnName("phase", i), phase})
	c.Add(0, sig.Label(i), Decibels(Mapped[float64](gain, func(g float64) float64 { return g * g }), 0))
	c.Add(1, sig.Label(i), Mapped[float32](phase, func(radians float64) float64 { return radians * 180 / math.Pi }))
}

// Run writes the curves of each recording that args name, or with --overlay those of all in one result.
func (p *Plot) Run(cmd *cobra.Command, ar *archive.Archive, args []string, estimate archive.Estimate, measure archive.Measure[*Curves]) error {
	write := func(out *output.Output, all []*Curves) error {
		err := p.Write(out, all...)
		for i := 0; i < len(all) && err == nil; i++ {
			err = ar.PrintBeside(&ar.Destination, all[i].Text)
		}
		return err
	}
	if !p.overlay {
		return ar.Run(cmd.Context(), args, estimate, func(ctx context.Context, j archive.Job) error {
			c, err := measure(ctx, j.In, j.Dev)
			if err != nil {
				return err
			}
			return write(j.Out, []*Curves{c})
		})
	}
	if err := flags.Refuse(cmd, "is for a result from each file, and --overlay makes one of all", "out-dir", "skip-existing", "shard"); err != nil {
		return err
	}
	return archive.Combine(cmd.Context(), ar.Batch, &ar.Destination, args, estimate, measure, write)
}

// Write draws the curves of one or more recordings, or writes them as a row for each frequency.
func (p *Plot) Write(out *output.Output, all ...*Curves) error {
	names := namesOf(all)
	if !out.Drawn() {
		return writeColumns(out, all, names)
	}
	first := all[0]
	chart := &specplot.Chart{Frequencies: first.Frequencies, MinFreq: first.Low, MaxFreq: first.High, Graphs: first.Graphs}
	caption := first.Caption
	for i, c := range all {
		chart.MinFreq, chart.MaxFreq = min(chart.MinFreq, c.Low), max(chart.MaxFreq, c.High)
		caption = slices.DeleteFunc(slices.Clone(caption), func(part string) bool { return !slices.Contains(c.Caption, part) })
		for g, graph := range c.Graphs {
			for k := range graph.Curves {
				if curve := &graph.Curves[k]; len(all) > 1 {
					curve.Name, curve.Frequencies = strings.TrimSuffix(names[i]+" · "+curve.Name, " · "), c.Frequencies
				}
			}
			if to := &chart.Graphs[g]; i > 0 {
				to.Curves, to.Marks = append(to.Curves, graph.Curves...), append(to.Marks, graph.Marks...)
			}
		}
		if len(c.Frequencies) > 1 && c.Frequencies[1] < chart.Frequencies[1] {
			chart.Frequencies = c.Frequencies // the finest bins start a logarithmic axis
		}
	}
	chart.LogFrequency = p.Axis == spectral.AxisLog && len(chart.Frequencies) > 2 && // it takes two above 0 Hz
		!slices.ContainsFunc(all, func(c *Curves) bool { return c.Linear })
	if chart.LogFrequency {
		chart.MinFreq = max(chart.MinFreq, 0)
	}
	chart.Style = p.Picture.Heading(cmp.Or(first.Title, strings.Join(names, ", ")), caption...)
	return out.Draw(chart)
}

// namesOf returns the files' names, with their folders if two would be alike without.
func namesOf(all []*Curves) []string {
	names := make([]string, len(all))
	for i, c := range all {
		names[i] = filepath.Base(c.Name)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(all) {
		for i, c := range all {
			names[i] = c.Name
		}
	}
	return names
}

func writeColumns(out *output.Output, all []*Curves, names []string) error {
	first := all[0]
	view, err := NewBinView(first.Frequencies).Crop(first.Low, first.High)
	if err != nil {
		return err
	}
	from, _ := slices.BinarySearch(first.Frequencies, view.Frequencies[0])
	var columns []output.Column
	for i, c := range all {
		if !slices.Equal(c.Frequencies, first.Frequencies) {
			return fmt.Errorf("%s and %s have different bins, which a picture can overlay and a table cannot; give them one rate and --nfft", names[0], names[i])
		}
		for _, column := range c.Columns {
			values, err := spectral.Narrow(nil, column.Values[from:][:len(view.Frequencies)])
			if err != nil {
				return fmt.Errorf("%w, or draw a picture", err)
			}
			if len(all) > 1 {
				column.Name += " " + names[i]
			}
			columns = append(columns, output.Column{Name: column.Name, Values: values})
		}
	}
	return out.Columns("frequency", view.Frequencies, columns)
}

// Mapped returns f of each value.
func Mapped[F float32 | float64, T float64 | complex128](x []T, f func(T) float64) []F {
	y := make([]F, len(x))
	for i, v := range x {
		y[i] = F(f(v))
	}
	return y
}

// Narrowed returns float64s as float32s, for a picture.
func Narrowed(x []float64) []float32 { return Mapped[float32](x, func(v float64) float64 { return v }) }

// Decibels returns the levels of some powers, plus an offset. No power at all
// reads the floor of dBFS, or 200 dB under the greatest if that is lower.
func Decibels(powers []float64, offset float64) []float32 {
	floor := float64(spectral.FloorDBFS)
	if top := slices.MaxFunc(powers, cmp.Compare); top > 0 {
		floor += min(0, 10*math.Log10(top))
	}
	return Mapped[float32](powers, func(p float64) float64 { return max(10*math.Log10(p), floor) + offset })
}
