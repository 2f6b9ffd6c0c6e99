package meter

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// energy is how a band's energy is spread over steps of about a millisecond, from the direct sound on.
type energy struct {
	step      float64   // in seconds
	remaining []float64 // from each step to the end, and then 0
	early     float64   // what the filter has spread to before the first step
	cycle     float64   // the steps in one over the bandwidth, within which the level is all chance
	cuts      [2]cut    // at 50 and 80 ms
}

// A cut parts the response before it is filtered, so that the filter moves no energy across.
type cut struct {
	step    float64 // where it lies
	before  float64 // the energy of the early part
	spilled float64 // what the late part has before that step
}

// bandEnergy filters an impulse response backwards in time.
func bandEnergy(impulse []float32, onset int, band Band, rate float64) (energy, error) {
	f, err := band.filter(rate)
	if err != nil {
		return energy{}, err
	}
	// The filter moves all energy earlier by the centre of its own.
	cycle := rate / band.width()
	ringing := make([]float64, int(8*cycle)+1)
	ringing[0] = 1
	f.NewState().Filter(ringing)
	var moment float64
	for i, v := range ringing {
		moment += float64(i) * v * v
	}
	delay := int(math.Round(moment / floats.Dot(ringing, ringing)))

	// The direct sound has a pulse of its own, which may start a little before the onset.
	first := max(0, onset-int(cycle))
	y := make([]float64, len(ringing)+len(impulse)-first)
	widen(y[len(ringing):], impulse[first:])
	offset := stat.Mean(y[len(y)-1-(len(impulse)-first)/4:], nil)
	floats.AddConst(-offset, y[len(ringing):])
	backwards := func(x []float64) []float64 {
		slices.Reverse(x)
		f.NewState().Filter(x)
		slices.Reverse(x)
		return x
	}
	start, size := len(ringing)+onset-first-delay, max(1, int(math.Round(rate/1000)))
	var early [2][]float64
	for i, seconds := range [2]float64{0.05, 0.08} {
		early[i] = backwards(slices.Clone(y[:min(start+delay+int(math.Round(seconds*rate)), len(y))]))
	}
	backwards(y)

	steps := max(0, len(y)-2*delay-start) / size // at the end the filter has yet to fill
	e := energy{step: float64(size) / rate, remaining: make([]float64, steps+1), early: floats.Dot(y[:start], y[:start]), cycle: cycle / float64(size)}
	for i := steps - 1; i >= 0; i-- {
		part := y[start+i*size:][:size]
		e.remaining[i] = e.remaining[i+1] + floats.Dot(part, part)
	}
	for i, x := range early {
		e.cuts[i] = cut{float64(len(x)-start) / float64(size), floats.Dot(x, x), math.Pow(floats.Distance(x, y[:len(x)], 2), 2)}
	}
	return e, nil
}

// mean returns the energy a step between two steps.
func (e energy) mean(from, to int) float64 {
	return (e.remaining[from] - e.remaining[to]) / float64(to-from)
}

// uncut returns the steps before a cliff, at which a gate or an editor has cut the
// response off, or else all. A cliff is a fall of 20 dB that no decay has led up to.
func (e energy) uncut() int {
	n, w := len(e.remaining)-1, int(max(5*e.cycle, 30))
	for t := 3 * w; t+2*w <= n; t += w / 4 {
		last := e.mean(t-w, t)
		if e.mean(t+w, t+2*w) < last/100 && e.mean(t-3*w, t-2*w) < 5*last && e.remaining[t+w] < last*float64(w)/3 {
			return t
		}
	}
	return n
}

