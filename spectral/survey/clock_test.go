package survey

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func TestStartInName(t *testing.T) {
	for name, want := range map[string]string{
		"card/SITE_20240601_053000.wav":       "05:30:00",
		"20240601_053000T.WAV":                "05:30:00",
		"S4A01234_0+1_20240601$053000.wav":    "05:30:00",
		"BAT_20240601_053000_250.wav":         "05:30:00.25",
		"SITE_20240601_053000_000012.345.wav": "05:30:00",
		"SITE_20240601_053000-0100.wav":       "05:30:00",
		"2024-06-01 05.30.00.flac":            "05:30:00",
		"20240601053000-20240601063000.mp3":   "05:30:00",
		"5678.240601053000.wav":               "05:30:00",
		"SDR_20240601_053000Z_7100kHz.wav":    "05:30:00Z",
		"20240601_053000_UTC.wav":             "05:30:00Z",
		"20240601_053000Zoo.wav":              "05:30:00",
		"2024-06-01T05:30:00+02:00.wav":       "05:30:00+02:00",
		"20240601T053000-0330.wav":            "05:30:00-03:30",
		"Swift_20240601_053000(-0400).wav":    "05:30:00-04:00",
		"20240601_053000/take1.wav":           "",
		"20241301_053000.wav":                 "",
		"120240601_053000.wav":                "",
		"20240601_0530001.wav":                "",
	} {
		start, zoned := StartInName(name)
		got := strings.TrimPrefix(start.Format(time.RFC3339Nano), "2024-06-01T")
		if !zoned {
			got = strings.TrimSuffix(got, "Z")
		}
		if start.IsZero() {
			got = ""
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestDaylightSavingNeitherDoublesNorDropsAnHour(t *testing.T) {
	berlin := must(time.LoadLocation("Europe/Berlin"))
	for _, night := range []string{"2024-03-30T23:10:00Z", "2024-10-26T23:10:00Z"} {
		for _, length := range []time.Duration{7 * time.Minute, 25 * time.Minute, time.Hour} {
			var recordings []Recording
			first := must(time.Parse(time.RFC3339, night))
			for at := time.Duration(0); at < 4*time.Hour; at += length {
				wall := must(time.Parse(time.DateTime, first.Add(at).In(berlin).Format(time.DateTime)))
				recordings = append(recordings, Recording{Start: wall, Duration: length.Seconds()})
			}
			check(t, errors.Join(Place(recordings, berlin)...))
			for i, r := range recordings {
				if want := first.Add(time.Duration(i) * length); !r.Start.Equal(want) {
					t.Errorf("files of %v: one starts at %v, want %v", length, r.Start, want.In(berlin))
				}
			}
		}
	}
	skipped := []Recording{{Start: time.Date(2024, 3, 31, 2, 30, 0, 0, time.UTC)}}
	if err := Place(skipped, berlin)[0]; !errors.Is(err, ErrSkippedTime) || !skipped[0].Start.IsZero() {
		t.Errorf("got %v and %v", skipped[0].Start, err)
	}
}

func TestOverlaps(t *testing.T) {
	at := func(start, duration float64) Recording {
		return Recording{time.Unix(1e9, 0).Add(seconds(start)), true, duration}
	}
	got := Overlaps([]Recording{at(60, 60), at(0, 60.9), at(90, 60), {}, at(120, 1), at(120, 1), at(100, 5)})
	if want := []int{-1, -1, 0, -1, -1, 4, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
