package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/cmd/spectro/internal/input"
)

// Resampling to a file's own rate passes on what the input delivers.
func TestSelection(t *testing.T) {
	t.Chdir(t.TempDir())
	const n = input.DefaultBlock + 1234
	left, right := make([]float32, n), make([]float32, n)
	for i := range left {
		left[i], right[i] = float32(i), float32(3*i)
	}
	saveWAV(t, "a.wav", 1000, left, right)
	for flags, want := range map[string]struct {
		first, frames int
		slopes        []float32
	}{
		"":                              {0, n, []float32{1, 3}},
		"--channel 2":                   {0, n, []float32{3}},
		"--channel 2,1":                 {0, n, []float32{3, 1}},
		"--channel MIX --start 1:30":    {90000, n - 90000, []float32{2}},
		"--start 0.5 --duration 250ms":  {500, 250, []float32{1, 3}},
		"--start 4m --duration 1:00:00": {240000, n - 240000, []float32{1, 3}},
	} {
		for _, in := range []string{"a.wav", "-"} {
			spectroPiped(t, wavBytes(t, 1000, left, right), strings.Fields("resample --rate 1k -o x.NPY "+in+" "+flags)...).succeeds(t)
			shape, values := loadNPY(t, "x.NPY")
			if !slices.Equal(shape, []int{want.frames, len(want.slopes)}) {
				t.Fatalf("%s %s: got the shape %v", in, flags, shape)
			}
			for i, x := range values {
				if frame := want.first + i/shape[1]; x != float32(frame)*want.slopes[i%shape[1]] {
					t.Fatalf("%s %s: got %v at frame %d", in, flags, x, frame)
				}
			}
		}
	}
}

func TestInputsWithLittleAudio(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "a.wav", 8000, tone(8000, 8000, 440, 0.5))
	spectroPiped(t, []byte(contents(t, "a.wav")), "-", "--start", "2").says(t, exitFailed, "ends at 1 s")
	spectroPiped(t, wavBytes(t, 8000, nil), "-").says(t, exitFailed, "no audio")
	spectroPiped(t, nil, "-").says(t, exitFailed, "stdin", "empty")
	holdsOnly(t, ".", "a.wav")

	must(t, os.Truncate("a.wav", 20000))
	got := spectro(t, "a.wav")
	got.says(t, exitDone, "spectro: warning: a.wav: the recording is cut short")
	if strings.Count(got.stderr, "\n") != 1 {
		t.Errorf("got %q, want one line", got.stderr)
	}
	holdsOnly(t, ".", "a.png", "a.wav")
}
