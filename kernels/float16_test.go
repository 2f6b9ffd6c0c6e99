package kernels_test

import (
	"math"
	"testing"

	"github.com/spectro/spectro/kernels"
)

// Every finite float16 is exact both ways, and what lies between two goes to the nearer, or the even one.
func TestFloat16(t *testing.T) {
	const infinity, sign = 0x7c00, 0x8000
	value := func(bits uint32) float32 {
		if bits < 1024 {
			return float32(math.Ldexp(float64(bits), -24))
		}
		return float32(math.Ldexp(float64(1024+bits%1024), int(bits/1024)-25))
	}
	packs := func(x float32, want uint32) {
		t.Helper()
		if got := math.Float32bits(kernels.PackFloat16([]float32{x, -x})[0]); got != want|(want|sign)<<16 {
			t.Fatalf("±%v packs as %#x, want %#x and its negative", x, got, want)
		}
	}
	for bits := range uint32(infinity) {
		x, tie := value(bits), (value(bits)+value(bits+1))/2
		packs(x, bits)
		packs(math.Nextafter32(tie, 0), bits)
		packs(tie, bits+bits%2)
		packs(math.Nextafter32(tie, 1e9), bits+1)
		if got := kernels.UnpackFloat16(kernels.PackFloat16([]float32{x, -x})); got[0] != x || got[1] != -x {
			t.Fatalf("±%v comes back as %v", x, got)
		}
	}
	got := kernels.UnpackFloat16(kernels.PackFloat16([]float32{1e9, float32(math.Inf(-1)), float32(math.NaN())}))
	if len(got) != 4 || !math.IsInf(float64(got[0]), 1) || !math.IsInf(float64(got[1]), -1) || !math.IsNaN(float64(got[2])) || got[3] != 0 {
		t.Errorf("1e9, −Inf and NaN come back as %v", got)
	}
}
