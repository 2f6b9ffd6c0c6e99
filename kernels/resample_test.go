package kernels_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func resampleReference(o kernels.Resample, src, table []float32) []float64 {
	up, phases := int64(o.Up), int64(len(table)/o.Taps-1)
	var y []float64
	for x := range slices.Chunk(src, o.N) {
		for j := range int64(o.Len) {
			position := o.Offset + j*int64(o.Down)
			fraction := (position%up + up) % up
			at, h := int((position-fraction)/up), table[int(fraction*phases/up)*o.Taps:]
			between := float64(fraction*phases%up) / float64(up)
			var sum float64
			for k := max(0, -at); k < min(o.Taps, o.N-at); k++ {
				sum += float64(x[at+k]) * ((1-between)*float64(h[k]) + between*float64(h[o.Taps+k]))
			}
			y = append(y, sum)
		}
	}
	return y
}

func TestResample(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, c := range []struct {
			kernels.Resample
			phases int
		}{
			{kernels.Resample{Up: 1, Down: 1, Taps: 1, N: 1, Len: 1}, 1},
			{kernels.Resample{Up: 1, Down: 3, Taps: 432, Offset: -215, N: 10000, Len: 3400}, 1},
			{kernels.Resample{Up: 1, Down: 3, Taps: 432, Offset: -215, N: 3000, Len: 1000}, 1}, // too few outputs for FFTs
			{kernels.Resample{Up: 1, Down: 10, Taps: 333, Offset: 41, N: 7001, Len: 900}, 2},
			{kernels.Resample{Up: 1, Down: 32, Taps: 641, Offset: -640, N: 5000, Len: 190}, 1},
			{kernels.Resample{Up: 1, Down: 8, Taps: 511, Offset: -3, N: 2500, Len: 300}, 1},
			{kernels.Resample{Up: 1, Down: 301, Taps: 800, Offset: -1000, N: 9000, Len: 37}, 1},
			{kernels.Resample{Up: 1, Down: 1, Taps: 40, Offset: -900, N: 50, Len: 1302}, 1},
			{kernels.Resample{Up: 3, Down: 1, Taps: 13, Offset: -20, N: 3000, Len: 9100}, 3},
			{kernels.Resample{Up: 160, Down: 147, Taps: 24, Offset: 77, N: 9000, Len: 9900}, 160},
			{kernels.Resample{Up: 301, Down: 200, Taps: 150, Offset: -9000, N: 4000, Len: 6100}, 32},
			{kernels.Resample{Up: 2, Down: 1, Taps: 7000, Offset: -7001, N: 4000, Len: 4099}, 2},
			{kernels.Resample{Up: 48001, Down: 44100, Taps: 40, Offset: -999999, N: 5000, Len: 5500}, 64},
			{kernels.Resample{Up: 1 << 30, Down: 1<<30 - 3, Taps: 11, Offset: -1 << 33, N: 900, Len: 900}, 7},
			{kernels.Resample{Up: 2, Down: 9001, Taps: 70000, Offset: -70001, N: 80000, Len: 20}, 2},
		} {
			op := c.Resample
			src, table := devtest.Noise(1, 2*op.N), devtest.Noise(2, (c.phases+1)*op.Taps)
			op.Src, op.Table, op.Dst = devtest.Guarded(t, dev, src), devtest.Guarded(t, dev, table), devtest.Poisoned(t, dev, 2*op.Len)
			devtest.Run(t, dev, op)
			if e := devtest.RelErr(devtest.Read(t, op.Dst), resampleReference(op, src, table)); e > 1e-6 {
				t.Errorf("%d/%d: relative error %.2g", op.Up, op.Down, e)
			}
		}
	})
}

func TestDecimationKeepsANaNWithinTheFilter(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		src, table, got := devtest.Noise(1, 400), devtest.Noise(2, 2*21), make([]float32, 50)
		src[200] = float32(math.NaN())
		op := kernels.Resample{Dst: kernels.Wrap(got), Src: kernels.Wrap(src), Table: kernels.Wrap(table), Up: 1, Down: 8, Taps: 21, N: 400, Len: 50}
		devtest.Run(t, dev, op)
		for j, want := range resampleReference(op, src, table) {
			if !near(float64(got[j]), want, 1e-5) {
				t.Errorf("output %d is %v, want %v", j, got[j], want)
			}
		}
	})
}

func TestResampleRefusesBadArguments(t *testing.T) {
	for want, spoil := range map[string]func(*kernels.Resample){
		"Up is 0":         func(o *kernels.Resample) { o.Up = 0 },
		"Taps is 0":       func(o *kernels.Resample) { o.Taps = 0 },
		"two or more":     func(o *kernels.Resample) { o.Taps = 8 },
		"N is 3":          func(o *kernels.Resample) { o.N = 3 },
		"Len is -1":       func(o *kernels.Resample) { o.Len = -1 },
		"reach more than": func(o *kernels.Resample) { o.Offset = math.MaxInt64 },
		"it needs 6":      func(o *kernels.Resample) { o.Len = 6 },
	} {
		op := kernels.Resample{Dst: kernels.Temp(5), Src: kernels.Temp(10), Table: kernels.Temp(8), Taps: 4, Up: 1, Down: 2, N: 10, Len: 5}
		spoil(&op)
		if err := devtest.CPU.Run(t.Context(), op); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want an error with %q", err, want)
		}
	}
}
