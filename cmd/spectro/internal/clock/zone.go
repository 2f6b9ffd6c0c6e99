// Package clock puts recordings on a clock: their starts, time zones, and their order.
package clock

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zones of their own

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/spectral/survey"
)

// A Zone is the --timezone flag.
type Zone struct{ location *time.Location } // nil unless given

// AddFlag adds --timezone.
func (z *Zone) AddFlag(cmd *cobra.Command) {
	cmd.Flags().Func("timezone", "`zone` of starts that name none, and to show times in, as Europe/Berlin, +02:00 or local (default UTC, or a recording's own)", z.Set)
	flags.Group(cmd, flags.Input, "timezone")
}

var offsetPattern = regexp.MustCompile(`^(?:utc|gmt)? *([-+])(\d\d?)(?::?([0-5]\d))?$`)

// Set takes a zone's name in any case, an offset from UTC, or "local".
func (z *Zone) Set(s string) error {
	s = strings.TrimSpace(s)
	lower := strings.Replace(strings.ToLower(s), "−", "-", 1)
	if m := offsetPattern.FindStringSubmatch(lower); m != nil {
		offset, _ := time.ParseDuration(m[1] + m[2] + "h" + cmp.Or(m[3], "0") + "m") // the pattern is one
		if offset.Abs() <= 14*time.Hour {
			z.location = time.FixedZone("", int(offset.Seconds()))
			return nil
		}
	}
	words := regexp.MustCompile(`(^|[/_-])[a-z]`)
	for _, name := range []string{s, words.ReplaceAllStringFunc(strings.ReplaceAll(lower, " ", "_"), strings.ToUpper), strings.ToUpper(s)} {
		if location, err := time.LoadLocation(name); err == nil && name != "" {
			z.location = location
			return nil
		}
	}
	return errors.New("want a zone such as Europe/Berlin, an offset such as +02:00, UTC or local")
}

// Name returns what Set takes to give the same zone, or "" for none or a fixed offset.
func (z Zone) Name() string {
	if z.location == nil {
		return ""
	}
	return z.location.String()
}

// Given reports whether there was a --timezone.
func (z Zone) Given() bool { return z.location != nil }

// Show returns t in the zone, if one was given.
func (z Zone) Show(t time.Time) time.Time {
	if z.location == nil || t.IsZero() {
		return t
	}
	return t.In(z.location)
}

// ErrNoStart is the error of a recording that cannot be put on a clock.
var ErrNoStart = errors.New("its start is not known; want GUANO, bext or AudioMoth tags, or a name such as SITE_20240601_053000")

// Start returns the moment of a file's first frame, whatever part of it is selected.
func (z Zone) Start(in *input.Input) (time.Time, error) {
	entries := []Entry{describe(in)}
	z.place(entries)
	return entries[0].Start, entries[0].Err
}

// place turns what the entries' clocks showed into moments.
func (z Zone) place(entries []Entry) {
	recordings := make([]survey.Recording, len(entries))
	for i, e := range entries {
		recordings[i] = e.Recording
	}
	for i, err := range survey.Place(recordings, z.location) {
		e := &entries[i]
		if e.Recording = recordings[i]; err != nil {
			e.Err = fmt.Errorf("%w; if the recorder ignores daylight saving, give --timezone as an offset, such as +01:00", console.Plainly(err))
		} else if e.Start.IsZero() {
			e.Err = cmp.Or(e.Err, ErrNoStart)
		}
		e.Start = z.Show(e.Start)
	}
}

// Text returns the start of the selected part for people and programs to read: RFC 3339, but without
// an offset if neither the file nor --timezone gives one. It is "" if the start is unknown.
func (z Zone) Text(in *input.Input) (string, error) {
	start, err := z.Start(in)
	if errors.Is(err, ErrNoStart) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	layout := "2006-01-02T15:04:05.999999"
	if _, zoned := in.StatedStart(); zoned || z.location != nil {
		layout += "Z07:00"
	}
	return start.Add(Seconds(in.Start)).Format(layout), nil
}

// Seconds returns that many.
func Seconds(s float64) time.Duration { return time.Duration(math.Round(s * 1e9)) }
