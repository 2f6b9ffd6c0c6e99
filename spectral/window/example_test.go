package window_test

import (
	"fmt"
	"log"

	"github.com/spectro/spectro/spectral/window"
)

func ExampleWindow_Symmetric() {
	for _, w := range []window.Window{window.Hann(), window.Hann().Symmetric()} {
		values, err := w.Values(4)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%.2f %v\n", values, w)
	}
	// Output:
	// [0.00 0.50 1.00 0.50] hann
	// [0.00 0.75 0.75 0.00] hann:symmetric
}

func ExampleParse() {
	w, err := window.Parse("kaiser:12")
	if err != nil {
		log.Fatal(err)
	}
	values, err := w.Values(1024)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("gain %.3f, noise bandwidth %.2f bins\n", window.CoherentGain(values), window.NoiseBandwidth(values))
	// Output: gain 0.358, noise bandwidth 2.01 bins
}
