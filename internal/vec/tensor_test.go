package vec_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/internal/vec/vectest"
)

func TestExpAndSiLU(t *testing.T) {
	x := []float32{0, float32(math.NaN()), float32(math.Inf(-1)), -math.MaxFloat32, -1e9}
	for v := float32(-100); v <= 88; v += 0.00371 {
		x = append(x, v)
	}
	vectest.Each(t, func(t *testing.T) {
		exp, silu := make([]float32, len(x)), make([]float32, len(x))
		vec.Exp(exp, x, 0, 1)
		vec.SiLU(silu, x)
		for i, v := range x {
			wantExp, wantSiLU := math.Exp(float64(v)), float64(v)/(1+math.Exp(-float64(v)))
			if v < -87 {
				wantExp, wantSiLU = 0, 0
			}
			if !near(exp[i], wantExp, wantExp, 2e-7) || !near(silu[i], wantSiLU, math.Abs(wantSiLU), 3e-7) {
				t.Fatalf("at %v, Exp is %v and SiLU %v; want %v and %v", v, exp[i], silu[i], wantExp, wantSiLU)
			}
		}
		if vec.Exp(exp[:1], []float32{5}, 3, 0.5); !near(exp[0], math.E, math.E, 2e-7) {
			t.Errorf("exp((5 - 3) / 2) is %v", exp[0])
		}
	})
}

// wholeMatrix has gaps between its rows, a fence after its last, and small whole
// numbers, which make every order of summation exact.
func wholeMatrix(t *testing.T, rng *rand.Rand, rows, cols int) vec.Matrix {
	t.Helper()
	stride := cols + rng.IntN(3)
	data := make([]float32, (rows-1)*stride+cols)
	for i := range data {
		data[i] = float32(rng.IntN(19) - 9)
	}
	return vec.Matrix{Data: vectest.Fenced(t, vectest.End, data), Rows: rows, Cols: cols, Stride: stride}
}

func TestMatMulAddAndTranspose(t *testing.T) {
	vectest.Each(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for range 200 {
			rows, terms, cols := 1+rng.IntN(26), 1+rng.IntN(26), 1+rng.IntN(50)
			dst, a, b := wholeMatrix(t, rng, rows, cols), wholeMatrix(t, rng, rows, terms), wholeMatrix(t, rng, terms, cols)
			turned := wholeMatrix(t, rng, cols, rows)
			want, wantTurned := slices.Clone(dst.Data), slices.Clone(turned.Data)
			for i := range rows {
				for j := range cols {
					for k, x := range a.Row(i) {
						want[i*dst.Stride+j] += x * b.Row(k)[j]
					}
					wantTurned[j*turned.Stride+i] = want[i*dst.Stride+j]
				}
			}
			if vec.MatMulAdd(dst, a, b); !slices.Equal(dst.Data, want) {
				t.Fatalf("the product of %d × %d and %d × %d is wrong", rows, terms, terms, cols)
			}
			if vec.Transpose(turned, dst); !slices.Equal(turned.Data, wantTurned) {
				t.Fatalf("the transpose of %d × %d is wrong", rows, cols)
			}
		}
	})
}

func TestShortMatricesPanic(t *testing.T) {
	square := func(n int) vec.Matrix { return vec.Matrix{Data: make([]float32, n), Rows: 16, Cols: 16, Stride: 16} }
	if !vectest.Panics(func() { vec.MatMulAdd(square(256), square(256), square(255)) }) {
		t.Error("MatMulAdd took a short matrix")
	}
	if !vectest.Panics(func() { vec.Transpose(square(255), square(256)) }) {
		t.Error("Transpose took a short matrix")
	}
}
