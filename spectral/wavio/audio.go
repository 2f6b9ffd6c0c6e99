package wavio

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spectro/spectro/internal/atomicfile"
	"github.com/spectro/spectro/spectral/internal/pcm"
)

// Audio is a whole recording in memory.
type Audio struct {
	Rate     int         // frames a second
	Channels [][]float32 // one slice a channel, all of one length

	// Metadata is filled in by reading, and kept by writing. It may be nil.
	Metadata *Metadata

	// Reading fills these in, as [Reader.Tags] and [Reader.Warnings] do. Writing ignores them.
	Tags     map[string]string
	Warnings []Warning
}

// ReadFile reads a whole WAV or FLAC file.
func ReadFile(name string) (*Audio, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("wavio: %w", err)
	}
	defer f.Close()
	return ReadAll(f)
}

// ReadAll reads a whole WAV or FLAC recording from r.
func ReadAll(r io.Reader) (*Audio, error) {
	rd, err := NewReader(r)
	if err != nil {
		return nil, err
	}
	a := &Audio{Rate: rd.info.Rate, Channels: make([][]float32, rd.info.Channels)}
	room := pcm.PieceFrames(len(a.Channels))
	if rd.cursor.Seekable && rd.info.Encoding != FLAC {
		// Only this length was measured. One frame more lets the first read find the end.
		room = int(rd.info.Frames) + 1
	}
	for free := make([][]float32, len(a.Channels)); !rd.cursor.Ended; room = len(a.Channels[0]) {
		for c, x := range a.Channels {
			a.Channels[c] = slices.Grow(x, room)
			free[c] = a.Channels[c][len(x) : len(x)+room]
		}
		n, err := rd.Read(free)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		for c, x := range a.Channels {
			a.Channels[c] = x[:len(x)+n]
		}
	}
	a.Metadata, a.Tags, a.Warnings = rd.Metadata(), rd.Tags(), rd.Warnings()
	return a, nil
}

// WriteFile writes a as a WAV or FLAC file, which appears whole or not at all. Integer
// encodings are dithered and clipped; it returns the count that [Writer.Clipped] would.
func WriteFile(name string, a *Audio, e Encoding) (clipped int64, err error) {
	frames, err := a.check()
	if err != nil {
		return 0, err
	}
	cfg := WriterConfig{Rate: a.Rate, Channels: len(a.Channels), Encoding: e, Metadata: a.Metadata}
	if err := cfg.check(); err != nil {
		return 0, err
	}
	f, err := atomicfile.Create(name)
	if err != nil {
		return 0, fmt.Errorf("wavio: %w", err)
	}
	defer f.Discard()
	w, err := newWriter(f, cfg, int64(frames))
	if err != nil {
		return 0, err
	}
	if err := cmp.Or(w.Write(a.Channels), w.Close()); err != nil {
		return 0, err
	}
	if err := f.Commit(); err != nil {
		return 0, fmt.Errorf("wavio: %w", err)
	}
	return w.Clipped(), nil
}

func (a *Audio) check() (frames int, err error) {
	if a == nil {
		return 0, errors.New("wavio: nil audio")
	}
	if err := checkShape(a.Rate, len(a.Channels)); err != nil {
		return 0, fmt.Errorf("wavio: the audio has %w", err)
	}
	if frames, err = pcm.Frames(a.Channels, len(a.Channels)); err != nil {
		return 0, fmt.Errorf("wavio: %w", err)
	}
	return frames, nil
}

// Mono returns the mean of the channels in a new slice.
func (a *Audio) Mono() []float32 { return Mix(nil, a.Channels) }

// Mix appends the mean of the channels to dst. A channel that is shorter than
// the others counts as silent after its end.
func Mix(dst []float32, channels [][]float32) []float32 {
	n := 0
	for _, x := range channels {
		n = max(n, len(x))
	}
	dst = append(dst, make([]float32, n)...)
	mean, weight := dst[len(dst)-n:], 1/float32(len(channels))
	for _, x := range channels {
		for i, v := range x {
			mean[i] += weight * v
		}
	}
	return dst
}
