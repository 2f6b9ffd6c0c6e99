package kernels_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/spectro/spectro/kernels"
)

// The ops of one Run make one submit, and a Temp carries data between them
// without leaving the device.
func Example() {
	dev, err := kernels.Open(kernels.Config{}) // a hardware GPU, else the CPU
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	x, y := []float32{1, 2, 3, 4}, make([]float32, 4)
	spectrum := kernels.Temp(2 * 3) // 3 bins: their real parts, then their imaginary parts
	err = dev.Run(context.Background(),
		kernels.RealFFT{Dst: spectrum, Src: kernels.Wrap(x), N: 4},
		kernels.Mul{Dst: spectrum, A: spectrum, B: kernels.Constant([]float32{0, 1, 1, 0, 1, 1})}, // drops the mean
		kernels.RealFFT{Dst: kernels.Wrap(y), Src: spectrum, N: 4, Inverse: true, Scale: 1.0 / 4},
	)
	fmt.Printf("%.1f %v\n", y, err)
	// Output: [-1.5 -0.5 0.5 1.5] <nil>
}

func ExampleOpen() {
	dev, err := kernels.Open(kernels.Config{Backend: kernels.GPU})
	if errors.Is(err, kernels.ErrNoGPU) {
		fmt.Println(err) // says what to install
		return
	} else if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	fmt.Println("running on", dev.Info().Name)
}

// An allocated buffer stays on the device from one run to the next.
func ExampleDevice_Compile() {
	var dev *kernels.Device // the CPU
	x, err := dev.Upload([]float32{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	double, err := dev.Compile(kernels.Add{Dst: x, A: x, B: x})
	if err != nil {
		log.Fatal(err)
	}
	for range 10 {
		if err := double.Run(context.Background()); err != nil {
			log.Fatal(err)
		}
	}
	y := make([]float32, x.Len())
	if err := errors.Join(x.Read(y), x.Free()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(y)
	// Output: [1024 2048 3072]
}

// Data of any size passes through the device a block at a time.
func ExampleDevice_Stream() {
	var dev *kernels.Device // the CPU
	x := make([]float32, 5_000_000)
	x[len(x)-1] = 3

	blockLen := dev.BlockLen() / 2 // each value goes up and comes back
	err := dev.Stream(context.Background(), func(yield func(kernels.Op) bool) {
		for from := 0; from < len(x); from += blockLen {
			block := kernels.Wrap(x[from:min(from+blockLen, len(x))])
			if !yield(kernels.Mul{Dst: block, A: block, B: block}) {
				return
			}
		}
	})
	fmt.Println(x[len(x)-1], err)
	// Output: 9 <nil>
}

func ExampleDevice_SelfCheck() {
	dev, err := kernels.Open(kernels.Config{})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := dev.SelfCheck(context.Background()); err != nil {
		fmt.Println("falling back to the CPU:", err)
		dev.Close()
		dev = nil
	}
	defer dev.Close()
}
