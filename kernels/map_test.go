package kernels_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

// mapped returns a formula of the reals x and y, as one row: two if it is complex.
func mapped(t *testing.T, dev *kernels.Device, expr string, parts int, x, y []float32) []float32 {
	t.Helper()
	dst := devtest.NaNs(parts * len(x))
	devtest.Run(t, dev, kernels.Map{Dst: kernels.Wrap(dst), Expr: expr, Width: len(x),
		Args: []kernels.Arg{kernels.RealArg("x", kernels.Wrap(x)), kernels.RealArg("y", kernels.Wrap(y))}})
	return dst
}

func TestMapShapes(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, width := range []int{1, 3, 8, 80, 127, 128, 255, 513, 768, 769, 2500} {
			for offset, rows := range []int{3000/width + 2, 1, 5} {
				z, x, w, g := devtest.Noise(1, 2*rows*width), devtest.Noise(2, rows*width), devtest.Noise(3, 2*width), devtest.Noise(4, rows)
				up := func(v []float32) kernels.Buffer { return devtest.GuardedAt(t, dev, offset, v) }
				zBuffer, xBuffer, dst := up(z), up(x), up(devtest.NaNs(len(z)))
				op := kernels.Map{Dst: dst, Width: width, Expr: "z*w + k*g*x + complex(row, col)/1000 + h", Args: []kernels.Arg{
					kernels.ComplexArg("z", zBuffer), kernels.RealArg("x", xBuffer), kernels.ComplexArg("w", up(w)),
					kernels.RealArg("h", up(w[:width])), kernels.RowArg("g", up(g)), kernels.ScalarArg("k", 3)}}
				want, wantReal := make([]float32, len(z)), make([]float32, len(x))
				for i := range x {
					r, c := i/width, i%width
					v := complex(z[i+r*width], z[i+r*width+width])*complex(w[c], w[c+width]) + complex(3*g[r]*x[i]+float32(r)/1000+w[c], float32(c)/1000)
					want[i+r*width], want[i+r*width+width] = real(v), imag(v)
					wantReal[i] = x[i]*imag(v) - x[i]
				}
				inPlace, toReal := op, op
				inPlace.Dst = zBuffer
				toReal.Dst, toReal.Expr = xBuffer, "x*imag(z) - x"
				devtest.Run(t, dev, op, inPlace, toReal)
				for _, e := range []float64{devtest.RelErr(devtest.Read(t, dst), want), devtest.RelErr(devtest.Read(t, zBuffer), want), devtest.RelErr(devtest.Read(t, xBuffer), wantReal)} {
					if e > 1e-6 {
						t.Fatalf("%d rows of %d: error %g", rows, width, e)
					}
				}
			}
		}
	})
}

// Results that are an argument or a constant have no step of their own.
func TestMapPlainResults(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for expr, want := range map[string][]float32{
			"z": {1, 2, 3, 4}, "z*1i": {-3, -4, 1, 2}, "complex(imag(z), real(z))": {3, 4, 1, 2}, "2i*3i": {-6, -6, 0, 0},
			"complex(real(z)+1, real(z)+1)": {2, 3, 2, 3}, "1/2 + 0x10 + 010 + 1_0": {34.5, 34.5, 34.5, 34.5}, "floor*pi": {6, 6, 6, 6},
		} {
			z := []float32{1, 2, 3, 4}
			args := []kernels.Arg{kernels.ScalarArg("floor", 2), kernels.ScalarArg("pi", 3)}
			if strings.Contains(expr, "z") {
				args = append(args, kernels.ComplexArg("z", kernels.Wrap(z)))
			}
			if devtest.Run(t, dev, kernels.Map{Dst: kernels.Wrap(z), Expr: expr, Args: args, Width: 2}); !slices.Equal(z, want) {
				t.Errorf("%s = %v, want %v", expr, z, want)
			}
		}
	})
}

