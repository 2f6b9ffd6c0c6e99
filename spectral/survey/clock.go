package survey

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Recording is a file's place in time.
type Recording struct {
	// Start is zero if it is unknown. Unless Zoned, only its date and time of day
	// count: they are what a clock showed, in a zone that the file does not name.
	Start    time.Time
	Zoned    bool
	Duration float64
}

func (r Recording) end() time.Time { return r.Start.Add(seconds(r.Duration)) }

func seconds(s float64) time.Duration { return time.Duration(math.Round(min(s, 9e9) * 1e9)) }

var (
	// stamp matches a date, a separator, a time, and perhaps milliseconds and a zone.
	stamp = regexp.MustCompile(`(?:^|\D)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)([-_T$ ]?)(\d\d)[-_.:h]?(\d\d)[-_.:m]?(\d\d)` +
		`(?:[._](\d{3})\b|[._](\d{3})_)?(?:(Z|_?UTC|\(UTC\))(?:[^a-zA-Z]|$)|(\(?[-+])(0\d|1[0-4]):?(00|30|45)(?:\D|$)|\D|$)`)
	// soundTrap matches a serial number, and a date with two digits for the year.
	soundTrap = regexp.MustCompile(`^\d+\.(\d{12})\.`)
)

// StartInName returns the start in a file's name, such as SITE_20240601_053000.wav,
// 2024-06-01T05-30-00Z.flac or a SoundTrap's 5678.240601053000.wav. It is zero if
// there is none. Of two, the first counts, and folders do not.
func StartInName(path string) (start time.Time, zoned bool) {
	const digits = "20060102150405"
	name := filepath.Base(path)
	if m := soundTrap.FindStringSubmatch(name); m != nil {
		start, _ = time.Parse(digits, "20"+m[1]) // zero on an error
		return start, false
	}
	m := stamp.FindStringSubmatch(name)
	if m == nil {
		return time.Time{}, false
	}
	start, err := time.Parse(digits, m[1]+m[2]+m[3]+m[5]+m[6]+m[7])
	if err != nil {
		return time.Time{}, false
	}
	millis, _ := strconv.Atoi(m[8] + m[9]) // 0 without them
	start = start.Add(time.Duration(millis) * time.Millisecond)
	// After a plain date and time, -0100 is more likely the hundredth file than a zone.
	if sign := m[11]; sign != "" && (sign != "-" || m[4] == "T") {
		offset, _ := time.ParseDuration(strings.TrimPrefix(sign, "(") + m[12] + "h" + m[13] + "m")
		return start.Add(-offset).In(time.FixedZone("", int(offset.Seconds()))), true
	}
	return start, m[10] != ""
}

// ErrSkippedTime reports a time of day that a change to daylight saving left out.
var ErrSkippedTime = errors.New("survey: the clocks skipped that time")

// slack is how far a recorder's stated start may be from the end of its last file.
const slack = 2 * time.Second

// Place puts the starts that are not yet Zoned in a zone, or in UTC if it is nil.
// It returns an error, or nil, for each recording.
//
// When clocks go back, an hour comes twice. A start within it is taken for the first
// time round, unless the recording would then overlap another, or only the second
// time round does it join one. A start that clocks skipped becomes zero, with [ErrSkippedTime].
func Place(recordings []Recording, zone *time.Location) []error {
	if zone == nil {
		zone = time.UTC
	}
	errs := make([]error, len(recordings))
	var twice []int
	for i, r := range recordings {
		if r.Zoned || r.Start.IsZero() {
			continue
		}
		switch at := moments(r.Start, zone); len(at) {
		case 0:
			errs[i] = fmt.Errorf("%w, %s, in %s", ErrSkippedTime, r.Start.Format(time.DateTime), zone)
			recordings[i].Start = time.Time{}
		case 1:
			recordings[i].Start, recordings[i].Zoned = at[0], true
		default:
			twice = append(twice, i)
		}
	}
	slices.SortStableFunc(twice, func(i, j int) int { return recordings[i].Start.Compare(recordings[j].Start) })
	for _, i := range twice {
		at, duration := moments(recordings[i].Start, zone), recordings[i].Duration
		best := Recording{at[0], true, duration}
		if second := (Recording{at[1], true, duration}); second.fit(recordings) > best.fit(recordings) {
			best = second
		}
		recordings[i] = best
	}
	return errs
}

// moments returns when the clocks of a zone showed the date and time of wall: never, once, or twice in order.
func moments(wall time.Time, zone *time.Location) (at []time.Time) {
	_, own := wall.Zone()
	wall = wall.Add(time.Duration(own) * time.Second)
	for _, side := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, offset := wall.Add(side).In(zone).Zone()
		t := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if _, then := t.Zone(); then == offset && !slices.ContainsFunc(at, t.Equal) {
			at = append(at, t)
		}
	}
	return at
}

// fit is −1 if r overlaps a recording that has been placed, else 1 if it joins one, else 0.
func (r Recording) fit(others []Recording) (fit int) {
	for _, o := range others {
		switch {
		case !o.Zoned:
		case r.overlaps(o):
			return -1
		case r.Start.Sub(o.end()).Abs() <= slack || o.Start.Sub(r.end()).Abs() <= slack:
			fit = 1
		}
	}
	return fit
}

// overlaps allows for starts that are rounded to a second, and for a sample rate that is a thousandth off.
func (r Recording) overlaps(o Recording) bool {
	if o.Start.Before(r.Start) {
		r, o = o, r
	}
	shared := min(r.end().Sub(o.Start), seconds(o.Duration))
	return shared > min(slack+seconds(r.Duration/1000), seconds(min(r.Duration, o.Duration)/2))
}

// Overlaps returns, for each recording, the index of an earlier one whose time it shares,
// as those of two recorders would, or −1. Those with −1 overlap none of each other.
func Overlaps(recordings []Recording) []int {
	order, clashes := make([]int, len(recordings)), slices.Repeat([]int{-1}, len(recordings))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return recordings[i].Start.Compare(recordings[j].Start) })
	last := -1
	for _, i := range order {
		switch r := recordings[i]; {
		case r.Start.IsZero():
		case last >= 0 && r.overlaps(recordings[last]):
			clashes[i] = last
		case last < 0 || r.end().After(recordings[last].end()):
			last = i
		}
	}
	return clashes
}
