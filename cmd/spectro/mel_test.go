package main

import (
	"errors"
	"fmt"
	"math"
	"os"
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

// through returns what a row of streams makes of x.
func through(t *testing.T, x []float32, streams ...*spectral.FrameStream) []float32 {
	t.Helper()
	s := spectral.Chain(streams...)
	y, err1 := s.Push(t.Context(), nil, x)
	y, err2 := s.Flush(t.Context(), y)
	must(t, errors.Join(err1, err2))
	return y
}

// streamOf returns the stream of a plan whose settings are right.
func streamOf[P interface{ NewStream() *spectral.FrameStream }](plan P, err error) *spectral.FrameStream {
	if err != nil {
		panic(err)
	}
	return plan.NewStream()
}

func TestMelSteps(t *testing.T) {
	t.Chdir(t.TempDir())
	x := whiteNoise(8000, 1, 0.1)
	saveWAV(t, "in.wav", 16000, x)
	for flags, c := range map[string]struct {
		width   int
		streams []*spectral.FrameStream
	}{
		"--preset kaldi": {80, []*spectral.FrameStream{streamOf(spectral.NewKaldi(nil, spectral.KaldiConfig{Bands: 80}))}},
		"--preset kaldi --mfcc 13 --pad reflect --fmin 0 --deltas 2 --cmvn": {39, []*spectral.FrameStream{
			streamOf(spectral.NewKaldi(nil, spectral.KaldiConfig{MFCC: 13, Reflect: true, MinFreq: -1})),
			streamOf(spectral.NewDeltas(nil, spectral.DeltasConfig{Width: 13, Order: 2})),
			streamOf(spectral.NewCMVN(nil, spectral.CMVNConfig{Width: 39})),
		}},
		"--scale pcen --rate 8k --nfft 256 --mels 20": {20, []*spectral.FrameStream{
			streamOf(spectral.NewResampler(nil, spectral.ResamplerConfig{From: 16000, To: 8000})),
			streamOf(spectral.NewMel(nil, spectral.MelConfig{Rate: 8000, N: 256, Bands: 20, Magnitude: true})),
			streamOf(spectral.NewPCEN(nil, spectral.PCENConfig{Width: 20, FrameRate: 8000 / 64, FullScale: 1 << 31})),
		}},
	} {
		want := through(t, x, c.streams...)
		checkValues(t, flags, numbersOf(t, "mel in.wav "+flags, len(want)/c.width, c.width), want, 1e-5)
	}
	// Kaldi rounds 220.5 samples down.
	checkValues(t, "times", numbersOf(t, "mel in.wav --preset kaldi --rate 22050 --hop 10ms", 48, 80), numbersOf(t, "mel in.wav --preset kaldi --rate 22050", 48, 80), 0)
	if got := strings.Join(linesOf(t, "mel in.wav --mfcc 1 --deltas 2")[0], " "); got != "time mfcc_0 delta1_mfcc_0 delta2_mfcc_0" {
		t.Errorf("the header is %q", got)
	}
}

// On a GPU the files go in batches, of which one has a file that is too short.
func TestMelOfAFolderIsThatOfEachFile(t *testing.T) {
	onBothDevices(t, func(t *testing.T, device string) {
		must(t, os.Mkdir("in", 0o777))
		var clips [][]float32
		for i := range 24 {
			clips = append(clips, whiteNoise(500+37*i, uint64(i), math.Pow(0.1, float64(i%5))))
			saveWAV(t, fmt.Sprintf("in/%02d.wav", i), 8000, clips[i])
		}
		saveWAV(t, "in/23short.wav", 8000, clips[0][:50])
		result := spectro(t, strings.Fields("mel in --nfft 64 --pad none --mels 8 --top-db 5 --format npy --out-dir out -v "+device)...)
		if result.says(t, exitFailed, "23short.wav: it is shorter than one frame", "1 of 25"); strings.HasSuffix(device, "gpu") {
			result.says(t, exitFailed, "a batch of")
		}
		for i, x := range clips {
			_, got := loadNPY(t, fmt.Sprintf("out/%02d.npy", i))
			mel := streamOf(spectral.NewMel(nil, spectral.MelConfig{Rate: 8000, N: 64, Pad: spectral.PadNone, Bands: 8, TopDB: 5}))
			checkValues(t, fmt.Sprint("clip ", i), got, through(t, x, mel), 1e-5)
		}
	})
}

func TestMelOfMixedRates(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "a.wav", 16000, tone(16000, 16000, 1000, 0.5))
	saveWAV(t, "b.wav", 44100, tone(44100, 44100, 1000, 0.5))
	line := "mel a.wav b.wav --scale power --format npy --out-dir out"
	spectro(t, strings.Fields(line)...).says(t, exitDone, "warning", "16000 and 44100 Hz", "--rate")
	spectro(t, strings.Fields(line+" --rate 16k")...).succeeds(t)
	_, a := loadNPY(t, "out/a.npy")
	_, b := loadNPY(t, "out/b.npy")
	checkValues(t, "a tone at two rates", b, a, 1e-3)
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
	checkTexts(t, strings.Fields("mel in.wav --preset kaldi --cmvn"), "80 bands", "CMVN")
	checkTexts(t, strings.Fields("mel in.wav --scale pcen"), "PCEN")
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
		"mel in.wav --preset whisper --rate 8k":      "16000 Hz",
		"mel in.wav --preset kaldi --nfft 512":       "--nfft",
		"mel in.wav --preset kaldi --pad zero":       "reflect",
		"mel in.wav --preset kaldi --mfcc 24":        "--mels 23",
		"mel in.wav --scale pcen --top-db 3":         "--scale pcen",
		"mel in.wav --deltas 1":                      ".npy",
		"mel in.wav --top-db -3":                     "--top-db",
	})
	checkRefusals(t, exitFailed, map[string]string{"mel in.wav --fmax 8k": "8000 Hz", "mel in.wav --deltas 1 -o a.npy": "9 frames", "mel in.wav --preset kaldi --duration 10ms -o a.npy": "--pad reflect"})
}
