package bench

import (
	"cmp"
	"context"
	"math"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

const (
	stftSamples = 1 << 26
	tenMinutes  = 600 * 48000 // samples
)

// An analysis is a plan's forms for a signal of some length.
type analysis struct {
	dstLen, srcLen int
	op             func(dst, src kernels.Buffer) kernels.Op
	apply          func(ctx context.Context, dst, src []float32) error
	params         Params
}

type analysisMaker func(dev *kernels.Device, samples int) (analysis, error)

func init() {
	power := forwardSTFT(1024, 256, spectral.ScalePower)
	register("stft",
		residentAnalysis("stft/power/1024", power),
		residentAnalysis("stft/power/400", forwardSTFT(400, 160, spectral.ScalePower)),
		residentAnalysis("stft/power/256", forwardSTFT(256, 64, spectral.ScalePower)),
		residentAnalysis("stft/power/512", forwardSTFT(512, 128, spectral.ScalePower)),
		residentAnalysis("stft/power/2048", forwardSTFT(2048, 512, spectral.ScalePower)),
		residentAnalysis("stft/power/4096", forwardSTFT(4096, 1024, spectral.ScalePower)),
		residentAnalysis("stft/complex/1024", forwardSTFT(1024, 256, spectral.ScaleComplex)),
		residentAnalysis("stft/inverse/1024", inverseSTFT(1024, 256)),
		residentAnalysis("stft/inverse/400", inverseSTFT(400, 160)),
		residentAnalysis("mel/log/400", melBands(16000, 400, 160, 80, true)),
		residentAnalysis("mel/log/512", melBands(16000, 512, 160, 64, true)),
		residentAnalysis("mel/log/1024", melBands(22050, 1024, 256, 80, true)),
		residentAnalysis("mel/log/2048", melBands(22050, 2048, 512, 128, true)),
		residentAnalysis("welch/4096", welch),
		slicedAnalysis("stft/slices/1024", stftSamples, power),
		slicedAnalysis("10min/stft", tenMinutes, power),
		slicedAnalysis("10min/mel", tenMinutes, melBands(48000, 400, 160, 80, false)),
		slicedAnalysis("10min/welch", tenMinutes, welch),
	)
}

func residentAnalysis(name string, plan analysisMaker) Case {
	return Case{Name: name, Setup: func(e *Env) (Work, error) {
		a, err := plan(e.Dev, e.Fit(stftSamples))
		if err != nil {
			return Work{}, err
		}
		dst, src := e.Alloc(a.dstLen), e.Random(a.srcLen)
		w := Work{Op: a.op(dst, src), Bytes: 4 * (a.dstLen + a.srcLen), Params: a.params}
		w.Error = func() (float64, error) {
			got, x := make([]float32, a.dstLen), make([]float32, a.srcLen)
			if err := cmp.Or(dst.Read(got), src.Read(x)); err != nil {
				return 0, err
			}
			return errorFromCPU(e, plan, a, got, x)
		}
		return w, nil
	}}
}

// slicedAnalysis times the way from one Go slice to another, both reused.
func slicedAnalysis(name string, samples int, plan analysisMaker) Case {
	return Case{Name: name, Full: samples == tenMinutes, Setup: func(e *Env) (Work, error) {
		a, err := plan(e.Dev, e.Fit(samples))
		if err != nil {
			return Work{}, err
		}
		dst, src := make([]float32, a.dstLen), e.Noise(a.srcLen)
		w := Work{Bytes: 4 * (a.dstLen + a.srcLen), Params: a.params}
		w.Run = func(ctx context.Context) error { return a.apply(ctx, dst, src) }
		if samples != tenMinutes { // those cases are the CPU's own
			w.Error = func() (float64, error) { return errorFromCPU(e, plan, a, dst, src) }
		}
		return w, nil
	}}
}

// errorFromCPU returns the relative distance of a whole result from the CPU
// back end's, which the tests hold against scipy and librosa.
func errorFromCPU(e *Env, plan analysisMaker, a analysis, got, src []float32) (float64, error) {
	onCPU, err := plan(nil, a.params["samples"])
	if err != nil {
		return 0, err
	}
	want := make([]float32, len(got))
	if err := onCPU.apply(e.ctx, want, src); err != nil {
		return 0, err
	}
	vec.Sub(got, got, want)
	return math.Sqrt(float64(vec.Dot(got, got)) / float64(vec.Dot(want, want))), nil
}

func forwardSTFT(n, hop int, scale spectral.Scale) analysisMaker {
	return func(dev *kernels.Device, samples int) (analysis, error) {
		p, err := spectral.NewSTFT(dev, spectral.STFTConfig{N: n, Hop: hop, Scale: scale})
		if err != nil {
			return analysis{}, err
		}
		return analysis{p.OutputLen(samples), samples, p.ForwardOp, p.ForwardContext, Params{"samples": samples, "nfft": n, "hop": hop}}, nil
	}
}

func inverseSTFT(n, hop int) analysisMaker {
	return func(dev *kernels.Device, samples int) (analysis, error) {
		p, err := spectral.NewSTFT(dev, spectral.STFTConfig{N: n, Hop: hop})
		if err != nil {
			return analysis{}, err
		}
		return analysis{samples, p.OutputLen(samples), p.InverseOp, p.InverseContext, Params{"samples": samples, "nfft": n, "hop": hop}}, nil
	}
}

func melBands(rate, n, hop, bands int, db bool) analysisMaker {
	return func(dev *kernels.Device, samples int) (analysis, error) {
		p, err := spectral.NewMel(dev, spectral.MelConfig{Rate: float64(rate), N: n, Hop: hop, Bands: bands, DB: db})
		if err != nil {
			return analysis{}, err
		}
		params := Params{"samples": samples, "nfft": n, "hop": hop, "bands": bands, "rate": rate}
		return analysis{p.OutputLen(samples), samples, p.ApplyOp, p.ApplyContext, params}, nil
	}
}

func welch(dev *kernels.Device, samples int) (analysis, error) {
	p, err := spectral.NewWelch(dev, spectral.WelchConfig{N: 4096})
	if err != nil {
		return analysis{}, err
	}
	return analysis{p.Bins(), samples, p.ApplyOp, p.ApplyContext, Params{"samples": samples, "nfft": 4096}}, nil
}
