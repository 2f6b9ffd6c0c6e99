// Reverb puts a recording in a hall, as an audio callback would: 256 samples at
// a time, with no latency and no allocation.
//
//	go run ./examples/reverb [IN.wav OUT.wav]
//
// Without arguments it takes testdata/speech.wav, writes nothing, and says how
// much of its time a callback needs.
package main

import (
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/wavio"
)

const (
	callbackLen = 256
	decayTime   = 1.8  // seconds in which the reverberation falls by 60 dB
	firstEcho   = 0.02 // seconds
	dry, wet    = 0.6, 0.3
)

func main() {
	err := errors.New("usage: reverb [IN.wav OUT.wav]")
	switch args := os.Args[1:]; len(args) {
	case 0:
		err = run("testdata/speech.wav", "")
	case 2:
		err = run(args[0], args[1])
	}
	if err != nil {
		log.Fatal(err)
	}
}

// hall makes up an impulse response: the direct sound, then decaying noise.
func hall(rate int, seed uint64) []float32 {
	rng := rand.New(rand.NewPCG(seed, 0))
	h := make([]float32, 1+int(decayTime*float64(rate)))
	decay := math.Log(1000) / float64(len(h)) // of the amplitude, each sample
	start := int(firstEcho * float64(rate))
	for i := range h[start:] {
		h[start+i] = float32(wet * math.Sqrt(2*decay) * math.Exp(-decay*float64(i)) * rng.NormFloat64())
	}
	h[0] = dry
	return h
}

func run(in, out string) error {
	audio, err := wavio.ReadFile(in)
	if err != nil {
		return err
	}
	result := &wavio.Audio{Rate: audio.Rate}
	var busy time.Duration
	for ear := range 2 { // a different hall for each ear makes the sound wide
		response := hall(audio.Rate, uint64(ear))
		live, err := spectral.NewLiveConvolver(response, spectral.LiveConvolverConfig{Partition: callbackLen})
		if err != nil {
			return err
		}
		x := slices.Concat(audio.Mono(), make([]float32, len(response))) // silence lets the hall ring out
		start := time.Now()
		for block := range slices.Chunk(x, callbackLen) {
			if err := live.Apply(block, block); err != nil {
				return err
			}
		}
		busy += time.Since(start)
		result.Channels = append(result.Channels, x)
	}
	seconds := float64(len(result.Channels[0])) / float64(audio.Rate)
	fmt.Printf("%.1f s of stereo reverb took %v, which is %.2f%% of real time\n", seconds, busy.Round(time.Millisecond), 100*busy.Seconds()/seconds)
	if out != "" {
		_, err = wavio.WriteFile(out, result, wavio.Float32)
	}
	return err
}
