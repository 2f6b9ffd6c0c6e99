// Room measures a simulated room as one would a real one. It plays a sweep
// through a loudspeaker that distorts, records it with a microphone that hisses,
// and finds the room's impulse response, the microphone's distance and the
// reverberation time.
//
//	go run ./examples/room
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/meter"
)

const (
	rate         = 48000
	speedOfSound = 343 // m/s

	// What the measurement should find.
	distance  = 4.2 // m
	decayTime = 0.6 // seconds in which the reverberation falls by 60 dB
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	sweep, err := spectral.Sweep(spectral.SweepConfig{Rate: rate})
	if err != nil {
		return err
	}
	room := simulatedRoom()
	recorded, err := playAndRecord(sweep, room)
	if err != nil {
		return err
	}

	stimulus, err := spectral.NewStimulus(nil, sweep, spectral.DeconvolverConfig{})
	if err != nil {
		return err
	}
	impulse, err := stimulus.Impulse(ctx, recorded)
	if err != nil {
		return err
	}
	response := impulse.Samples(impulse.Lead)
	bands, err := meter.Room(ctx, response, meter.RoomConfig{Rate: rate})
	if err != nil {
		return err
	}
	delay, err := spectral.Delay(sweep, recorded, spectral.DelayConfig{MaxLag: rate / 10})
	if err != nil {
		return err
	}

	var wrong, all float64
	for i, h := range room {
		wrong += math.Pow(float64(response[impulse.Lead+i]-h), 2)
		all += math.Pow(float64(h), 2)
	}
	fmt.Printf("distance:           %.2f m (truly %.2f)\n", delay/rate*speedOfSound, distance)
	for _, b := range bands[3:6] {
		fmt.Printf("T30 at %4g Hz:     %.2f s (truly %.2f)\n", b.Nominal, b.T30, decayTime)
	}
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
