package spectral

import (
	"context"
	"fmt"

	"github.com/spectro/spectro/kernels"
)

// AnalyticConfig describes an [Analytic].
type AnalyticConfig struct {
	N        int  // the samples in a signal, from 1 to 2²⁶
	Envelope bool // give the analytic signal's magnitude
}

// An Analytic is a plan that turns each row of N reals into its analytic
// signal, as scipy.signal.hilbert does: a split row whose real part is the
// input, and which has no negative frequencies. With Envelope it gives that
// row's N magnitudes. Each output depends on the whole row, taken as periodic,
// so there is no stream.
type Analytic struct {
	cfg AnalyticConfig
	job frameJob
}

// NewAnalytic returns a plan that runs on dev, or on the CPU if dev is nil.
func NewAnalytic(dev *kernels.Device, cfg AnalyticConfig) (*Analytic, error) {
	if cfg.N < 1 || cfg.N > kernels.MaxFFT {
		return nil, fmt.Errorf("spectral: N is %d; want the signal's length, 1 to %d", cfg.N, kernels.MaxFFT)
	}
	job := frameJob{dev: dev, framing: framing{n: cfg.N, hop: cfg.N}, group: 1, width: 2 * cfg.N}
	if cfg.Envelope {
		job.width = cfg.N
	}
	job.op = func(dst kernels.Buffer, b frameBlock) kernels.Op {
		return kernels.Analytic{Dst: dst, Src: b.a.Slice(b.start, b.start+b.frames*cfg.N), N: cfg.N, Envelope: cfg.Envelope}
	}
	return &Analytic{cfg, job}, nil
}

// OutputLen returns the float32s in the result for inputLen samples.
func (p *Analytic) OutputLen(inputLen int) int { return p.job.outputFor(inputLen) }

// Apply writes the result for each row of src to dst, which must hold
// OutputLen(len(src)) values and must not overlap src.
func (p *Analytic) Apply(dst, src []float32) error {
	return p.ApplyContext(context.Background(), dst, src)
}

// ApplyContext is Apply with a context that can cancel it.
func (p *Analytic) ApplyContext(ctx context.Context, dst, src []float32) error {
	if err := p.checkRows(len(src)); err != nil {
		return err
	}
	return p.job.forward(ctx, dst, src)
}

// ApplyOp returns Apply as an op on buffers.
func (p *Analytic) ApplyOp(dst, src kernels.Buffer) kernels.Op {
	if err := p.checkRows(src.Len()); err != nil {
		return kernels.Fail(err)
	}
	return p.job.forwardOp(dst, src)
}

func (p *Analytic) checkRows(n int) error {
	if p.cfg.N == 0 {
		return errZero
	}
	if n%p.cfg.N != 0 {
		return fmt.Errorf("spectral: src holds %d samples; want whole rows of N, %d", n, p.cfg.N)
	}
	return nil
}
