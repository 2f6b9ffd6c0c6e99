package audio

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/spectro/spectro/spectral/wavio"
)

const cleanTable = "time,x,y\n0.00,1.5,-2\n0.25,0.125,1200.5\n0.50,-3,0\n0.75,0.5,7\n"

var tableSamples = [][]float32{{1.5, 0.125, -3, 0.5}, {-2, 1200.5, 0, 7}}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanTable) }
	for name, text := range map[string]string{
		"clean":          cleanTable,
		"semicolons":     with(",", ";"),
		"decimal commas": with(",", ";", "1200.5", "1.200,5", ".", ","),
		"tabs and CRLF":  with(",", "\t", "\n", "\r\n"),
		"blanks and CR":  with(",", "   ", "\n", "\r"),
		"quotes":         with(",1200.5", `,"1,200.5"`, "x", `"x"`, "-2", "−2"),
		"title":          "\ufeffRun 7, sensor 2\nRate,4\n\n" + with("-2\n", "-2\n\n,,\n"),
		"comments":       "# logger v2\n# " + with("7\n", "7\n# end"),
		"units":          with("y\n", "y\nms,g,-\n", "0.00", "0", "0.25", "250", "0.50", "500", "0.75", "750"),
		"pandas":         with("time", ",time", "0.00", "0,0", "0.25", "1,.25", "0.50", "2,.5", "0.75", "3,.75"),
		"remarks":        with("y\n", "y,remark\n", "\n", ",fine\n"),
		"times of day":   with("0.00", "23:59:59.50", "0.25", "23:59:59.75", "0.50", "00:00:00", "0.75", "00:00:00.25"),
		"either date":    with("0.00", "01/02/2024 1:00:00", "0.25", "01/02/2024 1:00:00.25", "0.50", "01/02/2024 1:00:00.5", "0.75", "01/02/2024 1:00:00.75"),
		"UTF-16":         must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanTable)),
	} {
		bothWays(t, name, []byte(text), Config{}, func(t *testing.T, r *Reader) {
			holds(t, r, tableSamples, 0)
			if info := r.Info(); info.Rate != 4 || !slices.Equal(info.Labels, []string{"x", "y"}) || !info.Start.IsZero() {
				t.Errorf("got %+v", info)
			}
		})
	}
}

func TestTablesWithoutTimes(t *testing.T) {
	for text, want := range map[string][][]float32{
		"3,4\n1,2\n5,6":           {{3, 1, 5}, {4, 2, 6}},
		"0,5\n-0,25\n1\n1,5":      {{0.5, -0.25, 1, 1.5}},
		"level\n3,5\n1,5\n2,5\n":  {{3.5, 1.5, 2.5}},
		"0,1\n0.5,0.25\n-0.5,1.0": {{0.5, -0.5}, {0.25, 1}},
	} {
		holds(t, must(NewReader(strings.NewReader(text), Config{Rate: 2})), want, 0)
		_, err := NewReader(strings.NewReader(text), Config{})
		wantError(t, err, ErrNoRate, "no column of times")
	}
	holds(t, must(NewReader(strings.NewReader(cleanTable+"1.00,3"), Config{})), tableSamples, 0, wavio.Truncated)
}

func TestRatesFromRoundedTimes(t *testing.T) {
	start := time.Date(2024, 6, 1, 5, 30, 0, 0, time.FixedZone("", 7200))
	for _, c := range []struct {
		rate  float64
		rows  int
		dated bool
		cell  func(seconds float64) string
	}{
		{44100, 70_000, false, func(s float64) string { return fmt.Sprintf("%.6f", s) }}, // more than memory holds
		{400, 300, true, func(s float64) string { return fmt.Sprintf("%.0f", 1e3*(float64(start.Unix())+s)) }},
		{1.0 / 900, 50, true, func(s float64) string { return start.Add(time.Duration(s+0.5) * time.Second).Format(time.RFC3339) }},
	} {
		text := []byte("t,v\n")
		for i := range c.rows {
			text = fmt.Appendf(text, "%s,%d\n", c.cell(float64(i)/c.rate), i%5)
		}
		r := must(NewReader(bytes.NewReader(text), Config{}))
		x := rest(t, r)[0]
		if info := r.Info(); info.Rate != c.rate || len(x) != c.rows || x[c.rows-1] != 4 || c.dated != (info.Zoned && info.Start.Equal(start)) {
			t.Errorf("got %+v, want %v Hz", info, c.rate)
		}
		check(t, r.Close())
	}
}

func TestBadTables(t *testing.T) {
	for phrase, text := range map[string]string{
		`line 3: "n/a" in column "x"`:     strings.Replace(cleanTable, "0.125", "n/a", 1),
		`line 2: "" in column "time"`:     strings.Replace(cleanTable, "0.00", "", 1),
		`line 6: "Total"`:                 cleanTable + "Total,1,2\n",
		"line 4 has 2 cells":              strings.Replace(cleanTable, "-3,", "", 1),
		"line 6 is 0.75 s after":          cleanTable + "1.50,1,1\n1.75,1,1\n",
		`line 2: "1,234" may be`:          "t;x\n0;1,234\n1;2,345\n2;3\n",
		"seconds or a spreadsheet's days": "Timestamp,x\n45444.25,1\n45444.5,2\n",
	} {
		_, err := NewReader(strings.NewReader(text), Config{})
		wantError(t, err, nil, phrase)
	}
}
