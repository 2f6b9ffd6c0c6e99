package kernels_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/kernels"
)

// This finds by how many samples each row is shifted from a reference (GCC-PHAT).
// On a GPU, only the two lags come back.
func ExampleMap() {
	dev, err := kernels.Open(kernels.Config{})
	if err != nil {
		log.Fatal(err)
	}
	const n = 8
	plan, err := fft.NewReal(dev, n)
	if err != nil {
		log.Fatal(err)
	}
	reference := []float32{3, 1, -2, 0, 0, 0, 0, 0}
	rows := []float32{
		0, 0, 3, 1, -2, 0, 0, 0,
		0, 0, 0, 0, 0, 6, 2, -4,
	}
	x, y := kernels.Temp(plan.OutputLen(len(rows))), kernels.Temp(plan.OutputLen(n))
	correlation, lags := kernels.Temp(len(rows)), make([]float32, 2)
	err = dev.Run(context.Background(),
		plan.ForwardOp(x, kernels.Wrap(rows)),
		plan.ForwardOp(y, kernels.Wrap(reference)),
		kernels.Map{Dst: x, Width: n/2 + 1, Expr: "x * conj(y) / (abs(x*conj(y)) + eps)",
			Args: []kernels.Arg{kernels.ComplexArg("x", x), kernels.ComplexArg("y", y), kernels.ScalarArg("eps", 1e-9)}},
		plan.InverseOp(correlation, x),
		kernels.Reduce{Dst: kernels.Wrap(lags), Src: correlation, Width: n, Kind: kernels.ReduceArgMax})
	fmt.Println(lags, err, dev.Close())
	// Output: [2 5] <nil> <nil>
}
