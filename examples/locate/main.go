// Locate finds a talker in a simulated room from six microphones. It measures how
// much later each one hears the speech than the first, and searches the floor
// for the place that best explains those delays. Both steps are one run on the device.
//
//	go run ./examples/locate [speech.wav]
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/wavio"
)

const (
	speedOfSound = 343      // m/s
	cell         = 0.01     // m
	across, deep = 600, 400 // the room, in cells
)

// A place on the floor is a complex number, in metres.
var (
	microphones = []complex128{0.2 + 0.3i, 3 + 0.1i, 5.8 + 0.4i, 5.7 + 3.8i, 2.8 + 3.9i, 0.3 + 3.6i}
	talker      = 4.13 + 1.27i
)

func main() {
	name := "testdata/speech.wav"
	if len(os.Args) > 1 {
		name = os.Args[1]
	}
	if err := run(name); err != nil {
		log.Fatal(err)
	}
}

func run(name string) error {
	audio, err := wavio.ReadFile(name)
	if err != nil {
		return err
	}
	speech, perMetre := audio.Mono(), float64(audio.Rate)/speedOfSound
	speech = speech[:min(len(speech), 2*audio.Rate)]
	dev, err := kernels.Open(kernels.Config{})
	if err != nil {
		return err
	}
	defer dev.Close()
	found, err := locate(dev, record(speech, perMetre), perMetre)
	if err != nil {
		return err
	}
	fmt.Printf("the talker is at %.2f m, %.2f m, and was found at %.2f m, %.2f m\n", real(talker), imag(talker), real(found), imag(found))
	return nil
}

// locate takes a row for each microphone, and the samples in which sound travels a metre.
func locate(dev *kernels.Device, tracks []float32, perMetre float64) (complex128, error) {
	n := len(tracks) / len(microphones)
	estimator, err := spectral.NewDelayEstimator(dev, spectral.DelayEstimatorConfig{N: n, MaxLag: int(math.Hypot(across, deep) * cell * perMetre)})
	if err != nil {
		return 0, err
	}
	delays, fit, best := kernels.Temp(len(microphones)-1), kernels.Temp(across*deep), make([]float32, 1)
	ops := []kernels.Op{
		estimator.ApplyOp(delays, kernels.Wrap(tracks[:n]), kernels.Wrap(tracks[n:])),
		kernels.Map{Dst: fit, Width: across * deep, Expr: "0"},
	}
	// The floor is one row, so a microphone's delay is a row's argument. Each takes
	// from a cell's fit the error in its path, and no one can take more than 0.3 m.
	const here = "cell*complex(col - across*floor(col/across), floor(col/across))"
	for i, m := range microphones[1:] {
		ops = append(ops, kernels.Map{Dst: fit, Width: across * deep,
			Expr: "fit - pow(min(0.3, abs(abs(" + here + " - complex(x, y)) - abs(" + here + " - complex(x0, y0)) - delay/perMetre)), 2)",
			Args: []kernels.Arg{kernels.RealArg("fit", fit), kernels.RowArg("delay", delays.Slice(i, i+1)),
				kernels.ScalarArg("x", float32(real(m))), kernels.ScalarArg("y", float32(imag(m))),
				kernels.ScalarArg("x0", float32(real(microphones[0]))), kernels.ScalarArg("y0", float32(imag(microphones[0]))),
				kernels.ScalarArg("cell", cell), kernels.ScalarArg("across", across), kernels.ScalarArg("perMetre", float32(perMetre))}})
	}
	ops = append(ops, kernels.Reduce{Dst: kernels.Wrap(best), Src: fit, Width: across * deep, Kind: kernels.ReduceArgMax})
	err = dev.Run(context.Background(), ops...)
	return complex(float64(int(best[0])%across), float64(int(best[0])/across)) * cell, err
}

// record returns what each microphone hears: the talker, an echo from each wall, and hiss.
func record(speech []float32, perMetre float64) []float32 {
	x, y := real(talker), imag(talker)
	sources := map[complex128]float64{talker: 1,
		complex(-x, y): 0.5, complex(2*across*cell-x, y): 0.5, complex(x, -y): 0.5, complex(x, 2*deep*cell-y): 0.5}
	rng := rand.New(rand.NewPCG(1, 2))
	var tracks []float32
	for _, m := range microphones {
		track := make([]float32, len(speech))
		for i := range track {
			track[i] = float32(0.002 * rng.NormFloat64())
		}
		for source, gain := range sources {
			distance := math.Hypot(real(source-m), imag(source-m))
			for i, lag := 0, int(math.Round(distance*perMetre)); i+lag < len(track); i++ {
				track[i+lag] += float32(gain/distance) * speech[i]
			}
		}
		tracks = append(tracks, track...)
	}
	return tracks
}
