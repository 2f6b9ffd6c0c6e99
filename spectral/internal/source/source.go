// Package source gives parsers a file and a pipe in one shape.
package source

import (
	"errors"
	"io"
	"io/fs"
)

// A Source is a byte stream that knows its position, can look ahead, and seeks
// if its input does. The end of the input is never an error here: it shows as a
// short result. A real failure is kept in Err, after which no more is read.
// Returned bytes are valid until the next call, and must not be changed.
type Source struct {
	Pos    int64 // of the next byte
	Size   int64 // of the input when it was opened, or -1 for a pipe
	Err    error
	Shrunk bool // a file ended before its Size

	in     io.Reader
	seeker io.Seeker
	buf    []byte // buf[next:] is what lies ahead
	next   int
	ended  bool
	mark   int64 // where Rewind returns to, or -1
}

const (
	leastRead = 16 << 10
	// mostMarked bounds what is kept of a pipe for Rewind.
	mostMarked = 8 << 20
)

// New returns the source that reads in from where it stands, which is in itself if that is a Source.
func New(in io.Reader) *Source {
	if s, ok := in.(*Source); ok {
		return s
	}
	s := &Source{in: in, Size: -1, mark: -1}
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
	_, s.Err = seeker.Seek(pos, io.SeekStart)
	s.seeker, s.Pos, s.Size = seeker, pos, max(pos, end)
	return s
}

// Seekable reports whether the source is a file and not a pipe.
func (s *Source) Seekable() bool { return s.seeker != nil }

// Peek returns the next n bytes, or as many as there are, without consuming them.
// Memory grows only as bytes arrive.
func (s *Source) Peek(n int) []byte {
	for len(s.buf)-s.next < n && !s.ended && s.Err == nil {
		s.fill(n - (len(s.buf) - s.next))
	}
	return s.buf[s.next : s.next+min(n, len(s.buf)-s.next)]
}

func (s *Source) fill(missing int) {
	want := max(leastRead, min(missing, max(len(s.buf), 256<<10)))
	if cap(s.buf)-len(s.buf) < want {
		s.makeRoom(want)
	}
	room := s.buf[len(s.buf):cap(s.buf)]
	if s.Seekable() {
		// What is added to a file after it was opened does not count.
		left := s.Size - s.Pos - int64(len(s.buf)-s.next)
		if s.ended = left <= 0; s.ended {
			return
		}
		room = room[:min(int64(want), left)]
	}
	n, err := s.in.Read(room)
	s.buf = s.buf[:len(s.buf)+n]
	if errors.Is(err, io.EOF) {
		s.ended = true
		s.Shrunk = s.Shrunk || s.Pos+int64(len(s.buf)-s.next) < s.Size
	} else {
		s.Err = err
	}
}

// makeRoom drops what was consumed. It leaves as much room as it moves bytes, so
// that a long look ahead costs no more than reading.
func (s *Source) makeRoom(want int) {
	from := s.next
	if !s.Seekable() && s.mark >= 0 && s.Pos-s.mark <= mostMarked {
		from = max(0, from-int(s.Pos-s.mark))
	}
	kept := s.buf[from:]
	if size := 2*len(kept) + want; cap(s.buf) < size {
		s.buf = make([]byte, 0, size+size/4)
	}
	s.buf, s.next = append(s.buf[:0], kept...), s.next-from
}

// Take consumes and returns the next n bytes, or as many as there are.
func (s *Source) Take(n int) []byte {
	b := s.Peek(n)
	s.next += len(b)
	s.Pos += int64(len(b))
	return b
}

// Read makes the source an io.Reader.
func (s *Source) Read(p []byte) (int, error) {
	if len(s.Peek(1)) > 0 {
		return copy(p, s.Take(min(len(p), len(s.buf)-s.next))), nil
	}
	if s.Err != nil {
		return 0, s.Err
	}
	return 0, io.EOF
}

// Has reports whether magic stands offset bytes ahead.
func (s *Source) Has(offset int, magic string) bool {
	return HasAt(s.Peek(offset+len(magic)), offset, magic)
}

// HasAt reports whether b has magic at offset.
func HasAt(b []byte, offset int, magic string) bool {
	return len(b) >= offset+len(magic) && string(b[offset:offset+len(magic)]) == magic
}

// AtEnd reports whether no byte remains.
func (s *Source) AtEnd() bool { return len(s.Peek(1)) == 0 }

// Skip moves n bytes ahead, or to the end, and reports whether there were n.
func (s *Source) Skip(n int64) bool {
	if s.Seekable() && n > 0 {
		left := s.Size - s.Pos
		s.MoveTo(s.Pos + min(n, left))
		return n <= left
	}
	for n > 0 && !s.AtEnd() {
		n -= int64(len(s.Take(int(min(n, 64<<10)))))
	}
	return n <= 0
}

// MoveTo goes to a position in a file.
func (s *Source) MoveTo(pos int64) {
	if at := int64(s.next) + pos - s.Pos; at >= 0 && at <= int64(len(s.buf)) {
		s.next, s.Pos = int(at), pos
		return
	}
	if s.Err == nil {
		_, s.Err = s.seeker.Seek(pos, io.SeekStart)
	}
	s.buf, s.next, s.Pos, s.ended = s.buf[:0], 0, pos, false
}

// Mark makes this the place that Rewind returns to.
func (s *Source) Mark() { s.mark = s.Pos }

// Unmark frees what is kept of a pipe for Rewind.
func (s *Source) Unmark() { s.mark = -1 }

// Rewind returns to the mark and reports true, unless a pipe has gone too far past it.
func (s *Source) Rewind() bool {
	if s.mark < 0 || !s.Seekable() && s.Pos-s.mark > int64(s.next) {
		return false
	}
	s.MoveTo(s.mark)
	return true
}
