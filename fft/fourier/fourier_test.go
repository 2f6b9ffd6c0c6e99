package fourier_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	gonum "gonum.org/v1/gonum/dsp/fourier"

	"github.com/spectro/spectro/fft/fourier"
	"github.com/spectro/spectro/internal/butterfly"
	"github.com/spectro/spectro/internal/vec/vectest"
)

// bound is the relative L2 error allowed.
const bound = 1e-14

func noise(seed, n int) []float64 {
	rng, x := rand.New(rand.NewPCG(1, uint64(seed))), make([]float64, n)
	for j := range x {
		x[j] = rng.NormFloat64()
	}
	return x
}

func asComplex(x []float64) []complex128 {
	return unsafe.Slice((*complex128)(unsafe.Pointer(unsafe.SliceData(x))), len(x)/2)
}

func distance(got, want []float64) float64 {
	var miss, norm float64
	for j, w := range want {
		miss, norm = miss+(got[j]-w)*(got[j]-w), norm+w*w
	}
	return math.Sqrt(miss / norm)
}

// The methods that both packages must have.
type (
	sized interface {
		Len() int
		Reset(int)
	}
	realFFT interface {
		sized
		Coefficients([]complex128, []float64) []complex128
		Sequence([]float64, []complex128) []float64
		Freq(int) float64
	}
	complexFFT interface {
		sized
		Coefficients(dst, seq []complex128) []complex128
		Sequence(dst, coeff []complex128) []complex128
		Freq(int) float64
		ShiftIdx(int) int
		UnshiftIdx(int) int
	}
	symmetric interface {
		sized
		Transform(dst, src []float64) []float64
	}
	quarterWave interface {
		sized
		CosCoefficients(dst, seq []float64) []float64
		CosSequence(dst, coeff []float64) []float64
		SinCoefficients(dst, seq []float64) []float64
		SinSequence(dst, coeff []float64) []float64
	}
)

// library is one package's transforms.
type library struct {
	real     realFFT
	complex  complexFFT
	dct, dst symmetric
	quarter  quarterWave
}

func (l library) sized() map[string]sized {
	return map[string]sized{"real": l.real, "complex": l.complex, "DCT": l.dct, "DST": l.dst, "quarter": l.quarter}
}

func ours() library {
	return library{fourier.NewFFT(2), fourier.NewCmplxFFT(2), fourier.NewDCT(2), fourier.NewDST(2), fourier.NewQuarterWaveFFT(2)}
}

func theirs() library {
	return library{gonum.NewFFT(2), gonum.NewCmplxFFT(2), gonum.NewDCT(2), gonum.NewDST(2), gonum.NewQuarterWaveFFT(2)}
}

// operation is a method on float64s, and its definition.
type operation struct {
	name           string
	dstLen, srcLen int
	inPlace        bool
	run            func(dst, src []float64)
	// weight is what src[j] counts for in dst[k].
	weight func(k, j int) float64
}

