package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/spectro/spectro/spectral/wavio"
)

// defaultBlock is how many samples, over all channels, a block holds unless a command has its own needs.
const defaultBlock = 1 << 18

// pictureBlock is larger, because a picture does so little with each sample that waking the threads for a block shows.
const pictureBlock = 1 << 20

// blocks yields the audio, one slice a channel, in blocks of the given length, or
// of a default one for 0. Only the last is shorter, and none is empty. The next
// block is decoded while the caller works on this one, which it may change but
// not keep. An error, which an input with no frames is too, ends the sequence.
// The reader's warnings are reported on the way.
func (in *input) blocks(ctx context.Context, frames int) iter.Seq2[[][]float32, error] {
	if frames <= 0 {
		frames = defaultBlock / in.channels
	}
	if in.frames >= 0 {
		frames = int(min(int64(frames), in.frames+1))
	}
	return func(yield func([][]float32, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		bar := in.app.startProgress(in.promised)
		defer bar.finish()
		blocks := make(chan decoded)
		go in.decodeAhead(ctx, frames, blocks)
		for empty := true; ctx.Err() == nil; empty = false {
			var b decoded
			select {
			case b = <-blocks:
			case <-ctx.Done():
				continue
			}
			in.warn(b.warnings)
			n := len(b.samples[0])
			if n > 0 && !yield(b.samples, nil) {
				return
			}
			bar.add(int64(n))
			switch end := errors.Is(b.err, io.EOF); {
			case b.err == nil:
				continue
			case !end:
				yield(nil, about(in.name, b.err))
			case empty && n == 0:
				yield(nil, about(in.name, in.errEmpty()))
			}
			return
		}
		yield(nil, ctx.Err())
	}
}

type decoded struct {
	samples  [][]float32
	warnings []wavio.Warning
	err      error // io.EOF with the last block
}

// decodeAhead sends blocks until one has an error. A send succeeds only once the
// receiver is done with the block before, so two buffers can take turns.
func (in *input) decodeAhead(ctx context.Context, frames int, blocks chan<- decoded) {
	var buffers [2][][]float32
	for turn := 0; ; turn = 1 - turn {
		if buffers[turn] == nil {
			buffers[turn] = makeChannels(in.channels, frames)
		}
		var b decoded
		b.samples, b.err = in.read(buffers[turn])
		for _, w := range in.reader.Warnings() {
			if w.Kind != wavio.NonFinite || b.err != nil { // its count grows until the end
				b.warnings = append(b.warnings, w)
			}
		}
		select {
		case blocks <- b:
			if b.err != nil {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

func (in *input) warn(warnings []wavio.Warning) {
	for _, w := range warnings {
		if !in.warned[w] {
			in.warned[w] = true
			in.app.warnf("%s: %s", in.name, w)
		}
	}
}

// readAll returns the whole input, which is refused if it has more than most frames.
func (in *input) readAll(ctx context.Context, most int) ([][]float32, error) {
	tooLong := about(in.name, fmt.Errorf("it is longer than the limit of %d frames (%.6g s)", most, float64(most)/float64(in.rate)))
	if in.frames > int64(most) {
		return nil, tooLong
	}
	all := cut(makeChannels(in.channels, int(max(0, in.frames))), 0, 0)
	for block, err := range in.blocks(ctx, 0) {
		if err != nil {
			return nil, err
		}
		if len(all[0])+len(block[0]) > most {
			return nil, tooLong
		}
		for c := range all {
			all[c] = append(all[c], block[c]...)
		}
	}
	return all, nil
}
