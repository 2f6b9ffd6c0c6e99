// Spectrum prints the spectrum of a whole recording as CSV: each frequency, and
// the amplitude of the sine there.
//
//	go run ./examples/spectrum [FILE.wav]
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"math/cmplx"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/spectral/wavio"
)

func main() {
	flag.Parse()
	audio, err := wavio.ReadFile(cmp.Or(flag.Arg(0), "testdata/speech.wav"))
	check(err)
	x := audio.Channels[0] // of any length: nothing is padded or cut

	bins, err := fft.ForwardReal(x, fft.WithScaling(fft.ScaleForward))
	check(err)
	hz, err := fft.RealFrequencies(len(x), float64(audio.Rate))
	check(err)

	fmt.Println("hz,amplitude")
	for k, bin := range bins {
		if k > 0 && 2*k < len(x) {
			bin *= 2 // the other half is at the negative frequency
		}
		fmt.Printf("%.3f,%.4g\n", hz[k], cmplx.Abs(complex128(bin)))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
