package specplot

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// An axis maps a range of values to the side of a panel.
type axis struct {
	title    string
	min, max float64
	scale    plot.Normalizer
	ticks    []plot.Tick // those without a label are minor
}

// position returns how far along the axis v lies, from 0 to 1.
func (a axis) position(v float64) float64 { return a.scale.Normalize(a.min, a.max, v) }

// A step is the distance between labelled ticks, and the number of parts that
// minor ticks divide it into.
type step struct {
	size  float64
	parts int
}

// decimalStep returns the least of 1, 2 and 5 times a power of ten that is no
// less than least.
func decimalStep(least float64) step {
	unit := math.Pow(10, math.Floor(math.Log10(least)))
	for _, s := range []step{{1, 5}, {2, 4}, {5, 5}} {
		if s.size*unit >= least*(1-1e-9) {
			return step{s.size * unit, s.parts}
		}
	}
	return step{10 * unit, 5}
}

// clockStep is decimalStep for seconds that are read as minutes and hours.
func clockStep(least float64) step {
	const minute, hour, day = 60, 3600, 86400
	if least <= 10 {
		return decimalStep(least)
	}
	for _, s := range []step{
		{15, 3}, {30, 3}, {minute, 4}, {2 * minute, 4}, {5 * minute, 5}, {10 * minute, 5}, {15 * minute, 3},
		{30 * minute, 3}, {hour, 4}, {2 * hour, 4}, {3 * hour, 3}, {6 * hour, 6}, {12 * hour, 4},
	} {
		if s.size >= least {
			return s
		}
	}
	return step{day * decimalStep(max(least/day, 1)).size, 4}
}

// decimals returns the number of digits after the point that multiples of size need.
func decimals(size float64) int { return max(0, int(math.Ceil(-math.Log10(size)-1e-9))) }

// ticks returns the multiples of the step, and of its parts, from lo to hi.
func (s step) ticks(lo, hi float64, format func(float64) string) []plot.Tick {
	part := s.size / float64(s.parts)
	first, last := math.Ceil(lo/part-1e-6), math.Floor(hi/part+1e-6)
	if !(last-first < MaxSide) {
		return nil // the range is lost in the rounding of its ends
	}
	var ticks []plot.Tick
	for n := range int(last-first) + 1 {
		i := first + float64(n)
		t := plot.Tick{Value: i * part}
		if math.Mod(i, float64(s.parts)) == 0 {
			t.Label = format(t.Value)
		}
		ticks = append(ticks, t)
	}
	return ticks
}

// number formats v with a true minus sign, and none before zero. Negative
// digits mean as many as it takes.
func number(v float64, digits int) string {
	s := strconv.FormatFloat(math.Abs(v), 'f', digits, 64)
	if v == 0 && len(s) > 7 {
		return "0"
	}
	if len(s) > 10 || len(s) > 7 && math.Abs(v) < 1e-3 {
		s = strconv.FormatFloat(math.Abs(v), 'g', 7, 64)
	}
	if v < 0 && strings.Trim(s, "0.") != "" {
		return "−" + s
	}
	return s
}

// linearAxis labels at most about count round values, divided by unit.
func linearAxis(title string, lo, hi, unit, count float64) axis {
	s := decimalStep((hi - lo) / max(count, 2))
	format := func(v float64) string { return number(v/unit, decimals(s.size/unit)) }
	return axis{title, lo, hi, plot.LinearScale{}, s.ticks(lo, hi, format)}
}

// timeAxis labels seconds, or a clock's reading once the end is past two minutes.
func timeAxis(start, end, count float64) axis {
	switch {
	case end <= 0.2 && start >= 0:
		return linearAxis("Time (ms)", start, end, 1e-3, count)
	case end <= 120 || start < 0:
		return linearAxis("Time (s)", start, end, 1, count)
	}
	s := clockStep((end - start) / max(count, 2))
	title, hours := "Time (m:ss)", end >= 3600
	if hours {
		title = "Time (h:mm:ss)"
	}
	format := func(t float64) string { return clock(t, decimals(s.size), hours) }
	return axis{title, start, end, plot.LinearScale{}, s.ticks(start, end, format)}
}

