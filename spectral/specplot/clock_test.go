package specplot

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/spectro/spectro/spectral"
)

func TestClockAxis(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	const hour, day = 3600, 86400
	for _, c := range []struct {
		origin   string
		duration float64
		want     string
	}{
		{"2024-06-01 05:30:00", 1, "05:30:00.0 05:30:00.2 05:30:00.4 05:30:00.6 05:30:00.8 05:30:01.0"},
		{"2024-06-01 22:20:00", 4 * hour, "23:00 2 Jun 01:00 02:00"},
		{"2024-03-31 00:30:00", 4 * hour, "01:00 03:00 04:00 05:00"},
		{"2024-10-27 00:30:00", 4 * hour, "01:00 02:00 02:00 03:00"},
		{"2024-10-25 12:00:00", 4 * day, "26 Oct 27 Oct 28 Oct 29 Oct"},
		{"2024-05-20 12:00:00", 24 * day, "21 May 26 May 1 Jun 6 Jun 11 Jun"},
		{"2024-02-20 12:00:00", 120 * day, "Mar 2024 Apr 2024 May 2024 Jun 2024"},
	} {
		origin, _ := time.ParseInLocation(time.DateTime, c.origin, berlin)
		a := clockAxis(origin, 0, c.duration, 5)
		var labels []string
		for _, tick := range majorTicks(a.ticks) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != c.want || !strings.HasSuffix(a.title, "2024, Europe/Berlin)") {
			t.Errorf("%s: got %q under %q, want %q", c.origin, got, a.title, c.want)
		}
	}
}

func TestGapsAreNoLevel(t *testing.T) {
	grid := &spectral.Grid{Columns: 2, Rows: 1, Cells: []float32{float32(math.NaN()), -200}}
	colors, _ := Ember.palette(Light)
	for gaps, want := range map[bool][]uint8{false: {uint8(shadeLen), uint8(shadeLen)}, true: {uint8(wash), uint8(shadeLen)}} {
		if got := cellImage(grid, -80, 0, colors, gaps).Pix; !slices.Equal(got, want) {
			t.Errorf("gaps %v: got %v, want %v", gaps, got, want)
		}
	}
}
