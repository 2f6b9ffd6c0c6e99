package survey

import (
	"cmp"
	"math"
	"slices"

	"github.com/spectro/spectro/internal/vec"
)

const (
	// hysteresis is the share of the threshold, −4 dB, at which an event goes on near its latest bins.
	hysteresis = 0.4
	// boxDepth is the share, −20 dB, of an event's greatest sum of heights in a bin at which its
	// box ends. Being a sum over time, it leaves out a click within a song.
	boxDepth = 0.01
	// leastNoise stands in for the background of digital silence.
	leastNoise = 1e-30
)

// A tracker compares frames with their background, and joins those that stand above it into events.
// A cell is the sum of three frames by three bins, and its height is that over the background's.
type tracker struct {
	plan      *Detector
	threshold float32
	frame     int64 // the index of the next
	events    []Event
	cliff     int // the bin at which a codec's low pass was last seen, or 0

	open        bool
	first, last int64     // the open event's frames
	from, to    int       // the bins that stood out in its last
	sums        []float64 // of the heights of each bin
	peak        [3]float32
	peakBin     int

	floor, noise, three, cells, heights []float32
	raised                              []int
}

func newTracker(p *Detector) tracker {
	row := func() []float32 { return make([]float32, p.width) }
	return tracker{
		plan: p, raised: make([]int, p.width), threshold: float32(math.Pow(10, p.cfg.Threshold/10)),
		floor: slices.Repeat([]float32{leastNoise}, p.width),
		sums:  make([]float64, p.width), noise: row(), three: row(), cells: row(), heights: row(),
	}
}

// take appends the complete events to dst.
func (t *tracker) take(dst []Event) []Event {
	dst, t.events = append(dst, t.events...), t.events[:0]
	return dst
}

// sounding reports whether the frame before the next was part of an event.
func (t *tracker) sounding() bool { return t.open && t.last == t.frame-1 }

// search looks at a block's frames, unless its ceiling shows that none can stand out.
func (t *tracker) search(b *block, background []float32) {
	p, width := t.plan, t.plan.width
	vec.Scale(t.noise, background, 3)
	if !p.cfg.IQ {
		t.cliff = cmp.Or(cliffOf(background), t.cliff)
	}
	if p.cfg.Lossy || t.cliff > 0 {
		t.bridgeHoles()
	}
	vec.Max(t.noise, t.noise, t.floor)
	reaches := func(cells []float32) bool {
		vec.Div(t.heights, cells, t.noise, 0)
		return t.sounding() || vec.MaxOf(t.heights[p.low:p.high+1]) > t.threshold
	}
	if !reaches(b.ceiling) {
		t.frame += int64(len(b.rows)/width - 2)
		return
	}
	for rows := b.rows; len(rows) > 2*width; rows = rows[width:] {
		frame := rows[width:][:width]
		vec.Add(t.three, rows[:width], frame)
		vec.Add(t.three, t.three, rows[2*width:][:width])
		if sumBins(t.cells, t.three); reaches(t.cells) {
			t.findRaised()
			t.maskBelow()
			t.maskAbove()
			t.maskClick(rows[:width], rows[2*width:][:width])
			t.examine(frame)
		}
		t.frame++
	}
}

// cliffOf returns the bin of a codec's low pass, or 0. That stays when the audio is saved without
// loss: within a sixteenth of the bins the background falls by 25 dB, and does not rise again.
func cliffOf(background []float32) int {
	span := max(len(background)/16, 4)
	var above float32
	for k := len(background) - span/2; k >= 3*span; k-- {
		above = max(above, background[k])
		if edge := background[k-2*span : k-span]; edge[span-1] > 300*above && slices.Min(edge) > 300*above {
			return k - span
		}
	}
	return 0
}

// bridgeHoles sets the floor of each bin from the backgrounds below it, as DetectorConfig.Lossy says.
func (t *tracker) bridgeHoles() {
	const group = 8 // bins, whose median no tone sways
	coded := t.three[:cmp.Or(t.cliff, len(t.three))]
	copy(coded, t.noise)
	slices.Sort(coded)
	quartile := coded[3*len(coded)/4]
	var reach float32 // the greatest of level · bin² so far
	for k := range t.floor {
		if k >= group && k%group == 0 {
			below := [group]float32(t.noise[k-group:])
			slices.Sort(below[:])
			reach = max(reach, min(below[group/2], quartile)*float32(k-group/2)*float32(k-group/2))
		}
		t.floor[k] = max(reach/float32(k+1)/float32(k+1), leastNoise)
	}
}

// findRaised lists the bins of the band that could be part of an event.
func (t *tracker) findRaised() {
	// Heights are not negative, so they order as their bits do, and the loop needs no branch.
	raised, n, least := t.raised[:cap(t.raised)], 0, math.Float32bits(hysteresis*t.threshold)
	for i, h := range t.heights[t.plan.low : t.plan.high+1] {
		raised[n] = t.plan.low + i
		n += int((least - math.Float32bits(h)) >> 31)
	}
	t.raised = raised[:n]
}

