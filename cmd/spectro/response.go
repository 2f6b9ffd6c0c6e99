package main

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

// A responseRun is what convolve and deconvolve share: each makes a filter from
// every channel of its second argument, and applies those to its first.
type responseRun struct {
	*archive
	samples sampleFormat
	length  float64 // the most seconds of a result, or 0

	mostFrames int // of the second argument
	// design makes the plan for one channel, which is at rates.From, for signals at rates.To.
	design func(dev *kernels.Device, x []float32, rates spectral.ResamplerConfig) (*spectral.Convolver, error)

	name     string
	rate     int
	response [][]float32
	plans    planCache[int, []*spectral.Convolver]
}

func (r *responseRun) addFlags(a *app, cmd *cobra.Command) {
	r.archive = a.newArchive(cmd, audioFormats...)
	r.samples.addFlags(cmd, &r.destination)
}

func (r *responseRun) runOn(ctx context.Context, signal, response string) error {
	r.alsoRead = []string{response}
	in, err := r.app.open(response, selection{})
	if err != nil {
		return err
	}
	defer in.close()
	r.name, r.rate = in.name, in.rate
	if r.response, err = in.readAll(ctx, r.mostFrames); err != nil {
		return err
	}
	estimate := func(in *input) work { return in.convolutionWork(len(r.response[0]), max(in.channels, len(r.response))) }
	return r.run(ctx, []string{signal}, estimate, r.process)
}

func (r *responseRun) process(ctx context.Context, j job) error {
	routes, err := r.routes(j)
	if err != nil {
		return err
	}
	return j.out.audio(j.in.rate, len(routes), r.samples, func(write audioWriter) error {
		if r.length > 0 {
			write = truncated(write, max(1, int64(math.Round(r.length*float64(j.in.rate)))))
		}
		return j.in.filter(ctx, routes, convolutionBlock(len(r.response[0]), len(routes)), write)
	})
}

// routes pairs the channels of the signal with those of the response.
func (r *responseRun) routes(j job) ([]route, error) {
	if j.in.channels != len(r.response) && j.in.channels != 1 && len(r.response) != 1 {
		return nil, fmt.Errorf("its %d channels do not pair with the %d of %s; the counts must be equal, or one of them 1 (see --channel)",
			j.in.channels, len(r.response), r.name)
	}
	plans, err := r.plans.get(j.in.rate, func() (plans []*spectral.Convolver, err error) {
		plans = make([]*spectral.Convolver, len(r.response))
		for c, x := range r.response {
			if plans[c], err = r.design(j.dev, x, spectral.ResamplerConfig{From: r.rate, To: j.in.rate}); err != nil {
				return nil, about(r.name, err)
			}
		}
		if r.rate != j.in.rate {
			r.app.notef("%s: resampled from %d Hz to the %d Hz of %s", r.name, r.rate, j.in.rate, j.in.name)
		}
		return plans, nil
	})
	if err != nil {
		return nil, err
	}
	routes := make([]route, max(j.in.channels, len(plans)))
	for c := range routes {
		routes[c] = route{c % j.in.channels, plans[c%len(plans)].NewStream()}
	}
	return routes, nil
}

// truncated returns a writer that passes on only the first frames.
func truncated(write audioWriter, frames int64) audioWriter {
	return func(block [][]float32) error {
		n := min(frames, int64(len(block[0])))
		frames -= n
		return write(cut(block, 0, int(n)))
	}
}
