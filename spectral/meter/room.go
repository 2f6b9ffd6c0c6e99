package meter

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
)

// RoomConfig holds the settings of [Room].
type RoomConfig struct {
	Rate float64 // the sample rate in Hz
	// Bands are the octaves from 63 Hz to 8 kHz, which 0 means too, or the thirds from 50 Hz to 10 kHz.
	Bands Bandwidth
}

// RoomBand holds a room's figures in one band, after ISO 3382-1.
type RoomBand struct {
	Band

	// The seconds that a fall of 60 dB would take, at the slope of the decay
	// curve from 0 to −10 dB, from −5 to −25 dB, and from −5 to −35 dB.
	EDT, T20, T30 float64
	// The energy of the first 50 or 80 ms over that of the rest, in dB, and the
	// first 50 ms's share of the whole.
	C50, C80, D50 float64

	// Range is how many dB the decay curve falls before the sound meets the noise,
	// or the response ends. A time needs 10 dB more than its own part of the curve,
	// and the other figures 20 dB.
	Range float64
	// Decay is that curve: the energy still to come, in dB under the whole, every
	// Step seconds from the direct sound.
	Decay []float32
	Step  float64

	Absent []Absence
}

// Room returns the figures of an impulse response in each band. What precedes
// the direct sound, the first sample within 20 dB of the peak, does not count.
//
// The bands are filtered backwards in time, which keeps a filter's own ringing
// out of a short decay. The noise floor is found and subtracted, the response is
// cut where it meets the floor, and the energy that would have followed is added,
// as in Lundeby's method.
func Room(ctx context.Context, impulse []float32, cfg RoomConfig) ([]RoomBand, error) {
	if err := cmp.Or(checkRate(cfg.Rate), cfg.Bands.check()); err != nil {
		return nil, err
	}
	var peak float32
	for _, v := range impulse {
		peak = max(peak, v, -v)
	}
	if !(peak <= math.MaxFloat32) {
		return nil, errNotFinite
	}
	for len(impulse) > 0 && impulse[len(impulse)-1] == 0 {
		impulse = impulse[:len(impulse)-1]
	}
	onset := slices.IndexFunc(impulse, func(v float32) bool { return max(v, -v) >= peak/10 })
	// In a room the loudest reflection follows the direct sound closely.
	loudest := slices.IndexFunc(impulse, func(v float32) bool { return max(v, -v) == peak })
	second := secondSound(impulse[max(onset, 0):], cfg.Rate)
	var bands []RoomBand
	for _, band := range cmp.Or(cfg.Bands, Octave).between(50, 10000) {
		if ctx != nil && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		nan := math.NaN()
		b := RoomBand{Band: band, EDT: nan, T20: nan, T30: nan, C50: nan, C80: nan, D50: nan, Range: nan}
		switch {
		case peak == 0:
			b.absent(allFigures, "the response is silent")
		case float64(loudest-onset) > cfg.Rate/2:
			b.absent(allFigures, "it is no impulse response: its peak comes over 0.5 s after its first sound")
		case !band.fits(cfg.Rate):
			b.absent(allFigures, aboveNyquist(cfg.Rate))
		default:
			e, err := bandEnergy(impulse, onset, band, cfg.Rate)
			if err != nil {
				return nil, err
			}
			b.measure(e, second)
		}
		bands = append(bands, b)
	}
	return bands, nil
}

const allFigures = "all figures"

func (b *RoomBand) absent(figures, reason string) {
	b.Absent = append(b.Absent, Absence{figures, reason})
}

// secondSound returns the seconds until another clap or syllable, or +Inf: the first 50 ms that
// are within 10 dB of the loudest so far, and 10 dB over some earlier ones. The first 0.15 s are
// not taken for those, since a large hall is quiet between its direct sound and its reflections.
func secondSound(x []float32, rate float64) float64 {
	half := max(1, int(rate/40))
	top, dip := 0.0, math.Inf(1)
	for at := 0; at+2*half <= len(x); at += half {
		var level float64
		for _, v := range x[at:][:2*half] {
			level += float64(v) * float64(v)
		}
		if level > 10*dip && level > top/10 {
			return float64(at+2*half) / rate
		}
		if top = max(top, level); float64(at) >= 0.15*rate {
			dip = min(dip, level)
		}
	}
	return math.Inf(1)
}

func (b *RoomBand) measure(e energy, second float64) {
	curve := e.decayCurve()
	if second < math.Inf(1) && (curve == nil || float64(len(curve))*e.step > second) {
		b.absent(allFigures, "another sound comes before the first has decayed")
		return
	}
	// Halfway to the noise, a decay with any figure to give has fallen by 10 dB, and a steady sound by 3.
	if len(curve) < 2 || curve[len(curve)/2] > curve[0]/3 && curve[len(curve)-1] < curve[0]/10 {
		b.absent(allFigures, "no decay stands out from the noise, or it is too fast for the band's filter")
		return
	}
	levels := make([]float64, len(curve))
	for i, v := range curve {
		levels[i] = 10 * math.Log10(v/(curve[0]+e.early))
		b.Decay = append(b.Decay, float32(levels[i]))
	}
	b.Step, b.Range = e.step, -levels[len(levels)-1]
	reaches := func(figures string, need float64) bool {
		if b.Range < need {
			b.absent(figures, fmt.Sprintf("the decay's range is under the %g dB that this needs", need))
		}
		return b.Range >= need
	}
	if !reaches(allFigures, 20) {
		return
	}
	time := func(name string, top, bottom float64) float64 {
		if !reaches(name, 10-bottom) {
			return math.NaN()
		}
		from := slices.IndexFunc(levels, func(v float64) bool { return v <= top })
		to := slices.IndexFunc(levels, func(v float64) bool { return v < bottom })
		// Backwards, a filter follows a decay whose time is 4 or more over its bandwidth.
		if seconds := -60 * e.step / fitLine(levels[from:to], float64(from), 1).slope; seconds >= 4/b.width() && to-from >= 4 && seconds <= math.MaxFloat64 {
			return seconds
		}
		b.absent(name, "the decay is too fast for the band's filter")
		return math.NaN()
	}
	b.EDT, b.T20, b.T30 = time("EDT", 0, -10), time("T20", -5, -25), time("T30", -5, -35)
	clarity := func(figures string, c cut) float64 {
		i := int(c.step)
		if i+1 >= len(curve) {
			b.absent(figures, "the sound has ended before the late part begins")
			return math.NaN()
		}
		return c.before / (c.spilled + curve[i] + (c.step-float64(i))*(curve[i+1]-curve[i]))
	}
	ratio := clarity("C50 and D50", e.cuts[0])
	b.C50, b.C80, b.D50 = 10*math.Log10(ratio), 10*math.Log10(clarity("C80", e.cuts[1])), ratio/(1+ratio)
}
