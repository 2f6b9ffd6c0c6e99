package audio

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	// clockCell matches a date in digits and a time of day and zone, or either alone.
	clockCell = regexp.MustCompile(`^(?:(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[./-]\d\d?[./-]\d{4})(?:[T, ]+|$))?` +
		`(?:(\d+):(\d\d)(?::(\d\d))?([.,]\d+)? ?(Z|UTC|[-+]\d\d:?\d\d)?)?$`)
	unitCell  = regexp.MustCompile(`(?i)^[(\[]?(s|secs?|seconds?|ms|us|µs|μs|ns|min|h)[)\]]?$`)
	timeName  = regexp.MustCompile(`(?i)^(t|ts)$|time|date|zeit|temps|tiempo|elapsed|second|^millis|^micros|^(t[ _]*)?[(\[]?(s|sec|ms|us|µs|μs|ns)[)\]]?$`)
	indexName = regexp.MustCompile(`(?i)^(index|idx|n|no\.?|nr\.?|#|id|row|frame|samples?|unnamed: 0|sample[ _]?(index|number|no\.?))$`)
	nonLetter = regexp.MustCompile(`[^\pL]+|([a-z])([A-Z])`)
)

var unitSeconds = map[string]float64{
	"s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1, "min": 60, "minutes": 60, "h": 3600, "hours": 3600, "days": 86400,
	"ms": 1e-3, "msec": 1e-3, "millis": 1e-3, "millisecond": 1e-3, "milliseconds": 1e-3,
	"us": 1e-6, "µs": 1e-6, "μs": 1e-6, "usec": 1e-6, "micros": 1e-6, "microseconds": 1e-6, "ns": 1e-9, "nanos": 1e-9, "nanoseconds": 1e-9,
}

// A timeColumn turns a table's times into seconds since its first row.
type timeColumn struct {
	layout *csvLayout
	unit   float64 // of a number, in seconds
	origin float64
	start  time.Time // of the first row, if the column tells
	zoned  bool
	clock  bool    // the cells are dates or times of day
	days   float64 // seconds of the midnights that a time of day has passed
	last   float64
	step   float64 // the finest digit that was written, in seconds
}

func newTimeColumn(l *csvLayout, c int, first string) (*timeColumn, error) {
	t := &timeColumn{layout: l, step: math.Inf(1)}
	for word := range strings.FieldsSeq(strings.ToLower(nonLetter.ReplaceAllString(l.names[c]+" "+l.units[c], "$1 $2"))) {
		if unit, ok := unitSeconds[word]; ok {
			t.unit = unit
		}
	}
	x, isNumber := l.number(first)
	if t.clock = !isNumber; t.clock {
		t.start, t.zoned, _ = parseClock(first)
		return t, nil
	}
	// Seconds since 1970 have had ten digits since 2001, which also gives away their unit.
	for _, unit := range []float64{1, 1e-3, 1e-6, 1e-9} {
		if s := x * unit; s >= 1e9 && s < 4e9 && (t.unit == 0 || t.unit == unit) {
			t.unit, t.start, t.zoned = unit, time.UnixMicro(int64(math.Round(s*1e6))).UTC(), true
		}
	}
	// A spreadsheet counts days since 1900, and a logger may count seconds since midnight.
	const year2000, year2100 = 36526, 73051
	if name := strings.ToLower(l.names[c]); t.unit == 0 && x >= year2000 && x < year2100 && (strings.Contains(name, "date") || strings.Contains(name, "stamp")) {
		return nil, failure(ErrNoRate, "the time %s may be in seconds or a spreadsheet's days, and its column's name has no unit, such as (s) or (days)", first)
	}
	t.origin, t.unit = x, cmp.Or(t.unit, 1)
	return t, nil
}

// parseClock reads a match of clockCell. A time with no date, or with one such as 01/02/2024 that has two
// readings, falls in the year 1. digit is the unit of its last digit.
func parseClock(cell string) (t time.Time, zoned bool, digit float64) {
	p := clockCell.FindStringSubmatch(cell)
	if p == nil || cell == "" {
		return t, false, 0
	}
	number := func(s string) float64 {
		x, _ := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64) // absent is 0
		return x
	}
	var err error
	if strings.Contains(p[1], ".") {
		t, err = time.Parse("2.1.2006", p[1])
	} else if len(p[1]) > 4 && !strings.ContainsAny(p[1][:4], "/-") {
		t, err = time.Parse("2006-1-2", strings.ReplaceAll(p[1], "/", "-"))
	}
	seconds := 3600*number(p[2]) + 60*number(p[3]) + number(p[4])
	if p[4] == "" && p[5] != "" {
		seconds /= 60 // minutes and seconds
	}
	if err != nil || seconds > 1e9 {
		return t, false, 0
	}
	t = t.Add(time.Duration(math.Round(seconds))*time.Second + time.Duration(math.Round(1e9*number(p[5]))))
	if zone := strings.ReplaceAll(p[6], ":", ""); len(zone) == 5 {
		offset := int(3600*number(zone[:3]) + 60*number(zone[:1]+zone[3:]))
		t = t.Add(-time.Duration(offset) * time.Second).In(time.FixedZone("", offset))
	}
	return t, p[6] != "", math.Pow(10, -float64(max(0, len(p[5])-1)))
}

func (t *timeColumn) read(cell string) (seconds float64, ok bool) {
	if !t.clock {
		x, ok := t.layout.number(cell)
		if mark := strings.LastIndexAny(cell, ".,"); strings.ContainsAny(cell, "eE") {
			t.step = 0
		} else if mark >= 0 {
			t.step = min(t.step, t.unit*math.Pow10(mark+1-len(cell)))
		} else {
			t.step = min(t.step, t.unit)
		}
		return (x - t.origin) * t.unit, ok && x-x == 0
	}
	at, _, digit := parseClock(cell)
	seconds = at.Sub(t.start).Seconds() + t.days
	if at.Year() <= 1 && seconds < t.last-43200 {
		t.days, seconds = t.days+86400, seconds+86400
	}
	t.last, t.step = seconds, min(t.step, digit)
	return seconds, digit > 0
}

// simplestRate returns the rate with the fewest digits, in itself or in its period, within a share of the measured one.
func simplestRate(measured, share float64) float64 {
	round := func(x float64, digits int) float64 {
		y, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits, 64), 64)
		return y
	}
	for digits := range 12 {
		// A period is the less likely to be round, and so must be a digit shorter.
		for _, rate := range []float64{round(measured, digits), 1 / round(1/measured, max(0, digits-1))} {
			if math.Abs(rate-measured) <= share*measured {
				return rate
			}
		}
	}
	return measured
}
