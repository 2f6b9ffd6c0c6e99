package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/window"
)

func TestSpectrogramIsTheDefaultCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "in/call.WAV", 8000, tone(8000, 8000, 1000, 0.5))
	spectro(t, "in/call.WAV").succeeds(t)
	got, err := os.ReadFile("call.png")
	must(t, err)
	if want := spectro(t, "spectrogram", "in/call.WAV", "-o", "-").succeeds(t); string(got) != want || !bytes.HasPrefix(got, []byte("\x89PNG")) {
		t.Error("call.png is not the PNG that the spectrogram command draws")
	}
	if pdf := spectro(t, "in/call.WAV", "--format", "PDF", "-o", "-").succeeds(t); !strings.HasPrefix(pdf, "%PDF") {
		t.Errorf("the PDF starts with %.8q", pdf)
	}
	if size := pictureOf(t, nil, "in/call.WAV --width 701 --height 333 --waveform").Bounds().Size(); size != image.Pt(701, 333) {
		t.Errorf("the picture is %v, want 701 × 333", size)
	}
}

// loudestPixel returns the place and level of the loudest pixel in the rows from top to bottom.
func loudestPixel(img image.Image, top, bottom int) (at image.Point, level float64) {
	level = math.Inf(-1)
	for y := top; y < bottom; y++ {
		for x := range img.Bounds().Dx() {
			if v := greyLevel(img, x, y); v > level {
				at, level = image.Pt(x, y), v
			}
		}
	}
	return at, level
}

func TestSpectrogramKeepsABurstInAFileAndAPipe(t *testing.T) {
	onBothDevices(t, func(t *testing.T, device string) {
		const rate = 12800
		left, right := make([]float32, 32*rate), make([]float32, 32*rate)
		copy(left[rate*235/10:], tone(rate/100, rate, 2200, 0.1))
		copy(right[rate*45/10:], tone(rate/100, rate, 4600, 0.01))
		saveWAV(t, "in.wav", rate, left, right)
		for name, stdin := range map[string][]byte{"in.wav": nil, "-": wavBytes(t, rate, left, right)} {
			img := pictureOf(t, stdin, name+greyScale+"--width 32 --height 32 "+device) // a pixel is 1 s by 400 Hz
			for c, want := range []struct {
				at    image.Point
				level float64
			}{{image.Pt(23, 15-5), -20}, {image.Pt(4, 31-11), -40}} {
				if at, level := loudestPixel(img, 16*c, 16*c+16); at != want.at || math.Abs(level-want.level) > 0.7 {
					t.Errorf("%s, channel %d: %.1f dBFS at %v, want %v", name, c+1, level, at, want)
				}
			}
		}
	})
}

func TestSpectrogramAxes(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "in.wav", 16000, tone(16000, 16000, 1000, 0.1))
	saveWAV(t, "iq.wav", 16000, tone(16000, 16000, 1000, 0.1), tone(16004, 16000, 1000, 0.1)[4:]) // sin + i·cos turns backwards
	for line, share := range map[string]float64{
		"in.wav":                                  1.0 / 8,
		"in.wav --fmin 500 --fmax 2kHz":           1.0 / 3,
		"in.wav --axis LOG --fmin 100 --fmax 2k":  math.Log(10) / math.Log(20),
		"in.wav --axis mel":                       15 / spectral.MelSlaney.FromHz(8000),
		"in.wav --pool mean --nfft 800 --hop 100": 1.0 / 8,
		"iq.wav --iq":                             7.0 / 16,
		"iq.wav --iq --fmin -3k --fmax 0":         2.0 / 3,
	} {
		at, level := loudestPixel(pictureOf(t, nil, line+greyScale+"--pad none --width 8 --height 101"), 0, 101)
		if want := 100 - int(101*share); at.Y != want || math.Abs(level+20) > 0.4 {
			t.Errorf("%s: %.1f dBFS in row %d, want -20 in row %d", line, level, at.Y, want)
		}
	}
}

