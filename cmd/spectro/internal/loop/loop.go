// Package loop is the command's one block loop. A command says which stream it
// wants for each signal, and where the results go.
package loop

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/spectro/spectro/cmd/spectro/internal/input"
)

// A Stream turns a signal into values as it arrives, and appends them to dst.
type Stream interface {
	Push(ctx context.Context, dst, chunk []float32) ([]float32, error)
	Flush(ctx context.Context, dst []float32) ([]float32, error)
}

// A drainer is a Stream that can end in bounded pieces, as a spectral.FrameStream can.
type drainer interface {
	Drain(ctx context.Context, dst []float32) (out []float32, more bool, err error)
}

// A Route takes some channels of each block to a stream. Through, Into and Gather make one.
type Route struct {
	channels []int // nil for all
	push     func(ctx context.Context, dst []float32, signal [][]float32) ([]float32, error)
	drain    func(ctx context.Context, dst []float32) (out []float32, more bool, err error)
}

// From returns the route with the channels that it takes, as indices in a block. Without it a route takes all.
func (r Route) From(channels ...int) Route {
	r.channels = channels
	return r
}

// Through returns a route whose results go to the sink. Several channels arrive end to end, so I/Q is a split row.
func Through(s Stream) Route {
	var row joiner
	drain := func(ctx context.Context, dst []float32) ([]float32, bool, error) {
		dst, err := s.Flush(ctx, dst)
		return dst, false, err
	}
	if d, ok := s.(drainer); ok {
		drain = d.Drain
	}
	return Route{drain: drain, push: func(ctx context.Context, dst []float32, signal [][]float32) ([]float32, error) {
		return s.Push(ctx, dst, row.join(signal))
	}}
}

// Into returns a route to a stream that keeps its result until flush. Channels arrive as for Through.
func Into(push func(ctx context.Context, chunk []float32) error, flush func(context.Context) error) Route {
	var row joiner
	return Gather(func(ctx context.Context, signal [][]float32) error { return push(ctx, row.join(signal)) }, flush)
}

// ThroughInto is Into for the results of a stream.
func ThroughInto(s Stream, push func(ctx context.Context, chunk []float32) error, flush func(context.Context) error) Route {
	var results []float32
	return Into(func(ctx context.Context, chunk []float32) (err error) {
		results, err = s.Push(ctx, results[:0], chunk)
		return cmp.Or(err, push(ctx, results))
	}, func(ctx context.Context) (err error) {
		results, err = s.Flush(ctx, results[:0])
		return cmp.Or(err, push(ctx, results), flush(ctx))
	})
}

// Gather is Into for a stream that takes one slice a channel. Flush may be nil.
func Gather(push func(ctx context.Context, signal [][]float32) error, flush func(context.Context) error) Route {
	return Route{
		push: func(ctx context.Context, _ []float32, signal [][]float32) ([]float32, error) {
			return nil, push(ctx, signal)
		},
		drain: func(ctx context.Context, _ []float32) ([]float32, bool, error) {
			if flush == nil {
				return nil, false, nil
			}
			return nil, false, flush(ctx)
		},
	}
}

type joiner []float32

// join returns the channels end to end, in a slice that lasts until the next call.
func (j *joiner) join(signal [][]float32) []float32 {
	if len(signal) == 1 {
		return signal[0]
	}
	*j = (*j)[:0]
	for _, x := range signal {
		*j = append(*j, x...)
	}
	return *j
}

// Each returns a route for each signal.
func Each(sig input.Signals, route func(i int) Route) []Route {
	routes := make([]Route, sig.Count)
	for i := range routes {
		routes[i] = route(i).From(sig.Channels(i)...)
	}
	return routes
}

// Streams returns a route for each signal, through a stream of its own from a plan's NewStream.
func Streams[S Stream](sig input.Signals, newStream func() S) []Route {
	return Each(sig, func(int) Route { return Through(newStream()) })
}

// A Sink takes the next results, one slice a route. It may change them but not
// keep them. It runs, one call at a time, while the next block is computed.
type Sink func(results [][]float32) error

// Run sends the blocks along the routes and flushes them. The sink may be nil if no route is from Through.
func Run(ctx context.Context, blocks input.Blocks, routes []Route, sink Sink) error {
	return RunPlanned(ctx, blocks, func([][]float32) ([]Route, error) { return routes, nil }, sink)
}

// RunPlanned is Run with routes that depend on the first block, whose
// length tells a short recording from a long one even in a pipe.
func RunPlanned(ctx context.Context, blocks input.Blocks, plan func(first [][]float32) ([]Route, error), sink Sink) error {
	room, _ := resultRooms.Get().(*resultRoom)
	l := runner{sink: sink, resultRoom: room}
	defer func() {
		_ = l.sinking.Wait() // an earlier error is on its way
		resultRooms.Put(room)
	}()
	var signal [][]float32
	for block, err := range blocks {
		if err == nil && l.routes == nil {
			l.routes, err = plan(block)
			if n := len(l.routes); n != len(l.results) {
				l.results, l.spare = make([][]float32, n), make([][]float32, n)
			}
		}
		if err != nil {
			return err
		}
		if err := l.advance(func(i int, dst []float32) ([]float32, error) {
			r := l.routes[i]
			if r.channels == nil {
				return r.push(ctx, dst, block)
			}
			signal = signal[:0]
			for _, c := range r.channels {
				signal = append(signal, block[c])
			}
			return r.push(ctx, dst, signal)
		}); err != nil {
			return err
		}
	}
	for left := slices.Repeat([]bool{true}, len(l.routes)); slices.Contains(left, true); {
		if err := l.advance(func(i int, dst []float32) (_ []float32, err error) {
			if left[i] {
				dst, left[i], err = l.routes[i].drain(ctx, dst)
			}
			return dst, err
		}); err != nil {
			return err
		}
	}
	return l.sinking.Wait()
}

type runner struct {
	routes []Route
	sink   Sink
	*resultRoom
	sinking errgroup.Group
}

// A resultRoom has two sets of results, so that the sink can take one while the
// other is made. The files of an archive pass it on.
type resultRoom struct{ results, spare [][]float32 }

var resultRooms = sync.Pool{New: func() any { return new(resultRoom) }}

// advance takes a step on every route, and hands what they give to the sink.
func (l *runner) advance(step func(route int, dst []float32) ([]float32, error)) (err error) {
	values := 0
	for i := range l.routes {
		if l.results[i], err = step(i, l.results[i][:0]); err != nil {
			return err
		}
		values += len(l.results[i])
	}
	if err := l.sinking.Wait(); err != nil || values == 0 {
		return err
	}
	finished := l.results
	l.results, l.spare = l.spare, finished
	l.sinking.Go(func() error { return l.sink(finished) })
	return nil
}
