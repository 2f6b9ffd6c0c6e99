package butterfly

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
)

func TestProgramsMatchGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for radix := 1; radix <= 64; radix++ {
		values := make([]complex128, radix)
		for j := range values {
			values[j] = complex(rng.NormFloat64(), rng.NormFloat64())
		}
		want := fourier.NewCmplxFFT(radix).Coefficients(nil, values)
		p := New(radix)
		for _, s := range p.Steps {
			v := complex(s.K, 0) * values[s.B]
			if s.Turn {
				v *= 1i
			}
			if s.A != None {
				v += values[s.A]
			}
			values = append(values, v)
		}
		for k, v := range p.Out {
			if cmplx.Abs(values[v]-want[k]) > 1e-12 {
				t.Errorf("radix %d, bin %d: got %v, want %v", radix, k, values[v], want[k])
			}
		}
	}
}

func TestRoot(t *testing.T) {
	for _, n := range []int{1, 2, 3, 8, 24, 1009} {
		for j := -n; j <= 2*n; j++ {
			want := cmplx.Rect(1, -2*math.Pi*float64(j)/float64(n))
			if got := Root(j, n); cmplx.Abs(got-want) > 4e-15 {
				t.Fatalf("Root(%d, %d) = %v, want %v", j, n, got, want)
			}
		}
	}
	if got := Root(3, 12); got != -1i {
		t.Errorf("a quarter turn is %v, want exactly -1i", got)
	}
}

func TestChirpKeepsItsPhaseAtLargeIndices(t *testing.T) {
	const n = 16777259
	// For odd n, (n−j)² ≡ j² + n modulo 2n.
	if got, want := Chirp(n-3, n), -Chirp(3, n); cmplx.Abs(got-want) > 1e-15 {
		t.Errorf("got %v, want %v", got, want)
	}
}
