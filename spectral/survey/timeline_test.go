package survey

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

func addTrack(t *testing.T, line *Timeline, track Track, x []float32, chunkLen int) {
	t.Helper()
	s := must(line.NewStream(track))
	for chunk := range slices.Chunk(x, chunkLen) {
		check(t, s.Push(t.Context(), chunk))
	}
	check(t, s.Flush(t.Context()))
}

func column(line *Timeline, i int) []float32 { return must(line.Levels(nil, 0, i, i+1)) }

func isNaN(v float32) bool { return v != v }

func TestTimelineLevelsAndGaps(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		line := must(NewTimeline(dev, TimelineConfig{Rate: 16000, N: 256, Resolution: 1}))
		defer line.Close()
		addTrack(t, line, Track{Offset: 4.5, Rate: 8000}, tone(8000, 1.5, 1000, 0.01), 5000)
		addTrack(t, line, Track{Rate: 16000}, tone(16000, 2, 1000, 0.1), 1<<20)
		addTrack(t, line, Track{Offset: 4, Rate: 16000}, tone(16000, 0.25, 1000, 0.02), 1<<20)
		if line.Columns() != 6 || line.Frequencies()[16] != 1000 {
			t.Fatalf("%d columns, and bin 16 at %g Hz", line.Columns(), line.Frequencies()[16])
		}
		// Column 4 is the mean, by time, of two recordings.
		for i, want := range []float64{-20, -20, math.NaN(), math.NaN(), 10 * math.Log10((0.25*4e-4+0.5*1e-4)/0.75), -40} {
			levels := column(line, i)
			if math.IsNaN(want) {
				if slices.ContainsFunc(levels, func(v float32) bool { return !isNaN(v) }) {
					t.Errorf("the gap in column %d has levels", i)
				}
				continue
			}
			near(t, fmt.Sprint("column ", i), float64(levels[16]), want, 0.01)
			if unheard := slices.IndexFunc(levels, isNaN); i == 5 && unheard != 65 || i != 5 && unheard >= 0 {
				t.Errorf("column %d is NaN from bin %d", i, unheard)
			}
		}
	})
}

func TestNoiseReadsTheSameAtAnyRate(t *testing.T) {
	line := must(NewTimeline(nil, TimelineConfig{Rate: 48000, Resolution: 5}))
	for i, rate := range []float64{48000, 44100, 22050} {
		addTrack(t, line, Track{Offset: 5 * float64(i), Rate: rate}, noise(1, 5*int(rate), 0.01*math.Sqrt(rate/48000)), 1<<16)
		// A bin holds 1.5 times its width of the noise, and a full-scale sine has a power of a half.
		near(t, fmt.Sprint("noise at ", rate), float64(mean(column(line, i)[10:200])), 10*math.Log10(2*1e-4*1.5/512), 0.15)
	}
}

func TestMaxKeepsABriefCall(t *testing.T) {
	x := make([]float32, 10*rate)
	addChirp(x, rate, 3, 0.1, 2000, 2000, 0.5)
	line := must(NewTimeline(nil, TimelineConfig{Rate: rate, Resolution: 10, N: 256, Max: true}))
	addTrack(t, line, Track{Rate: rate}, x, 999)
	near(t, "the call", float64(column(line, 0)[32]), 20*math.Log10(0.5), 0.01)
}

func TestColumnsShorterThanAFrameHaveNoGaps(t *testing.T) {
	line := must(NewTimeline(nil, TimelineConfig{Rate: rate, Resolution: 0.004}))
	addTrack(t, line, Track{Rate: rate}, tone(rate, 0.2, 1000, 1), 100)
	for i := range 50 {
		near(t, fmt.Sprint("column ", i, " of ", line.Columns()), float64(column(line, i)[64]), 0, 0.01)
	}
}

func TestPartsMergeIntoTheWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	defer func(n int) { heldBytes = n }(heldBytes)
	heldBytes = 1000
	cfg := TimelineConfig{Start: time.Date(2024, 6, 1, 5, 0, 0, 0, time.FixedZone("", 7200)), Rate: rate, N: 64, Resolution: 0.25}
	save := func(name string, cfg TimelineConfig, part, parts int) *Timeline {
		line := must(NewTimeline(nil, cfg))
		t.Cleanup(func() { check(t, line.Close()) })
		for i := part - 1; i < 30; i += parts {
			addTrack(t, line, Track{Offset: 0.11 * float64(i), Rate: rate}, noise(uint64(i), rate/10, 0.1), rate)
		}
		var b bytes.Buffer
		check(t, errors.Join(line.Save(&b, TimelineInfo{Part: part, Parts: parts, Title: "wood"}), os.WriteFile(name, b.Bytes(), 0o666)))
		return line
	}
	whole := save("whole", cfg, 1, 1)
	save("a", cfg, 1, 2)
	save("b", cfg, 2, 2)
	cfg.Max = true
	save("other", cfg, 2, 2)
	merged, info, err := LoadTimeline("b", "a")
	check(t, err)
	defer merged.Close()
	var got, want spectral.Grid
	edges := spectral.AxisLog.Edges(100, 8000, 20)
	check(t, errors.Join(merged.Grid(&got, 0, 5, edges), whole.Grid(&want, 0, 5, edges)))
	if !reflect.DeepEqual(got, want) || info.Title != "wood" || !merged.Config().Start.Equal(cfg.Start) {
		t.Errorf("merged %+v with the info %+v, want %+v", got, info, want)
	}
	damaged := must(os.ReadFile("b"))
	damaged[len(damaged)/2] ^= 1
	check(t, errors.Join(os.WriteFile("damaged", damaged, 0o666), os.WriteFile("cut", damaged[:500], 0o666)))
	for names, phrase := range map[string]string{
		"a": "part 2 of 2 is missing", "a a b": "same part", "a other": "other settings", "a damaged": "not a saved", "a cut": "not a saved", "": "no file",
	} {
		if _, _, err := LoadTimeline(strings.Fields(names)...); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: got %v, want %q", names, err, phrase)
		}
	}
}

func TestBadTimelines(t *testing.T) {
	for _, cfg := range []TimelineConfig{{}, {Rate: 1, N: 2}, {Rate: 1, Duration: -1}, {Rate: 1, Resolution: 0.1}, {Rate: 1, Duration: 1e9, Resolution: 1}} {
		if _, err := NewTimeline(nil, cfg); err == nil {
			t.Errorf("%+v was accepted", cfg)
		}
	}
	line := must(NewTimeline(nil, TimelineConfig{Rate: rate}))
	for _, track := range []Track{{}, {Rate: 2 * rate}, {Rate: rate, Channel: 1}, {Rate: rate, Offset: -1}, {Rate: rate, Offset: 1e12}} {
		if _, err := line.NewStream(track); err == nil {
			t.Errorf("%+v was accepted", track)
		}
	}
	for x, want := range map[*[]float32]error{new(noise(1, 10, 1)): spectral.ErrTooShort, new(noise(1, 2000, 1e25)): errOverflow} {
		s := must(line.NewStream(Track{Rate: rate}))
		if err := errors.Join(s.Push(t.Context(), *x), s.Flush(t.Context())); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestRelative(t *testing.T) {
	nan := float32(math.NaN())
	g := spectral.Grid{Columns: 4, Rows: 2, Cells: []float32{-60, -10, nan, nan, -58, -10, -30, -10}}
	backgrounds := Relative(&g)
	if got := fmt.Sprint(backgrounds, g.Cells); got != "[-58 -10] [-2 0 NaN NaN 0 0 28 0]" {
		t.Errorf("got %s", got)
	}
}
