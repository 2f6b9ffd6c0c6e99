package spectral

import (
	"context"
	"slices"
	"sort"

	"github.com/spectro/spectro/kernels"
)

// tracks holds a signal, or two of equal length: I and Q, or a pair to compare.
type tracks [2][]float32

// A reach says which samples the outputs of an operation depend on. An output
// is a frame, or a filter's sample. Its window only moves forward.
type reach interface {
	// outputs returns the range of outputs for a whole signal of n samples.
	outputs(n int64) (from, to int64)
	// settled returns the range of outputs that the first n samples decide,
	// however many follow.
	settled(n int64) (from, to int64)
	// window returns the range of samples that an output depends on.
	window(output int64) (from, to int64)
}

// A job is an operation that can be done on a signal block by block. Each group
// of consecutive outputs becomes a row.
type job struct {
	dev *kernels.Device
	reach
	paired       bool       // the signal has two tracks
	group, width int        // outputs and float32s in a row; the signal's last group may be short
	least        int        // the fewest outputs that are worth an op
	most         func() int // outputs in a block, a whole number of groups; it follows the device's free room
	// op returns the op for count outputs that start at from. The tracks a and b
	// are the signal from sample at on, and all that the outputs need of it.
	op     func(dst, a, b kernels.Buffer, at, from int64, count int) kernels.Op
	limits sampleLimits
	// review, unless nil, sees the rows that a framer has made, and may return a job that makes them again.
	review func(rows []float32) (again job, wanted bool)
}

// A filter is an operation from one real signal to another.
type filter interface {
	reach
	// part is a job's op for the outputs that fill dst.
	part(dst, src kernels.Buffer, at, from int64) kernels.Op
	// pieceLen returns how many outputs go to the device at a time.
	pieceLen() int
}

func filterJob(dev *kernels.Device, f filter, least int) job {
	op := func(dst, src, _ kernels.Buffer, at, from int64, _ int) kernels.Op { return f.part(dst, src, at, from) }
	return job{dev: dev, reach: f, group: 1, width: 1, least: least, most: f.pieceLen, op: op}
}

// floats returns the float32s that a number of outputs turn into.
func (j job) floats(outputs int64) int { return ceilDiv(int(outputs), j.group) * j.width }

// blocks yields the ops that write a range of outputs to dst, where src is the
// signal from sample at on. It reports whether yield wants more.
func (j job) blocks(dst []float32, src tracks, at, from, to int64, yield func(kernels.Op) bool) bool {
	inside := func(sample int64) int64 { return min(max(sample-at, 0), int64(len(src[0]))) }
	for most := int64(j.most()); from < to; {
		count := min(most, to-from)
		first, _ := j.window(from)
		_, end := j.window(from + count - 1)
		first, end = inside(first), inside(end)
		var a, b kernels.Buffer
		if a = kernels.Wrap(src[0][first:end]); j.paired {
			b = kernels.Wrap(src[1][first:end])
		}
		n := j.floats(count)
		if !yield(j.op(kernels.Wrap(dst[:n]), a, b, at+first, from, int(count))) {
			return false
		}
		dst, from = dst[n:], from+count
	}
	return true
}

// whole writes the outputs of a whole signal to dst.
func (j job) whole(ctx context.Context, dst []float32, src tracks) error {
	from, to := j.outputs(int64(len(src[0])))
	return j.limits.run(j.dev, src[:], func(dev *kernels.Device) error {
		return dev.Stream(ctx, func(yield func(kernels.Op) bool) { j.blocks(dst, src, 0, from, to, yield) })
	})
}

// A framer runs a job on a signal that arrives in chunks. It holds only the
// samples that unfinished outputs need. The zero framer is ready to use.
type framer struct {
	held tracks // the samples just before the next chunk
	seen int64  // samples so far
	next int64  // the first output that is not yet done
	err  error  // the failure that lost part of the signal
}

