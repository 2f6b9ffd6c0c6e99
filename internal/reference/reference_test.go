package reference

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSampledErrorTracksTheWholeError(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{16, 400, 1009, 2 * 1009, 1 << 14} {
		x := make([]complex128, n)
		for i := range x {
			x[i] = complex(rng.NormFloat64(), rng.NormFloat64())
		}
		want := slices.Clone(x)
		Transform(want, []int{n}, 0)
		if e := SampledError(want, x); !(e < 1e-11) {
			t.Errorf("n = %d: the error of gonum's transform reads %g", n, e)
		}
		got := slices.Clone(want)
		for i := range got {
			got[i] += complex(rng.NormFloat64(), rng.NormFloat64())
		}
		for _, bins := range []int{n, n/2 + 1} {
			whole, sampled := Error(got[:bins], want[:bins]), SampledError(got[:bins], x)
			if !(math.Abs(sampled/whole-1) < 0.3) {
				t.Errorf("%d bins of %d: sampled error %g, whole error %g", bins, n, sampled, whole)
			}
		}
	}
}
