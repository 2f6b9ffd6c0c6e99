package kernels_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

// A term is part of a random formula. Its value in float64 disturbs every
// intermediate result by the factor that rough gives.
type term struct {
	text  string
	value func(z complex128, x float64, rough func() float64) complex128
}

type termRule struct {
	format   string
	operands string // r for each real, c for each complex number
	f        func(v []complex128) complex128
}

func ofReal(f func(float64) float64) func([]complex128) complex128 {
	return func(v []complex128) complex128 { return complex(f(real(v[0])), 0) }
}

func ofComplex(f func(complex128) complex128) func([]complex128) complex128 {
	return func(v []complex128) complex128 { return f(v[0]) }
}

func arithmeticRules(operands string) []termRule {
	return []termRule{
		{"(%s + %s)", operands, func(v []complex128) complex128 { return v[0] + v[1] }},
		{"(%s - %s)", operands, func(v []complex128) complex128 { return v[0] - v[1] }},
		{"(%s * %s)", operands, func(v []complex128) complex128 { return v[0] * v[1] }},
		{"(%s / %s)", operands, func(v []complex128) complex128 { return v[0] / v[1] }},
		{"where(%[3]s < %[4]s, %[1]s, %[2]s)", operands + "rr", func(v []complex128) complex128 {
			if real(v[2]) < real(v[3]) {
				return v[0]
			}
			return v[1]
		}},
	}
}

var termRules = map[rune][]termRule{
	'r': append(arithmeticRules("rr"), []termRule{
		{"sin(%s)", "r", ofReal(math.Sin)}, {"cos(%s)", "r", ofReal(math.Cos)}, {"exp(%s)", "r", ofReal(math.Exp)},
		{"tanh(%s)", "r", ofReal(math.Tanh)}, {"floor(%s)", "r", ofReal(math.Floor)},
		{"sqrt(abs(%s))", "c", func(v []complex128) complex128 { return complex(math.Sqrt(cmplx.Abs(v[0])), 0) }},
		{"log10(abs(%s))", "r", ofReal(func(x float64) float64 { return math.Log10(math.Abs(x)) })},
		{"pow(abs(%s), 2)", "c", func(v []complex128) complex128 { return v[0] * cmplx.Conj(v[0]) }},
		{"pow(abs(%s), %s)", "rr", func(v []complex128) complex128 { return complex(math.Pow(cmplx.Abs(v[0]), real(v[1])), 0) }},
		{"real(%s)", "c", ofReal(func(x float64) float64 { return x })},
		{"imag(%s)", "c", func(v []complex128) complex128 { return complex(imag(v[0]), 0) }},
		{"phase(%s)", "c", func(v []complex128) complex128 { return complex(cmplx.Phase(v[0]), 0) }},
		{"min(%s, %s)", "rr", func(v []complex128) complex128 { return complex(min(real(v[0]), real(v[1])), 0) }},
		{"max(%s, %s)", "rr", func(v []complex128) complex128 { return complex(max(real(v[0]), real(v[1])), 0) }},
	}...),
	'c': slices.Concat(arithmeticRules("cc"), arithmeticRules("rc"), arithmeticRules("cr"), []termRule{
		{"sin(%s)", "c", ofComplex(cmplx.Sin)}, {"cos(%s)", "c", ofComplex(cmplx.Cos)}, {"exp(%s)", "c", ofComplex(cmplx.Exp)},
		{"tanh(%s)", "c", ofComplex(cmplx.Tanh)}, {"sqrt(%s)", "c", ofComplex(cmplx.Sqrt)}, {"conj(%s)", "c", ofComplex(cmplx.Conj)},
		{"log(%s)", "c", ofComplex(cmplx.Log)}, {"log10(%s)", "c", ofComplex(cmplx.Log10)},
		{"(-%s)", "c", func(v []complex128) complex128 { return -v[0] }},
		{"(2i * %s)", "r", func(v []complex128) complex128 { return 2i * v[0] }},
		{"pow(%s, -3)", "c", func(v []complex128) complex128 { return cmplx.Pow(v[0], -3) }},
		{"pow(%s, %s)", "cc", func(v []complex128) complex128 { return cmplx.Pow(v[0], v[1]) }},
		{"complex(%s, %s)", "rr", func(v []complex128) complex128 { return complex(real(v[0]), real(v[1])) }},
	}),
}

