package spectral

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/kernels"
)

// PCENConfig describes a [PCEN]. Its zero fields have the defaults of
// librosa.pcen, except that Width and FrameRate must be given.
type PCENConfig struct {
	Width     int     // the values in a frame
	FrameRate float64 // frames a second: the sample rate over the hop

	// FullScale is what an input of 1 stands for; 0 means 1. The other defaults
	// suit the magnitude bands of samples within ±2³¹, so for samples within ±1 it should be 2³¹.
	FullScale    float64
	TimeConstant float64 // of the mean, in seconds; 0 means 0.4
	Gain         float64 // at most 2; 0 means 0.98
	Bias         float64 // 0 means 2, and a negative value none
	Power        float64 // at most 2; 0 means 0.5
	Epsilon      float64 // 0 means 10⁻⁶
}

// A PCEN is a plan for per-channel energy normalisation, which takes the place
// of a logarithm on frames of bands. It evens out loudness and steady noise, and
// keeps onsets. With x a band's value times FullScale, which must not be negative,
// and m that band's running mean, which starts from 1, the result is
//
//	(x/(Epsilon + m)^Gain + Bias)^Power − Bias^Power
//
// Slices and streams are in Go's memory, and the CPU does this little work on them.
type PCEN struct {
	forms
	cfg    PCENConfig
	weight float64 // of the newest frame in the mean
}

// NewPCEN returns a plan that runs on dev, or on the CPU if dev is nil.
func NewPCEN(dev *kernels.Device, cfg PCENConfig) (*PCEN, error) {
	cfg.FullScale, cfg.TimeConstant, cfg.Gain = cmp.Or(cfg.FullScale, 1), cmp.Or(cfg.TimeConstant, 0.4), cmp.Or(cfg.Gain, 0.98)
	cfg.Bias, cfg.Power, cfg.Epsilon = cmp.Or(cfg.Bias, 2), cmp.Or(cfg.Power, 0.5), cmp.Or(cfg.Epsilon, 1e-6)
	within := func(name string, v, most float64) error {
		if !(v >= minRate && v <= most) {
			return fmt.Errorf("spectral: %s is %g; want %g to %g", name, v, minRate, most)
		}
		return nil
	}
	err := cmp.Or(checkWidth(cfg.Width), within("FrameRate", cfg.FrameRate, maxRate), within("FullScale", cfg.FullScale, maxRate),
		within("TimeConstant", cfg.TimeConstant, maxRate), within("Gain", cfg.Gain, 2), within("Power", cfg.Power, 2),
		within("Epsilon", cfg.Epsilon, maxRate))
	if err == nil && !(cfg.Bias < 0) {
		err = within("Bias", cfg.Bias, maxRate)
	}
	if err != nil {
		return nil, err
	}
	frames := cfg.TimeConstant * cfg.FrameRate
	p := &PCEN{cfg: cfg, weight: 2 / (math.Sqrt(1+4*frames*frames) + 1)}
	p.forms = featureForms(dev, cfg.Width, cfg.Width, p.clipsOp)
	p.stream = func() *FrameStream { return &FrameStream{stage: p.newStage(nil)} }
	p.apply = func(ctx context.Context, dev *kernels.Device, dst, src []float32) error {
		_, err := p.newStage(hostOf(dev)).push(ctx, dst[:0], src)
		return err
	}
	return p, nil
}

// Config returns the plan's settings, with the defaults filled in.
func (p *PCEN) Config() PCENConfig { return p.cfg }

// Width returns the number of values in a frame.
func (p *PCEN) Width() int { return p.cfg.Width }

// compress returns the op that turns the means in dst, with Epsilon added, into the result.
func (p *PCEN) compress(dst, src kernels.Buffer) kernels.Op {
	c := p.cfg
	level := func(divisor float64) kernels.Op {
		return kernels.Map{Dst: dst, Expr: "scale * x * pow(m, -gain)", Width: c.Width, Args: []kernels.Arg{
			kernels.RealArg("x", src), kernels.RealArg("m", dst), scalar("scale", c.FullScale/divisor), scalar("gain", c.Gain),
		}}
	}
	args := []kernels.Arg{kernels.RealArg("u", dst), scalar("p", c.Power)}
	if c.Bias < 0 {
		return kernels.Sequence{level(1), kernels.Map{Dst: dst, Expr: "pow(u, p)", Width: c.Width, Args: args}}
	}
	// The series keeps the digits that the subtraction would cancel.
	const root = "size * where(u < 0.02, p*u*(1 + (p-1)/2*u*(1 + (p-2)/3*u)), pow(1+u, p) - 1)"
	args = append(args, scalar("size", math.Pow(c.Bias, c.Power)))
	return kernels.Sequence{level(c.Bias), kernels.Map{Dst: dst, Expr: root, Width: c.Width, Args: args}}
}

