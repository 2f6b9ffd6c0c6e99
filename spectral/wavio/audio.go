package wavio

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spectro/spectro/internal/atomicfile"
)

// Audio is a whole recording in memory.
type Audio struct {
	Rate     int         // frames a second
	Channels [][]float32 // one slice a channel, all of one length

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
	room := pieceFrames(len(a.Channels))
	if rd.src.seeker != nil && rd.info.Encoding != FLAC {
		// Only this length was measured. One frame more lets the first read find the end.
		room = int(rd.info.Frames) + 1
	}
	for free := make([][]float32, len(a.Channels)); !errors.Is(rd.err, io.EOF); room = len(a.Channels[0]) {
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
	a.Tags, a.Warnings = rd.Tags(), rd.Warnings()
	return a, nil
}

// WriteFile writes a as a WAV file, which appears whole or not at all. Integer
// encodings are dithered and clipped; it returns the count that [Writer.Clipped] would.
func WriteFile(name string, a *Audio, e Encoding) (clipped int64, err error) {
	frames, err := a.check()
	if err != nil {
		return 0, err
	}
	cfg := WriterConfig{Rate: a.Rate, Channels: len(a.Channels), Encoding: e}
	if err := cfg.check(); err != nil {
		return 0, err
	}
	f, err := atomicfile.Create(name)
	if err != nil {
		return 0, fmt.Errorf("wavio: %w", err)
	}
	defer f.Discard()
	write := writeOwn
	if size := int64(frames) * int64(cfg.frameSize()); e != Float32 && cfg.Channels <= 2 && size%2 == 0 && !needsRF64(size) && !f.InPlace() {
		write = writePlainPCM
	}
	if clipped, err = write(f, cfg, a.Channels); err != nil {
		return 0, err
	}
	if err := f.Commit(); err != nil {
		return 0, fmt.Errorf("wavio: %w", err)
	}
	return clipped, nil
}

func writeOwn(out io.WriteSeeker, cfg WriterConfig, src [][]float32) (clipped int64, err error) {
	w, err := newWriter(out, cfg, int64(len(src[0])))
	if err != nil {
		return 0, err
	}
	if err := w.Write(src); err != nil {
		return 0, err
	}
	return w.Clipped(), w.Close()
}

func (a *Audio) check() (frames int, err error) {
	if a == nil {
		return 0, errors.New("wavio: nil audio")
	}
	if err := checkShape(a.Rate, len(a.Channels)); err != nil {
		return 0, fmt.Errorf("wavio: the audio has %w", err)
	}
	return frameCount(a.Channels, len(a.Channels))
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
