package cpufft_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"sync"
	"testing"

	"github.com/spectro/spectro/internal/cpufft"
	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/internal/vec/vectest"
)

// kinds has a length for each method, with lanes that come out even and not.
var kinds = []int{
	1, 2, 3, 4, 5, 8, 11, 15, 16, 17, 32, 34, 49, 51, 64, 72, 85, 91, 128, 187, 221, 255, 315, 343, 400, 441, 882, 1000, 1009,
	1024, 2018, 3375, 4096, 5000, 19, 23, 46, 200, 136, 1800, 625, 729, 1001, 5 * 37, 256, 323, 361, 512, 17 * 19 * 16,
}

// long lengths take several calls of assembly for a pass.
var long = []int{8192, 10007, 15625, 8 * 4125 * 2, 44100, 65536, 2 * 23 * 1031, 16385 * 8, 177147, 8 * 16875, 5 * 65537, 1 << 18}

const scale = 0.75

// operation is one of the four transforms of a length.
type operation struct {
	name                    string
	srcRow, dstRow, scratch int
	run                     func(dst, src, scratch []float32)
	want                    func(dst []float64, row []float32) []float64 // appends
}

func operations(n int) []operation {
	c, r, bins := cpufft.Complex(n), cpufft.Real(n), n/2+1
	return []operation{
		{
			"forward " + c.String(), 2 * n, 2 * n, c.Scratch(),
			func(dst, src, scratch []float32) { c.Transform(dst, src, false, scale, scratch) },
			func(dst []float64, row []float32) []float64 {
				return appendSplit(dst, dft(joined(row[:n], row[n:])), scale)
			},
		},
		{
			"inverse " + c.String(), 2 * n, 2 * n, c.Scratch(),
			func(dst, src, scratch []float32) { c.Transform(dst, src, true, scale, scratch) },
			func(dst []float64, row []float32) []float64 {
				return appendSplit(dst, inverseOf(dft(joined(row[:n], row[n:]))), scale)
			},
		},
		{
			"forward " + r.String(), n, 2 * bins, r.Scratch(),
			func(dst, src, scratch []float32) { r.Forward(dst, src, scale, scratch) },
			func(dst []float64, row []float32) []float64 {
				return appendSplit(dst, dft(joined(row, make([]float32, n)))[:bins], scale)
			},
		},
		{
			"inverse " + r.String(), 2 * bins, n, r.Scratch(),
			func(dst, src, scratch []float32) { r.Inverse(dst, src, scale, scratch) },
			func(dst []float64, row []float32) []float64 {
				x := make([]complex128, n)
				for k, v := range joined(row[:bins], row[bins:]) {
					x[(n-k)%n], x[k] = cmplx.Conj(v), v
				}
				return append(dst, appendSplit(nil, inverseOf(dft(x)), scale)[:n]...)
			},
		},
	}
}

// apply runs with a poisoned output and dirty, unaligned scratch.
func (op operation) apply(src []float32) []float32 {
	dst := devtest.NaNs(len(src) / op.srcRow * op.dstRow)
	op.run(dst, src, devtest.NaNs(op.scratch + 1)[1:])
	return dst
}

func TestEveryLengthMatchesGonum(t *testing.T) {
	lengths, sweep := slices.Concat(kinds, long), 1024
	if testing.Short() {
		lengths, sweep = slices.Concat(kinds, long[:5]), 200
	}
	for n := 1; n <= sweep; n++ {
		lengths = append(lengths, n)
	}
	type example struct {
		n, op int
		src   []float32
		want  []float64
	}
	var examples []example
	for _, n := range lengths {
		for i, op := range operations(n) {
			e := example{op: i, n: n, src: devtest.Noise(n, op.srcRow*(1+256/n))}
			for row := range slices.Chunk(e.src, op.srcRow) {
				e.want = op.want(e.want, row)
			}
			examples = append(examples, e)
		}
	}
	vectest.Each(t, func(t *testing.T) {
		worst := map[float64]float64{}
		for _, e := range examples {
			op := operations(e.n)[e.op] // of this instruction set
			got := devtest.RelErr(op.apply(e.src), e.want)
			if got > bound(e.n) {
				t.Errorf("%s: error %.3g, want at most %g", op.name, got, bound(e.n))
			}
			worst[bound(e.n)] = max(worst[bound(e.n)], got)
		}
		t.Logf("the worst error under each bound: %.3g", worst)
	})
}

