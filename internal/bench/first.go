package bench

import (
	"context"
	"fmt"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/spectral"
)

// These cases time the way from nothing to a plan's first result, on an open device.
// No other case has their sizes, so nothing of them has been compiled.
func init() {
	for _, n := range []int{960, 5120, 13824, 1021, 3067, 3 << 17, 20011} {
		register("first", Case{Name: fmt.Sprint("first/fft/", n), Setup: func(e *Env) (Work, error) {
			x := e.Noise(2 * n)
			return Work{Once: true, Bytes: 16 * n, Run: func(ctx context.Context) error {
				plan, err := fft.New(e.Dev, n)
				if err != nil {
					return err
				}
				return plan.ForwardContext(ctx, x, x)
			}}, nil
		}})
	}
	register("first", firstAnalysis("first/stft/768", forwardSTFT(768, 192, spectral.ScalePower)),
		firstAnalysis("first/mel/800", melBands(16000, 800, 200, 64, true)))
}

func firstAnalysis(name string, plan analysisMaker) Case {
	return Case{Name: name, Setup: func(e *Env) (Work, error) {
		x := e.Noise(1 << 14)
		return Work{Once: true, Bytes: 4 * len(x), Run: func(ctx context.Context) error {
			a, err := plan(e.Dev, len(x))
			if err != nil {
				return err
			}
			return a.apply(ctx, make([]float32, a.dstLen), x)
		}}, nil
	}}
}
