package fft_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/internal/reference"
	"github.com/spectro/spectro/kernels"
)

type kind string

const (
	complexFFT kind = "complex"
	realFFT    kind = "real"
	dct        kind = "dct"
)

// A transform is one test case.
type transform struct {
	kind    kind
	shape   []int
	axes    []int // ascending; nil means all
	rows    int   // 0 means 3
	copies  int   // of those rows; 0 means 1
	scaling fft.Scaling
	radix2  bool
	aligned bool // buffers start where kernels may use vectors, and not at an odd offset
}

func of(k kind, shape ...int) transform { return transform{kind: k, shape: shape} }

func (c transform) along(axes ...int) transform    { c.axes = axes; return c }
func (c transform) times(rows int) transform       { c.rows = rows; return c }
func (c transform) scaled(s fft.Scaling) transform { c.scaling = s; return c }
func (c transform) byRadix2() transform            { c.radix2 = true; return c }
func (c transform) align() transform               { c.aligned = true; return c }

func (c transform) String() string {
	s := fmt.Sprint(c.kind, c.shape)
	if c.axes != nil {
		s += fmt.Sprint("axes", c.axes)
	}
	if c.radix2 {
		s += "radix2"
	}
	if c.scaling != fft.ScaleInverse {
		s += c.scaling.String()
	}
	return s
}

func (c transform) offset() int {
	if c.aligned {
		return 0
	}
	return 1
}

func (c transform) transformed() []int {
	if c.axes != nil {
		return c.axes
	}
	return []int{0, 1, 2, 3}[:len(c.shape)]
}

func (c transform) plan(t testing.TB, dev *kernels.Device) *fft.Plan {
	t.Helper()
	opts := []fft.Option{fft.WithScaling(c.scaling)}
	if c.axes != nil {
		opts = append(opts, fft.WithAxes(c.axes...))
	}
	if c.radix2 {
		opts = append(opts, fft.WithRadix2())
	}
	if len(c.shape) > 1 {
		newND := map[kind]func(*kernels.Device, []int, ...fft.Option) (*fft.Plan, error){
			complexFFT: fft.NewND, realFFT: fft.NewRealND}[c.kind]
		return got(newND(dev, c.shape, opts...))(t)
	}
	newPlan := map[kind]func(*kernels.Device, int, ...fft.Option) (*fft.Plan, error){
		complexFFT: fft.New, realFFT: fft.NewReal, dct: fft.NewDCT}[c.kind]
	return got(newPlan(dev, c.shape[0], opts...))(t)
}

// bound is the relative L2 error that the package documents.
func (c transform) bound() float64 {
	for _, axis := range c.transformed() {
		if !smooth(c.shape[axis], 13) {
			return 5e-7
		}
	}
	if n := c.shape[0]; len(c.shape) == 1 && c.kind == complexFFT && n <= 8192 && smooth(n, 2) {
		return 2e-7
	}
	return 3e-7
}

func smooth(n, largest int) bool {
	for p := 2; p <= largest; p++ {
		for n%p == 0 {
			n /= p
		}
	}
	return n == 1
}

// rowLen returns the float32s in one row or array of the signal.
func (c transform) rowLen() int {
	n := 1
	for _, size := range c.shape {
		n *= size
	}
	if c.kind == complexFFT {
		return 2 * n
	}
	return n
}

func (c transform) signal() []float32 {
	if c.rows == 0 {
		c.rows = 3
	}
	return devtest.Noise(c.rowLen(), c.rows*c.rowLen())
}

// want returns the scaled spectrum of x in the plan's layout, by gonum in
// float64, and the factor by which a round trip multiplies x.
func (c transform) want(t testing.TB, x []float32) (spectrum []float64, roundTrip float64) {
	t.Helper()
	size := 1.0
	for _, axis := range c.transformed() {
		size *= float64(c.shape[axis])
	}
	if c.kind == dct {
		spectrum, size = cosines(x, c.shape[0], c.scaling == fft.ScaleOrtho), 2*size
	} else {
		spectrum = c.bins(t, x)
	}
	divisor := map[fft.Scaling]float64{fft.ScaleInverse: 1, fft.ScaleNone: 1, fft.ScaleOrtho: math.Sqrt(size), fft.ScaleForward: size}[c.scaling]
	for i := range spectrum {
		spectrum[i] /= divisor
	}
	if c.scaling == fft.ScaleNone {
		return spectrum, size
	}
	return spectrum, 1
}

