package pcm

import (
	"errors"
	"fmt"
	"io"
)

// A Stream decodes one format.
type Stream interface {
	// Decode fills the start of dst, and returns io.EOF when no frame remains.
	Decode(dst Block) (int, error)
	// SeekNear goes to a frame at or before the given one, and returns it. It is
	// called only when the input can seek.
	SeekNear(frame int64) int64
}

// A Cursor gives a Stream whole reads and exact seeks. Its own errors start with Package.
type Cursor struct {
	Package  string
	Stream   Stream
	Channels int
	Seekable bool
	Failure  *error // the input's, which is no end

	Pos   int64 // the next frame
	Ended bool  // Pos is the length
	err   error // what ended decoding
	drop  [][]float32
}

// Frames returns the common length of x's slices, of which there must be one a channel.
func Frames[T float32 | float64](x [][]T, channels int) (int, error) {
	if len(x) != channels || channels == 0 {
		return 0, fmt.Errorf("got %d slices for %d channels; want one a channel", len(x), channels)
	}
	for c := range x {
		if len(x[c]) != len(x[0]) {
			return 0, fmt.Errorf("slice %d has %d samples and slice 0 has %d; want equal lengths", c, len(x[c]), len(x[0]))
		}
	}
	return len(x[0]), nil
}

// Read fills dst unless the stream ends first. After the last frame it returns 0 and io.EOF.
func (c *Cursor) Read(dst Block) (int, error) {
	want, err := Frames(dst.Narrow, c.Channels)
	if dst.Exact != nil {
		want, err = Frames(dst.Exact, c.Channels)
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", c.Package, err)
	}
	n := 0
	for n < want && c.err == nil {
		var m int
		m, c.err = c.Stream.Decode(dst.Slice(n, want))
		n += m
		if c.err != nil && *c.Failure != nil {
			c.err = fmt.Errorf("%s: %w", c.Package, *c.Failure)
		}
	}
	c.Pos += int64(n)
	c.Ended = errors.Is(c.err, io.EOF)
	if n > 0 {
		return n, nil
	}
	return 0, c.err
}

// SeekFrame makes the given frame the next one read, or goes to the end if there is no such frame.
func (c *Cursor) SeekFrame(frame int64) error {
	switch {
	case frame < 0:
		return fmt.Errorf("%s: cannot seek to frame %d; frames count from 0", c.Package, frame)
	case !c.Seekable && frame < c.Pos:
		return fmt.Errorf("%s: cannot go back from frame %d to %d in an input that does not seek", c.Package, c.Pos, frame)
	case c.Seekable && frame != c.Pos:
		c.Pos, c.Ended, c.err = c.Stream.SeekNear(frame), false, nil
	}
	for c.Pos < frame {
		if c.drop == nil {
			c.drop = Make[float32](c.Channels, PieceFrames(c.Channels))
		}
		_, err := c.Read(Block{Narrow: Cut(c.drop, 0, int(min(int64(len(c.drop[0])), frame-c.Pos)))})
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// A Queue holds the decoded frames of a format that cannot stop at any frame.
type Queue struct {
	Channels   [][]float32
	Next, Stop int // the frames that remain
}

// Reset makes room for the given number of frames, and holds them all.
func (q *Queue) Reset(channels, frames int) {
	if len(q.Channels) != channels || cap(q.Channels[0]) < frames {
		q.Channels = Make[float32](channels, frames)
	}
	for c, x := range q.Channels {
		q.Channels[c] = x[:frames]
	}
	q.Next, q.Stop = 0, frames
}

// Drain moves frames to dst, calling refill while there are none.
func (q *Queue) Drain(dst Block, refill func() error) (n int, err error) {
	for q.Next >= q.Stop {
		if err := refill(); err != nil {
			return 0, err
		}
	}
	for c, x := range q.Channels {
		n = dst.Put(c, x[q.Next:q.Stop])
	}
	q.Next += n
	return n, nil
}
