package specplot

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"slices"
	"time"

	"gonum.org/v1/plot"

	"github.com/spectro/spectro/spectral"
)

// A Spectrogram is a picture of levels over time and frequency, or of any other
// frames of features.
type Spectrogram struct {
	Style
	Colormap Colormap

	// Panels stand above one another and share their axes and colours, so their
	// grids must have the same duration and edges.
	Panels []Panel

	// Start is the time of the left edge, in seconds.
	Start float64

	// Clock, unless zero, is the moment of time 0. The axis then shows dates and times of day in its zone.
	Clock time.Time

	// Gaps hatches the cells that are NaN, for times when nothing was recorded.
	Gaps bool

	// Min and Max are the values at the ends of the colour bar. If both are
	// zero, the bar ends at the greatest cell, rounded up to a multiple of 5,
	// and starts Range below that. A zero Range is 80.
	Min, Max, Range float64

	// Unit heads the colour bar. If empty, it is "dBFS".
	Unit string

	// RowTitle names the vertical axis of grids without edges, whose rows are
	// numbered from 0.
	RowTitle string

	// Center is added to the frequencies of a linear axis, as for I/Q that was
	// tuned to it. The margin is then wider, for the longer labels.
	Center float64

	// Notes labels the vertical axis with the names of notes, where A4 is 440 Hz.
	// Grids of 12 rows without edges are then the [PitchClasses].
	Notes bool

	// Waveform puts a strip with each grid's envelope above its panel.
	Waveform bool

	// Raw leaves out all but the cells: no axes, text, bar or waveform.
	Raw bool
}

// A Panel is one channel of a Spectrogram.
type Panel struct {
	Label string

	// Grid is stretched or shrunk to the panel. A pixel that covers several
	// cells shows the greatest. Without Gaps, NaN is drawn like the lowest value.
	Grid *spectral.Grid
}

// Distances, in pixels of a picture of the default size.
const (
	barGap      = 18
	barWidth    = 14
	barMargin   = 86
	tunedMargin = 32
	barTallest  = 560
	labelLine   = 20
	stripHeight = 56
	stripGap    = 14
)

// GridSize returns the size of a grid that has one cell for each pixel of a
// panel. It needs the final settings, text and labels, but not yet the grids.
func (s *Spectrogram) GridSize() (columns, rows int, err error) {
	p, err := s.layout()
	if err != nil {
		return 0, 0, err
	}
	return p.panels[0].Dx(), p.panels[0].Dy(), nil
}

func (s *Spectrogram) layout() (page, error) {
	if s == nil || len(s.Panels) == 0 {
		return page{}, errors.New("specplot: a spectrogram needs at least one panel")
	}
	// One more than a power of two, so that each row has as many bins as the next.
	st := stack{count: len(s.Panels), rows: 513, above: 6, gap: 12, right: barMargin}
	switch {
	case st.count > 16:
		st.rows = 65
	case st.count > 4:
		st.rows = 129
	case st.count > 1:
		st.rows = 257
	}
	if s.Raw {
		return rawPage(s.Style, st)
	}
	if s.Center != 0 {
		st.left = tunedMargin
	}
	if s.labelled() {
		st.above, st.gap = labelLine, 8
	}
	if s.Waveform {
		st.above += stripHeight + stripGap
	}
	return newPage(s.Style, st)
}

func (s *Spectrogram) labelled() bool {
	for _, panel := range s.Panels {
		if panel.Label != "" {
			return true
		}
	}
	return false
}

func rawPage(style Style, st stack) (page, error) {
	p := page{Style: style, size: image.Pt(cmp.Or(style.Width, defaultWidth), cmp.Or(style.Height, st.count*st.rows))}
	if err := cmp.Or(style.check(), checkSize(p.size.X, p.size.Y)); err != nil {
		return page{}, err
	}
	if p.size.Y < st.count {
		return page{}, fmt.Errorf("%w: a height of %d pixels; want at least one for each of %d panels", ErrSize, p.size.Y, st.count)
	}
	for i := range st.count {
		p.panels = append(p.panels, image.Rect(0, i*p.size.Y/st.count, p.size.X, (i+1)*p.size.Y/st.count))
	}
	return p, nil
}

// Encode writes the picture to w. Settings and grids are checked before
// anything is written.
func (s *Spectrogram) Encode(w io.Writer, f Format) error {
	p, err := s.layout()
	if err != nil {
		return err
	}
	if err := s.checkGrids(); err != nil {
		return err
	}
	lo, hi, err := s.limits()
	if err != nil {
		return err
	}
	colors, err := s.Colormap.palette(s.Theme)
	if err != nil {
		return err
	}
	var surf surface
	if f == PNG {
		surf = newPalettedSurface(p.size, colors)
	} else if surf, err = newCurveSurface(f, p.size, s.Theme); err != nil {
		return err
	}
	if !s.Raw {
		painter{p, surf}.begin()
	}
	for i, r := range p.panels {
		cells := resize(cellImage(s.Panels[i].Grid, lo, hi, colors, s.Gaps), r.Size())
		if s.Gaps {
			hatch(cells)
		}
		surf.paste(r, cells)
	}
	if !s.Raw {
		s.decorate(painter{p, surf}, lo, hi, colors)
	}
	return finish(surf, w, f)
}

func finish(surf surface, w io.Writer, f Format) error {
	if w == nil {
		return errors.New("specplot: the writer is nil")
	}
	if err := surf.encode(marking(w, f)); err != nil {
		return fmt.Errorf("specplot: writing %v: %w", f, err)
	}
	return nil
}

