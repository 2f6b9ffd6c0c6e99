// Denoise removes steady noise with a spectral gate: it takes the STFT, turns
// down the bins that do not stand out from the noise, and inverts the result.
// All of that is one run on the device, so the spectrum never crosses the bus.
//
//	go run ./examples/denoise [IN.wav OUT.wav]
//
// Without arguments it adds hiss to testdata/speech.wav, and says how much of
// it the gate removes.
package main

import (
	"context"
	"errors"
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
	rounds     = 8   // of refining each bin's noise level
	threshold  = 2.5 // the gate opens at this many times the noise's power
	closedGain = 0.1 // leaving some noise hides the twitter of bins that open by chance
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	dev, err := kernels.Open(kernels.Config{})
	if err != nil {
		return err
	}
	defer dev.Close()
	switch len(args) {
	case 0:
		return demonstrate(dev)
	case 2:
		return denoiseFile(dev, args[0], args[1])
	}
	return errors.New("usage: denoise [IN.wav OUT.wav]")
}

// denoise gates x in place. The samples go to the device and back, in one run.
func denoise(dev *kernels.Device, x []float32, rate int) error {
	stft, err := spectral.NewSTFT(dev, spectral.STFTConfig{N: max(16, rate/1000*32)}) // about 32 ms
	if err != nil {
		return err
	}
	bins, frames := stft.Bins(), stft.Frames(len(x))
	samples, spectra := kernels.Wrap(x), kernels.Temp(stft.OutputLen(len(x)))
	// With a spare frame at each end, a frame's neighbours are the same buffer, shifted.
	padded := kernels.Temp((frames + 2) * bins)
	shifted := func(by, count int) kernels.Buffer { return padded.Slice((1+by)*bins, (1+by+count)*bins) }
	power, noise := shifted(0, frames), kernels.Temp(bins)
	z, p, n := kernels.ComplexArg("z", spectra), kernels.RealArg("p", power), kernels.RealArg("noise", noise)

	ops := []kernels.Op{
		stft.ForwardOp(spectra, samples),
		kernels.Map{Dst: power, Width: bins, Expr: "pow(abs(z), 2)", Args: []kernels.Arg{z}},
		kernels.Copy{Dst: shifted(-1, 1), Src: shifted(0, 1)},
		kernels.Copy{Dst: shifted(frames, 1), Src: shifted(frames-1, 1)},
		kernels.Pool{Dst: noise, Src: power, Width: bins, Group: frames, Scale: 1 / float32(frames)},
	}
	// That mean includes the sound. Noise power is exponentially distributed, so its
	// values below the mean average 0.418 of it; each round leaves out more of the sound.
	quiet, totals := kernels.Temp(2*frames*bins), kernels.Temp(2*bins)
	for range rounds {
		ops = append(ops,
			kernels.Map{Dst: quiet, Width: bins, Expr: "where(p > 0 && p < noise, complex(p, 1), 0)", Args: []kernels.Arg{p, n}},
			kernels.Pool{Dst: totals, Src: quiet, Width: 2 * bins, Group: frames},
			kernels.Map{Dst: noise, Width: bins, Expr: "real(t) / max(imag(t), 1) / 0.418", Args: []kernels.Arg{kernels.ComplexArg("t", totals)}})
	}
	ops = append(ops,
		kernels.Map{Dst: spectra, Width: bins,
			Expr: "z * where((before+p+after)/3 > threshold*noise, 1 - 3*noise/(before+p+after), closed)",
			Args: []kernels.Arg{z, p, n, kernels.RealArg("before", shifted(-1, frames)), kernels.RealArg("after", shifted(1, frames)),
				kernels.ScalarArg("threshold", threshold), kernels.ScalarArg("closed", closedGain)}},
		stft.InverseOp(samples, spectra))
	return dev.Run(context.Background(), ops...)
}

func denoiseFile(dev *kernels.Device, in, out string) error {
	audio, err := wavio.ReadFile(in)
	if err != nil {
		return err
	}
	for _, channel := range audio.Channels {
		if err := denoise(dev, channel, audio.Rate); err != nil {
			return err
		}
	}
	_, err = wavio.WriteFile(out, audio, wavio.Float32)
	return err
}

func demonstrate(dev *kernels.Device) error {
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
	if err := denoise(dev, noisy, audio.Rate); err != nil {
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
