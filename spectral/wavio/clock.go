package wavio

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// audioMothStart matches the start of an AudioMoth's comment: the time and date, and the zone's sign, hours and minutes.
var audioMothStart = regexp.MustCompile(`^Recorded at (\d\d:\d\d:\d\d(?:\.\d+)? \d\d/\d\d/\d{4}) \(UTC(?:([+-]?)(\d\d?)(?::(\d\d))?)?\)`)

const (
	audioMothLayout = "15:04:05 02/01/2006"
	wallLayout      = "2006-01-02T15:04:05.999999"
	zoneLayout      = "Z07:00"
)

// Start returns the time of the first frame, from GUANO, an AudioMoth's comment,
// Broadcast Wave or a receiver's auxi chunk, or the zero time. Unless zoned, the
// source names no zone, and the result is what the recorder's clock showed, as if in UTC.
func (m *Metadata) Start() (t time.Time, zoned bool) {
	guano, zoned := parseTime(m.Get(keyGuanoStart))
	moth := m.audioMothStart()
	switch {
	case !guano.IsZero() && !zoned && !moth.IsZero():
		return inZone(guano, moth.Location()), true
	case !guano.IsZero():
		return guano, zoned
	case !moth.IsZero():
		return moth, true
	}
	if t = m.broadcastStart(); !t.IsZero() {
		return t, false
	}
	return parseTime(m.Get(keyIQStart))
}

// inZone returns the time at which a clock in zone shows what t's does.
func inZone(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}

// looseZone matches an offset as recorders write it: +2, -5:00, +0530.
var looseZone = regexp.MustCompile(`^(.{19}[.\d]*) ?([+-])(\d\d?):?(\d\d)?$`)

// parseTime reads ISO 8601, with a T or a space.
func parseTime(s string) (t time.Time, zoned bool) {
	zone := time.UTC
	if p := looseZone.FindStringSubmatch(s); p != nil {
		s, zone, zoned = p[1], fixedZone(p[2], p[3], p[4]), true
	} else {
		s, zoned = strings.CutSuffix(s, "Z")
	}
	t, err := time.ParseInLocation(wallLayout, strings.Replace(s, " ", "T", 1), zone)
	if err != nil {
		return time.Time{}, false
	}
	return t, zoned
}

func fixedZone(sign, hours, minutes string) *time.Location {
	h, _ := strconv.Atoi(hours) // digits, or absent
	m, _ := strconv.Atoi(minutes)
	switch offset := 3600*h + 60*m; {
	case offset == 0:
		return time.UTC
	case sign == "-":
		return time.FixedZone("", -offset)
	default:
		return time.FixedZone("", offset)
	}
}

func formatTime(t time.Time, zoned bool) string {
	if t = t.Round(time.Microsecond); zoned {
		return t.Format(wallLayout + zoneLayout)
	}
	return t.Format(wallLayout)
}

func (m *Metadata) audioMothStart() (t time.Time) {
	if p := audioMothStart.FindStringSubmatch(m.Get("comment")); p != nil {
		t, _ = time.ParseInLocation(audioMothLayout, p[1], fixedZone(p[2], p[3], p[4]))
	}
	return t
}

// broadcastStart reads bext's date and time, which may have any separators. The count of
// samples since midnight refines them if it agrees: editors put a place in a session there.
func (m *Metadata) broadcastStart() time.Time {
	digits := strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, m.Get(keyBextDate)+m.Get(keyBextTime))
	t, err := time.Parse("20060102150405", digits)
	if err != nil {
		return time.Time{}
	}
	if samples := m.number(keyBextSample); samples > 0 && samples < 2*86400*m.rate {
		if fine := t.Truncate(24 * time.Hour).Add(seconds(samples / m.rate)); fine.Sub(t).Abs() < 2*time.Second {
			return fine
		}
	}
	return t
}

func seconds(s float64) time.Duration { return time.Duration(math.Round(s * 1e9)) }

// SetStart makes t the time of the first frame in every tag that states one. If
// those cannot hold all of it, or there are none, it adds GUANO's Timestamp.
// Unless zoned, only what t's clock shows counts.
func (m *Metadata) SetStart(t time.Time, zoned bool) {
	if !zoned {
		t = inZone(t, time.UTC)
	}
	if old, oldZoned := m.Start(); oldZoned && zoned {
		m.move(t.Sub(old))
	} else if !old.IsZero() {
		m.move(inZone(t, time.UTC).Sub(inZone(old, time.UTC)))
	}
	m.ensureStart(t, zoned)
}

func (m *Metadata) ensureStart(t time.Time, zoned bool) {
	now, nowZoned := m.Start()
	if !zoned {
		now = inZone(now, time.UTC)
	}
	if now.Sub(t).Abs() > time.Microsecond || zoned && !nowZoned {
		m.Set(keyGuanoStart, formatTime(t, zoned))
	}
}

// Skip moves the start time on, for audio that starts so many seconds into the recording as it is stored.
func (m *Metadata) Skip(stored float64) {
	const century = 100 * 365 * 86400
	if stored == 0 || !(math.Abs(stored) < century) {
		return
	}
	start, zoned := m.Start()
	by := seconds(stored / m.TimeExpansion())
	if m.move(by); !start.IsZero() {
		m.ensureStart(start.Add(by), zoned)
	}
}

// move shifts each tag that states the start, on its own clock and to its own precision.
func (m *Metadata) move(by time.Duration) {
	for _, key := range []string{keyGuanoStart, keyIQStart} {
		if t, zoned := parseTime(m.Get(key)); !t.IsZero() {
			m.Set(key, formatTime(t.Add(by), zoned))
		}
	}
	if t := m.audioMothStart(); !t.IsZero() {
		comment := &m.Tags[m.index("comment")].Value
		at := audioMothStart.FindStringSubmatchIndex(*comment)
		*comment = (*comment)[:at[2]] + t.Add(by).Format(audioMothLayout) + (*comment)[at[3]:]
	}
	if t := m.broadcastStart(); !t.IsZero() {
		m.Set(keyBextDate, t.Add(by).Format(time.DateOnly))
		m.Set(keyBextTime, t.Add(by).Format(time.TimeOnly))
	}
	if samples := m.number(keyBextSample); samples > 0 && m.rate > 0 {
		day := 86400 * m.rate
		m.Set(keyBextSample, decimal(math.Mod(math.Mod(math.Round(samples+by.Seconds()*m.rate), day)+day, day)))
	}
}