func scalar(name string, v float64) kernels.Arg { return kernels.ScalarArg(name, float32(v)) }

// clipsOp finds all the running means at once. Each pass doubles the frames that
// they take in, until that is a whole clip or the rest have no weight.
func (p *PCEN) clipsOp(dst, src kernels.Buffer, frames []int) kernels.Op {
	width, total, longest := p.cfg.Width, sum(frames), slices.Max(frames)
	counting, places := kernels.Temp(longest), kernels.Temp(total) // a frame's place in its clip
	cuts := make([]kernels.Cut, len(frames))
	for i, n := range frames {
		cuts[i] = kernels.Cut{N: n, Len: n}
	}
	means, next := kernels.Temp(src.Len()), kernels.Temp(src.Len())
	ops := kernels.Sequence{
		kernels.Map{Dst: counting, Expr: "col", Width: longest},
		kernels.Gather{Dst: places, Src: counting, Cuts: cuts},
		kernels.Map{Dst: means, Expr: "weight*x + where(place < 1, past, 0)", Width: width, Args: []kernels.Arg{
			kernels.RealArg("x", src), kernels.RowArg("place", places), scalar("weight", p.weight*p.cfg.FullScale), scalar("past", 1-p.weight),
		}},
	}
	for step, decay := 1, 1-p.weight; step < longest && decay > 1e-30; step, decay = 2*step, decay*decay {
		from, to := step*width, total*width
		ops = append(ops,
			kernels.Copy{Dst: next.Slice(0, from), Src: means.Slice(0, from)},
			kernels.Map{Dst: next.Slice(from, to), Expr: "m + where(place < step, 0, decay*earlier)", Width: width, Args: []kernels.Arg{
				kernels.RealArg("m", means.Slice(from, to)), kernels.RealArg("earlier", means.Slice(0, to-from)),
				kernels.RowArg("place", places.Slice(step, total)), scalar("step", float64(step)), scalar("decay", decay),
			}})
		means, next = next, means
	}
	return append(ops,
		kernels.Map{Dst: dst, Expr: "m + epsilon", Width: width, Args: []kernels.Arg{kernels.RealArg("m", means), scalar("epsilon", p.cfg.Epsilon)}},
		p.compress(dst, src))
}

// A pcenStage follows the means frame by frame. They include Epsilon, which
// keeps them from decaying into the slow subnormal numbers.
type pcenStage struct {
	plan  *PCEN
	cpu   *kernels.Device
	means []float64
}

func (p *PCEN) newStage(cpu *kernels.Device) *pcenStage {
	s := &pcenStage{p, cpu, make([]float64, p.cfg.Width)}
	s.reset()
	return s
}

func (s *pcenStage) push(ctx context.Context, dst, frames []float32) ([]float32, error) {
	c, weight := s.plan.cfg, s.plan.weight
	if err := checkFrames("chunk", len(frames), c.Width); err != nil {
		return dst, err
	}
	for piece := range slices.Chunk(frames, max(1, s.cpu.BlockLen()/16/c.Width)*c.Width) {
		dst = grow(dst, len(piece))
		out := dst[len(dst)-len(piece):]
		for at := 0; at < len(piece); at += c.Width {
			x, y := piece[at:][:len(s.means)], out[at:][:len(s.means)]
			for i, m := range s.means {
				m += weight * (c.FullScale*float64(x[i]) + c.Epsilon - m)
				s.means[i], y[i] = m, float32(m)
			}
		}
		if err := s.cpu.Run(ctx, s.plan.compress(kernels.Wrap(out), kernels.Wrap(piece))); err != nil {
			return dst, err
		}
	}
	return dst, nil
}

func (s *pcenStage) drain(_ context.Context, dst []float32) ([]float32, bool, error) {
	return dst, false, nil
}

func (s *pcenStage) reset() {
	for i := range s.means {
		s.means[i] = 1 + s.plan.cfg.Epsilon
	}
}
