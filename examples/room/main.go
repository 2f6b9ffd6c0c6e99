// Room measures a simulated room as one would a real one. It plays a sweep
// through a loudspeaker that distorts, records it with a microphone that hisses,
// and finds the room's impulse response, the microphone's distance and the
// reverberation time.
//
//	go run ./examples/room
package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/spectro/spectro/spectral"
)

const (
	rate         = 48000
	speedOfSound = 343 // m/s

	// What the measurement should find.
	distance  = 4.2 // m
	decayTime = 0.6 // seconds in which the reverberation falls by 60 dB
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	sweep, err := spectral.Sweep(spectral.SweepConfig{Rate: rate})
	if err != nil {
		return err
	}
	room := simulatedRoom()
	recorded, err := playAndRecord(sweep, room)
	if err != nil {
		return err
	}

	deconvolver, err := spectral.NewDeconvolver(nil, sweep, spectral.DeconvolverConfig{})
	if err != nil {
		return err
	}
	response := make([]float32, deconvolver.OutputLen(len(recorded)))
	if err := deconvolver.Apply(response, recorded); err != nil {
		return err
	}
	response = response[:len(room)]
	delay, err := spectral.Delay(sweep, recorded, spectral.DelayConfig{MaxLag: rate / 10})
	if err != nil {
		return err
	}

	var wrong, all float64
	for i, h := range room {
		wrong += math.Pow(float64(response[i]-h), 2)
		all += math.Pow(float64(h), 2)
	}
	fmt.Printf("distance:           %.2f m (truly %.2f)\n", delay/rate*speedOfSound, distance)
	fmt.Printf("reverberation time: %.2f s (truly %.2f)\n", reverberationTime(response), decayTime)
	fmt.Printf("the response's error is %.0f dB down\n", 10*math.Log10(all/wrong))
	return nil
}

// simulatedRoom returns a second of response: the direct sound, then decaying noise.
func simulatedRoom() []float32 {
	rng := rand.New(rand.NewPCG(1, 1))
	h := make([]float32, rate)
	direct := int(math.Round(distance / speedOfSound * rate))
	for i := range h[direct:] {
		h[direct+i] = float32(0.01 * math.Pow(1000, -float64(i)/rate/decayTime) * rng.NormFloat64())
	}
	h[direct] = 0.25
	return h
}

func playAndRecord(sweep, room []float32) ([]float32, error) {
	played := slices.Clone(sweep)
	for i, v := range played {
		played[i] += 0.02 * v * v // a second harmonic of 0.5%
	}
	recorded, err := spectral.Convolve(played, room, spectral.ModeFull)
	rng := rand.New(rand.NewPCG(2, 2))
	for i := range recorded {
		recorded[i] += float32(3e-4 * rng.NormFloat64())
	}
	return recorded, err
}

// reverberationTime is twice the time in which the energy still to come falls
// from −5 to −35 dB: T30, by Schroeder's backward integration.
func reverberationTime(h []float32) float64 {
	remaining := make([]float64, len(h)+1)
	for i, v := range slices.Backward(h) {
		remaining[i] = remaining[i+1] + float64(v)*float64(v)
	}
	reaches := func(db float64) int {
		return slices.IndexFunc(remaining, func(e float64) bool { return e <= remaining[0]*math.Pow(10, db/10) })
	}
	return 2 * float64(reaches(-35)-reaches(-5)) / rate
}
