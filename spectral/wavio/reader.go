package wavio

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

// A decoder turns one encoding into samples.
type decoder interface {
	// decode fills the start of dst with at least one frame, or returns io.EOF.
	decode(dst [][]float32) (int, error)
	// seek goes to a frame at or before the given one, and returns it.
	// It is called only when the source can seek.
	seek(frame int64) int64
}

// A Reader decodes a recording piece by piece. It is not safe for concurrent use.
// FLAC is decoded on up to GOMAXPROCS goroutines, none of which outlives a call.
type Reader struct {
	info  Info
	found findings
	src   *source
	dec   decoder
	pos   int64 // the next frame
	err   error // what ended decoding; io.EOF at the end
	view  [][]float32
}

// NewReader reads the header of the WAV or FLAC recording in r, which may be a
// pipe and needs no buffering. Closing r is left to the caller.
func NewReader(r io.Reader) (*Reader, error) {
	if r == nil {
		return nil, errors.New("wavio: nil reader")
	}
	rd := &Reader{src: newSource(r)}
	afterID3 := skipID3(rd.src)
	var err error
	if container := wavContainer(rd.src.peek(12)); container != "" {
		if afterID3 {
			rd.found.warn(Recovered, "an ID3 tag stands before the WAV header; it was skipped")
		}
		rd.info, rd.dec, err = openWAV(rd.src, container, &rd.found)
	} else if hasAt(rd.src.peek(4), 0, "fLaC") {
		rd.info, rd.dec, err = openFLAC(rd.src, &rd.found)
	} else {
		err = refuse(rd.src.peek(64), afterID3)
	}
	if rd.src.err != nil {
		return nil, rd.src.err
	}
	if err != nil {
		return nil, err
	}
	rd.view = make([][]float32, rd.info.Channels)
	return rd, nil
}

// Info describes the recording.
func (r *Reader) Info() Info { return r.info }

// Tags returns the recording's text metadata under lower-case keys such as
// "title", "artist", "comment", "date" and "guano.timestamp". Values are valid
// UTF-8 but may hold control characters. From a pipe, tags that follow the audio
// appear once Read has returned io.EOF.
func (r *Reader) Tags() map[string]string { return maps.Clone(r.found.tags) }

// Warnings returns what was found wrong so far. The list is complete once Read
// has returned io.EOF.
func (r *Reader) Warnings() []Warning {
	w := slices.Clone(r.found.warnings)
	if n := r.found.nonFinite; n > 0 {
		w = append(w, Warning{NonFinite, fmt.Sprintf("NaN or infinite samples were read as 0: %d in all", n)})
	}
	return w
}

// Read decodes the next frames into dst, which holds one slice a channel, all of
// one length, and returns how many. It fills dst unless the recording ends first.
// After the last frame it returns 0 and io.EOF.
func (r *Reader) Read(dst [][]float32) (int, error) {
	want, err := frameCount(dst, r.info.Channels)
	if err != nil {
		return 0, err
	}
	n := 0
	for n < want && r.err == nil {
		for c := range dst {
			r.view[c] = dst[c][n:]
		}
		var m int
		m, r.err = r.dec.decode(r.view)
		n += m
		if r.src.err != nil {
			r.err = r.src.err
		}
	}
	r.pos += int64(n)
	if errors.Is(r.err, io.EOF) {
		r.info.Frames = r.pos
	}
	if n > 0 {
		return n, nil
	}
	return 0, r.err
}

// SeekFrame makes the given frame, counted from 0, the next one read. Past the
// end, the next Read returns io.EOF. A pipe can only go forward, and the frames
// on the way are decoded and dropped.
func (r *Reader) SeekFrame(frame int64) error {
	switch {
	case frame < 0:
		return fmt.Errorf("wavio: cannot seek to frame %d; frames count from 0", frame)
	case r.src.seeker == nil && frame < r.pos:
		return fmt.Errorf("wavio: cannot go back from frame %d to %d in an input that does not seek", r.pos, frame)
	case r.src.seeker != nil && frame != r.pos:
		r.pos, r.err = r.dec.seek(frame), nil
	}
	if r.pos == frame {
		return r.src.err
	}
	// What is wrong with samples that nobody asked for is no news.
	defer func(n int64) { r.found.nonFinite = n }(r.found.nonFinite)
	drop := makeChannels(r.info.Channels, pieceFrames(r.info.Channels))
	for r.pos < frame {
		for c := range drop {
			drop[c] = drop[c][:min(int64(len(drop[c])), frame-r.pos)]
		}
		if _, err := r.Read(drop); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// pieceFrames is how many frames are converted at a time: 32 Ki samples, so that
// the bytes and the floats made from them stay in the second-level cache.
func pieceFrames(channels int) int { return (32 << 10) / channels }

func makeChannels(channels, frames int) [][]float32 {
	x := make([][]float32, channels)
	for c := range x {
		x[c] = make([]float32, frames)
	}
	return x
}

// A block holds decoded frames of an encoding that cannot stop at any frame.
type block struct {
	channels [][]float32
	next     int
}

// reset makes room for a new block of the given length.
func (b *block) reset(frames int) {
	for c, x := range b.channels {
		b.channels[c] = slices.Grow(x[:0], frames)[:frames]
	}
	b.next = 0
}

// drain moves frames to dst, calling refill first if there are none.
func (b *block) drain(dst [][]float32, refill func() error) (n int, err error) {
	if b.next == len(b.channels[0]) {
		if err := refill(); err != nil {
			return 0, err
		}
	}
	for c, x := range b.channels {
		n = copy(dst[c], x[b.next:])
	}
	b.next += n
	return n, nil
}