// everySize returns n values of both signs, whose exponents are spread evenly from low to high.
func everySize(seed uint64, n int, low, high float64) []float32 {
	rng, x := rand.New(rand.NewPCG(seed, 0)), make([]float32, n)
	for i := range x {
		x[i] = float32(math.Copysign(math.Exp2(low+(high-low)*rng.Float64()), rng.NormFloat64()))
	}
	return x
}

func TestMapAccuracy(t *testing.T) {
	const n = 1 << 14
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, c := range []struct {
			expr      string
			want      func(x, y float64) float64
			low, high float64 // exponents
			absolute  bool
		}{
			{"sin(x)", func(x, _ float64) float64 { return math.Sin(x) }, -100, 1, false},
			{"sin(x)", func(x, _ float64) float64 { return math.Sin(x) }, -2, 16, true},
			{"sin(x)", func(x, _ float64) float64 { return math.Sin(x) }, 10, 127.9, true},
			{"cos(x)", func(x, _ float64) float64 { return math.Cos(x) }, -10, 30, true},
			{"exp(x)", func(x, _ float64) float64 { return math.Exp(x) }, -10, 6.44, false},
			{"log(abs(x))", func(x, _ float64) float64 { return math.Log(math.Abs(x)) }, -126, 127.9, false},
			{"log(abs(x))", func(x, _ float64) float64 { return math.Log(math.Abs(x)) }, -1, 1, false},
			{"log10(abs(x))", func(x, _ float64) float64 { return math.Log10(math.Abs(x)) }, -20, 20, false},
			{"tanh(x)", func(x, _ float64) float64 { return math.Tanh(x) }, -20, 6, false},
			{"phase(complex(x, y))", func(x, y float64) float64 { return math.Atan2(y, x) }, -3, 3, true},
			{"phase(complex(x, y))", func(x, y float64) float64 { return math.Atan2(y, x) }, -50, 50, false},
			{"abs(complex(x, y))", math.Hypot, 110, 127, false},
			{"abs(complex(x, y))", math.Hypot, -125, -110, false},
			{"pow(abs(x)*1024, y)", func(x, y float64) float64 { return math.Pow(math.Abs(x)*1024, y) }, -10, 2.5, false},
			{"x/y", func(x, y float64) float64 { return x / y }, 120, 127.9, false},
		} {
			x, y := everySize(1, n, c.low, c.high), everySize(2, n, c.low, c.high)
			var worst float64
			for i, got := range mapped(t, dev, c.expr, 1, x, y) {
				want := c.want(float64(x[i]), float64(y[i]))
				e := math.Abs(float64(got) - want)
				if !c.absolute {
					e /= math.Abs(want)
				}
				if worst = max(worst, e); !(e <= 1e-6) {
					t.Fatalf("%s of %v and %v is %v, want %v", c.expr, x[i], y[i], got, want)
				}
			}
			t.Logf("%s from 2^%g to 2^%g: %.1e", c.expr, c.low, c.high, worst)
		}
	})
}

// A quotient or root that is a whole number must not come out just below it.
func TestMapWholeQuotients(t *testing.T) {
	var x, y []float32
	for i := range 10000 {
		x, y = append(x, float32(i/100+1)), append(y, float32(i%100+1))
	}
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		if got := mapped(t, dev, "complex(x*y/y, sqrt(x*x))", 2, x, y); !slices.Equal(got, slices.Concat(x, x)) {
			t.Error("x*y/y or sqrt(x*x) is not x")
		}
	})
}

