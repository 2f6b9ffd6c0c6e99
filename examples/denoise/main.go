// Denoise removes steady noise with a spectral gate: it takes the STFT, turns
// down the bins that do not stand out from the noise, and inverts the result.
//
//	go run ./examples/denoise [IN.wav OUT.wav]
//
// Without arguments it adds hiss to testdata/speech.wav, and says how much of
// it the gate removes.
package main

import (
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/wavio"
)

const (
	quietShare = 0.2 // of the frames, in which a bin is taken to hold noise alone
	threshold  = 2.5 // the gate opens at this many times the noise's power
	closedGain = 0.1 // leaving some noise hides the twitter of bins that open by chance
)

func main() {
	err := errors.New("usage: denoise [IN.wav OUT.wav]")
	switch args := os.Args[1:]; len(args) {
	case 0:
		err = demonstrate()
	case 2:
		err = denoiseFile(args[0], args[1])
	}
	if err != nil {
		log.Fatal(err)
	}
}

// denoise gates x in place.
func denoise(x []float32, rate int) error {
	stft, err := spectral.NewSTFT(nil, spectral.STFTConfig{N: max(16, rate/1000*32)}) // about 32 ms
	if err != nil {
		return err
	}
	spectra := make([]float32, stft.OutputLen(len(x)))
	if err := stft.Forward(spectra, x); err != nil {
		return err
	}

	bins := stft.Bins()
	frames := slices.Collect(slices.Chunk(spectra, 2*bins)) // each is bins reals, then bins imaginaries
	power := make([]float64, len(frames))
	for bin := range bins {
		for t, frame := range frames {
			re, im := float64(frame[bin]), float64(frame[bins+bin])
			power[t] = re*re + im*im
		}
		// Noise power in a bin is exponentially distributed, so a low quantile gives its mean.
		noise := slices.Sorted(slices.Values(power))[int(quietShare*float64(len(power)))] / -math.Log(1-quietShare)
		for t, frame := range frames {
			level := (power[max(t-1, 0)] + power[t] + power[min(t+1, len(power)-1)]) / 3
			gain := float32(closedGain)
			if level > threshold*noise {
				gain = float32(1 - noise/level)
			}
			frame[bin] *= gain
			frame[bins+bin] *= gain
		}
	}
	return stft.Inverse(x, spectra)
}

func denoiseFile(in, out string) error {
	audio, err := wavio.ReadFile(in)
	if err != nil {
		return err
	}
	for _, channel := range audio.Channels {
		if err := denoise(channel, audio.Rate); err != nil {
			return err
		}
	}
	_, err = wavio.WriteFile(out, audio, wavio.Float32)
	return err
}

func demonstrate() error {
	audio, err := wavio.ReadFile("testdata/speech.wav")
	if err != nil {
		return err
	}
	clean, noisy := audio.Mono(), audio.Mono()
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range noisy {
		noisy[i] += float32(0.03 * rng.NormFloat64())
	}
	before := signalToNoise(clean, noisy)
	if err := denoise(noisy, audio.Rate); err != nil {
		return err
	}
	fmt.Printf("signal to noise: %.1f dB before the gate, %.1f dB after\n", before, signalToNoise(clean, noisy))
	return nil
}

func signalToNoise(clean, noisy []float32) float64 {
	var signal, noise float64
	for i, v := range clean {
		signal += float64(v * v)
		noise += float64((noisy[i] - v) * (noisy[i] - v))
	}
	return 10 * math.Log10(signal/noise)
}
