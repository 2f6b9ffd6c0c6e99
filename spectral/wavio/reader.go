package wavio

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spectro/spectro/spectral/internal/flacframe"
	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/internal/sniff"
	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/internal/tagtext"
)

// A Reader decodes a recording piece by piece. It is not safe for concurrent use.
// FLAC is decoded on up to GOMAXPROCS goroutines, none of which outlives a call.
type Reader struct {
	info   Info
	found  findings
	cursor pcm.Cursor
}

var errZeroReader = errors.New("wavio: the Reader did not come from NewReader")

// NewReader reads the header of the WAV or FLAC recording in r, which may be a
// pipe and needs no buffering. Closing r is left to the caller.
func NewReader(r io.Reader) (*Reader, error) {
	if r == nil {
		return nil, errors.New("wavio: nil reader")
	}
	rd, s := &Reader{}, source.New(r)
	afterID3 := tagtext.SkipID3(s, rd.found.metadata.Add)
	_, bareFLAC := flacframe.ParseHeader(s.Peek(flacframe.LongestHeader))
	var stream pcm.Stream
	var err error
	switch container := wavContainer(s.Peek(12)); {
	case container != "":
		if afterID3 {
			rd.found.warn(Recovered, "an ID3 tag stands before the WAV header; it was skipped")
		}
		rd.info, stream, err = openWAV(s, container, &rd.found)
	case bareFLAC || s.Has(0, "fLaC"):
		rd.info, stream, err = openFLAC(s, &rd.found)
	default:
		err = refuse(s.Peek(sniff.HeadSize), afterID3)
	}
	if s.Err != nil {
		return nil, fmt.Errorf("wavio: %w", s.Err)
	}
	if err != nil {
		return nil, err
	}
	rd.info.Marked = rd.found.marked
	rd.found.metadata.rate = float64(rd.info.Rate)
	rd.cursor = pcm.Cursor{Package: "wavio", Stream: stream, Channels: rd.info.Channels, Seekable: s.Seekable(), Failure: &s.Err}
	return rd, nil
}

// refuse explains why input that starts with head is not read.
func refuse(head []byte, afterID3 bool) error {
	switch name, mishap := sniff.Audio(head), sniff.Mishap(head); {
	case name != "":
		return unsupported("this is %s, not WAV or FLAC", name)
	case mishap != "":
		return invalid("%s", mishap)
	case afterID3:
		return unsupported("this is MP3, not WAV or FLAC")
	case sniff.Text(head):
		return invalid("this is text, not audio: it starts with %q", head[:min(len(head), 24)])
	}
	return invalid("not WAV or FLAC: it starts with %q", head[:min(len(head), 12)])
}

// Info describes the recording.
func (r *Reader) Info() Info { return r.info }

// Tags returns the recording's text metadata under lower-case keys such as
// "title", "artist", "comment", "date" and "guano.timestamp". The values of a
// repeated key are joined with "; ". Values are valid UTF-8 but may hold control
// characters. From a pipe, tags that follow the audio appear once Read has
// returned io.EOF.
func (r *Reader) Tags() map[string]string { return r.found.metadata.Map() }

// Metadata returns a copy of all that the recording says about itself, in the
// form that a [Writer] takes. From a pipe it grows as [Reader.Tags] does.
func (r *Reader) Metadata() *Metadata { return r.found.metadata.Clone() }

// Warnings returns what was found wrong so far. The list is complete once Read
// has returned io.EOF.
func (r *Reader) Warnings() []Warning {
	w := slices.Clone(r.found.warnings)
	if n := r.found.samples.NonFinite; n > 0 {
		w = append(w, Warning{NonFinite, fmt.Sprintf("NaN or infinite samples were read as 0: %d in all", n)})
	}
	return w
}

// Read decodes the next frames into dst, which holds one slice a channel, all of
// one length, and returns how many. It fills dst unless the recording ends first.
// After the last frame it returns 0 and io.EOF.
func (r *Reader) Read(dst [][]float32) (int, error) { return r.read(pcm.Block{Narrow: dst}) }

// ReadExact is like Read, but rounds nothing, and keeps NaN and infinities.
// [Writer.WriteExact] turns what it gives back into the same bits.
func (r *Reader) ReadExact(dst [][]float64) (int, error) { return r.read(pcm.Block{Exact: dst}) }

func (r *Reader) read(dst pcm.Block) (int, error) {
	if r.cursor.Stream == nil {
		return 0, errZeroReader
	}
	defer r.noteEnd()
	return r.cursor.Read(dst)
}

func (r *Reader) noteEnd() {
	if r.cursor.Ended {
		r.info.Frames = r.cursor.Pos
	}
}

// SeekFrame makes the given frame, counted from 0, the next one read, with the
// samples that reading from the start gives. Past the end, Info has the exact
// length and the next Read returns io.EOF. A pipe can only go forward, and the
// frames on the way are decoded and dropped.
func (r *Reader) SeekFrame(frame int64) error {
	if r.cursor.Stream == nil {
		return errZeroReader
	}
	defer r.noteEnd()
	// What is wrong with samples that nobody asked for is no news.
	defer func(n int64) { r.found.samples.NonFinite = n }(r.found.samples.NonFinite)
	return r.cursor.SeekFrame(frame)
}

// Position returns the frame that is read next.
func (r *Reader) Position() int64 { return r.cursor.Pos }
