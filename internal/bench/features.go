package bench

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

func init() {
	register("features",
		residentAnalysis("batch/equal", melBatch(2048, 1, 1)),
		residentAnalysis("batch/unequal", melBatch(512, 1, 15)),
		slicedAnalysis("batch/slices", stftSamples, melBatch(512, 1, 15)),
		Case{Name: "batch/rebuilt", Setup: rebuiltBatch},
		residentAnalysis("kaldi/80", kaldiBands),
		slicedAnalysis("10min/cqt", tenMinutes, constantQ),
	)
}

// melBatch is log-mel of clips whose lengths, in seconds, are drawn evenly. Where
// the samples are fewer than stftSamples, the clips are fewer in proportion.
func melBatch(clips, shortest, longest int) analysisMaker {
	return func(dev *kernels.Device, samples int) (analysis, error) {
		const rate = 16000
		p, err := spectral.NewMel(dev, spectral.MelConfig{Rate: rate, N: 400, Hop: 160, Bands: 80, DB: true})
		if err != nil {
			return analysis{}, err
		}
		var a analysis
		rng, lengths := rand.New(rand.NewPCG(1, 1)), make([]int, max(1, clips/(stftSamples/samples)))
		for i := range lengths {
			lengths[i] = shortest*rate + rng.IntN((longest-shortest)*rate+1)
			a.srcLen, a.dstLen = a.srcLen+lengths[i], a.dstLen+p.OutputLen(lengths[i])
		}
		a.params = Params{"samples": samples, "clips": len(lengths), "longest": slices.Max(lengths), "nfft": 400, "hop": 160, "bands": 80, "rate": rate}
		a.op = func(dst, src kernels.Buffer) kernels.Op { return p.ApplyBatchOp(dst, src, lengths) }
		a.apply = func(ctx context.Context, dst, src []float32) error {
			results, signals := make([][]float32, len(lengths)), make([][]float32, len(lengths))
			for i, n := range lengths {
				results[i], dst = dst[:p.OutputLen(n)], dst[p.OutputLen(n):]
				signals[i], src = src[:n], src[n:]
			}
			return p.ApplyBatch(ctx, results, signals)
		}
		return a, nil
	}
}

// rebuiltBatch makes the op anew for each run and waits for it, as a program must whose lengths change.
func rebuiltBatch(e *Env) (Work, error) {
	a, err := melBatch(512, 1, 15)(e.Dev, e.Fit(stftSamples))
	dst, src := e.Alloc(a.dstLen), e.Random(a.srcLen)
	run := func(ctx context.Context) error { return e.Dev.Run(ctx, a.op(dst, src)) }
	return Work{Run: run, Bytes: 4 * (a.dstLen + a.srcLen), Params: a.params}, err
}

func kaldiBands(dev *kernels.Device, samples int) (analysis, error) {
	p, err := spectral.NewKaldi(dev, spectral.KaldiConfig{Bands: 80})
	if err != nil {
		return analysis{}, err
	}
	return analysis{p.OutputLen(samples), samples, p.ApplyOp, p.ApplyContext, Params{"samples": samples, "bands": 80}}, nil
}

// constantQ takes as many seconds as the samples are at 48 kHz, at librosa's default rate.
func constantQ(dev *kernels.Device, samples int) (analysis, error) {
	const rate = 22050
	samples = samples / 48000 * rate
	p, err := spectral.NewCQT(dev, spectral.CQTConfig{Rate: rate, Scale: spectral.ScaleMagnitude})
	if err != nil {
		return analysis{}, err
	}
	return analysis{p.OutputLen(samples), samples, p.ApplyOp, p.ApplyContext, Params{"samples": samples, "rate": rate}}, nil
}
