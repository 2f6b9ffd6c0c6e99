package fft_test

import (
	"fmt"
	"log"
	"math"

	"github.com/spectro/spectro/fft"
)

// One second of sound gives an FFT a bin for each hertz. A zoom gives any number in a band.
func ExampleNewZoom() {
	const rate, bins = 8000, 200
	x := make([]float32, rate)
	for i := range x {
		x[i] = float32(math.Sin(2 * math.Pi * 440.37 * float64(i) / rate))
	}
	zoom, err := fft.NewZoom(nil, fft.ZoomConfig{N: len(x), Bins: bins, MinFreq: 439, MaxFreq: 441, Rate: rate, Real: true})
	if err != nil {
		log.Fatal(err)
	}
	spectrum := make([]float32, zoom.OutputLen(len(x)))
	if err := zoom.Apply(spectrum, x); err != nil {
		log.Fatal(err)
	}
	size := func(k int) float64 { return math.Hypot(float64(spectrum[k]), float64(spectrum[bins+k])) }
	peak := 0
	for k := range bins {
		if size(k) > size(peak) {
			peak = k
		}
	}
	fmt.Printf("%.2f Hz\n", zoom.Frequencies(rate)[peak])
	// Output: 440.37 Hz
}
