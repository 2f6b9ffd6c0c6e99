package spectral

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/vec"
)

// DelayConfig holds the settings of [Delay].
type DelayConfig struct {
	MaxLag int // the furthest to search, in samples either way; 0 means no limit
}

// Delay returns how many samples later than in reference the same sound comes
// in measured, to a fraction of a sample; it is negative if measured leads.
// The signals may differ in length and polarity, and together have at most
// [fft.MaxLen] samples. Silence is an error. It runs on the CPU.
//
// The method is generalised cross-correlation. Giving every frequency the same
// weight (GCC-PHAT) keeps the peak sharp for coloured sound and in reverberant
// rooms, while the plain correlation suits a narrow band in noise. Delay tries
// both and a weighting between them, and takes the peak that stands out most.
// A band that is a few percent of its frequency wide has crests of almost equal
// height, and the result may be one of those next to the right one.
func Delay(reference, measured []float32, cfg DelayConfig) (float64, error) {
	peak, err := findDelay(reference, measured, cfg, 0)
	return peak.lag, err
}

func checkMaxLag(maxLag int) error {
	if maxLag < 0 {
		return fmt.Errorf("spectral: MaxLag is %d; want a number of samples, or 0 for no limit", maxLag)
	}
	return nil
}

type correlationPeak struct {
	lag        float64
	prominence float64 // its height over the correlation's RMS value
	broad      bool    // lags that are samples away are nearly as high
	plain      float64 // the lag of the unweighted correlation's peak
}

// findDelay takes no care over a peak that is less prominent than wanted.
func findDelay(reference, measured []float32, cfg DelayConfig, wanted float64) (correlationPeak, error) {
	if err := checkMaxLag(cfg.MaxLag); err != nil {
		return correlationPeak{}, err
	}
	first, last := 1-len(reference), len(measured)-1
	if cfg.MaxLag > 0 {
		first, last = max(first, -cfg.MaxLag), min(last, cfg.MaxLag)
	}
	best, err := correlate(reference, measured, first, last)
	// What only one signal holds pulls a broad peak aside, so it is sought again in what they share.
	for try := 0; err == nil && best.broad && best.prominence > wanted && try < 4; try++ {
		const reach = 256
		shift := int(math.Round(best.lag))
		// Tapers draw a weighted peak towards the lag that they are set for, and the cuts
		// have drawn it towards 0. The plain peak is less exact, but is drawn by neither.
		if try == 0 && math.Abs(best.plain-best.lag) < reach {
			shift = int(math.Round(best.plain))
		}
		a, b := reference[max(-shift, 0):], measured[max(shift, 0):]
		n := min(len(a), len(b))
		if n < 4*reach {
			break
		}
		rest, err := correlate(tapered(a[:n]), tapered(b[:n]), max(first-shift, -reach), min(last-shift, reach))
		if err != nil {
			break // the shared part is silent
		}
		best.lag, best.broad = float64(shift)+rest.lag, math.Abs(rest.lag) > 0.5
	}
	return best, err
}

// tapered returns x less its mean, with a quarter faded at each end.
func tapered(x []float32) []float32 {
	y, mean := make([]float32, len(x)), meanOf(x)
	for i, v := range x {
		y[i] = float32((float64(v) - mean) * fadeIn(4*float64(min(i, len(x)-1-i))/float64(len(x))))
	}
	return y
}

// correlate returns the most prominent peak between two lags, under any of the weightings.
func correlate(reference, measured []float32, first, last int) (best correlationPeak, err error) {
	total := len(reference) + len(measured)
	if total > fft.MaxLen {
		return best, fmt.Errorf("spectral: the signals have %d samples together, past the limit of %d", total, fft.MaxLen)
	}
	n, err := fft.NextFastLen(min(total+4*runOut, fft.MaxLen))
	if err != nil {
		return best, err
	}
	plan, err := fft.NewReal(nil, n)
	if err != nil {
		return best, err
	}
	bins := n/2 + 1
	c, cross, other := make(correlation, n), make([]float32, 2*bins), make([]float32, 2*bins)
	if err := cmp.Or(uncut(c, "the reference", reference), plan.Forward(other, c), uncut(c, "the measured signal", measured), plan.Forward(cross, c)); err != nil {
		return best, err
	}
	vec.Scale(other[bins:], other[bins:], -1)
	vec.ComplexMul(cross, cross, other)

	// Each round divides by the root of the magnitude once more. Frequencies
	// 60 dB under the strongest hold little but rounding, and are not raised further.
	// The lowest are raised less: the mean of a cut is not quite the signal's, and
	// what its removal leaves there would lift a narrow band's crests of one sign.
	weights := other[:bins]
	vec.Power(weights, cross[:bins], cross[bins:], 1)
	vec.Sqrt(weights, weights)
	strongest := vec.MaxOf(weights)
	for i, v := range weights {
		weights[i] = 1 / (v + (1e-6+1e-2/(1+float32(i)*float32(i)))*strongest + 1e-30)
	}
	vec.Sqrt(weights, weights)
	var plain float64
	for round := range 3 {
		if err := plan.Inverse(c, cross); err != nil {
			return best, err
		}
		peak := c.peak(first, last)
		if round == 0 {
			plain = peak.lag
		}
		if peak.prominence > best.prominence {
			best = peak
			best.plain = plain
		}
		vec.Mul(cross[:bins], cross[:bins], weights)
		vec.Mul(cross[bins:], cross[bins:], weights)
	}
	return best, nil
}

