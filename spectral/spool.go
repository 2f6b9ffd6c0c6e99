package spectral

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"unsafe"
)

// A summary is what a step must learn from all of a signal's frames before it
// can finish any of them.
type summary interface {
	// observe takes whole frames.
	observe(frames []float32)
	// finish appends the result of whole frames to dst, and may overwrite them.
	finish(ctx context.Context, dst, frames []float32) ([]float32, error)
	reset()
}

// A secondPass is the stage that keeps frames until their summary is complete.
type secondPass struct {
	summary summary
	width   int
	spool   spool
	piece   []float32
}

func (s *secondPass) push(_ context.Context, dst, frames []float32) ([]float32, error) {
	if err := checkFrames("chunk", len(frames), s.width); err != nil {
		return dst, err
	}
	s.summary.observe(frames)
	return dst, s.spool.write(frames)
}

func (s *secondPass) drain(ctx context.Context, dst []float32) ([]float32, bool, error) {
	const pieceLen = 1 << 16
	s.piece = grow(s.piece[:0], int(min(s.spool.left(), int64(max(1, pieceLen/s.width)*s.width))))
	if err := s.spool.read(s.piece); err != nil || len(s.piece) == 0 {
		return dst, false, err
	}
	dst, err := s.summary.finish(ctx, dst, s.piece)
	return dst, s.spool.left() > 0, err
}

func (s *secondPass) reset() {
	s.summary.reset()
	s.spool.reset()
}

// spoolLen is the float32s that a spool keeps in memory.
const spoolLen = 1 << 19

// A spool is a queue of float32s, all written before any is read. The latest are
// in memory, and the others in a temporary file. The zero spool is empty.
type spool struct {
	recent       []float32
	file         *os.File
	cleanup      runtime.Cleanup // discards the file of a stream that is dropped
	noFile       bool            // none could be made
	filed, taken int64
}

func (s *spool) left() int64 { return s.filed + int64(len(s.recent)) - s.taken }

func (s *spool) write(x []float32) error {
	if len(s.recent)+len(x) <= spoolLen || !s.open() {
		s.recent = append(s.recent, x...)
		return nil
	}
	for _, part := range [][]float32{s.recent, x} {
		if _, err := s.file.Write(bytesOf(part)); err != nil {
			return fmt.Errorf("spectral: keeping frames until the signal ends: %w", err)
		}
		s.filed += int64(len(part))
	}
	s.recent = s.recent[:0]
	return nil
}

// open reports whether there is a file, which it makes at the first call.
func (s *spool) open() bool {
	if s.file == nil && !s.noFile {
		file, err := os.CreateTemp("", "spectro-*")
		if s.noFile = err != nil; !s.noFile {
			// Where an open file can be removed, not even a kill leaves it behind.
			_ = os.Remove(file.Name())
			s.file, s.cleanup = file, runtime.AddCleanup(s, discard, file)
		}
	}
	return !s.noFile
}

// read fills dst, which must be no longer than what is left.
func (s *spool) read(dst []float32) error {
	filed := min(max(s.filed-s.taken, 0), int64(len(dst)))
	if filed > 0 {
		if _, err := s.file.ReadAt(bytesOf(dst[:filed]), 4*s.taken); err != nil {
			return fmt.Errorf("spectral: reading back the frames that were kept: %w", err)
		}
	}
	copy(dst[filed:], s.recent[max(s.taken-s.filed, 0):])
	s.taken += int64(len(dst))
	return nil
}

func (s *spool) reset() {
	if s.file != nil {
		s.cleanup.Stop()
		discard(s.file)
	}
	*s = spool{recent: s.recent[:0]}
}

func discard(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}

func bytesOf(x []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), 4*len(x))
}
