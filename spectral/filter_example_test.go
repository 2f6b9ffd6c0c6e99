package spectral_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"slices"
	"time"

	"github.com/spectro/spectro/spectral"
)

func ExampleConvolve() {
	x, taps := []float32{1, 2, 3, 4}, []float32{1, 0, -1}
	for _, mode := range []spectral.Mode{spectral.ModeFull, spectral.ModeSame, spectral.ModeValid, spectral.ModeCircular} {
		y, err := spectral.Convolve(x, taps, mode)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(mode, y)
	}
	// Output:
	// full [1 2 2 2 -3 -4]
	// same [2 2 2 -3]
	// valid [2 2]
	// circular [-2 -2 2 2]
}

// A bank of two templates is slid along one signal.
func ExampleConvolver() {
	templates := []float32{
		1, -1, 1,
		1, 1, -1,
	}
	p, err := spectral.NewConvolver(nil, templates, spectral.ConvolverConfig{Mode: spectral.ModeValid, Correlate: true, Filters: 2})
	if err != nil {
		log.Fatal(err)
	}
	x := []float32{0, 1, 1, -1, 0, 0, 1, -1, 1, 0}
	scores := make([]float32, p.OutputLen(len(x)))
	if err := p.Apply(scores, x); err != nil {
		log.Fatal(err)
	}
	for row := range slices.Chunk(scores, len(scores)/2) {
		fmt.Println("best match at", slices.Index(row, slices.Max(row)))
	}
	// Output:
	// best match at 6
	// best match at 1
}

func ExampleConvolver2D() {
	image := []float32{
		0, 0, 0, 0,
		0, 1, 0, 0,
		0, 0, 0, 2,
	}
	box := []float32{1, 1, 1, 1, 1, 1, 1, 1, 1}
	p, err := spectral.NewConvolver2D(nil, box, spectral.Convolver2DConfig{Height: 3, Width: 4, FilterWidth: 3, Mode: spectral.ModeSame})
	if err != nil {
		log.Fatal(err)
	}
	blurred := make([]float32, p.OutputLen(len(image)))
	if err := p.Apply(blurred, image); err != nil {
		log.Fatal(err)
	}
	for row := range slices.Chunk(blurred, 4) {
		fmt.Println(row)
	}
	// Output:
	// [1 1 1 0]
	// [1 1 3 2]
	// [1 1 3 2]
}

func ExampleLiveConvolver() {
	echo, err := spectral.NewLiveConvolver([]float32{1, 0, 0, 0.5}, spectral.LiveConvolverConfig{})
	if err != nil {
		log.Fatal(err)
	}
	for _, block := range [][]float32{{4, 2}, {0, 0}, {0, 0}} { // as a callback gets them
		if err := echo.Apply(block, block); err != nil {
			log.Fatal(err)
		}
		fmt.Println(block)
	}
	// Output:
	// [4 2]
	// [0 2]
	// [1 0]
}

func ExampleDesignFIR() {
	taps, err := spectral.DesignFIR(spectral.FIRConfig{Rate: 8000, Highpass: 300})
	if err != nil {
		log.Fatal(err)
	}
	x := make([]float32, 8000)
	for i := range x {
		phase := 2 * math.Pi * float64(i) / 8000
		x[i] = float32(0.5*math.Cos(50*phase) + 0.25*math.Cos(1000*phase)) // hum and a tone
	}
	y, err := spectral.Convolve(x, taps, spectral.ModeSame)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d taps turn %.3f into %.3f\n", len(taps), x[4000], y[4000])
	// Output: 931 taps turn 0.750 into 0.250
}

func ExampleResampler_NewStream() {
	p, err := spectral.NewResampler(nil, spectral.ResamplerConfig{From: 44100, To: 16000})
	if err != nil {
		log.Fatal(err)
	}
	ctx, stream := context.Background(), p.NewStream()
	var y []float32
	for chunk := range slices.Chunk(make([]float32, 44100), 1000) {
		if y, err = stream.Push(ctx, y, chunk); err != nil {
			log.Fatal(err)
		}
	}
	if y, err = stream.Flush(ctx, y); err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(y))
	// Output: 16000
}

func ExampleNewDeconvolver() {
	sweep, err := spectral.Sweep(spectral.SweepConfig{Rate: 8000, Duration: time.Second})
	if err != nil {
		log.Fatal(err)
	}
	recorded, err := spectral.Convolve(sweep, []float32{0.8, -0.4, 0.2}, spectral.ModeFull)
	if err != nil {
		log.Fatal(err)
	}
	p, err := spectral.NewDeconvolver(nil, sweep, spectral.DeconvolverConfig{})
	if err != nil {
		log.Fatal(err)
	}
	response := make([]float32, p.OutputLen(len(recorded)))
	if err := p.Apply(response, recorded); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", response[:3])
	// Output: [0.80 -0.40 0.20]
}

// The frequency response of a system that is 100 samples late and halves the level.
func ExampleStimulus() {
	sweep, err := spectral.Sweep(spectral.SweepConfig{Rate: 8000, Duration: time.Second})
	if err != nil {
		log.Fatal(err)
	}
	recorded, err := spectral.Convolve(sweep, append(make([]float32, 100), 0.5), spectral.ModeFull)
	if err != nil {
		log.Fatal(err)
	}
	stimulus, err := spectral.NewStimulus(nil, sweep, spectral.DeconvolverConfig{})
	if err != nil {
		log.Fatal(err)
	}
	impulse, err := stimulus.Impulse(context.Background(), recorded)
	if err != nil {
		log.Fatal(err)
	}
	response, err := spectral.NewResponse(impulse.Samples(impulse.Lead), spectral.ResponseConfig{Rate: 8000})
	if err != nil {
		log.Fatal(err)
	}
	response.Advance(float64(impulse.Lead) / 8000)
	fmt.Printf("%.1f ms late, gain %.2f at 1 kHz\n", 1000*response.Delay, cmplx.Abs(response.H[int(1000/response.Step)]))
	// Output: 12.5 ms late, gain 0.50 at 1 kHz
}

func ExampleDelay() {
	near, err := spectral.Sweep(spectral.SweepConfig{Rate: 8000, Duration: time.Second})
	if err != nil {
		log.Fatal(err)
	}
	far := slices.Concat(make([]float32, 37), near)
	lag, err := spectral.Delay(near, far, spectral.DelayConfig{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f samples\n", lag)
	// Output: 37.0 samples
}
