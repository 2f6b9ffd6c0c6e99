package specplot

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Chart is a picture of curves against frequency, such as spectra or the
// gain, phase and coherence of a system.
type Chart struct {
	Style

	// Frequencies holds the rising frequencies of every curve's values, in Hz.
	Frequencies []float64

	// MinFreq and MaxFreq bound the frequency axis. If zero, they are the first
	// and the last frequency that the axis can show. On an axis that can show
	// negative frequencies, that holds only if both are zero.
	MinFreq, MaxFreq float64

	// LogFrequency makes the frequency axis logarithmic.
	LogFrequency bool

	// Time makes it an axis of time: all that is called a frequency here is in seconds.
	Time bool

	// Ordered colours the curves along a ramp, for a series such as bands. Without
	// it there are eight distinct colours.
	Ordered bool

	// Graphs stand above one another and share the frequency axis.
	Graphs []Graph
}

// A Graph is one panel of a Chart.
type Graph struct {
	// Title names the quantity and its unit, as in "Gain (dB)".
	Title string

	// Min and Max bound the values shown. If both are zero, round bounds are
	// taken from the curves, reaching about Range below the greatest value at
	// most. A zero Range is no limit.
	Min, Max, Range float64

	// FromZero starts bounds that are taken from the curves at 0, for amplitudes.
	FromZero bool

	// Typical leaves outliers out of bounds that are taken from the curves, as the
	// group delay has at every notch. The bounds then hold 96% of each curve's width.
	Typical bool

	// Degrees says that values are angles from −180 to 180. The axis is labelled
	// in parts of a turn, and a curve is broken where it wraps round.
	Degrees bool

	Curves []Curve
	Marks  []Mark
}

// A Mark points out a place in a Graph. Its label is left out if it would cover an earlier one.
type Mark struct {
	Frequency, Value float64
	Label            string
}

// A Curve has a value for each frequency of its Chart, and a gap where that is
// NaN or infinite. Names, if any, make a legend above the first graph.
type Curve struct {
	Name   string
	Values []float32
	// Frequencies, if not nil, are the curve's own, in place of the Chart's. Those still set the axis.
	Frequencies []float64
}

func (c Curve) along(frequencies []float64) []float64 {
	if c.Frequencies != nil {
		return c.Frequencies
	}
	return frequencies
}

// Encode writes the picture to w. Settings and curves are checked before
// anything is written.
func (c *Chart) Encode(w io.Writer, f Format) error {
	if err := c.check(); err != nil {
		return err
	}
	st := stack{count: len(c.Graphs), rows: max(200, 500/len(c.Graphs)), above: 6, gap: 16, right: 32}
	legend := slices.ContainsFunc(c.Graphs[0].Curves, func(c Curve) bool { return c.Name != "" })
	if legend {
		st.above, st.gap = labelLine, 4
		st.top = labelLine * (c.legendRows() - 1)
	}
	pg, err := newPage(c.Style, st)
	if err != nil {
		return err
	}
	across, err := c.frequencyAxis(pg)
	if err != nil {
		return err
	}
	surf, err := newCurveSurface(f, pg.size, c.Theme)
	if err != nil {
		return err
	}
	p := painter{pg, surf}
	p.begin()
	for i, r := range p.panels {
		g := c.Graphs[i]
		up := g.axis(c.Frequencies, across, p.labels(r.Dy(), tickGapY))
		p.gridLines(r, across, up)
		p.frame(r)
		p.bottomAxis(r, across, i == len(p.panels)-1)
		p.sideAxis(r, up, false)
		p.sideTitle(g.Title, r.Min.Y, r.Max.Y)
		for j, curve := range g.Curves {
			for _, line := range trace(r, across, up, curve.along(c.Frequencies), curve.Values, g.Degrees) {
				surf.stroke(line, c.color(j, len(g.Curves)), 1.4*p.zoom)
			}
		}
		p.marks(surf, r, across, up, g.Marks)
	}
	if legend {
		p.legend(surf, c)
	}
	return finish(surf, w, f)
}

