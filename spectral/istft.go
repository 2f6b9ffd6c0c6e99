package spectral

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spectro/spectro/kernels"
)

// ErrNotInvertible means that a window and hop leave samples that no frame records.
var ErrNotInvertible = errors.New("the window and hop cannot be inverted")

// leastCoverage is the least that the squared windows over a sample may sum to,
// as a share of the most. The inverse then magnifies float32's rounding by at
// most 1000.
const leastCoverage = 1e-6

// covers reports whether windows that are hop apart leave no sample out.
func covers(window []float64, hop int) bool {
	if hop > len(window) {
		return false
	}
	sums := make([]float64, hop)
	for part := range slices.Chunk(window, hop) {
		for i, w := range part {
			sums[i] += w * w
		}
	}
	return slices.Min(sums) >= leastCoverage*slices.Max(sums)
}

func checkInverse(cfg STFTConfig, window []float64) error {
	if cfg.Scale != ScaleComplex {
		return fmt.Errorf("spectral: a plan with the %v scale has no inverse; use ScaleComplex, or GriffinLim for magnitudes", cfg.Scale)
	}
	if cfg.Detrend != DetrendNone {
		return fmt.Errorf("spectral: %w: Detrend has removed part of each frame", ErrNotInvertible)
	}
	if covers(window, cfg.Hop) {
		return nil
	}
	hop := max(1, len(window)/2)
	for !covers(window, hop) {
		hop /= 2
	}
	return fmt.Errorf("spectral: %w: with a hop of %d, %v windows of length %d leave gaps; use a smaller hop, such as %d",
		ErrNotInvertible, cfg.Hop, cfg.Window, len(window), hop)
}

// Inverse fills dst with the signal whose transform is closest to the frames in
// src. The length of dst is the wanted length; samples that no window reaches
// are 0. It must not overlap src, and for I/Q it is a split row.
//
// The plan's scale must be [ScaleComplex]. If its windows leave gaps between
// them, the error is [ErrNotInvertible].
func (p *STFT) Inverse(dst, src []float32) error {
	return p.InverseContext(context.Background(), dst, src)
}

// InverseContext is Inverse with a context that can cancel it.
func (p *STFT) InverseContext(ctx context.Context, dst, src []float32) error {
	if err := p.checkInverseLens(len(dst), len(src)); err != nil {
		return err
	}
	if err := checkApart(dst, src); err != nil {
		return err
	}
	return p.synthesize(ctx, p.split(dst), src, -p.lead)
}

// InverseOp returns Inverse as an op on buffers.
func (p *STFT) InverseOp(dst, src kernels.Buffer) kernels.Op {
	if err := p.checkInverseLens(dst.Len(), src.Len()); err != nil {
		return kernels.Fail(err)
	}
	if dst.Len() == 0 {
		return idle(dst, src)
	}
	re, im := p.splitBuffer(dst)
	return p.inverseKernel(re, im, src, -p.lead)
}

func (p *STFT) checkInverseLens(dstLen, srcLen int) error {
	switch {
	case p.op == nil:
		return errZero
	case p.notInverse != nil:
		return p.notInverse
	case srcLen%p.width != 0 || srcLen == 0 && dstLen > 0:
		return fmt.Errorf("spectral: src holds %d float32s; want one or more whole frames of %d", srcLen, p.width)
	}
	return checkSplit("dst", dstLen, p.paired)
}

func (p *STFT) inverseKernel(re, im, src kernels.Buffer, start int) kernels.Op {
	return kernels.ISTFT{Dst: re, Imag: im, Src: src, Window: p.template.Window, N: p.n, Hop: p.hop, Start: start}
}

// firstFrameOver returns the first frame that reaches a sample, which is
// counted from the start of frame 0.
func (p *STFT) firstFrameOver(sample int) int { return max(0, sample-p.n+p.hop) / p.hop }