// maskBelow lowers the heights of what a gust below the band spills into it, by
// leakage or by its own tail. That falls all the way from the gust, by 6 dB an octave
// or more, whereas a call is a bump: so the least level on the way up is a floor.
func (t *tracker) maskBelow() {
	p, three := t.plan, t.three
	if p.cfg.IQ || len(t.raised) == 0 {
		return
	}
	var gust, reach float32
	for k, v := range three[:p.low] {
		if t.heights[k] > hysteresis*t.threshold { // a steady rumble is in the background already
			gust, reach = max(gust, v), max(reach, v*float32(max(k, 1))*float32(max(k, 1)))
		}
	}
	// A sound that is as strong just inside the band is no gust.
	if near := three[p.low:min(p.low+4, p.width)]; gust < 8*mean(near) {
		return
	}
	least := gust
	for k := max(1, p.low-4); k <= t.raised[len(t.raised)-1]; k++ {
		least = min(least, mean(three[max(0, k-3):k+1]))
		// The least of noisy levels is low, so it counts double.
		t.lower(k, 2*min(least, reach/float32(k)/float32(k)))
	}
}

// lower takes a bin's height from a floor, in place of the background, if that is higher.
func (t *tracker) lower(bin int, floor float32) {
	if floor > 0 {
		t.heights[bin] = min(t.heights[bin], t.cells[bin]/(3*floor))
	}
}

// maskClick lowers the heights of what a tone outside the band spreads into it when it
// starts or stops sharply between two frames. At d bins from it, that is 1/(πd)² of its power.
func (t *tracker) maskClick(before, after []float32) {
	p := t.plan
	for _, side := range [][2]int{{0, p.low}, {p.high + 1, p.width}} {
		if vec.MaxOf(t.heights[side[0]:side[1]]) <= t.threshold {
			continue
		}
		outside := t.three[side[0]:side[1]]
		peak := side[0] + max(0, slices.Index(outside, vec.MaxOf(outside)))
		if max(before[peak], after[peak]) < 8*min(before[peak], after[peak]) {
			continue
		}
		for _, k := range t.raised {
			d := math.Pi * float32(k-peak)
			t.lower(k, t.three[peak]/(d*d))
		}
	}
}

func mean(x []float32) (sum float32) {
	for _, v := range x {
		sum += v
	}
	return sum / float32(len(x))
}

// maskAbove clears the skirt of a sound whose peak lies above the band.
func (t *tracker) maskAbove() {
	p := t.plan
	const reach = 8 // bins, over which a window's leakage falls by 60 dB
	if slices.Max(t.three[p.high+1:min(p.high+1+reach, p.width)]) < 4*t.three[p.high] {
		return
	}
	for k := p.high; k >= p.low && t.cells[k] < t.cells[k+1]; k-- {
		t.heights[k] = 0
	}
}

// examine adds the frame to an event if any of its cells stands out.
func (t *tracker) examine(frame []float32) {
	from, to, sounding := -1, -1, t.sounding()
	for _, k := range t.raised {
		h := t.heights[k]
		if h <= t.threshold && (h <= hysteresis*t.threshold || !sounding || k < t.from-2 || k > t.to+2) {
			continue
		}
		if 12*(frame[k-1]+frame[k]+frame[k+1]) < t.cells[k] {
			continue // it stands out only by a neighbouring frame
		}
		if to = k; from < 0 {
			from = k
			t.join()
		}
		t.sums[k] += float64(h)
		if frame[k] >= t.peak[1] {
			t.peak, t.peakBin = [3]float32(frame[k-1:]), k
		}
	}
	if from >= 0 {
		t.from, t.to = from, to
	}
}

// join makes the frame the last of the open event if that is near, and else of a new one.
func (t *tracker) join() {
	if gap := float64(t.frame-t.last-1) * t.plan.step(); gap > 0 && gap >= t.plan.cfg.Merge {
		t.finish()
	}
	if !t.open {
		clear(t.sums)
		t.open, t.first, t.peak = true, t.frame, [3]float32{}
	}
	t.last = t.frame
}

// finish completes the open event, if there is one.
func (t *tracker) finish() {
	if !t.open {
		return
	}
	t.open = false
	p, c := t.plan, t.plan.cfg
	// A frame stands for the time from half a step before its centre to half a step after.
	lead := float64(c.N-p.frames.hop) / 2 / c.Rate
	e := Event{Start: lead + float64(t.first)*p.step(), End: lead + float64(t.last+1)*p.step()}
	if e.End-e.Start < c.MinDuration {
		return
	}
	low, high, least := p.low, p.high, boxDepth*slices.Max(t.sums)
	for t.sums[low] < least {
		low++
	}
	for t.sums[high] < least {
		high--
	}
	hertz := func(bin float64) float64 {
		return min(max((bin-float64(zeroBin(c.N, c.IQ)))*c.Rate/float64(c.N), c.MinFreq), c.MaxFreq)
	}
	offset, power := refine(t.peak)
	e.Peak, e.PeakFreq = decibels(power*p.frames.gain(t.peakBin)), hertz(float64(t.peakBin)+offset)
	e.Low, e.High = min(hertz(float64(low)-0.5), e.PeakFreq), max(hertz(float64(high)+0.5), e.PeakFreq)
	t.events = append(t.events, e)
}

// refine returns the place, in bins from the middle one, and the power of the tone that
// a Hann window spreads over three bins.
func refine(powers [3]float32) (offset, power float64) {
	below, at, above := math.Sqrt(float64(powers[0])), math.Sqrt(float64(powers[1])), math.Sqrt(float64(powers[2]))
	if offset = 2 * (above - below) / (below + 2*at + above); !(math.Abs(offset) > 1e-6) {
		return 0, at * at
	}
	offset = min(max(offset, -0.5), 0.5)
	amplitude := at * (1 - offset*offset) * math.Pi * offset / math.Sin(math.Pi*offset)
	return offset, amplitude * amplitude
}
