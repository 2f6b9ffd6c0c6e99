package input

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spectro/spectro/spectral/survey"
	"github.com/spectro/spectro/spectral/wavio"
)

// StatedStart returns the start of the whole recording from its tags or else its name, or
// zero. Unless zoned, it is what the recorder's clock showed, as if in UTC.
func (in *Input) StatedStart() (start time.Time, zoned bool) {
	if !in.info.Start.IsZero() {
		return in.info.Start, in.info.Zoned
	}
	return survey.StartInName(in.Name)
}

// TagStart has Metadata state the start of the whole recording, even if only its name did.
func (in *Input) TagStart(start time.Time, zoned bool) {
	if !start.IsZero() {
		in.metadata.SetStart(start, zoned)
	}
}

// Metadata returns the tags and speakers for audio that is made from the selected part.
func (in *Input) Metadata() *wavio.Metadata {
	m := in.metadata.Clone()
	if tagged, _ := m.Start(); tagged.IsZero() && in.Start != 0 {
		// A result may keep the name, whose start is no longer its own.
		if start, zoned := in.StatedStart(); !start.IsZero() {
			m.SetStart(start, zoned)
		}
	}
	m.Skip(in.Start)
	m.SetCenter(in.Center)
	if c := in.selected.Channels; !c.All() {
		indices := make([]int, len(c.Numbers))
		for i, n := range c.Numbers {
			indices[i] = n - 1
		}
		m.Select(indices)
	}
	return m
}

// Reselect makes another time the selected one, for Exact.
func (in *Input) Reselect(start, duration float64) error {
	in.selected.Start, in.selected.Duration, in.selected.End = start, duration, 0
	return in.selectTime()
}

// Lossless returns the WAV encoding that keeps what Exact gives.
func (in *Input) Lossless() wavio.Encoding {
	if in.selected.Channels.Mix && in.info.Channels > 1 {
		return wavio.Float32
	}
	return in.info.Lossless
}

// Exact gives the selected part to write in blocks, with no sample rounded. It is
// for copies, in place of Blocks, and leaves it to the caller to Report.
func (in *Input) Exact(ctx context.Context, write func([][]float64) error) error {
	stored, block := make([][]float64, in.info.Channels), make([][]float64, in.Channels)
	for c := range stored {
		stored[c] = make([]float64, min(in.limit, int64(max(1, DefaultBlock/8/len(stored)))))
	}
	bar := in.console.StartProgress(in.Promised)
	defer bar.Finish()
	for empty := true; in.limit > 0 && ctx.Err() == nil; empty = false {
		for c := range stored {
			stored[c] = stored[c][:min(in.limit, int64(cap(stored[c])))]
		}
		n, err := in.reader.ReadExact(stored)
		switch end := errors.Is(err, io.EOF); {
		case end && empty:
			return in.errEmpty()
		case end:
			return nil
		case err != nil:
			return err
		}
		in.pickExact(block, stored, n)
		if err := write(block); err != nil {
			return err
		}
		in.limit -= int64(n)
		bar.Add(int64(n))
	}
	return ctx.Err()
}

// pickExact sets block to the first n frames of the selected channels. A mix overwrites the first.
func (in *Input) pickExact(block, stored [][]float64, n int) {
	for c := range block {
		block[c] = stored[in.Signals().stored(c)-1][:n]
	}
	if in.selected.Channels.Mix {
		for i := range block[0] {
			for _, x := range stored[1:] {
				block[0][i] += x[i]
			}
			block[0][i] /= float64(len(stored))
		}
	}
}
