package audio

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/wavio"
)

// A table is parsed whole when it is opened, since its rate rests on all its times and a
// bad cell should stop work before it starts. The values wait in a temporary file.
type table struct {
	owner *Reader
	csvLayout
	columns []int // that are channels
	timeAt  int   // the column of times, or -1
	times   *timeColumn
	named   bool // that column's name or form says that it is one

	values, stamps overflow // the rows, and each one's time and line
	rows           int64
	last           float64 // time
}

// An overflow holds bytes in memory, and moves them to a temporary file when they are many.
type overflow struct {
	held []byte
	file *os.File
	size int64
}

func (o *overflow) add(r *Reader, x float64) (err error) {
	const mostHeld = 1 << 20
	if o.held = binary.LittleEndian.AppendUint64(o.held, math.Float64bits(x)); len(o.held) < mostHeld {
		return nil
	}
	if o.file == nil {
		if o.file, err = r.temporary(); err != nil {
			return err
		}
		_ = os.Remove(o.file.Name()) // where an open file can be
	}
	return o.flush()
}

func (o *overflow) flush() error {
	n, err := o.file.Write(o.held)
	if o.held, o.size = o.held[:0], o.size+int64(n); err != nil {
		return fmt.Errorf("audio: %w", err)
	}
	return nil
}

func (o *overflow) source() *source.Source {
	if o.file == nil {
		return source.New(bytes.NewReader(o.held))
	}
	err := o.flush()
	s := source.New(io.NewSectionReader(o.file, 0, o.size))
	s.Err = cmp.Or(s.Err, err)
	return s
}

// scanLines splits at any kind of line ending, which it leaves on the line.
func scanLines(b []byte, atEOF bool) (int, []byte, error) {
	n := bytes.IndexAny(b, "\r\n") + 1
	switch {
	case n > 0 && n < len(b) && b[n-1] == '\r' && b[n] == '\n':
		n++
	case n > 0 && (n < len(b) || b[n-1] == '\n'):
	case atEOF && len(b) > 0:
		n = len(b)
	default:
		return 0, nil, nil
	}
	return n, b[:n], nil
}

func (r *Reader) openCSV(s *source.Source) error {
	const sampleLines, sampleBytes, longestLine = 200, 256 << 10, 1 << 20
	s.Unmark()
	head := string(s.Peek(24))
	in := bufio.NewScanner(transform.NewReader(s, unicode.BOMOverride(transform.Nop)))
	in.Buffer(make([]byte, 64<<10), longestLine)
	in.Split(scanLines)
	var lines []string
	for size := 0; len(lines) < sampleLines && size < sampleBytes && in.Scan(); size += len(in.Bytes()) {
		lines = append(lines, in.Text())
	}
	layout, ok := readLayout(lines)
	if !ok && !utf8.ValidString(head) {
		return failure(ErrUnknown, "it starts with %q", head[:min(len(head), 12)]) // bytes near 128 are also samples
	} else if !ok {
		return invalid("this is text with no rows of numbers: it starts with %q", head)
	}
	t := &table{owner: r, csvLayout: layout}
	if cell, line := t.chooseDecimalMark(lines); cell != "" {
		return invalid("line %d: %q may be a fraction or thousands; save the table with no thousands separators, and commas between cells", line, cell)
	}
	if err := t.chooseColumns(lines); err != nil {
		return err
	}
	var cells []string
	for i := t.first; i < len(lines) || in.Scan(); i++ {
		line := in.Text()
		if i < len(lines) {
			line = lines[i]
		}
		cells = t.split(cells, line)
		if err := t.row(cells, i+1, strings.ContainsAny(line[len(line)-1:], "\r\n")); err != nil {
			return err
		}
	}
	if errors.Is(in.Err(), bufio.ErrTooLong) {
		return invalid("a line is longer than %d MiB; want a row for each frame", longestLine>>20)
	} else if s.Shrunk {
		r.warn(wavio.Truncated, "the file became shorter while it was read")
	}
	return t.finish()
}

// chooseColumns finds the times, and leaves out text and a column that only counts the rows.
func (t *table) chooseColumns(lines []string) (err error) {
	var rows [][]string
	for _, line := range lines[t.first:] {
		if cells := t.split(nil, line); len(cells) >= len(t.numeric) {
			rows = append(rows, cells)
		}
	}
	// rises reports whether a column does so all through the first rows, and if by ones.
	rises := func(c int) (always, byOnes bool) {
		always, byOnes = len(rows) > 2, true
		for i := 1; i < len(rows); i++ {
			x, okX := t.number(rows[i-1][c])
			y, okY := t.number(rows[i][c])
			always, byOnes = always && (!okX || !okY || y > x), byOnes && (!okX || !okY || y == x+1)
		}
		return always, always && byOnes
	}
	t.timeAt = -1
	for c, name := range t.names {
		_, isNumber := t.number(rows[0][c])
		always, byOnes := rises(c)
		isTime := !isNumber && isValue(rows[0][c]) || timeName.MatchString(name) && (always || c == 0)
		several := slices.Contains(t.numeric[c+1:], true) || len(t.columns) > 0
		switch {
		case !t.numeric[c]:
			t.owner.note("the column %s holds text, and is left out", t.title(c))
		case several && byOnes && !isTime && (name == "" && c == 0 || indexName.MatchString(name)):
			t.owner.note("the column %s only counts the rows, and is left out", t.title(c))
		case several && isTime && t.timeAt >= 0:
			// Of a date and a time of day, the second is the finer.
			if t.named && rows[0][t.timeAt] == rows[min(1, len(rows)-1)][t.timeAt] {
				t.timeAt = c
			}
		case several && (isTime || always && t.timeAt < 0 && len(t.columns) == 0 && t.owner.cfg.Rate == 0):
			t.timeAt, t.named = c, isTime
		case several && always && t.timeAt < 0 && len(t.columns) == 0 && name == "":
			return invalid("its first column only rises, and may be times or a channel; name the columns in a first line, such as time,x")
		default:
			t.columns = append(t.columns, c)
		}
	}
	if len(t.columns) == 0 || len(t.columns) > wavio.MaxChannels {
		return invalid("the table has %d columns of samples; want 1 to %d, and a row for each frame", len(t.columns), wavio.MaxChannels)
	}
	if t.timeAt >= 0 {
		// A given rate makes the times' unit no matter.
		if t.times, err = newTimeColumn(&t.csvLayout, t.timeAt, rows[0][t.timeAt]); t.owner.cfg.Rate == 0 {
			return err
		}
	} else if t.owner.cfg.Rate == 0 {
		return failure(ErrNoRate, "the table has no column of times")
	}
	return nil
}

