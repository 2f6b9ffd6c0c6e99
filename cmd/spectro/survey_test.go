package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/spectro/spectro/spectral/wavio"
)

// saveCall writes two seconds of faint noise, with a tone of −20 dBFS from 1 to 1.25 s.
func saveCall(t *testing.T, path string, rate int, hz float64) {
	t.Helper()
	x := whiteNoise(2*rate, uint64(hz), 0.001)
	for i, v := range tone(rate/4, rate, hz, 0.1) {
		x[rate+i] += v
	}
	saveWAV(t, path, rate, x)
}

// saveCard writes recordings at 0, 2, 10 and 12 s after half past five, the third at half the rate.
func saveCard(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for i, second := range []string{"00", "02", "10", "12"} {
		saveCall(t, "card/WOOD_20240601_0530"+second+".wav", []int{16000, 16000, 8000, 16000}[i], 1000+500*float64(i))
	}
}

func runLine(t *testing.T, line string) outcome {
	t.Helper()
	return spectro(t, strings.Fields(line)...)
}

func TestTimeline(t *testing.T) {
	saveCard(t)
	levels := numbersOf(t, "timeline card --resolution 2 --nfft 256 --pool max", 7, 129)
	for column, bin := range []int{16, 24, -1, -1, -1, 32, 40} {
		row := levels[129*column:][:129]
		if gap := math.IsNaN(float64(row[0])); gap != (bin < 0) || !gap && math.Abs(float64(row[bin])+20) > 0.1 {
			t.Errorf("column %d is %v", column, row)
		}
		if column == 5 && !math.IsNaN(float64(row[65])) {
			t.Errorf("above its Nyquist frequency, a recording reads %v", row[65])
		}
	}
	if spl := numbersOf(t, "timeline card --resolution 2 --nfft 256 --pool max --calibration 120", 7, 129)[16]; math.Abs(float64(spl)-100) > 0.1 {
		t.Errorf("calibrated, the call reads %v", spl)
	}
	relative := numbersOf(t, "timeline card --resolution 2 --nfft 256 --fmin 1k --fmax 7k --relative", 7, 97)
	if noise, call := relative[96], relative[0]; math.Abs(float64(noise)) > 1 || call < 40 {
		t.Errorf("over their backgrounds, noise reads %v dB and a call %v", noise, call)
	}
	checkTexts(t, strings.Fields("timeline card --timezone europe/berlin"), "card", "4 recordings", "05:30:10", "1 Jun 2024, Europe/Berlin")
	runLine(t, "timeline card/.").succeeds(t)
	contents(t, "card.png")
	if lines := linesOf(t, "timeline card --resolution 2 --nfft 4"); strings.Join(lines[3], ",") != "4,NaN,NaN,NaN" {
		t.Errorf("got %q", lines)
	}
}

func TestSurveysOfIQHaveTrueFrequencies(t *testing.T) {
	t.Chdir(t.TempDir())
	i, q := whiteNoise(32000, 1, 0.001), whiteNoise(32000, 2, 0.001)
	for n := 16000; n < 20000; n++ {
		sin, cos := math.Sincos(-2 * math.Pi * float64(n) / 4)
		i[n], q[n] = i[n]+float32(0.1*cos), q[n]+float32(0.1*sin)
	}
	saveWAV(t, "a.wav", 16000, i, q)
	checkTexts(t, strings.Fields("timeline a.wav --center 7.1M"), "7.096", "7.104")
	lines := linesOf(t, "timeline a.wav --center 7.1M --nfft 16 --resolution 2 --pool max --fmin 7.096M --fmax 7.0965M")
	if level, _ := strconv.ParseFloat(lines[1][1], 64); lines[0][1] != "7096000" || math.Abs(level+20) > 0.3 {
		t.Errorf("got %q", lines)
	}
	if lines = linesOf(t, "detect a.wav --center 7.1M"); len(lines) != 2 || lines[1][3] > "7096000" || lines[1][4] < "7096000" || lines[1][4] > "7097" {
		t.Errorf("got %q", lines)
	}
}

