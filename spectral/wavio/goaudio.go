package wavio

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-audio/audio"
	"github.com/go-audio/wav"
)

// Buffer returns an interleaved copy of a for the go-audio packages, with full scale at ±1.
func (a *Audio) Buffer() (*audio.Float32Buffer, error) {
	frames, err := a.check()
	if err != nil {
		return nil, err
	}
	data := make([]float32, frames*len(a.Channels))
	interleave(data, a.Channels, 0)
	return &audio.Float32Buffer{Format: &audio.Format{NumChannels: len(a.Channels), SampleRate: a.Rate}, Data: data}, nil
}

// FromBuffer copies a buffer of the go-audio packages. Floats are taken as they
// are. An [audio.IntBuffer] is scaled by its SourceBitDepth, and is unsigned if
// that is 8, which is how go-audio/wav fills one.
func FromBuffer(b audio.Buffer) (*Audio, error) {
	if b == nil || b.PCMFormat() == nil {
		return nil, errors.New("wavio: the buffer or its format is nil")
	}
	format := b.PCMFormat()
	if err := checkShape(format.SampleRate, format.NumChannels); err != nil {
		return nil, fmt.Errorf("wavio: the buffer has %w", err)
	}
	var data []float32
	if ints, ok := b.(*audio.IntBuffer); ok {
		bits, zero := ints.SourceBitDepth, 0
		if bits < 1 || bits > 32 {
			return nil, fmt.Errorf("wavio: the buffer's SourceBitDepth is %d; want 1 to 32", bits)
		} else if bits == 8 {
			zero = 128
		}
		data = make([]float32, len(ints.Data))
		for i, v := range ints.Data {
			data[i] = float32(v-zero) / float32(int64(1)<<(bits-1))
		}
	} else {
		data = b.AsFloat32Buffer().Data
	}
	if len(data)%format.NumChannels != 0 {
		return nil, fmt.Errorf("wavio: the buffer's %d samples are not whole frames of %d channels", len(data), format.NumChannels)
	}
	a := &Audio{Rate: format.SampleRate, Channels: makeChannels(format.NumChannels, len(data)/format.NumChannels)}
	deinterleave(a.Channels, data)
	return a, nil
}

// writePlainPCM has go-audio/wav write a file that it gets right: mono or stereo
// integers, in an even number of bytes below 4 GiB, to a file that can seek.
func writePlainPCM(out io.WriteSeeker, cfg WriterConfig, src [][]float32) (clipped int64, err error) {
	e := wav.NewEncoder(out, cfg.Rate, 8*cfg.Encoding.width(), cfg.Channels, tagPCM)
	q := newQuantizer(cfg)
	buf := &audio.IntBuffer{Format: &audio.Format{NumChannels: cfg.Channels, SampleRate: cfg.Rate}}
	// The first Write makes the header, so there is one even for no frames.
	for at, frames := 0, len(src[0]); err == nil && (at == 0 || at < frames); at += pieceFrames(cfg.Channels) {
		buf.Data = q.quantize(src, at, min(at+pieceFrames(cfg.Channels), frames))
		err = e.Write(buf)
	}
	if err == nil {
		err = e.Close()
	}
	if err != nil {
		return 0, fmt.Errorf("wavio: %w", err)
	}
	return q.clipped, nil
}
