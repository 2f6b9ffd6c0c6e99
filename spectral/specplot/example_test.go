package specplot_test

import (
	"bytes"
	"fmt"
	"image/png"
	"log"
	"math"

	"github.com/spectro/spectro/spectral/specplot"
)

// The gain of a first-order low-pass filter.
func ExampleChart() {
	var frequencies []float64
	var gain []float32
	for f := 10.0; f <= 20000; f += 10 {
		frequencies = append(frequencies, f)
		gain = append(gain, float32(-10*math.Log10(1+f*f/(500*500))))
	}
	chart := specplot.Chart{
		Style:        specplot.Style{Width: 800, Height: 400, Title: "Low-pass at 500 Hz"},
		Frequencies:  frequencies,
		LogFrequency: true,
		Graphs:       []specplot.Graph{{Title: "Gain (dB)", Curves: []specplot.Curve{{Values: gain}}}},
	}
	var file bytes.Buffer
	if err := chart.Encode(&file, specplot.PNG); err != nil {
		log.Fatal(err)
	}
	picture, err := png.DecodeConfig(&file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(picture.Width, picture.Height)
	// Output: 800 400
}
