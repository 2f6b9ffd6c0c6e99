package spectral

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/spectro/spectro/kernels"
)

// Convolver2DConfig describes a [Convolver2D]. Mode, Correlate, Complex and
// Filters are as in [ConvolverConfig], and the mode holds along both axes.
type Convolver2DConfig struct {
	Height, Width int // the rows of each input array, and the points in a row
	FilterWidth   int // the taps in each row of a filter

	Mode      Mode
	Correlate bool
	Complex   bool
	Filters   int
}

// A Convolver2D is a plan that convolves two-dimensional arrays, as
// scipy.signal.convolve and correlate do. Arrays and filters are rows one after
// another, which are split rows if they are complex. The result is
// arrays × filters × height × width. An array must fit on the device whole, and
// a value that is not finite may spoil all of its result.
//
// Rows are padded until the filter cannot reach from one into the next, and the
// array is then convolved as one long row.
type Convolver2D struct {
	dev            *kernels.Device
	down, across   axis
	height, width  int
	pitch          int // the length of a padded row
	filters, parts int
	filter, unit   *kernels.Filter // unit is the one tap that pads and crops rows
}

// NewConvolver2D returns a plan that runs on dev, or on the CPU if dev is nil.
// It copies taps. A filter's height times the width of the full result may be
// at most [kernels.MaxTaps].
func NewConvolver2D(dev *kernels.Device, taps []float32, cfg Convolver2DConfig) (*Convolver2D, error) {
	p := &Convolver2D{dev: dev, height: cfg.Height, width: cfg.Width, filters: cmp.Or(cfg.Filters, 1), parts: partsOf(cfg.Complex)}
	m, err := tapsPerFilter(taps, p.filters, p.parts)
	if err != nil {
		return nil, err
	}
	if cfg.FilterWidth < 1 || m%cfg.FilterWidth != 0 {
		return nil, fmt.Errorf("spectral: FilterWidth is %d; want it to divide a filter's %d taps into whole rows", cfg.FilterWidth, m)
	}
	p.down, p.across = newAxis(cfg.Mode, m/cfg.FilterWidth, 0, cfg.Correlate), newAxis(cfg.Mode, cfg.FilterWidth, 0, cfg.Correlate)
	if err := cmp.Or(cfg.Mode.check(), p.checkShape(), p.down.checkPeriod(p.height), p.across.checkPeriod(p.width)); err != nil {
		return nil, err
	}

	p.pitch = p.width + p.across.taps - 1
	long := (p.down.taps-1)*p.pitch + p.across.taps
	padded := make([]float32, p.filters*p.parts*long)
	for i := range len(taps) / p.across.taps {
		filter, row, part := i/p.parts/p.down.taps, i/p.parts%p.down.taps, i%p.parts
		copy(padded[(filter*p.parts+part)*long+row*p.pitch:], taps[i*p.across.taps:][:p.across.taps])
	}
	if p.filter, err = newKernelFilter(padded, long, cfg.Complex, cfg.Correlate); err != nil {
		return nil, err
	}
	if p.unit, err = kernels.NewFilter([]float32{1}, 1); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Convolver2D) checkShape() error {
	h, w, fh, fw := float64(p.height), float64(p.width), float64(p.down.taps), float64(p.across.taps)
	switch {
	case h < 1 || w < 1:
		return fmt.Errorf("spectral: Height is %d and Width is %d; want each at least 1", p.height, p.width)
	case fh*(w+fw-1) > kernels.MaxTaps:
		return fmt.Errorf("spectral: a filter of %.0f rows over a result %.0f wide is past the limit of %d values", fh, w+fw-1, kernels.MaxTaps)
	case (h+fh)*(w+fw) > math.MaxInt32:
		return fmt.Errorf("spectral: an array of %d × %d with its padding is past the limit of %d values", p.height, p.width, math.MaxInt32)
	case p.down.mode == ModeValid && (h-fh)*(w-fw) < 0:
		return fmt.Errorf("spectral: valid mode needs the array (%d × %d) or the filter (%.0f × %.0f) to be at least as large as the other along both axes", p.height, p.width, fh, fw)
	}
	return nil
}

