package main

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/spectral"
)

func TestPSDNumbers(t *testing.T) {
	onBothDevices(t, func(t *testing.T, device string) {
		x := [][]float32{whiteNoise(140000, 1, 0.1), whiteNoise(140000, 2, 0.5)}
		saveWAV(t, "in.wav", 8000, x...)
		got := numbersOf(t, "psd in.wav --nfft 250 "+device, 126, 3)
		plan, err := spectral.NewWelch(nil, spectral.WelchConfig{Rate: 8000, N: 250})
		must(t, err)
		for c := range x {
			want := make([]float32, 126)
			must(t, plan.Apply(want, x[c]))
			checkValues(t, "density", everyNth(got, 1+c, 1, 3), want, 1e-5)
		}
		if got[3] != 32 || got[len(got)-3] != 4000 {
			t.Errorf("the frequencies step by %g to %g, want by 32 to 4000", got[3], got[len(got)-3])
		}
	})
}

func TestPSDOfATone(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "in.wav", 8000, tone(2000, 8000, 1000, 0.5), tone(2002, 8000, 1000, 0.5)[2:])
	// The default segment shrinks to 256 for so short a recording.
	for line, want := range map[string]struct{ rows, hz, power float32 }{
		"--channel 1":           {129, 1000, 0.125},
		"--channel 1 --fmax 2k": {65, 1000, 0.125},
		"--iq":                  {256, -1000, 0.25},
	} {
		rows := numbersOf(t, "psd in.wav --scale spectrum "+line, int(want.rows), 2)
		power := slices.Max(everyNth(rows, 1, 1, 2))
		if hz := rows[slices.Index(rows, power)-1]; hz != want.hz || math.Abs(float64(power/want.power-1)) > 1e-5 {
			t.Errorf("%s: a power of %g at %g Hz, want %v", line, power, hz, want)
		}
	}
	piped := spectroPiped(t, wavBytes(t, 8000, tone(2000, 8000, 1000, 0.5)), "psd", "-", "--format", "csv", "-o", "-").succeeds(t)
	if file := spectro(t, "psd", "in.wav", "--channel", "1", "--format", "csv", "-o", "-").succeeds(t); piped != file || !strings.HasPrefix(file, "frequency,density\n0,") {
		t.Errorf("the pipe gives %.60q and the file %.60q", piped, file)
	}
	checkTexts(t, strings.Fields("psd in.wav"), "Power density (dB re 1 FS²/Hz)", "Frequency (Hz)", "Channel 2", "mean of 14 segments")
	checkTexts(t, strings.Fields("psd in.wav --iq --fmax 0"), "−3.5", "I/Q")
	checkRefusals(t, exitFailed, map[string]string{"psd in.wav --nfft 4096": "too short", "psd in.wav --fmax 5k": "5000 Hz"})
	checkRefusals(t, exitUsage, map[string]string{"psd in.wav --axis log -o a.csv": "--axis"})
}
