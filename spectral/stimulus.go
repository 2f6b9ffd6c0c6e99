package spectral

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/kernels"
)

// ErrSwapped means that a recording and its stimulus have changed places.
var ErrSwapped = errors.New("the recording and the sweep seem to be swapped")

// A Stimulus is a signal that is played to measure a system, usually a [Sweep].
// It turns recordings of itself into the system's [Impulse] response and its
// [Distortion]. It is safe for concurrent use.
type Stimulus struct {
	samples  []float32
	from, to int        // its sound, without any silence round it
	plan     *Convolver // gives the lags from −len(samples) on
	trust    []float32  // as in inverse
	ringing  int        // how long before it arrives an impulse begins, once limited to the trusted band
}

// NewStimulus copies samples, of which there may be [MaxSweepLen]. Its inverse
// is that of [NewDeconvolver], and is applied on dev, or on the CPU if dev is nil.
func NewStimulus(dev *kernels.Device, samples []float32, cfg DeconvolverConfig) (*Stimulus, error) {
	inverse, err := invert(samples, cfg)
	if err != nil {
		return nil, err
	}
	s := &Stimulus{samples: slices.Clone(samples), trust: inverse.trust}
	s.from, s.to = soundIn(samples, 0.01)
	if s.plan, err = inverse.plan(dev); err != nil {
		return nil, err
	}
	s.plan.origin, s.plan.extra = inverse.origin-len(samples), len(samples)
	return s, s.measureRinging(len(inverse.taps))
}

// soundIn returns the span of x that reaches a share of its peak.
func soundIn(x []float32, share float32) (from, to int) {
	peak, _ := peakOf(x)
	loud := func(v float32) bool { return max(v, -v) >= share*peak }
	for to = len(x); to > 0 && !loud(x[to-1]); {
		to--
	}
	return max(slices.IndexFunc(x, loud), 0), to
}

// clearance is the span before a response that is free of a sweep's second
// harmonic, which comes an octave's time earlier: for up to 20 octaves.
func (s *Stimulus) clearance() int { return max((s.to-s.from)/20, 64) }

// trusted reports whether bin k of so many lies where the stimulus is undone in full.
func (s *Stimulus) trusted(k, bins int) bool {
	return s.trust[int64(k)*int64(len(s.trust)-1)/int64(bins-1)] > 0.999
}

// measureRinging finds how much of the ringing before an ideal impulse must be
// kept for the rest to be 80 dB down. That leaves 0.1 dB to a response whose
// weakest part is 40 dB under its strongest.
func (s *Stimulus) measureRinging(n int) error {
	spectrum := make([]complex64, len(s.trust))
	for k, v := range s.trust {
		spectrum[k] = complex(v, 0)
	}
	pulse, err := fft.InverseReal(spectrum, n) // it is symmetric, so what follows it is what precedes it
	if err != nil {
		return err
	}
	reach := min(s.clearance(), 1<<15)
	for ; s.ringing < reach; s.ringing = max(8, 2*s.ringing) {
		lost, err := powerSpectrumOf(pulse[s.ringing+1:reach+1], transformLen(reach), func(i int) float64 {
			return fadeIn(2 * float64(reach-s.ringing-i) / float64(reach))
		})
		if err != nil || !s.exceeds(lost, func(int) float64 { return 1e-8 }) {
			return err
		}
	}
	s.ringing = reach
	return nil
}

// exceeds reports whether a power spectrum passes a limit at any trusted frequency.
func (s *Stimulus) exceeds(power []float64, limit func(k int) float64) bool {
	for k, p := range power {
		if p > limit(k) && s.trusted(k, len(power)) {
			return true
		}
	}
	return false
}

// An Impulse is a system's impulse response, as a recording shows it.
type Impulse struct {
	// Lead is how many samples before lag 0, the recording's start, the response
	// has to begin in order to be whole. It is 0 if the latency leaves room for
	// the ringing that the stimulus's band gives to the direct sound.
	Lead int
	// Onset is the lag of the first sound, which is negative if the recording began late.
	Onset int

	lags  []float32
	zero  int    // the index of lag 0
	sound [2]int // where the stimulus's sound starts and ends in the recording, if it was found
}

// Missed returns how many samples of the stimulus fall before or after a
// recording of the given length. The frequencies of that part of a sweep are not measured.
func (h *Impulse) Missed(recorded int) int {
	return min(h.sound[1]-h.sound[0], max(0, -h.sound[0])+max(0, h.sound[1]-recorded))
}

// Samples returns the response from lead samples before lag 0, or as many as the
// stimulus has, to the recording's length. Give it Lead, or for channels that
// must stay in step the greatest Lead among them.
func (h *Impulse) Samples(lead int) []float32 { return h.lags[h.zero-min(max(lead, 0), h.zero):] }

