package vec_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/internal/vec/vectest"
)

// lengths reach every loop and tail, and more than one call of assembly.
var lengths = []int{0, 1, 2, 7, 8, 9, 15, 16, 31, 32, 33, 47, 64, 201, 513, 70001}

// elementwise cases make dst from its old value d and from a and b.
var elementwise = []struct {
	name string
	run  func(dst, a, b []float32)
	want func(d, a, b float64) float64
}{
	{"Mul", vec.Mul, func(_, a, b float64) float64 { return a * b }},
	{"Add", vec.Add, func(_, a, b float64) float64 { return a + b }},
	{"Sub", vec.Sub, func(_, a, b float64) float64 { return a - b }},
	{"MulAdd", vec.MulAdd, func(d, a, b float64) float64 { return d + a*b }},
	{"Max", vec.Max, func(_, a, b float64) float64 { return max(a, b) }},
	{"Scale", func(dst, a, _ []float32) { vec.Scale(dst, a, 3) }, func(_, a, _ float64) float64 { return 3 * a }},
	{"AddScaled", func(dst, a, _ []float32) { vec.AddScaled(dst, a, 3) }, func(d, a, _ float64) float64 { return d + 3*a }},
	{"Power", func(dst, a, b []float32) { vec.Power(dst, a, b, 0.75) }, func(_, a, b float64) float64 { return 0.75 * (a*a + b*b) }},
	{"AddPower", vec.AddPower, func(d, a, b float64) float64 { return d + a*a + b*b }},
	{"MaxPower", vec.MaxPower, func(d, a, b float64) float64 { return max(d, a*a+b*b) }},
	{"Div", func(dst, a, b []float32) { vec.Div(dst, a, b, 0.25) }, func(_, a, b float64) float64 {
		if b > 0.25 {
			return a / b
		}
		return a
	}},
	{"Quotient", vec.Quotient, func(_, a, b float64) float64 { return a / b }},
	{"ProductPlus", func(dst, a, b []float32) { vec.ProductPlus(dst, a, b, dst) }, func(d, a, b float64) float64 { return a*b + d }},
	{"Floor", func(dst, a, _ []float32) { vec.Floor(dst, a) }, func(_, a, _ float64) float64 { return math.Floor(a) }},
	{"Hypot", vec.Hypot, func(_, a, b float64) float64 { return math.Hypot(a, b) }},
	{"Sqrt", func(dst, a, _ []float32) { vec.Sqrt(dst, a) }, func(_, a, _ float64) float64 { return math.Sqrt(a) }},
	{"Log10", func(dst, a, _ []float32) { vec.Log10(dst, a, 0.25, 10) }, func(_, a, _ float64) float64 { return 10 * math.Log10(max(a, 0.25)) }},
}

// near allows an error of tolerance times size, and none in infinities and NaNs.
func near(got float32, want, size, tolerance float64) bool {
	return vectest.SameBits([]float32{got}, []float32{float32(want)}) || math.Abs(float64(got)-want) <= tolerance*size && !math.IsInf(want, 0)
}

func TestElementwise(t *testing.T) {
	vectest.Each(t, func(t *testing.T) {
		for _, c := range elementwise {
			for i, n := range lengths {
				side := vectest.Side(i%2 == 0)
				old, a, b := devtest.Noise(1, n), devtest.Noise(2, n), devtest.Noise(3, n)
				if n > 8 {
					a[3], b[n-1] = float32(math.NaN()), float32(math.NaN())
				}
				dst := vectest.Fenced(t, vectest.End, old)
				c.run(dst, vectest.Fenced(t, side, a), vectest.Fenced(t, !side, b))
				for j, got := range dst {
					want := c.want(float64(old[j]), float64(a[j]), float64(b[j]))
					if !near(got, want, max(math.Abs(want), 1), 3e-7) {
						t.Fatalf("%s: element %d of %d is %v, want %v", c.name, j, n, got, want)
					}
					alone := []float32{old[j]}
					if c.run(alone, a[j:j+1], b[j:j+1]); !vectest.SameBits(alone, dst[j:j+1]) {
						t.Fatalf("%s: element %d of %d is %v, but %v alone", c.name, j, n, got, alone[0])
					}
				}
				apart, inPlace := slices.Clone(a), slices.Clone(a)
				c.run(apart, a, b)
				if c.run(inPlace, inPlace, b); !vectest.SameBits(inPlace, apart) {
					t.Errorf("%s of %d differs in place", c.name, n)
				}
			}
		}
	})
}

func TestLog10OverAllOfFloat32(t *testing.T) {
	inf := float32(math.Inf(1))
	x := []float32{0, 1, -1, inf, -inf, float32(math.NaN()), math.SmallestNonzeroFloat32, math.MaxFloat32, 1 + 0x1p-23, 1 - 0x1p-24}
	for bits := uint32(1); bits < math.Float32bits(inf); bits += 4999 {
		x = append(x, math.Float32frombits(bits))
	}
	vectest.Each(t, func(t *testing.T) {
		got := make([]float32, len(x))
		vec.Log10(got, x, -inf, 1)
		for i, v := range x {
			if want := math.Log10(float64(v)); !near(got[i], want, math.Abs(want), 3e-7) {
				t.Fatalf("log10(%v) = %v, want %v", v, got[i], want)
			}
		}
	})
}

