package audio

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/wavio"
)

// A Reader decodes a recording piece by piece. It is not safe for concurrent use;
// open a file once for each goroutine.
type Reader struct {
	cfg    Config
	info   Info
	cursor pcm.Cursor

	metadata wavio.Metadata // as at the start
	wav      *wavio.Reader  // of WAV and FLAC, with later tags and its own warnings
	samples  pcm.Decoder    // counts those that are not finite
	warnings []wavio.Warning
	warned   []string // the formats of the warnings
	notes    []string
	closers  []func() error
}

var errClosed = errors.New("audio: the Reader is closed, or did not come from Open or NewReader")

// Info describes the recording.
func (r *Reader) Info() Info {
	info := r.info
	info.Labels = slices.Clone(info.Labels)
	return info
}

// Metadata returns a copy of the tags and speakers, in the form that a
// [wavio.Writer] takes. They describe the frames as they are read, so a time
// expansion that was undone is no longer among them.
func (r *Reader) Metadata() *wavio.Metadata {
	if r.wav == nil {
		return r.metadata.Clone()
	}
	m := r.wav.Metadata()
	if r.metadata.TimeExpansion() > 1 && !r.cfg.AsStored {
		m.Set("guano.TE", "1")
	}
	return m
}

// Warnings returns what was found wrong so far. The list is complete once Read has returned io.EOF.
func (r *Reader) Warnings() []wavio.Warning {
	w := slices.Clone(r.warnings)
	if r.wav != nil {
		w = append(r.wav.Warnings(), w...)
	}
	if n := r.samples.NonFinite; n > 0 {
		w = append(w, wavio.Warning{Kind: wavio.NonFinite, Text: fmt.Sprintf("NaN or infinite samples were read as 0: %d in all", n)})
	}
	return w
}

// Notes returns a sentence for each convention that was applied. Nothing is wrong
// with such a recording, but it is not read as other programs read it.
func (r *Reader) Notes() []string { return slices.Clone(r.notes) }

// warn records the first warning of each format, however often a damaged file provokes it.
func (r *Reader) warn(kind wavio.WarningKind, format string, args ...any) {
	if !slices.Contains(r.warned, format) {
		r.warned = append(r.warned, format)
		r.warnings = append(r.warnings, wavio.Warning{Kind: kind, Text: fmt.Sprintf(format, args...)})
	}
}

func (r *Reader) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.notes, text) {
		r.notes = append(r.notes, text)
	}
}

func (r *Reader) length(frames int64) string {
	return fmt.Sprintf("%d frames (%.3f s)", frames, float64(frames)/r.info.Rate)
}

// Read decodes the next frames into dst, which holds one slice a channel, all of
// one length, and returns how many. It fills dst unless the recording ends first.
// After the last frame it returns 0 and io.EOF.
func (r *Reader) Read(dst [][]float32) (int, error) { return r.read(pcm.Block{Narrow: dst}) }

// ReadExact is like Read, but rounds nothing, and keeps NaN and infinities. It
// is for copying a recording with [wavio.Writer.WriteExact], and is slower.
func (r *Reader) ReadExact(dst [][]float64) (int, error) { return r.read(pcm.Block{Exact: dst}) }

func (r *Reader) read(dst pcm.Block) (int, error) {
	if r.cursor.Stream == nil {
		return 0, errClosed
	}
	defer r.noteEnd()
	return r.cursor.Read(dst)
}

func (r *Reader) noteEnd() {
	if r.cursor.Ended {
		r.info.Frames, r.info.Exact = r.cursor.Pos, true
	}
}

// SeekFrame makes the given frame, counted from 0, the next one read. Past the
// end, the next Read returns io.EOF. A pipe can only go forward, and the frames on
// the way are decoded and dropped. In a compressed file, the first seek to a place
// scans the bytes before it, and later ones are quick.
func (r *Reader) SeekFrame(frame int64) error {
	if r.cursor.Stream == nil {
		return errClosed
	}
	defer r.noteEnd()
	// What is wrong with samples that nobody asked for is no news.
	defer func(n int64) { r.samples.NonFinite = n }(r.samples.NonFinite)
	return r.cursor.SeekFrame(frame)
}

// Count returns the exact length in frames, and does not change which is read
// next. It scans a compressed file once, and is an error for a pipe that has not ended.
func (r *Reader) Count() (int64, error) {
	if !r.info.Exact {
		if r.cursor.Stream != nil && !r.info.Seekable {
			return 0, errors.New("audio: the length of a pipe is not known before its end")
		}
		pos := r.cursor.Pos
		if err := r.SeekFrame(math.MaxInt64); err != nil {
			return 0, err
		}
		if err := r.SeekFrame(pos); err != nil {
			return 0, err
		}
	}
	return r.info.Frames, nil
}

// Close closes the file that Open opened, and ends what else the Reader started.
// The input of NewReader is left open.
func (r *Reader) Close() error {
	var errs []error
	for _, closer := range slices.Backward(r.closers) {
		errs = append(errs, closer())
	}
	r.closers, r.cursor.Stream = nil, nil
	return errors.Join(errs...)
}
