package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/spectral/wavio"
)

// DefaultBlock is how many samples, over all channels, a block holds unless a command has its own needs.
const DefaultBlock = 1 << 18

// Blocks is audio as it is read: one slice a channel, or an error that ends it.
type Blocks = iter.Seq2[[][]float32, error]

// Blocks yields the audio, one slice a channel, in blocks of the given length, or
// of a default one for 0. Only the last is shorter, and none is empty. The next
// block is decoded while the caller works on this one, which it may change but
// not keep. An error, which an input with no frames is too, ends the sequence.
// The reader's notes and warnings are reported on the way.
func (in *Input) Blocks(ctx context.Context, frames int) Blocks {
	if frames <= 0 {
		frames = max(1, DefaultBlock/in.Channels)
	}
	if in.Frames >= 0 {
		frames = int(min(int64(frames), in.Frames+1))
	}
	return func(yield func([][]float32, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		bar := in.console.StartProgress(in.Promised)
		defer bar.Finish()
		blocks := make(chan decoded)
		in.decoding = make(chan struct{})
		room, _ := blockRooms.Get().(*blockRoom)
		go in.decodeAhead(ctx, room, frames, blocks)
		var peak float32
		for empty := true; ctx.Err() == nil; empty = false {
			var b decoded
			select {
			case b = <-blocks:
			case <-ctx.Done():
				continue
			}
			in.say(b.findings)
			n := len(b.samples[0])
			in.delivered.Add(int64(n))
			peak = peakUpTo(in.selected.Faintest, peak, b.samples)
			if n > 0 && !yield(b.samples, nil) {
				return
			}
			bar.Add(int64(n))
			if b.err == nil {
				continue
			}
			blockRooms.Put(room) // the decoder has sent its last block
			switch end := errors.Is(b.err, io.EOF); {
			case !end:
				yield(nil, console.About(in.Name, b.err))
			case empty && n == 0:
				yield(nil, console.About(in.Name, in.errEmpty()))
			case peak > 0 && peak < in.selected.Faintest:
				in.console.Warnf("%s: its peak of %.3g is too faint for this scale, and reads as silence; scale it up, as resample --normalize does", in.Name, peak)
			}
			return
		}
		yield(nil, ctx.Err())
	}
}

// peakUpTo raises peak to the greatest magnitude in a block, but looks no further once it is enough.
func peakUpTo(enough, peak float32, block [][]float32) float32 {
	for _, x := range block {
		for i := 0; i < len(x) && peak < enough; i++ {
			if v := x[i]; v > peak || -v > peak {
				peak = max(v, -v)
			}
		}
	}
	return peak
}

// Delivered returns how many frames Blocks has yielded so far. Any goroutine may ask.
func (in *Input) Delivered() int64 { return in.delivered.Load() }

// Paired yields the channels of a and then those of b, whose blocks must be of one
// length. Once either has ended its channels are short or empty, and the other
// goes on for about so many frames more.
func Paired(a, b Blocks, beyond int) Blocks {
	return func(yield func([][]float32, error) bool) {
		nextA, stopA := iter.Pull2(a)
		defer stopA()
		nextB, stopB := iter.Pull2(b)
		defer stopB()
		var last [2][][]float32
		for left := beyond; left >= 0; {
			for i, next := range []func() ([][]float32, error, bool){nextA, nextB} {
				block, err, more := next()
				if err != nil {
					yield(nil, err)
					return
				}
				if !more {
					block = Cut(last[i], 0, 0)
				}
				last[i] = block
			}
			n, m := len(last[0][0]), len(last[1][0])
			if left -= max(n-m, m-n); n+m == 0 || !yield(slices.Concat(last[0], last[1]), nil) {
				return
			}
		}
	}
}

type decoded struct {
	samples  [][]float32
	findings findings
	err      error // io.EOF with the last block
}

// A blockRoom holds the two blocks that take turns. The files of an archive pass it on.
type blockRoom [2][]float32

var blockRooms = sync.Pool{New: func() any { return new(blockRoom) }}

// block returns one of the two, with any content.
func (r *blockRoom) block(turn, channels, frames int) [][]float32 {
	r[turn] = slices.Grow(r[turn][:0], channels*frames)[:channels*frames]
	return slices.Collect(slices.Chunk(r[turn], frames))
}

// decodeAhead sends blocks until one has an error. A send succeeds only once the
// receiver is done with the block before, so two buffers can take turns.
func (in *Input) decodeAhead(ctx context.Context, room *blockRoom, frames int, blocks chan<- decoded) {
	defer close(in.decoding)
	for turn := 0; ; turn = 1 - turn {
		var b decoded
		b.samples, b.err = in.read(room.block(turn, in.Channels, frames))
		b.findings = in.findings(b.err != nil)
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

type findings struct{ notes, warnings []string }

func (in *Input) findings(ended bool) findings {
	f := findings{notes: in.reader.Notes()}
	for _, w := range in.reader.Warnings() {
		if w.Kind != wavio.NonFinite || ended { // its count grows until the end
			f.warnings = append(f.warnings, w.Text)
		}
	}
	if ended && in.cancels() {
		f.warnings = append(f.warnings, "its channels cancel in their mix, as when one is wired in reverse; choose one with --channel")
	}
	return f
}

// Report prints the notes and warnings so far, for a caller that reads from Reader.
func (in *Input) Report() { in.say(in.findings(true)) }

func (in *Input) say(f findings) {
	for i, text := range slices.Concat(f.notes, f.warnings) {
		switch {
		case in.said[text]:
		case i < len(f.notes):
			in.console.Notef("%s: %s", in.Name, text)
		default:
			in.console.Warnf("%s: %s", in.Name, text)
		}
		in.said[text] = true
	}
}

// ReadAll returns the whole input, which is refused if it has more than most frames.
func (in *Input) ReadAll(ctx context.Context, most int) ([][]float32, error) {
	tooLong := console.About(in.Name, fmt.Errorf("it is longer than the limit of %d frames (%.6g s)", most, float64(most)/in.Rate))
	if in.Frames > int64(most) {
		return nil, tooLong
	}
	all := Cut(MakeChannels(in.Channels, int(max(0, in.Frames))), 0, 0)
	for block, err := range in.Blocks(ctx, 0) {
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
