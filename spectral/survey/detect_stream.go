package survey

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/spectro/spectro/internal/vec"
)

// A DetectorStream finds the events in a signal that arrives in chunks. Any chunking
// gives the same events. They come a Background late, since that looks ahead as well
// as back. It serves one goroutine at a time.
type DetectorStream struct {
	plan       *Detector
	frames     spectraStream
	open       *block
	waiting    []*block // for their background
	background background
	mean       []float32 // of the latest block, summed over three bins
	scratch    []float32
	tracker    tracker
}

// A block is frames that share a background.
type block struct {
	rows    []float32 // its frames, with one more before and after
	ceiling []float32 // for each bin, no less than any sum of three frames by three bins
}

var blockPool = sync.Pool{New: func() any { return new(block) }}

// NewStream returns a stream at the start of a signal.
func (p *Detector) NewStream() *DetectorStream {
	if p.width == 0 {
		return &DetectorStream{}
	}
	s := &DetectorStream{
		plan: p, frames: p.frames.newStream(), background: newBackground(p.window, p.width),
		mean: make([]float32, p.width), scratch: make([]float32, 2*p.width), tracker: newTracker(p),
	}
	s.begin(s.mean) // zeros
	return s
}

func (s *DetectorStream) begin(rows []float32) {
	s.open = blockPool.Get().(*block)
	s.open.rows = append(slices.Grow(s.open.rows[:0], (blockFrames+2)*s.plan.width), rows...)
}

// Push takes the next samples, with IQ a split row of them, and appends to dst the events that are now complete.
func (s *DetectorStream) Push(ctx context.Context, dst []Event, chunk []float32) ([]Event, error) {
	if s.plan == nil {
		return dst, errZero
	}
	width := s.plan.width
	err := s.frames.push(ctx, chunk, func(frame []float32) error {
		full := s.open
		if full.rows = append(full.rows, frame...); len(full.rows) < (blockFrames+2)*width {
			return nil
		}
		s.begin(full.rows[blockFrames*width:])
		return s.close(full)
	})
	return s.tracker.take(dst), err
}

// Flush ends the signal, and appends its remaining events to dst. One that is shorter
// than a frame gives [spectral.ErrTooShort]. The stream is then ready for another signal.
func (s *DetectorStream) Flush(_ context.Context, dst []Event) ([]Event, error) {
	if s.plan == nil {
		return dst, errZero
	}
	defer func() { *s = *s.plan.NewStream() }()
	if len(s.open.rows) == s.plan.width {
		return dst, s.frames.errTooShort()
	}
	s.open.rows = append(s.open.rows, make([]float32, s.plan.width)...)
	if err := s.close(s.open); err != nil {
		return dst, err
	}
	for len(s.waiting) > 0 {
		s.release()
	}
	s.tracker.finish()
	return s.tracker.take(dst), nil
}

// close gives a block's mean to the background, and has the block wait for its own.
func (s *DetectorStream) close(b *block) error {
	width, frames := s.plan.width, len(b.rows)/s.plan.width-2
	sum, three := s.scratch[:width], s.scratch[width:]
	b.ceiling = append(b.ceiling[:0], make([]float32, width)...)
	clear(sum)
	silent := 0
	for f := range frames {
		rows := b.rows[f*width:]
		frame := rows[width:][:width]
		vec.Add(sum, sum, frame)
		vec.Add(three, rows[:width], frame)
		vec.Add(three, three, rows[2*width:][:width])
		vec.Max(b.ceiling, b.ceiling, three)
		if frame[s.plan.low] == 0 && frame[s.plan.high] == 0 {
			silent++
		}
	}
	if !(vec.MaxOf(sum) <= math.MaxFloat32/16) || sum[0] != sum[0] {
		return errOverflow
	}
	copy(three, b.ceiling)
	sumBins(b.ceiling, three)
	if frames == blockFrames || s.background.added == 0 { // the mean of a short last block would be unsteady
		vec.Scale(sum, sum, 1/float32(frames))
		sumBins(s.mean, sum)
	}
	s.background.add(s.mean, 4*silent >= frames)
	s.waiting = append(s.waiting, b)
	s.release()
	return nil
}

// sumBins sets each value of dst, but those at the ends, to the sum of three about it in src.
func sumBins(dst, src []float32) {
	inner := dst[1 : len(dst)-1]
	vec.Add(inner, src[:len(inner)], src[1:len(src)-1])
	vec.Add(inner, inner, src[2:])
	dst[0], dst[len(dst)-1] = 3*src[0], 3*src[len(src)-1]
}

// release moves the background on, and searches the oldest block if its own is now known.
func (s *DetectorStream) release() {
	if noise := s.background.next(); noise != nil {
		s.tracker.search(s.waiting[0], noise)
		blockPool.Put(s.waiting[0])
		s.waiting = s.waiting[1:]
	}
}
