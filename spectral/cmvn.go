package spectral

import (
	"context"
	"math"
	"slices"

	"github.com/spectro/spectro/kernels"
)

// CMVNConfig describes a [CMVN].
type CMVNConfig struct {
	Width    int  // the values in a frame
	MeanOnly bool // leaves the variance as it is, as Kaldi's apply-cmvn does by default
}

// A CMVN is a plan for mean and variance normalisation. It brings each column of
// a signal's frames to a mean of 0 and a variance of 1, taken over all of them and
// divided by their number. A column that never changes becomes 0.
//
// A stream gives its frames at the end. Slices and streams are in Go's memory,
// and the CPU does this little work on them.
type CMVN struct {
	forms
	cfg CMVNConfig
}

// NewCMVN returns a plan that runs on dev, or on the CPU if dev is nil.
func NewCMVN(dev *kernels.Device, cfg CMVNConfig) (*CMVN, error) {
	if err := checkWidth(cfg.Width); err != nil {
		return nil, err
	}
	p := &CMVN{cfg: cfg}
	p.forms = featureForms(dev, cfg.Width, cfg.Width, p.clipsOp)
	p.stream = func() *FrameStream {
		return &FrameStream{stage: &secondPass{summary: &moments{cfg: cfg}, width: cfg.Width}}
	}
	p.apply = func(ctx context.Context, dev *kernels.Device, dst, src []float32) error {
		if err := dev.Run(ctx); err != nil { // cancelled, or closed
			return err
		}
		m := moments{cfg: cfg}
		m.observe(src)
		_, err := m.finish(ctx, dst[:0], src)
		return err
	}
	return p, nil
}

// Config returns the plan's settings.
func (p *CMVN) Config() CMVNConfig { return p.cfg }

// Width returns the number of values in a frame.
func (p *CMVN) Width() int { return p.cfg.Width }

// clipsOp first subtracts each clip's first frame. A constant column is then
// exactly 0, where the rounding of its mean would be scaled up to ±1.
func (p *CMVN) clipsOp(dst, src kernels.Buffer, frames []int) kernels.Op {
	width := p.cfg.Width
	counts := make([]float32, len(frames))
	for i, n := range frames {
		counts[i] = float32(n)
	}
	ofClips, ofFrames := kernels.Temp(len(frames)*width), kernels.Temp(src.Len())
	// with sets dst from x and from y, its clip's row of ofClips.
	with := func(x kernels.Buffer, expr string) kernels.Op {
		args := []kernels.Arg{kernels.RealArg("x", x), kernels.RealArg("y", ofFrames)}
		return kernels.Sequence{repeatForClips(ofFrames, ofClips, frames), kernels.Map{Dst: dst, Expr: expr, Width: width, Args: args}}
	}
	mean := func(x kernels.Buffer) kernels.Op {
		args := []kernels.Arg{kernels.RealArg("sum", ofClips), kernels.RowArg("count", kernels.Wrap(counts))}
		return kernels.Sequence{poolClips(ofClips, x, frames, false), kernels.Map{Dst: ofClips, Expr: "sum / count", Width: width, Args: args}}
	}
	ops := kernels.Sequence{
		kernels.Gather{Dst: ofClips, Src: src, Cuts: cutsOf(frames, 0, slices.Repeat([]int{1}, len(frames))), Width: width},
		with(src, "x - y"), mean(dst), with(dst, "x - y"),
	}
	if p.cfg.MeanOnly {
		return ops
	}
	return append(ops,
		kernels.Map{Dst: ofFrames, Expr: "x * x", Width: width, Args: []kernels.Arg{kernels.RealArg("x", dst)}},
		mean(ofFrames), with(dst, "where(y == 0, 0, x / sqrt(y))"))
}

// moments is the summary that CMVN needs: the sums, for each column, of its
// distances from the first frame and of their squares.
type moments struct {
	cfg                  CMVNConfig
	first, sums, squares []float64
	count                float64
}

func (m *moments) reset() { *m = moments{cfg: m.cfg} }

func (m *moments) observe(frames []float32) {
	for frame := range slices.Chunk(frames, m.cfg.Width) {
		if m.count == 0 {
			for _, v := range frame {
				m.first = append(m.first, float64(v))
			}
			m.sums, m.squares = make([]float64, len(frame)), make([]float64, len(frame))
		}
		for i, v := range frame {
			d := float64(v) - m.first[i]
			m.sums[i] += d
			m.squares[i] += d * d
		}
		m.count++
	}
}

func (m *moments) finish(_ context.Context, dst, frames []float32) ([]float32, error) {
	means, gains := make([]float64, len(m.sums)), make([]float64, len(m.sums))
	for i, sum := range m.sums {
		means[i], gains[i] = m.first[i]+sum/m.count, 1
		if variance := (m.squares[i] - sum*sum/m.count) / m.count; variance > 0 && !m.cfg.MeanOnly {
			gains[i] = 1 / math.Sqrt(variance)
		}
	}
	dst = slices.Grow(dst, len(frames))
	for frame := range slices.Chunk(frames, m.cfg.Width) {
		for i, v := range frame {
			dst = append(dst, float32((float64(v)-means[i])*gains[i]))
		}
	}
	return dst, nil
}
