package spectral

import (
	"context"
	"slices"

	"github.com/spectro/spectro/kernels"
)

// NewMirroredStream is NewStream for a signal that is mirrored about its first and
// last sample, as a [FIR] has it. The ends then do not act as steps, so an offset
// does not ring. Only the outputs within half a filter of an end differ.
func (p *Resampler) NewMirroredStream() *FrameStream {
	if p.check() != nil || p.up == p.down {
		return p.NewStream()
	}
	margin := p.taps / 2
	return &FrameStream{stage: &mirrorStage{job: filterJob(p.dev, withMargins{p, int64(margin)}, 1), margin: margin}}
}

// withMargins is a Resampler whose signal comes with half a filter more at each end.
type withMargins struct {
	*Resampler
	margin int64
}

func (f withMargins) outputs(n int64) (from, to int64) { return f.Resampler.outputs(n - 2*f.margin) }

func (f withMargins) settled(n int64) (from, to int64) { return f.outputs(n) }

func (f withMargins) window(output int64) (from, to int64) {
	from, to = f.Resampler.window(output)
	return from + f.margin, to + f.margin
}

func (f withMargins) part(dst, src kernels.Buffer, at, from int64) kernels.Op {
	return f.Resampler.part(dst, src, at-f.margin, from)
}

// A mirrorStage gives its job the signal with a mirrored margin at each end.
type mirrorStage struct {
	job    job
	margin int
	framer framer
	near   []float32 // the latest samples: until the framer has started, all of them
}

func (s *mirrorStage) push(ctx context.Context, dst, chunk []float32) ([]float32, error) {
	if s.framer.seen > 0 {
		s.near = appendLast(s.near, chunk, s.margin+1)
		return s.framer.push(ctx, s.job, dst, tracks{chunk}, false)
	}
	if s.near = append(s.near, chunk...); len(s.near) <= s.margin {
		return dst, nil
	}
	chunk, s.near = s.led(), appendLast(nil, s.near, s.margin+1)
	return s.framer.push(ctx, s.job, dst, tracks{chunk}, false)
}

// led returns the start of the signal after its margin.
func (s *mirrorStage) led() []float32 {
	return slices.Concat(mirrored(s.near, -s.margin, s.margin), s.near)
}

func (s *mirrorStage) drain(ctx context.Context, dst []float32) ([]float32, bool, error) {
	if len(s.near) == 0 {
		return dst, false, nil
	}
	near := s.near[max(0, len(s.near)-s.margin-1):]
	rest := mirrored(near, len(near), s.margin)
	if s.framer.seen == 0 {
		rest = append(s.led(), rest...)
	}
	dst, err := s.framer.push(ctx, s.job, dst, tracks{rest}, true)
	return dst, false, err
}

func (s *mirrorStage) reset() {
	s.framer.reset()
	s.near = nil
}