// eachOperation runs f for every transform of the lengths, with each instruction set.
func eachOperation(t *testing.T, lengths []int, f func(t *testing.T, op operation)) {
	vectest.Each(t, func(t *testing.T) {
		for _, n := range lengths {
			for _, op := range operations(n) {
				f(t, op)
			}
		}
	})
}

func TestRowsAreIndependent(t *testing.T) {
	eachOperation(t, kinds, func(t *testing.T, op operation) {
		rows := 19 + 4096/op.srcRow
		src := devtest.Noise(1, rows*op.srcRow)
		src[2*op.srcRow], src[5*op.srcRow] = float32(math.NaN()), 1e30
		all := op.apply(src)
		for _, together := range []int{1, 3, 8} {
			var got []float32
			for part := range slices.Chunk(src, together*op.srcRow) {
				got = append(got, op.apply(part)...)
			}
			if !vectest.SameBits(got, all) {
				t.Errorf("%s: rows differ when taken %d at a time", op.name, together)
			}
		}
	})
}

func TestStaysWithinItsSlices(t *testing.T) {
	eachOperation(t, append(long[:5:5], kinds...), func(t *testing.T, op operation) {
		for _, rows := range []int{1, 2 + 9*min(1, 1024/op.srcRow), 2048 / op.srcRow} {
			for _, side := range []vectest.Side{vectest.Start, vectest.End} {
				clean := devtest.Noise(1, rows*op.srcRow)
				want := op.apply(clean)
				src, dst := vectest.Fenced(t, side, clean), vectest.Fenced(t, side, devtest.NaNs(len(want)))
				scratch := vectest.Fenced(t, side, devtest.NaNs(op.scratch))
				op.run(dst, src, scratch)
				if !slices.Equal(dst, want) || !slices.Equal(src, clean) {
					t.Errorf("%s: %d rows differ beside a fence, or src changed", op.name, rows)
				}
			}
		}
	})
}

// A large batch takes the paths that prefetch, which here run into the fence.
func TestLargeBatchMatchesItsRows(t *testing.T) {
	eachOperation(t, []int{64, 400, 1024}, func(t *testing.T, op operation) {
		const floats = 1<<19 + 1<<13
		src := vectest.Fenced(t, vectest.End, devtest.Noise(1, floats/op.srcRow*op.srcRow))
		all := op.apply(src)
		for _, row := range []int{0, 1, 17, floats/op.srcRow - 1} {
			if !slices.Equal(op.apply(slices.Clone(src[row*op.srcRow:][:op.srcRow])), all[row*op.dstRow:][:op.dstRow]) {
				t.Errorf("%s: row %d differs in a large batch", op.name, row)
			}
		}
	})
}

func TestComplexInPlace(t *testing.T) {
	vectest.Each(t, func(t *testing.T) {
		for _, n := range append(long[:5:5], kinds...) {
			for _, op := range operations(n)[:2] {
				x := devtest.Noise(1, op.srcRow*(2+2048/n))
				want := op.apply(x)
				if op.run(x, x, devtest.NaNs(op.scratch)); !slices.Equal(x, want) {
					t.Errorf("%s differs in place", op.name)
				}
			}
		}
	})
}

func TestRealEndsHaveNoImaginaryPart(t *testing.T) {
	vectest.Each(t, func(t *testing.T) {
		for _, n := range kinds {
			ops, bins := operations(n), n/2+1
			spectrum := ops[2].apply(devtest.Noise(1, n))
			want := ops[3].apply(spectrum)
			for _, k := range []int{0, n / 2 * (1 - n%2)} {
				if v := spectrum[bins+k]; v != 0 && !math.IsNaN(float64(v)) {
					t.Errorf("%s: bin %d has the imaginary part %v", ops[2].name, k, v)
				}
				spectrum[bins+k] = float32(math.NaN())
			}
			if !slices.Equal(ops[3].apply(spectrum), want) {
				t.Errorf("%s reads the imaginary part of DC or Nyquist", ops[3].name)
			}
		}
	})
}

func TestColumns(t *testing.T) {
	vectest.Each(t, func(t *testing.T) {
		for _, n := range []int{1, 2, 7, 16, 17, 30, 64, 441, 1009, 1024, 4608} {
			for i, count := range []int{1, 7, 8, 29, 8 + 4096/n} {
				// The imaginary parts lie in a plane of their own, or in each row.
				stride, imag := count+3, n*(count+3)
				if i%2 == 1 {
					stride, imag = 2*count+1, count
				}
				checkColumns(t, n, count, stride, imag, (n+i)%3 == 0)
			}
		}
		checkColumns(t, 256, 40, 2048, 1024, false) // far enough apart to be prefetched
	})
}

