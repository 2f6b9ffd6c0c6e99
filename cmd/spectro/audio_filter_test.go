package main

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/spectral/wavio"
)

// audioResult runs a command line that must succeed in silence, and returns the audio it writes.
func audioResult(t *testing.T, line string) *wavio.Audio {
	t.Helper()
	spectro(t, strings.Fields(line+" -o out.wav")...).succeeds(t)
	return loadAudio(t, "out.wav")
}

func loadAudio(t *testing.T, path string) *wavio.Audio {
	t.Helper()
	audio, err := wavio.ReadFile(path)
	must(t, err)
	return audio
}

// checkAudio compares each channel with what it should be.
func checkAudio[W float32 | float64](t *testing.T, got *wavio.Audio, tolerance float64, want ...[]W) {
	t.Helper()
	if len(got.Channels) != len(want) {
		t.Fatalf("%d channels, want %d", len(got.Channels), len(want))
	}
	for c, x := range got.Channels {
		if e := devtest.RelErr(x, want[c]); e > tolerance {
			t.Errorf("channel %d: relative error %.2g, with %d frames for %d", c+1, e, len(x), len(want[c]))
		}
	}
}

// checkAudioRefusals requires of each command line a status and a phrase, and that it leaves no output.
func checkAudioRefusals(t *testing.T, status int, phrases map[string]string) {
	t.Helper()
	for line, phrase := range phrases {
		spectro(t, strings.Fields(line+" -o refused.wav")...).says(t, status, phrase)
		if _, err := os.Stat("refused.wav"); !errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("%s left its output behind", line)
		}
	}
}

func TestAudioCommandsAgreeOnBothDevices(t *testing.T) {
	devtest.SharedGPU(t)
	t.Chdir(t.TempDir())
	saveWAV(t, "x.wav", 48000, devtest.Noise(1, 3000), devtest.Noise(2, 3000))
	saveWAV(t, "h.wav", 48000, devtest.Noise(3, 100))
	for _, line := range []string{"convolve x.wav h.wav", "filter x.wav --lowpass 12k", "resample x.wav --rate 44.1k"} {
		checkAudio(t, audioResult(t, line+" --device gpu"), 1e-6, audioResult(t, line+" --device cpu").Channels...)
	}
}

func TestNormalizeAvoidsClipping(t *testing.T) {
	t.Chdir(t.TempDir())
	square := tone(8000, 8000, 100, 1000)
	for i, v := range square {
		square[i] = min(max(v, -1), 1)
	}
	saveWAV(t, "in.wav", 8000, square)
	for _, line := range []string{"filter in.wav --lowpass 1k --bits 16", "resample in.wav --rate 6k --bits 16"} {
		spectro(t, strings.Fields(line+" -o clipped.wav")...).says(t, exitDone, "were clipped; add --normalize")
		if peak, _ := levels(audioResult(t, line+" --normalize").Channels[0]); peak < 0.9999 {
			t.Errorf("%s: the peak is %v, want 1", line, peak)
		}
	}
}

func TestBitsAreRefusedBeforeWork(t *testing.T) {
	t.Chdir(t.TempDir())
	spectro(t, "resample", "missing.wav", "--rate", "8k", "--bits", "16", "-o", "a.npy").says(t, exitUsage, "spectro: --bits is for WAV")
	spectro(t, "resample", "missing.wav", "--rate", "8k", "--bits", "32", "-o", "a.flac").says(t, exitUsage, "8, 16 or 24")
}
