package main

import (
	"math"
	"slices"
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

func TestFilterDesignsLeaveNoOffset(t *testing.T) {
	t.Chdir(t.TempDir())
	x, want := chord(50, 3000), chord(3000)
	for i := range x {
		x[i] += 9.81
	}
	saveWAV(t, "in.wav", 16000, x)
	for _, flags := range []string{"", "--design butter", "--design cheby1 --ripple 0.01 --order 5", "--design cheby2", "--design ellip --ripple 0.01 --zero-phase", "--design bessel --notch 50"} {
		got := audioResult(t, "filter in.wav --highpass 300 "+flags).Channels[0]
		if peak := max(slices.Max(got), -slices.Min(got)); len(got) != len(x) || peak > 0.5 || peak < 0.23 { // both tones may show at an end
			t.Errorf("%q: %d frames with a peak of %g, want 0.25", flags, len(got), peak)
		}
	}
	for _, flags := range []string{"--highpass 300 --design butter --order 6", "--highpass 10 --design butter --notch 50 --notch-q 5"} {
		if e := devtest.RelErr(audioResult(t, "filter in.wav --zero-phase "+flags).Channels[0][7000:9000], want[7000:9000]); e > 2e-3 {
			t.Errorf("%q: relative error %.2g", flags, e)
		}
	}
	checkAudioRefusals(t, exitUsage, map[string]string{
		"filter in.wav --lowpass 1k --order 3":                  "recursive --design",
		"filter in.wav --lowpass 1k --notch 50":                 "add --design butter",
		"filter in.wav --lowpass 1k --design butter --ripple 1": "cheby1 and ellip",
		"filter in.wav --notch 50 --transition 9":               "--design fir",
	})
}

func TestFilterTakesOneSideOfIQ(t *testing.T) {
	t.Chdir(t.TempDir())
	cosine := tone(16002, 16000, 2000, 0.25)[2:]
	saveWAV(t, "in.wav", 16000, cosine, make([]float32, 16000)) // half at 2 kHz, and half at −2 kHz
	for flags, side := range map[string]float32{
		"--highpass 1k --lowpass 3k": 1, "--highpass -3k --lowpass -1k": -1, "--bandstop=-3k:-1k": 1, "--lowpass 0": -1,
		"--center 100M --highpass 99.997M --lowpass 99.999M": -1, "--lowpass 3k": 0,
	} {
		got := audioResult(t, "filter in.wav --iq "+flags).Channels
		if i, q := got[0][8000], got[1][8002]; math.Abs(float64(i-0.25/(1+side*side))) > 1e-4 || math.Abs(float64(q-side/8)) > 1e-4 {
			t.Errorf("%s: I peaks at %g and Q at %g", flags, i, q)
		}
	}
	checkAudioRefusals(t, exitFailed, map[string]string{"filter in.wav --iq --highpass 1k --lowpass 3k --design butter": "--design fir"})
}
