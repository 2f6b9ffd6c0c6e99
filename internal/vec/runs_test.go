package vec_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/internal/vec/vectest"
)

func TestRuns(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	// Small whole numbers make every order of summation exact.
	whole := func(n int) []float32 {
		x := make([]float32, n)
		for i := range x {
			x[i] = float32(rng.IntN(19) - 9)
		}
		return x
	}
	vectest.Each(t, func(t *testing.T) {
		for columns := 1; columns < 60; columns++ {
			rows, x := make([]vec.Run, 1+rng.IntN(25)), whole(columns)
			want := make([]float32, len(rows))
			for i := range rows {
				start := rng.IntN(columns + 1)
				rows[i] = vec.Run{Start: start, Weights: whole(rng.IntN(columns - start + 1))}
				for j, w := range rows[i].Weights {
					want[i] += w * x[start+j]
				}
			}
			for _, side := range []vectest.Side{vectest.Start, vectest.End} {
				got := vectest.Fenced(t, side, whole(len(rows)))
				vec.NewRuns(columns, rows).Apply(got, vectest.Fenced(t, side, x))
				if !slices.Equal(got, want) {
					t.Fatalf("%d columns: got %v, want %v", columns, got, want)
				}
			}
		}
	})
}
