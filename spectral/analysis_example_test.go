package spectral_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/window"
)

// oneSecond returns a second of a sine at 16 kHz.
func oneSecond(hz, amplitude float64) []float32 {
	x := make([]float32, 16000)
	for i := range x {
		x[i] = float32(amplitude * math.Sin(2*math.Pi*hz*float64(i)/16000))
	}
	return x
}

func ExampleSTFT() {
	x := oneSecond(1000, 0.5)
	stft, err := spectral.NewSTFT(nil, spectral.STFTConfig{Rate: 16000, N: 512, Hop: 160, Scale: spectral.ScaleDBFS})
	if err != nil {
		log.Fatal(err)
	}
	levels := make([]float32, stft.OutputLen(len(x)))
	if err := stft.Forward(levels, x); err != nil {
		log.Fatal(err)
	}
	frame := levels[50*stft.Bins():][:stft.Bins()]
	peak := slices.Index(frame, slices.Max(frame))
	fmt.Println(stft.Frames(len(x)), "frames of", stft.Bins(), "bins")
	fmt.Printf("%.2f dBFS at %g Hz and %g s\n", frame[peak], stft.Frequencies()[peak], stft.Time(50))
	// Output:
	// 101 frames of 257 bins
	// -6.02 dBFS at 1000 Hz and 0.5 s
}

// The frames go from one op to the next without leaving the device.
func ExampleSTFT_InverseOp() {
	dev, err := kernels.Open(kernels.Config{}) // a GPU if there is one
	if err != nil {
		log.Fatal(err)
	}
	stft, err := spectral.NewSTFT(dev, spectral.STFTConfig{N: 512})
	if err != nil {
		log.Fatal(err)
	}
	x := oneSecond(1000, 0.5)
	y, frames := make([]float32, len(x)), kernels.Temp(stft.OutputLen(len(x)))
	err = dev.Run(context.Background(), stft.ForwardOp(frames, kernels.Wrap(x)), stft.InverseOp(kernels.Wrap(y), frames))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n%.4f\n", x[1:5], y[1:5])
	if err := dev.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [0.1913 0.3536 0.4619 0.5000]
	// [0.1913 0.3536 0.4619 0.5000]
}

func ExampleFrameStream() {
	ctx := context.Background()
	stft, err := spectral.NewSTFT(nil, spectral.STFTConfig{N: 512, Hop: 160, Scale: spectral.ScalePower})
	if err != nil {
		log.Fatal(err)
	}
	stream := stft.NewStream()
	var frames []float32
	for chunk := range slices.Chunk(oneSecond(1000, 0.5), 6000) {
		if frames, err = stream.Push(ctx, frames[:0], chunk); err != nil {
			log.Fatal(err)
		}
		fmt.Print(len(frames)/stft.Bins(), " + ")
	}
	if frames, err = stream.Flush(ctx, frames[:0]); err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(frames)/stft.Bins(), "frames")
	// Output: 36 + 38 + 25 + 2 frames
}

func ExampleMel() {
	x := oneSecond(1000, 0.5)
	mel, err := spectral.NewMel(nil, spectral.MelConfig{Rate: 16000, N: 400, Hop: 160, Bands: 40, DB: true})
	if err != nil {
		log.Fatal(err)
	}
	bands := make([]float32, mel.OutputLen(len(x)))
	if err := mel.Apply(bands, x); err != nil {
		log.Fatal(err)
	}
	frame := bands[50*mel.Width():][:mel.Width()]
	peak := slices.Index(frame, slices.Max(frame))
	fmt.Printf("%.1f dB in band %d, at %.0f Hz\n", frame[peak], peak, mel.Frequencies()[peak])
	// Output: 14.2 dB in band 13, at 1031 Hz
}

