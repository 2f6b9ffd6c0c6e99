package main

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
)

func TestSweepFlags(t *testing.T) {
	t.Chdir(t.TempDir())
	for flags, want := range map[string]struct {
		rate, frames int
		level        float64
	}{
		"": {48000, 480000, -6},
		"--rate 44.1k --duration 500ms --fmin 100 --fmax 5k --level -20dBFS --bits 24": {44100, 22050, -20},
	} {
		got := audioResult(t, "sweep "+flags)
		level := 20 * math.Log10(float64(slices.Max(got.Channels[0])))
		if got.Rate != want.rate || len(got.Channels[0]) != want.frames || math.Abs(level-want.level) > 0.001 {
			t.Errorf("%q: %d frames at %d Hz and %.3f dBFS, want %+v", flags, len(got.Channels[0]), got.Rate, level, want)
		}
	}
	checkAudioRefusals(t, exitUsage, map[string]string{
		"sweep --fmax 30k":          "Nyquist frequency, 24000 Hz",
		"sweep --fmin 2k --fmax 1k": "want it to rise",
		"sweep --duration 1h":       "want 2 to 16777216",
		"sweep --level 3":           "-120 to 0 dB",
	})
	spectro(t, "sweep").says(t, exitUsage, "name the output")
}

func TestDeconvolveRecoversAResponse(t *testing.T) {
	t.Chdir(t.TempDir())
	left, right := devtest.Noise(1, 400), devtest.Noise(2, 400)
	saveWAV(t, "room.wav", 8000, left, right)
	spectro(t, strings.Fields("sweep --rate 8k --duration 1 -o sweep.wav")...).succeeds(t)
	spectro(t, strings.Fields("convolve sweep.wav room.wav -o recorded.wav")...).succeeds(t)
	checkAudio(t, audioResult(t, "deconvolve recorded.wav sweep.wav --length 50ms --range 100"), 1e-3, left, right)

	silence := make([]float32, 7999)
	checkAudio(t, audioResult(t, "deconvolve recorded.wav sweep.wav"), 0.02, slices.Concat(left, silence), slices.Concat(right, silence))
}

func TestDeconvolveResamplesTheSweep(t *testing.T) {
	t.Chdir(t.TempDir())
	spectro(t, strings.Fields("sweep --rate 16k --duration 1 -o sweep.wav")...).succeeds(t)
	spectro(t, strings.Fields("resample sweep.wav --rate 8k -o recorded.wav")...).succeeds(t)
	spectro(t, strings.Fields("deconvolve recorded.wav sweep.wav -o out.wav")...).says(t, exitDone, "note: sweep.wav: resampled")
	if peak := slices.Max(loadAudio(t, "out.wav").Channels[0]); peak < 0.95 || peak > 1 {
		t.Errorf("the peak is %g, want the impulse of a system that changes nothing", peak)
	}
}

func TestDeconvolveOfALoopBack(t *testing.T) {
	t.Chdir(t.TempDir())
	sweep := audioResult(t, "sweep --rate 16k --fmax 3k --duration 1").Channels[0]
	saveWAV(t, "sweep.wav", 16000, make([]float32, len(sweep)), sweep) // with an idle side
	saveWAV(t, "wire.wav", 16000, slices.Concat(sweep, make([]float32, 4000)))
	spectro(t, strings.Fields("deconvolve wire.wav sweep.wav -o h.wav")...).says(t, exitDone, "note: wire.wav: the result starts", "before the recording")
	for row := range slices.Chunk(numbersOf(t, "response h.wav --nfft 1600 --fmin 20 --fmax 3k --delay auto", 299, 4), 4) {
		if math.Abs(float64(row[1])-1) > 0.011 || math.Abs(float64(row[2])) > 0.01 {
			t.Fatalf("the row is %v, want a gain of 1 and no phase", row)
		}
	}
	spectro(t, strings.Fields("deconvolve wire.wav sweep.wav --duration 0.7 -o h.wav")...).says(t, exitDone, "warning: wire.wav: it misses 0.29")
	checkAudioRefusals(t, exitFailed, map[string]string{"deconvolve sweep.wav wire.wav --channel 2": "swapped"})
}

func TestDistortionOfASquareLaw(t *testing.T) {
	t.Chdir(t.TempDir())
	x := audioResult(t, "sweep --rate 16k --fmax 3k --duration 2 --level 0").Channels[0]
	saveWAV(t, "sweep.wav", 16000, x)
	for i, v := range x {
		x[i] += 0.1 * v * v
	}
	saveWAV(t, "rec.wav", 16000, delayed(x, 100, 0.5))
	lines := linesOf(t, "distortion rec.wav sweep.wav --harmonics 3 --fmin 1k")
	if got := strings.Join(lines[0], " ") + " " + strings.Join(lines[1], " "); !regexp.MustCompile(`^frequency thd h2 h3 1000 0\.0(49|50)\d* 0\.0(49|50)\d* NaN$`).MatchString(got) {
		t.Errorf("the table starts %q, want 5%% of the second harmonic and no third", got)
	}
	checkTexts(t, strings.Fields("distortion rec.wav sweep.wav"), "THD", "H5", "dB re fundamental")
}

func TestDeconvolveRefusesASilentSweep(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "recorded.wav", 8000, devtest.Noise(1, 100))
	saveWAV(t, "sweep.wav", 8000, make([]float32, 100))
	checkAudioRefusals(t, exitFailed, map[string]string{"deconvolve recorded.wav sweep.wav": "is silent"})
}
