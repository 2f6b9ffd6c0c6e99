package fft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/spectro/spectro/kernels"
)

// Forward transforms each row of src into dst, which must hold
// p.OutputLen(len(src)) float32s. Except in a real FFT, dst may be src;
// otherwise src is left as it is. A batch of any size is streamed through the
// device in blocks of rows.
func (p *Plan) Forward(dst, src []float32) error {
	return p.run(context.Background(), forward, dst, src)
}

// Inverse undoes [Plan.Forward], under the same rules. dst must hold
// p.InverseLen(len(src)) float32s.
func (p *Plan) Inverse(dst, src []float32) error {
	return p.run(context.Background(), inverse, dst, src)
}

// ForwardContext is [Plan.Forward], but stops early with the context's error if
// that is cancelled. What dst then holds is unspecified.
func (p *Plan) ForwardContext(ctx context.Context, dst, src []float32) error {
	return p.run(ctx, forward, dst, src)
}

// InverseContext is [Plan.Inverse] with a context, like [Plan.ForwardContext].
func (p *Plan) InverseContext(ctx context.Context, dst, src []float32) error {
	return p.run(ctx, inverse, dst, src)
}

// ForwardOp returns [Plan.Forward] as an op on buffers, to chain with others on
// the device. Bad arguments are reported when the op is run or compiled.
func (p *Plan) ForwardOp(dst, src kernels.Buffer) kernels.Op { return p.op(forward, dst, src) }

// InverseOp returns [Plan.Inverse] as an op, like [Plan.ForwardOp].
func (p *Plan) InverseOp(dst, src kernels.Buffer) kernels.Op { return p.op(inverse, dst, src) }

func (p *Plan) op(dir direction, dst, src kernels.Buffer) kernels.Op {
	// A missing buffer or a bad slice has the wrong length too, so its cause comes first.
	if err := cmp.Or(src.Err(), dst.Err()); err != nil {
		return kernels.Fail(fmt.Errorf("fft: %w", err))
	}
	if err := p.check(dir, dst, src); err != nil {
		return kernels.Fail(err)
	}
	return new(steps).build(p, dir, dst, src)
}

// A call is the state of one transform of slices. Calls are pooled, so that
// repeating one allocates nothing.
type call struct {
	plan     *Plan
	dir      direction
	dst, src []float32
	steps    steps
	blocks   iter.Seq[kernels.Op] // yieldBlocks, bound once
}

var calls = sync.Pool{New: func() any {
	c := new(call)
	c.blocks = c.yieldBlocks
	return c
}}

func (p *Plan) run(ctx context.Context, dir direction, dst, src []float32) error {
	err := p.check(dir, kernels.Wrap(dst), kernels.Wrap(src))
	if err != nil {
		return err
	}
	err = p.stream(ctx, dir, dst, src)
	if err != nil && errors.Is(err, kernels.ErrArenaFull) && p.kind != realKind && len(src) > 0 && &dst[0] != &src[0] {
		// In place, a long row needs half the room.
		copy(dst, src)
		return p.stream(ctx, dir, dst, dst)
	}
	return err
}

func (p *Plan) stream(ctx context.Context, dir direction, dst, src []float32) (err error) {
	c := calls.Get().(*call)
	if len(src) <= p.rowLen[dir] || len(src)+len(dst) <= p.dev.BlockLen() {
		err = p.dev.Run(ctx, c.steps.build(p, dir, kernels.Wrap(dst), kernels.Wrap(src))...)
	} else {
		c.plan, c.dir, c.dst, c.src = p, dir, dst, src
		err = p.dev.Stream(ctx, c.blocks)
		c.plan, c.dst, c.src = nil, nil, nil
	}
	c.steps.reset()
	calls.Put(c)
	return err
}

func (c *call) yieldBlocks(yield func(kernels.Op) bool) {
	p := c.plan
	for dst, src := range p.batches(c.dir, kernels.Wrap(c.dst), kernels.Wrap(c.src), p.blockRows()) {
		c.steps.reset()
		if c.steps.build(p, c.dir, dst, src); !yield(&c.steps.ops) {
			return
		}
	}
}

// batches yields dst and src in parts of at most so many rows. There is always a first.
func (p *Plan) batches(dir direction, dst, src kernels.Buffer, most int) iter.Seq2[kernels.Buffer, kernels.Buffer] {
	return func(yield func(dst, src kernels.Buffer) bool) {
		dstLen, srcLen := p.rowLen[1-dir], p.rowLen[dir]
		rows := src.Len() / srcLen
		for from := 0; from < max(rows, 1); from += most {
			to := min(from+most, rows)
			if !yield(dst.Slice(from*dstLen, to*dstLen), src.Slice(from*srcLen, to*srcLen)) {
				return
			}
		}
	}
}

var errEmptyPlan = errors.New("fft: the Plan is empty; make one with New")

// check validates a call's arguments as wholes, which no op sees once they are cut into parts.
func (p *Plan) check(dir direction, dst, src kernels.Buffer) error {
	if p.empty() {
		return errEmptyPlan
	}
	count := src.Len() / p.srcLen[dir]
	switch {
	case count*p.srcLen[dir] != src.Len():
		return fmt.Errorf("fft: src holds %d float32s; a %s needs a multiple of %d", src.Len(), p.title(), p.srcLen[dir])
	case count*p.srcLen[1-dir] != dst.Len():
		return fmt.Errorf("fft: dst holds %d float32s; a %s makes %d of the %d in src",
			dst.Len(), p.title(), count*p.srcLen[1-dir], src.Len())
	case !dst.Overlaps(src):
		return nil
	case p.kind == realKind:
		return errors.New("fft: dst overlaps src; a real FFT needs them to be separate")
	case dst != src:
		return errors.New("fft: dst partly overlaps src; they must be the same span or separate")
	}
	return nil
}
