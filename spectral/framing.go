package spectral

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/spectro/spectro/kernels"
)

// A framing says where the frames of a signal lie.
type framing struct {
	n, hop     int
	lead, tail int  // samples of padding before and after the signal
	paired     bool // the signal has two tracks
}

// frames returns the number of frames in a signal of the given length.
func (f framing) frames(samples int) int {
	_, frames := f.outputs(int64(samples))
	return int(min(frames, math.MaxInt))
}

func (f framing) outputs(samples int64) (from, to int64) {
	spare := min(samples, math.MaxInt64/2) + int64(f.lead) + int64(f.tail) - int64(f.n)
	if samples < 0 || spare < 0 || f.hop == 0 {
		return 0, 0
	}
	return 0, 1 + spare/int64(f.hop)
}

func (f framing) settled(samples int64) (from, to int64) {
	if samples <= int64(f.lead) { // the first frame's reflection is not complete
		return 0, 0
	}
	return framing{n: f.n, hop: f.hop, lead: f.lead}.outputs(samples)
}

// margin is the samples that a block takes beyond its frames, at each end. The
// reflection of a frame of even length needs one; four keep the frames aligned
// for a GPU's vector loads.
const margin = 4

func (f framing) window(frame int64) (from, to int64) {
	start := frame*int64(f.hop) - int64(f.lead)
	return start - margin, start + int64(f.n) + margin
}

// start returns the first sample of a frame.
func (f framing) start(frame int) int { return frame*f.hop - f.lead }

// A frameBlock is a run of frames with the samples that they need. Where a
// frame reaches past an end of the buffers, that is an end of the signal.
type frameBlock struct {
	a, b            kernels.Buffer // the tracks; b is absent if there is one
	start, frames   int            // start is the first frame's first sample, counted in a
	signals         int            // if above 1, a holds that many of equal length, each with those frames
	lengths, counts []int          // if not nil, a holds signals of these lengths and frames, and frames is 0
}

// signalFrames returns the frames of each signal.
func (b frameBlock) signalFrames() []int {
	if b.counts != nil {
		return b.counts
	}
	return slices.Repeat([]int{b.frames}, max(b.signals, 1))
}

// transform is fill for a block that may have signals of unequal length.
func (b frameBlock) transform(o kernels.STFT, dst kernels.Buffer) kernels.Op {
	if b.counts != nil {
		return kernels.STFTBatch{STFT: b.fill(o, dst), Lengths: b.lengths, Frames: b.counts}
	}
	return b.fill(o, dst)
}

// fill returns o with the block as its input and dst as its output.
func (b frameBlock) fill(o kernels.STFT, dst kernels.Buffer) kernels.STFT {
	o.Dst, o.Src, o.Imag, o.Start, o.Frames, o.Signals = dst, b.a, b.b, b.start, b.frames, b.signals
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
	return frameBlock{a: a, b: b, start: start, frames: frames}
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
	scratch      int // float32s of temporaries for each frame, where they are many
	limits       sampleLimits

	// What a batch must know of op.
	edge      kernels.Edge // what it finds outside the signal
	overrun   int          // samples after a frame that it reads, and multiplies by 0
	takesRows bool         // it takes a block of several signals
}

// outputLen returns the float32s that the given number of frames turn into.
func (j frameJob) outputLen(frames int) int {
	if frames == 0 {
		return 0
	}
	return saturatedProduct(1+(frames-1)/j.group, j.width)
}

// outputFor returns the float32s that a whole signal of inputLen float32s turns into.
func (j frameJob) outputFor(inputLen int) int { return j.outputLen(j.frames(j.samples(inputLen))) }

// blockFrames returns the frames, a whole number of groups, to give the device at a time.
func (j frameJob) blockFrames() int {
	input := j.hop
	if j.paired {
		input *= 2
	}
	return j.group * max(1, j.dev.BlockLen()/(j.group*(input+j.scratch)+j.width))
}

// job returns j in the form that a framer runs.
func (j frameJob) job() job {
	f, op := j.framing, j.op
	return job{
		dev: j.dev, reach: f, paired: j.paired, group: j.group, width: j.width, most: j.blockFrames, limits: j.limits,
		op: func(dst, a, b kernels.Buffer, at, from int64, frames int) kernels.Op {
			return op(dst, f.block(a, b, int(from*int64(f.hop)-int64(f.lead)-at), frames))
		},
	}
}

// check refuses the job of a plan that is a zero value.
func (j frameJob) check() error {
	if j.op == nil {
		return errZero
	}
	return nil
}

func (j frameJob) newStream() *FrameStream {
	if j.op == nil {
		return &FrameStream{}
	}
	return j.job().newStream()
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
	if err := cmp.Or(j.check(), checkSplit("src", len(src), j.paired), checkSlices(dst, src, j.outputFor(len(src)))); err != nil {
		return err
	}
	return j.job().whole(ctx, dst, j.split(src))
}

// forwardOp returns the op that runs the job on a whole real signal or split row.
func (j frameJob) forwardOp(dst, src kernels.Buffer) kernels.Op {
	if err := cmp.Or(j.check(), checkSplit("src", src.Len(), j.paired)); err != nil {
		return kernels.Fail(err)
	}
	b := j.whole(j.splitBuffer(src))
	if err := checkLen("dst", dst.Len(), j.outputLen(b.frames)); err != nil {
		return kernels.Fail(err)
	}
	if b.frames == 0 || src.Err() != nil {
		return idle(dst, src)
	}
	return j.op(dst, b)
}