// OutputShape returns the rows of each result, and the points in a row.
func (p *Convolver2D) OutputShape() (height, width int) {
	_, height = p.down.span(p.height)
	_, width = p.across.span(p.width)
	return height, width
}

func (p *Convolver2D) arrayLen() int { return p.parts * p.height * p.width }

// OutputLen returns the float32s in the result for inputLen float32s.
func (p *Convolver2D) OutputLen(inputLen int) int {
	if p.filter == nil {
		return 0
	}
	height, width := p.OutputShape()
	return saturatedProduct(saturatedProduct(max(inputLen, 0)/p.arrayLen(), p.filters*p.parts), height*width)
}

func (p *Convolver2D) checkInput(inputLen int) error {
	if p.filter == nil {
		return errZero
	}
	if inputLen%p.arrayLen() != 0 {
		return fmt.Errorf("spectral: src holds %d float32s; want whole arrays of %d", inputLen, p.arrayLen())
	}
	return nil
}

// Apply convolves each array of src into dst, which must hold
// OutputLen(len(src)) values and must not overlap src.
func (p *Convolver2D) Apply(dst, src []float32) error {
	return p.ApplyContext(context.Background(), dst, src)
}

// ApplyContext is Apply with a context that can cancel it.
func (p *Convolver2D) ApplyContext(ctx context.Context, dst, src []float32) error {
	if err := cmp.Or(p.checkInput(len(src)), checkSlices(dst, src, p.OutputLen(len(src)))); err != nil {
		return err
	}
	return streamRows(ctx, p.dev, dst, src, p.OutputLen(p.arrayLen()), p.arrayLen(), p.ApplyOp)
}

// ApplyOp returns Apply as an op on buffers.
func (p *Convolver2D) ApplyOp(dst, src kernels.Buffer) kernels.Op {
	if err := cmp.Or(p.checkInput(src.Len()), checkLen("dst", dst.Len(), p.OutputLen(src.Len()))); err != nil {
		return kernels.Fail(err)
	}
	arrays, circular := src.Len()/p.arrayLen(), p.down.mode == ModeCircular
	top, height := p.down.span(p.height)
	left, width := p.across.span(p.width)

	pad := kernels.Convolve{Src: src, Filter: p.unit, N: p.width, Len: p.pitch, Circular: circular}
	if circular { // the padding is the row's own other end, and goes before it
		pad.Start, left = left+p.width-(p.across.taps-1), p.across.taps-1
	}
	pad.Dst = kernels.Temp(arrays * p.parts * p.height * p.pitch)
	ops := kernels.Sequence{pad}
	long := kernels.Convolve{
		Dst: kernels.Temp(arrays * p.filters * p.parts * height * p.pitch), Src: pad.Dst, Filter: p.filter,
		N: p.height * p.pitch, Start: top*p.pitch + left, Len: height * p.pitch, Circular: circular,
	}
	crop := kernels.Convolve{Dst: dst, Src: long.Dst, Filter: p.unit, N: p.pitch, Len: width}
	if p.parts == 1 {
		return append(ops, long, crop)
	}
	// A long complex row has all of its real parts first.
	long.Src, crop.Src = kernels.Temp(pad.Dst.Len()), kernels.Temp(long.Dst.Len())
	swap := []int{0, 2, 1, 3}
	return append(ops,
		kernels.Permute{Dst: long.Src, Src: pad.Dst, Shape: []int{arrays, p.height, 2, p.pitch}, Axes: swap},
		long,
		kernels.Permute{Dst: crop.Src, Src: long.Dst, Shape: []int{arrays * p.filters, 2, height, p.pitch}, Axes: swap},
		crop)
}
