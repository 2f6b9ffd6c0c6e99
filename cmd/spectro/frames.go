package main

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
)

// A frameStream turns a signal into frames of numbers.
type frameStream interface {
	Push(ctx context.Context, dst, chunk []float32) ([]float32, error)
	Flush(ctx context.Context, dst []float32) ([]float32, error)
}

// A frameSink takes the next frames, laid out frames × signals × values. It may change them but not keep them.
type frameSink func(frames []float32) error

// A frameSource makes frames of width values, about one for every hop samples.
type frameSource struct {
	newStream  func() frameStream
	width, hop int
}

// heldValues bounds the frames in hand, in float32s over all signals.
const heldValues = 1 << 20

var errNoFrame = errors.New("it is shorter than one frame; use a smaller --nfft, or --pad zero")

// run sends the frames of an input to sink, counting its samples in sig.
func (s frameSource) run(ctx context.Context, in *input, sig *signals, sink frameSink) error {
	streams, parts := make([]frameStream, sig.count), make([][]float32, sig.count)
	for i := range streams {
		streams[i] = s.newStream()
	}
	var joined []float32
	empty := true
	advance := func(step func(i int) ([]float32, error)) (err error) {
		for i := range parts {
			if parts[i], err = step(i); err != nil {
				return err
			}
		}
		if len(parts[0]) == 0 {
			return nil
		}
		if empty = false; len(parts) == 1 {
			return sink(parts[0])
		}
		joined = joined[:0]
		for at := 0; at < len(parts[0]); at += s.width {
			for _, part := range parts {
				joined = append(joined, part[at:][:s.width]...)
			}
		}
		return sink(joined)
	}
	frames := max(1, heldValues/s.width/sig.count)
	for block, err := range in.blocks(ctx, int(min(int64(frames)*int64(s.hop), int64(defaultBlock/in.channels)))) {
		if err != nil {
			return err
		}
		sig.length += int64(len(block[0]))
		if err := advance(func(i int) ([]float32, error) { return streams[i].Push(ctx, parts[i][:0], sig.samples(block, i)) }); err != nil {
			return err
		}
	}
	err := advance(func(i int) ([]float32, error) { return streams[i].Flush(ctx, parts[i][:0]) })
	if err == nil && empty {
		err = errNoFrame
	}
	return err
}

// A frameTable describes frames as the rows of a .npy or .csv file.
type frameTable struct {
	signals int
	columns []string
	complex bool                    // a frame is a split row
	time    func(frame int) float64 // from the start of the selection
}

// frequencyNames returns frequencies in Hz as the names of columns.
func frequencyNames(frequencies []float64) []string {
	names := make([]string, len(frequencies))
	for i, f := range frequencies {
		names[i] = strconv.FormatFloat(f, 'f', -1, 32)
	}
	return names
}

// frames starts a table of the frames of an input.
func (o *output) frames(in *input, t frameTable) (frameSink, error) {
	if o.format == "csv" {
		return o.framesCSV(in, t)
	}
	n, kind := len(t.columns), npyFloat32
	shape := []int{n}
	if t.signals > 1 {
		shape = []int{t.signals, n}
	}
	if t.complex {
		kind = npyComplex64
	}
	w, err := o.npy(kind, shape...)
	if !t.complex {
		return w.write, err
	}
	return func(frames []float32) error {
		for row := range slices.Chunk(frames, 2*n) {
			if err := w.writeComplex(row[:n], row[n:]); err != nil {
				return err
			}
		}
		return nil
	}, err
}

// framesCSV writes a line for each frame of each signal.
func (o *output) framesCSV(in *input, t frameTable) (frameSink, error) {
	header := []string{"time"}
	if t.signals > 1 {
		header = append(header, "channel")
	}
	keys, parts := len(header), []string{""}
	if t.complex {
		parts = []string{"re_", "im_"}
	}
	for _, part := range parts {
		for _, name := range t.columns {
			header = append(header, part+name)
		}
	}
	w, err := o.csv(header...)
	line := 0
	return func(frames []float32) error {
		for row := range slices.Chunk(frames, len(header)-keys) {
			place := [2]float64{nanoseconds(in.start + t.time(line/t.signals)), float64(line%t.signals + 1)}
			if err := w.row(place[:keys], row); err != nil {
				return err
			}
			line++
		}
		return nil
	}, err
}

// nanoseconds rounds seconds to a nanosecond, which keeps a sum from printing as 0.30000000000000004.
func nanoseconds(seconds float64) float64 { return math.Round(seconds*1e9) / 1e9 }