// push appends to dst the rows that chunk completes. If chunk is the last, that
// is all that remain, and f is then ready for another signal. The job's group,
// width and op may differ from one call to the next.
func (f *framer) push(ctx context.Context, j job, dst []float32, chunk tracks, last bool) ([]float32, error) {
	if last {
		defer f.reset()
	}
	if f.err = streamError(ctx, f.err); f.err != nil {
		return dst, f.err
	}
	samples := f.seen + int64(len(chunk[0]))
	from, to := j.settled(samples)
	if last {
		from, to = j.outputs(samples)
	}
	if from = max(from, f.next); !last {
		to -= (to - from) % int64(j.group)
	}
	if to > from && (last || to-from >= int64(j.least)) {
		out := grow(dst, j.floats(to-from))
		if f.err = f.run(ctx, j, out[len(dst):], chunk, from, to); f.err == nil && j.review != nil {
			if again, wanted := j.review(out[len(dst):]); wanted {
				f.err = f.run(ctx, again, out[len(dst):], chunk, from, to)
			}
		}
		if f.err != nil {
			return dst, f.err
		}
		dst, f.next = out, to
	}
	if !last {
		first, _ := j.window(f.next)
		f.hold(chunk, first)
	}
	return dst, nil
}

// drain appends the next rows of a signal that has ended, and reports whether
// there are more. Under a long window and a short hop, they are many.
func (f *framer) drain(ctx context.Context, j job, dst []float32) ([]float32, bool, error) {
	const pieceLen = 1 << 20
	from, end := j.outputs(f.seen)
	from = min(max(from, f.next), end)
	to := min(end, from+int64(max(1, pieceLen/j.width, j.least)*j.group))
	out := grow(dst, j.floats(to-from))
	f.next = to
	return out, to < end, f.run(ctx, j, out[len(dst):], tracks{}, from, to)
}

func (f *framer) reset() { *f = framer{held: tracks{f.held[0][:0], f.held[1][:0]}} }

// run writes a range of outputs. Those that need held samples read a copy of the
// start of chunk, and the others read chunk where it lies.
func (f *framer) run(ctx context.Context, j job, dst []float32, chunk tracks, from, to int64) error {
	held, seam := len(f.held[0]), f.seam(j, len(chunk[0]), from, to)
	if seam > from {
		_, end := j.window(seam - 1)
		f.join(chunk, held, int(min(max(end-f.seen, 0), int64(len(chunk[0])))))
		defer f.join(chunk, held, 0)
	}
	return j.limits.run(j.dev, append(f.held[:], chunk[:]...), func(dev *kernels.Device) error {
		return dev.Stream(ctx, func(yield func(kernels.Op) bool) {
			if j.blocks(dst, f.held, f.seen-int64(held), from, seam, yield) {
				j.blocks(dst[j.floats(seam-from):], chunk, f.seen, seam, to, yield)
			}
		})
	})
}

// seam returns the first output of a range that is read from a chunk of n
// samples where it lies. A seam costs an op, which reads the overlap of two
// windows again, so a short chunk is copied whole.
func (f *framer) seam(j job, n int, from, to int64) int64 {
	if len(f.held[0]) == 0 {
		return from
	}
	_, end := j.window(from)
	next, _ := j.window(from + 1)
	if int64(n) <= max(1<<16, 16*(end-next)) {
		return to
	}
	groups := sort.Search(ceilDiv(int(to-from), j.group), func(i int) bool {
		first, _ := j.window(from + int64(i*j.group))
		return first >= f.seen
	})
	return min(to, from+int64(groups*j.group))
}

// join leaves in f.held its first held samples and then the first n of chunk.
func (f *framer) join(chunk tracks, held, n int) {
	for i, x := range chunk {
		f.held[i] = append(f.held[i][:min(held, len(f.held[i]))], x[:min(n, len(x))]...)
	}
}

// hold takes in chunk, and keeps the samples from the given one on.
func (f *framer) hold(chunk tracks, from int64) {
	for i, x := range chunk {
		held := f.held[i]
		if stale := int64(len(held)) - max(0, f.seen-from); stale > 0 {
			held = held[:copy(held, held[stale:])]
		}
		f.held[i] = append(held, x[min(int64(len(x)), max(0, from-f.seen)):]...)
	}
	f.seen += int64(len(chunk[0]))
}

// grow returns x with n more values, of any content.
func grow(x []float32, n int) []float32 { return slices.Grow(x, n)[:len(x)+n] }