// limits returns the values at the ends of the colour bar.
func (s *Spectrogram) limits() (lo, hi float64, err error) {
	lo, hi = s.Min, s.Max
	if lo == 0 && hi == 0 {
		if !(s.Range >= 0) {
			return 0, 0, fmt.Errorf("specplot: a range of %g; want a positive number", s.Range)
		}
		hi = s.top()
		lo = hi - cmp.Or(s.Range, 80)
	}
	if !rising(lo, hi) {
		return 0, 0, fmt.Errorf("specplot: colours from %g to %g; want finite values, the lower first", lo, hi)
	}
	return lo, hi, nil
}

// top returns the greatest cell, rounded up. Grids of one value are taken for
// silence, which belongs at the foot of the bar.
func (s *Spectrogram) top() float64 {
	first := s.Panels[0].Grid.Cells[0]
	peak, flat := float32(-math.MaxFloat32), true
	for _, panel := range s.Panels {
		for _, v := range panel.Grid.Cells {
			if v > peak && v <= math.MaxFloat32 {
				peak = v
			}
		}
		flat = flat && !slices.ContainsFunc(panel.Grid.Cells, func(v float32) bool { return v != first })
	}
	if flat && peak < 0 || peak == -math.MaxFloat32 {
		return 0
	}
	return 5 * math.Ceil((float64(peak)-0.05)/5)
}

// rising reports whether lo and hi bound a range that an axis can show.
func rising(lo, hi float64) bool {
	return hi-lo > 1e-30 && math.Abs(lo) <= math.MaxFloat32 && math.Abs(hi) <= math.MaxFloat32
}

// decorate draws the axes, waveforms and colour bar.
func (s *Spectrogram) decorate(p painter, lo, hi float64, colors color.Palette) {
	first, last := p.panels[0], p.panels[len(p.panels)-1]
	grid := s.Panels[0].Grid
	times := s.timeAxis(p, grid.Duration)
	rows := s.rowAxis(p.page, grid)
	var swing float64
	if s.Waveform {
		swing = s.swing()
	}
	for i, r := range p.panels {
		p.frame(r)
		p.bottomAxis(r, times, r == last)
		p.sideAxis(r, rows, false)
		top := r.Min.Y
		if s.Waveform {
			top -= p.px(stripHeight + stripGap)
			p.strip(image.Rect(r.Min.X, top, r.Max.X, top+p.px(stripHeight)), s.Panels[i].Grid, swing, colors)
		}
		p.place(p.label(s.Panels[i].Label, tickSize, ink), image.Pt(r.Min.X, top-p.px(6)), alignStart, r.Dx())
	}
	p.sideTitle(rows.title, first.Min.Y, last.Max.Y)

	left := first.Max.X + p.px(barGap)
	bottom := last.Max.Y
	if len(p.panels) > 2 {
		bottom = min(bottom, first.Min.Y+p.px(barTallest))
	}
	p.colorBar(image.Rect(left, first.Min.Y, left+p.px(barWidth), bottom), cmp.Or(s.Unit, "dBFS"), lo, hi, colors)
}

// timeAxis spaces its labels more widely if they turn out long.
func (s *Spectrogram) timeAxis(p painter, duration float64) axis {
	width := p.panels[0].Dx()
	spaced := func(gap int) axis {
		if s.Clock.IsZero() {
			return timeAxis(s.Start, s.Start+duration, p.labels(width, gap))
		}
		return clockAxis(s.Clock, s.Start, s.Start+duration, p.labels(width, gap))
	}
	a := spaced(tickGapX)
	longest := 0.0
	for _, t := range a.ticks {
		longest = max(longest, p.width(p.label(t.Label, tickSize, strong)))
	}
	if gap := int(longest/p.zoom) + 2*padding; gap > tickGapX {
		a = spaced(gap)
	}
	return a
}

func (s *Spectrogram) rowAxis(p page, g *spectral.Grid) axis {
	height := p.panels[0].Dy()
	switch edges := rowScale(g.Edges); {
	case s.Notes && len(edges) > 0:
		return noteAxis(edges, p.labels(height, noteGap))
	case s.Notes && g.Rows == len(pitchClasses):
		return pitchClassAxis(p.labels(height, noteGap))
	case len(edges) == 0:
		every := decimalStep(max(1, float64(g.Rows)/max(p.labels(height, tickGapY), 1)))
		every.parts = 1
		top := float64(g.Rows) - 0.5
		return axis{s.RowTitle, -0.5, top, plot.LinearScale{}, every.ticks(0, top, func(v float64) string { return number(v, 0) })}
	case edges.even():
		return frequencyAxis(s.Center+edges[0], s.Center+edges[g.Rows], p.labels(height, tickGapY))
	default:
		return warpedAxis(edges[0], edges[g.Rows], edges, p.labels(height, 22))
	}
}

func (p painter) colorBar(r image.Rectangle, unit string, lo, hi float64, colors color.Palette) {
	img := image.NewPaletted(image.Rectangle{Max: r.Size()}, colors)
	for y := range r.Dy() {
		level := uint8(shadeLen + (2*(r.Dy()-y)-1)*levels/(2*r.Dy()))
		for x := range r.Dx() {
			img.SetColorIndex(x, y, level)
		}
	}
	p.paste(r, img)
	p.frame(r)
	// A short bar crowds its labels, since one alone would give no scale.
	a := linearAxis("", lo, hi, 1, min(max(p.labels(r.Dy(), tickGapY), min(p.labels(r.Dy(), labelLine), 5)), 12))
	a.ticks = majorTicks(a.ticks)
	p.sideAxis(r, a, true)
	left := r.Min.X - p.line()
	p.place(p.label(unit, tickSize, ink), image.Pt(left, r.Min.Y-p.px(11)), alignStart, p.size.X-left-p.px(2))
}