func TestComplexProducts(t *testing.T) {
	vectest.Each(t, func(t *testing.T) {
		for _, n := range lengths {
			a, b, old := devtest.Noise(1, 2*n), devtest.Noise(2, 2*n), devtest.Noise(3, 2*n)
			product, sum := vectest.Fenced(t, vectest.End, a), vectest.Fenced(t, vectest.End, old)
			vec.ComplexMul(product, product, b)
			vec.ComplexMulAdd(sum, a, b)
			for i := range n {
				at := func(x []float32) complex128 { return complex128(complex(x[i], x[n+i])) }
				want := at(a) * at(b)
				for _, miss := range []complex128{at(product) - want, at(sum) - at(old) - want} {
					if !(math.Hypot(real(miss), imag(miss)) < 3e-7) {
						t.Fatalf("element %d of %d is off by %v", i, n, miss)
					}
				}
			}
		}
	})
}

func TestReductions(t *testing.T) {
	vectest.Each(t, func(t *testing.T) {
		if got := vec.MaxOf(nil); !math.IsInf(float64(got), -1) {
			t.Errorf("MaxOf nothing is %v", got)
		}
		for _, n := range lengths[1:] {
			a, b := vectest.Fenced(t, vectest.End, devtest.Noise(1, n)), vectest.Fenced(t, vectest.Start, devtest.Noise(2, n))
			var want, size float64
			for i := range a {
				want += float64(a[i]) * float64(b[i])
				size += math.Abs(float64(a[i] * b[i]))
			}
			if got := vec.Dot(a, b); !near(got, want, size, 2e-7) {
				t.Errorf("Dot of %d is %v, want %v", n, got, want)
			}
			for i := range a {
				a[i] -= 5
			}
			for i := 0; i < n; i += 1 + n/100 {
				before := a[i]
				for _, v := range []float32{-2, float32(math.NaN())} {
					a[i] = v
					if got := vec.MaxOf(a); !near(got, float64(v), 0, 0) {
						t.Fatalf("MaxOf %d with %v at %d is %v", n, v, i, got)
					}
				}
				a[i] = before
			}
		}
	})
}

func TestPCM(t *testing.T) {
	vectest.Each(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for width, convert := range map[int]func([]float32, []byte){2: vec.Int16, 3: vec.Int24, 4: vec.Int32} {
			for _, n := range lengths {
				full := int64(1) << (8*width - 1)
				var src []byte
				want := make([]float32, n)
				for i := range want {
					v := []int64{-full, full - 1, rng.Int64N(2*full) - full}[min(i, 2)]
					want[i] = float32(float64(v) / float64(full))
					for b := range width {
						src = append(src, byte(v>>(8*b)))
					}
				}
				got := vectest.Fenced(t, vectest.End, devtest.NaNs(n))
				if convert(got, vectest.Fenced(t, vectest.End, src)); !slices.Equal(got, want) {
					t.Errorf("%d samples of %d bytes differ", n, width)
				}
			}
		}
	})
}

func TestStereo(t *testing.T) {
	vectest.Each(t, func(t *testing.T) {
		for _, n := range lengths {
			fresh := func(n int) []float32 { return vectest.Fenced(t, vectest.End, devtest.NaNs(n)) }
			src, left, right, back := vectest.Fenced(t, vectest.End, devtest.Noise(1, 2*n)), fresh(n), fresh(n), fresh(2*n)
			vec.Deinterleave(left, right, src)
			for i := range n {
				if left[i] != src[2*i] || right[i] != src[2*i+1] {
					t.Fatalf("frame %d of %d is wrong", i, n)
				}
			}
			if vec.Interleave(back, left, right); !slices.Equal(back, src) {
				t.Errorf("%d frames do not come back", n)
			}
		}
	})
}

func TestWrongLengthsPanic(t *testing.T) {
	x, short := make([]float32, 64), make([]float32, 62)
	calls := map[string]func(){
		"ComplexMul":   func() { vec.ComplexMul(x, x, short) },
		"odd row":      func() { vec.ComplexMul(x[:63], x[:63], x[:63]) },
		"Dot":          func() { vec.Dot(x, short) },
		"Int24":        func() { vec.Int24(x, make([]byte, 191)) },
		"Deinterleave": func() { vec.Deinterleave(x[:32], x[32:], short) },
		"Interleave":   func() { vec.Interleave(short, x[:32], x[32:]) },
	}
	for _, c := range elementwise {
		calls[c.name] = func() { c.run(x, short, x) }
	}
	for name, call := range calls {
		if !vectest.Panics(call) {
			t.Errorf("%s took slices of the wrong lengths", name)
		}
	}
}

func BenchmarkElementwise(b *testing.B) {
	const n = 513
	dst, x := make([]float32, n), devtest.Noise(1, n)
	vec.Mul(x, x, x)
	for _, c := range elementwise {
		b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
			for b.Loop() {
				c.run(dst, x, x)
			}
		})
	}
}
