package spectral

import (
	"cmp"
	"context"
	"errors"
	"slices"
)

// A FrameStream computes the frames of a signal that arrives in chunks, in memory
// that does not grow with the signal. However the signal is cut, the frames are
// those of the whole, to within rounding. A filter's frames are single samples.
// It is for one goroutine at a time.
//
// Some frames depend on the whole signal, as with TopDB in [MelConfig], and come
// only at its end. Past 2 MiB they wait in a temporary file, or in memory if none
// can be made. [FrameStream.Drain] takes them a piece at a time.
type FrameStream struct {
	stage    stage
	unusable error // why there is no stage
	paired   bool  // a chunk is a split row
	draining bool
	err      error // the failure that lost part of the signal
}

// FilterStream is another name for [FrameStream].
type FilterStream = FrameStream

// A stage is the work of a stream, which sees to its errors and its reuse.
type stage interface {
	push(ctx context.Context, dst, chunk []float32) ([]float32, error)
	// drain appends a piece of what remains after the last chunk, and reports whether there is more.
	drain(ctx context.Context, dst []float32) ([]float32, bool, error)
	reset()
}

var errDraining = errors.New("spectral: the signal has ended; call Drain until there is no more, or Flush, before the next Push")

func (s *FrameStream) check() error {
	if s.stage == nil && s.unusable == nil {
		return errZero
	}
	return s.unusable
}

// Push takes the next samples, and appends to dst the frames that they complete,
// which may be none. A chunk of I/Q samples is a split row. If the device fails
// or ctx is cancelled, the stream returns that error until it has been flushed.
func (s *FrameStream) Push(ctx context.Context, dst, chunk []float32) ([]float32, error) {
	if err := cmp.Or(s.check(), checkSplit("chunk", len(chunk), s.paired)); err != nil {
		return dst, err
	}
	if s.draining {
		return dst, errDraining
	}
	if s.err = streamError(ctx, s.err); s.err != nil {
		return dst, s.err
	}
	var out []float32
	if out, s.err = s.stage.push(ctx, dst, safeFrom(dst, chunk)); s.err != nil {
		return dst, s.err
	}
	return out, nil
}

// Flush ends the signal and appends its remaining frames to dst. The stream is
// then ready for another signal.
func (s *FrameStream) Flush(ctx context.Context, dst []float32) ([]float32, error) {
	for out := dst; ; {
		var more bool
		var err error
		if out, more, err = s.Drain(ctx, out); err != nil {
			return dst, err
		} else if !more {
			return out, nil
		}
	}
}

// Drain is Flush in pieces of bounded size. It ends the signal, appends the next
// of its remaining frames to dst, and reports whether to call it again. After the
// last piece, or an error, the stream is ready for another signal. Signals of
// equal length, in equal chunks, give pieces of equal length.
func (s *FrameStream) Drain(ctx context.Context, dst []float32) (out []float32, more bool, err error) {
	if err := s.check(); err != nil {
		return dst, false, err
	}
	if err = streamError(ctx, s.err); err == nil {
		out, more, err = s.stage.drain(ctx, dst)
	}
	if err != nil {
		out, more = dst, false
	}
	if s.draining, s.err = more, nil; !more {
		s.stage.reset()
	}
	return out, more, err
}

// A jobStage is a framer with its job.
type jobStage struct {
	job    job
	framer framer
}

func (j job) newStream() *FrameStream {
	return &FrameStream{stage: &jobStage{job: j}, paired: j.paired}
}

func (s *jobStage) push(ctx context.Context, dst, chunk []float32) ([]float32, error) {
	return s.framer.push(ctx, s.job, dst, framing{paired: s.job.paired}.split(chunk), false)
}

func (s *jobStage) drain(ctx context.Context, dst []float32) ([]float32, bool, error) {
	return s.framer.drain(ctx, s.job, dst)
}

func (s *jobStage) reset() { s.framer.reset() }

// Chain returns the stream that sends a signal through each of the given streams
// in turn, such as those of a [Resampler] and a [Mel]. They must be new or
// flushed, and are not to be used by themselves afterwards.
func Chain(streams ...*FrameStream) *FrameStream {
	if len(streams) == 0 || slices.Contains(streams, nil) {
		return &FrameStream{unusable: errors.New("spectral: Chain needs one or more streams, none of them nil")}
	}
	c := &chain{between: make([][]float32, len(streams))}
	for i, s := range streams {
		if err := s.check(); err != nil {
			return &FrameStream{unusable: err}
		}
		if i > 0 && s.paired || slices.Contains(streams[:i], s) {
			return &FrameStream{unusable: errors.New("spectral: a Chain takes each stream once, and I/Q data only in the first")}
		}
		c.stages = append(c.stages, s.stage)
	}
	return &FrameStream{stage: c, paired: streams[0].paired}
}

type chain struct {
	stages  []stage
	between [][]float32 // room for what each stage gives the next
	drained int         // the stages that have nothing left
}

func (c *chain) push(ctx context.Context, dst, chunk []float32) ([]float32, error) {
	return c.pass(ctx, dst, chunk, 0)
}

// pass sends chunk through the stages from the given one on.
func (c *chain) pass(ctx context.Context, dst, chunk []float32, first int) (_ []float32, err error) {
	last := len(c.stages) - 1
	for i := first; i < last; i++ {
		if chunk, err = c.stages[i].push(ctx, c.between[i][:0], chunk); err != nil {
			return dst, err
		}
		c.between[i] = chunk
	}
	return c.stages[last].push(ctx, dst, chunk)
}

func (c *chain) drain(ctx context.Context, dst []float32) ([]float32, bool, error) {
	i := c.drained
	if i == len(c.stages)-1 {
		return c.stages[i].drain(ctx, dst)
	}
	piece, more, err := c.stages[i].drain(ctx, c.between[i][:0])
	if err != nil {
		return dst, false, err
	}
	if c.between[i] = piece; !more {
		c.drained++
	}
	dst, err = c.pass(ctx, dst, piece, i+1)
	return dst, true, err
}

func (c *chain) reset() {
	for _, s := range c.stages {
		s.reset()
	}
	c.drained = 0
}
