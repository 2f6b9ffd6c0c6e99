package spectral

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spectro/spectro/kernels"
)

// GriffinLimConfig describes a [GriffinLim].
type GriffinLimConfig struct {
	// STFT is the transform that gave the magnitudes. Its Scale is ignored.
	STFT STFTConfig
	// Iterations is at most 10000; 0 means 32.
	Iterations int
	// Momentum is at most 1; 0 means 0.99. A negative value means none, which
	// is the original algorithm.
	Momentum float64
	// Seed chooses the random phases to start from. 0 starts from zero phase.
	Seed uint32
}

const maxIterations = 10000

// A GriffinLim is a plan that finds a signal with given STFT magnitudes, by the
// fast Griffin-Lim algorithm as librosa has it. The spectrogram stays on the
// device throughout, which needs room for five times the magnitudes.
type GriffinLim struct {
	cfg  GriffinLimConfig
	stft *STFT
}

// NewGriffinLim returns a plan that runs on dev, or on the CPU if dev is nil.
// If the transform has no inverse, the error is [ErrNotInvertible].
func NewGriffinLim(dev *kernels.Device, cfg GriffinLimConfig) (*GriffinLim, error) {
	cfg.STFT.Scale = ScaleComplex
	cfg.Iterations, cfg.Momentum = cmp.Or(cfg.Iterations, 32), max(0, cmp.Or(cfg.Momentum, 0.99))
	stft, err := NewSTFT(dev, cfg.STFT)
	switch {
	case err != nil:
		return nil, err
	case stft.notInverse != nil:
		return nil, stft.notInverse
	case cfg.Iterations < 1 || cfg.Iterations > maxIterations:
		return nil, fmt.Errorf("spectral: Iterations is %d; want 1 to %d", cfg.Iterations, maxIterations)
	case !(cfg.Momentum <= 1):
		return nil, fmt.Errorf("spectral: Momentum is %g; want at most 1", cfg.Momentum)
	}
	return &GriffinLim{cfg, stft}, nil
}

// Apply fills dst with a signal whose magnitudes, frames × bins, approach src.
// The length of dst is the wanted length, and must have as many frames as src.
func (p *GriffinLim) Apply(dst, src []float32) error {
	return p.ApplyContext(context.Background(), dst, src)
}

// ApplyContext is Apply with a context that can cancel it.
func (p *GriffinLim) ApplyContext(ctx context.Context, dst, src []float32) error {
	if p.stft == nil {
		return errZero
	}
	if err := checkApart(dst, src); err != nil {
		return err
	}
	return p.stft.dev.Run(ctx, p.ApplyOp(kernels.Wrap(dst), kernels.Wrap(src)))
}

// ApplyOp returns Apply as an op on buffers.
func (p *GriffinLim) ApplyOp(dst, src kernels.Buffer) kernels.Op {
	if p.stft == nil {
		return kernels.Fail(errZero)
	}
	stft, bins := p.stft, p.stft.Bins()
	if samples := stft.samples(dst.Len()); src.Len() != stft.Frames(samples)*bins {
		return kernels.Fail(fmt.Errorf("spectral: src holds %d magnitudes; a signal of %d samples has %d frames of %d",
			src.Len(), samples, stft.Frames(samples), bins))
	}
	// spectrum is analysed again into itself, and the next estimate replaces the one before.
	spectrum, other := kernels.Temp(2*src.Len()), kernels.Temp(2*src.Len())
	signal := kernels.Temp(dst.Len())
	ops := kernels.Sequence{kernels.Rephase{Dst: spectrum, Magnitude: src, Bins: bins, Seed: p.cfg.Seed}}
	for i := range p.cfg.Iterations {
		step := kernels.Rephase{Dst: other, Magnitude: src, Src: spectrum, Bins: bins}
		if i > 0 {
			step.Prev, step.Momentum = other, float32(p.cfg.Momentum/(1+p.cfg.Momentum))
		}
		ops = append(ops, stft.InverseOp(signal, spectrum), stft.ForwardOp(spectrum, signal), step)
		spectrum, other = other, spectrum
	}
	return append(ops, stft.InverseOp(dst, spectrum))
}
