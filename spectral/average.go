package spectral

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spectro/spectro/kernels"
)

// ErrTooShort means that a signal has no whole segment to average, or no frame to draw.
var ErrTooShort = errors.New("the signal is too short")

// An averager takes the mean over a signal's frames of a row of values. The
// device sums groups of frames as a tree, and the host adds up the groups in
// float64. The groups do not depend on how the signal is cut into chunks, and
// so neither does the result.
type averager struct {
	frameJob
	sum sumOp
}

// A sumOp returns the op that writes scale times the sum of each group of frames.
type sumOp func(dst kernels.Buffer, b frameBlock, group int, scale float32) kernels.Op

func newAverager(dev *kernels.Device, f framing, width int, sum sumOp) averager {
	// A group is a quarter of a block, of samples or of the first level of its tree.
	group := max(1, dev.BlockLen()/4/max(f.hop, width/32))
	op := func(dst kernels.Buffer, b frameBlock) kernels.Op { return sum(dst, b, group, 1) }
	return averager{frameJob{dev: dev, framing: f, group: group, width: width, op: op}, sum}
}

func (a averager) checkSamples(samples int) error {
	if a.frames(samples) == 0 {
		return fmt.Errorf("spectral: %w: it has %d samples and a segment has %d; use a shorter segment", ErrTooShort, samples, a.n)
	}
	return nil
}

// meanOp returns the op that writes the mean over whole tracks.
func (a averager) meanOp(dst, x, y kernels.Buffer) kernels.Op {
	if err := cmp.Or(checkLen("dst", dst.Len(), a.width), a.checkSamples(x.Len())); err != nil {
		return kernels.Fail(err)
	}
	b := a.whole(x, y)
	return a.sum(dst, b, b.frames, 1/float32(b.frames))
}

// An average is an averager's progress through one signal.
type average struct {
	averager
	framer framer
	rows   []float32
	sums   []float64
}

// add takes the next samples, in parts that bound the rows held at once.
func (a *average) add(ctx context.Context, chunk tracks) error {
	part := a.group * a.hop * max(1, maxHeldRows/a.width)
	for {
		var head tracks
		for i, x := range chunk {
			n := min(part, len(x))
			head[i], chunk[i] = x[:n], x[n:]
		}
		if err := a.push(ctx, head, false); err != nil || len(chunk[0]) == 0 {
			return err
		}
	}
}

// maxHeldRows bounds the float32s of group sums that wait to be added up.
const maxHeldRows = 1 << 20

func (a *average) push(ctx context.Context, chunk tracks, last bool) error {
	if a.sums == nil {
		a.sums = make([]float64, a.width)
	}
	var err error
	a.rows, err = a.framer.push(ctx, a.job(), a.rows[:0], chunk, last)
	for row := range slices.Chunk(a.rows, a.width) {
		for i, v := range row {
			a.sums[i] += float64(v)
		}
	}
	return err
}

// finish takes the last samples, and returns the mean and the number of frames.
// It leaves a ready for another signal.
func (a *average) finish(ctx context.Context, chunk tracks) (mean []float64, frames int, err error) {
	if a.frames(len(chunk[0]))/a.group*a.width > maxHeldRows {
		_ = a.add(ctx, chunk) // the framer keeps the error for the push below
		chunk = tracks{}
	}
	samples := int(a.framer.seen) + len(chunk[0])
	err = cmp.Or(a.push(ctx, chunk, true), a.checkSamples(samples))
	mean, frames, a.sums = a.sums, a.frames(samples), nil
	if err != nil {
		return nil, 0, err
	}
	for i := range mean {
		mean[i] /= float64(frames)
	}
	return mean, frames, nil
}
