package spectral

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"

	"github.com/spectro/spectro/kernels"
)

// ErrOneSegment is the warning that a coherence comes from a single segment.
var ErrOneSegment = errors.New("coherence from one segment is 1 whatever the signals")

// A CrossSpectrum holds the averaged spectra of a system's input x and output
// y, a value for each bin.
type CrossSpectrum struct {
	XX, YY   []float64    // the power spectra of x and y
	XY       []complex128 // the mean of conj(X)·Y, as scipy.signal.csd(x, y) gives it
	Segments int          // how many were averaged

	// An [AlignedStream] sets Delay to the samples by which y is late, or 0 if the
	// signals do not show that, and Shift to those by which it moved y's segments.
	Delay float64
	Shift int
}

// H1 returns the transfer function XY/XX, which noise in the output does not
// bias. It is 0 where x has no power.
func (c *CrossSpectrum) H1() []complex128 {
	h := make([]complex128, c.bins())
	for k := range h {
		if c.XX[k] != 0 {
			h[k] = c.XY[k] / complex(c.XX[k], 0)
		}
	}
	return h
}

// H2 returns the transfer function YY/conj(XY), which noise in the input does
// not bias. It is 0 where XY is.
func (c *CrossSpectrum) H2() []complex128 {
	h := make([]complex128, c.bins())
	for k := range h {
		if c.XY[k] != 0 {
			h[k] = complex(c.YY[k], 0) / cmplx.Conj(c.XY[k])
		}
	}
	return h
}

// Coherence returns |XY|²/(XX·YY), the share of the output's power that a
// linear system explains. It is 0 where either signal has no power. If only one
// segment was averaged, it returns the values and [ErrOneSegment].
func (c *CrossSpectrum) Coherence() ([]float64, error) {
	coherence := make([]float64, c.bins())
	for k := range coherence {
		if xy, power := cmplx.Abs(c.XY[k]), c.XX[k]*c.YY[k]; power != 0 {
			coherence[k] = min(1, xy*xy/power)
		}
	}
	if c.Segments == 1 {
		return coherence, fmt.Errorf("spectral: %w; use longer signals or a shorter segment", ErrOneSegment)
	}
	return coherence, nil
}

func (c *CrossSpectrum) bins() int { return min(len(c.XX), len(c.YY), len(c.XY)) }

// A Cross is a plan that estimates the [CrossSpectrum] of two real signals of
// equal length by Welch's method. Signals shorter than one segment give
// [ErrTooShort].
type Cross struct {
	segments
	mean meanJob
}

// NewCross returns a plan that runs on dev, or on the CPU if dev is nil.
func NewCross(dev *kernels.Device, cfg WelchConfig) (*Cross, error) {
	if cfg.IQ {
		return nil, errors.New("spectral: IQ is set; a cross spectrum takes real signals")
	}
	if cfg.Max {
		return nil, errors.New("spectral: Max is set; a cross spectrum is a mean")
	}
	s, err := newSegments(cfg)
	if err != nil {
		return nil, err
	}
	// Each of a product's two factors carries the root of the gain.
	o := &s.template
	o.Output = kernels.OutputComplex
	o.Gain, o.EdgeGain = float32(math.Sqrt(float64(o.Gain))), float32(math.Sqrt(float64(o.EdgeGain)))
	p := &Cross{segments: s}
	p.mean = newMeanJob(dev, s.framing(true), 4*s.Bins(), p.sumOp)
	p.mean.cross = true
	return p, nil
}

// sumOp takes each group in pieces, so that the spectra in hand stay within a block.
func (p *Cross) sumOp(dst kernels.Buffer, b frameBlock, group int, scale float32) kernels.Op {
	bins, width := p.Bins(), p.mean.width
	piece := max(1, p.mean.dev.BlockLen()/width)
	var ops kernels.Sequence
	for row := range ceilDiv(b.frames, group) {
		first, end := row*group, min((row+1)*group, b.frames)
		pieces := ceilDiv(end-first, piece)
		sums := kernels.Temp(pieces * width)
		for i := range pieces {
			start, frames := b.start+(first+i*piece)*p.cfg.Hop, min(piece, end-first-i*piece)
			x, y := kernels.Temp(frames*2*bins), kernels.Temp(frames*2*bins)
			ops = append(ops,
				frameBlock{a: b.a, start: start, frames: frames}.fill(p.template, x),
				frameBlock{a: b.b, start: start, frames: frames}.fill(p.template, y),
				kernels.CrossPower{Dst: sums.Slice(i*width, (i+1)*width), X: x, Y: y, Bins: bins})
		}
		ops = append(ops, kernels.Pool{Dst: dst.Slice(row*width, (row+1)*width), Src: sums, Width: width, Group: pieces, Scale: scale})
	}
	return ops
}

func checkPair(x, y int) error {
	if x != y {
		return fmt.Errorf("spectral: x has %d samples and y has %d; want equal lengths", x, y)
	}
	return nil
}

// OutputLen returns the float32s that ApplyOp writes, which is 4·Bins for any input.
func (p *Cross) OutputLen(int) int { return p.mean.width }

// Apply sets dst to the spectra of x and y.
func (p *Cross) Apply(dst *CrossSpectrum, x, y []float32) error {
	return p.ApplyContext(context.Background(), dst, x, y)
}

// ApplyContext is Apply with a context that can cancel it.
func (p *Cross) ApplyContext(ctx context.Context, dst *CrossSpectrum, x, y []float32) error {
	if err := checkPair(len(x), len(y)); err != nil {
		return err
	}
	return p.NewStream().finish(ctx, dst, tracks{x, y})
}

// ApplyOp returns Apply as an op on buffers. It writes four rows of Bins
// values: XX, YY, and the real and imaginary parts of XY.
func (p *Cross) ApplyOp(dst, x, y kernels.Buffer) kernels.Op {
	if err := checkPair(x.Len(), y.Len()); err != nil {
		return kernels.Fail(err)
	}
	return p.mean.meanOp(dst, x, y)
}

// A CrossStream estimates the spectra of two signals that arrive in chunks, in
// constant memory. It is for one goroutine.
type CrossStream struct{ mean runningMean }

// NewStream returns Apply as a stream.
func (p *Cross) NewStream() *CrossStream { return &CrossStream{runningMean{meanJob: p.mean}} }

// Push takes the next samples, as many of x as of y. If the device fails or ctx
// is cancelled, the stream returns that error until it has been flushed.
func (s *CrossStream) Push(ctx context.Context, x, y []float32) error {
	if err := checkPair(len(x), len(y)); err != nil {
		return err
	}
	return s.mean.add(ctx, tracks{x, y})
}

// Flush ends the signals and sets dst to their spectra. The stream is then
// ready for another pair.
func (s *CrossStream) Flush(ctx context.Context, dst *CrossSpectrum) error {
	return s.finish(ctx, dst, tracks{})
}

func (s *CrossStream) finish(ctx context.Context, dst *CrossSpectrum, last tracks) error {
	if dst == nil {
		return errors.New("spectral: dst is nil; want a CrossSpectrum to fill")
	}
	mean, segments, err := s.mean.finish(ctx, last)
	if err != nil {
		return err
	}
	n := len(mean) / 4
	*dst = CrossSpectrum{XX: mean[:n:n], YY: mean[n : 2*n : 2*n], XY: make([]complex128, n), Segments: segments}
	for k := range dst.XY {
		dst.XY[k] = complex(mean[2*n+k], mean[3*n+k])
	}
	return nil
}
