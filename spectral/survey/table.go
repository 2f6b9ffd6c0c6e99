package survey

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// A TableFormat is a kind of table of events.
type TableFormat int

// The formats.
const (
	// Raven is a selection table of Raven, with tabs between its columns.
	Raven TableFormat = iota
	// CSV has the columns file, start, end, low, high, peak and clock.
	CSV
)

// A Source is the recording that events are in.
type Source struct {
	Path  string
	Start time.Time // zero if it is unknown
	// Before is the total length of the recordings before it in the table. Raven
	// plays several files end to end, and counts time through them all.
	Before float64
}

// TableConfig describes a [TableWriter].
type TableConfig struct {
	Format TableFormat
	Unit   string // of the peaks, for Raven's header; "dBFS" if empty
	// Part of Parts, counted from 1, makes this a share of a table that is joined by
	// concatenation: only part 1 has the header, and no two number a selection alike.
	Part, Parts int
}

// Header returns the line of column names that starts a table.
func (c TableConfig) Header() string {
	if c.Format == CSV {
		return "file,start,end,low,high,peak,clock\n"
	}
	return "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\t" +
		"Begin File\tBegin Path\tFile Offset (s)\tPeak Freq (Hz)\tPeak Level (" + cmp.Or(c.Unit, "dBFS") + ")\tClock\tAnnotation\n"
}

// A TableWriter writes events as lines of a table. A spreadsheet takes no file's
// name in it for a formula. It serves one goroutine at a time.
type TableWriter struct {
	w      io.Writer
	cfg    TableConfig
	events int
}

// NewTableWriter starts a table in w.
func NewTableWriter(w io.Writer, cfg TableConfig) (*TableWriter, error) {
	cfg.Part, cfg.Parts = cmp.Or(cfg.Part, 1), cmp.Or(cfg.Parts, 1)
	if w == nil || cfg.Format != Raven && cfg.Format != CSV || cfg.Part < 1 || cfg.Part > cfg.Parts {
		return nil, fmt.Errorf("survey: part %d of %d in format %d; want a writer, a part from 1, and Raven or CSV", cfg.Part, cfg.Parts, cfg.Format)
	}
	if cfg.Part == 1 {
		if _, err := io.WriteString(w, cfg.Header()); err != nil {
			return nil, err
		}
	}
	return &TableWriter{w: w, cfg: cfg}, nil
}

// clockLayout is RFC 3339 to the millisecond.
const clockLayout = "2006-01-02T15:04:05.000Z07:00"

// Write appends the events of one recording.
func (t *TableWriter) Write(from Source, events []Event) (err error) {
	if t.w == nil {
		return errZero
	}
	name, path := csvField(from.Path), ""
	if t.cfg.Format == Raven {
		if path, err = filepath.Abs(from.Path); err != nil {
			return err
		}
		name, path = ravenField(filepath.Base(path)), ravenField(path)
	}
	for _, e := range events {
		clock := ""
		if !from.Start.IsZero() {
			clock = from.Start.Add(seconds(e.Start)).Round(time.Millisecond).Format(clockLayout)
		}
		if t.cfg.Format == CSV {
			_, err = fmt.Fprintf(t.w, "%s,%.6f,%.6f,%s,%s,%.2f,%s\n", name, e.Start, e.End, hertz(e.Low), hertz(e.High), e.Peak, clock)
		} else {
			_, err = fmt.Fprintf(t.w, "%d\tSpectrogram 1\t%d\t%.6f\t%.6f\t%s\t%s\t%s\t%s\t%.6f\t%s\t%.2f\t%s\t\n",
				t.cfg.Part+t.events*t.cfg.Parts, e.Channel+1, from.Before+e.Start, from.Before+e.End, hertz(e.Low), hertz(e.High),
				name, path, e.Start, hertz(e.PeakFreq), e.Peak, clock)
		}
		if t.events++; err != nil {
			return err
		}
	}
	return nil
}

// hertz gives tenths, or four digits of a frequency as low as a sensor's.
func hertz(f float64) string {
	if math.Abs(f) < 100 {
		return strconv.FormatFloat(f, 'g', 4, 64)
	}
	return strconv.FormatFloat(f, 'f', 1, 64)
}

// asText puts ./ before a path that a spreadsheet could take for a formula, a number or a date. It names the same file.
func asText(path string) string {
	first, _ := utf8.DecodeRuneInString(path)
	named := strings.ContainsFunc(filepath.Ext(path), unicode.IsLetter)
	if unicode.IsLetter(first) || first == '.' || first == '_' || unicode.IsDigit(first) && named || filepath.IsAbs(path) {
		return path
	}
	return "./" + path
}

// csvField also quotes semicolons and tabs, at which some spreadsheets split.
func csvField(path string) string {
	if path = asText(path); strings.ContainsAny(path, ",;\"\t\r\n") {
		return `"` + strings.ReplaceAll(path, `"`, `""`) + `"`
	}
	return path
}

// ravenField spells out what would end a field, since Raven has no quotes.
func ravenField(path string) string {
	return strings.NewReplacer("\t", `\t`, "\r", `\r`, "\n", `\n`).Replace(asText(path))
}
