package main

import (
	"fmt"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
)

func TestResampleKeepsTonesInPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	const seconds = 3 // more than one block
	saveWAV(t, "in.wav", 48000, tone(seconds*48000, 48000, 440, 0.5), tone(seconds*48000, 48000, 3000, 0.9))
	for flag, rate := range map[string]int{"16k": 16000, "44.1kHz": 44100, "50001": 50001} {
		got := audioResult(t, "resample in.wav --rate "+flag)
		if got.Rate != rate || len(got.Channels[0]) != seconds*rate {
			t.Fatalf("--rate %s gave %d frames at %d Hz", flag, len(got.Channels[0]), got.Rate)
		}
		inner := func(x []float32) []float32 { return x[100 : len(x)-100] }
		got.Channels = [][]float32{inner(got.Channels[0]), inner(got.Channels[1])}
		checkAudio(t, got, 1e-5, inner(tone(seconds*rate, rate, 440, 0.5)), inner(tone(seconds*rate, rate, 3000, 0.9)))
	}
}

func TestResampleToTheSameRateChangesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	x := devtest.Noise(1, 1000)
	saveWAV(t, "in.wav", 22050, x)
	checkAudio(t, audioResult(t, "resample in.wav --rate 22050"), 0, x)
}

func TestResampleRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "in.wav", 96000, devtest.Noise(1, 1000))
	checkAudioRefusals(t, exitFailed, map[string]string{"resample in.wav --rate 1": "at most 65536 times"})
	phrases := map[string]string{"resample in.wav": "--rate 16k"}
	for _, rate := range []string{"0", "-8000", "44.1", "1e30"} {
		phrases[fmt.Sprint("resample in.wav --rate ", rate)] = "want a rate"
	}
	checkAudioRefusals(t, exitUsage, phrases)
}

func TestResampleKeepsAnOffsetToTheEnds(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, n := range []int{1, 30, 3000} {
		saveWAV(t, "in.wav", 1000, slices.Repeat([]float32{9.81}, n))
		for _, rate := range []int{100, 441, 4000} {
			checkAudio(t, audioResult(t, fmt.Sprint("resample in.wav --rate ", rate)), 1e-4, slices.Repeat([]float32{9.81}, (n*rate+999)/1000))
		}
	}
}
