package cpufft_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/spectro/spectro/internal/butterfly"
	"github.com/spectro/spectro/internal/cpufft"
	"github.com/spectro/spectro/internal/devtest"
)

// directBin is the DFT's definition. Its roots come by recurrence, from an exact
// one every so often.
func directBin(re, im []float32, k int) (sum complex128) {
	n := len(re)
	step, w := butterfly.Root(k, n), complex128(0)
	for j := range re {
		if j%4096 == 0 {
			w = butterfly.Root(int(int64(j)*int64(k)%int64(n)), n)
		}
		sum += w * complex128(complex(re[j], im[j]))
		w *= step
	}
	return sum
}

// A sample of bins shows that the transform is the DFT, and a round trip, whose
// two errors add as squares, shows the error of all of them.
func TestHugeRows(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds and half a gigabyte")
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1 << 24, 3 * 3 * 3 * 5 * 5 * 7 * 7 * 11 * 13, 1_000_003} {
		p, x, y := cpufft.Complex(n), devtest.Noise(n, 2*n), make([]float32, 2*n)
		scratch := make([]float32, p.Scratch())
		p.Transform(y, x, false, 1, scratch)
		var energy, miss float64
		for _, v := range x {
			energy += float64(v) * float64(v)
		}
		for _, k := range []int{n - 1, rng.IntN(n), rng.IntN(n), rng.IntN(n)} {
			got := complex128(complex(y[k], y[n+k]))
			if e := cmplx.Abs(got-directBin(x[:n], x[n:], k)) / math.Sqrt(energy); !(e < 3*bound(n)) {
				t.Errorf("%v: bin %d is off by %.3g of a typical bin", p, k, e)
			}
		}
		p.Transform(y, y, true, 1/float32(n), scratch)
		for j, v := range x {
			miss += float64(y[j]-v) * float64(y[j]-v)
		}
		e := math.Sqrt(miss / energy / 2)
		if t.Logf("%v: error %.3g", p, e); !(e <= bound(n)) {
			t.Errorf("%v: error %.3g each way, want at most %g", p, e, bound(n))
		}
	}
}
