package fft_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/cmplx"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/kernels"
)

// Find the tone in a tenth of a second of audio.
func Example() {
	const rate = 44100
	x := make([]float32, rate/10)
	for i := range x {
		x[i] = float32(0.5 * math.Sin(2*math.Pi*440*float64(i)/rate))
	}

	bins, err := fft.ForwardReal(x, fft.WithScaling(fft.ScaleForward))
	if err != nil {
		log.Fatal(err)
	}
	hz, err := fft.RealFrequencies(len(x), rate)
	if err != nil {
		log.Fatal(err)
	}
	for k, bin := range bins {
		if amplitude := 2 * cmplx.Abs(complex128(bin)); amplitude > 0.01 {
			fmt.Printf("%.0f Hz, amplitude %.2f\n", hz[k], amplitude)
		}
	}
	// Output: 440 Hz, amplitude 0.50
}

// One call transforms a batch of split rows, here in place.
func ExampleNew() {
	plan, err := fft.New(nil, 2)
	if err != nil {
		log.Fatal(err)
	}
	rows := []float32{
		3, 1, 20, 10, // 3+20i and 1+10i
		5, 2, 70, 30, // 5+70i and 2+30i
	}
	if err := plan.Forward(rows, rows); err != nil {
		log.Fatal(err)
	}
	fmt.Println(rows)
	// Output: [4 2 30 10 7 3 100 40]
}

// The spectrum of an image, and the image again.
func ExampleNewRealND() {
	plan, err := fft.NewRealND(nil, []int{2, 4})
	if err != nil {
		log.Fatal(err)
	}
	image := []float32{
		1, 2, 3, 4,
		5, 6, 7, 8,
	}
	spectrum := make([]float32, plan.OutputLen(len(image))) // 2 split rows of 3 bins
	if err := plan.Forward(spectrum, image); err != nil {
		log.Fatal(err)
	}
	if err := plan.Inverse(image, spectrum); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("sum %.0f, image %.0f\n", spectrum[0], image)
	// Output: sum 36, image [1 2 3 4 5 6 7 8]
}

// Transform the columns of a complex matrix.
func ExampleWithAxes() {
	plan, err := fft.NewND(nil, []int{2, 3}, fft.WithAxes(0))
	if err != nil {
		log.Fatal(err)
	}
	matrix := []float32{
		5, 6, 7, 3, 3, 3,
		1, 1, 1, 2, 2, 2,
	}
	if err := plan.Forward(matrix, matrix); err != nil {
		log.Fatal(err)
	}
	fmt.Println(matrix[:6], matrix[6:])
	// Output: [6 7 8 5 5 5] [4 5 6 1 1 1]
}

// Ops chain on the device, so that only the first input and the last output cross the bus.
func ExamplePlan_ForwardOp() {
	dev, err := kernels.Open(kernels.Config{}) // a GPU if there is one
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	plan, err := fft.NewReal(dev, 6)
	if err != nil {
		log.Print(err)
		return
	}

	x, y := []float32{1, 2, 3, 4, 5, 6}, make([]float32, 6)
	spectrum := kernels.Temp(plan.OutputLen(len(x)))
	err = dev.Run(context.Background(),
		plan.ForwardOp(spectrum, kernels.Wrap(x)),
		plan.InverseOp(kernels.Wrap(y), spectrum))
	fmt.Printf("%.3f %v\n", y, err)
	// Output: [1.000 2.000 3.000 4.000 5.000 6.000] <nil>
}

// Data from gonum goes in through Split and comes back through Join.
func ExampleSplit() {
	seq := []complex128{3 + 20i, 1 + 10i}
	plan, err := fft.New(nil, len(seq), fft.WithScaling(fft.ScaleNone))
	if err != nil {
		log.Fatal(err)
	}
	row, err := fft.Split(nil, seq, len(seq))
	if err != nil {
		log.Fatal(err)
	}
	if err := plan.Forward(row, row); err != nil {
		log.Fatal(err)
	}
	fmt.Println(fft.Join[complex128](nil, row, len(seq)))
	// Output: [(4+30i) (2+10i)] <nil>
}

func ExampleForwardDCT() {
	coefficients, err := fft.ForwardDCT([]float32{1, 2, 4, -3, 5}, fft.WithScaling(fft.ScaleOrtho))
	fmt.Printf("%.3f %v\n", coefficients, err)
	// Output: [4.025 -0.547 0.736 -4.494 4.214] <nil>
}

func ExampleShift() {
	hz, err := fft.Frequencies(5, 50)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(hz)
	fft.Shift(hz)
	fmt.Println(hz)
	// Output:
	// [0 10 20 -20 -10]
	// [-20 -10 0 10 20]
}

func ExampleNextFastLen() {
	fmt.Println(fft.NextFastLen(10007))
	// Output: 10080 <nil>
}
