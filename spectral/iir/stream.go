package iir

import (
	"context"
	"fmt"
	"slices"

	"github.com/spectro/spectro/internal/vec"
)

// A Mode says how a filter is run over a signal.
type Mode int

// The modes.
const (
	// FromRest is causal, and takes the signal as 0 before it starts, as sosfilt does.
	FromRest Mode = iota
	// Steady is causal, and takes the signal to have always had its first value,
	// so that an offset does not ring. It is sosfilt with sosfilt_zi times that value.
	Steady
	// ZeroPhase runs the filter forwards and then backwards, which squares its gain
	// and delays nothing. The ends are treated as in sosfiltfilt.
	ZeroPhase
)

// Apply filters src into dst, which must be as long. It may overlap src.
func (f *Filter) Apply(dst, src []float32, mode Mode) error {
	return f.ApplyContext(context.Background(), dst, src, mode)
}

// ApplyContext is Apply with a context that can cancel it.
func (f *Filter) ApplyContext(ctx context.Context, dst, src []float32, mode Mode) error {
	if len(dst) != len(src) {
		return fmt.Errorf("iir: dst holds %d samples; want %d", len(dst), len(src))
	}
	s := f.NewStream(mode)
	dst, err := s.Push(ctx, dst[:0:len(dst)], src)
	if err == nil {
		_, err = s.Flush(ctx, dst)
	}
	return err
}

// A Stream filters a signal that arrives in chunks, in memory that does not grow
// with the signal. A causal one gives each chunk's output at once. A zero-phase one
// holds back up to twice the time in which the filter's ringing falls by 200 dB,
// or 65,536 samples more than that time. It is for one goroutine.
type Stream struct {
	mode              Mode
	forward, backward *State
	started           bool
	block             [blockLen]float64

	// For ZeroPhase.
	pad, memory int
	recent      []float64 // the first samples until it has started, and then the last pad+1
	pending     []float64 // the forward pass's output, which the backward pass has yet to give
	lead        int       // how much of that is padding before the signal
}

// NewStream returns a stream at the start of a signal.
func (f *Filter) NewStream(mode Mode) *Stream {
	if len(f.sections) == 0 {
		return &Stream{}
	}
	var zeros, poles int
	for _, s := range f.sections {
		if s.B2 == 0 {
			zeros++
		}
		if s.A2 == 0 {
			poles++
		}
	}
	order := 2*len(f.sections) - min(zeros, poles)
	return &Stream{mode: mode, forward: f.NewState(), backward: f.NewState(), pad: 3 * (order + 1), memory: f.memory()}
}

func (s *Stream) check(ctx context.Context) error {
	switch {
	case s.forward == nil:
		return errZero
	case s.mode < FromRest || s.mode > ZeroPhase:
		return fmt.Errorf("iir: the mode is %d; want FromRest, Steady or ZeroPhase", int(s.mode))
	case ctx == nil:
		return nil
	}
	return ctx.Err()
}

// Push takes the next samples, and appends to dst the output that is finished.
// After an error, flush the stream before the next signal.
func (s *Stream) Push(ctx context.Context, dst, chunk []float32) ([]float32, error) {
	// Output cannot overtake a chunk that starts where it does, unless some was held back.
	if room := dst[len(dst):cap(dst)]; vec.Overlap(room, chunk) && (&room[0] != &chunk[0] || len(s.recent) > 0) {
		chunk = slices.Clone(chunk)
	}
	for {
		if err := s.check(ctx); err != nil || len(chunk) == 0 {
			return dst, err
		}
		x := s.block[:min(len(chunk), blockLen)]
		for i, v := range chunk[:len(x)] {
			x[i] = float64(v)
		}
		if chunk = chunk[len(x):]; s.mode == ZeroPhase {
			dst = s.pushBothWays(dst, x)
			continue
		}
		if !s.started && s.mode == Steady {
			s.forward.Settle(x[0])
		}
		s.started = true
		s.forward.Filter(x)
		dst = slices.Grow(dst, len(x)+len(chunk))
		out := dst[len(dst):][:len(x)]
		for i, v := range x {
			out[i] = float32(v)
		}
		dst = dst[:len(dst)+len(x)]
	}
}

// Flush ends the signal and appends the rest of the output to dst. The stream is then ready for a new signal.
func (s *Stream) Flush(ctx context.Context, dst []float32) ([]float32, error) {
	err := s.check(ctx)
	if err == nil && len(s.recent) > 0 {
		if !s.started {
			s.start()
		}
		slices.Reverse(s.recent)
		after := mirrored(s.recent)
		s.runForward(after)
		dst = s.runBackward(dst, len(after))
	}
	if s.forward != nil {
		s.forward.Settle(0)
	}
	s.started, s.recent, s.pending = false, nil, nil
	return dst, err
}

// mirrored returns what precedes x if it is odd about its first sample, the nearest first.
func mirrored(x []float64) []float64 {
	y := make([]float64, len(x)-1)
	for i := range y {
		y[i] = 2*x[0] - x[i+1]
	}
	return y
}

func (s *Stream) pushBothWays(dst []float32, x []float64) []float32 {
	if s.started {
		s.recent = append(s.recent, x[max(0, len(x)-s.pad-1):]...)
		s.runForward(x)
	} else if s.recent = append(s.recent, x...); len(s.recent) > s.pad {
		s.start()
	}
	s.recent = slices.Delete(s.recent, 0, max(0, len(s.recent)-s.pad-1))
	if len(s.pending) >= s.memory+max(s.memory, 1<<16) {
		dst = s.runBackward(dst, s.memory)
	}
	return dst
}

// start runs the forward pass over the padding and the first samples.
func (s *Stream) start() {
	before := mirrored(s.recent[:min(len(s.recent), s.pad+1)])
	slices.Reverse(before)
	s.started, s.lead = true, len(before)
	before = append(before, s.recent...)
	s.forward.Settle(before[0])
	s.runForward(before)
}

func (s *Stream) runForward(x []float64) {
	s.forward.Filter(x)
	s.pending = append(s.pending, x...)
}

// runBackward appends the output for all but the last kept samples that are pending.
func (s *Stream) runBackward(dst []float32, kept int) []float32 {
	pending := s.pending[s.lead:]
	n := len(pending) - kept
	dst = slices.Grow(dst, n)
	out := dst[len(dst):][:n]
	s.backward.Settle(pending[len(pending)-1])
	for end := len(pending); end > 0; end -= blockLen {
		x := s.block[:min(end, blockLen)]
		for i := range x {
			x[i] = pending[end-1-i]
		}
		s.backward.Filter(x)
		for i := max(0, end-n); i < len(x); i++ {
			out[end-1-i] = float32(x[i])
		}
	}
	s.pending, s.lead = s.pending[:copy(s.pending, pending[n:])], 0
	return dst[:len(dst)+n]
}