func TestADutyCycleIsOneColumn(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := range 120 {
		if i != 60 {
			saveWAV(t, time.Unix(1717200000+600*int64(i), 0).UTC().Format("card/20060102_150405.wav"), 100, tone(100, 100, 10, 0.5))
		}
	}
	runLine(t, "timeline card --nfft 16 -o a.npy").says(t, exitDone, "a column is 600 s")
	shape, levels := loadNPY(t, "a.npy")
	if recorded := slices.DeleteFunc(levels, func(v float32) bool { return v != v }); shape[0] != 120 || len(recorded) != 119*9 {
		t.Errorf("the shape is %v, with %d values", shape, len(recorded))
	}
}

func TestTimelineNamesWhatItLeavesOut(t *testing.T) {
	saveCard(t)
	saveCall(t, "card/take.wav", 16000, 1000)
	saveCall(t, "card/ZOO_20240601_053010.wav", 16000, 1000)
	must(t, os.WriteFile("card/WOOD_20240601_053020.wav", []byte("broken"), 0o666))
	runLine(t, "timeline card --resolution 2 -o a.npy").says(t, exitFailed,
		"take.wav: its start is not known", "ZOO_20240601_053010.wav: it overlaps "+filepath.Join("card", "WOOD_20240601_053010.wav"), "053020.wav: ", "3 of 7 files failed")
	if shape, _ := loadNPY(t, "a.npy"); !slices.Equal(shape, []int{7, 513}) {
		t.Errorf("the shape is %v", shape)
	}
	checkTexts(t, []string{"timeline", "card/take.wav"}, "Time (s)")
	runLine(t, "timeline card/take.wav --shard 1/2 -o 1.npz").succeeds(t)
	runLine(t, "timeline card/take.wav --shard 2/2 -o 2.npz").succeeds(t)
	spectroPiped(t, []byte(contents(t, "card/take.wav")), "timeline", "-").succeeds(t)
	saveCall(t, "old/WOOD_19700102_000000.wav", 16000, 1000)
	saveCall(t, "spring_20240331_023000.wav", 16000, 1000)
	checkRefusals(t, exitFailed, map[string]string{
		"timeline old card --resolution 1":                             "19700102",
		"timeline spring_20240331_023000.wav --timezone Europe/Berlin": "as an offset",
	})
	checkRefusals(t, exitUsage, map[string]string{
		"timeline card --shard 1/2":            "-o",
		"timeline card a.npz":                  "not both",
		"timeline a.npz --nfft 64":             "settled",
		"timeline card --timezone Moon":        "Europe/Berlin",
		"detect card --margin 1":               "--clips",
		"detect - --clips c":                   "pipe",
		"detect card/take.wav old --shard 1/2": "-o",
	})
}

func TestShardsJoinIntoWhatOneRunGives(t *testing.T) {
	saveCard(t)
	table := ""
	for k := 1; k <= 5; k++ { // more than there are files
		shard := fmt.Sprintf(" card --timezone +2 --shard %d/5 -o ", k)
		runLine(t, fmt.Sprint("timeline", shard, k, ".npz")).succeeds(t)
		table += runLine(t, "detect --format csv"+shard+"-").succeeds(t)
	}
	const look = " --width 400 --height 300 --relative -o -"
	if runLine(t, "timeline 1.npz 2.npz 3.npz 4.npz 5.npz"+look).succeeds(t) != runLine(t, "timeline card --timezone +2"+look).succeeds(t) {
		t.Error("the merged picture differs")
	}
	runLine(t, "timeline 1.npz 2.npz 4.npz 5.npz"+look).says(t, exitFailed, "part 3 of 5 is missing")
	whole := runLine(t, "detect card --timezone +2 --format csv -o -").succeeds(t)
	if sorted := func(s string) []string { return slices.Sorted(strings.Lines(s)) }; !slices.Equal(sorted(table), sorted(whole)) || table[:5] != "file," {
		t.Errorf("joined %q, want %q", table, whole)
	}
}