func (c transform) bins(t testing.TB, x []float32) []float64 {
	t.Helper()
	axes, width := c.transformed(), c.shape[len(c.shape)-1]
	z := reference.Complex(x)
	if c.kind == complexFFT {
		z = got(fft.Join[complex128](nil, x, width))(t)
	}
	reference.Transform(z, c.shape, axes...)
	if c.kind == realFFT {
		halved := axes[len(axes)-1]
		n, stride := c.shape[halved], of(realFFT, c.shape[halved+1:]...).rowLen()
		var kept []complex128
		for line := range slices.Chunk(z, n*stride) {
			kept = append(kept, line[:(n/2+1)*stride]...)
		}
		if z = kept; halved == len(c.shape)-1 {
			width = n/2 + 1
		}
	}
	split := make([]float64, 2*len(z))
	for i, v := range z {
		at := i/width*width + i
		split[at], split[at+width] = real(v), imag(v)
	}
	return split
}

// cosines takes the DCT-II as the DFT of an even sequence four times as long.
func cosines(x []float32, n int, orthogonal bool) []float64 {
	z := make([]complex128, 4*len(x))
	for i, v := range reference.Complex(x) {
		row, j := z[i/n*4*n:], i%n
		row[2*j+1], row[4*n-2*j-1] = v, v
	}
	reference.Transform(z, []int{4 * n}, 0)
	out := make([]float64, len(x))
	for i := range out {
		if out[i] = real(z[i/n*4*n+i%n]); orthogonal && i%n == 0 {
			out[i] /= math.Sqrt2
		}
	}
	return out
}

// A direction is one way through a plan, with an input and the right output.
type direction struct {
	name   string
	op     func(dst, src kernels.Buffer) kernels.Op
	slices func(dst, src []float32) error
	outLen func(int) int
	src    []float32
	want   []float64
}

func (c transform) directions(t testing.TB, p *fft.Plan) []direction {
	t.Helper()
	x := c.signal()
	spectrum, roundTrip := c.want(t, x)
	x, spectrum = slices.Repeat(x, max(c.copies, 1)), slices.Repeat(spectrum, max(c.copies, 1))
	back := make([]float64, len(x))
	for i, v := range x {
		back[i] = roundTrip * float64(v)
	}
	return []direction{
		{"forward", p.ForwardOp, p.Forward, p.OutputLen, x, spectrum},
		{"inverse", p.InverseOp, p.Inverse, p.InverseLen, got(fft.Convert[float32](nil, spectrum))(t), back},
	}
}

// check runs both directions on guarded buffers, out of place and in place,
// and returns the greatest error.
func (c transform) check(t *testing.T, dev *kernels.Device) (worst float64) {
	t.Helper()
	offset := c.offset()
	for _, d := range c.directions(t, c.plan(t, dev)) {
		src := devtest.GuardedAt(t, dev, offset, d.src)
		dst := devtest.GuardedAt(t, dev, offset, devtest.NaNs(d.outLen(len(d.src))))
		devtest.Run(t, dev, d.op(dst, src))
		worst = max(worst, near(t, c.String()+" "+d.name, devtest.Read(t, dst), d.want, c.bound()))
		if !slices.Equal(devtest.Read(t, src), d.src) {
			t.Errorf("%v %s changed its source", c, d.name)
		}
		if c.kind != realFFT {
			devtest.Run(t, dev, d.op(src, src))
			worst = max(worst, near(t, c.String()+" "+d.name+" in place", devtest.Read(t, src), d.want, c.bound()))
		}
	}
	return worst
}

// checkSlices is check for the forms that take slices.
func (c transform) checkSlices(t *testing.T, dev *kernels.Device) {
	t.Helper()
	for _, d := range c.directions(t, c.plan(t, dev)) {
		src, dst := slices.Clone(d.src), devtest.NaNs(len(d.want)+2)
		must(t, d.slices(dst[1:len(dst)-1], src))
		near(t, c.String()+" "+d.name, dst[1:len(dst)-1], d.want, c.bound())
		if !slices.Equal(src, d.src) || !isNaN(dst[0]) || !isNaN(dst[len(dst)-1]) {
			t.Errorf("%v %s wrote outside dst", c, d.name)
		}
		if c.kind != realFFT {
			must(t, d.slices(src, src))
			near(t, c.String()+" "+d.name+" in place", src, d.want, c.bound())
		}
	}
}

func near[W float32 | float64](t testing.TB, what string, have []float32, want []W, bound float64) float64 {
	t.Helper()
	e := devtest.RelErr(have, want)
	if e > bound {
		t.Errorf("%s: the relative error is %.3g, over %g", what, e, bound)
	}
	return e
}

func isNaN(v float32) bool { return math.IsNaN(float64(v)) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// got unwraps a call's results: got(f())(t) is f's value, unless f failed.
func got[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		must(t, err)
		return v
	}
}

// forward returns the forward transform of x.
func forward(t testing.TB, p *fft.Plan, x []float32) []float32 {
	t.Helper()
	dst := devtest.NaNs(p.OutputLen(len(x)))
	must(t, p.Forward(dst, x))
	return dst
}
