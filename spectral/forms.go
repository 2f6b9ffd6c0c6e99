package spectral

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/spectro/spectro/kernels"
)

// forms is one operation on slices, on buffers, on batches and as a stream. The
// plans that embed it share its methods, which check the arguments.
type forms struct {
	dev       *kernels.Device
	outputLen func(inputLen int) int
	checkLen  func(inputLen int) error // nil if any length will do
	// footprint bounds the float32s that a clip takes in a batch, padded and with its result.
	footprint func(inputLen int) int

	apply   func(ctx context.Context, dev *kernels.Device, dst, src []float32) error
	op      func(dst, src kernels.Buffer) kernels.Op
	batchOp func(dst, src kernels.Buffer, lengths []int) kernels.Op
	stream  func() *FrameStream
	limits  sampleLimits
}

func (p *forms) checkInput(inputLen int) error {
	switch {
	case p.apply == nil:
		return errZero
	case p.checkLen != nil:
		return p.checkLen(inputLen)
	}
	return nil
}

// OutputLen returns the float32s in the result for inputLen float32s.
func (p *forms) OutputLen(inputLen int) int {
	if p.outputLen == nil || inputLen < 0 {
		return 0
	}
	return p.outputLen(inputLen)
}

// Apply writes the result for src to dst, which must hold OutputLen(len(src))
// values and must not overlap src.
func (p *forms) Apply(dst, src []float32) error {
	return p.ApplyContext(context.Background(), dst, src)
}

// ApplyContext is Apply with a context that can cancel it.
func (p *forms) ApplyContext(ctx context.Context, dst, src []float32) error {
	if err := cmp.Or(p.checkInput(len(src)), checkSlices(dst, src, p.OutputLen(len(src)))); err != nil {
		return err
	}
	return p.apply(ctx, p.dev, dst, src)
}

// ApplyOp returns Apply as an op on buffers.
func (p *forms) ApplyOp(dst, src kernels.Buffer) kernels.Op {
	if err := cmp.Or(p.checkInput(src.Len()), checkLen("dst", dst.Len(), p.OutputLen(src.Len()))); err != nil {
		return kernels.Fail(err)
	}
	return p.op(dst, src)
}

// NewStream returns Apply as a stream.
func (p *forms) NewStream() *FrameStream {
	if p.stream == nil {
		return &FrameStream{}
	}
	return p.stream()
}

// forms returns the job as a plan's operation.
func (j frameJob) forms() forms {
	if j.op == nil {
		return forms{}
	}
	return forms{
		dev: j.dev, outputLen: j.outputFor, op: j.forwardOp, batchOp: j.batchOp, stream: j.newStream, limits: j.limits,
		checkLen: func(n int) error { return checkSplit("src", n, j.paired) },
		footprint: func(n int) int {
			n += 2 * (j.n + j.overrun + j.hop)
			return n + min(saturatedProduct(j.frames(n), j.width+j.scratch), math.MaxInt/2)
		},
		apply: func(ctx context.Context, dev *kernels.Device, dst, src []float32) error {
			j := j
			j.dev = dev
			return j.job().whole(ctx, dst, j.split(src))
		},
	}
}

// featureForms returns the forms of an operation on frames of features, whose
// op on one signal is that on a batch of one.
func featureForms(dev *kernels.Device, width, outputWidth int, op func(dst, src kernels.Buffer, frames []int) kernels.Op) forms {
	return forms{
		dev:       dev,
		outputLen: func(n int) int { return saturatedProduct(n/width, outputWidth) },
		checkLen:  func(n int) error { return checkFrames("src", n, width) },
		footprint: func(n int) int { return 4 * (n/width + poolGroup) * outputWidth },
		op: func(dst, src kernels.Buffer) kernels.Op {
			if src.Len() == 0 {
				return idle(dst, src)
			}
			return op(dst, src, []int{src.Len() / width})
		},
		batchOp: func(dst, src kernels.Buffer, lengths []int) kernels.Op {
			return op(dst, src, mapInts(lengths, func(n int) int { return n / width }))
		},
	}
}

// maxWidth is the most values in a frame of features.
const maxWidth = 1 << 24

func checkWidth(width int) error {
	if width < 1 || width > maxWidth {
		return fmt.Errorf("spectral: Width is %d; want the values in a frame, 1 to %d", width, maxWidth)
	}
	return nil
}

// hostOf returns dev if it is a CPU, and otherwise the default one.
func hostOf(dev *kernels.Device) *kernels.Device {
	if dev.Info().Backend == kernels.CPU {
		return dev
	}
	return nil
}
