package spectral

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/kernels"
)

// ErrTooShort means that a signal has no whole segment to average, or no frame to draw.
var ErrTooShort = errors.New("the signal is too short")

// A meanJob takes the mean over a signal's frames of a row of powers. The
// device sums groups of frames as a tree, and the host adds up the groups in
// float64. The groups do not depend on how the signal is cut into chunks, and
// so neither does the result.
type meanJob struct {
	frameJob
	sum   sumOp
	byMax bool // the greatest takes the place of both the sum and the mean
	cross bool // a row is XX, YY and the two parts of XY, where X and Y are the tracks
}

// A sumOp returns the op that writes scale times the sum of each group of frames.
type sumOp func(dst kernels.Buffer, b frameBlock, group int, scale float32) kernels.Op

func newMeanJob(dev *kernels.Device, f framing, width int, sum sumOp) meanJob {
	// A group is a quarter of a block, of samples or of the first level of its tree.
	group := max(1, dev.BlockLen()/4/max(f.hop, width/32))
	op := func(dst kernels.Buffer, b frameBlock) kernels.Op { return sum(dst, b, group, 1) }
	return meanJob{frameJob: frameJob{dev: dev, framing: f, group: group, width: width, op: op}, sum: sum}
}

func (j meanJob) checkSamples(samples int) error {
	if j.frames(samples) == 0 {
		return fmt.Errorf("spectral: %w: it has %d samples and a segment has %d; use a shorter segment", ErrTooShort, samples, j.n)
	}
	return nil
}

// share returns the factor that turns the total of so many frames into the result.
func (j meanJob) share(frames int) float64 {
	if j.byMax {
		return 1
	}
	return 1 / float64(frames)
}

// meanOp returns the op that writes the mean over whole tracks.
func (j meanJob) meanOp(dst, x, y kernels.Buffer) kernels.Op {
	if err := cmp.Or(j.check(), checkLen("dst", dst.Len(), j.width), j.checkSamples(x.Len())); err != nil {
		return kernels.Fail(err)
	}
	b := j.whole(x, y)
	return j.sum(dst, b, b.frames, float32(j.share(b.frames)))
}

// A runningMean is a meanJob's progress through one signal.
type runningMean struct {
	meanJob
	framer framer
	rows   []float32
	totals []float64
}

// add takes the next samples, in parts that bound the rows held at once.
func (m *runningMean) add(ctx context.Context, chunk tracks) error {
	if err := m.check(); err != nil {
		return err
	}
	part := m.group * m.hop * max(1, maxHeldRows/m.width)
	for {
		var head tracks
		for i, x := range chunk {
			n := min(part, len(x))
			head[i], chunk[i] = x[:n], x[n:]
		}
		if err := m.push(ctx, head, false); err != nil || len(chunk[0]) == 0 {
			return err
		}
	}
}

// maxHeldRows bounds the float32s of group sums that wait to be added up.
const maxHeldRows = 1 << 20

func (m *runningMean) push(ctx context.Context, chunk tracks, last bool) error {
	var exponents [2]int
	j := m.job()
	j.review = func(rows []float32) (job, bool) {
		if !m.inRange(rows) {
			peaks := m.framer.peaks(chunk)
			if exponents = [2]int{exponentOf(peaks[0]), exponentOf(peaks[1])}; !m.cross {
				both := exponentOf(max(peaks[0], peaks[1]))
				exponents = [2]int{both, both}
			}
		}
		return m.job().scaledDown(exponents), exponents != [2]int{}
	}
	var err error
	m.rows, err = m.framer.push(ctx, j, m.rows[:0], chunk, last)
	if m.totals == nil && len(m.rows) > 0 {
		m.totals = make([]float64, m.width)
	}
	x, y := exponents[0], exponents[1]
	bins, undo := m.bins(), [4]int{2 * x, 2 * y, x + y, x + y}
	for at := 0; at < len(m.rows); at += bins {
		totals, scale := m.totals[at%m.width:], math.Ldexp(1, undo[at%m.width/bins])
		for i, v := range m.rows[at:][:bins] {
			if m.byMax {
				totals[i] = max(totals[i], scale*float64(v))
			} else {
				totals[i] += scale * float64(v)
			}
		}
	}
	return err
}

func (j meanJob) bins() int {
	if j.cross {
		return j.width / 4
	}
	return j.width
}

// inRange reports whether float32 has held the powers in each row.
func (j meanJob) inRange(rows []float32) bool {
	for row := range slices.Chunk(rows, j.width) {
		for powers := range slices.Chunk(row[:min(2*j.bins(), j.width)], j.bins()) {
			if top := vec.MaxOf(powers); !(top > leastPower && top < mostPower) {
				return false
			}
		}
	}
	return true
}

// finish takes the last samples, and returns the mean and the number of frames.
// It leaves m ready for another signal.
func (m *runningMean) finish(ctx context.Context, chunk tracks) (mean []float64, frames int, err error) {
	if err := m.check(); err != nil {
		return nil, 0, err
	}
	if m.frames(len(chunk[0]))/m.group*m.width > maxHeldRows {
		_ = m.add(ctx, chunk) // the framer keeps the error for the push below
		chunk = tracks{}
	}
	samples := int(m.framer.seen) + len(chunk[0])
	err = cmp.Or(m.push(ctx, chunk, true), m.checkSamples(samples))
	mean, frames, m.totals = m.totals, m.frames(samples), nil
	if err != nil {
		return nil, 0, err
	}
	for i := range mean {
		mean[i] *= m.share(frames)
	}
	return mean, frames, nil
}
