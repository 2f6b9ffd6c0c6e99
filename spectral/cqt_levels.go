package spectral

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/kernels"
)

// A cqtLevel is the signal at one rate, with the bins that are taken from it.
// Each level has about half the rate of the one before, chosen so that the hop is
// a whole number of its samples. Windows then stay short, whatever their pitch.
type cqtLevel struct {
	hop       int
	resampler *Resampler // from the level before; nil for the signal itself
	groups    []cqtGroup
	reach     int // the samples, on either side of a frame's centre, that this and later levels read
}

// A cqtGroup is neighbouring bins that share frames of n samples. Their weights
// apply to a frame's spectrum, which is how an STFT hands frames over.
type cqtGroup struct {
	first, bins, n int
	window         kernels.Buffer // all ones
	weights        kernels.Buffer // for each bin, a row for its real part and a row for its imaginary
}

const (
	// A level is true up to this share of its Nyquist frequency. Above that it
	// holds aliases, so a filter of 40 taps will do.
	cqtPassband = 0.6
	// A bin is this many of its window's FFT bins from the edge of the passband.
	// The side lobes of Hann's window are 79 dB down there.
	cqtClearance = 14

	maxCQTWindow  = 1 << 24 // in samples of the signal
	maxCQTWeights = 1 << 26
)

// levels gives each bin, from the highest down, to the lowest rate that holds it.
func (cfg CQTConfig) levels() ([]cqtLevel, error) {
	q, levels := cfg.q(), []cqtLevel{{hop: cfg.Hop}}
	for bin := cfg.Bins - 1; bin >= 0; bin-- {
		cyclesPerHop := cfg.frequency(bin) / cfg.Rate * float64(cfg.Hop)
		l := &levels[len(levels)-1]
		for l.hop > 1 {
			lower := 1 << (bits.Len(uint(l.hop-1)) - 1)
			if cyclesPerHop*(1+cqtClearance/q) > cqtPassband*float64(lower)/2 {
				break
			}
			resampler, err := newResampler(nil, ResamplerConfig{From: l.hop, To: lower}, cqtPassband, 2-cqtPassband)
			if err != nil {
				return nil, err
			}
			levels = append(levels, cqtLevel{hop: lower, resampler: resampler})
			l = &levels[len(levels)-1]
		}
		// A level with many octaves, as the last has under a short hop, takes a group for every two.
		n := 1 << bits.Len(uint(q*float64(l.hop)/cyclesPerHop))
		if len(l.groups) == 0 || l.groups[len(l.groups)-1].bins >= 2*cfg.BinsPerOctave {
			l.groups = append(l.groups, cqtGroup{})
		}
		g := &l.groups[len(l.groups)-1]
		g.first, g.bins, g.n = bin, g.bins+1, n
	}
	return levels, cfg.complete(levels)
}

// complete fills in the levels' reaches and weights.
func (cfg CQTConfig) complete(levels []cqtLevel) error {
	var weights int64
	for _, l := range levels {
		for _, g := range l.groups {
			weights += 2 * int64(g.bins) * int64(g.n+2)
		}
	}
	if weights > maxCQTWeights {
		return fmt.Errorf("spectral: %d bins from %.5g Hz at a hop of %d take %d weights, past the limit of %d; use fewer bins or a longer hop",
			cfg.Bins, cfg.MinFreq, cfg.Hop, weights, maxCQTWeights)
	}
	for i := range slices.Backward(levels) {
		l := &levels[i]
		if i+1 < len(levels) {
			next := levels[i+1]
			l.reach = int(math.Ceil(float64(next.reach)*float64(l.hop)/float64(next.hop))) + next.resampler.taps/2 + 1
		}
		for j := range l.groups {
			l.reach = max(l.reach, l.groups[j].n/2)
			if err := cfg.weigh(&l.groups[j], cfg.Rate*float64(l.hop)/float64(cfg.Hop)); err != nil {
				return err
			}
		}
		l.reach = 4 * ceilDiv(l.reach, 4) // keeps frames aligned for a GPU's vector loads
	}
	return nil
}

// weigh makes a group's tables for a level at the given rate. By Parseval's
// theorem, a frame's product with a wave is that of their spectra, over n, with
// the bins that have a mirror image counted twice.
func (cfg CQTConfig) weigh(g *cqtGroup, rate float64) error {
	q, waves := cfg.q(), make([]float32, 2*g.bins*g.n)
	for i := range g.bins {
		hz := cfg.frequency(g.first + i)
		length, gain := q*rate/hz, math.Sqrt(q*cfg.Rate/hz)
		if cfg.Scale == ScaleDBFS {
			gain = 2
		}
		re, im := waves[2*i*g.n:], waves[(2*i+1)*g.n:]
		for t := -int(length / 2); t <= int(length/2); t++ {
			share := float64(t) / length
			w := gain * (1 + math.Cos(2*math.Pi*share)) / length * 2 / float64(g.n)
			sin, cos := math.Sincos(-2 * math.Pi * q * share)
			re[g.n/2+t], im[g.n/2+t] = float32(w*cos), float32(w*sin)
		}
	}
	plan, err := fft.NewReal(nil, g.n)
	if err != nil {
		return err
	}
	weights := make([]float32, plan.OutputLen(len(waves)))
	if err := plan.Forward(weights, waves); err != nil {
		return err
	}
	for row := range slices.Chunk(weights, g.n+2) {
		row[0], row[g.n/2] = row[0]/2, row[g.n/2]/2
	}
	g.window, g.weights = kernels.Constant(slices.Repeat([]float32{1}, g.n)), kernels.Constant(weights)
	return nil
}

// cqtOps returns the ops that write to dst, for each bin, a split row of frames.
// The first frame's centre is the given sample of signal.
func cqtOps(dst, signal kernels.Buffer, levels []cqtLevel, centre, frames int) kernels.Sequence {
	var ops kernels.Sequence
	for _, l := range levels {
		if r := l.resampler; r != nil {
			lower := kernels.Temp((frames-1)*l.hop + 2*l.reach)
			ops = append(ops, r.op(lower, signal, int64(centre)*int64(r.up)-int64(l.reach)*int64(r.down)))
			signal, centre = lower, l.reach
		}
		for _, g := range l.groups {
			spectra, bins := kernels.Temp(frames*(g.n+2)), kernels.Temp(frames*2*g.bins)
			ops = append(ops,
				kernels.STFT{Dst: spectra, Src: signal, Window: g.window, N: g.n, Hop: l.hop, Frames: frames, Start: centre - g.n/2},
				kernels.Linear{Dst: bins, Src: spectra, Weight: g.weights, Rows: frames, In: g.n + 2, Out: 2 * g.bins},
				kernels.Permute{Dst: dst.Slice(2*g.first*frames, 2*(g.first+g.bins)*frames), Src: bins, Shape: []int{frames, 2 * g.bins}})
		}
	}
	return ops
}
