package output

import (
	"errors"
	"io"
	"math"
	"os"

	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/spectral/wavio"
)

// normalized passes the audio that produce makes to write, scaled to a peak of
// 1. Until the peak is known, the audio waits in a temporary file.
func normalized(write loop.Sink, channels int, produce func(loop.Sink) error) error {
	f, err := NewSpool()
	if err != nil {
		return err
	}
	defer f.Discard()

	peak, err := spoolAudio(f.File, channels, produce)
	if err != nil {
		return err
	}
	if !(peak <= math.MaxFloat32) {
		return errOverflow
	}
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return err
	}
	r, err := wavio.NewReader(f.File)
	if err != nil {
		return err
	}
	for buffer := input.MakeChannels(channels, input.DefaultBlock/channels); ; {
		n, err := r.Read(buffer)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for c := 0; c < channels && peak > 0; c++ {
			for i := range buffer[c][:n] {
				buffer[c][i] /= peak // a product with 1/peak could round to above 1
			}
		}
		if err := write(input.Cut(buffer, 0, n)); err != nil {
			return err
		}
	}
}

// spoolAudio writes the audio that produce makes to f, and returns its peak.
func spoolAudio(f *os.File, channels int, produce func(loop.Sink) error) (peak float32, err error) {
	w, err := wavio.NewWriter(f, wavio.WriterConfig{Rate: 48000, Channels: channels}) // any rate will do
	if err != nil {
		return 0, err
	}
	var peakBits uint32 // magnitudes order as their bits do, with NaN highest
	if err := produce(func(block [][]float32) error {
		for _, x := range block {
			for _, v := range x {
				peakBits = max(peakBits, math.Float32bits(v)&^(1<<31))
			}
		}
		return w.Write(block)
	}); err != nil {
		return 0, err
	}
	return math.Float32frombits(peakBits), w.Close()
}