// operations resets the library to a length. At 1, its DCT has length 2.
func (l library) operations(n int) []operation {
	bins, m := n/2+1, max(n, 2)
	l.real.Reset(n)
	l.complex.Reset(n)
	l.dct.Reset(m)
	l.dst.Reset(n)
	l.quarter.Reset(n)
	root := func(a, b, period int) complex128 { return butterfly.Root(int(int64(a)*int64(b)%int64(period)), period) }
	// part is one part of a complex sum: that of index k, from the part j of a term.
	part := func(w complex128, k, j int) float64 {
		w *= [...]complex128{1, 1i}[j%2]
		return [...]float64{real(w), imag(w)}[k%2]
	}
	twiceUnless := func(once bool) float64 {
		if once {
			return 1
		}
		return 2
	}
	onReals := func(name string, n int, method func(dst, src []float64) []float64, weight func(k, j int) float64) operation {
		return operation{name, n, n, true, func(dst, src []float64) { method(dst, src) }, weight}
	}
	return []operation{
		{"FFT.Coefficients", 2 * bins, n, false, func(dst, src []float64) { l.real.Coefficients(asComplex(dst), src) },
			func(k, j int) float64 { return part(root(j, k/2, n), k, 0) }},
		{"FFT.Sequence", n, 2 * bins, false, func(dst, src []float64) { l.real.Sequence(dst, asComplex(src)) },
			func(k, j int) float64 { return twiceUnless(j/2*2%n == 0) * part(root(j/2, n-k, n), 0, j) }},
		{"CmplxFFT.Coefficients", 2 * n, 2 * n, true, func(dst, src []float64) { l.complex.Coefficients(asComplex(dst), asComplex(src)) },
			func(k, j int) float64 { return part(root(j/2, k/2, n), k, j) }},
		{"CmplxFFT.Sequence", 2 * n, 2 * n, true, func(dst, src []float64) { l.complex.Sequence(asComplex(dst), asComplex(src)) },
			func(k, j int) float64 { return part(cmplx.Conj(root(j/2, k/2, n)), k, j) }},
		onReals("DCT", m, l.dct.Transform, func(k, j int) float64 { return twiceUnless(j%(m-1) == 0) * real(root(j, k, 2*m-2)) }),
		onReals("DST", n, l.dst.Transform, func(k, j int) float64 { return -2 * imag(root(j+1, k+1, 2*n+2)) }),
		onReals("CosCoefficients", n, l.quarter.CosCoefficients, func(k, j int) float64 { return twiceUnless(j == 0) * real(root(j, 2*k+1, 4*n)) }),
		onReals("CosSequence", n, l.quarter.CosSequence, func(k, j int) float64 { return 4 * real(root(k, 2*j+1, 4*n)) }),
		onReals("SinCoefficients", n, l.quarter.SinCoefficients, func(k, j int) float64 { return -twiceUnless(j == n-1) * imag(root(j+1, 2*k+1, 4*n)) }),
		onReals("SinSequence", n, l.quarter.SinSequence, func(k, j int) float64 { return -4 * imag(root(k+1, 2*j+1, 4*n)) }),
	}
}

// apply runs on a poisoned, unaligned destination.
func (op operation) apply(src []float64) []float64 {
	dst := slices.Repeat([]float64{math.NaN()}, op.dstLen+1)[1:]
	op.run(dst, src)
	return dst
}

// direct is the definition of dst[k], with a compensated sum.
func (op operation) direct(k int, src []float64) float64 {
	var sum, lost float64
	for j, v := range src {
		term := v*op.weight(k, j) - lost
		next := sum + term
		sum, lost = next, next-sum-term
	}
	return sum
}

// gonum's real transforms lose digits as a prime factor grows, so the two may
// differ by more than bound. Direct sums then say whose error that is.
func TestEveryLengthMatchesGonum(t *testing.T) {
	last := 1000
	if testing.Short() {
		last = 130
	}
	var want [][]float64
	for n, l := 1, theirs(); n <= last; n++ {
		for _, op := range l.operations(n) {
			want = append(want, op.apply(noise(n, op.srcLen)))
		}
	}
	vectest.Each(t, func(t *testing.T) {
		rest, l := want, ours()
		for n := 1; n <= last; n++ {
			for _, op := range l.operations(n) {
				src := noise(n, op.srcLen)
				got := op.apply(src)
				switch e := distance(got, rest[0]); {
				case !(e < 1e-10):
					t.Errorf("%s of %d differs from gonum's by %.2g", op.name, n, e)
				case e > bound:
					op.checkSample(t, n, got, src, 2)
				}
				rest = rest[1:]
			}
		}
	})
}

