package npy

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spectro/spectro/internal/atomicfile"
	"github.com/spectro/spectro/spectral/internal/pcm"
)

// An Array is a whole array in memory.
type Array struct {
	Shape []int
	Data  []float32 // in C order: the last axis varies fastest
	Imag  []float32 // the imaginary parts, in the same order; nil for a real array
}

// ReadFile reads a whole .npy file, as [Read] does.
func ReadFile(name string) (*Array, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("npy: %w", err)
	}
	defer f.Close()
	return Read(f)
}

// Read reads one array, and nothing after it. Values of every type are rounded
// to float32 and not scaled, and Fortran order becomes C order.
func Read(r io.Reader) (*Array, error) {
	h, err := ReadHeader(r)
	if err != nil {
		return nil, err
	}
	f := pcm.NumPy(h.Type.Kind(), h.Type.Size(), h.Type.BigEndian())
	f.Scale = 1
	parts := make([][]float32, h.Type.Size()/f.Width)
	// Memory grows as values arrive, not on the header's word.
	const piece = 8 << 10
	raw, values := make([]byte, piece*h.Type.Size()), make([]float64, piece*len(parts))
	for left := h.Len(); left > 0; left -= piece {
		n := min(left, piece)
		if _, err := io.ReadFull(r, raw[:n*h.Type.Size()]); err != nil {
			return nil, cutShort(err)
		}
		f.Exact(values[:n*len(parts)], raw)
		for i, x := range values[:n*len(parts)] {
			parts[i%len(parts)] = append(parts[i%len(parts)], float32(x))
		}
	}
	for i := range parts {
		if h.Fortran {
			parts[i] = toCOrder(parts[i], h.Shape)
		}
	}
	a := &Array{Shape: h.Shape, Data: parts[0]}
	if len(parts) == 2 {
		a.Imag = append([]float32{}, parts[1]...)
	}
	return a, nil
}

func toCOrder(src []float32, shape []int) []float32 {
	dst := make([]float32, len(src))
	for i, x := range src {
		at := 0
		for _, n := range shape {
			at, i = at*n+i%n, i/n
		}
		dst[at] = x
	}
	return dst
}

// WriteFile writes a as float32 or complex64. The file appears whole or not at all.
func WriteFile(name string, a *Array) error {
	if a == nil || len(a.Shape) == 0 {
		return errors.New("npy: the array has no shape; want at least one axis")
	}
	if n := (Header{Shape: a.Shape}).Len(); n != len(a.Data) || slices.Min(a.Shape) < 0 {
		return fmt.Errorf("npy: the shape %v does not fit %d values", a.Shape, len(a.Data))
	}
	t, columns := Float32, [][]float32{a.Data}
	if a.Imag != nil {
		t, columns = Complex64, append(columns, a.Imag)
	}
	f, err := atomicfile.Create(name)
	if err != nil {
		return fmt.Errorf("npy: %w", err)
	}
	defer f.Discard()
	w, err := NewWriter(f, t, a.Shape[1:]...)
	if err != nil {
		return err
	}
	if err := w.Write(columns...); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	if err := f.Commit(); err != nil {
		return fmt.Errorf("npy: %w", err)
	}
	return nil
}
