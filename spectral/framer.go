package spectral

import (
	"cmp"
	"context"
	"slices"

	"github.com/spectro/spectro/kernels"
)

// A framing says where the frames of a signal lie.
type framing struct {
	n, hop     int
	lead, tail int  // samples of padding before and after the signal
	paired     bool // the signal has two tracks
}

// tracks holds a signal, or two of equal length: I and Q, or a pair to compare.
type tracks [2][]float32

// frames returns the number of frames in a signal of the given length.
func (f framing) frames(samples int) int {
	spare := samples + f.lead + f.tail - f.n
	if samples < 0 || spare < 0 {
		return 0
	}
	return 1 + spare/f.hop
}

// settled returns the number of frames that no later sample can change.
func (f framing) settled(samples int) int {
	if samples <= f.lead { // the first frame's reflection is not complete
		return 0
	}
	return framing{n: f.n, hop: f.hop, lead: f.lead}.frames(samples)
}

// start returns the first sample of a frame.
func (f framing) start(frame int) int { return frame*f.hop - f.lead }

// A frameBlock is a run of frames with the samples that they need. Where a
// frame reaches past an end of the buffers, that is an end of the signal.
type frameBlock struct {
	a, b          kernels.Buffer // the tracks; b is absent if there is one
	start, frames int            // start is the first frame's first sample, counted in a
}

// fill returns o with the block as its input and dst as its output.
func (b frameBlock) fill(o kernels.STFT, dst kernels.Buffer) kernels.STFT {
	o.Dst, o.Src, o.Imag, o.Start, o.Frames = dst, b.a, b.b, b.start, b.frames
	return o
}

// silence stands for an empty signal, which ops do not take.
var silence = kernels.Constant([]float32{0})

// block returns the run of frames that begins at start in the tracks a and b.
func (f framing) block(a, b kernels.Buffer, start, frames int) frameBlock {
	if a.Len() == 0 {
		a, b = silence, silence
	}
	if !f.paired {
		b = kernels.Buffer{}
	}
	return frameBlock{a, b, start, frames}
}

// whole returns all the frames of a signal.
func (f framing) whole(a, b kernels.Buffer) frameBlock {
	return f.block(a, b, -f.lead, f.frames(a.Len()))
}

// A frameJob turns each group of consecutive frames into a row of output.
type frameJob struct {
	dev *kernels.Device
	framing
	group, width int // frames and float32s in a row; the signal's last group may be short
	op           func(dst kernels.Buffer, b frameBlock) kernels.Op
}

// outputLen returns the float32s that the given number of frames turn into.
func (j frameJob) outputLen(frames int) int { return ceilDiv(frames, j.group) * j.width }

// outputFor returns the float32s that a whole signal of inputLen float32s turns into.
func (j frameJob) outputFor(inputLen int) int { return j.outputLen(j.frames(j.samples(inputLen))) }

// blockFrames returns the frames, a whole number of groups, to give the device at a time.
func (j frameJob) blockFrames() int {
	input := j.hop
	if j.paired {
		input *= 2
	}
	return j.group * max(1, j.dev.BlockLen()/(j.group*input+j.width))
}

// margin is the samples that a block takes beyond its frames, at each end. The
// reflection of a frame of even length needs one; four keep the frames aligned
// for a GPU's vector loads.
const margin = 4

// A framer runs a job on a signal that arrives in chunks. It holds only the
// samples that unfinished frames need. The zero framer is ready to use.
type framer struct {
	held tracks // the samples just before the next chunk
	seen int    // samples so far
	next int    // the first frame that is not yet done
	err  error  // the failure that lost part of the signal
}

// push appends to dst the rows that chunk completes. If chunk is the last, that
// is all that remain, and f is then ready for another signal. The job's group,
// width and op may differ from one call to the next.
func (f *framer) push(ctx context.Context, j frameJob, dst []float32, chunk tracks, last bool) ([]float32, error) {
	if last {
		defer func() { *f = framer{held: tracks{f.held[0][:0], f.held[1][:0]}} }()
	}
	if f.err = streamError(ctx, f.err); f.err != nil {
		return dst, f.err
	}
	end := j.frames(f.seen + len(chunk[0]))
	if !last {
		end = f.next + (j.settled(f.seen+len(chunk[0]))-f.next)/j.group*j.group
	}
	out := grow(dst, j.outputLen(end-f.next))
	if end > f.next {
		if f.err = f.run(ctx, j, out[len(dst):], chunk, end); f.err != nil {
			return dst, f.err
		}
	}
	if !last {
		f.hold(chunk, j.start(f.next)-margin)
	}
	return out, nil
}

