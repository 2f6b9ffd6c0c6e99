package main

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/spectral"
)

func TestCQTNumbers(t *testing.T) {
	t.Chdir(t.TempDir())
	const rate = 22050
	x := tone(rate, rate, 440, 1)
	saveWAV(t, "in.wav", rate, x)
	if frame := numbersOf(t, "cqt in.wav", 44, 84)[22*84:][:84]; math.Abs(float64(frame[45])) > 0.01 || frame[45] != slices.Max(frame) {
		t.Errorf("a full-scale A4 reads %g dBFS", frame[45])
	}
	for flags, cfg := range map[string]spectral.CQTConfig{
		"--scale magnitude --fmin A2 --bins 50 --bins-per-octave 24 --hop 300": {MinFreq: 110, Bins: 50, BinsPerOctave: 24, Hop: 300},
		"--scale magnitude --fmin Bb3 --bins 20":                               {MinFreq: 233.08188075904496, Bins: 20},
		"--chroma":                                                             {Chroma: true},
	} {
		cfg.Rate, cfg.Scale = rate, spectral.ScaleMagnitude
		plan, err := spectral.NewCQT(nil, cfg)
		must(t, err)
		want := make([]float32, plan.OutputLen(len(x)))
		must(t, plan.Apply(want, x))
		checkValues(t, flags, numbersOf(t, "cqt in.wav "+flags, len(want)/plan.Width(), plan.Width()), want, 1e-5)
	}
	if got := strings.Join(linesOf(t, "cqt in.wav --chroma")[0][:4], " "); got != "time C C# D" {
		t.Errorf("the header starts %q", got)
	}
}

func TestCQTPictures(t *testing.T) {
	t.Chdir(t.TempDir())
	x := make([]float32, 4*16000)
	copy(x[2*16000+4000:], tone(8000, 16000, 440, 0.5))
	saveWAV(t, "in.wav", 16000, x)
	if at, _ := loudestPixel(pictureOf(t, nil, "cqt in.wav --raw --width 4 --height 84"), 0, 84); at.X != 2 || 83-at.Y != 45 {
		t.Errorf("the tone is at %v, want column 2 and bin 45", at)
	}
	checkTexts(t, strings.Fields("cqt in.wav"), "84 constant-Q bins", "dBFS", "C1", "E4", "G7")
	checkTexts(t, strings.Fields("cqt in.wav --fmin 430 --bins 5 --bins-per-octave 24"), "A4", "A#4")
	checkTexts(t, strings.Fields("cqt in.wav --chroma"), "Pitch class", "F#")
}

func TestCQTRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "in.wav", 8000, tone(1000, 8000, 1000, 1))
	spectro(t, "cqt", "in.wav", "-o", "out.npy").says(t, exitDone, "83 bins")
	checkRefusals(t, exitUsage, map[string]string{
		"cqt in.wav --fmin 0":                      "--fmin",
		"cqt in.wav --fmin H2":                     "a note",
		"cqt in.wav --chroma --bins-per-octave 18": "multiple of 12",
		"cqt in.wav --chroma --scale dbfs":         "--chroma",
		"cqt in.wav --scale magnitude":             ".npy",
	})
	checkRefusals(t, exitFailed, map[string]string{"cqt in.wav --bins 84": "only 83 fit"})
}