func TestSpectrogramText(t *testing.T) {
	t.Chdir(t.TempDir())
	x := whiteNoise(200*1000, 1, 0.1)
	const name = "a&b $x$ 鳥.wav"
	saveWAV(t, name, 1000, x, x)
	checkTexts(t, []string{name, "--start", "2:30", "--duration", "20s", "--nfft", "100", "--hop", "5", "--window", "Hamming"},
		name, "1 kHz · FFT 100 · hop 5 · Hamming window · max of 4 frames a column", "Channel 2", "2:40", "dBFS", "Frequency (Hz)")
	checkTexts(t, []string{name, "--channel", "2", "--title", "</text><b>\x1b"}, `</text><b>\x1b`, "channel 2")
	checkTexts(t, []string{name, "--caption", "my own", "--max", "−20 dBFS", "--range", "150"}, "my own", "−160")
	checkTexts(t, []string{name, "--hop", "300"}, "FFT 1024 · hop 300") // so that no sample is left out
	checkTexts(t, []string{name, "--width", "320"}, "1 kHz · FFT 128 · hop 32 …")
	spectro(t, name, "--nfft", "64", "--hop", "300").says(t, exitDone, "warning", "--hop 300")
}

func TestSpectrogramNumbers(t *testing.T) {
	onBothDevices(t, func(t *testing.T, device string) {
		const samples, frames, bins = 140000, 1 + 140000/500, 129 // two blocks
		x := [][]float32{whiteNoise(samples, 1, 0.1), whiteNoise(samples, 2, 0.1)}
		saveWAV(t, "in.wav", 8000, x...)
		for _, scale := range []spectral.Scale{spectral.ScaleDBFS, spectral.ScaleMagnitude, spectral.ScaleComplex} {
			plan, err := spectral.NewSTFT(nil, spectral.STFTConfig{N: 256, WindowLen: 200, Hop: 500, Window: window.Hamming(), Pad: spectral.PadReflect, Scale: scale})
			must(t, err)
			got := numbersOf(t, "in.wav --nfft 256 --win-length 200 --hop 500 --window hamming --pad reflect --scale "+scale.String()+" "+device, frames, 2, bins)
			for c := range x {
				want := make([]float32, plan.OutputLen(samples))
				must(t, plan.Forward(want, x[c]))
				if scale != spectral.ScaleComplex {
					checkValues(t, scale.String(), everyNth(got, c*bins, bins, 2*bins), want, 1e-5)
					continue
				}
				pairs := everyNth(got, c*2*bins, 2*bins, 4*bins)
				checkValues(t, "real parts", everyNth(pairs, 0, 1, 2), everyNth(want, 0, bins, 2*bins), 1e-6)
				checkValues(t, "imaginary parts", everyNth(pairs, 1, 1, 2), everyNth(want, bins, bins, 2*bins), 1e-6)
			}
		}
	})
}

func TestSpectrogramTables(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "in.wav", 8000, tone(8000, 8000, 1000, 1), tone(8002, 8000, 1000, 1)[2:])
	numbersOf(t, "in.wav --channel 1", 16, 1025)
	all := numbersOf(t, "in.wav --channel mix --nfft 16 --hop 800", 11, 9)
	if part := numbersOf(t, "in.wav --channel mix --nfft 16 --hop 800 --fmin 900 --fmax 2k", 11, 3); !slices.Equal(part, everyNth(all, 2, 3, 9)) {
		t.Errorf("--fmin and --fmax keep %v of %v", part, all)
	}
	lines := linesOf(t, "in.wav --nfft 8 --hop 800 --start 0.2")
	if got := strings.Join(lines[0], " "); got != "time channel 0 1000 2000 3000 4000" || len(lines) != 1+2*9 || lines[4][0] != "0.3" || lines[4][1] != "2" {
		t.Errorf("%d lines, with the header %q and the fourth %v", len(lines), got, lines[4])
	}
	if got := strings.Join(linesOf(t, "in.wav --iq --nfft 4 --scale complex --fmax 0")[0], " "); got != "time re_-4000 re_-2000 re_0 im_-4000 im_-2000 im_0" {
		t.Errorf("the header for I/Q is %q", got)
	}
	frame := numbersOf(t, "in.wav --iq --nfft 8 --hop 8000 --pad none", 1, 8)
	if peak := slices.Max(frame); slices.Index(frame, peak) != 3 || math.Abs(float64(peak)) > 1e-3 {
		t.Errorf("a tone at -1 kHz reads %v, want 0 dBFS in the fourth bin from -4 kHz", frame)
	}
}

