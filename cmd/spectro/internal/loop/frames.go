package loop

import (
	"context"
	"errors"

	"github.com/spectro/spectro/cmd/spectro/internal/input"
)

// A FrameSink takes the next frames, laid out frames × signals × values. It may change them but not keep them.
type FrameSink func(frames []float32) error

// A FrameSource makes frames of Width values, about one for every Hop samples.
type FrameSource struct {
	NewStream  func() Stream
	Width, Hop int
	Growth     int // if above 1, the samples that a stream makes of each before it frames them
}

// heldValues bounds the frames of one block, in float32s over all signals.
const heldValues = 1 << 20

// ErrNoFrame means that an input is too short to give a frame.
var ErrNoFrame = errors.New("it is shorter than one frame; use a smaller --nfft, or --pad zero")

// Run sends the frames of an input's signals to sink.
func (s FrameSource) Run(ctx context.Context, in *input.Input, sig input.Signals, sink FrameSink) error {
	frames := max(1, heldValues/s.Width/sig.Count)
	blocks := in.Blocks(ctx, int(min(int64(frames)*int64(s.Hop), int64(max(1, input.DefaultBlock/in.Channels/max(1, s.Growth))))))
	var joined []float32
	empty := true
	err := Run(ctx, blocks, Streams(sig, s.NewStream), func(parts [][]float32) error {
		if empty = false; len(parts) == 1 {
			return sink(parts[0])
		}
		joined = joined[:0]
		for at := 0; at < len(parts[0]); at += s.Width {
			for _, part := range parts {
				joined = append(joined, part[at:][:s.Width]...)
			}
		}
		return sink(joined)
	})
	if err == nil && empty {
		return ErrNoFrame
	}
	return err
}
