package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func fullConvolution(x, h []float32) []float64 {
	return devtest.Convolve(x, h, 1, 0, len(x)+len(h)-1, false)
}

func TestConvolveModes(t *testing.T) {
	t.Chdir(t.TempDir())
	long, short := devtest.Noise(1, 300_000), devtest.Noise(2, 100) // more than one block
	saveWAV(t, "long.wav", 8000, long)
	saveWAV(t, "short.wav", 8000, short)
	full := fullConvolution(long, short)
	checkAudio(t, audioResult(t, "convolve long.wav short.wav"), 1e-6, full)
	checkAudio(t, audioResult(t, "convolve long.wav short.wav --mode same"), 1e-6, full[49:][:len(long)])
	checkAudio(t, audioResult(t, "convolve long.wav short.wav --mode valid"), 1e-6, full[99:len(long)])

	full = fullConvolution(long[:40], short)
	checkAudio(t, audioResult(t, "convolve long.wav short.wav --duration 5ms --mode same"), 1e-6, full[49:][:40])
	checkAudio(t, audioResult(t, "convolve long.wav short.wav --duration 5ms --mode valid"), 1e-6, full[39:100])
}

func TestConvolvePairsChannels(t *testing.T) {
	t.Chdir(t.TempDir())
	x, y, g, h := devtest.Noise(1, 900), devtest.Noise(2, 900), devtest.Noise(3, 50), devtest.Noise(4, 50)
	saveWAV(t, "x.wav", 8000, x)
	saveWAV(t, "xy.wav", 8000, x, y)
	saveWAV(t, "g.wav", 8000, g)
	saveWAV(t, "gh.wav", 8000, g, h)
	checkAudio(t, audioResult(t, "convolve xy.wav g.wav"), 1e-6, fullConvolution(x, g), fullConvolution(y, g))
	checkAudio(t, audioResult(t, "convolve x.wav gh.wav"), 1e-6, fullConvolution(x, g), fullConvolution(x, h))
	checkAudio(t, audioResult(t, "convolve xy.wav gh.wav"), 1e-6, fullConvolution(x, g), fullConvolution(y, h))
	checkAudio(t, audioResult(t, "convolve xy.wav gh.wav --channel 2"), 1e-6, fullConvolution(y, g), fullConvolution(y, h))

	spectro(t, "convolve", "xy.wav", "g.wav", "-o", "out.npy").succeeds(t)
	if shape, _ := loadNPY(t, "out.npy"); !slices.Equal(shape, []int{949, 2}) {
		t.Errorf("shape %v, want frames × channels", shape)
	}
}

func TestConvolveThroughPipesAndFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	x, h := devtest.Noise(1, 900), devtest.Noise(2, 50)
	saveWAV(t, "in/a/x.wav", 8000, x)
	saveWAV(t, "in/x.wav", 8000, x)
	saveWAV(t, "h.wav", 8000, h)
	piped := spectroPiped(t, wavBytes(t, 8000, x), "convolve", "-", "h.wav", "-o", "-").succeeds(t)
	must(t, os.WriteFile("piped.wav", []byte(piped), 0o666))
	spectroPiped(t, wavBytes(t, 8000, h), "convolve", "in", "-", "--out-dir", "wet").succeeds(t)
	for _, path := range []string{"piped.wav", "wet/x.wav", "wet/a/x.wav"} {
		checkAudio(t, loadAudio(t, path), 1e-6, fullConvolution(x, h))
	}
}

func TestConvolveKeepsTheGainOfAResponseAtAnotherRate(t *testing.T) {
	t.Chdir(t.TempDir())
	x := tone(4410, 44100, 1000, 0.8)
	saveWAV(t, "x.wav", 44100, x)
	for _, rate := range []int{8000, 48000, 96000} {
		h := make([]float32, rate/100)
		h[0] = 0.5
		saveWAV(t, "h.wav", rate, h)
		spectro(t, "convolve", "x.wav", "h.wav", "-o", "out.wav").says(t, exitDone, fmt.Sprintf("note: h.wav: resampled from %d Hz", rate))
		got := loadAudio(t, "out.wav")
		if y := got.Channels[0]; got.Rate != 44100 || len(y) != 4410+440 || devtest.RelErr(y[500:3900], tone(4410, 44100, 1000, 0.4)[500:3900]) > 1e-4 {
			t.Errorf("from %d Hz: %d frames at %d Hz are not the tone at half its level", rate, len(y), got.Rate)
		}
	}
}

func TestConvolveLevels(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	saveWAV(t, "x.wav", 8000, []float32{0.1, -0.5, 0.3}, []float32{0, 0.2, 0})
	saveWAV(t, "h.wav", 8000, []float32{4})
	saveWAV(t, "zero.wav", 8000, []float32{0})
	checkAudio(t, audioResult(t, "convolve x.wav h.wav"), 1e-7, []float32{0.4, -2, 1.2}, []float32{0, 0.8, 0})
	checkAudio(t, audioResult(t, "convolve x.wav h.wav --normalize"), 1e-7, []float32{0.2, -1, 0.6}, []float32{0, 0.4, 0})
	checkAudio(t, audioResult(t, "convolve x.wav h.wav --normalize --bits 16"), 3e-4, []float32{0.2, -1, 0.6}, []float32{0, 0.4, 0})
	checkAudio(t, audioResult(t, "convolve x.wav zero.wav --normalize"), 0, []float32{0, 0, 0}, []float32{0, 0, 0})

	spectro(t, "convolve", "x.wav", "h.wav", "--bits", "16", "-o", "out.wav").says(t, exitDone, "warning: out.wav: 2 samples")
	checkAudio(t, loadAudio(t, "out.wav"), 3e-4, []float32{0.4, -1, 1}, []float32{0, 0.8, 0})
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
}

func TestConvolveRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	x := devtest.Noise(1, 100)
	saveWAV(t, "two.wav", 8000, x, x)
	saveWAV(t, "three.wav", 8000, x, x, x)
	saveWAV(t, "empty.wav", 8000, []float32{})
	saveWAV(t, "huge.wav", 8000, []float32{math.MaxFloat32})
	saveWAV(t, "slow.wav", 1, make([]float32, 5000))
	must(t, os.WriteFile("long.wav", wavBytes(t, 8000, x), 0o666))
	must(t, os.Truncate("long.wav", 4*(kernels.MaxTaps+100)))
	checkAudioRefusals(t, exitFailed, map[string]string{
		"convolve two.wav three.wav":             "2 channels do not pair with the 3 of three.wav",
		"convolve two.wav empty.wav":             "empty.wav: it holds no audio",
		"convolve empty.wav two.wav":             "empty.wav: it holds no audio",
		"convolve two.wav missing.wav":           "missing.wav",
		"convolve two.wav long.wav":              "long.wav: it is longer than the limit",
		"convolve two.wav slow.wav":              "40000000 taps, past the limit",
		"convolve huge.wav huge.wav --normalize": "too large",
	})
	checkAudioRefusals(t, exitUsage, map[string]string{
		"convolve two.wav":                         "IR is missing",
		"convolve two.wav two.wav --mode circular": "full, same or valid",
	})
	spectro(t, strings.Fields("convolve huge.wav two.wav -o two.wav")...).says(t, exitUsage, "never overwritten")
	checkAudio(t, loadAudio(t, "two.wav"), 0, x, x)
}
