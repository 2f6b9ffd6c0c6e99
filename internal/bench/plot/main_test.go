package main

import (
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
)

const saved = `{"name": "copy", "device": "Test card", "bytes": 8000000, "ms": 2, "peers": [{"ms": 1}]}
{"name": "fft/16", "device": "Test card", "params": {"n": 16}, "bytes": 6000000, "ms": 2, "peers": [{"ms": 3}]}
{"name": "other/441", "device": "Test card", "params": {"n": 441}, "bytes": 6000000, "ms": 6, "peers": [{"failure": "no plan"}]}
{"name": "real/400", "device": "Test card", "params": {"n": 400}, "bytes": 6000000, "ms": 1, "peers": []}
{"name": "fft/64", "failure": "it crashed", "peers": []}
`

func TestChart(t *testing.T) {
	r, err := parse([]byte(saved))
	if err != nil || r.copy != 4 || len(r.ours) != 2 || r.ours[16] != 3 || r.ours[441] != 1 || len(r.theirs) != 1 || r.theirs[16] != 2 {
		t.Fatalf("got %+v and the error %v", r, err)
	}
	picture, err := r.chart().WriterTo(9*vg.Inch, 5*vg.Inch, "svg")
	if err != nil {
		t.Fatal(err)
	}
	var svg strings.Builder
	if _, err := picture.WriteTo(&svg); err != nil {
		t.Fatal(err)
	}
	for _, label := range []string{"Test card", ">cuFFT<", ">spectro<", ">copy rate<", ">256<"} {
		if !strings.Contains(svg.String(), label) {
			t.Errorf("the picture lacks %q", label)
		}
	}
}

func TestNothingToDraw(t *testing.T) {
	for _, text := range []string{"", "| Case | ms |", strings.Split(saved, "\n")[0]} {
		if _, err := parse([]byte(text)); err == nil {
			t.Errorf("%q gave no error", text)
		}
	}
}
