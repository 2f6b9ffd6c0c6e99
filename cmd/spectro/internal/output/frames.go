package output

import (
	"math"
	"slices"
	"strconv"

	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/spectral/npy"
)

// A FrameTable describes frames as the rows of a .npy or .csv file.
type FrameTable struct {
	Signals input.Signals
	Columns []string
	Complex bool                    // a frame is a split row
	Time    func(frame int) float64 // from the start of the selection
	Gaps    bool                    // NaN marks what was not recorded, and is no overflow
}

// FrequencyNames returns frequencies in Hz as the names of columns.
func FrequencyNames(frequencies []float64) []string {
	names := make([]string, len(frequencies))
	for i, f := range frequencies {
		names[i] = strconv.FormatFloat(f, 'f', -1, 32)
		if math.Abs(f) >= 1<<20 { // float32 would merge the bins of a radio's spectrum
			names[i] = strconv.FormatFloat(math.Round(f*1e3)/1e3, 'f', -1, 64)
		}
	}
	return names
}

// Frames starts a table of the frames of an input, or of none in particular if that is nil.
func (o *Output) Frames(in *input.Input, t FrameTable) (loop.FrameSink, error) {
	start := o.framesNPY
	if o.Format == "csv" {
		start = o.framesCSV
	}
	write, err := start(in, t)
	if t.Gaps {
		return write, err
	}
	return func(frames []float32) error {
		if err := checkFinite(frames); err != nil {
			return err
		}
		return write(frames)
	}, err
}

func (o *Output) framesNPY(_ *input.Input, t FrameTable) (loop.FrameSink, error) {
	n, kind := len(t.Columns), npy.Float32
	shape := []int{n}
	if t.Signals.Count > 1 {
		shape = []int{t.Signals.Count, n}
	}
	if t.Complex {
		kind = npy.Complex64
	}
	w, err := o.npy(kind, shape...)
	if !t.Complex {
		return func(frames []float32) error { return w.Write(frames) }, err
	}
	return func(frames []float32) error {
		for row := range slices.Chunk(frames, 2*n) {
			if err := w.Write(row[:n], row[n:]); err != nil {
				return err
			}
		}
		return nil
	}, err
}

// framesCSV writes a line for each frame of each signal.
func (o *Output) framesCSV(in *input.Input, t FrameTable) (loop.FrameSink, error) {
	header := []string{"time"}
	if t.Signals.Count > 1 {
		header = append(header, "channel")
	}
	keys, parts := len(header), []string{""}
	if t.Complex {
		parts = []string{"re_", "im_"}
	}
	for _, part := range parts {
		for _, name := range t.Columns {
			header = append(header, part+name)
		}
	}
	w, err := o.csv(header...)
	line, start := 0, 0.0
	if in != nil {
		start = in.Start
	}
	return func(frames []float32) error {
		for row := range slices.Chunk(frames, len(header)-keys) {
			place := [2]float64{nanoseconds(start + t.Time(line/t.Signals.Count)), float64(t.Signals.Number(line % t.Signals.Count))}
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
