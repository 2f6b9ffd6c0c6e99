package window_test

import (
	"encoding/json"
	"math"
	"math/cmplx"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/spectro/spectro/spectral/window"
)

func values(t *testing.T, w window.Window, n int) []float64 {
	t.Helper()
	v, err := w.Values(n)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func parse(t *testing.T, s string) window.Window {
	t.Helper()
	w, err := window.Parse(s)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestValuesAreScipys(t *testing.T) {
	text, err := os.ReadFile("../../testdata/analysis/golden.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Kind     string
		Settings struct {
			Taper     string
			N         int
			Symmetric bool
		}
		Want []float64
	}
	if err := json.Unmarshal(text, &cases); err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, c := range cases {
		if c.Kind != "get_window" {
			continue
		}
		w := parse(t, c.Settings.Taper)
		if c.Settings.Symmetric {
			w = w.Symmetric()
		}
		if got := values(t, w, c.Settings.N); !floats.EqualApprox(got, c.Want, 1e-12) {
			t.Errorf("%+v: got %v, want %v", c.Settings, got, c.Want)
		}
		checked++
	}
	if checked == 0 {
		t.Error("the goldens hold no window")
	}
}

// The figures are those of the constructors' comments.
func TestGainBandwidthAndSideLobes(t *testing.T) {
	const n, perBin = 512, 32
	for _, c := range []struct {
		window                    window.Window
		gain, bandwidth, sideLobe float64
	}{
		{window.Window{}, 0.5, 1.5, -31},
		{window.Hann(), 0.5, 1.5, -31},
		{window.Hamming(), 0.54, 1.36, -43},
		{window.Blackman(), 0.42, 1.73, -58},
		{window.BlackmanHarris(), 0.35875, 2.00, -92},
		{window.FlatTop(), 0.21558, 3.77, -93},
		{window.Rectangular(), 1, 1, -13},
	} {
		w := values(t, c.window, n)
		var db []float64
		for _, z := range fourier.NewFFT(n*perBin).Coefficients(nil, slices.Concat(w, make([]float64, n*(perBin-1)))) {
			db = append(db, 20*math.Log10(cmplx.Abs(z)/floats.Sum(w)))
		}
		null := perBin
		for db[null+1] < db[null] {
			null++
		}
		gain, bandwidth, sideLobe := window.CoherentGain(w), window.NoiseBandwidth(w), slices.Max(db[null:])
		if math.Abs(gain-c.gain) > 1e-5 || math.Abs(bandwidth-c.bandwidth) > 0.005 || math.Round(sideLobe) != c.sideLobe {
			t.Errorf("got gain %g, bandwidth %g and side lobe %g; want %+v", gain, bandwidth, sideLobe, c)
		}
		if between := db[:perBin/2+1]; c.window == window.FlatTop() && max(slices.Max(between), -slices.Min(between)) > 0.01 {
			t.Errorf("between bins the flat top reads %.4f dB", between)
		}
	}
}

func TestCustomKeepsItsOwnCopy(t *testing.T) {
	given := []float64{1, 2, 3}
	w := window.Custom(given)
	given[0] = 9
	values(t, w, 3)[1] = 9
	if got := values(t, w.Symmetric(), w.Len()); !slices.Equal(got, []float64{1, 2, 3}) {
		t.Errorf("got %v, want 1, 2, 3", got)
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]window.Window{
		"hann": window.Hann(), "Hanning": window.Hann(), " HAMMING : Symmetric ": window.Hamming().Symmetric(),
		"hann:periodic": window.Hann(), "Blackman-Harris": window.BlackmanHarris(), "blackman_harris": window.BlackmanHarris(),
		"flat top": window.FlatTop(), "boxcar": window.Rectangular(), "kaiser": window.Kaiser(8.6), "kaiser:0": window.Kaiser(0),
		"tukey:0.25:symmetric": window.Tukey(0.25).Symmetric(), "gaussian": window.Gaussian(0), "gauss:7": window.Gaussian(7),
	} {
		if got := parse(t, text); got != want || parse(t, got.String()) != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
	for text, want := range map[string]string{
		"": "unknown window", "han": "blackman-harris", "custom": "unknown window", "hann:3": "takes no parameter",
		"kaiser:": "one number", "kaiser:8,6": "one number", "kaiser:1:2": "one number", "kaiser:nan": "NaN", "tukey:2": "alpha is 2",
	} {
		if _, err := window.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got error %v, want one with %q", text, err, want)
		}
	}
}

func TestValuesRefusesBadArguments(t *testing.T) {
	for _, c := range []struct {
		window window.Window
		n      int
		want   string
	}{
		{window.Hann(), 0, "length is 0"},
		{window.Hann(), math.MaxInt, "want 1 to 67108864"},
		{window.Kaiser(-1), 8, "beta is -1"},
		{window.Kaiser(701), 8, "beta is 701"},
		{window.Tukey(math.NaN()), 8, "alpha is NaN"},
		{window.Gaussian(-2), 8, "sigma is -2"},
		{window.Custom(nil), 8, "no values"},
		{window.Custom([]float64{1, 1}), 8, "has 2 values"},
		{window.Custom([]float64{1, math.Inf(1)}), 2, "value 1"},
	} {
		if _, err := c.window.Values(c.n); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v of %d: got error %v, want one with %q", c.window, c.n, err, c.want)
		}
	}
}

func TestExtremeParametersGiveFiniteValues(t *testing.T) {
	for _, w := range []window.Window{window.Kaiser(700), window.Tukey(0), window.Tukey(1e-9), window.Gaussian(0.5), window.Gaussian(1e30)} {
		for _, n := range []int{2, 3, 1000} {
			for _, v := range slices.Concat(values(t, w, n), values(t, w.Symmetric(), n)) {
				if !(v >= 0 && v <= 1) {
					t.Fatalf("%v of %d has the value %g", w, n, v)
				}
			}
		}
	}
}