// runOut is the most samples by which uncut continues a signal.
const runOut = 512

// uncut fills padded with x less its mean, and continued past both ends. A cut is
// a click, which has frequencies that the sound lacks; weighted up, those would
// line up the cuts and not the sound.
func uncut(padded []float32, name string, x []float32) error {
	if _, err := normalise(padded, name, x); err != nil {
		return err
	}
	n := len(padded)
	x = padded[:len(x)]
	if offset := float32(meanOf(x)); slices.Max(x) > slices.Min(x) {
		for i := range x {
			x[i] -= offset
		}
	}
	const learnt = 4096
	reach := min(runOut, len(x)/4, (n-len(x))/2)
	head := slices.Clone(x[:min(learnt, len(x))])
	slices.Reverse(head)
	predict(padded[len(x):][:reach], x[len(x)-len(head):])
	predict(padded[n-reach:], head)
	slices.Reverse(padded[n-reach:])
	return nil
}

// predict fills dst with the linear prediction of what follows x, fading out.
// The predictor comes from Burg's method, and so is stable.
func predict(dst, x []float32) {
	order := min(32, len(x)/8)
	signal := make([]float64, len(x), len(x)+len(dst))
	for i, v := range x {
		signal[i] = float64(v)
	}
	forward, backward, a := slices.Clone(signal), slices.Clone(signal), []float64{1}
	least := 1e-13 * floats.Dot(signal, signal) // float32's rounding
	for range order {
		forward, backward = forward[1:], backward[:len(backward)-1]
		energy := floats.Dot(forward, forward) + floats.Dot(backward, backward)
		if energy <= least {
			break
		}
		k := -2 * floats.Dot(forward, backward) / energy
		for i, f := range forward {
			forward[i], backward[i] = f+k*backward[i], backward[i]+k*f
		}
		a = append(a, 0)
		mirrored := slices.Clone(a)
		slices.Reverse(mirrored)
		floats.AddScaled(a, k, mirrored)
	}
	slices.Reverse(a)
	a = a[:len(a)-1]
	for i := range dst {
		next := -floats.Dot(a, signal[len(signal)-len(a):])
		signal = append(signal, next)
		dst[i] = float32(next * fadeIn(1-float64(i)/float64(len(dst))))
	}
}

// A correlation has its negative lags wrapped round to the end.
type correlation []float32

func (c correlation) at(lag int) float64 {
	if lag < 0 || lag >= len(c) {
		lag = (lag%len(c) + len(c)) % len(c)
	}
	return float64(c[lag])
}

// peak returns the greatest magnitude between two lags. That need not lie next
// to the greatest sample: a narrow band has many crests of nearly one height.
func (c correlation) peak(first, last int) (best correlationPeak) {
	height := func(lag int) float64 { return math.Abs(c.at(lag)) }
	var highest float64
	for lag := first; lag <= last; lag++ {
		highest = max(highest, height(lag))
	}
	var crests []int
	for lag := first; lag <= last; lag++ {
		if h := height(lag); h == highest || h > 0.6*highest && h >= height(lag-1) && h >= height(lag+1) {
			crests = append(crests, lag)
		}
	}
	slices.SortFunc(crests, func(a, b int) int { return cmp.Compare(height(b), height(a)) })
	rms := math.Sqrt(energyOf(c) / float64(len(c)))
	for _, crest := range crests[:min(len(crests), 16)] {
		lag, top := c.summit(crest, max(float64(crest)-0.6, float64(first)), min(float64(crest)+0.6, float64(last)))
		if top/rms > best.prominence {
			best = correlationPeak{lag: lag, prominence: top / rms}
		}
	}
	for away := 2; away < 32; away++ {
		best.broad = best.broad || height(int(math.Round(best.lag))+away) > 0.8*highest
	}
	return best
}

// summit searches the band-limited curve through the samples round a crest. A
// parabola through three of them would miss a sharp peak by up to 0.1.
func (c correlation) summit(crest int, low, high float64) (lag, height float64) {
	between := func(lag float64) (sum float64) {
		const reach = 64
		for i := crest - reach; i <= crest+reach; i++ {
			d := lag - float64(i)
			sum += c.at(i) * sinc(d) * sinc(d/(reach+1))
		}
		return math.Abs(sum)
	}
	for high-low > 1e-5 {
		if third := (high - low) / 3; between(low+third) < between(high-third) {
			low += third
		} else {
			high -= third
		}
	}
	return (low + high) / 2, between((low + high) / 2)
}