func TestSpectrogramOfSilenceAndOfOneSample(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "silent.wav", 8000, make([]float32, 4000))
	saveWAV(t, "one.wav", 8000, []float32{1})
	if x := numbersOf(t, "silent.wav", 8, 1025); slices.Min(x) != slices.Max(x) || math.Abs(float64(x[0])-spectral.FloorDBFS) > 1e-4 { // a float32 logarithm rounds
		t.Errorf("silence reads from %g to %g", slices.Min(x), slices.Max(x))
	}
	for _, line := range []string{"silent.wav --waveform", "one.wav --waveform", "mel silent.wav --mfcc 5", "mel one.wav", "psd silent.wav",
		"psd one.wav", "psd silent.wav --nfft 2"} {
		if width := pictureOf(t, nil, line).Bounds().Dx(); width != 1280 {
			t.Errorf("%s: the picture is %d wide", line, width)
		}
	}
	spectro(t, "transfer", "silent.wav", "silent.wav").says(t, exitDone, "warning: silent.wav: it is silent")
}

func TestSpectrogramRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "in.wav", 8000, tone(1000, 8000, 1000, 1))
	checkRefusals(t, exitUsage, map[string]string{
		"in.wav --hop 0":                      "--hop",
		"in.wav --nfft 1048577":               "1048576",
		"in.wav --nfft 64 --win-length 65":    "--win-length 65",
		"in.wav --window nope":                "nope",
		"in.wav --width 9000 --height 9000":   "81000000",
		"in.wav --fmin 2k --fmax 1k":          "2000 Hz",
		"in.wav --fmin -1":                    "--iq",
		"in.wav --fmax 0":                     "--fmax",
		"in.wav --range 0":                    "--range",
		"in.wav --max nan":                    "--max",
		"in.wav --scale power":                ".npy",
		"in.wav --theme dark -o out.npy":      "--theme",
		"in.wav --raw --waveform":             "--waveform",
		"in.wav --iq --channel 1":             "--channel",
		"in.wav --iq --axis log --fmin -1000": "linear",
	})
	checkRefusals(t, exitFailed, map[string]string{
		"in.wav --fmax 5k":                       "5000 Hz",
		"in.wav --fmin 4k -o out.csv":            "Nyquist",
		"in.wav --fmin 1 --fmax 2 -o out.csv":    "no bin",
		"in.wav --iq":                            "pairs",
		"in.wav --width 50":                      "--width",
		"in.wav --nfft 1024 --pad none":          "--nfft",
		"in.wav --nfft 1024 --pad none -o a.npy": "--nfft",
	})
}

func TestSpectrogramOfAPartShowsNoClickAtItsCuts(t *testing.T) {
	t.Chdir(t.TempDir())
	x := tone(24000, 8000, 440, 0.5)
	saveWAV(t, "a.wav", 8000, x, tone(24000, 8000, 700, 0.5))
	const part = " --start 1 --end 2 --raw --width 100 --height 64 --max 0 --range 60 --fmin 2k --nfft 256 --format png -o -"
	colours := func(line string) int {
		picture, err := png.Decode(strings.NewReader(spectroPiped(t, wavBytes(t, 8000, x), strings.Fields(line+part)...).succeeds(t)))
		must(t, err)
		seen := map[string]bool{}
		for i := range 100 * 64 {
			seen[fmt.Sprint(picture.At(i%100, i/100))] = true
		}
		return len(seen)
	}
	for line, clean := range map[string]bool{"a.wav --channel 2": true, "a.wav --iq": true, "-": true, "- --pad zero": false} {
		if got := colours(line); (got == 1) != clean {
			t.Errorf("%s: %d colours far from the tone; want one: %v", line, got, clean)
		}
	}
}
