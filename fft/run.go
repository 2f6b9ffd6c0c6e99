package fft

import (
	"context"
	"errors"
	"fmt"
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
	rows, err := p.rows(dir, dst, src)
	if err != nil {
		// A missing buffer or a bad slice has the wrong length too, but the
		// device knows the cause and says so first.
		return kernels.Sequence{kernels.Copy{Dst: dst.Slice(0, 0), Src: src.Slice(0, 0)}, kernels.Fail(err)}
	}
	return kernels.Sequence(new(steps).build(p, dir, dst, src, rows))
}

// spareSteps keeps calls on slices from allocating.
var spareSteps = sync.Pool{New: func() any { return new(steps) }}

func (p *Plan) run(ctx context.Context, dir direction, dst, src []float32) error {
	to, from := kernels.Wrap(dst), kernels.Wrap(src)
	rows, err := p.rows(dir, to, from)
	if err != nil {
		return err
	}
	if rows > p.blockRows {
		return p.stream(ctx, dir, dst, src, rows)
	}
	s := spareSteps.Get().(*steps)
	err = p.dev.Run(ctx, s.build(p, dir, to, from, rows)...)
	s.reset()
	spareSteps.Put(s)
	return err
}

func (p *Plan) stream(ctx context.Context, dir direction, dst, src []float32, rows int) error {
	dstLen, srcLen := p.srcLen[1-dir], p.srcLen[dir]
	return p.dev.Stream(ctx, func(yield func(kernels.Op) bool) {
		for from := 0; from < rows; from += p.blockRows {
			to := min(from+p.blockRows, rows)
			if !yield(p.op(dir, kernels.Wrap(dst[from*dstLen:to*dstLen]), kernels.Wrap(src[from*srcLen:to*srcLen]))) {
				return
			}
		}
	})
}

var errEmptyPlan = errors.New("fft: the Plan is empty; make one with New")

// rows checks a call's arguments and counts its rows.
func (p *Plan) rows(dir direction, dst, src kernels.Buffer) (int, error) {
	if p.empty() {
		return 0, errEmptyPlan
	}
	rows := src.Len() / p.srcLen[dir]
	switch {
	case rows*p.srcLen[dir] != src.Len():
		return 0, fmt.Errorf("fft: src holds %d float32s; a %s needs a multiple of %d", src.Len(), p.title(), p.srcLen[dir])
	case rows*p.srcLen[1-dir] != dst.Len():
		return 0, fmt.Errorf("fft: dst holds %d float32s; a %s makes %d of the %d in src",
			dst.Len(), p.title(), rows*p.srcLen[1-dir], src.Len())
	case dst == src || !overlaps(dst, src):
		return rows, nil
	case p.kind == realKind:
		return 0, errors.New("fft: dst overlaps src; a real FFT needs them to be separate")
	}
	return 0, errors.New("fft: dst partly overlaps src; they must be the same span or separate")
}
