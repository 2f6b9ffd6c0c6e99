package survey

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/kernels"
)

// An Event is a stretch of a recording that stands above its background.
type Event struct {
	Start, End float64 // from the recording's first sample
	Low, High  float64 // in Hz: the bins whose energy, relative to their background, is within 20 dB of the greatest
	Peak       float64 // the level of its strongest tone, in dBFS
	PeakFreq   float64
	Channel    int // for the caller to set, counted from 0
}

// DetectorConfig describes a [Detector].
type DetectorConfig struct {
	Rate float64 // required

	// MinFreq and MaxFreq bound the band that is searched. A zero MinFreq leaves
	// out the lowest two bins, where wind and offsets lie, and a zero MaxFreq is
	// half the rate. With IQ both may be negative, and default only if both are zero.
	MinFreq, MaxFreq float64
	IQ               bool // the signal is complex, in split rows

	// N is the FFT size, and frames are half of it apart. The default is a power
	// of two of about 11 ms, from 64 to 512, or more for a low or narrow band.
	N int

	// Threshold is how far the mean power of three frames by three bins must rise
	// over the background, in dB. The default is 10, which Gaussian noise all but never reaches.
	Threshold float64
	// Background is the time over which the background is found, 12 s by default but at
	// least 1024 frames. A sound that lasts longer becomes background.
	Background float64

	// Lossy is for audio that has been through a codec such as MP3, which empties some
	// bands and switches others on and off. Below the upper quartile of the coded bins,
	// the background is then taken to fall by at most 6 dB an octave. A background
	// that ends at a codec's sharp low pass is treated so in any case.
	Lossy bool

	// Events less than Merge apart are one. The default is ten frames, and a negative
	// value joins none. Then those shorter than MinDuration are dropped.
	Merge, MinDuration float64
}

// A Detector finds events. The background of each bin follows any change that lasts,
// be it a slow rise or a step, and ignores what is brief. Sounds that overlap in
// time are one event. It is safe for concurrent use.
type Detector struct {
	cfg       DetectorConfig
	frames    spectra
	low, high int // the first and the last bin of the band
	width     int // the bins of a frame; those outside the band tell what spills into it
	window    int // blocks in the Background
}

// blockFrames share a background.
const blockFrames = 32

// NewDetector returns a plan that runs on dev, or on the CPU if dev is nil.
func NewDetector(dev *kernels.Device, cfg DetectorConfig) (*Detector, error) {
	if err := cfg.fill(); err != nil {
		return nil, err
	}
	frames, err := newSpectra(dev, cfg.N, cfg.N/2, cfg.IQ)
	if err != nil {
		return nil, err
	}
	p := &Detector{cfg: cfg, frames: frames}
	// The outermost bins have a neighbour on one side only.
	bin := func(hz float64) float64 { return hz*float64(cfg.N)/cfg.Rate + float64(zeroBin(cfg.N, cfg.IQ)) }
	p.low, p.high = max(1, int(math.Ceil(bin(cfg.MinFreq)-1e-9))), min(frames.bins-2, int(bin(cfg.MaxFreq)+1e-9))
	if p.low > p.high {
		return nil, fmt.Errorf("survey: no bin lies from %g to %g Hz; want a wider band, or a larger FFT than %d", cfg.MinFreq, cfg.MaxFreq, cfg.N)
	}
	p.width = frames.bins
	// Frames wait for as long as the window, so it is bounded where rates are very high.
	const leastBlocks, mostValues = 32, 1 << 23
	block := blockFrames * p.step()
	p.window = int(max(leastBlocks, min(math.Ceil(cfg.Background/block), float64(mostValues/blockFrames/p.width))))
	p.cfg.Background = float64(p.window) * block
	return p, nil
}

func (c *DetectorConfig) fill() error {
	if err := checkRate(c.Rate); err != nil {
		return err
	}
	nyquist, least := c.Rate/2, 0.0
	if c.IQ {
		least = -nyquist
	}
	if c.MaxFreq == 0 && c.MinFreq == 0 {
		c.MinFreq, c.MaxFreq = least, nyquist
	} else if c.MaxFreq == 0 && !c.IQ {
		c.MaxFreq = nyquist
	}
	if !(least <= c.MinFreq && c.MinFreq < c.MaxFreq && c.MaxFreq <= nyquist) {
		return fmt.Errorf("survey: a band from %g to %g Hz; want the lower first, within %g to %g Hz", c.MinFreq, c.MaxFreq, least, nyquist)
	}
	c.N, c.Threshold, c.Background = cmp.Or(c.N, c.defaultN()), cmp.Or(c.Threshold, 10), cmp.Or(c.Background, 12)
	switch {
	case c.N < 16 || c.N > 1<<16:
		return fmt.Errorf("survey: an FFT size of %d; want 16 to %d", c.N, 1<<16)
	case !(c.Threshold > 0 && c.Threshold <= 200):
		return fmt.Errorf("survey: a threshold of %g dB; want more than 0, up to 200", c.Threshold)
	case !(c.Background > 0 && c.MinDuration >= 0) || math.IsNaN(c.Merge):
		return fmt.Errorf("survey: a Background of %g s, MinDuration of %g s and Merge of %g s; want positive times", c.Background, c.MinDuration, c.Merge)
	}
	if c.MinFreq == 0 && !c.IQ {
		c.MinFreq = min(2*c.Rate/float64(c.N), c.MaxFreq/2)
	}
	c.Merge = cmp.Or(c.Merge, 10*float64(c.N/2)/c.Rate)
	return nil
}

func (c DetectorConfig) defaultN() int {
	n := min(max(0.008*c.Rate, 64), 512)
	if !c.IQ {
		// What lies below the band needs bins of its own, if that does not blur time too much.
		if c.MinFreq > 0 {
			n = max(n, min(4*c.Rate/c.MinFreq, 4*n))
		}
		n = max(n, 24*c.Rate/c.MaxFreq)
	}
	n = max(n, 4*c.Rate/(c.MaxFreq-c.MinFreq))
	return 1 << int(math.Ceil(math.Log2(min(n, 1<<16))))
}

// step returns the time from one frame to the next.
func (p *Detector) step() float64 { return float64(p.frames.hop) / p.cfg.Rate }

// Config returns the settings with their defaults filled in.
func (p *Detector) Config() DetectorConfig { return p.cfg }

// Apply returns the events in a whole signal, in order.
func (p *Detector) Apply(src []float32) ([]Event, error) {
	return p.ApplyContext(context.Background(), src)
}

// ApplyContext is Apply, and stops early if ctx is cancelled.
func (p *Detector) ApplyContext(ctx context.Context, src []float32) ([]Event, error) {
	s := p.NewStream()
	events, err := s.Push(ctx, nil, src)
	if err != nil {
		return nil, err
	}
	return s.Flush(ctx, events)
}

// Unite sorts events, such as those of several channels, and makes one of those
// that overlap in time. It has the channel of the strongest, and reuses the slice.
func Unite(events []Event) []Event {
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(a.Start, b.Start) })
	united := events[:0]
	for _, e := range events {
		if len(united) == 0 || e.Start >= united[len(united)-1].End {
			united = append(united, e)
			continue
		}
		u := &united[len(united)-1]
		u.End, u.Low, u.High = max(u.End, e.End), min(u.Low, e.Low), max(u.High, e.High)
		if e.Peak > u.Peak {
			u.Peak, u.PeakFreq, u.Channel = e.Peak, e.PeakFreq, e.Channel
		}
	}
	return united
}
