package fourier_test

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/spectro/spectro/fft/fourier"
)

// Find the tones in a second of sound.
func Example() {
	const rate = 8000
	sound := make([]float64, rate)
	for j := range sound {
		t := float64(j) / rate
		sound[j] = 0.5*math.Sin(2*math.Pi*440*t) + 0.25*math.Cos(2*math.Pi*1000*t)
	}

	fft := fourier.NewFFT(len(sound))
	for k, c := range fft.Coefficients(nil, sound) {
		if amplitude := 2 * cmplx.Abs(c) / rate; amplitude > 1e-12 {
			fmt.Printf("%.0f Hz: %.12f\n", fft.Freq(k)*rate, amplitude)
		}
	}
	// Output:
	// 440 Hz: 0.500000000000
	// 1000 Hz: 0.250000000000
}