// checkSample compares so many values with their definitions.
func (op operation) checkSample(t *testing.T, n int, got, src []float64, count int) {
	t.Helper()
	var power float64
	for _, v := range got {
		power += v * v / float64(len(got))
	}
	rng := rand.New(rand.NewPCG(2, uint64(n)))
	for range count {
		k := rng.IntN(len(got))
		if e := math.Abs(got[k]-op.direct(k, src)) / math.Sqrt(power); !(e < bound) {
			t.Errorf("%s of %d: value %d is off by %.2g of a typical one", op.name, n, k, e)
		}
	}
}

func TestLongSequencesMatchDirectSums(t *testing.T) {
	lengths := []int{1024, 4096, 5005, 10007, 17 * 19 * 32, 1 << 14, 44100, 65537}
	if testing.Short() {
		lengths = lengths[:5]
	}
	vectest.Each(t, func(t *testing.T) {
		for _, n := range lengths {
			for _, op := range ours().operations(n) {
				src := noise(n, op.srcLen)
				op.checkSample(t, n, op.apply(src), src, 2)
			}
		}
	})
}

// A round trip, whose two errors add as squares, shows the error of every value.
func TestHugeSequences(t *testing.T) {
	if testing.Short() {
		t.Skip("takes a second")
	}
	for _, n := range []int{1 << 20, 300_007} {
		ops := ours().operations(n)
		for i, src := range [][]float64{noise(n, n), noise(n, 2*n)} {
			forward, inverse := ops[2*i], ops[2*i+1]
			coeff := forward.apply(src)
			forward.checkSample(t, n, coeff, src, 1)
			back := inverse.apply(coeff)
			for j := range back {
				back[j] /= float64(n)
			}
			e := distance(back, src) / math.Sqrt2
			if t.Logf("%s of %d: error %.2g", forward.name, n, e); !(e < bound) {
				t.Errorf("%s of %d: error %.2g each way", forward.name, n, e)
			}
		}
	}
}

// kinds has a length for each method.
var kinds = []int{1, 2, 3, 4, 6, 15, 16, 23, 32, 46, 63, 64, 100, 105, 128, 441, 1000, 1009, 1024, 2018, 3375, 1 << 14}

func TestInPlaceBesideFencesWithoutAllocating(t *testing.T) {
	vectest.Each(t, func(t *testing.T) {
		for _, n := range kinds {
			for _, op := range ours().operations(n) {
				clean := noise(n, op.srcLen)
				want := op.apply(clean)
				for _, side := range []vectest.Side{vectest.Start, vectest.End} {
					src, dst := vectest.Fenced(t, side, clean), vectest.Fenced(t, side, make([]float64, op.dstLen))
					if allocations := testing.AllocsPerRun(1, func() { op.run(dst, src) }); allocations != 0 {
						t.Errorf("%s of %d allocates %v times", op.name, n, allocations)
					}
					if !slices.Equal(dst, want) || !slices.Equal(src, clean) {
						t.Errorf("%s of %d differs beside a fence, or changes its input", op.name, n)
					}
				}
				if op.inPlace {
					if op.run(clean, clean); !slices.Equal(clean, want) {
						t.Errorf("%s of %d differs in place", op.name, n)
					}
				}
			}
		}
	})
}

// outcome prints what a call returns, or why it panics.
func outcome[T int | uint64 | []float64 | []complex128 | [2][]complex128](call func() T) (text string) {
	defer func() {
		switch reason := recover().(type) {
		case string:
			text = reason
		case error:
			text = "a runtime error"
		}
	}()
	return fmt.Sprintf("%.9v", call())
}

