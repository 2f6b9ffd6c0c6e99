package survey

import (
	"context"
	"fmt"
	"math"

	"github.com/spectro/spectro/internal/vec"
)

// A Track is one channel of one recording, and its place in a [Timeline].
type Track struct {
	Offset  float64 // of its first sample, from the start of the timeline
	Rate    float64
	Channel int // counted from 0
}

// A TimelineStream adds a [Track] to a [Timeline] as its samples arrive. Any chunking
// gives the same columns, to within rounding. It serves one goroutine at a time.
type TimelineStream struct {
	timeline *Timeline
	cfg      TimelineConfig
	track    Track
	frames   spectraStream
	sources  []int // for each of the timeline's bins, the frames' bin, or −1

	taken  int64 // frames so far
	column int   // the one being filled
	pooled int   // frames in it
	// The latest of them are pooled in recent, and all before in earlier: a float32 sum of many would stall.
	recent  []float32
	earlier []float64
	last    []float32 // the latest frame that may be the last of all
	powers  []float32
}

// NewStream returns a stream at the start of a track.
func (t *Timeline) NewStream(track Track) (*TimelineStream, error) {
	if t.bins == 0 {
		return nil, errZero
	}
	c := t.Config()
	switch {
	case !(track.Rate > 0 && track.Rate <= c.Rate):
		return nil, fmt.Errorf("survey: a rate of %g Hz; want a positive one of at most the timeline's, %g Hz", track.Rate, c.Rate)
	case track.Channel < 0 || track.Channel >= c.Channels:
		return nil, fmt.Errorf("survey: channel %d; want 0 to %d", track.Channel, c.Channels-1)
	case !(track.Offset >= 0):
		return nil, fmt.Errorf("survey: an offset of %g s; want 0 or more", track.Offset)
	}
	if err := c.checkSpan(track.Offset); err != nil {
		return nil, err
	}
	plan, err := t.plan(track.Rate)
	if err != nil {
		return nil, err
	}
	s := &TimelineStream{
		timeline: t, cfg: c, track: track, frames: plan.newStream(), column: int(track.Offset/c.Resolution + edge),
		sources: make([]int, t.bins), powers: make([]float32, t.bins), recent: make([]float32, plan.bins), earlier: make([]float64, plan.bins),
	}
	for i := range s.sources {
		cycles := float64(i-zeroBin(c.N, c.IQ)) * c.Rate / float64(c.N) / track.Rate // a sample
		s.sources[i] = min(int(math.Round(cycles*float64(plan.n)))+zeroBin(plan.n, c.IQ), plan.bins-1)
		if math.Abs(cycles) > 0.5+1e-9 {
			s.sources[i] = -1
		}
	}
	return s, nil
}

// plan returns frames whose bins at a rate are as wide as the timeline's, or a
// little wider if that makes the size quick. Narrower ones would not all be seen.
func (t *Timeline) plan(rate float64) (spectra, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := max(4, int(float64(t.cfg.N)*rate/t.cfg.Rate+1e-9))
	for rate != t.cfg.Rate && !quick(n) {
		n--
	}
	// Hann windows a third apart give all samples the same weight in power.
	hop := int(max(1, min(float64(n)/3, t.cfg.Resolution*rate)))
	plan, ok := t.plans[[2]int{n, hop}]
	if ok {
		return plan, nil
	}
	plan, err := newSpectra(t.dev, n, hop, t.cfg.IQ)
	if err == nil {
		t.plans[[2]int{n, hop}] = plan
	}
	return plan, err
}

// quick reports whether n has only small factors.
func quick(n int) bool {
	for _, p := range []int{2, 3, 5, 7, 11, 13} {
		for n%p == 0 {
			n /= p
		}
	}
	return n == 1
}

// Push takes the next samples: with IQ, a split row of them.
func (s *TimelineStream) Push(ctx context.Context, chunk []float32) error {
	if s.timeline == nil {
		return errZero
	}
	samples := s.frames.samples + int64(len(chunk))
	if s.cfg.IQ {
		samples -= int64(len(chunk) / 2)
	}
	if err := s.cfg.checkSpan(s.time(float64(samples))); err != nil {
		return err
	}
	final := (samples - int64(s.frames.n)) / int64(s.frames.hop)
	return s.frames.push(ctx, chunk, func(frame []float32) error {
		if s.taken == final {
			s.last = append(s.last[:0], frame...)
		}
		centre := s.time(float64(s.taken)*float64(s.frames.hop) + float64(s.frames.n)/2)
		if err := s.advance(int(centre/s.cfg.Resolution), frame, math.Inf(1)); err != nil {
			return err
		}
		s.taken++
		s.pool(frame)
		return nil
	})
}

// Flush ends the track, after which the stream takes no more. One that is shorter than a frame gives [spectral.ErrTooShort].
func (s *TimelineStream) Flush(context.Context) error {
	if s.timeline == nil {
		return errZero
	}
	defer func() { s.timeline = nil }()
	if s.taken == 0 {
		return s.frames.errTooShort()
	}
	end := s.time(float64(s.frames.samples))
	return s.advance(max(s.cfg.columnsTo(end), s.column+1), s.last, end)
}

func (s *TimelineStream) time(samples float64) float64 { return s.track.Offset + samples/s.track.Rate }

func (s *TimelineStream) pool(frame []float32) {
	const mostRecent = 256
	if s.cfg.Max {
		vec.Max(s.recent, s.recent, frame)
	} else {
		vec.Add(s.recent, s.recent, frame)
	}
	if s.pooled++; s.pooled%mostRecent == 0 && !s.cfg.Max {
		for i, v := range s.recent {
			s.earlier[i], s.recent[i] = s.earlier[i]+float64(v), 0
		}
	}
}

// advance completes the columns before the given one. A column that holds no
// frame's centre, as those at the very ends may not, gets the nearest frame.
func (s *TimelineStream) advance(column int, nearest []float32, end float64) error {
	for ; s.column < column; s.column++ {
		if s.pooled == 0 {
			s.pool(nearest)
		}
		share := 1.0
		if !s.cfg.Max {
			share /= float64(s.pooled)
		}
		for i, bin := range s.sources {
			if bin < 0 {
				s.powers[i] = float32(math.NaN())
			} else if s.powers[i] = float32((s.earlier[bin] + float64(s.recent[bin])) * share * s.frames.gain(bin)); !(s.powers[i] <= math.MaxFloat32) {
				return errOverflow
			}
		}
		from := max(s.track.Offset, float64(s.column)*s.cfg.Resolution)
		to := min(end, float64(s.column+1)*s.cfg.Resolution)
		if err := s.timeline.add(piece{Channel: s.track.Channel, Column: s.column, Start: from, Seconds: to - from}, s.powers); err != nil {
			return err
		}
		clear(s.recent)
		clear(s.earlier)
		s.pooled = 0
	}
	return nil
}