func TestMapSpecialValues(t *testing.T) {
	var x, y []float32
	values := []float64{0, math.Copysign(0, -1), 1, -1, 0.5, -2.5, 3, -4, 200, -200, 3e38, -3e38, math.Inf(1), math.Inf(-1), math.NaN()}
	for _, a := range values {
		for _, b := range values {
			x, y = append(x, float32(a)), append(y, float32(b))
		}
	}
	pick := func(conditions ...bool) (sum float64) {
		for i, c := range conditions {
			if c {
				sum += float64(int(1) << i)
			}
		}
		return sum
	}
	round := func(v float64) float64 { return float64(float32(v)) }
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		// Each kernel gives two results, as the parts of a complex number.
		for expr, f := range map[string]func(x, y float64) (float64, float64){
			"x/y, x/x":                             func(x, y float64) (float64, float64) { return x / y, math.Abs(x) / math.Abs(x) },
			"x/0 + 1/0, 0*x":                       func(x, _ float64) (float64, float64) { return x/math.Abs(0) + math.Inf(1), 0 * x },
			"x - x, (x+y) - y":                     func(x, y float64) (float64, float64) { return x + -x, round(x+y) - y },
			"x + -x, x*y":                          func(x, y float64) (float64, float64) { return x + -x, x * y },
			"sqrt(x), floor(x)":                    func(x, _ float64) (float64, float64) { return math.Sqrt(x), math.Floor(x) },
			"exp(x), log(x)":                       func(x, _ float64) (float64, float64) { return math.Exp(x), math.Log(x) },
			"sin(x), cos(x)":                       func(x, _ float64) (float64, float64) { return math.Sincos(x) },
			"tanh(x), pow(x, y)":                   func(x, y float64) (float64, float64) { return math.Tanh(x), math.Pow(x, y) },
			"min(x, y), max(x, y)":                 func(x, y float64) (float64, float64) { return min(x, y), max(x, y) },
			"min(1, x), max(x, -1, 0)":             func(x, _ float64) (float64, float64) { return min(1, x), max(x, 0) },
			"phase(complex(x, y)), pow(x, -2)":     func(x, y float64) (float64, float64) { return math.Atan2(y, x), math.Pow(x, -2) },
			"abs(complex(x, y)), where(x<y, x, y)": func(x, y float64) (float64, float64) { return math.Sqrt(x*x + y*y), []float64{y, x}[int(pick(x < y))] },
			"where(x<y,1,0) + where(x>=y,2,0) + where(x==y,4,0), where(x!=x,1,0) + where(!(x>y),2,0) + where(x<=y && y<1 || x>2,4,0)": func(x, y float64) (float64, float64) {
				return pick(x < y, x >= y, x == y), pick(math.IsNaN(x), !(x > y), x <= y && y < 1 || x > 2)
			},
			"real((1-2i)/(0*complex(x, y))), imag(1i/(0*x))": func(x, y float64) (float64, float64) {
				return math.Inf(1) + 0*x + 0*y, 1 / (0 * x)
			},
		} {
			got := mapped(t, dev, "complex("+expr+")", 2, x, y)
			for i := range x {
				re, im := f(float64(x[i]), float64(y[i]))
				for part, want := range []float64{round(re), round(im)} {
					if got := got[part*len(x)+i]; !near(float64(got), want, 1e-5*math.Abs(want)+1.2e-38) {
						t.Errorf("part %d of %s with x = %v and y = %v is %v, want %v", part, expr, x[i], y[i], got, want)
					}
				}
			}
		}
	})
}

func TestMapErrors(t *testing.T) {
	floats := func(n int) kernels.Buffer { return kernels.Wrap(make([]float32, n)) }
	dst := floats(8)
	for _, c := range []struct {
		expr  string
		width int
		arg   kernels.Arg
		want  string
	}{
		{"2 * y", 4, kernels.RealArg("x", dst), "column 5: unknown name \"y\"; the names are x, row, col, pi\n\t2 * y\n\t    ^"},
		{"1 + x", 4, kernels.RealArg("x", floats(6)), "column 5: x holds 6 float32s; want 4 for one real row"},
		{"1 + abs(x)", 4, kernels.ComplexArg("x", floats(4)), "column 9: x holds 4 float32s; want 8 for one complex row"},
		{"1 + x", 4, kernels.RowArg("x", floats(4)), "column 5: x holds 4 float32s; want one for each of Dst's 2 real rows"},
		{"1", 4, kernels.RealArg("x", floats(6)), "x holds 6"},
		{"abs(x)", 4, kernels.ComplexArg("x", dst), "column 5: x overlaps Dst"},
		{"x", 4, kernels.RealArg("x", dst.Slice(0, 4)), "x overlaps Dst"},
		{"1i * x", 8, kernels.ScalarArg("x", 1), "the formula is complex and Dst holds 8"},
		{"x", 0, kernels.RealArg("x", dst), "Width of 0"},
		{"x", math.MaxInt, kernels.RealArg("x", dst), "whole rows"},
		{"x", 4, kernels.RealArg("x", kernels.Buffer{}), "x: buffer is missing"},
		{"1", 4, kernels.Arg{}, `argument 1 is named ""`},
	} {
		err := devtest.CPU.Run(t.Context(), kernels.Map{Dst: dst, Expr: c.expr, Width: c.width, Args: []kernels.Arg{c.arg}})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error with %q", c.expr, err, c.want)
		}
	}
}

