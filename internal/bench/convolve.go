package bench

import (
	"math/rand/v2"

	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

func init() {
	const twoSeconds = 2 * 48000 // taps
	register("convolve",
		residentAnalysis("convolve/255", linearConvolution(255)),
		residentAnalysis("convolve/1025", linearConvolution(1025)),
		residentAnalysis("convolve/65536", linearConvolution(65536)),
		residentAnalysis("convolve/circular/1024", circularConvolution(1024, 2)),
		residentAnalysis("convolve/circular-real/1024", circularConvolution(1024, 1)),
		residentAnalysis("resample/48000-16000", resampling(48000, 16000)),
		residentAnalysis("resample/44100-48000", resampling(44100, 48000)),
		slicedAnalysis("10min/convolve", tenMinutes, linearConvolution(twoSeconds)),
		slicedAnalysis("10min/resample", tenMinutes, resampling(48000, 16000)),
	)
}

func noiseTaps(n int) []float32 {
	rng, taps := rand.New(rand.NewPCG(3, 3)), make([]float32, n)
	for i := range taps {
		taps[i] = 2*rng.Float32() - 1
	}
	return taps
}

func linearConvolution(taps int) analysisMaker {
	return func(dev *kernels.Device, samples int) (analysis, error) {
		p, err := spectral.NewConvolver(dev, noiseTaps(taps), spectral.ConvolverConfig{})
		if err != nil {
			return analysis{}, err
		}
		return analysis{p.OutputLen(samples), samples, p.ApplyOp, p.ApplyContext, Params{"samples": samples, "taps": taps}}, nil
	}
}

// circularConvolution takes twice as many float32s as a signal has samples,
// which is as many as the FFT cases take. parts is 2 for complex rows.
func circularConvolution(n, parts int) analysisMaker {
	return func(dev *kernels.Device, samples int) (analysis, error) {
		p, err := spectral.NewConvolver(dev, noiseTaps(parts*n), spectral.ConvolverConfig{Mode: spectral.ModeCircular, N: n, Complex: parts == 2})
		if err != nil {
			return analysis{}, err
		}
		rows := max(1, 2*samples/(parts*n))
		params := Params{"samples": samples, "rows": rows, "n": n, "parts": parts}
		return analysis{rows * parts * n, rows * parts * n, p.ApplyOp, p.ApplyContext, params}, nil
	}
}

func resampling(from, to int) analysisMaker {
	return func(dev *kernels.Device, samples int) (analysis, error) {
		p, err := spectral.NewResampler(dev, spectral.ResamplerConfig{From: from, To: to})
		if err != nil {
			return analysis{}, err
		}
		return analysis{p.OutputLen(samples), samples, p.ApplyOp, p.ApplyContext, Params{"samples": samples, "from": from, "to": to}}, nil
	}
}