func (t *table) title(c int) string {
	if t.names[c] == "" {
		return fmt.Sprint(c + 1)
	}
	return fmt.Sprintf("%.40q", t.names[c])
}

// row takes the cells of a line, which is whole if it has its line ending.
func (t *table) row(cells []string, line int, whole bool) error {
	r := t.owner
	switch need := max(t.columns[len(t.columns)-1], t.timeAt) + 1; {
	case len(cells) == 0:
		return nil
	case len(cells) < need && !whole:
		r.warn(wavio.Truncated, "the table is cut short inside line %d, which was not read", line)
		return nil
	case len(cells) < need || len(cells) > len(t.numeric):
		return invalid("line %d has %d cells, starting with %.40q, where the others have %d", line, len(cells), cells[0], len(t.numeric))
	}
	if t.times != nil {
		var ok bool
		if t.last, ok = t.times.read(cells[t.timeAt]); !ok && len(cells) == len(t.names) && slices.Equal(cells, t.names) {
			return nil // the names again, where tables were joined
		} else if !ok {
			return invalid("line %d: %.40q in column %s is not a time", line, cells[t.timeAt], t.title(t.timeAt))
		}
		if err := cmp.Or(t.stamps.add(r, t.last), t.stamps.add(r, float64(line))); err != nil {
			return err
		}
	}
	for _, c := range t.columns {
		x, ok := t.number(cells[c])
		if !ok {
			return invalid("line %d: %.40q in column %s is not a number", line, cells[c], t.title(c))
		}
		if err := t.values.add(r, x); err != nil {
			return err
		}
	}
	t.rows++
	return nil
}

func (t *table) finish() (err error) {
	r := t.owner
	r.info = Info{Container: "CSV", Rate: r.cfg.Rate, Channels: len(t.columns)}
	if r.info.Rate == 0 {
		if r.info.Rate, err = t.rate(); err != nil {
			return err
		}
	}
	if t.times != nil && t.times.start.Year() > 1 {
		r.metadata.SetStart(t.times.start.Round(time.Microsecond), t.times.zoned)
	}
	if slices.ContainsFunc(t.columns, func(c int) bool { return t.names[c] != "" }) {
		var clean wavio.Metadata // makes any bytes text
		for _, c := range t.columns {
			clean.Set("name", t.names[c])
			r.info.Labels = append(r.info.Labels, cmp.Or(clean.Get("name"), fmt.Sprint("Column ", c+1)))
		}
	}
	err = r.startSamples(t.values.source(), pcm.New(pcm.Float, 8, false), t.rows)
	r.info.Encoding, r.info.Bits = "csv", 0
	return err
}

// rate checks that the times are evenly spaced, but for their rounding and a little jitter.
func (t *table) rate() (float64, error) {
	period := t.last / float64(t.rows-1)
	if t.rows < 2 {
		return 0, failure(ErrNoRate, "the table has only one row")
	}
	// The step that is furthest from the mean, and the time that is furthest from an even clock's.
	var worstStep, worstTime struct{ off, value, line float64 }
	s, before := t.stamps.source(), 0.0
	for i := range t.rows {
		b := s.Take(16)
		if len(b) < 16 {
			return 0, fmt.Errorf("audio: %w", cmp.Or(s.Err, io.ErrUnexpectedEOF))
		}
		at, line := math.Float64frombits(binary.LittleEndian.Uint64(b)), math.Float64frombits(binary.LittleEndian.Uint64(b[8:]))
		if off := math.Abs(at - before - period); i > 0 && off > worstStep.off {
			worstStep.off, worstStep.value, worstStep.line = off, at-before, line
		}
		if off := math.Abs(at - float64(i)*period); off > worstTime.off {
			worstTime.off, worstTime.value, worstTime.line = off, at, line
		}
		before = at
	}
	slack := period / 3
	if t.times.step < 0.8*period {
		slack = max(slack, 1.001*t.times.step)
	}
	switch {
	case !(period > 0) || worstStep.off > slack:
		return 0, failure(ErrNoRate, "the times in column %s are uneven: line %.0f is %.6g s after the row before, and the mean step is %.6g s",
			t.title(t.timeAt), worstStep.line, worstStep.value, period)
	case worstTime.off > max(slack, period/2):
		return 0, failure(ErrNoRate, "the times in column %s are uneven: line %.0f is %.3g steps from where an even clock would be",
			t.title(t.timeAt), worstTime.line, worstTime.off/period)
	case !t.named:
		t.owner.note("the column %s rises evenly, and is taken for the time", t.title(t.timeAt))
	}
	return simplestRate(1/period, 1e-12+2*worstTime.off/t.last), nil
}
