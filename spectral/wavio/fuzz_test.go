package wavio

import (
	"bytes"
	"errors"
	"io"
	"math"
	"path/filepath"
	"slices"
	"testing"
)

// FuzzReader requires, of any bytes, a refusal or finite samples, and the same
// samples from a file, from a pipe and after seeking.
func FuzzReader(f *testing.F) {
	for _, path := range must(filepath.Glob("../../testdata/formats/*.[wf]*")) {
		b := fixture(filepath.Base(path))
		f.Add(b[:min(len(b), 2500)])
	}
	for _, c := range structures() {
		f.Add(c.file[:min(len(c.file), 1500)])
	}
	for _, c := range refusals() {
		f.Add(c.file)
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		fromFile, fromPipe := readStart(t, bytes.NewReader(b), 0), readStart(t, bytes.NewBuffer(b), 0)
		if fromFile == nil || fromPipe == nil {
			return
		}
		sameSamples(t, fromPipe, fromFile)
		if slices.ContainsFunc(slices.Concat(fromFile...), func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }) {
			t.Error("a sample is not finite")
		}
		half := len(fromFile[0]) / 2
		for c, x := range readStart(t, bytes.NewReader(b), half) {
			if want := fromFile[c][half:]; len(x) < len(want) || !slices.Equal(x[:len(want)], want) {
				t.Errorf("channel %d differs after seeking to %d", c, half)
			}
		}
	})
}

// readStart returns a bounded number of frames from the given one, or nil for a refusal.
func readStart(t *testing.T, in io.Reader, from int) [][]float32 {
	t.Helper()
	r, err := NewReader(in)
	if err == nil {
		err = r.SeekFrame(int64(from))
	}
	if err != nil {
		if !errors.Is(err, ErrInvalid) && !errors.Is(err, ErrUnsupported) {
			t.Fatalf("an error of neither kind: %v", err)
		}
		return nil
	}
	x := makeChannels(r.Info().Channels, 8192/r.Info().Channels)
	n, err := r.Read(x)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, ErrInvalid) {
		t.Fatalf("an error of neither kind: %v", err)
	}
	for c := range x {
		x[c] = x[c][:n]
	}
	return x
}