func randomTerm(rng *rand.Rand, kind rune, depth int) term {
	switch k := float64(1+rng.IntN(20)) / 8; {
	case depth == 0 && kind == 'c':
		return term{"z", func(z complex128, _ float64, _ func() float64) complex128 { return z }}
	case depth == 0 && rng.IntN(3) == 0:
		return term{fmt.Sprint(k), func(complex128, float64, func() float64) complex128 { return complex(k, 0) }}
	case depth == 0:
		return term{"x", func(_ complex128, x float64, _ func() float64) complex128 { return complex(x, 0) }}
	}
	rule := termRules[kind][rng.IntN(len(termRules[kind]))]
	var operands []term
	text := rule.format
	for i, kind := range rule.operands {
		operands = append(operands, randomTerm(rng, kind, depth-1-rng.IntN(min(depth, 2))))
		text = strings.Replace(strings.Replace(text, "%s", operands[i].text, 1), fmt.Sprintf("%%[%d]s", i+1), operands[i].text, 1)
	}
	return term{text, func(z complex128, x float64, rough func() float64) complex128 {
		var values []complex128
		for _, o := range operands {
			values = append(values, o.value(z, x, rough))
		}
		if slices.ContainsFunc(values, cmplx.IsNaN) {
			return cmplx.NaN()
		}
		v := rule.f(values)
		if size := cmplx.Abs(v); !(size < 1e18) || size < 1e-18 && size != 0 {
			return cmplx.NaN() // near the ends of float32's range
		}
		if kind == 'r' {
			return complex(real(v)*(1+rough()), 0)
		}
		return v + complex(cmplx.Abs(v), 0)*complex(rough(), rough())
	}}
}

// Each result may be off by as much as rounding at every step could explain.
func TestMapRandomFormulas(t *testing.T) {
	const n = 64
	z, x := devtest.Noise(1, 2*n), devtest.Noise(2, n)
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		count, compared := 400, 0
		if dev != nil && dev.Info().Software { // each takes a tenth of a second to compile
			count = 12
		} else if dev != nil {
			count = 100
		}
		for seed := range count {
			rng := rand.New(rand.NewPCG(uint64(seed), 1))
			formula, got := randomTerm(rng, 'c', 4), devtest.NaNs(2*n)
			devtest.Run(t, dev, kernels.Map{Dst: kernels.Wrap(got), Expr: formula.text, Width: n,
				Args: []kernels.Arg{kernels.ComplexArg("z", kernels.Wrap(z)), kernels.RealArg("x", kernels.Wrap(x))}})
			for i := range n {
				at := func(roughness float64) complex128 {
					return formula.value(complex128(complex(z[i], z[n+i])), float64(x[i]), func() float64 { return roughness * rng.NormFloat64() })
				}
				want, tolerance := at(0), 0.0
				for range 12 {
					tolerance = max(tolerance, 4*cmplx.Abs(at(3e-7)-want))
				}
				if !(tolerance < 1e-3*cmplx.Abs(want)) {
					continue
				}
				if compared++; !(cmplx.Abs(complex128(complex(got[i], got[n+i]))-want) <= tolerance) {
					t.Fatalf("%s with z = %v and x = %v is %v, want %v", formula.text, complex(z[i], z[n+i]), x[i], complex(got[i], got[n+i]), want)
				}
			}
		}
		if compared < count*n*2/3 {
			t.Errorf("only %d of %d points were well conditioned", compared, count*n)
		}
	})
}
