package specplot

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
)

func TestTickLabels(t *testing.T) {
	for want, a := range map[string]axis{
		"Time (s): 0 1 2 3 4":                          timeAxis(0, 4.95, 5),
		"Time (ms): 0 20 40 60 80 100":                 timeAxis(0, 0.1, 6),
		"Time (s): 90.0 90.5 91.0":                     timeAxis(90, 91.2, 4),
		"Time (m:ss): 0:00 5:00 10:00":                 timeAxis(0, 600, 3),
		"Time (m:ss): 2:59.5 3:00.0 3:00.5":            timeAxis(179.3, 180.6, 3),
		"Time (h:mm:ss): 0:00:00 3:00:00 6:00:00":      timeAxis(0, 8*3600, 3),
		"Time (h:mm:ss): 0:00:00 120:00:00 240:00:00":  timeAxis(0, 10*86400, 3),
		"Frequency (kHz): −20 −10 0 10 20":             frequencyAxis(-24e3, 24e3, 6),
		"Frequency (kHz): 0.0 0.5 1.0 1.5 2.0":         frequencyAxis(0, 2e3, 5),
		"Frequency (Hz): 7900 8000 8100":               frequencyAxis(7900, 8100, 2),
		"Frequency (Hz): 20 50 100 200 500 1k 2k 5k":   warpedAxis(20, 8e3, plot.LogScale{}, 20),
		"Frequency (Hz): 10 100 1k 10k":                warpedAxis(10, 24e3, plot.LogScale{}, 5),
		"Frequency (Hz): 420 430 440 450 460":          warpedAxis(415, 465, plot.LogScale{}, 12),
		": 1.00002e+20 1.00004e+20":                    linearAxis("", 1.00001e20, 1.00005e20, 1, 2),
		"Frequency (Hz): 0 100 200 500 1k 2k 3k 4k":    warpedAxis(0, 4e3, rowScale{0, 100, 200, 500, 1e3, 2e3, 3e3, 4e3}, 13),
		"Frequency (MHz): −2 −1 0 1 2":                 frequencyAxis(-2.4e6, 2.4e6, 5),
		"Time (h:mm:ss): 0:59:30 1:00:00 1:00:30":      timeAxis(3570, 3630, 3),
		"Frequency (Hz): 0.1 0.2 0.5 1 2 5 10 20 50":   warpedAxis(0.1, 50, plot.LogScale{}, 20),
		"Frequency (Hz): 100 200 300 400 500 800 1k":   warpedAxis(100, 1e3, plot.LogScale{}, 11),
		"Frequency (kHz): 0 20 40 60 80 100 120 140":   frequencyAxis(0, 150e3, 10),
		"Time (s): 0.00 0.05 0.10 0.15 0.20 0.25 0.30": timeAxis(0, 0.3, 6),
	} {
		ticks := majorTicks(a.ticks)
		slices.SortFunc(ticks, func(a, b plot.Tick) int { return int(math.Copysign(1, a.Value-b.Value)) })
		var labels []string
		for _, tick := range ticks {
			labels = append(labels, tick.Label)
		}
		if got := a.title + ": " + strings.Join(labels, " "); got != want {
			t.Errorf("got %q; want %q", got, want)
		}
	}
}

func TestRowScale(t *testing.T) {
	edges := rowScale{0, 100, 300, 700, 1500}
	for f, want := range map[float64]float64{0: 0, 50: 0.125, 300: 0.5, 1100: 0.875, 1500: 1} {
		if got := edges.Normalize(0, 0, f); got != want {
			t.Errorf("%g Hz lies at %g; want %g", f, got, want)
		}
	}
}