// run writes the rows of the frames up to end. It reads chunk where it lies,
// but for the blocks that also need held samples.
func (f *framer) run(ctx context.Context, j frameJob, dst []float32, chunk tracks, end int) error {
	size, held := j.blockFrames(), len(f.held[0])
	defer f.join(chunk, held, 0)
	return j.dev.Stream(ctx, func(yield func(kernels.Op) bool) {
		for f.next < end {
			frames := min(size, end-f.next)
			if back := f.seen + margin - j.start(f.next); back > 0 && f.seen > 0 && len(chunk[0]) > 1<<16 {
				// Rather than copy a long chunk, give the rows that need held samples a block of their own.
				frames = min(frames, ceilDiv(ceilDiv(back, j.hop), j.group)*j.group)
			}
			from, to := max(0, j.start(f.next)-margin), min(f.seen+len(chunk[0]), j.start(f.next+frames-1)+j.n+margin)
			src, base := chunk, f.seen
			if from < f.seen {
				f.join(chunk, held, max(0, to-f.seen))
				src, base = f.held, f.seen-held
			}
			var a, b kernels.Buffer
			if a = kernels.Wrap(src[0][from-base : to-base]); j.paired {
				b = kernels.Wrap(src[1][from-base : to-base])
			}
			n := j.outputLen(frames)
			if !yield(j.op(kernels.Wrap(dst[:n]), j.block(a, b, j.start(f.next)-from, frames))) {
				return
			}
			dst, f.next = dst[n:], f.next+frames
		}
	})
}

// join leaves in f.held its first held samples and then the first n of chunk.
func (f *framer) join(chunk tracks, held, n int) {
	for i, x := range chunk {
		f.held[i] = append(f.held[i][:min(held, len(f.held[i]))], x[:min(n, len(x))]...)
	}
}

// hold takes in chunk, and keeps the samples from the given one on.
func (f *framer) hold(chunk tracks, from int) {
	for i, x := range chunk {
		held := f.held[i]
		if stale := len(held) - max(0, f.seen-from); stale > 0 {
			held = held[:copy(held, held[stale:])]
		}
		f.held[i] = append(held, x[min(len(x), max(0, from-f.seen)):]...)
	}
	f.seen += len(chunk[0])
}

// grow returns x with n more values, of any content.
func grow(x []float32, n int) []float32 { return slices.Grow(x, n)[:len(x)+n] }

// A FrameStream computes the frames of a signal that arrives in chunks. However
// the signal is cut, the frames are those of the whole. It is for one goroutine.
type FrameStream struct {
	job    frameJob
	framer framer
	// finish, if not nil, must see all the frames at once, which wait in frames.
	finish func(ctx context.Context, dst, frames []float32) ([]float32, error)
	frames []float32
}

// Push takes the next samples, and appends to dst the frames that they
// complete. A chunk of I/Q samples is a split row. If the device fails or ctx
// is cancelled, the stream returns that error until it has been flushed.
func (s *FrameStream) Push(ctx context.Context, dst, chunk []float32) ([]float32, error) {
	if err := checkSplit("chunk", len(chunk), s.job.paired); err != nil {
		return dst, err
	}
	return s.push(ctx, dst, s.job.split(safeFrom(dst, chunk)), false)
}

// Flush ends the signal and appends its remaining frames to dst. The stream is
// then ready for another signal.
func (s *FrameStream) Flush(ctx context.Context, dst []float32) ([]float32, error) {
	return s.push(ctx, dst, tracks{}, true)
}

func (s *FrameStream) push(ctx context.Context, dst []float32, chunk tracks, last bool) ([]float32, error) {
	if s.finish == nil {
		return s.framer.push(ctx, s.job, dst, chunk, last)
	}
	frames, err := s.framer.push(ctx, s.job, s.frames, chunk, last)
	if s.frames = frames; last {
		s.frames = frames[:0]
	}
	if err != nil || !last {
		return dst, err
	}
	return s.finish(ctx, dst, frames)
}

// samples returns the number of samples in a signal of the given float32s.
func (f framing) samples(floats int) int {
	if f.paired {
		return floats / 2
	}
	return floats
}

// split returns the tracks of a real signal or, if f is paired, of a split row.
func (f framing) split(x []float32) tracks {
	n := f.samples(len(x))
	return tracks{x[:n], x[n:]}
}

// splitBuffer is split for a Buffer. The second track of a real signal is absent.
func (f framing) splitBuffer(x kernels.Buffer) (a, b kernels.Buffer) {
	if !f.paired {
		return x, kernels.Buffer{}
	}
	return x.Slice(0, x.Len()/2), x.Slice(x.Len()/2, x.Len())
}

// forward runs the job on a whole real signal or split row.
func (j frameJob) forward(ctx context.Context, dst, src []float32) error {
	if err := cmp.Or(checkSplit("src", len(src), j.paired), checkSlices(dst, src, j.outputFor(len(src)))); err != nil {
		return err
	}
	var f framer
	_, err := f.push(ctx, j, dst[:0], j.split(src), true)
	return err
}

// forwardOp returns the op that runs the job on a whole real signal or split row.
func (j frameJob) forwardOp(dst, src kernels.Buffer) kernels.Op {
	if err := checkSplit("src", src.Len(), j.paired); err != nil {
		return kernels.Fail(err)
	}
	b := j.whole(j.splitBuffer(src))
	if err := checkLen("dst", dst.Len(), j.outputLen(b.frames)); err != nil {
		return kernels.Fail(err)
	}
	if src.Len() == 0 {
		// The copy does nothing but report a missing or unusable src.
		return kernels.Sequence{kernels.Copy{Dst: kernels.Temp(0), Src: src}, j.op(dst, b)}
	}
	return j.op(dst, b)
}
