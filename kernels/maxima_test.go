package kernels_test

import (
	"math"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func TestMaximaKeepNaNsAndInfinities(t *testing.T) {
	const n, frames, bins = 16, 80, 9
	ones := slices.Repeat([]float32{1}, n)
	bank, err := kernels.NewBank(n, []kernels.Band{{Start: 0, Weights: ones[:7]}, {Start: 7, Weights: ones[:9]}, {}})
	must(t, err)
	stft := func(pool, detrend int, log kernels.Log) func(dst, src kernels.Buffer) kernels.Op {
		return func(dst, src kernels.Buffer) kernels.Op {
			return kernels.STFT{Dst: dst, Src: src, Window: kernels.Wrap(ones), N: n, Hop: n, Frames: frames,
				Output: kernels.OutputPower, Pool: pool, Max: true, Detrend: detrend, Log: log}
		}
	}
	nan, low := float32(math.NaN()), float32(math.Inf(-1))
	for name, c := range map[string]struct {
		outputs int
		odd     []float32
		op      func(dst, src kernels.Buffer) kernels.Op
	}{
		"STFT":              {frames / 8 * bins, []float32{nan, -nan}, stft(8, 0, kernels.Log{})},
		"STFT in two parts": {2 * bins, []float32{nan}, stft(40, 0, kernels.Log{Factor: 10, Floor: 1e-10})},
		"STFT in steps":     {frames / 8 * bins, []float32{nan}, stft(8, 1, kernels.Log{})},
		"Pool": {2 * n, []float32{nan, low}, func(dst, src kernels.Buffer) kernels.Op {
			return kernels.Pool{Dst: dst, Src: src, Width: n, Group: 79, Max: true}
		}},
		"Pool with a logarithm": {2 * n, []float32{nan}, func(dst, src kernels.Buffer) kernels.Op {
			return kernels.Pool{Dst: dst, Src: src, Width: n, Group: 79, Max: true, Log: kernels.Log{Factor: 1, Floor: 1e-3}}
		}},
		"STFT with a logarithm": {frames * bins, []float32{nan}, stft(0, 0, kernels.Log{Factor: 1, Floor: 1e-2})},
		"Bands": {3 * frames, []float32{nan, low}, func(dst, src kernels.Buffer) kernels.Op {
			return kernels.Bands{Dst: dst, Src: src, Bank: bank, Max: true}
		}},
		"LimitRange": {frames * n, []float32{nan, low}, func(dst, src kernels.Buffer) kernels.Op {
			return kernels.LimitRange{Dst: dst, Src: src, Rows: 2, Range: 1}
		}},
		"Rephase": {frames * n, []float32{nan}, func(dst, src kernels.Buffer) kernels.Op {
			return kernels.Rephase{Dst: dst, Magnitude: kernels.Wrap(devtest.Noise(2, frames*n/2)), Src: src, Bins: n / 2}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, odd := range c.odd {
				x, got, want := devtest.Noise(1, frames*n), make([]float32, c.outputs), make([]float32, c.outputs)
				x[3*n+2] = odd
				copy(x[(frames-1)*n:], slices.Repeat([]float32{odd}, n))
				devtest.Run(t, devtest.SharedGPU(t), c.op(kernels.Wrap(got), kernels.Wrap(x)))
				devtest.Run(t, nil, c.op(kernels.Wrap(want), kernels.Wrap(x)))
				if math.IsNaN(float64(odd)) && !slices.ContainsFunc(want, func(v float32) bool { return math.IsNaN(float64(v)) }) {
					t.Error("the CPU hides the NaN")
				}
				for i, w := range want {
					g, w := float64(got[i]), float64(w)
					if g != w && math.IsNaN(g) != math.IsNaN(w) || math.IsInf(g, 0) != math.IsInf(w, 0) || math.Abs(g-w) > 1e-3 {
						t.Fatalf("with %v, value %d is %v on the GPU and %v on the CPU", odd, i, g, w)
					}
				}
			}
		})
	}
}
