package viewer

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/internal/vec"
)

// A reader reads any part of a signal. It serves one request at a time.
type reader struct {
	signal
	in     *input.Input
	block  [][]float32
	chunk  []float32
	failed bool
}

// tracks returns the channels that make up a signal.
func (r *recording) tracks() int {
	if r.IQ {
		return 2
	}
	return 1
}

var errChanged = errors.New("the file has changed since it was opened; start spectro view again")

// read passes a range of frames to use in chunks, which for I/Q are split rows.
// Frames outside the recording are silent.
func (r *reader) read(ctx context.Context, from, to int64, use func(chunk []float32) error) error {
	if r.block == nil {
		r.block = input.MakeChannels(r.in.Channels, max((1<<17)/r.in.Channels, 1024))
		r.chunk = make([]float32, 2*len(r.block[0]))
	}
	if err := r.in.Reader().SeekFrame(min(max(from, 0), r.frames)); err != nil {
		return r.fail(err)
	}
	for from < to {
		if err := ctx.Err(); err != nil {
			return err
		}
		n := min(to-from, int64(len(r.block[0])))
		if from < 0 {
			n = min(n, -from)
		} else if from < r.frames {
			n = min(n, r.frames-from)
		}
		chunk := r.chunk[:int(n)*r.tracks()]
		if from < 0 || from >= r.frames {
			clear(chunk)
		} else {
			block := input.Cut(r.block, 0, int(n))
			if got, err := r.in.Reader().Read(block); got < int(n) {
				return r.fail(err)
			}
			chunk = r.pick(chunk, block)
		}
		if err := use(chunk); err != nil {
			return err
		}
		from += n
	}
	return nil
}

func (r *reader) fail(err error) error {
	if r.failed = true; err == nil || errors.Is(err, io.EOF) {
		err = errChanged
	}
	return console.About(r.in.Name, err)
}

// pick returns the signal's part of a block, in dst if it is not there as it is.
func (r *reader) pick(dst []float32, block [][]float32) []float32 {
	switch {
	case r.channel == 0:
		clear(dst)
		for _, x := range block {
			vec.AddScaled(dst, x, 1/float32(len(block)))
		}
	case !r.IQ:
		return block[r.channel-1]
	default:
		copy(dst, block[2*r.channel-2])
		copy(dst[len(dst)/2:], block[2*r.channel-1])
	}
	return dst
}

// shelfLen is the most readers that wait for another request.
const shelfLen = 8

// A shelf keeps readers open, since one that has scanned a compressed file seeks in it quickly.
type shelf struct {
	open func(file int) (*input.Input, error)

	mu     sync.Mutex
	idle   []*reader // the latest first
	closed bool
}

// take returns a reader, for putBack when it has served.
func (s *shelf) take(sig signal) (*reader, error) {
	s.mu.Lock()
	if i := slices.IndexFunc(s.idle, func(r *reader) bool { return r.recording == sig.recording }); i >= 0 {
		r := s.idle[i]
		s.idle, r.signal = slices.Delete(s.idle, i, i+1), sig
		s.mu.Unlock()
		return r, nil
	}
	s.mu.Unlock()
	in, err := s.open(sig.file)
	if err != nil {
		return nil, err
	}
	if in.Rate != sig.Rate || in.Channels != len(sig.Channels)*sig.tracks() {
		in.Close()
		return nil, console.About(in.Name, errChanged)
	}
	return &reader{signal: sig, in: in}, nil
}

func (s *shelf) putBack(r *reader) {
	r.note(r.in.Reader())
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.failed || s.closed {
		r.in.Close()
		return
	}
	if s.idle = slices.Insert(s.idle, 0, r); len(s.idle) > shelfLen {
		s.idle[shelfLen].in.Close()
		s.idle = slices.Delete(s.idle, shelfLen, len(s.idle))
	}
}

func (s *shelf) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.idle {
		r.in.Close()
	}
	s.idle, s.closed = nil, true
}

// reading waits for one of the turns of requests other than for tiles, and reads a region.
func (s *Server) reading(ctx context.Context, r region, use func(chunk []float32) error) error {
	if err := s.otherWork.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.otherWork.Release(1)
	reader, err := s.shelf.take(r.signal)
	if err != nil {
		return err
	}
	defer s.shelf.putBack(reader)
	return reader.read(ctx, r.from, r.to, use)
}