// floor returns a span of the first n steps that holds the noise floor: the first on
// which the level, 20 dB down, has stopped falling, or else the last tenth. The end
// is no guide if there is such a span, since the noise of a deconvolved sweep fades there.
func (e energy) floor(n int, top float64) (from, to int) {
	for t := int(max(30*e.cycle, 40)); t < n; t += t / 16 {
		// At its pace so far, the decay would lose 8 dB from one half of the span to the next.
		fallen := 10 * math.Log10(top/e.mean(t-t/8, t))
		half := int(max(float64(t)*8/max(fallen, 16), 15*e.cycle, 20))
		if fallen > 18 && t+2*half <= n && e.mean(t+half, t+2*half) > 0.7*e.mean(t, t+half) {
			return t, e.steady(t, half, min(n, t+4*half))
		}
	}
	return n - max(n/10, 1), n
}

// steady returns how far, in spans of half, the level that starts at a step keeps within 3 dB.
func (e energy) steady(from, half, n int) int {
	to := from + 2*half
	for level := e.mean(from, to); to+half <= n && e.mean(to, to+half) > level/2 && e.mean(to, to+half) < 2*level; {
		to += half
	}
	return to
}

// A line is a level in dB against steps.
type line struct{ start, slope float64 }

// fitLine fits levels that lie at first, first+stride and so on.
func fitLine(levels []float64, first, stride float64) (l line) {
	at := make([]float64, len(levels))
	for i := range at {
		at[i] = first + stride*float64(i)
	}
	l.start, l.slope = stat.LinearRegression(at, levels, nil, false)
	return l
}

// after returns the energy from a step on, if the level follows the line.
func (l line) after(step int) float64 {
	return math.Pow(10, (l.start+l.slope*float64(step))/10) / (-l.slope * math.Ln10 / 10)
}

// lateSlope fits the levels, less the noise and in windows of so many steps,
// over the last 25 dB before they come within 7 dB of the floor.
func (e energy) lateSlope(end, window int, floor, noise float64) line {
	stride := max(window/4, 1)
	var means []float64
	for at := 0; at+window <= end; at += stride {
		means = append(means, e.mean(at, at+window))
	}
	if len(means) == 0 {
		return line{}
	}
	// The direct sound is no part of the slope, and a chance dip is not yet the floor.
	from := floats.MaxIdx(means) + window/stride/2
	to := min(from, len(means))
	for to < len(means) && slices.Max(means[to:min(to+window/stride, len(means))]) > 5*floor {
		to++
	}
	for to-from > 12 && means[from] > 1600*floor {
		from++
	}
	if to-from < 3 {
		return line{}
	}
	for i := from; i < to; i++ {
		means[i] = 10 * math.Log10(max(means[i]-noise, floor))
	}
	return fitLine(means[from:to], float64(from*stride)+float64(window)/2, float64(stride))
}

// decayCurve returns the energy that is still to come at each step,
// without the noise, until the sound meets it. It returns nil if there is no decay.
func (e energy) decayCurve() []float64 {
	n, window := e.uncut(), int(max(2*e.cycle, 10))
	if n < 2*window {
		return nil
	}
	var top float64
	for at := 0; at+window <= n; at += window / 2 {
		top = max(top, e.mean(at, at+window))
	}
	from, end := e.floor(n, top)
	floor := max(e.mean(from, end), 1e-14*top) // float32 samples hold nothing lower
	noise, late := 0.0, line{}
	for range 4 {
		next := e.lateSlope(end, window, floor, noise)
		if !(next.slope < 0) {
			break
		}
		// What the decay itself leaves in the floor's span is not noise.
		late, window = next, int(max(2*e.cycle, 4, min(-3/next.slope, float64(end)/8)))
		noise = max(0, floor-(late.after(from)-late.after(end))/float64(end-from))
	}
	if !(late.slope < 0) {
		return nil
	}
	meeting := int(min(max((10*math.Log10(max(noise, floor/2))-late.start)/late.slope, 0), float64(end)))
	curve := make([]float64, meeting+1)
	curve[meeting] = late.after(meeting)
	for i := meeting - 1; i >= 0; i-- {
		curve[i] = max(curve[i+1], curve[meeting]+e.remaining[i]-e.remaining[meeting]-noise*float64(meeting-i))
	}
	return curve
}
