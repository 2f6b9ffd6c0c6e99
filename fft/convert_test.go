package fft_test

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/spectro/spectro/fft"
)

func TestConversionsMayOverlap(t *testing.T) {
	y := []float32{1, 2, 3, 4, 5}
	if _, err := fft.Convert(y[1:], y[:4]); err != nil || !slices.Equal(y, []float32{1, 1, 2, 3, 4}) {
		t.Errorf("Convert left %v, %v", y, err)
	}
	// Interleaved samples are often viewed as complex values where they lie.
	y = []float32{1, 2, 3, 4, 5, 6}
	z := unsafe.Slice((*complex64)(unsafe.Pointer(&y[0])), 3)
	if _, err := fft.Split(y, z, 3); err != nil || !slices.Equal(y, []float32{1, 3, 5, 2, 4, 6}) {
		t.Errorf("Split left %v, %v", y, err)
	}
	if _, err := fft.Join(z, y, 3); err != nil || !slices.Equal(z, []complex64{1 + 2i, 3 + 4i, 5 + 6i}) {
		t.Errorf("Join left %v, %v", z, err)
	}
}