func checkColumns(t *testing.T, n, count, stride, imag int, inverse bool) {
	p, name := cpufft.Complex(n), fmt.Sprintf("%d columns of %d", count, n)
	clean := devtest.Noise(n, (n-1)*stride+imag+count)
	src, dst := vectest.Fenced(t, vectest.End, clean), vectest.Fenced(t, vectest.End, clean)
	scratch := vectest.Fenced(t, vectest.End, devtest.NaNs(p.ColumnScratch()))
	p.Columns(dst, src, count, stride, imag, inverse, scale, scratch)
	if !slices.Equal(src, clean) {
		t.Errorf("%s: src changed", name)
	}
	cut := count / 3
	p.Columns(src, src, cut, stride, imag, inverse, scale, scratch)
	p.Columns(src[cut:], src[cut:], count-cut, stride, imag, inverse, scale, scratch)
	if !slices.Equal(src, dst) {
		t.Errorf("%s differ in place and in two calls", name)
	}

	var got []float32
	var want []float64
	op := operations(n)[0]
	if inverse {
		op = operations(n)[1]
	}
	for c := range count {
		var column []float32
		for _, first := range []int{c, c + imag} {
			for j := range n {
				at := first + j*stride
				column, got, dst[at] = append(column, clean[at]), append(got, dst[at]), clean[at]
			}
		}
		want = op.want(want, column)
	}
	if e := devtest.RelErr(got, want); e > bound(n) {
		t.Errorf("%s: error %.3g, want at most %g", name, e, bound(n))
	}
	if !slices.Equal(dst, clean) {
		t.Errorf("%s: values between the columns changed", name)
	}
}

func TestWrongLengthsPanic(t *testing.T) {
	c, r, x := cpufft.Complex(64), cpufft.Real(64), make([]float32, 1<<16)
	for name, call := range map[string]func(){
		"no points":            func() { cpufft.Complex(0) },
		"part of a row":        func() { c.Transform(x, x[:130], false, 1, x) },
		"short dst":            func() { c.Transform(x[:127], x[:128], false, 1, x) },
		"short scratch":        func() { c.Transform(x, x, false, 1, x[:c.Scratch()-1]) },
		"short spectrum":       func() { r.Forward(x[:65], x[:64], 1, x) },
		"part of a spectrum":   func() { r.Inverse(x, x[:64], 1, x) },
		"short real scratch":   func() { r.Forward(x, x[:64], 1, x[:r.Scratch()-1]) },
		"columns past the end": func() { c.Columns(x, x[:1023], 8, 8, 512, false, 1, x) },
		"overflowing stride":   func() { c.Columns(x, x, 8, math.MaxInt/2, 8, false, 1, x) },
		"negative stride":      func() { c.Columns(x, x, 8, -16, 8, false, 1, x) },
		"short column scratch": func() { c.Columns(x, x, 8, 16, 8, false, 1, x[:c.ColumnScratch()-1]) },
	} {
		if !vectest.Panics(call) {
			t.Errorf("%s: no panic", name)
		}
	}
}

func TestPlannedCallsAllocateNothing(t *testing.T) {
	for _, n := range append(long[:5:5], kinds...) {
		c, r := cpufft.Complex(n), cpufft.Real(n)
		x, y, scratch := make([]float32, 18*n), make([]float32, 18*n), make([]float32, max(c.Scratch(), c.ColumnScratch(), r.Scratch()))
		if allocs := testing.AllocsPerRun(1, func() {
			cpufft.Complex(n).Transform(y[:2*n], x[:2*n], false, 1, scratch)
			cpufft.Complex(n).Columns(y, x, 9, 18, 9, false, 1, scratch)
			cpufft.Real(n).Forward(y, x[:n], 1, scratch)
			cpufft.Real(n).Inverse(y, x[:2*(n/2+1)], 1, scratch)
		}); allocs != 0 {
			t.Errorf("n = %d: %v allocations", n, allocs)
		}
	}
}

func TestCacheSharesPlansAndForgetsThem(t *testing.T) {
	const n = 1201
	var plans [8]*cpufft.ComplexPlan
	var wg sync.WaitGroup
	for i := range plans {
		wg.Go(func() { plans[i] = cpufft.Complex(n) })
	}
	wg.Wait()
	if len(slices.Compact(plans[:])) != 1 {
		t.Error("goroutines got different plans")
	}
	for other := 1; other <= 300; other++ {
		cpufft.Complex(other)
	}
	if cpufft.Complex(n) == plans[0] {
		t.Error("the plan outlived 300 others")
	}
}