// outcomes makes every call at a length, with slices and indices right and wrong.
func (l library) outcomes(n int) map[string]string {
	all := map[string]string{}
	for name, t := range l.sized() {
		all[name+" Reset"] = outcome(func() int { t.Reset(n); return t.Len() })
	}
	for i := -1; i <= n+1; i++ {
		all[fmt.Sprint("real Freq ", i)] = outcome(func() uint64 { return math.Float64bits(l.real.Freq(i)) })
		all[fmt.Sprint("complex Freq ", i)] = outcome(func() uint64 { return math.Float64bits(l.complex.Freq(i)) })
		all[fmt.Sprint("ShiftIdx ", i)] = outcome(func() int { return l.complex.ShiftIdx(i) })
		all[fmt.Sprint("UnshiftIdx ", i)] = outcome(func() int { return l.complex.UnshiftIdx(i) })
		for srcLen := range n + 2 {
			var reals []float64 // nil for −1
			var complexes []complex128
			if i >= 0 {
				reals, complexes = make([]float64, i), make([]complex128, i)
			}
			x, z, key := noise(1, srcLen), asComplex(noise(1, 2*srcLen)), fmt.Sprint(" to ", i, " from ", srcLen)
			all["real Coefficients"+key] = outcome(func() []complex128 { return l.real.Coefficients(complexes, x) })
			all["real Sequence"+key] = outcome(func() []float64 { return l.real.Sequence(reals, z) })
			all["complex Coefficients"+key] = outcome(func() []complex128 { return l.complex.Coefficients(complexes, z) })
			all["complex Sequence"+key] = outcome(func() []complex128 { return l.complex.Sequence(complexes, z) })
			for j, method := range []func(dst, src []float64) []float64{
				l.dct.Transform, l.dst.Transform, l.quarter.CosCoefficients, l.quarter.CosSequence, l.quarter.SinCoefficients, l.quarter.SinSequence,
			} {
				all[fmt.Sprint("real transform ", j, key)] = outcome(func() []float64 { return method(reals, x) })
			}
		}
	}
	return all
}

func TestResultsAndPanicsAreGonums(t *testing.T) {
	for n := 1; n < 7; n++ {
		got := ours().outcomes(n)
		for call, want := range theirs().outcomes(n) {
			if got[call] != want {
				t.Errorf("n = %d, %s: got %s, want %s", n, call, got[call], want)
			}
		}
	}
	for _, n := range []int{-2, 0} {
		want := theirs().sized()
		for name, got := range ours().sized() {
			if panics := vectest.Panics(func() { got.Reset(n) }); panics != vectest.Panics(func() { want[name].Reset(n) }) {
				t.Errorf("%s: whether a length of %d panics is %v, unlike gonum", name, n, panics)
			}
		}
	}
}

func TestRadixFunctionsAreGonums(t *testing.T) {
	type function = func([]complex128) []complex128
	lengths := func(trim func([]complex128) (even, remains []complex128)) function {
		return func(x []complex128) []complex128 {
			even, remains := trim(x)
			return slices.Concat(remains, []complex128{0}, even)
		}
	}
	for name, f := range map[string][2]function{
		"CoefficientsRadix2": {fourier.CoefficientsRadix2, gonum.CoefficientsRadix2},
		"CoefficientsRadix4": {fourier.CoefficientsRadix4, gonum.CoefficientsRadix4},
		"SequenceRadix2":     {fourier.SequenceRadix2, gonum.SequenceRadix2},
		"SequenceRadix4":     {fourier.SequenceRadix4, gonum.SequenceRadix4},
		"PadRadix2":          {fourier.PadRadix2, gonum.PadRadix2},
		"PadRadix4":          {fourier.PadRadix4, gonum.PadRadix4},
		"TrimRadix2":         {lengths(fourier.TrimRadix2), lengths(gonum.TrimRadix2)},
		"TrimRadix4":         {lengths(fourier.TrimRadix4), lengths(gonum.TrimRadix4)},
	} {
		for n := range 70 {
			var outcomes [2]string
			for side := range outcomes {
				x := asComplex(noise(n, 2*n))
				outcomes[side] = outcome(func() [2][]complex128 { return [2][]complex128{f[side](x), x} })
			}
			if outcomes[0] != outcomes[1] {
				t.Errorf("%s of %d: got %s, want %s", name, n, outcomes[0], outcomes[1])
			}
		}
	}
}
