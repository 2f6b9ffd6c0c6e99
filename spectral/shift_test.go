package spectral_test

import (
	"math"
	"slices"
	"testing"

	"github.com/spectro/spectro/spectral"
)

func TestShiftFrequencyKeepsItsPhase(t *testing.T) {
	const rate, hz = 2_400_000, -123_457
	for _, first := range []int64{0, 100 * 3600 * rate} {
		re, im := slices.Repeat([]float32{0.6}, 1300), slices.Repeat([]float32{0.8}, 1300)
		if err := spectral.ShiftFrequency(re, im, first, hz, rate); err != nil {
			t.Fatal(err)
		}
		for i := range re {
			sin, cos := math.Sincos(2*math.Pi*float64((first+int64(i))%rate*hz%rate)/rate + math.Atan2(0.8, 0.6))
			if math.Hypot(float64(re[i])-cos, float64(im[i])-sin) > 5e-7 {
				t.Fatalf("sample %d after %d: got %v%+vi, want %v%+vi", i, first, re[i], im[i], cos, sin)
			}
		}
	}
	if spectral.ShiftFrequency(nil, nil, 0, math.NaN(), 1) == nil || spectral.ShiftFrequency(nil, []float32{0}, 0, 1, 1) == nil {
		t.Error("bad arguments were accepted")
	}
}
