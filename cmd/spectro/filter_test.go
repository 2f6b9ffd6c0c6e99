package main

import (
	"testing"

	"github.com/spectro/spectro/internal/devtest"
)

// chord returns a second of the tones at 16 kHz.
func chord(hz ...float64) []float32 {
	x := make([]float32, 16000)
	for _, f := range hz {
		for i, v := range tone(len(x), 16000, f, 0.25) {
			x[i] += v
		}
	}
	return x
}

func TestFilterKeepsTheRightTonesInPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "in.wav", 16000, chord(300, 1500, 5000), chord(300, 1500, 5000))
	for flags, want := range map[string][]float32{
		"--lowpass 1k":                    chord(300),
		"--highpass 1000":                 chord(1500, 5000),
		"--highpass 1k --lowpass 2kHz":    chord(1500),
		"--bandstop 1k-2k":                chord(300, 5000),
		"--lowpass 1520 --transition 30":  chord(300, 1500),
		"--lowpass 3k --attenuation 120 ": chord(300, 1500),
	} {
		for _, got := range audioResult(t, "filter in.wav "+flags).Channels {
			if len(got) != len(want) {
				t.Fatalf("%s: %d frames, want %d", flags, len(got), len(want))
			}
			if e := devtest.RelErr(got[2000:14000], want[2000:14000]); e > 2e-5 {
				t.Errorf("%s: relative error %.2g", flags, e)
			}
		}
	}
}

func TestFilterRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "in.wav", 16000, chord(300))
	checkAudioRefusals(t, exitFailed, map[string]string{
		"filter in.wav --lowpass 9k":                 "Nyquist frequency, 8000 Hz",
		"filter in.wav --highpass 8k":                "Nyquist frequency, 8000 Hz",
		"filter in.wav --highpass 0.001":             "past the limit",
		"filter in.wav --lowpass 1k --transition 2k": "narrowest band, 1000 Hz",
	})
	checkAudioRefusals(t, exitUsage, map[string]string{
		"filter in.wav":                               "name a cut-off",
		"filter in.wav --lowpass 0":                   "above 0",
		"filter in.wav --lowpass 1k --highpass 2k":    "use --bandstop",
		"filter in.wav --lowpass 1k --bandstop 45:55": "cannot go with",
		"filter in.wav --bandstop 50":                 "two frequencies",
		"filter in.wav --bandstop 55-45":              "lower frequency first",
		"filter in.wav --bandstop 1-2k":               "ambiguous",
	})
}
