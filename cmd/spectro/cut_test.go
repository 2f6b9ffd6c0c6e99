package main

import (
	"errors"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/spectro/spectro/spectral/wavio"
)

// saveTagged writes a second of three channels at 8 kHz, with GUANO's place and time and a speaker mask.
func saveTagged(t *testing.T, path string, e wavio.Encoding) [][]float64 {
	t.Helper()
	m := &wavio.Metadata{Speakers: 0b1011, Tags: []wavio.Tag{
		{Key: "guano.Loc Position", Value: "51.5 -0.1"}, {Key: "guano.Samplerate", Value: "8000"}, {Key: "guano.Timestamp", Value: "2024-06-01T05:30:00+02:00"},
	}}
	x := make([][]float64, 3)
	for c := range x {
		for i := range 8000 {
			x[c] = append(x[c], 0.9*math.Sin(float64(i*(c+1))))
		}
	}
	f, err := os.Create(path)
	must(t, err)
	w, err := wavio.NewWriter(f, wavio.WriterConfig{Rate: 8000, Channels: 3, Encoding: e, Metadata: m})
	must(t, err)
	must(t, errors.Join(w.WriteExact(x), w.Close(), f.Close()))
	_, x = loadExact(t, path)
	return x
}

func loadExact(t *testing.T, path string) (*wavio.Reader, [][]float64) {
	t.Helper()
	r, err := wavio.NewReader(strings.NewReader(contents(t, path)))
	must(t, err)
	x := make([][]float64, r.Info().Channels)
	for c := range x {
		x[c] = make([]float64, r.Info().Frames)
	}
	_, err = r.ReadExact(x)
	must(t, err)
	return r, x
}

func TestCutIsBitForBit(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, e := range []wavio.Encoding{wavio.PCM8, wavio.PCM16, wavio.PCM24, wavio.PCM32, wavio.Float32, wavio.Float64, wavio.MuLaw, wavio.FLAC} {
		x, out := saveTagged(t, "a.wav", e), "b.wav"
		if e == wavio.FLAC {
			out = "b.flac"
		}
		runLine(t, "cut a.wav --start 0.25 --duration 0.5 --channel 1,3 -o "+out).succeeds(t)
		r, got := loadExact(t, out)
		if !reflect.DeepEqual(got, [][]float64{x[0][2000:6000], x[2][2000:6000]}) || r.Info().Encoding != e {
			t.Errorf("%v: the samples changed, and are %v", e, r.Info().Encoding)
		}
		if m := r.Metadata(); m.Get("guano.Timestamp") != "2024-06-01T05:30:00.25+02:00" || m.Speakers != 0b1001 {
			t.Errorf("%v: got %+v", e, m)
		}
	}
	saveTagged(t, "a.wav", wavio.Float32)
	checkRefusals(t, exitFailed, map[string]string{"cut a.wav -o c.flac": ".wav", "cut a.wav --start 2 -o c.wav": "ends at 1 s"})
	if mix := audioResult(t, "cut a.wav --channel mix --start 0.5").Channels; len(mix) != 1 || len(mix[0]) != 4000 {
		t.Errorf("a mix has %d channels of %d frames", len(mix), len(mix[0]))
	}
}

func TestAudioResultsKeepTagsAndSpeakers(t *testing.T) {
	t.Chdir(t.TempDir())
	saveTagged(t, "a.wav", wavio.PCM16)
	saveWAV(t, "ir.wav", 8000, []float32{0.5})
	for line, rate := range map[string]string{"resample a.wav --rate 4k": "4000", "filter a.wav --lowpass 1k": "8000", "convolve a.wav ir.wav": "8000"} {
		for _, out := range []string{"b.wav", "b.flac"} {
			runLine(t, line+" --normalize --start 0.5 -o "+out).succeeds(t)
			m := loadAudio(t, out).Metadata
			if m.Speakers != 0b1011 || m.Get("guano.Loc Position") != "51.5 -0.1" || m.Get("guano.Samplerate") != rate || m.Get("guano.Timestamp") != "2024-06-01T05:30:00.5+02:00" {
				t.Errorf("%s -o %s: got %+v", line, out, m)
			}
		}
	}
}

func TestCutToNumbersRoundsNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("p.csv", []byte("time,p\n0,101325.001\n1,101325.002\n2,101325.003\n3,101325.004\n"), 0o666))
	spectro(t, "cut", "p.csv", "--start", "1", "-o", "p.npy").succeeds(t)
	got := spectro(t, "cut", "p.npy", "--input-rate", "1", "--end", "2", "-o", "-", "--format", "csv").succeeds(t)
	if want := "time,channel_1\n0,101325.002\n1,101325.003\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
