package main

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/fft"
)

// stream sends the features of an input to sink.
func (c *melCommand) stream(ctx context.Context, in *input.Input, sig input.Signals, plan features, sink loop.FrameSink) (err error) {
	if c.mfcc > 0 {
		if sink, err = cepstra(c.bands, c.mfcc, sink); err != nil {
			return err
		}
	}
	if c.topDB == 0 {
		return plan.Run(ctx, in, sig, sink)
	}
	spool, err := newLevelSpool(sig.Count, c.bands)
	if err != nil {
		return err
	}
	defer spool.file.Discard()
	if err = plan.Run(ctx, in, sig, spool.add); err != nil {
		return err
	}
	return spool.replay(ctx, float32(c.topDB), sink)
}

// cepstra returns a sink that passes on the first coefficients of each frame's cosine transform.
func cepstra(bands, kept int, sink loop.FrameSink) (loop.FrameSink, error) {
	dct, err := fft.NewDCT(nil, bands, fft.WithScaling(fft.ScaleOrtho))
	return func(frames []float32) error {
		if err := dct.Forward(frames, frames); err != nil {
			return err
		}
		coefficients := frames[:0]
		for row := range slices.Chunk(frames, bands) {
			coefficients = append(coefficients, row[:kept]...)
		}
		return sink(coefficients)
	}, err
}

// A levelSpool keeps levels on disk until the loudest of each signal is known,
// so that --top-db takes constant memory too.
type levelSpool struct {
	file   *output.Spool
	bands  int
	peaks  []float32
	values int64
}

func newLevelSpool(signals, bands int) (*levelSpool, error) {
	file, err := output.NewSpool()
	if err != nil {
		return nil, err
	}
	return &levelSpool{file: file, bands: bands, peaks: slices.Repeat([]float32{-math.MaxFloat32}, signals)}, nil
}

func (s *levelSpool) add(frames []float32) error {
	for row := range len(frames) / s.bands {
		peak := &s.peaks[row%len(s.peaks)]
		*peak = max(*peak, slices.Max(frames[row*s.bands:][:s.bands]))
	}
	s.values += int64(len(frames))
	return binary.Write(s.file, binary.LittleEndian, frames)
}

// replay sends all the levels to sink, raised to within depth of their signal's peak.
func (s *levelSpool) replay(ctx context.Context, depth float32, sink loop.FrameSink) error {
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	width := s.bands * len(s.peaks)
	frames := make([]float32, width*max(1, (1<<16)/width))
	for left := s.values; left > 0 && ctx.Err() == nil; left -= int64(len(frames)) {
		frames = frames[:min(left, int64(len(frames)))]
		if err := binary.Read(s.file, binary.LittleEndian, frames); err != nil {
			return err
		}
		for row := range len(frames) / s.bands {
			floor, levels := s.peaks[row%len(s.peaks)]-depth, frames[row*s.bands:][:s.bands]
			for i, v := range levels {
				levels[i] = max(v, floor)
			}
		}
		if err := sink(frames); err != nil {
			return err
		}
	}
	return ctx.Err()
}