func clock(t float64, digits int, hours bool) string {
	unit := math.Pow(10, float64(digits))
	count := math.Round(t * unit)
	whole := int64(count / unit)
	s := fmt.Sprintf("%d:%02d", whole/60, whole%60)
	if hours {
		s = fmt.Sprintf("%d:%02d:%02d", whole/3600, whole/60%60, whole%60)
	}
	if digits > 0 {
		s += fmt.Sprintf(".%0*d", digits, int64(math.Mod(count, unit)))
	}
	return s
}

// frequencyAxis labels evenly spaced frequencies in the unit that keeps the
// labels short.
func frequencyAxis(lo, hi, count float64) axis {
	switch top := max(-lo, hi); {
	case top >= 2e6:
		return linearAxis("Frequency (MHz)", lo, hi, 1e6, count)
	case top >= 2e3 && hi-lo >= 1e3:
		return linearAxis("Frequency (kHz)", lo, hi, 1e3, count)
	}
	return linearAxis("Frequency (Hz)", lo, hi, 1, count)
}

// warpedAxis labels frequencies on a logarithmic, mel or other uneven scale.
// The roundest come first, and each is labelled if it keeps 1/count of the axis
// from those that already are.
func warpedAxis(lo, hi float64, scale plot.Normalizer, count float64) axis {
	a := axis{title: "Frequency (Hz)", min: lo, max: hi, scale: scale}
	var labelled, marked []float64
	apart := func(from []float64, p, gap float64) bool {
		return !slices.ContainsFunc(from, func(q float64) bool { return math.Abs(p-q) < gap })
	}
	offer := func(f, gap float64) {
		if f < lo || f > hi {
			return
		}
		switch p := a.position(f); {
		case apart(labelled, p, gap/count):
			a.ticks = append(a.ticks, plot.Tick{Value: f, Label: hertz(f)})
			labelled, marked = append(labelled, p), append(marked, p)
		case apart(marked, p, 0.12/count):
			a.ticks = append(a.ticks, plot.Tick{Value: f})
			marked = append(marked, p)
		}
	}
	offer(0, 1)
	top := int(math.Floor(math.Log10(max(hi, 1e-300))))
	for rank, digit := range []float64{1, 5, 2, 3, 8, 4, 7, 6, 9} {
		gap := 1.0
		if rank > 2 && hi > 20*lo {
			gap = 1.8 // over several decades, 1, 2 and 5 are usually enough
		}
		for exp := top; exp > top-9; exp-- {
			offer(digit*math.Pow10(exp), gap)
		}
	}
	if len(labelled) < 4 && count >= 6 || len(labelled) < 2 {
		a = frequencyAxis(lo, hi, count/2)
		a.scale = scale
	}
	return a
}

func hertz(f float64) string {
	switch {
	case f >= 1e6:
		return fmt.Sprintf("%.3gM", f/1e6)
	case f >= 1e3:
		return fmt.Sprintf("%.3gk", f/1e3)
	}
	return fmt.Sprintf("%.3g", f)
}

// A rowScale places frequencies by the edges of rows that are equally tall.
type rowScale []float64

// Normalize implements plot.Normalizer.
func (edges rowScale) Normalize(_, _, f float64) float64 {
	rows := len(edges) - 1
	row := min(max(sort.SearchFloat64s(edges, f)-1, 0), rows-1)
	return (float64(row) + (f-edges[row])/(edges[row+1]-edges[row])) / float64(rows)
}

func (edges rowScale) even() bool {
	rows := len(edges) - 1
	span := edges[rows] - edges[0]
	for i, f := range edges {
		if math.Abs(f-edges[0]-span*float64(i)/float64(rows)) > 1e-4*span {
			return false
		}
	}
	return true
}

func majorTicks(ticks []plot.Tick) []plot.Tick { return slices.DeleteFunc(ticks, plot.Tick.IsMinor) }
