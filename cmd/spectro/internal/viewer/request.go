package viewer

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

// A request is a call from the page. Its methods read parameters, and keep the first mistake in err.
type request struct {
	ctx    context.Context
	values url.Values
	err    error
	w      http.ResponseWriter
	begun  bool // some of the answer has been written
}

func (q *request) Write(p []byte) (int, error) {
	q.begun = true
	return q.w.Write(p)
}

func (q *request) refuse(name, want string) {
	q.err = cmp.Or(q.err, console.Usagef("%s is %.40q; want %s", name, q.values.Get(name), want))
}

func (q *request) number(name string, least, most float64) float64 {
	v, err := strconv.ParseFloat(q.values.Get(name), 64)
	if err != nil || !(v >= least && v <= most) {
		q.refuse(name, fmt.Sprintf("a number from %g to %g", least, most))
		return least
	}
	return v
}

func (q *request) count(name string, least, most int) int {
	v, err := strconv.Atoi(q.values.Get(name))
	if err != nil || v < least || v > most {
		q.refuse(name, fmt.Sprintf("a whole number from %d to %d", least, most))
		return least
	}
	return v
}

func choice[T fmt.Stringer](q *request, name string, among ...T) T {
	for _, v := range among {
		if v.String() == q.values.Get(name) {
			return v
		}
	}
	q.refuse(name, fmt.Sprint("one of ", among))
	return among[0]
}

func (q *request) colors() (specplot.Colormap, specplot.Theme) {
	return choice(q, "colormap", specplot.Ember, specplot.Ocean, specplot.Grey, specplot.Rainbow), choice(q, "theme", specplot.Light, specplot.Dark)
}

// A signal is one channel of a recording, from 1, or with channel 0 their mix.
type signal struct {
	*recording
	channel int
}

func (s *Server) signal(q *request) (signal, error) {
	r, err := s.requested(q)
	if err != nil {
		return signal{}, err
	}
	least := r.tracks() - 1 // I/Q has no mix
	return signal{r, q.count("channel", least, len(r.Channels))}, q.err
}

// The FFT sizes that can be asked for.
const (
	leastN = 16
	mostN  = 1 << 16
)

// A region is a part of a signal in time and frequency, and how it is to be analysed.
type region struct {
	signal
	from, to  int64   // frames
	low, high float64 // Hz from the centre
	n         int     // 0 suits the region
	axis      spectral.Axis
}

func (s *Server) region(q *request) (region, error) {
	sig, err := s.signal(q)
	if err != nil {
		return region{}, err
	}
	// The page's sums may overshoot by a rounding.
	within := func(name string, least, most float64) float64 {
		slack := 1e-6 * (most - least)
		return min(max(q.number(name, least-slack, most+slack), least), most)
	}
	frame := func(name string) int64 { return int64(math.Round(within(name, 0, sig.Duration) * sig.Rate)) }
	r := region{
		signal: sig, from: min(frame("start"), sig.frames-1), to: frame("end"),
		low: within("low", sig.Low, sig.High) - sig.center, high: within("high", sig.Low, sig.High) - sig.center,
		n: q.count("nfft", 0, mostN), axis: choice(q, "axis", spectral.AxisLinear, spectral.AxisLog, spectral.AxisMel),
	}
	r.low, r.high = max(r.low, -sig.Rate/2), min(r.high, sig.Rate/2)
	switch {
	case r.to <= r.from:
		q.refuse("end", "a time after the start")
	case r.high <= r.low:
		q.refuse("high", "a frequency above the low one")
	case r.n != 0 && r.n < leastN:
		q.refuse("nfft", fmt.Sprint("0, or at least ", leastN))
	case sig.IQ && r.axis != spectral.AxisLinear:
		q.refuse("axis", "linear for I/Q")
	}
	return r, q.err
}

// overview returns the settings with which the command draws the region.
func (r region) overview(columns, rows int) spectral.OverviewConfig {
	return spectral.OverviewConfig{
		Rate: r.Rate, Columns: columns, Rows: rows, Length: r.to - r.from,
		N: r.n, IQ: r.IQ, Axis: r.axis, MinFreq: r.low, MaxFreq: r.high,
	}
}

// colors answers with the colours of levels, from the lowest, as RGBA bytes.
func (s *Server) colors(q *request) error {
	colormap, theme := q.colors()
	palette, err := colormap.Palette(theme)
	if err = cmp.Or(q.err, err); err != nil {
		return err
	}
	var pixels []byte
	for _, c := range palette {
		r, g, b, _ := c.RGBA()
		pixels = append(pixels, byte(r>>8), byte(g>>8), byte(b>>8), 255)
	}
	_, err = q.Write(pixels)
	return err
}
