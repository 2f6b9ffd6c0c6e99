package spectral

import (
	"context"
	"errors"
	"slices"

	"github.com/spectro/spectro/kernels"
)

// A slider is an operation on one real signal in which each output depends on
// a window of the input, and the window only moves forward.
type slider interface {
	// outputs returns the range of outputs for a whole signal of n samples.
	outputs(n int64) (from, to int64)
	// settled returns the range of outputs that the first n samples decide,
	// however many follow.
	settled(n int64) (from, to int64)
	// window returns the range of inputs that an output depends on.
	window(output int64) (from, to int64)
	// part returns the op for the outputs that start at from, where src is the
	// signal from sample at on and all that they need of it.
	part(dst, src kernels.Buffer, at, from int64) kernels.Op
	// pieceLen returns how many outputs go to the device at a time.
	pieceLen() int
}

// slide yields the ops for the outputs that start at from, where src is the
// signal from sample at on. It reports whether yield wants more.
func slide(s slider, dst, src []float32, at, from int64, yield func(kernels.Op) bool) bool {
	inside := func(i int64) int64 { return min(max(i-at, 0), int64(len(src))) }
	for piece := range slices.Chunk(dst, s.pieceLen()) {
		first, _ := s.window(from)
		_, end := s.window(from + int64(len(piece)) - 1)
		if !yield(s.part(kernels.Wrap(piece), kernels.Wrap(src[inside(first):inside(end)]), at+inside(first), from)) {
			return false
		}
		from += int64(len(piece))
	}
	return true
}

// A FilterStream convolves or resamples a signal that arrives in chunks, in
// memory that does not grow with the signal. However the signal is cut, the
// outputs together are those of Apply, to within rounding. It is for one
// goroutine at a time.
type FilterStream struct {
	dev    *kernels.Device
	slider slider // nil if the plan has no stream
	batch  int64  // the fewest outputs that are worth an op

	pending []float32 // the input from sample at on
	at      int64
	next    int64 // the first output not yet delivered
	err     error
}

var errNoStream = errors.New("spectral: a stream needs a Resampler, or a Convolver with one real filter, no N and a mode other than circular")

// Push takes the next chunk of the signal, and appends to dst the output that
// is finished, which may be none. If the device fails or ctx is cancelled, the
// stream returns that error until it has been flushed.
func (s *FilterStream) Push(ctx context.Context, dst, chunk []float32) ([]float32, error) {
	if s.slider == nil {
		return dst, errNoStream
	}
	s.err = streamError(ctx, s.err)
	for piece := range slices.Chunk(safeFrom(dst, chunk), s.dev.BlockLen()) {
		if s.err != nil {
			break
		}
		s.pending = append(s.pending, piece...)
		if from, to := s.slider.settled(s.received()); to-max(from, s.next) >= s.batch {
			dst = s.deliver(ctx, dst, from, to)
		}
	}
	return dst, s.err
}

// Flush ends the signal and appends the rest of the output to dst. The stream
// is then ready for a new signal.
func (s *FilterStream) Flush(ctx context.Context, dst []float32) ([]float32, error) {
	if s.slider == nil {
		return dst, errNoStream
	}
	if s.err == nil {
		from, to := s.slider.outputs(s.received())
		dst = s.deliver(ctx, dst, from, to)
	}
	err := s.err
	s.pending, s.at, s.next, s.err = s.pending[:0], 0, 0, nil
	return dst, err
}

func (s *FilterStream) received() int64 { return s.at + int64(len(s.pending)) }

// deliver appends those outputs of a range that it has not delivered before,
// and drops the input that later ones do not need.
func (s *FilterStream) deliver(ctx context.Context, dst []float32, from, to int64) []float32 {
	from = max(from, s.next)
	n := int(max(to-from, 0))
	dst = slices.Grow(dst, n)
	s.err = s.dev.Stream(ctx, func(yield func(kernels.Op) bool) {
		slide(s.slider, dst[len(dst):len(dst)+n], s.pending, s.at, from, yield)
	})
	if s.err != nil {
		return dst
	}
	first, _ := s.slider.window(to)
	spent := min(max(first-s.at, 0), int64(len(s.pending)))
	s.pending = s.pending[:copy(s.pending, s.pending[spent:])]
	s.at, s.next = s.at+spent, to
	return dst[:len(dst)+n]
}