func (c *Chart) check() error {
	if c == nil || len(c.Graphs) == 0 {
		return errors.New("specplot: a chart needs at least one graph")
	}
	if len(c.Frequencies) < 2 {
		return fmt.Errorf("specplot: a chart of %d frequencies; want at least 2", len(c.Frequencies))
	}
	if err := checkRising(c.Frequencies); err != nil {
		return err
	}
	for i, g := range c.Graphs {
		if (g.Min != 0 || g.Max != 0) && !rising(g.Min, g.Max) || !(g.Range >= 0) {
			return fmt.Errorf("specplot: graph %d runs from %g to %g with a range of %g; want finite bounds, the lower first, and no negative range", i, g.Min, g.Max, g.Range)
		}
		for j, curve := range g.Curves {
			if err := checkRising(curve.Frequencies); err != nil {
				return err
			}
			if want := len(curve.along(c.Frequencies)); len(curve.Values) != want {
				return fmt.Errorf("specplot: curve %d of graph %d has %d values; want %d, one for each frequency", j, i, len(curve.Values), want)
			}
		}
	}
	return nil
}

func checkRising(frequencies []float64) error {
	for i := 1; i < len(frequencies); i++ {
		if !rising(frequencies[i-1], frequencies[i]) {
			return fmt.Errorf("specplot: %g Hz follows %g Hz; want finite, rising frequencies", frequencies[i], frequencies[i-1])
		}
	}
	return nil
}

func (c *Chart) frequencyAxis(p page) (axis, error) {
	first := c.Frequencies[0]
	if i := slices.IndexFunc(c.Frequencies, func(f float64) bool { return f > 0 }); c.LogFrequency && i >= 0 {
		first = c.Frequencies[i]
	}
	lo, hi := cmp.Or(c.MinFreq, first), cmp.Or(c.MaxFreq, c.Frequencies[len(c.Frequencies)-1])
	if first < 0 && (c.MinFreq != 0 || c.MaxFreq != 0) {
		lo, hi = c.MinFreq, c.MaxFreq
	}
	width := p.panels[0].Dx()
	switch {
	case !rising(lo, hi):
		return axis{}, fmt.Errorf("specplot: frequencies from %g to %g Hz; want finite values, the lower first", lo, hi)
	case c.Time:
		return timeAxis(lo, hi, p.labels(width, tickGapX)), nil
	case !c.LogFrequency:
		return frequencyAxis(lo, hi, p.labels(width, tickGapX*3/4)), nil
	case lo <= 0:
		return axis{}, fmt.Errorf("specplot: a logarithmic axis from %g Hz; want a positive frequency", lo)
	}
	// Decades with nothing in them would only squeeze the curves.
	if first < hi {
		lo = max(lo, first/1000)
	}
	return warpedAxis(lo, hi, plot.LogScale{}, p.labels(width, tickGapX/2)), nil
}

// axis returns the graph's vertical axis, fitted to the values in view.
func (g Graph) axis(frequencies []float64, across axis, count float64) axis {
	lo, hi := g.Min, g.Max
	fitted := lo == 0 && hi == 0
	if g.Degrees {
		if fitted {
			lo, hi = -180, 180
		}
		quarters := step{90 * math.Ceil((hi-lo)/90/max(count, 2)), 2}
		return axis{"", lo, hi, plot.LinearScale{}, quarters.ticks(lo, hi, func(v float64) string { return number(v, 0) })}
	}
	if fitted {
		if lo, hi = g.extent(frequencies, across); g.FromZero {
			lo, hi = 0, max(hi, 1e-300)
		}
	}
	s := decimalStep((hi - lo) / min(max(count-1, 2), 12))
	if fitted {
		lo, hi = s.size*math.Floor(lo/s.size-0.05), s.size*math.Ceil(hi/s.size+0.05)
		if g.FromZero {
			lo = 0
		}
	}
	ticks := s.ticks(lo, hi, func(v float64) string { return number(v, decimals(s.size)) })
	return axis{"", lo, hi, plot.LinearScale{}, majorTicks(ticks)}
}

