package main

import (
	"context"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/spectro/spectro/spectral"
)

// A route makes one channel of a result from one channel of an input.
type route struct {
	channel int
	stream  *spectral.FilterStream
}

// eachChannel returns a route for each channel of in.
func (in *input) eachChannel(newStream func() *spectral.FilterStream) []route {
	routes := make([]route, in.channels)
	for c := range routes {
		routes[c] = route{c, newStream()}
	}
	return routes
}

// filter sends the input along the routes in blocks of that many frames, and
// writes each block's result while it computes the next.
func (in *input) filter(ctx context.Context, routes []route, frames int, write audioWriter) error {
	var writing errgroup.Group
	defer func() { _ = writing.Wait() }() // an earlier error is on its way
	result, spare := makeChannels(len(routes), 0), makeChannels(len(routes), 0)
	advance := func(step func(r route, dst []float32) ([]float32, error)) (err error) {
		for c, r := range routes {
			if result[c], err = step(r, result[c][:0]); err != nil {
				return err
			}
		}
		if err := writing.Wait(); err != nil {
			return err
		}
		finished := result
		result, spare = spare, result
		writing.Go(func() error { return write(finished) })
		return nil
	}
	for block, err := range in.blocks(ctx, frames) {
		if err != nil {
			return err
		}
		if err := advance(func(r route, dst []float32) ([]float32, error) { return r.stream.Push(ctx, dst, block[r.channel]) }); err != nil {
			return err
		}
	}
	if err := advance(func(r route, dst []float32) ([]float32, error) { return r.stream.Flush(ctx, dst) }); err != nil {
		return err
	}
	return writing.Wait()
}

// convolutionBlock returns the frames to convolve at a time. Each block reads a
// filter's length of input again, so a long filter wants long blocks.
func convolutionBlock(taps, channels int) int {
	const mostSamples = 1 << 21 // over all channels; five such blocks are in use
	return max(1, min(max(defaultBlock, 12*taps), mostSamples/channels))
}

// convolutionWork is the work of making that many channels from in by overlap-save.
func (in *input) convolutionWork(taps, channels int) work {
	share := float64(channels) / float64(in.channels)
	return in.work(share*(8*math.Log2(float64(taps))+16), share)
}