func ExampleWhisper() {
	x := make([]float32, 45*44100) // 45 s of silence
	whisper, err := spectral.NewWhisper(nil, spectral.WhisperConfig{Rate: 44100, Bands: 128})
	if err != nil {
		log.Fatal(err)
	}
	features := make([]float32, whisper.OutputLen(len(x)))
	if err := whisper.Apply(features, x); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d pieces, all %.1f\n", len(features)/(spectral.WhisperFrames*whisper.Width()), slices.Max(features))
	// Output: 2 pieces, all -1.5
}

// A flat-top window reads the level of a tone that lies between bins.
func ExampleWelch() {
	welch, err := spectral.NewWelch(nil, spectral.WelchConfig{Rate: 16000, N: 1024, Window: window.FlatTop(), Spectrum: true})
	if err != nil {
		log.Fatal(err)
	}
	power := make([]float32, welch.Bins())
	if err := welch.Apply(power, oneSecond(440, 1)); err != nil {
		log.Fatal(err)
	}
	peak := slices.Index(power, slices.Max(power))
	fmt.Printf("%.3f RMS near %g Hz\n", math.Sqrt(float64(power[peak])), welch.Frequencies()[peak])
	// Output: 0.707 RMS near 437.5 Hz
}

// The system is the mean of two neighbouring samples, driven with noise.
func ExampleCross() {
	rng := rand.New(rand.NewPCG(1, 2))
	x, y := make([]float32, 16000), make([]float32, 16000)
	for i := 1; i < len(x); i++ {
		x[i] = float32(rng.NormFloat64())
		y[i] = (x[i] + x[i-1]) / 2
	}
	cross, err := spectral.NewCross(nil, spectral.WelchConfig{Rate: 16000, N: 256})
	if err != nil {
		log.Fatal(err)
	}
	var spectrum spectral.CrossSpectrum
	if err := cross.Apply(&spectrum, x, y); err != nil {
		log.Fatal(err)
	}
	coherence, err := spectrum.Coherence()
	if err != nil {
		log.Fatal(err)
	}
	gain, phase := cmplx.Polar(spectrum.H1()[64])
	fmt.Printf("%g Hz: gain %.2f, phase %.0f°, coherence %.2f\n", cross.Frequencies()[64], gain, phase*180/math.Pi, coherence[64])
	// Output: 4000 Hz: gain 0.71, phase -45°, coherence 1.00
}

func ExampleGriffinLim() {
	x := oneSecond(1000, 0.5)
	cfg := spectral.STFTConfig{N: 512, Scale: spectral.ScaleMagnitude}
	stft, err := spectral.NewSTFT(nil, cfg)
	if err != nil {
		log.Fatal(err)
	}
	magnitudes := make([]float32, stft.OutputLen(len(x)))
	if err := stft.Forward(magnitudes, x); err != nil {
		log.Fatal(err)
	}
	griffinLim, err := spectral.NewGriffinLim(nil, spectral.GriffinLimConfig{STFT: cfg, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	y := make([]float32, len(x))
	if err := griffinLim.Apply(y, magnitudes); err != nil {
		log.Fatal(err)
	}
	var energy float64
	for _, v := range y {
		energy += float64(v * v)
	}
	fmt.Printf("amplitude %.1f\n", math.Sqrt(2*energy/float64(len(y))))
	// Output: amplitude 0.5
}

// The envelope of a tone whose amplitude swings from 0.5 to 1.5 once a second.
func ExampleAnalytic() {
	x := oneSecond(1000, 1)
	for i, swing := range oneSecond(1, 0.5) {
		x[i] *= 1 + swing
	}
	analytic, err := spectral.NewAnalytic(nil, spectral.AnalyticConfig{N: len(x), Envelope: true})
	if err != nil {
		log.Fatal(err)
	}
	envelope := make([]float32, len(x))
	if err := analytic.Apply(envelope, x); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f %.3f %.3f\n", envelope[0], envelope[4000], envelope[12000])
	// Output: 1.000 1.500 0.500
}