// extent returns the least and the greatest value in view, parted if they are
// so close that rounding errors would fill the graph.
func (g Graph) extent(frequencies []float64, across axis) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, curve := range g.Curves {
		if g.Typical {
			least, most := curve.typical(curve.along(frequencies), across)
			lo, hi = min(lo, least), max(hi, most)
			continue
		}
		for i, value := range curve.Values {
			if v, f := float64(value), curve.along(frequencies)[i]; finite(v) && f >= across.min && f <= across.max {
				lo, hi = min(lo, v), max(hi, v)
			}
		}
	}
	if lo > hi {
		return 0, 1
	}
	for _, m := range g.Marks {
		if finite(m.Value) { // with room for the label
			hi = max(hi, m.Value+0.06*min(m.Value-lo, cmp.Or(g.Range, math.MaxFloat64)))
		}
	}
	least := max(-lo, hi) / 100
	if g.Range > 0 {
		lo, least = max(lo, hi-g.Range), g.Range/100
	}
	if least = cmp.Or(least, 1); hi-lo < least {
		return lo - least, hi + least
	}
	return lo, hi
}

// typical returns the values between which a curve lies for all but 2% of its width at either extreme.
func (c Curve) typical(frequencies []float64, across axis) (lo, hi float64) {
	var values []float64
	next := 0.0
	for i, f := range frequencies {
		for v := float64(c.Values[i]); f >= across.min && f <= across.max && next <= across.position(f); next += 1e-3 {
			if finite(v) {
				values = append(values, v)
			}
		}
	}
	if len(values) == 0 {
		return math.Inf(1), math.Inf(-1)
	}
	slices.Sort(values)
	return values[len(values)/50], values[len(values)-1-len(values)/50]
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func (p painter) gridLines(r image.Rectangle, across, up axis) {
	for _, t := range across.ticks {
		x, s := p.tickX(r, across, t.Value), faint
		if t.IsMinor() {
			s = wash
		}
		p.fill(image.Rect(x, r.Min.Y, x+p.line(), r.Max.Y), s)
	}
	for _, t := range up.ticks {
		if y := p.tickY(r, up, t.Value); !t.IsMinor() {
			p.fill(image.Rect(r.Min.X, y, r.Max.X, y+p.line()), faint)
		}
	}
}

// trace returns the pieces of a curve that lie within r.
func trace(r image.Rectangle, across, up axis, frequencies []float64, values []float32, wraps bool) [][]vg.Point {
	var lines [][]vg.Point
	previous := math.NaN()
	for i, f := range frequencies {
		v := float64(values[i])
		if f <= 0 && across.scale == (plot.LogScale{}) || !finite(v) {
			previous = math.NaN()
			continue
		}
		if math.IsNaN(previous) || wraps && math.Abs(v-previous) > 180 {
			lines = append(lines, nil)
		}
		previous = v
		height := min(max(up.position(v), -1e3), 1e3)
		last := &lines[len(lines)-1]
		*last = append(*last, vg.Point{
			X: vg.Length(float64(r.Min.X) + across.position(f)*float64(r.Dx())),
			Y: vg.Length(float64(r.Max.Y) - height*float64(r.Dy())),
		})
	}
	for i, line := range lines {
		if len(line) == 1 { // a value between two gaps becomes a dot
			line = []vg.Point{line[0].Sub(vg.Point{X: 0.7}), line[0].Add(vg.Point{X: 0.7})}
		}
		lines[i] = thin(line)
	}
	clip := draw.Canvas{Rectangle: vg.Rectangle{
		Min: vg.Point{X: vg.Length(r.Min.X), Y: vg.Length(r.Min.Y)},
		Max: vg.Point{X: vg.Length(r.Max.X), Y: vg.Length(r.Max.Y)},
	}}
	return slices.DeleteFunc(clip.ClipLinesXY(lines...), func(line []vg.Point) bool { return len(line) < 2 })
}

// thin keeps the highest and the lowest point of each half pixel, in order, so
// that a million bins draw quickly and lose no peak.
func thin(line []vg.Point) []vg.Point {
	var kept []vg.Point
	for len(line) > 0 {
		n, top, bottom := 1, 0, 0
		for ; n < len(line) && line[n].X < line[0].X+0.5; n++ {
			if line[n].Y < line[top].Y {
				top = n
			}
			if line[n].Y >= line[bottom].Y {
				bottom = n
			}
		}
		kept = append(kept, line[min(top, bottom)])
		if top != bottom {
			kept = append(kept, line[max(top, bottom)])
		}
		line = line[n:]
	}
	return kept
}