func TestDetectAndItsClips(t *testing.T) {
	saveCard(t)
	lines := linesOf(t, "detect card --fmin 1.3k --fmax 2.2k --start 0.5 --timezone UTC-4 --clips card/clips --margin 0.1")
	if len(lines) != 3 || strings.Join(lines[0], ",") != "file,start,end,low,high,peak,clock" {
		t.Fatalf("got %q", lines)
	}
	var got [5]float64
	for i := range got {
		got[i], _ = strconv.ParseFloat(lines[1][1+i], 64)
	}
	for i, want := range [][2]float64{{1, 0.02}, {1.25, 0.02}, {1400, 100}, {1600, 100}, {-20, 0.2}} {
		if math.Abs(got[i]-want[0]) > want[1] {
			t.Errorf("%s is %v, want %v", lines[0][1+i], got[i], want[0])
		}
	}
	at, err := time.Parse(time.RFC3339, lines[1][6])
	must(t, err)
	if off := at.Sub(time.Date(2024, 6, 1, 9, 30, 3, 0, time.UTC)); off.Abs() > 20*time.Millisecond {
		t.Errorf("the clock is %v", at)
	}
	clips := filesBelow(t, "card/clips")
	clip, source := loadAudio(t, "card/clips/"+clips[0]), loadAudio(t, lines[1][0])
	first, frames := int(math.Round((got[0]-0.1)*16000)), int(math.Round((got[1]-got[0]+0.2)*16000))
	start, _ := clip.Metadata.Start()
	if len(clips) != 2 || !slices.Equal(clip.Channels[0], source.Channels[0][first:first+frames]) || start.Second() != 2 || math.Abs(float64(start.Nanosecond())/1e9-got[0]+0.1) > 1e-4 {
		t.Errorf("the clips are %q, and the first has %d frames from %v", clips, len(clip.Channels[0]), start)
	}
	if table := runLine(t, "detect card --calibration 120 -o -").succeeds(t); !strings.Contains(table, "Peak Level (dB SPL)") || !strings.Contains(table, "\t100.0") {
		t.Errorf("calibrated, the table is %s", table)
	}
	for range 2 {
		runLine(t, "detect card --clips card/clips").succeeds(t)
	}
	if n := strings.Count(contents(t, "card.txt"), "Spectrogram 1"); n != 4 {
		t.Errorf("%d selections, want 4", n)
	}
	must(t, os.WriteFile("card.txt", []byte("field notes"), 0o666))
	runLine(t, "detect card").says(t, exitFailed, "--force")
}

func TestStartsAreShown(t *testing.T) {
	saveCard(t)
	saveTagged(t, "tagged_20200101_000000.wav", wavio.PCM16)
	for line, want := range map[string]string{
		"card/WOOD_20240601_053002.wav":                                      "2024-06-01T05:30:02",
		"card/WOOD_20240601_053002.wav --start 0.5 --timezone Europe/Berlin": "2024-06-01T05:30:02.5+02:00",
		"tagged_20200101_000000.wav":                                         "2024-06-01T05:30:00+02:00",
		"tagged_20200101_000000.wav --timezone utc":                          "2024-06-01T03:30:00Z",
	} {
		if got := runLine(t, "info --json "+line).succeeds(t); !strings.Contains(got, `"start":"`+want+`"`) {
			t.Errorf("%s: got %s, want the start %s", line, got, want)
		}
	}
	checkTexts(t, strings.Fields("card/WOOD_20240601_053002.wav --start 1 --clock --relative"), "05:30:03.5", "1 Jun 2024, UTC", "median")
	saveCall(t, "take.wav", 8000, 1000)
	checkRefusals(t, exitFailed, map[string]string{"take.wav --clock": "start is not known"})
}
