package kernels_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spectro/spectro/kernels"
)

// The pair of the token at position 1 turns by one radian.
func ExampleRoPE() {
	cos, sin, err := kernels.RoPETable{Positions: 2, RotaryDim: 2}.Build()
	if err != nil {
		log.Fatal(err)
	}
	q := []float32{1, 0, 1, 0}
	var dev *kernels.Device // the CPU
	err = dev.Run(context.Background(), kernels.RoPE{
		Q: kernels.Wrap(q), Cos: kernels.Constant(cos), Sin: kernels.Constant(sin),
		Seq: 2, QHeads: 1, HeadDim: 2,
	})
	fmt.Printf("%.4f %v\n", q, err)
	// Output: [1.0000 0.0000 0.5403 0.8415] <nil>
}

// A Base needs no table, however late the position. Here Q is stored as float16.
func ExampleRoPE_base() {
	q := kernels.PackFloat16([]float32{1, 0})
	var dev *kernels.Device // the CPU
	err := dev.Run(context.Background(), kernels.RoPE{
		Q: kernels.Wrap(q), Float16: true, Base: 10000, StartPos: 1_000_000,
		Seq: 1, QHeads: 1, HeadDim: 2,
	})
	fmt.Printf("%.2f %v\n", kernels.UnpackFloat16(q), err)
	// Output: [0.94 -0.35] <nil>
}

func ExamplePermute() {
	src, dst := []float32{1, 2, 3, 4, 5, 6}, make([]float32, 6)
	var dev *kernels.Device // the CPU
	err := dev.Run(context.Background(), kernels.Permute{
		Dst: kernels.Wrap(dst), Src: kernels.Wrap(src), Shape: []int{2, 3}, Axes: []int{1, 0},
	})
	fmt.Println(dst, err)
	// Output: [1 4 2 5 3 6] <nil>
}

// A norm and a layer, with a Temp between them.
func ExampleLinear() {
	x, y := []float32{3, -3}, make([]float32, 3)
	normed := kernels.Temp(2)
	var dev *kernels.Device // the CPU
	err := dev.Run(context.Background(),
		kernels.RMSNorm{Dst: normed, Src: kernels.Wrap(x), Rows: 1, Width: 2},
		kernels.Linear{
			Dst: kernels.Wrap(y), Src: normed, Rows: 1, In: 2, Out: 3,
			Weight: kernels.Constant([]float32{1, 0, 0, 1, 2, 1}),
			Bias:   kernels.Constant([]float32{10, 20, 30}),
		})
	fmt.Printf("%.3f %v\n", y, err)
	// Output: [11.000 19.000 31.000] <nil>
}

// One token, at position 1, reads a cache with room for three. It matches the
// two keys equally well, and so gets the mean of their values.
func ExampleAttention() {
	keys, values := []float32{1, 0, 0, 1, 0, 0}, []float32{10, 20, 30, 40, 0, 0}
	q := []float32{1, 1}
	var dev *kernels.Device // the CPU
	err := dev.Run(context.Background(), kernels.Attention{
		Dst: kernels.Wrap(q), Q: kernels.Wrap(q), K: kernels.Wrap(keys), V: kernels.Wrap(values),
		Seq: 1, QHeads: 1, KVHeads: 1, HeadDim: 2, StartPos: 1, Capacity: 3, Causal: true,
	})
	fmt.Println(q, err)
	// Output: [20 30] <nil>
}
