package survey

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestNamesStayText(t *testing.T) {
	events := []Event{{Start: 1.5, End: 2, Low: 1000, High: 2000.25, Peak: -20}}
	for path, want := range map[string]string{
		"a.wav": "a.wav", "20240601.wav": "20240601.wav", "=1+1.wav": "./=1+1.wav", "-a.wav": "./-a.wav", "@a": "./@a",
		"+a.wav": "./+a.wav", "1.5": "./1.5", "a,\"b\"\n.wav": "a,\"b\"\n.wav",
	} {
		var b strings.Builder
		check(t, must(NewTableWriter(&b, TableConfig{Format: CSV})).Write(Source{Path: path}, events))
		if rows := must(csv.NewReader(strings.NewReader(b.String())).ReadAll()); len(rows) != 2 || rows[1][0] != want {
			t.Errorf("%q: got %q", path, rows)
		}
	}
}

func TestRavenPartsJoin(t *testing.T) {
	var b strings.Builder
	start := time.Date(2024, 6, 1, 5, 30, 0, 0, time.FixedZone("", 7200))
	for part, name := range []string{"a.wav", "=b\t.wav"} {
		w := must(NewTableWriter(&b, TableConfig{Part: part + 1, Parts: 2}))
		check(t, w.Write(Source{name, start, 60 * float64(part)}, []Event{{Start: 1.5, End: 2}, {Start: 3, End: 4, Channel: 1}}))
	}
	var got []string
	for line := range strings.Lines(b.String()) {
		f := strings.Split(line, "\t")
		got = append(got, fmt.Sprint(len(f), " ", strings.Join([]string{f[0], f[2], f[3], f[7], f[9], f[12]}, "|")))
	}
	want := []string{
		"14 Selection|Channel|Begin Time (s)|Begin File|File Offset (s)|Clock",
		"14 1|1|1.500000|a.wav|1.500000|2024-06-01T05:30:01.500+02:00",
		"14 3|2|3.000000|a.wav|3.000000|2024-06-01T05:30:03.000+02:00",
		`14 2|1|61.500000|./=b\t.wav|1.500000|2024-06-01T05:30:01.500+02:00`,
		`14 4|2|63.000000|./=b\t.wav|3.000000|2024-06-01T05:30:03.000+02:00`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
