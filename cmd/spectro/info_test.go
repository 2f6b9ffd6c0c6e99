package main

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
)

func TestInfo(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "in/a.wav", 8000, tone(12000, 8000, 1000, 0.5), make([]float32, 12000))
	saveWAV(t, "in/empty.wav", 8000, nil)
	lines := strings.Split(spectro(t, "info", "--json", "in").succeeds(t), "\n")
	var got struct {
		Rate, Channels, Frames int
		Peak                   float64
		RMS                    []float64
	}
	must(t, json.Unmarshal([]byte(lines[0]), &got))
	if got.Rate != 8000 || got.Channels != 2 || got.Frames != 12000 || got.Peak != 0.5 || math.Abs(got.RMS[0]-0.5/math.Sqrt2) > 1e-7 || got.RMS[1] != 0 {
		t.Errorf("got %+v", got)
	}
	if len(lines) != 3 || !strings.Contains(lines[1], `"frames":0`) {
		t.Errorf("got the lines %q", lines)
	}
	text := spectro(t, "info", "in/a.wav").succeeds(t)
	for _, phrase := range []string{"8000 Hz", "0:00:01.500", "-6.02 dB", "-9.03, -Inf dB"} {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q lacks %q", text, phrase)
		}
	}
}

func TestTextCannotSteerATerminal(t *testing.T) {
	const title = "a\x1b[2J\u009b\u202e\nb"
	file := wavBytes(t, 8000, []float32{0})
	file = []byte(string(file[:12]) + "LIST\x18\x00\x00\x00INFOINAM\x0c\x00\x00\x00" + title + string(file[12:]))
	text, line := spectroPiped(t, file, "info", "-").succeeds(t), spectroPiped(t, file, "info", "--json", "-").succeeds(t)
	var got struct{ Tags map[string]string }
	must(t, json.Unmarshal([]byte(line), &got))
	if got.Tags["title"] != title || !strings.Contains(text, `a\x1b[2J\u009b\u202e\nb`) {
		t.Errorf("got %q and %q", text, line)
	}
	for _, s := range []string{text, line, spectro(t, "info", title).stderr} {
		if strings.ContainsAny(s, "\x1b\u009b\u202e") {
			t.Errorf("%q holds a control character", s)
		}
	}
}
