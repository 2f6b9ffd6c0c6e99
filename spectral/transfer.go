package spectral

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// AlignConfig says how an [AlignedStream] lines up its signals.
type AlignConfig struct {
	// Known says that y is Delay samples late, or early if that is negative.
	// Otherwise the stream measures the delay.
	Known bool
	Delay float64
	// Search is how many samples of each signal the measurement takes, and so
	// bounds the delay that it finds; 0 means 2²⁰.
	Search int
}

// An AlignedStream is a [CrossStream] for a system with latency. It cuts its
// segments from y as much later than from x as y is late, since segments that do
// not hold the same sound give too low a gain and coherence. The delay stays in
// the phase. A band that x holds only after the last whole segment, as a sweep
// does, is taken from one more segment that ends with the signals.
// Its memory is that of the search and the delay, and it is for one goroutine.
type AlignedStream struct {
	cfg   AlignConfig
	plan  *Cross
	cross *CrossStream
	alignment
}

type alignment struct {
	held     tracks
	latest   tracks // what the cross stream took last
	skip     [2]int // samples still to drop
	found    bool
	delay    float64
	shift    int     // the whole samples by which the segments are moved
	searched float64 // the energy of the strongest part of x in which no delay showed
}

// NewAlignedStream returns a stream that lines up its signals.
func (p *Cross) NewAlignedStream(cfg AlignConfig) *AlignedStream {
	cfg.Search = cmp.Or(cfg.Search, 1<<20)
	return &AlignedStream{cfg: cfg, plan: p, cross: p.NewStream()}
}

func (s *AlignedStream) check() error {
	switch {
	case s.plan == nil || s.plan.mean.check() != nil:
		return errZero
	case s.cfg.Search < 0 || !(math.Abs(s.cfg.Delay) < 1<<31):
		return fmt.Errorf("spectral: Search is %d and Delay %g; want numbers of samples", s.cfg.Search, s.cfg.Delay)
	}
	return nil
}

// Push takes the next samples of either signal or of both. What one has ahead of the other waits in memory.
func (s *AlignedStream) Push(ctx context.Context, x, y []float32) error {
	if err := s.check(); err != nil {
		return err
	}
	s.held = tracks{append(s.held[0], x...), append(s.held[1], y...)}
	if s.cfg.Known && !s.found {
		s.align(s.cfg.Delay, true)
	}
	for !s.found && min(len(s.held[0]), len(s.held[1])) >= s.cfg.Search {
		if s.search(ctx); !s.found {
			if err := s.pass(ctx, s.cfg.Search); err != nil {
				return err
			}
		}
	}
	if !s.found {
		return nil
	}
	return s.pass(ctx, math.MaxInt)
}

// search looks for the delay in the samples in hand, unless a part as strong has shown none.
func (s *AlignedStream) search(ctx context.Context) {
	x, y := s.held[0][:min(len(s.held[0]), s.cfg.Search)], s.held[1][:min(len(s.held[1]), s.cfg.Search)]
	energy := energyOf(x)
	if energy <= 4*s.searched {
		return
	}
	s.searched = energy
	// Unrelated noise reaches a prominence of about 7 at some lag. Most delays are
	// short and plain to see, and the start of the signals then saves the time for the whole.
	const certain, obvious, start = 10, 50, 1 << 17
	if max(len(x), len(y)) < 4*start || !s.find(ctx, x[:min(len(x), start)], y[:min(len(y), start)], obvious) {
		s.find(ctx, x, y, certain)
	}
}

func (s *AlignedStream) find(ctx context.Context, x, y []float32, prominence float64) bool {
	peak, err := findDelay(x, y, DelayConfig{}, prominence)
	overlap := min(float64(len(x))+min(peak.lag, 0), float64(len(y))-max(peak.lag, 0))
	if err == nil && peak.prominence > prominence && overlap >= float64(s.plan.cfg.WindowLen) {
		// Moving the segments is of no use for a short delay or a steady tone, whose phase it would blur.
		shift := int(math.Round(peak.lag))
		useful := math.Abs(peak.lag) > float64(s.plan.cfg.WindowLen)/128
		if useful && s.plan.Segments(int(overlap)) >= 16 { // fewer cannot tell
			still, moved := s.coherence(ctx, x, y, 0), s.coherence(ctx, x, y, shift)
			useful = max(moved[0]-still[0], moved[1]-still[1]) > 0.002
		}
		s.align(peak.lag, useful)
	}
	return s.found
}

