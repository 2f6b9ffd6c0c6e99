package spectral

import (
	"math"
	"math/bits"
	"slices"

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

// A cqtGroup is neighbouring bins that share frames of n samples.
type cqtGroup struct {
	first, bins, n int
	window         kernels.Buffer // all ones
	bank           *kernels.Bank  // from a frame's spectrum to each bin's real and imaginary part
}

const (
	// A level is true up to this share of its Nyquist frequency. Above that it
	// holds aliases, so a filter of 40 taps will do.
	cqtPassband = 0.6
	// A bin is this many of its window's FFT bins from the edge of the passband.
	// The side lobes of Hann's window are 79 dB down there.
	cqtClearance = 14

	// A bin takes the spectrum to this many of those bins on either side, where they are 100 dB down.
	cqtSpread = 32

	maxCQTWindow = 1 << 24 // in samples of the signal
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

// weigh makes a group's tables for a level at the given rate. A bin is a sum over
// the frame's spectrum, weighted by the window's spectrum round the bin's frequency.
// The window is even about the frame's centre, so those weights are real.
func (cfg CQTConfig) weigh(g *cqtGroup, rate float64) (err error) {
	q, n, bands := cfg.q(), float64(g.n), make([]kernels.Band, 0, 2*g.bins)
	for bin := g.first; bin < g.first+g.bins; bin++ {
		hz := cfg.frequency(bin)
		length, gain := q*rate/hz, math.Sqrt(q*cfg.Rate/hz)
		if cfg.Scale == ScaleDBFS {
			gain = 2
		}
		from, to := max(0, int((q-cqtSpread)*n/length)), min(g.n/2, int((q+cqtSpread)*n/length))
		re, im := kernels.Band{Start: from}, kernels.Band{Start: g.n/2 + 1 + from}
		for k := from; k <= to; k++ {
			// Bin k stands for its mirror image too, and its phase counts from the frame's start.
			own, mirror := hannResponse(float64(k)/n*length-q, length), hannResponse(-float64(k)/n*length-q, length)
			scale := gain / n * float64(1-k%2*2)
			if k == 0 || k == g.n/2 {
				scale /= 2
			}
			re.Weights, im.Weights = append(re.Weights, float32(scale*(own+mirror))), append(im.Weights, float32(scale*(own-mirror)))
		}
		bands = append(bands, re, im)
	}
	g.window = kernels.Constant(slices.Repeat([]float32{1}, g.n))
	g.bank, err = kernels.NewBank(g.n+2, bands)
	return err
}

// hannResponse returns the spectrum of Hann's window, of a length that need not be
// whole, d bins from its peak of 1. Sampling repeats it every length bins.
func hannResponse(d, length float64) (sum float64) {
	images := 1 + int(2*cqtSpread/length)
	for i := -images; i <= images; i++ {
		at := d + float64(i)*length
		sum += sinc(at) + (sinc(at-1)+sinc(at+1))/2
	}
	return sum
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
				kernels.Bands{Dst: bins, Src: spectra, Bank: g.bank},
				kernels.Permute{Dst: dst.Slice(2*g.first*frames, 2*(g.first+g.bins)*frames), Src: bins, Shape: []int{frames, 2 * g.bins}})
		}
	}
	return ops
}
