package wavio

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// peekLimit is how far ahead a source can look. Reads longer than this bypass its buffer.
const peekLimit = 8192

// A source is a byte stream that knows its position, can look ahead, and seeks
// if its input does. The end of the input is never an error here: it shows as a
// short result. A real failure is kept in err, after which the source is empty.
type source struct {
	in     io.Reader
	buf    *bufio.Reader
	seeker io.Seeker // nil for a pipe
	pos    int64
	end    int64 // the input's size; unused for a pipe
	err    error
}

func newSource(in io.Reader) *source {
	s := &source{in: in, buf: bufio.NewReaderSize(in, peekLimit)}
	seeker, ok := in.(io.Seeker)
	if !ok {
		return s
	}
	// Seeking a terminal or, on some systems, a pipe succeeds and means nothing.
	if f, ok := in.(fs.File); ok {
		if stat, err := f.Stat(); err != nil || !stat.Mode().IsRegular() {
			return s
		}
	}
	pos, err := seeker.Seek(0, io.SeekCurrent)
	if err != nil {
		return s
	}
	end, err := seeker.Seek(0, io.SeekEnd)
	if err != nil {
		return s
	}
	_, err = seeker.Seek(pos, io.SeekStart)
	s.fail(err)
	s.seeker, s.pos, s.end = seeker, pos, max(pos, end)
	return s
}

func (s *source) fail(err error) {
	if s.err == nil && err != nil && !errors.Is(err, io.EOF) {
		s.err = fmt.Errorf("wavio: %w", err)
	}
}

// peek returns up to n ≤ peekLimit bytes without consuming them. They are valid until the next call.
func (s *source) peek(n int) []byte {
	if s.err != nil {
		return nil
	}
	b, err := s.buf.Peek(n)
	s.fail(err)
	return b
}

// read fills p, or as much of it as the input still holds, and returns the filled part.
func (s *source) read(p []byte) []byte {
	n := 0
	for n < len(p) && s.err == nil {
		m, err := s.buf.Read(p[n:])
		n += m
		if err != nil {
			s.fail(err)
			break
		}
	}
	s.pos += int64(n)
	return p[:n]
}

// take reads up to n bytes into memory that grows only as they arrive.
func (s *source) take(n int64) []byte {
	if s.err != nil {
		return nil
	}
	b, err := io.ReadAll(io.LimitReader(s.buf, n))
	s.fail(err)
	s.pos += int64(len(b))
	return b
}

// skip moves n bytes ahead, or to the end.
func (s *source) skip(n int64) {
	switch {
	case s.err != nil || n <= 0:
	case s.seeker != nil && n > peekLimit:
		s.seek(s.pos + min(n, s.end-s.pos))
	default:
		m, err := io.CopyN(io.Discard, s.buf, n)
		s.fail(err)
		s.pos += m
	}
}

// seek moves to pos. The source must have a seeker.
func (s *source) seek(pos int64) {
	if s.err != nil || pos == s.pos {
		return
	}
	_, err := s.seeker.Seek(pos, io.SeekStart)
	s.fail(err)
	s.buf.Reset(s.in)
	s.pos = pos
}
