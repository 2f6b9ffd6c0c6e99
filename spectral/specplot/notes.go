package specplot

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
)

var pitchClasses = [...]string{"C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"}

// PitchClasses returns the names of the 12 rows of chroma, from C to B.
func PitchClasses() []string { return slices.Clone(pitchClasses[:]) }

// noteGap is the least distance between the names of notes, in pixels of a picture of the default size.
const noteGap = 16

// named reports whether a note, counted in semitones from C0, is labelled when a
// label takes the room of that many. The choices are every note; C, E and G;
// C and G; and the C of every so many octaves.
func named(note int, room float64) bool {
	class := (note%12 + 12) % 12
	switch {
	case room <= 1:
		return true
	case room <= 3:
		return class == 0 || class == 4 || class == 7
	case room <= 5:
		return class == 0 || class == 7
	}
	return note%(12*int(math.Ceil(room/12))) == 0
}

// noteAxis labels at most about count notes, on rows with the given edges in Hz.
func noteAxis(edges rowScale, count float64) axis {
	const c0 = 16.351597831287414 // Hz
	lo, hi := edges[0], edges[len(edges)-1]
	a := axis{title: "Note", min: lo, max: hi, scale: edges}
	first, last := 12*math.Log2(max(lo, hi/(1<<30))/c0), 12*math.Log2(hi/c0)
	room := (last - first) / max(count, 1)
	for note := math.Ceil(first); note <= last; note++ {
		t := plot.Tick{Value: c0 * math.Exp2(note/12)}
		if named(int(note), room) {
			t.Label = fmt.Sprint(pitchClasses[(int(note)%12+12)%12], int(math.Floor(note/12)))
		}
		if t.Label != "" || room <= 5 {
			a.ticks = append(a.ticks, t)
		}
	}
	if len(majorTicks(slices.Clone(a.ticks))) == 0 { // no named note lies in range
		return warpedAxis(lo, hi, edges, count)
	}
	return a
}

func pitchClassAxis(count float64) axis {
	a := axis{title: "Pitch class", min: -0.5, max: float64(len(pitchClasses)) - 0.5, scale: plot.LinearScale{}}
	for row, name := range pitchClasses {
		if !named(row, 12/max(count, 1)) {
			name = ""
		}
		a.ticks = append(a.ticks, plot.Tick{Value: float64(row), Label: name})
	}
	return a
}