// With WebGPU's default limits, a pass cannot bind them all.
func TestMapManyArguments(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		if dev != nil {
			dev = devtest.GPU(t, kernels.Config{DefaultLimits: true})
		}
		got := make([]float32, 3)
		op := kernels.Map{Dst: kernels.Wrap(got), Expr: "0", Width: 3}
		for i := range 17 {
			name := fmt.Sprint("x", i)
			if i == 16 {
				if devtest.Run(t, dev, op); !slices.Equal(got, []float32{120, 16, -120}) {
					t.Errorf("the sums are %v", got)
				}
			}
			op.Expr, op.Args = op.Expr+"+"+name, append(op.Args, kernels.RealArg(name, kernels.Constant([]float32{float32(i), 1, -float32(i)})))
		}
		if err := dev.Run(t.Context(), op); err == nil || !strings.Contains(err.Error(), "the limit is 16") {
			t.Errorf("17 arguments gave %v", err)
		}
	})
}

func TestMapAllocatesNothing(t *testing.T) {
	x := kernels.Wrap(devtest.Noise(1, 64))
	ops := []kernels.Op{
		&kernels.Map{Dst: x, Expr: "sin(x) * k", Width: 8, Args: []kernels.Arg{kernels.RealArg("x", x), kernels.ScalarArg("k", 2)}},
		&kernels.Reduce{Dst: kernels.Wrap(make([]float32, 8)), Src: x, Width: 8},
	}
	// Pools drop some of what they are given under the race detector.
	least := math.Inf(1)
	for range 20 {
		least = min(least, testing.AllocsPerRun(1, func() { _ = devtest.CPU.Run(t.Context(), ops...) }))
	}
	if least > 0 {
		t.Errorf("a run allocates %v times", least)
	}
}

func TestCompiledMapKeepsItsArgs(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		got, args := []float32{0}, []kernels.Arg{kernels.ScalarArg("k", 1)}
		program, err := dev.Compile(kernels.Map{Dst: kernels.Wrap(got), Expr: "k", Width: 1, Args: args})
		must(t, err)
		args[0] = kernels.ScalarArg("k", 2)
		if must(t, program.Run(t.Context())); got[0] != 1 {
			t.Errorf("got %v, want 1", got[0])
		}
	})
}

func TestFormulaBetweenTransformsIsOneSubmit(t *testing.T) {
	dev := devtest.GPU(t, kernels.Config{})
	x := devtest.Noise(1, 8)
	got, s := slices.Clone(x), kernels.Temp(2*5)
	before := dev.GPUState().Submits
	devtest.Run(t, dev,
		kernels.RealFFT{Dst: s, Src: kernels.Wrap(got), N: 8},
		kernels.Map{Dst: s, Width: 5, Expr: "s * exp(2i*pi*col/8) / 8", Args: []kernels.Arg{kernels.ComplexArg("s", s)}},
		kernels.RealFFT{Dst: kernels.Wrap(got), Src: s, N: 8, Inverse: true})
	if submits, e := dev.GPUState().Submits-before, devtest.RelErr(got, slices.Concat(x[1:], x[:1])); submits != 1 || e > 1e-6 {
		t.Errorf("%d submits shifted the row with an error of %g", submits, e)
	}
}
