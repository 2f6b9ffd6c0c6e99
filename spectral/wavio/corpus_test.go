package wavio

import (
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// TestCorpus checks files from real recorders and other projects, which cannot be
// shipped. SPECTRO_WAV_CORPUS names their folder. Its expected.tsv has a header line,
// and for each file its path, outcome (read, read-with-warning or refuse), rate,
// channels, frames, first channel's RMS, peak, and sum of x[c][i]·cos(0.001·i + c).
func TestCorpus(t *testing.T) {
	dir := os.Getenv("SPECTRO_WAV_CORPUS")
	if dir == "" {
		t.Skip("SPECTRO_WAV_CORPUS is not set")
	}
	table := must(os.ReadFile(filepath.Join(dir, "expected.tsv")))
	rows := map[string][]string{}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		row := strings.Split(line, "\t")
		rows[row[0]] = row[1:]
	}
	// The table is for a reader without FLAC.
	rows["made/really-flac.wav"] = rows["made/s16-stereo-sox.wav"]

	for name, row := range rows {
		bothWays(t, name, must(os.ReadFile(filepath.Join(dir, name))), func(t *testing.T, r io.Reader) {
			a, err := ReadAll(r)
			if row[0] == "refuse" {
				if !errors.Is(err, ErrInvalid) && !errors.Is(err, ErrUnsupported) {
					t.Fatalf("got %v, want a refusal", err)
				}
				t.Log(err)
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			if (len(a.Warnings) > 0) != (row[0] == "read-with-warning") {
				t.Errorf("got warnings %q, want outcome %s", a.Warnings, row[0])
			}
			var squares, peak, checksum, magnitude float64
			for c, channel := range a.Channels {
				for i, v := range channel {
					x := float64(v)
					if c == 0 {
						squares += x * x / float64(len(channel))
					}
					peak = max(peak, math.Abs(x))
					checksum += x * math.Cos(0.001*float64(i)+float64(c))
					magnitude += x * x
				}
			}
			got := []float64{float64(a.Rate), float64(len(a.Channels)), float64(len(a.Channels[0])), math.Sqrt(squares), peak, checksum}
			// Rounding to float32 moves each sample by up to 2^-24 of itself, independently.
			const eps = 0x1p-23
			tolerance := []float64{0, 0, 0, eps * got[3], eps * peak, eps * math.Sqrt(magnitude)}
			for i, what := range []string{"rate", "channels", "frames", "rms", "peak", "checksum"} {
				if want := must(strconv.ParseFloat(row[i+1], 64)); math.Abs(got[i]-want) > tolerance[i] {
					t.Errorf("%s: got %v, want %v", what, got[i], want)
				}
			}
		})
	}
}
