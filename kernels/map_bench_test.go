package kernels_test

import (
	"math"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

// BenchmarkMap times formulas on one thread, beside the loops that a user would write.
func BenchmarkMap(b *testing.B) {
	const width, rows = 513, 4096
	dev := devtest.Open(b, kernels.Config{Backend: kernels.CPU, Threads: 1})
	dst, x, y := make([]float32, 2*width*rows), devtest.Noise(1, 2*width*rows), devtest.Noise(2, 2*width*rows)
	for _, c := range []struct {
		name, expr string
		arg        func(string, kernels.Buffer) kernels.Arg
		loop       func(dst, x, y []float32) // of one split row, or two real ones
	}{
		{"scale", "0.5*x + 1", kernels.RealArg, func(dst, x, _ []float32) {
			for i, v := range x {
				dst[i] = 0.5*v + 1
			}
		}},
		{"add", "x + y", kernels.RealArg, func(dst, x, y []float32) {
			for i, v := range x {
				dst[i] = v + y[i]
			}
		}},
		{"decibels", "20 * log10(abs(x))", kernels.RealArg, func(dst, x, _ []float32) {
			for i, v := range x {
				dst[i] = float32(20 * math.Log10(math.Abs(float64(v))))
			}
		}},
		{"sin", "sin(x)", kernels.RealArg, func(dst, x, _ []float32) {
			for i, v := range x {
				dst[i] = float32(math.Sin(float64(v)))
			}
		}},
		{"product", "x * y", kernels.ComplexArg, func(dst, x, y []float32) {
			for i, j := 0, width; j < len(x); i, j = i+1, j+1 {
				dst[i], dst[j] = x[i]*y[i]-x[j]*y[j], x[i]*y[j]+x[j]*y[i]
			}
		}},
		{"gate", "x * (pow(abs(x), 2) / (pow(abs(x), 2) + 0.1))", kernels.ComplexArg, func(dst, x, _ []float32) {
			for i, j := 0, width; j < len(x); i, j = i+1, j+1 {
				power := x[i]*x[i] + x[j]*x[j]
				gain := power / (power + 0.1)
				dst[i], dst[j] = gain*x[i], gain*x[j]
			}
		}},
		{"whiten", "x * conj(y) / (abs(x*conj(y)) + 1e-9)", kernels.ComplexArg, func(dst, x, y []float32) {
			for i, j := 0, width; j < len(x); i, j = i+1, j+1 {
				re, im := x[i]*y[i]+x[j]*y[j], x[j]*y[i]-x[i]*y[j]
				size := float32(math.Sqrt(float64(re*re+im*im))) + 1e-9
				dst[i], dst[j] = re/size, im/size
			}
		}},
	} {
		b.Run(c.name+"/Map", func(b *testing.B) {
			op := &kernels.Map{Dst: kernels.Wrap(dst), Expr: c.expr, Width: width,
				Args: []kernels.Arg{c.arg("x", kernels.Wrap(x)), c.arg("y", kernels.Wrap(y))}}
			for b.Loop() {
				devtest.Run(b, dev, op)
			}
		})
		b.Run(c.name+"/loop", func(b *testing.B) {
			for b.Loop() {
				for at := 0; at < len(dst); at += 2 * width {
					c.loop(dst[at:][:2*width], x[at:][:2*width], y[at:][:2*width])
				}
			}
		})
	}
}
