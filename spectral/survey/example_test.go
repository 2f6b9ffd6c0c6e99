package survey_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"

	"github.com/spectro/spectro/spectral/survey"
)

// whistle returns ten seconds at 16 kHz: silence, but for a tone of 3 kHz from 4 to 5 s.
func whistle() []float32 {
	x := make([]float32, 10*16000)
	for i := 4 * 16000; i < 5*16000; i++ {
		x[i] = float32(0.1 * math.Sin(2*math.Pi*3000*float64(i)/16000))
	}
	return x
}

func ExampleDetector() {
	detector, err := survey.NewDetector(nil, survey.DetectorConfig{Rate: 16000, MinFreq: 1000})
	if err != nil {
		log.Fatal(err)
	}
	events, err := detector.Apply(whistle())
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range events {
		fmt.Printf("%.1f to %.1f s, %.0f dBFS\n", e.Start, e.End, e.Peak)
	}
	// Output: 4.0 to 5.0 s, -20 dBFS
}

func ExampleTimeline() {
	line, err := survey.NewTimeline(nil, survey.TimelineConfig{Rate: 16000, Resolution: 10})
	if err != nil {
		log.Fatal(err)
	}
	defer line.Close()
	first, _ := survey.StartInName("WOOD_20240601_053000.wav")
	for _, name := range []string{"WOOD_20240601_053000.wav", "WOOD_20240601_053020.wav"} {
		start, _ := survey.StartInName(name)
		s, err := line.NewStream(survey.Track{Offset: start.Sub(first).Seconds(), Rate: 16000})
		if err == nil {
			err = errors.Join(s.Push(context.Background(), whistle()), s.Flush(context.Background()))
		}
		if err != nil {
			log.Panic(err)
		}
	}
	for column := range line.Columns() {
		levels, err := line.Levels(nil, 0, column, column+1)
		if err != nil {
			log.Panic(err)
		}
		fmt.Printf("%.0f dBFS at %.0f Hz\n", levels[192], line.Frequencies()[192])
	}
	// Output:
	// -30 dBFS at 3000 Hz
	// NaN dBFS at 3000 Hz
	// -30 dBFS at 3000 Hz
}