// coherence returns its mean over the bins, and that weighted by x's power, if y's segments are moved by shift.
func (s *AlignedStream) coherence(ctx context.Context, x, y []float32, shift int) [2]float64 {
	x, y = x[max(-shift, 0):], y[max(shift, 0):]
	n := min(len(x), len(y))
	var c CrossSpectrum
	if s.plan.ApplyContext(ctx, &c, x[:n], y[:n]) != nil {
		return [2]float64{} // the stream will meet the same error
	}
	values, _ := c.Coherence()
	leakage := 1e-7 * slices.Max(c.XX) // bins under this may hold only what the window spreads of a tone
	for k, power := range c.XX {
		if power < leakage {
			values[k] = 0
		}
	}
	return [2]float64{stat.Mean(values, nil), stat.Mean(values, c.XX)}
}

func (s *AlignedStream) align(delay float64, move bool) {
	if s.found, s.delay = true, delay; move {
		s.shift = int(math.Round(delay))
	}
	s.skip = [2]int{max(-s.shift, 0), max(s.shift, 0)}
}

// pass gives the cross stream as many pairs of samples as there are, up to a limit.
func (s *AlignedStream) pass(ctx context.Context, limit int) error {
	var rest tracks
	for i, x := range s.held {
		dropped := min(s.skip[i], len(x))
		rest[i], s.skip[i] = x[dropped:], s.skip[i]-dropped
	}
	n := min(len(rest[0]), len(rest[1]), limit)
	err := s.cross.Push(ctx, rest[0][:n], rest[1][:n])
	for i, x := range s.held {
		s.latest[i] = appendLast(s.latest[i], rest[i][:n], s.plan.mean.n)
		s.held[i] = slices.Delete(x, 0, len(x)-len(rest[i])+n)
	}
	return err
}

// Flush ends the signals and sets dst to the spectra of the part that both
// cover, with its Delay and Shift. The stream is then ready for another pair.
func (s *AlignedStream) Flush(ctx context.Context, dst *CrossSpectrum) error {
	if err := s.check(); err != nil {
		return err
	}
	defer func() { s.alignment = alignment{} }()
	if !s.found {
		s.search(ctx)
	}
	if err := cmp.Or(s.pass(ctx, math.MaxInt), s.cross.Flush(ctx, dst)); err != nil {
		return err
	}
	if err := s.addEnd(ctx, dst); err != nil {
		return err
	}
	dst.Delay, dst.Shift = s.delay, s.shift
	turn(dst.XY, -float64(s.shift)/float64(s.plan.cfg.N))
	return nil
}

// addEnd adds the segment that ends with the signals, to the bins in which it has
// 20 dB more of x than all the others together. With four of those or more, noise
// does that by chance in one bin of 10⁸, so a steady sound keeps Welch's numbers.
func (s *AlignedStream) addEnd(ctx context.Context, c *CrossSpectrum) error {
	if c.Segments < 4 {
		return nil
	}
	var end CrossSpectrum
	from := len(s.latest[0]) - s.plan.mean.n
	err := s.plan.ApplyContext(ctx, &end, s.latest[0][from:], s.latest[1][from:])
	segments := float64(c.Segments)
	for k, power := range end.XX {
		if power > 100*segments*c.XX[k] {
			c.XX[k], c.YY[k], c.XY[k] = c.XX[k]+power/segments, c.YY[k]+end.YY[k]/segments, c.XY[k]+end.XY[k]/complex(segments, 0)
		}
	}
	return err
}

// Response returns a transfer function h, from H1 or H2, with its coherence.
// The settings are those of the plan that made c.
func (c *CrossSpectrum) Response(h []complex128, cfg WelchConfig) *Response {
	coherence, _ := c.Coherence() // the caller can see Segments
	rate := cmp.Or(cfg.Rate, 1)
	return &Response{Step: rate / float64(cfg.N), H: h, Delay: c.Delay / rate, Coherence: coherence}
}
