package kernels_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func sumOrMax(x []float64, byMax bool) float64 {
	if byMax && len(x) > 0 {
		return floats.Max(x)
	}
	return floats.Sum(x)
}

func poolReference(rows [][]float64, size int, byMax bool) (want []float64) {
	for group := range slices.Chunk(rows, size) {
		for i := range group[0] {
			var column []float64
			for _, row := range group {
				column = append(column, row[i])
			}
			want = append(want, sumOrMax(column, byMax))
		}
	}
	return want
}

func bandsReference(row []float64, bands []kernels.Band, byMax bool) (want []float64) {
	for _, b := range bands {
		weighted := toFloat64s(b.Weights)
		floats.Mul(weighted, row[b.Start:][:len(weighted)])
		want = append(want, sumOrMax(weighted, byMax))
	}
	return want
}

func logReference(x []float64, l kernels.Log) []float64 {
	for i, v := range x {
		if l.Factor != 0 {
			x[i] = float64(l.Factor) * math.Log10(max(v, float64(l.Floor)))
		}
	}
	return x
}

func TestPool(t *testing.T) {
	negative := positiveNoise(1, 2*1100*3)
	for i := range negative {
		negative[i] = -negative[i]
	}
	cases := []struct {
		kernels.Pool
		src []float32
	}{
		{kernels.Pool{Width: 5, Group: 1, Scale: 3}, devtest.Noise(1, 35)},
		{kernels.Pool{Width: 37, Group: 4, Signals: 3, Scale: 0.25, Log: kernels.Log{Factor: 10, Floor: 0.1}}, devtest.Noise(1, 3*10*37)},
		{kernels.Pool{Width: 3, Group: 1050, Signals: 2, Scale: 2, Max: true}, negative},
		{kernels.Pool{Width: 3, Group: 33, Signals: 2, Scale: 1}, negative},
		// One after another, these would be wrong in the third digit.
		{kernels.Pool{Width: 1, Group: math.MaxInt, Scale: 1}, slices.Repeat([]float32{0.1}, 100000)},
	}
	eachLayout(t, func(t *testing.T, dev *kernels.Device, put func([]float32) kernels.Buffer) {
		for i, c := range cases {
			var want []float64
			for signal := range slices.Chunk(toFloat64s(c.src), len(c.src)/max(1, c.Signals)) {
				want = append(want, poolReference(slices.Collect(slices.Chunk(signal, c.Width)), c.Group, c.Max)...)
			}
			floats.Scale(float64(c.Scale), want)
			c.Dst, c.Src = put(devtest.NaNs(len(want))), put(c.src)
			devtest.Run(t, dev, c.Pool)
			checkClose(t, fmt.Sprint("case ", i), c.Dst, logReference(want, c.Log), 1e-6)
		}
	})
}

func TestBands(t *testing.T) {
	eachLayout(t, func(t *testing.T, dev *kernels.Device, put func([]float32) kernels.Buffer) {
		for _, size := range []struct{ bins, bands, rows int }{{1, 2, 3}, {5, 9, 2}, {201, 80, 19}, {300, 250, 3}} {
			bands, src := testBands(size.bins, size.bands), devtest.Noise(1, size.rows*size.bins)
			for _, o := range []kernels.Bands{{}, {Max: true}, {Log: kernels.Log{Factor: -2, Floor: 0.5}}} {
				var want []float64
				for row := range slices.Chunk(toFloat64s(src), size.bins) {
					want = append(want, bandsReference(row, bands, o.Max)...)
				}
				o.Dst, o.Src, o.Bank = put(devtest.NaNs(len(want))), put(src), newBank(t, size.bins, bands)
				devtest.Run(t, dev, o)
				checkClose(t, fmt.Sprintf("%+v, Max %v, %+v", size, o.Max, o.Log), o.Dst, logReference(want, o.Log), 4e-7)
			}
		}
	})
}

func TestRephaseDrawsTheSamePhasesOnEveryDevice(t *testing.T) {
	const bins, rows = 33, 100
	magnitude, want := positiveNoise(1, rows*bins), make([]float32, 2*rows*bins)
	o := kernels.Rephase{Dst: kernels.Wrap(want), Magnitude: kernels.Wrap(magnitude), Bins: bins, Seed: 0xfedcba98}
	devtest.Run(t, nil, o)
	var mean complex128
	for i, m := range toFloat64s(magnitude) {
		re, im := float64(want[2*i-i%bins]), float64(want[2*i-i%bins+bins])
		if got := math.Hypot(re, im); math.Abs(got/m-1) > 2e-7 {
			t.Fatalf("magnitude %d is %g, want %g", i, got, m)
		}
		mean += complex(re/m/(rows*bins), im/m/(rows*bins))
	}
	if math.Hypot(real(mean), imag(mean)) > 0.05 {
		t.Errorf("the mean phasor is %g, want about 0", mean)
	}
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		o.Dst = devtest.Poisoned(t, dev, len(want))
		devtest.Run(t, dev, o)
		checkClose(t, "phases", o.Dst, toFloat64s(want), 4e-7)
	})
}