// Impulse returns the response of the system that turned the stimulus into
// recorded. A recording that is more like a stimulus than the stimulus is gives
// [ErrSwapped].
func (s *Stimulus) Impulse(ctx context.Context, recorded []float32) (*Impulse, error) {
	if s.plan == nil {
		return nil, errZero
	}
	if len(recorded) == 0 {
		return nil, errors.New("spectral: the recording is empty")
	}
	h := &Impulse{lags: make([]float32, s.plan.OutputLen(len(recorded))), zero: len(s.samples)}
	if err := errors.Join(checkFinite("the recording", recorded), s.plan.ApplyContext(ctx, h.lags, recorded)); err != nil {
		return nil, err
	}
	if checkFinite("", h.lags) != nil {
		return nil, fmt.Errorf("spectral: %w: the recording is too much louder than the stimulus", ErrRange)
	}
	onset, found := firstSound(h.lags, s.clearance())
	if found {
		h.Onset = onset - h.zero
		h.sound = [2]int{h.Onset + s.from + s.ringing, h.Onset + s.to}
	}
	if s.swappedWith(recorded, h.Onset, found) {
		return nil, fmt.Errorf("spectral: %w", ErrSwapped)
	}
	if !found {
		return h, nil
	}
	var err error
	h.Lead, err = s.lead(h)
	return h, err
}

// HeadLen returns how much of a recording's start tells its Lead. For a long
// recording, give Impulse that much, and all of it to a stream.
func (s *Stimulus) HeadLen() int { return 2*len(s.samples) + 1<<16 }

// NewStream returns a stream that gives [Impulse.Samples] of a recording in constant memory.
func (s *Stimulus) NewStream(lead int) *FrameStream {
	if s.plan == nil {
		return &FrameStream{}
	}
	p := *s.plan
	p.extra = min(max(lead, 0), len(s.samples))
	p.origin += len(s.samples) - p.extra
	return p.NewStream()
}

// firstSound goes back from the peak of a response for as long as sound, within
// 30 dB of it and above the noise, precedes by no more than gap samples.
func firstSound(h []float32, gap int) (onset int, found bool) {
	peak, onset := peakOf(h)
	var around []float32
	for i := max(0, onset-4*gap); i < onset; i += 1 + gap/256 {
		around = append(around, max(h[i], -h[i]))
	}
	slices.Sort(around)
	threshold := 0.03 * peak
	if len(around) > 0 {
		threshold = max(threshold, 9*around[len(around)/2]) // six standard deviations
	}
	for i := onset; i >= max(0, onset-gap); i-- {
		if max(h[i], -h[i]) > threshold {
			onset = i
		}
	}
	return onset, peak > threshold
}

// lead returns 0 if what precedes lag 0 changes no trusted frequency by 0.05 dB.
func (s *Stimulus) lead(h *Impulse) (int, error) {
	if h.Onset < -s.ringing { // the system may itself begin softly
		return min(max(s.ringing, s.clearance()/4)-h.Onset, h.zero), nil
	}
	lead := min(s.ringing-h.Onset, h.zero)
	if lead <= 0 {
		return 0, nil
	}
	n := transformLen(max(4*s.clearance(), 2*lead))
	whole := h.Samples(lead)
	whole = whole[:min(len(whole), n)]
	kept, err := powerSpectrumOf(whole, n, func(i int) float64 { return fadeIn(2 * float64(n-i) / float64(n)) })
	if err != nil {
		return 0, err
	}
	kept = smoothedReals(kept, 1.0/6)
	lost, err := powerSpectrumOf(whole[:lead], n, unweighted)
	if err != nil || !s.exceeds(lost, func(k int) float64 { return 0.006 * 0.006 * kept[k] }) {
		return 0, err
	}
	return lead, nil
}

// swappedWith reports whether recorded is the signal that was played. It is if
// it alone has the even envelope of a sweep; or if it is all sound, and the
// stimulus holds it whole and then only dies away.
func (s *Stimulus) swappedWith(recorded []float32, onset int, found bool) bool {
	if even := isEvenSweep(recorded); even != isEvenSweep(s.samples) {
		return even
	}
	from, to := soundIn(recorded, 0.01)
	end := len(recorded) - onset
	if !found || onset > s.ringing || end >= len(s.samples) || to-from < len(recorded)*49/50 {
		return false
	}
	meanSquare := func(x []float32) float64 { return energyOf(x) / float64(len(x)) }
	return len(recorded) < len(s.samples) && end > 0 && meanSquare(s.samples[end:]) < 0.1*meanSquare(s.samples[:end])
}

// isEvenSweep reports whether nine tenths of the sound in x is a sine of one amplitude.
func isEvenSweep(x []float32) bool {
	const parts = 20
	from, to := soundIn(x, 0.01)
	peak, _ := peakOf(x)
	even := 0
	for i := range parts {
		part := x[from+(to-from)/parts*i:][:(to-from)/parts]
		if math.Abs(2*energyOf(part)/float64(len(part))/(float64(peak)*float64(peak))-1) < 0.05 {
			even++
		}
	}
	return even >= parts*9/10
}

// LiveChannels returns the indices of the channels whose power is within 50 dB
// of the strongest. The others of a stimulus are idle, though they may hold dither.
func LiveChannels(channels [][]float32) []int {
	energies := make([]float64, len(channels))
	for c, x := range channels {
		energies[c] = energyOf(x)
	}
	var live []int
	for c, e := range energies {
		if !(e < 1e-5*slices.Max(energies)) {
			live = append(live, c)
		}
	}
	return live
}
