package main

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/spectral"
)

func TestMelNumbers(t *testing.T) {
	onBothDevices(t, func(t *testing.T, device string) {
		const rate, samples, frames = 16000, 140000, 1 + 140000/400
		x := [][]float32{whiteNoise(samples, 1, 1e-6), whiteNoise(samples, 2, 0.01)}
		copy(x[0][samples-3000:], tone(2000, rate, 440, 0.5)) // the peak comes last, in one channel
		saveWAV(t, "in.wav", rate, x...)
		for flags, cfg := range map[string]spectral.MelConfig{
			"":                    {DB: true},
			"--top-db 30":         {TopDB: 30},
			"--mfcc 13":           {MFCC: 13, TopDB: 80},
			"--mfcc 5 --top-db 0": {MFCC: 5},
			"--scale power --mel-scale HTK --mel-norm none --fmin 100 --fmax 7k": {MelScale: spectral.MelHTK, NoNorm: true, MinFreq: 100, MaxFreq: 7000},
		} {
			cfg.Rate, cfg.N, cfg.Hop, cfg.Bands = rate, 512, 400, 40
			plan, err := spectral.NewMel(nil, cfg)
			must(t, err)
			width := plan.Width()
			got := numbersOf(t, "mel in.wav --nfft 512 --hop 400 --mels 40 "+flags+" "+device, frames, 2, width)
			for c := range x {
				want := make([]float32, plan.OutputLen(samples))
				must(t, plan.Apply(want, x[c]))
				checkValues(t, flags, everyNth(got, c*width, width, 2*width), want, 1e-5)
			}
		}
	})
}

func TestMelWhisperMixesAndResamples(t *testing.T) {
	onBothDevices(t, func(t *testing.T, device string) {
		const rate = 44100
		left, right := whiteNoise(2*rate, 1, 0.1), whiteNoise(2*rate, 2, 0.1)
		saveWAV(t, "in.wav", rate, left, right)
		for i := range left {
			left[i] = (left[i] + right[i]) / 2
		}
		plan, err := spectral.NewWhisper(nil, spectral.WhisperConfig{Rate: rate, Bands: 128})
		must(t, err)
		want := make([]float32, plan.OutputLen(len(left)))
		must(t, plan.Apply(want, left))
		checkValues(t, "whisper", numbersOf(t, "mel in.wav --preset Whisper --mels 128 "+device, 3000, 128), want, 1e-5)
	})
}

func TestMelPictures(t *testing.T) {
	t.Chdir(t.TempDir())
	x := make([]float32, 4*16000)
	copy(x[2*16000+4000:], tone(8000, 16000, 1000, 0.5))
	saveWAV(t, "in.wav", 16000, x)
	for _, flags := range []string{"--mels 80", "--preset whisper"} { // whose padding is not drawn
		at, _ := loudestPixel(pictureOf(t, nil, "mel in.wav --raw --width 4 --height 80 "+flags), 0, 80)
		if band := 81*15/spectral.MelSlaney.FromHz(8000) - 1; at.X != 2 || math.Abs(float64(79-at.Y)-band) > 0.5 {
			t.Errorf("%s: the tone is at %v, want column 2 and band %.1f", flags, at, band)
		}
	}
	checkTexts(t, strings.Fields("mel in.wav"), "128 Slaney mel bands", "dB", "Frequency (Hz)")
	checkTexts(t, strings.Fields("mel in.wav --mfcc 13"), "13 MFCCs", "Coefficient")
	if got := strings.Join(linesOf(t, "mel in.wav --mfcc 2")[0], " "); got != "time mfcc_0 mfcc_1" {
		t.Errorf("the header is %q", got)
	}
}

func TestMelEmptyBands(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "in.wav", 300000, whiteNoise(30000, 1, 0.1))
	spectro(t, "mel", "in.wav", "--nfft", "2048", "-o", "out.npy").says(t, exitDone, "warning", "empty", "--mels")
	spectro(t, "mel", "in.wav", "-o", "out.npy").says(t, exitDone, "note: at 300000 Hz the FFT size is 4096")
	if shape, _ := loadNPY(t, "out.npy"); !slices.Equal(shape, []int{1 + 30000/1024, 128}) {
		t.Errorf("shape %v, want that of an FFT of 4096", shape)
	}
}

func TestMelRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "in.wav", 8000, tone(1000, 8000, 1000, 1))
	checkRefusals(t, exitUsage, map[string]string{
		"mel in.wav --mels 0":                        "--mels",
		"mel in.wav --mels 10 --mfcc 11":             "--mfcc is 11",
		"mel in.wav --preset whisper --mels 64":      "80 or 128",
		"mel in.wav --preset whisper --hop 100":      "--hop",
		"mel in.wav --scale power":                   ".npy",
		"mel in.wav --scale power --mfcc 3 -o a.npy": "--mfcc",
		"mel in.wav --top-db -3":                     "--top-db",
	})
	checkRefusals(t, exitFailed, map[string]string{"mel in.wav --fmax 8k": "8000 Hz"})
}