// synthesize fills dst, in blocks, from frames of which the first begins at its sample start.
func (p *STFT) synthesize(ctx context.Context, dst tracks, src []float32, start int) error {
	frames := len(src) / p.width
	reached := 0
	if frames > 0 {
		reached = max(0, min(len(dst[0]), start+(frames-1)*p.hop+p.n))
	}
	for _, x := range dst {
		clear(x[min(reached, len(x)):])
	}
	size := max(p.n, p.blockFrames()*p.hop)
	return p.dev.Stream(ctx, func(yield func(kernels.Op) bool) {
		for from := 0; from < reached; from += size {
			to := min(from+size, reached)
			first, end := p.firstFrameOver(from-start), min(frames, ceilDiv(to-start, p.hop))
			var im kernels.Buffer
			if p.paired {
				im = kernels.Wrap(dst[1][from:to])
			}
			spectra := kernels.Wrap(src[first*p.width : end*p.width])
			if !yield(p.inverseKernel(kernels.Wrap(dst[0][from:to]), im, spectra, start+first*p.hop-from)) {
				return
			}
		}
	})
}

// An InverseStream rebuilds a signal from frames that arrive in chunks. However
// they are cut, the signal is that of [STFT.Inverse]. It is for one goroutine.
type InverseStream struct {
	plan  *STFT
	held  []float32 // the frames that reach unfinished samples; the last may be incomplete
	first int       // the index of the first of them
	done  int       // samples so far
	err   error
}

// NewInverseStream returns Inverse as a stream. If the plan has no inverse,
// the stream's methods say why.
func (p *STFT) NewInverseStream() *InverseStream {
	if p.check() != nil {
		return &InverseStream{}
	}
	return &InverseStream{plan: p, err: p.notInverse}
}

// Push takes the next values of the frames, and appends to dst the samples that
// they complete; for I/Q, each call appends a split row. If the device fails or
// ctx is cancelled, the stream returns that error until it has been flushed.
func (s *InverseStream) Push(ctx context.Context, dst, chunk []float32) ([]float32, error) {
	if s.plan == nil {
		return dst, errZero
	}
	if s.err = streamError(ctx, s.err); s.err != nil {
		return dst, s.err
	}
	p := s.plan
	s.held = append(s.held, chunk...)
	frames := s.first + len(s.held)/p.width
	// Stop where the next frame begins, or sooner if a signal with this many frames could be shorter.
	end := min(p.start(frames), (frames-1)*p.hop)
	if end <= s.done {
		return dst, nil
	}
	if dst, s.err = s.emit(ctx, dst, end); s.err != nil {
		return dst, s.err
	}
	stale := p.firstFrameOver(end+p.lead) - s.first
	s.held, s.first, s.done = s.held[:copy(s.held, s.held[stale*p.width:])], s.first+stale, end
	return dst, nil
}

// Flush appends to dst the rest of a signal that is to have the given number
// of samples in all. The stream is then ready for another signal.
func (s *InverseStream) Flush(ctx context.Context, dst []float32, samples int) ([]float32, error) {
	p := s.plan
	if p == nil {
		return dst, errZero
	}
	defer func() { *s = InverseStream{plan: p, held: s.held[:0], err: p.notInverse} }()
	// The zeros after the last frame are allocated here, so their number is bounded.
	most := p.start(s.first+len(s.held)/p.width) + p.n + kernels.MaxFFT
	switch {
	case s.err != nil:
		return dst, s.err
	case len(s.held)%p.width != 0:
		return dst, fmt.Errorf("spectral: the last frame has %d float32s; want %d", len(s.held)%p.width, p.width)
	case samples < s.done || samples > most:
		return dst, fmt.Errorf("spectral: the wanted length is %d; after these frames it can be %d to %d", samples, s.done, most)
	}
	return s.emit(ctx, dst, samples)
}

// emit appends the samples from s.done to end.
func (s *InverseStream) emit(ctx context.Context, dst []float32, end int) ([]float32, error) {
	p := s.plan
	n := end - s.done
	if p.paired {
		n *= 2
	}
	out := grow(dst, n)
	whole := s.held[:len(s.held)/p.width*p.width]
	if err := p.synthesize(ctx, p.split(out[len(dst):]), whole, p.start(s.first)-s.done); err != nil {
		return dst, err
	}
	return out, nil
}
